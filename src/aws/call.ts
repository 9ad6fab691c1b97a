import { messageOf, SchedfixError } from '../model/errors.js';
import type { IamAction } from './permissions.js';

type Failure = 'throttled' | 'transient' | 'no-credentials' | 'expired' | 'denied' | 'refused';

const ATTEMPTS: Partial<Record<Failure, number>> = { throttled: 8, transient: 3 };

const FAILURE_NAMES: readonly (readonly [Failure, RegExp])[] = [
  [
    'throttled',
    /Throttl|LimitExceeded$|TooManyRequests|SlowDown|ThroughputExceeded|Contention|ConcurrentUpdate/,
  ],
  ['expired', /ExpiredToken|RequestExpired|TokenRefreshRequired/],
  ['no-credentials', /ProviderError|InvalidClientTokenId|UnrecognizedClient|InvalidAccessKeyId|Signature/],
  ['denied', /AccessDenied|Unauthorized|Forbidden/],
  ['transient', /Timeout|InternalService|InternalFailure|ServiceUnavailable/],
];

/** The HTTP status of AWS's answer, if one came. Looks through an error from `callAws`. */
export function statusOf(error: unknown): number | undefined {
  if (error instanceof SchedfixError) return statusOf(error.cause);
  if (!(error instanceof Error) || !('$metadata' in error)) return undefined;
  return (error.$metadata as { httpStatusCode?: number } | undefined)?.httpStatusCode;
}

/** AWS's own name for a failure, such as `NoSuchKey`. Looks through an error from `callAws`. */
export function awsErrorName(error: unknown): string | undefined {
  if (error instanceof SchedfixError) return awsErrorName(error.cause);
  return error instanceof Error ? error.name : undefined;
}

function classify(error: unknown): Failure {
  const name = awsErrorName(error) ?? '';
  const named = FAILURE_NAMES.find(([, names]) => names.test(name))?.[0];
  // Auto Scaling's bare `LimitExceeded` is a quota on actions, which no wait will lift.
  if (named && name !== 'LimitExceeded') return named;
  const status = statusOf(error);
  if (status === 429) return 'throttled';
  if (status === 403) return 'denied';
  return status !== undefined && status >= 300 && status < 500 ? 'refused' : 'transient';
}

function explain(failure: Failure, action: IamAction, cause: unknown): SchedfixError {
  const said = (messageOf(cause).split('\n')[0] || (awsErrorName(cause) ?? '')).replace(/\.$/, '');
  const explanations = {
    'no-credentials': [
      'no-credentials',
      `No usable AWS credentials (${said}). Log in, pass --profile or set AWS_PROFILE.`,
    ],
    expired: [
      'expired-credentials',
      'The AWS credentials have expired. Log in again, then rerun the command.',
    ],
    denied: ['access-denied', `AWS denied ${action}. Grant it: "schedfix explain iam" prints the policy.`],
    throttled: [
      'aws-throttled',
      `AWS was still throttling ${action} after eight attempts. Try again later, or lower --concurrency.`,
    ],
    transient: [
      'aws-unreachable',
      `AWS did not answer ${action} (${said}). Check the network and try again.`,
    ],
    refused: ['aws-refused', `AWS refused ${action}: ${said}.`],
  } as const;
  const [code, message] = explanations[failure];
  return new SchedfixError(code, message, { cause });
}

/** How often to send a request that fails in this way. The SDK's own list lacks AWS's contention errors. */
export function attemptsFor(error: unknown): number {
  return error instanceof SchedfixError ? 1 : (ATTEMPTS[classify(error)] ?? 1);
}

/**
 * Makes one AWS call, and turns its failure into a coded error whose `cause` is the SDK's.
 * The SDK retries, and a retried write may have landed already, so it must be safe to repeat.
 */
export async function callAws<T>(
  action: IamAction,
  send: (options: { abortSignal?: AbortSignal }) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  try {
    return await send({ abortSignal: signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw error instanceof SchedfixError ? error : explain(classify(error), action, error);
  }
}

// What a failed call means: whether to try again, and what to tell the user.
import type { IamAction } from '../model/access.js';
import { messageOf, SchedfixError, type ErrorCode } from '../model/errors.js';

type FailureKind =
  | 'throttled'
  | 'conflict'
  | 'transient'
  | 'untrusted'
  | 'no-credentials'
  | 'expired'
  | 'skewed'
  | 'denied'
  | 'archived'
  | 'intercepted'
  | 'refused';

const ATTEMPTS: Partial<Record<FailureKind, number>> = { throttled: 8, conflict: 8, transient: 3 };

const FAILURE_NAMES: readonly (readonly [FailureKind, RegExp])[] = [
  // Not Auto Scaling's bare `LimitExceeded`: that is a quota on actions, which no wait will lift.
  [
    'throttled',
    /Throttl|.LimitExceeded$|TooManyRequests|SlowDown|ThroughputExceeded|Contention|ConcurrentUpdate/,
  ],
  ['skewed', /RequestTimeTooSkewed|RequestInTheFuture/],
  ['expired', /ExpiredToken|RequestExpired|TokenRefreshRequired/],
  ['no-credentials', /ProviderError|InvalidClientTokenId|UnrecognizedClient|InvalidAccessKeyId|Signature/],
  ['denied', /AccessDenied|Unauthorized|Forbidden/],
  ['archived', /InvalidObjectState/],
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

function classify(error: unknown): FailureKind {
  const [name, status] = [awsErrorName(error) ?? '', statusOf(error)];
  // Only S3 has a name for a wrong clock. The others call it a wrong signature.
  if (/^Signature (expired|not yet current)/.test(messageOf(error))) return 'skewed';
  const named = FAILURE_NAMES.find(([, names]) => names.test(name))?.[0];
  if (named) return named;
  if (status === undefined) return messageOf(error).includes('certificate') ? 'untrusted' : 'transient';
  if (status === 429) return 'throttled';
  // S3's 409 says that another request for the key was in flight, and nothing of the request's condition.
  if (status === 409) return 'conflict';
  // No later attempt gets a server to implement what it lacks.
  if (status < 300 || (status >= 500 && status !== 501)) return 'transient';
  // These are the SDK's names for an answer that holds no error of AWS's.
  return /^(Unknown|Error|SyntaxError|\d+)$/.test(name) ? 'intercepted' : 'refused';
}

/** How often to send a request that fails in this way. The SDK's own list lacks AWS's contention errors. */
export function attemptsFor(error: unknown): number {
  return error instanceof SchedfixError ? 1 : (ATTEMPTS[classify(error)] ?? 1);
}

/** Every put carries an ACL, and a bare 403 does not say which of the two permissions is lacking. */
function deniable(action: IamAction): string {
  return action === 's3:PutObject' ? 's3:PutObject or s3:PutObjectAcl' : action;
}

/** The permission that is lacking need not be the call's own, nor one that the caller's policy can give. */
function explainDenial(action: IamAction, said: string): string {
  const named = /not authorized to perform: ?([\w-]+:\w+)/.exec(said)?.[1];
  if (named?.startsWith('kms:') ?? /\bKMS\b|master key/.test(said))
    return `AWS denied ${named ?? 'the use of a KMS key'} (${said}). Both your policy and that of the KMS key must allow it.`;
  const barrier = /(with an explicit deny|because no (?!identity-based)|because public).*/.exec(said)?.[0];
  return barrier
    ? `AWS denied ${named ?? deniable(action)} ${barrier}. That policy has to change.`
    : `AWS denied ${named ?? deniable(action)}. Grant it: "schedfix explain iam" prints the policy.`;
}

export function explainFailure(action: IamAction, cause: unknown): SchedfixError {
  const said = (messageOf(cause).split('\n')[0] || (awsErrorName(cause) ?? '')).replace(/\.$/, '');
  const status = statusOf(cause);
  const explanations: Record<FailureKind, [ErrorCode, string]> = {
    'no-credentials': [
      'no-credentials',
      `No usable AWS credentials (${said}). Log in, pass --profile or set AWS_PROFILE.`,
    ],
    expired: [
      'expired-credentials',
      'The AWS credentials have expired. Log in again, then rerun the command.',
    ],
    skewed: [
      'aws-refused',
      "AWS refused the request because this machine's clock is wrong. Set the clock, and try again.",
    ],
    denied: ['access-denied', explainDenial(action, said)],
    archived: [
      'aws-refused',
      'The object is archived, so S3 cannot give its content. Restore it first: aws s3api restore-object',
    ],
    throttled: [
      'aws-throttled',
      `AWS was still throttling ${action} after eight attempts. Try again later, or lower --concurrency.`,
    ],
    conflict: [
      'aws-throttled',
      `${action} still collided with another request after eight attempts (${said}). Try again.`,
    ],
    transient: [
      'aws-unreachable',
      `AWS did not answer ${action} (${said}). Check the network and try again.`,
    ],
    untrusted: [
      'aws-unreachable',
      `The connection to AWS is not trusted (${said}). If your network has its own certificate authority, name its file in AWS_CA_BUNDLE.`,
    ],
    intercepted: [
      'aws-refused',
      `${status === 403 ? deniable(action) : action} got HTTP ${String(status)} with no reason from AWS. Check any proxy, and AWS_ENDPOINT_URL.`,
    ],
    refused: ['aws-refused', `AWS refused ${action}: ${said}.`],
  };
  const [code, message] = explanations[classify(cause)];
  return new SchedfixError(code, message, { cause });
}

/** For an answer that claims success, and cannot be AWS's. */
export function unsoundAnswer(action: IamAction, flaw: string): SchedfixError {
  return new SchedfixError(
    'aws-unreachable',
    `The answer to ${action} ${flaw}. Check any proxy, and AWS_ENDPOINT_URL, and try again.`,
  );
}

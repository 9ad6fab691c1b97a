import type { IamAction } from '../model/access.js';
import { SchedfixError } from '../model/errors.js';
import { explainFailure, unsoundAnswer } from './failures.js';

export interface SendOptions {
  readonly abortSignal?: AbortSignal;
}

const ALWAYS_IN_ANSWER: Partial<Record<IamAction, string>> = {
  'events:ListRules': 'Rules',
  's3:GetObject': 'ETag',
  's3:GetObjectAcl': 'Grants',
  's3:GetObjectTagging': 'TagSet',
  's3:GetObjectVersion': 'ETag',
  's3:ListBucket': 'IsTruncated',
  's3:ListBucketVersions': 'IsTruncated',
  's3:PutObject': 'ETag',
  'scheduler:GetSchedule': 'ScheduleExpression',
  'scheduler:ListSchedules': 'Schedules',
  'sts:GetCallerIdentity': 'Account',
};

/** The SDK takes any HTTP 200 for a success, so an empty one from a proxy would read as "there is nothing". */
function isHollow(action: IamAction, answer: unknown): boolean {
  const members = Object.entries(answer ?? {}).filter(
    ([name, value]) => name !== '$metadata' && value !== undefined,
  );
  const needed = ALWAYS_IN_ANSWER[action];
  if (needed) return !members.some(([name]) => name === needed);
  // A Describe call that finds nothing still gives an empty list.
  return action.includes(':Describe') && members.length === 0;
}

/** The SDK heeds a signal while it waits for AWS, but not while it waits for credentials. */
async function untilAborted<T>(send: (options: SendOptions) => Promise<T>, signal?: AbortSignal): Promise<T> {
  // One of its own for each call, since Node prints a warning when a signal has many listeners.
  const abortSignal = AbortSignal.any(signal ? [signal] : []);
  return new Promise<T>((resolve, reject) => {
    abortSignal.throwIfAborted();
    abortSignal.addEventListener('abort', reject);
    void send({ abortSignal })
      .then(resolve, reject)
      .finally(() => {
        abortSignal.removeEventListener('abort', reject);
      });
  });
}

/**
 * Makes one AWS call, and turns its failure into a coded error whose `cause` is the SDK's.
 * The SDK retries, and a retried write may have landed already, so it must be safe to repeat.
 */
export async function callAws<T>(
  action: IamAction,
  send: (options: SendOptions) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const answer = await untilAborted(send, signal).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw error instanceof SchedfixError ? error : explainFailure(action, error);
  });
  if (isHollow(action, answer)) throw unsoundAnswer(action, 'was empty or incomplete');
  return answer;
}

/** Every page of a listing. Only a missing token ends it: a page can be short, or empty. */
export async function* paginate<T>(
  action: IamAction,
  read: (token: string | undefined) => Promise<T>,
  tokenOf: (page: T) => string | undefined,
): AsyncGenerator<T> {
  const seen = new Set<string | undefined>();
  let token: string | undefined;
  do {
    const page = await read(token);
    token = tokenOf(page);
    if (seen.has(token)) throw unsoundAnswer(action, 'led back to an earlier page');
    seen.add(token);
    yield page;
  } while (token);
}

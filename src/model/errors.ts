/** docs/errors.md gives the causes of each. */
export type ErrorCode =
  // What was asked for
  | 'usage'
  | 'no-states'
  | 'not-found'
  | 'aborted'
  | 'not-confirmed'
  | 'invalid-settings'
  | 'invalid-baseline'
  | 'invalid-var-file'
  | 'invalid-recording'
  | 'invalid-migration'
  | 'invalid-record'
  | 'invalid-plan'
  | 'invalid-journal'
  // The content of a state
  | 'not-a-state'
  | 'truncated-state'
  | 'corrupt-state'
  | 'encrypted-state'
  | 'backend-pointer'
  | 'unsupported-version'
  | 'binary-plan'
  | 'lfs-pointer'
  | 'too-large'
  | 'too-deep'
  | 'unreadable-resource'
  | 'read-only-state'
  // Where a state lives
  | 'io-error'
  | 'remote-backend'
  | 'state-locked'
  | 'state-changed'
  | 'lock-unavailable'
  | 'lock-table-required'
  | 'stale-digest'
  | 'unfinished-write'
  | 'pending-operations'
  | 'tool-missing'
  | 'tool-failed'
  | 'missing-passphrase'
  // AWS
  | 'no-credentials'
  | 'expired-credentials'
  | 'access-denied'
  | 'account-mismatch'
  | 'no-region'
  | 'invalid-region'
  | 'not-compared'
  | 'aws-unreachable'
  | 'aws-throttled'
  | 'aws-refused'
  // Applying a plan
  | 'live-changed'
  | 'plan-expired'
  | 'configuration-changed'
  | 'invalid-configuration'
  | 'verification-failed'
  | 'unsafe-preview'
  | 'internal';

/** A failure that the user can act on. The message names the cause and the way forward. */
export class SchedfixError extends Error {
  override readonly name = 'SchedfixError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** An error as plain data, for results and journals. */
export interface Problem {
  readonly code: ErrorCode;
  readonly message: string;
  /** Set when the problem concerns one resource and not the whole state. */
  readonly address?: string;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT`-style code of a failed system call. */
export function errnoOf(error: unknown): string | undefined {
  const failed = error instanceof Error && 'syscall' in error && 'code' in error;
  return failed && typeof error.code === 'string' ? error.code : undefined;
}

export function toProblem(error: unknown): Problem {
  if (error instanceof SchedfixError) return { code: error.code, message: error.message };
  if (error instanceof Error && error.name === 'AbortError')
    return { code: 'aborted', message: 'Interrupted.' };
  return { code: errnoOf(error) ? 'io-error' : 'internal', message: messageOf(error) };
}

import { errnoOf, messageOf, SchedfixError } from '../model/errors.js';

export function stateChanged(source: string): SchedfixError {
  return new SchedfixError(
    'state-changed',
    `${source} has changed since it was read, so nothing was written to it. Plan the repair again.`,
  );
}

/** `holder` completes "is locked by"; `remedy` says how to free the lock. */
export function stateLocked(source: string, holder: string, remedy: string): SchedfixError {
  return new SchedfixError(
    'state-locked',
    `${source} is locked by ${holder}. Try again when that run has finished. ${remedy}`,
  );
}

export function notWritable(what: string): SchedfixError {
  return new SchedfixError(
    'read-only-state',
    `${what} cannot be written back. Pass --output FILE to save the patched state.`,
  );
}

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: 'permission denied. Check its owner and mode',
  EPERM: 'permission denied. Check its owner and mode',
  EROFS: 'the file system is read-only',
  EISDIR: 'it is a folder, not a file',
  ENOENT: 'part of its path is no folder',
  EEXIST: 'part of its path is no folder',
  ENOTDIR: 'part of its path is no folder',
  ELOOP: 'its symbolic links form a loop',
  ENOSPC: 'the disk is full. Free some space',
  EFBIG: 'it would pass the limit on the size of a file. Raise "ulimit -f"',
  EDQUOT: 'the disk quota is used up. Free some space',
};

export function isMissing(error: unknown): boolean {
  return errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR';
}

/** A failed system call in the user's words. `verb` completes "could not be". */
export function fileError(source: string, verb: string, cause: unknown): SchedfixError {
  if (cause instanceof SchedfixError) return cause;
  if (isMissing(cause) && verb !== 'written')
    return new SchedfixError('not-found', `${source} does not exist. Check the path.`, { cause });
  const why = CAUSES[errnoOf(cause) ?? ''] ?? messageOf(cause);
  return new SchedfixError('io-error', `${source} could not be ${verb}: ${why}.`, { cause });
}

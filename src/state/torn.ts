// A file that is rewritten in place starts with a mark until its last write, so that no tool takes a torn file for a state.
import { SchedfixError } from '../model/errors.js';

export const TORN_MARK = Buffer.from('!');

/** Matches a state file from its second byte on, since the torn mark replaces the first: gzip, Zstandard, or JSON in UTF-8 or UTF-16. */
const REST_OF_STATE = /^(\x8b.|\xb5\/\xfd|(\xbb\xbf|\xfe|\xff)?[\s\0{]*"\0?\w)/s;

export function isMarkedTorn(bytes: Buffer): boolean {
  return bytes[0] === TORN_MARK[0] && REST_OF_STATE.test(bytes.toString('latin1', 1, 200));
}

/** `subject` is the file's name, or "It" where the caller names the file. */
export function tornState(subject: string): SchedfixError {
  return new SchedfixError(
    'unfinished-write',
    `${subject} starts with "!", the mark of a schedfix write that is under way or was cut off, so it may be part old and part new. ` +
      'Run "schedfix rollback" with the --data-dir of that run. If that folder is lost, restore the whole file from a copy: ' +
      'correcting the first byte would hide the damage.',
  );
}

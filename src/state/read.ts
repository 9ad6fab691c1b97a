import type { State } from '../model/state.js';
import { parseState } from './parse.js';

export { looksLikeState } from './resemblance.js';

/**
 * Reduces a state, in any format and encoding, to its relevant resources. The result keeps no hold on
 * `bytes`. A refusal is a `SchedfixError` whose message leaves it to the caller to name the file.
 */
export function readState(bytes: Buffer): State {
  return parseState(bytes).state;
}

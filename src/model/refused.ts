import { SchedfixError, toProblem } from './errors.js';
import type { Refusal } from './results.js';

/** A failure that knows which states or files of a unit it is about. */
export class Refused extends SchedfixError {
  constructor(readonly refusals: readonly [Refusal, ...Refusal[]]) {
    super(refusals[0].code, refusals[0].message);
  }
}

export function refuseIfAny([first, ...others]: readonly Refusal[]): void {
  if (first) throw new Refused([first, ...others]);
}

/** The refusals that an error carries. An error that is not a `Refused` becomes one refusal of `source`. */
export function refusalsIn(cause: unknown, source: string): readonly [Refusal, ...Refusal[]] {
  return cause instanceof Refused ? cause.refusals : [{ source, ...toProblem(cause) }];
}

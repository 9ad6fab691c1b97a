import type { Outcome } from './results.js';

export type Phase = 'reading' | 'comparing' | 'applying' | 'rolling-back';

/** One part of a phase, as it ends. */
export interface PhasePart {
  /** A state or a file. While comparing, `ACCOUNT/REGION`. */
  readonly source: string;
  /** `passed-over`: a search found the file, but it is not a state. A write has the status of its `Outcome`. */
  readonly outcome: 'read' | 'passed-over' | 'compared' | 'error' | Outcome['status'];
}

/** What a long call reports as it goes. */
export type ProgressEvent =
  /** The first event of a phase has no `source` and no `outcome`. */
  | ({
      readonly type: 'progress';
      readonly phase: Phase;
      readonly done: number;
      readonly total: number;
    } & Partial<PhasePart>)
  | { readonly type: 'log'; readonly source: string; readonly message: string };

export type Listener = (event: ProgressEvent) => void;

/** Reports that a phase has begun, and gives the function to call as each of its `total` parts ends. */
export function startPhase(
  listener: Listener | undefined,
  phase: Phase,
  total: number,
): (part: PhasePart) => void {
  let done = 0;
  listener?.({ type: 'progress', phase, done, total });
  return (part) => listener?.({ type: 'progress', phase, done: ++done, total, ...part });
}

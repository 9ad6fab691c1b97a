// How long a run that writes still waits for AWS after an interrupt. A CI runner kills it about ten seconds after SIGTERM.
import { cached } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';

const WORK_MILLIS = 3_000;
const CLEAN_UP_MILLIS = 1_500;

export interface Deadlines {
  /** For the writes, and the reads around them. They all share one. */
  readonly work: AbortSignal;
  /** For a call that frees a lock or completes a write. Each has its own, so that one silent service stops no other. */
  cleanUp(): AbortSignal;
}

/** Aborts `millis` after `signal` does, or after now if it already has. */
function later(signal: AbortSignal, millis: number): AbortSignal {
  const controller = new AbortController();
  const giveUp = (): void => {
    // Not `aborted`, which would mean that no write is in doubt.
    const message =
      'Interrupted while waiting for AWS, so a write may have landed. Apply the plan again, or roll it back.';
    controller.abort(new SchedfixError('aws-unreachable', message));
  };
  const start = (): void => void setTimeout(giveUp, millis).unref();
  if (signal.aborted) start();
  else signal.addEventListener('abort', start, { once: true });
  return controller.signal;
}

const NEVER = new AbortController().signal;
const byInterrupt = new WeakMap<AbortSignal, Deadlines>();

export function deadlinesAfter(interrupt: AbortSignal = NEVER): Deadlines {
  return cached(byInterrupt, interrupt, () => {
    const work = later(interrupt, WORK_MILLIS);
    const afterWork = later(work, CLEAN_UP_MILLIS);
    return { work, cleanUp: () => (work.aborted ? later(work, CLEAN_UP_MILLIS) : afterWork) };
  });
}

import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { WindowRules } from '../kind.js';

/** The start and the end only bound the runs, and AWS takes times that have passed. */
export const windowRules: WindowRules = {
  erasedByPut: ['startTime', 'endTime'],
  guards: [],
  mayRunAtStart: true,
  refusesPassedStart: false,
  restartsRate: false,
  freesOneOffs: false,
  runAtStart: () => null,
  defaultStart: () => null,
  // AWS does not say whether a start is itself a run. A start that is a minute early is right either way.
  startFor: (run) => toInstant(toMillis(run) - MINUTE),
  runHeldFor: (start) => toInstant(toMillis(start) + MINUTE),
  whyRefused: () => undefined,
  isRunPending: () => false,
  irreversibility: () => [],
};

import { MINUTE, toMillis } from '../../model/instant.js';
import type { WindowRules } from '../kind.js';

/** A run can be this late, and its start advances only once it has happened. */
const RUN_PENDING_FOR = 2 * MINUTE;

/** The start is the next run: AWS computes a start that is left out, and moves it on after each run. */
export const windowRules: WindowRules = {
  erasedByPut: [],
  guards: [{ type: 'run-before-end' }],
  mayRunAtStart: false,
  refusesPassedStart: false,
  restartsRate: false,
  freesOneOffs: false,
  runAtStart: ({ startTime }) => startTime,
  defaultStart: (nextRun) => nextRun(),
  startFor: (run) => run,
  runHeldFor: (start) => start,
  whyRefused({ startTime, endTime }, now) {
    const passed = [startTime, endTime].find((time) => time !== null && time <= now);
    return passed ? `${passed} is in the past.` : undefined;
  },
  isRunPending: ({ startTime }, now) =>
    startTime !== null && startTime <= now && toMillis(now) - toMillis(startTime) <= RUN_PENDING_FOR,
  irreversibility: ({ startTime }, changes, now) =>
    [
      startTime !== null && startTime <= now
        ? 'The live start moves to the next run, and AWS takes no start in the past.'
        : changes.some(({ field, to }) => field === 'startTime' && to === null) &&
          'The old start can be put back only until it has passed.',
      changes.some(({ field, from }) => field === 'endTime' && from === null) &&
        'AWS may keep an end that a later write leaves out.',
    ].filter((reason) => reason !== false),
};

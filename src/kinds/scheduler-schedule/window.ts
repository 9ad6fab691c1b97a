import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { WindowRules } from '../kind.js';

/** The start only bounds a cron's runs, and is the first run of a rate. An update replaces the whole schedule. */
export const windowRules: WindowRules = {
  erasedByPut: ['startTime', 'endTime'],
  guards: [],
  mayRunAtStart: false,
  refusesPassedStart: true,
  restartsRate: true,
  freesOneOffs: true,
  runAtStart: () => null,
  defaultStart: () => null,
  // A run "might occur on, or after" the start. A start that is a minute early is right either way.
  startFor: (run) => toInstant(toMillis(run) - MINUTE),
  runHeldFor: (start) => toInstant(toMillis(start) + MINUTE),
  whyRefused: ({ startTime }, now) =>
    startTime !== null && startTime <= now ? `Its start, ${startTime}, has passed.` : undefined,
  isRunPending: () => false,
  irreversibility: ({ startTime }, changes, now) =>
    startTime !== null && changes.some(({ field }) => field === 'startTime')
      ? [
          startTime <= now
            ? 'AWS takes no start in the past, so the old one cannot be put back.'
            : 'The old start can be put back only until it has passed.',
        ]
      : [],
};

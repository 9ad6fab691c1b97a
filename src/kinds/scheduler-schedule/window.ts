import { touches } from '../../model/values.js';
import type { WindowRules } from '../kind.js';
import { windowRules as targetActionRules } from '../target-action/window.js';

/** AWS may refuse a write whose start or end is in the past. */
const EDGES = [
  { field: 'startTime', noun: 'start' },
  { field: 'endTime', noun: 'end' },
] as const;

/** The start only bounds a cron's runs, and is the first run of a rate. An update replaces the whole schedule. */
export const windowRules: WindowRules = {
  // A run "might occur on, or after" the start, so the target action's start a minute early suits Scheduler too.
  ...targetActionRules,
  mayRunAtStart: false,
  refusesPassedStart: true,
  restartsRate: true,
  freesOneOffs: true,
  whyRefused(sent, now) {
    const passed = EDGES.find(({ field }) => sent[field] !== null && sent[field] <= now);
    return passed && `Its ${passed.noun}, ${String(sent[passed.field])}, has passed.`;
  },
  irreversibility: (live, changes, now) =>
    EDGES.flatMap(({ field, noun }) => {
      const old = live[field];
      if (old === null || !touches(changes, field)) return [];
      return old <= now
        ? `AWS takes no ${noun} in the past, so the old one cannot be put back.`
        : `The old ${noun} can be put back only until it has passed.`;
    }),
};

// What a migration's review has beside its steps, for every format.
import type { RecordEdit } from '../model/record.js';
import type { PlanResult } from '../model/results.js';
import { count } from '../model/text.js';

export function recordSummary({ changes }: RecordEdit): string {
  return `Records ${count(changes.length, 'action')}, with the values before and after. Commit this file.`;
}

/** The pauses that are not due yet: a headline, then a line for each action. They come first, since the run must be repeated. */
export function waitingLines({ waiting = [], plan }: Pick<PlanResult, 'waiting' | 'plan'>): string[] {
  if (waiting.length === 0) return [];
  const isSomePaused = plan.entries.some(({ type }) => type === 'state');
  const actions = count(waiting.length, 'action');
  const headline = isSomePaused
    ? `${actions} cannot be paused yet`
    : 'Nothing is paused yet for the window ahead';
  const again =
    plan.via === 'source' ? 'Run this migration without --via source' : 'Run this migration again';
  return [
    `${headline}. AWS gives an action one start, which can move only after its last run before the window. ${again} between the times below, or every hour.`,
    ...waiting.map(({ address, source, from, until, runAfter, runBefore, notes }) =>
      [
        `${address} in ${source}: between ${runAfter} and ${runBefore}, to skip its runs from ${from} until ${until}.`,
        ...notes,
      ].join(' '),
    ),
  ];
}

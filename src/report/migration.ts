// What a migration's review has beside its steps, for every format.
import type { RecordEdit } from '../model/record.js';
import type { PlanResult } from '../model/results.js';
import { compareText, count } from '../model/text.js';
import type { Effects } from './effects.js';

export function recordSummary({ changes }: RecordEdit): string {
  return `Records ${count(changes.length, 'action')}, with the values before and after. Commit this file.`;
}

/** The pauses that are not due yet: a headline, then a line for each action, the earliest deadline first. They come first, since the run must be repeated. */
export function waitingLines({
  waiting = [],
  effects = [],
  plan,
}: Pick<PlanResult, 'waiting' | 'plan'> & Partial<Effects>): string[] {
  if (waiting.length === 0) return [];
  const isSomePaused = plan.entries.some(({ type }) => type === 'state');
  const actions = count(waiting.length, 'action');
  const headline = isSomePaused
    ? `${actions} cannot be paused yet`
    : 'Nothing is paused yet for the window ahead';
  const again =
    plan.via === 'source' ? 'Run this migration without --via source' : 'Run this migration again';
  const pauses = new Map(
    effects.map(({ source, address, pausesAhead }) => [`${source} ${address}`, pausesAhead.length]),
  );
  const following = (source: string, address: string): string[] => {
    const more = (pauses.get(`${source} ${address}`) ?? 0) - 1;
    return more > 0
      ? [`${count(more, 'later pause needs a run of its', 'later pauses each need a run of their')} own.`]
      : [];
  };
  const inOrder = waiting.toSorted((a, b) => compareText(a.runBefore, b.runBefore));
  return [
    `${headline}. AWS gives an action one start, which can move only after its last run before the window. ${again} between the times below, or every hour.`,
    ...inOrder.map(({ address, source, from, until, runAfter, runBefore, notes }) =>
      [
        `${address} in ${source}: between ${runAfter} and ${runBefore}, to skip its runs from ${from} until ${until}.`,
        ...notes,
        ...following(source, address),
      ].join(' '),
    ),
  ];
}

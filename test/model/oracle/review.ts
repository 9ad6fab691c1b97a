// After exit 0 the runs are the ones that the review showed, and a dry run refuses what the rollback then refuses.
import { ACTIONS, NAMES } from '../support/estate.js';
import { same } from './look.js';
import { instant, runsWithin } from './timing.js';
import type { Event, Faults, Output } from './types.js';

const REVIEWED_DAYS = 14;

function* runsAsShown({ before, after }: Event, { effects = [] }: Output): Faults {
  for (const name of NAMES) {
    const [were, are] = [before, after].map(({ actions }) =>
      runsWithin(actions[name].live, after.now, REVIEWED_DAYS).map(instant),
    ) as [string[], string[]];
    const { added = [], removed = [] } =
      effects.find(({ address }) => address === ACTIONS[name].address) ?? {};
    const shown = [...were.filter((at) => !removed.includes(at)), ...added].sort();
    if (!same(shown, are)) yield `${name} runs at ${are.join()}, and the review showed ${shown.join()}`;
  }
}

export function* review(event: Event): Faults {
  const { does, makesPlan, result, isDenied } = event;
  const shown = makesPlan ? result.json : event.review;
  if (does === 'read' || !shown || isDenied) return;
  if (result.code !== 1) yield* runsAsShown(event, shown);
  if (does === 'undo' && (result.code === 0) !== (shown.refusals?.length === 0))
    yield `exit ${result.code}, after a dry run that showed ${shown.refusals?.length} refusals`;
}

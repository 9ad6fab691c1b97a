// Asks the judge about the writes that intents add up to, and hands its objections back to the intents.
import { describePause } from '../change/capacity.js';
import { updateBy, type Update } from '../change/change.js';
import { liveRef, mergeChanges, type Intent } from '../change/intent.js';
import { faultsBefore, objectionsTo } from '../change/judge.js';
import { flagFor, stops } from '../change/objection.js';
import { inWritingOrder } from '../change/starts.js';
import { Forecast, memberName } from '../forecast/forecast.js';
import { isAction } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import type { Instant } from '../model/values.js';
import type { PlanContext } from './context.js';

/** The intents on one live action become one write. */
function updatesOf(intents: readonly Intent[], now: Instant): Map<Update, readonly Intent[]> {
  const updates = new Map<Update, readonly Intent[]>();
  for (const write of groupBy(intents, ({ subject }) => isAction(subject) && memberName(subject)).values()) {
    const [{ subject }] = write;
    if (!isAction(subject) || subject.live.status !== 'found') continue;
    const changes = mergeChanges(write.flatMap((intent) => intent.changes));
    const step = { address: subject.address, ref: liveRef(subject), before: subject.live.values, changes };
    updates.set(updateBy(step, subject.source, now), write);
  }
  return updates;
}

function judged(
  forecast: Forecast,
  intents: readonly Intent[],
  { now, errorsIn }: PlanContext,
): [Intent, Intent][] {
  const intentsOf = updatesOf(intents, now);
  const updates = inWritingOrder(forecast, [...intentsOf.keys()]);
  const objections = groupBy(objectionsTo(forecast, updates, errorsIn), ({ name }) => name);
  // A repair's rollback is a return to a fault by its nature, so only a migration notes which faults there were.
  const priorFaults = intents.some(({ rule }) => rule === null)
    ? faultsBefore(forecast, updates, errorsIn)
    : [];
  return updates.flatMap((update) => {
    const [own = [], pause] = [objections.get(update.name), describePause(forecast, updates, update)];
    const write = intentsOf.get(update) ?? [];
    const accepted = own.filter((objection) => !write.some(({ guards }) => stops(objection, guards)));
    return write.map((intent): [Intent, Intent] => {
      const { rule, guards, notes = [] } = intent;
      const obstacles = own
        .filter((objection) => stops(objection, guards))
        .map((objection) => ({
          reason: objection.reason,
          flag: rule !== null && objection.type !== 'refusal' ? `--allow ${rule}` : flagFor(objection),
        }));
      return [
        intent,
        {
          ...intent,
          priorFaults,
          obstacles: [...intent.obstacles, ...obstacles],
          notes: [...notes, ...(pause ? [pause] : []), ...accepted.map(({ reason }) => reason)],
        },
      ];
    });
  });
}

/** What each of these intents to write to AWS is once it has been judged, in the order in which to write them. */
export function judgeIntents(intents: readonly Intent[], context: PlanContext): Map<Intent, Intent> {
  const byForecast = groupBy(intents, ({ subject }) =>
    isAction(subject) ? context.forecastOf(subject) : null,
  );
  return new Map(
    [...byForecast].flatMap(([forecast, together]) => (forecast ? judged(forecast, together, context) : [])),
  );
}

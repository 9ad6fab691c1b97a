// Asks the judge about the writes that intents add up to, and hands its objections back to the intents.
import { describePause } from '../change/capacity.js';
import { changeBy, updateBy, type ActionChange } from '../change/change.js';
import type { Obstacle } from '../change/hold-back.js';
import { liveRef, mergeChanges, type Intent } from '../change/intent.js';
import { faultsBefore, objectionsTo } from '../change/judge.js';
import { flagFor, stops } from '../change/objection.js';
import { inWritingOrder } from '../change/starts.js';
import { Forecast, memberName } from '../forecast/forecast.js';
import { isAction } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { listOf } from '../model/text.js';
import type { PlanContext } from './context.js';
import { deleteStep } from './removal.js';

/** Merges the intents on each live action into one write. Deletions come first, since each frees a start time. */
function updatesOf(intents: readonly Intent[], context: PlanContext): Map<ActionChange, readonly Intent[]> {
  const deletions = new Map<ActionChange, readonly Intent[]>();
  const updates = new Map<ActionChange, readonly Intent[]>();
  for (const write of groupBy(intents, ({ subject }) => isAction(subject) && memberName(subject)).values()) {
    const [{ subject }] = write;
    if (!isAction(subject) || subject.live.status !== 'found') continue;
    const deletion = write.some(({ removes }) => removes) && deleteStep(subject, write, context);
    if (deletion) {
      deletions.set(changeBy(deletion, subject.source), write);
      continue;
    }
    const changes = mergeChanges(write.flatMap((intent) => intent.changes));
    const step = { address: subject.address, ref: liveRef(subject), before: subject.live.values, changes };
    updates.set(updateBy(step, subject.source, context.now), write);
  }
  return new Map([...deletions, ...updates]);
}

/** If another resource still manages a deleted action, that resource's next apply would create the action again. */
function twinObstacles(write: readonly Intent[], { managersOf }: PlanContext): Obstacle[] {
  const removed = new Set(
    write.flatMap(({ removes, subject }) => (removes && isAction(subject) ? subject : [])),
  );
  const [first] = removed;
  const left = first ? managersOf(first).filter((twin) => !removed.has(twin)) : [];
  if (left.length === 0) return [];
  const names = listOf(left.map(({ address, source }) => `${address} in ${source}`));
  return [
    {
      reason: `The action is also managed by ${names}, whose next apply would create it again. Remove them together.`,
      flag: null,
    },
  ];
}

function judged(forecast: Forecast, intents: readonly Intent[], context: PlanContext): [Intent, Intent][] {
  const { errorsIn } = context;
  const intentsOf = updatesOf(intents, context);
  const updates = inWritingOrder(forecast, [...intentsOf.keys()]);
  const objections = groupBy(objectionsTo(forecast, updates, errorsIn), ({ name }) => name);
  // Rolling back a repair always brings a fault back, so only a migration needs to record the faults that it found.
  const priorFaults = intents.some(({ rule }) => rule === null)
    ? faultsBefore(forecast, updates, errorsIn)
    : [];
  return updates.flatMap((update) => {
    const [own = [], pause] = [objections.get(update.name), describePause(forecast, updates, update)];
    const write = intentsOf.get(update) ?? [];
    const accepted = own.filter((objection) => !write.some(({ guards }) => stops(objection, guards)));
    const byTwins = twinObstacles(write, context);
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
        Object.assign({}, intent, {
          priorFaults,
          obstacles: [...intent.obstacles, ...byTwins, ...obstacles],
          notes: [...notes, ...(pause ? [pause] : []), ...accepted.map(({ reason }) => reason)],
        }),
      ];
    });
  });
}

/** Maps each intent to its judged copy, in write order. */
export function judgeIntents(intents: readonly Intent[], context: PlanContext): Map<Intent, Intent> {
  const byForecast = groupBy(intents, ({ subject }) =>
    isAction(subject) ? context.forecastOf(subject) : null,
  );
  return new Map(
    [...byForecast].flatMap(([forecast, together]) => (forecast ? judged(forecast, together, context) : [])),
  );
}

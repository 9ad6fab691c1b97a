// AWS refuses a start that another action on the group has, also for the moment between two writes.
import { Forecast } from '../forecast/forecast.js';
import { windowOf } from '../kinds/index.js';
import type { ActionKind } from '../model/resource.js';
import type { ActionValues, Instant } from '../model/values.js';
import { afterPut, landed } from '../schedule/start.js';
import type { ActionChange } from './change.js';
import type { Objection } from './objection.js';

type Starts = Map<string, Instant | null>;

function startsOn({ members }: Forecast): Starts {
  return new Map(
    members.flatMap(({ kind, name, live }) =>
      live.status === 'found' ? [[name, windowOf(kind).runAtStart(live.values)]] : [],
    ),
  );
}

function startOnce(kind: ActionKind, sent: ActionValues | null, now: Instant): Instant | null {
  return sent && windowOf(kind).runAtStart(landed(kind, sent, now));
}

/** The other action that already has the start which this update sets. An update that keeps its own start conflicts with none. */
function holderOf(
  { kind, name, before, after }: ActionChange,
  starts: Starts,
  now: Instant,
): string | undefined {
  const start = startOnce(kind, after, now);
  if (start === null || start === startOnce(kind, before && afterPut(kind, before, [], now), now))
    return undefined;
  return [...starts].find(([other, taken]) => other !== name && taken === start)?.[0];
}

const faultOf = (names: readonly string[]): string => `shared-start ${names.toSorted().join(' ')}`;

/** The updates in an order in which none takes a start that is still in use. Each state is finished before the next. */
export function inWritingOrder(forecast: Forecast, updates: readonly ActionChange[]): ActionChange[] {
  const [starts, { now }] = [startsOn(forecast), forecast];
  const [ordered, waiting]: [ActionChange[], ActionChange[]] = [[], [...updates]];
  for (let first = waiting[0]; first; first = waiting[0]) {
    const { source } = first;
    const next =
      waiting.find((update) => update.source === source && !holderOf(update, starts, now)) ?? first;
    if (!holderOf(next, starts, now)) starts.set(next.name, startOnce(next.kind, next.after, now));
    ordered.push(...waiting.splice(waiting.indexOf(next), 1));
  }
  return ordered;
}

/** An objection to each update that, in the order given, takes a start that is in use. */
export function takenStarts(forecast: Forecast, updates: readonly ActionChange[]): Objection[] {
  const [starts, { now }] = [startsOn(forecast), forecast];
  return updates.flatMap((update): Objection[] => {
    const { kind, name, after } = update;
    const [holder, start] = [holderOf(update, starts, now), startOnce(kind, after, now)];
    if (holder === undefined) {
      starts.set(name, start);
      return [];
    }
    const reason = `Its start, ${String(start)}, is also that of ${JSON.stringify(holder)}, and AWS refuses two alike. Move one of them by a minute, or migrate that one first.`;
    return [{ type: 'refusal', name, reason, fault: faultOf([name, holder]) }];
  });
}

/** A fault for each other action whose start is the same as that of a changed action. */
export function sharedStarts(forecast: Forecast, updates: readonly ActionChange[]): string[] {
  const starts = startsOn(forecast);
  return updates.flatMap(({ name }) =>
    [...starts].flatMap(([other, start]) =>
      other !== name && start !== null && start === starts.get(name) ? faultOf([name, other]) : [],
    ),
  );
}

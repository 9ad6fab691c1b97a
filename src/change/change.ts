import { Forecast, isLost } from '../forecast/forecast.js';
import { spanOfDays } from '../forecast/runs.js';
import {
  HORIZON_DAYS,
  scheduledAction,
  type ScheduledAction,
  type Simulation,
} from '../forecast/simulation.js';
import { memberKey } from '../kinds/keys.js';
import { DAY, toInstant, toMillis } from '../model/instant.js';
import { partsOf, isPresenceStep, type Entry, type PresenceStep, type PutActionStep } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { afterPut } from '../schedule/start.js';

/** One action in AWS, before and after. `name` identifies it within its group or target, whatever its Terraform address. */
export interface ActionChange {
  /** The resource that the change is reported under. */
  readonly source: string;
  readonly address: string;
  readonly kind: ActionKind;
  readonly name: string;
  /** `null` where the action does not exist. */
  readonly before: ScheduledAction | null;
  /** What is sent, so a start that AWS is to compute is `null`. */
  readonly after: ScheduledAction | null;
}

/** An update in place: neither a creation nor a deletion. */
export type Update = ActionChange & { readonly [Side in 'before' | 'after']: ScheduledAction };

export function isUpdate(change: ActionChange): change is Update {
  return change.before !== null && change.after !== null;
}

export function updateBy(
  { address, ref, before, changes }: Pick<PutActionStep, 'address' | 'ref' | 'before' | 'changes'>,
  source: string,
  now: Instant,
): Update {
  const named = { kind: ref.kind, name: memberKey(ref) };
  const after = afterPut(ref.kind, before, changes, now);
  return {
    source,
    address,
    ...named,
    before: scheduledAction(named, before),
    after: scheduledAction(named, after),
  };
}

/** The change that deleting or creating an action makes. */
export function changeBy(step: PresenceStep, source: string): ActionChange {
  const { address, ref } = step;
  const named = { kind: ref.kind, name: memberKey(ref) };
  const [before, after] =
    step.type === 'delete-action'
      ? [scheduledAction(named, step.before), null]
      : [null, scheduledAction(named, step.values)];
  return { source, address, ...named, before, after };
}

/** The changes that a plan's own writes make to actions in AWS. */
export function changesByEntries(entries: readonly Entry[], now: Instant): ActionChange[] {
  return entries.flatMap(({ source, steps }) =>
    steps.flatMap(partsOf).flatMap((step) => {
      if (isPresenceStep(step)) return changeBy(step, source);
      return step.type === 'put-action' ? updateBy(step, source, now) : [];
    }),
  );
}

/** Every weekly or monthly schedule has run within this time, so a size that lasts this long counts as permanent. */
export const FOR_GOOD = 35 * DAY;
const MOST_DAYS = 10 * HORIZON_DAYS;

/** The last start, end or skipped window that the changes name, as far as a forecast reaches. */
export function lastDateOf(changes: readonly ActionChange[], now: Instant): Instant | null {
  const dates = changes.flatMap(({ before, after }) => [
    ...(['startTime', 'endTime'] as const).flatMap((edge) =>
      before?.[edge] === after?.[edge] ? [] : [before?.[edge], after?.[edge]],
    ),
    after?.skips?.at(-1)?.until,
  ]);
  const reach = toInstant(toMillis(now) + MOST_DAYS * DAY - 2 * FOR_GOOD);
  return (
    dates
      .flatMap((date) => (date && date > now && date <= reach ? date : []))
      .sort()
      .at(-1) ?? null
  );
}

/** How far changes are judged: a year ahead, or far enough past the last date that they change to see what follows it. */
export function horizonAfter(changes: readonly ActionChange[], now: Instant): Instant {
  const days = (toMillis(lastDateOf(changes, now) ?? now) + 2 * FOR_GOOD - toMillis(now)) / DAY;
  return spanOfDays(now, Math.max(HORIZON_DAYS, days)).until;
}

/** The bounds of a group or target once the changes are made. */
export function simulateAfter({ live }: Forecast, changes: readonly ActionChange[]): Simulation {
  return live.with(new Map(changes.map(({ name, after }) => [name, after])));
}

/** The changes that a Terraform plan or a Pulumi preview makes to the actions on one group or target. */
export function changesByTool({ members, live, applied }: Forecast): ActionChange[] {
  return members.flatMap((member) => {
    const { kind, name, subjects, prior } = member;
    const { source, address } = (!isLost(member) && subjects.find(({ planned }) => planned)) || prior || {};
    if (source === undefined || address === undefined) return [];
    const [before = null, after = null] = [live.action(name), applied.action(name)];
    return JSON.stringify(before) === JSON.stringify(after)
      ? []
      : { source, address, kind, name, before, after };
  });
}

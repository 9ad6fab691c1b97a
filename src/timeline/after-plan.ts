// The forecast once a plan is applied: a schedfix plan, a Terraform plan or a Pulumi preview.
import { changesByTool, lastDateOf, simulateAfter, type ActionChange } from '../change/change.js';
import type { Forecast } from '../forecast/forecast.js';
import { runsOf } from '../forecast/runs.js';
import { HORIZON_DAYS, type ScheduledAction, type Simulation } from '../forecast/simulation.js';
import { groupBy } from '../model/collections.js';
import { EFFECT_DAYS } from '../model/effect.js';
import { DAY, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { Instant } from '../model/values.js';
import { slotEnds } from './slots.js';
import type { PlannedAction, Side, Span } from './types.js';

export interface WorldAfter {
  readonly simulation: Simulation;
  /** The names of the actions that the plan changes. */
  readonly changed: ReadonlySet<string>;
}

/** A weekly schedule has come round by then. */
const DAYS_AFTER = 7;
/** An end that is a decade off would leave no room on a chart for what happens soon. */
const MOST_DAYS = 2 * HORIZON_DAYS;

/** How many days a plan's timeline takes, to show the last date that the plan touches and what follows it. */
export function daysThrough(changes: readonly ActionChange[], now: Instant): number {
  return changes
    .map((change) => Math.ceil((toMillis(lastDateOf([change], now) ?? now) - toMillis(now)) / DAY))
    .filter((days) => days <= MOST_DAYS)
    .reduce((most, days) => Math.max(most, days + DAYS_AFTER), EFFECT_DAYS);
}

/** Gives nothing for a group or target that no plan touches. */
export function worldsAfter(
  changes: readonly ActionChange[],
): (forecast: Forecast) => WorldAfter | undefined {
  const keyOf = ({ source, address }: Pick<ActionChange, 'source' | 'address'>): string =>
    JSON.stringify([source, address]);
  const byResource = groupBy(changes, keyOf);
  const namesOf = (some: readonly ActionChange[]): Set<string> => new Set(some.map(({ name }) => name));
  return (forecast) => {
    const own = forecast.family.actions.flatMap((action) => byResource.get(keyOf(action)) ?? []);
    if (own.length > 0) return { simulation: simulateAfter(forecast, own), changed: namesOf(own) };
    if (!forecast.isPlanned) return undefined;
    const changed = namesOf(changesByTool(forecast));
    const isTouched = changed.size > 0 || forecast.family.prior.length > 0;
    // Nothing is forecast for capacity that is gone.
    return isTouched && !forecast.isDestroyed ? { simulation: forecast.applied, changed } : undefined;
  };
}

/** With more than `limit` runs, only the first in each slot is listed. */
export function plannedRuns(
  kind: ActionKind,
  action: ScheduledAction | undefined,
  side: Side | null,
  span: Span,
  limit: number,
): Omit<PlannedAction, 'side'> {
  const skips = action?.skips ?? [];
  if (!action || !side?.runCount) return { skips, runs: [], sampled: false };
  if (side.runCount <= limit)
    return { skips, runs: Array.from(runsOf(kind, action, span), ({ at }) => at), sampled: false };
  const runs = slotEnds(span).flatMap((until, slot, ends) => {
    const [first] = runsOf(kind, action, { from: ends[slot - 1] ?? span.from, until });
    return first?.at ?? [];
  });
  return { skips, runs, sampled: true };
}

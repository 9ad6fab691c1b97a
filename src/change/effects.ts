// What a plan does to the runs and the sizes: in detail for some days, and in outline for a year.
import { isJob, type Forecast } from '../forecast/forecast.js';
import { spanOfDays, type Span } from '../forecast/runs.js';
import { switches } from '../kinds/resized.js';
import { groupBy } from '../model/collections.js';
import { EFFECT_DAYS, type Effect } from '../model/effect.js';
import { earliest } from '../model/instant.js';
import { compareText } from '../model/text.js';
import type { Instant } from '../model/values.js';
import { changesByTool, simulateAfter, type ActionChange } from './change.js';
import { runEffects } from './run-effects.js';
import { NO_OUTLOOK, sizeEffects, type Outlook, type SizeEffects } from './size-effects.js';

/** A change, with the differences in size that it causes. */
type Weighed = readonly [change: ActionChange, sizes: SizeEffects & Partial<Pick<Effect, 'sizes'>>];

/** The effects of a schedfix plan. A saved plan has no forecasts, so it shows only which runs change, not which sizes. */
export function effectsOfChanges(
  changes: readonly ActionChange[],
  now: Instant,
  forecastOf: (source: string, address: string) => Forecast | undefined = () => undefined,
  days = EFFECT_DAYS,
): Effect[] {
  const detail = spanOfDays(now, days);
  const byForecast = groupBy(changes, ({ source, address }) => forecastOf(source, address));
  const weighed = [...byForecast].flatMap(([forecast, together]) =>
    weigh(
      together,
      forecast && !isJob(forecast)
        ? { before: forecast.live, after: simulateAfter(forecast, together) }
        : undefined,
      detail,
    ),
  );
  return effectsOf(weighed, detail);
}

/** What applying the Terraform plans and Pulumi previews among the scanned states does. */
export function effectsOfApply(forecasts: readonly Forecast[], now: Instant, days = EFFECT_DAYS): Effect[] {
  const detail = spanOfDays(now, days);
  const weighed = forecasts
    .filter(({ isPlanned }) => isPlanned)
    .flatMap((forecast) => {
      const { family, priorParent, resizes, live, applied } = forecast;
      const { resource } = family;
      const [kind] = forecast.members.map((member) => member.kind);
      // A resize of the group, target or service itself is reported under that resource's own address.
      const resized = resizes[0]?.subject ?? priorParent;
      const own = resized && kind ? [{ ...resized, kind, name: '', before: null, after: null }] : [];
      const isNew = !priorParent && resource?.planned === 'create';
      const outlook =
        isNew || forecast.isDestroyed || isJob(forecast) ? undefined : { before: live, after: applied };
      return weigh([...own, ...changesByTool(forecast)], outlook, detail).map(([change, sizes]): Weighed =>
        change === own[0]
          ? [change, { ...sizes, sizes: resizes.flatMap((one) => one.sizes) }]
          : [change, sizes],
      );
    });
  const byResource = groupBy(weighed, ([{ source, address }]) => JSON.stringify([source, address]));
  return effectsOf([...byResource.values()].flatMap(asOneChange), detail);
}

/** Without an `outlook`, the sizes of the group or target are not known. */
function weigh(changes: readonly ActionChange[], outlook: Outlook | undefined, detail: Span): Weighed[] {
  const sizes = outlook && changes.length > 0 ? sizeEffects(outlook, changes, detail) : [];
  return changes.map((change, index) => [change, sizes[index] ?? NO_OUTLOOK]);
}

/** Renaming an action or its group destroys and creates the action. Merging the two keeps unchanged runs out of the report. */
function asOneChange(parts: readonly Weighed[]): readonly Weighed[] {
  const old = parts.find(([{ before, after }]) => before && !after);
  const fresh = parts.find(([{ before, after }]) => !before && after);
  if (!old || !fresh) return parts;
  const [gone, come] = [old[1], fresh[1]];
  const sum = (key: 'capacityHours' | 'capacityHoursInYear'): number | null =>
    gone[key] === null || come[key] === null ? null : gone[key] + come[key];
  const sizes = {
    bounds: gone.bounds && come.bounds && [...gone.bounds, ...come.bounds],
    laterAt: earliest([gone.laterAt, come.laterAt]),
    lastingSizes: [...gone.lastingSizes, ...come.lastingSizes],
    capacityHours: sum('capacityHours'),
    capacityHoursInYear: sum('capacityHoursInYear'),
  };
  return [[{ ...fresh[0], before: old[0].before }, sizes.bounds ? sizes : NO_OUTLOOK]];
}

function isFelt({ added, removed, sizes, bounds, notEvaluated, laterAt }: Effect): boolean {
  return (
    (notEvaluated ?? laterAt) !== null ||
    [added, removed, sizes, bounds ?? []].some(({ length }) => length > 0)
  );
}

function effectsOf(weighed: readonly Weighed[], detail: Span): Effect[] {
  return weighed
    .map(([change, sizes]): Effect => {
      const { source, address, before, after } = change;
      const [timeZone, runs] = [(after ?? before)?.timeZone ?? null, runEffects(change, detail)];
      return {
        source,
        address,
        timeZone,
        ...(switches((after ?? before)?.resizes) && { isSwitch: true }),
        ...runs,
        ...sizes,
        laterAt: earliest([runs.laterAt, sizes.laterAt]),
      };
    })
    .filter(isFelt)
    .sort((a, b) => compareText(a.source, b.source) || compareText(a.address, b.address));
}

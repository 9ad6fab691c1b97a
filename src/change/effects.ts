// What a plan does to the runs and the bounds of the next two weeks.
import { groupBy } from '../model/collections.js';
import type { BoundsEffect, Effect } from '../model/effect.js';
import { partsOf, type Entry } from '../model/plan.js';
import { compareText } from '../model/text.js';
import { SIZE_FIELDS, type Instant, type SizeField } from '../model/values.js';
import { bySize, isUncertain, type Bounds } from '../forecast/bounds.js';
import type { Forecast } from '../forecast/forecast.js';
import { runsOf, spanOfDays, whyRunsUnknown, type Span } from '../forecast/runs.js';
import type { ScheduledAction, Simulation } from '../forecast/simulation.js';
import { changesByTool, simulateAfter, updateBy, type ActionChange } from './change.js';

export const EFFECT_DAYS = 14;

/** A group or target without the plan and with it. */
interface Outlook {
  readonly before: Simulation;
  readonly after: Simulation;
}

/**
 * What the writes to AWS in a plan of schedfix do. `forecastOf` gives the forecast for an action in a scanned state.
 * A saved plan comes without one, and so says only which runs change.
 */
export function effectsOfEntries(
  entries: readonly Entry[],
  now: Instant,
  forecastOf: (source: string, address: string) => Forecast | undefined = () => undefined,
): Effect[] {
  const updates = entries.flatMap(({ source, steps }) =>
    steps.flatMap(partsOf).flatMap((step) => (step.type === 'put-action' ? updateBy(step, source, now) : [])),
  );
  const byForecast = groupBy(updates, ({ source, address }) => forecastOf(source, address));
  return byAddress(
    [...byForecast].flatMap(([forecast, together]) =>
      effectsOf(
        together,
        forecast ? { before: forecast.live, after: simulateAfter(forecast, together) } : null,
        now,
      ),
    ),
  );
}

/** What applying the Terraform plans among the scanned states does. */
export function effectsOfApply(forecasts: readonly Forecast[]): Effect[] {
  const effects = forecasts
    .filter(({ isPlanned }) => isPlanned)
    .flatMap((forecast) => {
      const {
        family: { kind, resource },
        displacedParent,
        live,
        applied,
        now,
      } = forecast;
      // What a new size of the group or target itself does is reported under its own address.
      const own = displacedParent ? [{ ...displacedParent, kind, name: '', before: null, after: null }] : [];
      const existsThroughout = displacedParent ? resource !== undefined : resource?.planned !== 'create';
      const outlook = existsThroughout ? { before: live, after: applied } : null;
      return effectsOf([...own, ...changesByTool(forecast)], outlook, now);
    });
  const byResource = groupBy(effects, ({ source, address }) => JSON.stringify([source, address]));
  return byAddress([...byResource.values()].flatMap(netEffect));
}

/** A resource that is renamed, or follows a renamed group, is destroyed and created. Runs that it keeps are no news. */
function netEffect([first, second]: readonly [Effect, ...Effect[]]): Effect[] {
  if (!second) return [first];
  const both = <T>(part: (effect: Effect) => readonly T[]): T[] => [...part(first), ...part(second)];
  const notEvaluated = first.notEvaluated ?? second.notEvaluated;
  const runs = difference(
    both(({ removed }) => removed),
    both(({ added }) => added),
  );
  const effect = {
    ...(first.added.length > 0 ? first : second),
    ...(notEvaluated === null ? runs : { added: [], removed: [] }),
    notEvaluated,
    bounds: first.bounds && second.bounds && both(({ bounds }) => bounds ?? []),
  };
  return isFelt(effect) ? [effect] : [];
}

function isFelt({ added, removed, sizes, bounds, notEvaluated }: Effect): boolean {
  return notEvaluated !== null || [added, removed, sizes, bounds ?? []].some(({ length }) => length > 0);
}

function difference(old: readonly Instant[], fresh: readonly Instant[]): Pick<Effect, 'added' | 'removed'> {
  const [were, are] = [new Set(old), new Set(fresh)];
  return { added: fresh.filter((at) => !were.has(at)), removed: old.filter((at) => !are.has(at)) };
}

/** The effects of changing actions on one group or target. Without its `outlook`, the bounds are not known. */
function effectsOf(changes: readonly ActionChange[], outlook: Outlook | null, now: Instant): Effect[] {
  const span = spanOfDays(now, EFFECT_DAYS);
  const names = changes.map(({ name }) => name);
  // A difference that no changed action set itself, such as a run that now fails, goes to the first of them.
  const differences = groupBy(outlook ? differencesIn(outlook, span) : [], ({ setBy }) =>
    Math.max(0, ...setBy.map((name) => (name === null ? 0 : names.indexOf(name)))),
  );
  return changes.flatMap((change, index): Effect[] => {
    const { source, address, before, after } = change;
    const runs = runChanges(change, span);
    const bounds = outlook && (differences.get(index) ?? []).map(({ effect }) => effect);
    const sizes = SIZE_FIELDS.flatMap((field) =>
      before && after && before[field] !== after[field] && !after.unknownSizes.includes(field)
        ? [{ field, from: before[field], to: after[field] }]
        : [],
    );
    const timeZone = (after ?? before)?.timeZone ?? null;
    return [{ source, address, timeZone, ...runs, sizes, bounds }].filter(isFelt);
  });
}

function byAddress(effects: readonly Effect[]): Effect[] {
  return effects.toSorted((a, b) => compareText(a.source, b.source) || compareText(a.address, b.address));
}

function runChanges(
  { kind, before, after }: ActionChange,
  span: Span,
): Pick<Effect, 'added' | 'removed' | 'notEvaluated'> {
  const [notEvaluated] = [after, before].flatMap(
    (action) => (action && (action.unknownTiming ?? whyRunsUnknown(kind, action))) ?? [],
  );
  if (notEvaluated !== undefined) return { added: [], removed: [], notEvaluated };
  const times = (action: ScheduledAction | null): Instant[] =>
    action ? Array.from(runsOf(kind, action, span), ({ at }) => at) : [];
  return { ...difference(times(before), times(after)), notEvaluated: null };
}

interface Difference {
  readonly effect: BoundsEffect;
  /** The actions that set the size on each side. */
  readonly setBy: readonly (string | null)[];
}

/** Each stretch of time in which a size is known on both sides, and differs. */
function differencesIn(outlook: Outlook, span: Span): Difference[] {
  const events = (['before', 'after'] as const).flatMap((side) => [
    { side, at: span.from, bounds: outlook[side].start },
    ...Array.from(outlook[side].changes(span.until), ({ at, after }) => ({ side, at, bounds: after })),
  ]);
  const sides: Record<keyof Outlook, Bounds> = { before: outlook.before.start, after: outlook.after.start };
  const found: Difference[] = [];
  const open = bySize((): (BoundsEffect & { until: Instant | null }) | null => null);

  const compare = (field: SizeField, at: Instant): void => {
    const [was, is] = [sides.before[field], sides.after[field]];
    const running = open[field];
    if (running?.before === was.value && running.after === is.value) return;
    if (running) running.until = at;
    open[field] = null;
    if (was.value === null || is.value === null || was.value === is.value) return;
    const uncertain = isUncertain(was) || isUncertain(is);
    const effect = { field, from: at, until: null, before: was.value, after: is.value, uncertain };
    open[field] = effect;
    found.push({ effect, setBy: [was.setBy, is.setBy] });
  };
  for (const [at, together] of [...groupBy(events, ({ at }) => at)].sort(([a], [b]) => compareText(a, b))) {
    for (const { side, bounds } of together) sides[side] = bounds;
    for (const field of SIZE_FIELDS) compare(field, at);
  }
  return found;
}

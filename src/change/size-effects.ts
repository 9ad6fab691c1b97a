// How changes make the sizes of a group or target differ, and which change causes each difference.
import { bySize, isUncertain, type Bounds } from '../forecast/bounds.js';
import { nextRun, spanOfDays, type Span } from '../forecast/runs.js';
import {
  HORIZON_DAYS,
  takesEffect,
  tellingSizes,
  type Moment,
  type ScheduledAction,
  type Simulation,
} from '../forecast/simulation.js';
import { groupBy, memo } from '../model/collections.js';
import type { BoundsEffect, Effect, LastingSize } from '../model/effect.js';
import { earliest, HOUR, toInstant, toMillis } from '../model/instant.js';
import { SIZE_FIELDS, type Instant } from '../model/values.js';
import { FOR_GOOD, horizonAfter, type ActionChange } from './change.js';

/** A group or target without the changes and with them. */
export interface Outlook {
  readonly before: Simulation;
  readonly after: Simulation;
}

export type SizeEffects = Pick<
  Effect,
  'bounds' | 'laterAt' | 'lastingSizes' | 'capacityHours' | 'capacityHoursInYear'
>;

export const NO_OUTLOOK: SizeEffects = {
  bounds: null,
  laterAt: null,
  lastingSizes: [],
  capacityHours: null,
  capacityHoursInYear: null,
};

interface BoundsDifference extends BoundsEffect {
  until: Instant | null;
  /** The name of the changed action that causes this difference. */
  readonly cause: string;
}

type BoundsSides = Record<keyof Outlook, Bounds>;

/** The bounds on both sides, now and at each time that either changes. */
function* sideBySide({ before, after }: Outlook, { from, until }: Span): Generator<[Instant, BoundsSides]> {
  let sides: BoundsSides = { before: before.start, after: after.start };
  yield [from, sides];
  const next = (moments: Iterator<Moment, unknown>): Moment | undefined => {
    const step = moments.next();
    return step.done ? undefined : step.value;
  };
  const [olds, news] = [before.changes(until), after.changes(until)];
  let [old, fresh] = [next(olds), next(news)];
  for (let at; (at = earliest([old?.at ?? null, fresh?.at ?? null])); yield [at, sides]) {
    if (old?.at === at) [sides, old] = [{ ...sides, before: old.after }, next(olds)];
    if (fresh?.at === at) [sides, fresh] = [{ ...sides, after: fresh.after }, next(news)];
  }
}

/** Each stretch of time in which a size is known on both sides, and differs. */
function differencesIn(outlook: Outlook, names: readonly string[], span: Span): BoundsDifference[] {
  const found: BoundsDifference[] = [];
  const open = bySize((): BoundsDifference | null => null);
  let previous: BoundsSides | undefined;
  for (const [at, sides] of sideBySide(outlook, span)) {
    for (const field of SIZE_FIELDS) {
      const [was, is, running] = [sides.before[field], sides.after[field], open[field]];
      if (running?.before === was.value && running.after === is.value) continue;
      if (running) running.until = at;
      open[field] = null;
      if (was.value === null || is.value === null || was.value === is.value) continue;
      // Blame the changed action that has just run. If neither side's action was changed, an earlier difference is the cause.
      const setters = was.value === previous?.before[field].value ? [is, was] : [was, is];
      const changed = previous && setters.find(({ setBy }) => setBy !== null && names.includes(setBy));
      const cause = changed?.setBy ?? found.at(-1)?.cause ?? names[0] ?? '';
      const uncertain = isUncertain(was) || isUncertain(is);
      found.push(
        (open[field] = {
          field,
          from: at,
          until: null,
          before: was.value,
          after: is.value,
          uncertain,
          cause,
        }),
      );
    }
    previous = sides;
  }
  return found;
}

/** The sizes that no run changes again, if they still differ at the end of the span. */
function lastingSizes(
  { after }: Outlook,
  found: readonly BoundsDifference[],
  span: Span,
): (LastingSize & { cause: string })[] {
  const { setup } = after;
  const lately = toInstant(toMillis(span.until) - FOR_GOOD);
  return tellingSizes(setup).flatMap((field) => {
    const last = found.findLast((difference) => difference.field === field);
    if (!last || (last.until ?? span.until) < lately) return [];
    const size = last.after;
    const mayChange = (action: ScheduledAction): boolean =>
      takesEffect(action, setup) &&
      (action[field] ?? size) !== size &&
      nextRun(action.kind, action, span.until) !== null;
    if (setup.actions.some(mayChange)) return [];
    const moves = after.moments(span.until, (run) => run.before[field].value !== run.after[field].value);
    const from = [...moves].at(-1)?.at ?? span.from;
    return from <= lately ? { field, from, size, cause: last.cause } : [];
  });
}

function capacityHours(differences: readonly BoundsDifference[], until: Instant): number {
  const millis = differences
    .filter(({ field, from }) => field === 'minSize' && from < until)
    .map(
      (one) =>
        (one.after - one.before) * (toMillis(earliest([one.until, until]) ?? until) - toMillis(one.from)),
    )
    .reduce((sum, part) => sum + part, 0);
  return Math.round((100 * millis) / HOUR) / 100 || 0;
}

const known = memo<SizeEffects[]>(200);

/** The differences in size that each change on one group or target causes, in the changes' order. `bounds` lists those within `detail`. */
export function sizeEffects(outlook: Outlook, changes: readonly ActionChange[], detail: Span): SizeEffects[] {
  const names = changes.map(({ name }) => name);
  const span = { from: detail.from, until: horizonAfter(changes, detail.from) };
  // Cached: many groups in a fleet are alike, and a year of differences takes milliseconds each.
  return known(JSON.stringify([outlook.before.setup, outlook.after.setup, names, detail, span]), () => {
    const found = differencesIn(outlook, names, span);
    const [byCause, lasting] = [groupBy(found, ({ cause }) => cause), lastingSizes(outlook, found, span)];
    const hasMinimum =
      outlook.before.start.minSize.value !== null || found.some(({ field }) => field === 'minSize');
    return names.map((name) => {
      const own = byCause.get(name) ?? [];
      const goesOn = ({ until }: BoundsDifference): boolean => until === null || until > detail.until;
      const hoursUpTo = (until: Instant): number | null => (hasMinimum ? capacityHours(own, until) : null);
      return {
        bounds: own
          .filter(
            ({ field, from }) => from <= detail.until && tellingSizes(outlook.after.setup).includes(field),
          )
          .map((one) => {
            const { field, from, before, after, uncertain } = one;
            return { field, from, until: goesOn(one) ? null : one.until, before, after, uncertain };
          }),
        laterAt:
          own.find(({ from }) => from > detail.until)?.from ?? (own.some(goesOn) ? detail.until : null),
        lastingSizes: lasting
          .filter(({ cause }) => cause === name)
          .map(({ field, from, size }) => ({ field, from, size })),
        capacityHours: hoursUpTo(detail.until),
        capacityHoursInYear: hoursUpTo(spanOfDays(detail.from, HORIZON_DAYS).until),
      };
    });
  });
}

// Checks a forecast against the `expect` entries of the settings.
import { isAction } from '../kinds/index.js';
import { ignoresBounds } from '../kinds/resized.js';
import { firstIndex, memo } from '../model/collections.js';
import { DAY, toInstant, toMillis } from '../model/instant.js';
import type { Expectation } from '../model/settings.js';
import type { Instant } from '../model/values.js';
import { parseDuring, periodsOf, type Period } from '../schedule/during.js';
import { level, sets, type Bounds, type Level } from './bounds.js';
import { isJob, type Forecast } from './forecast.js';
import { listedAction, listedActions, memberNameOf, selects } from './list.js';
import { HORIZON_DAYS, type Setup, type Simulation } from './simulation.js';

/** One limit of an expectation: its `minAtLeast` or its `maxAtMost`. */
export interface ExpectedLimit {
  readonly expectation: Expectation;
  readonly field: 'minSize' | 'maxSize';
  readonly limit: number;
}

export interface Breach extends ExpectedLimit {
  /** The first instant at which the demand surely fails. */
  readonly at: Instant;
  readonly level: Level;
}

const hours = memo<readonly Period[]>(100);

/** An expectation applies to each group or target on which it selects an action, even an action that a plan deletes. */
export function isAbout({ select }: Expectation, forecast: Forecast): boolean {
  if (isJob(forecast)) return false;
  if (!select) return true;
  const deleted = forecast.family.prior.filter(isAction).map((action) => listedAction(action, forecast));
  return [...listedActions(forecast), ...deleted].some((action) =>
    selects(select, action, forecast.now, () => {
      const name = memberNameOf(action, forecast);
      return forecast.expected.directionOf(name) ?? forecast.live.directionOf(name);
    }),
  );
}

export function demandsOf(expectation: Expectation): ExpectedLimit[] {
  const { minAtLeast, maxAtMost } = expectation;
  return [
    ...(minAtLeast === undefined ? [] : [{ expectation, field: 'minSize', limit: minAtLeast } as const]),
    ...(maxAtMost === undefined ? [] : [{ expectation, field: 'maxSize', limit: maxAtMost } as const]),
  ];
}

/** A demand fails only if it does so under every behaviour that AWS may have. An unknown size never fails. */
function fails({ field, limit }: ExpectedLimit, { lowest, highest }: Level): boolean {
  return field === 'minSize' ? highest < limit : lowest > limit;
}

/**
 * The size to check a demand against. A schedule can set an ECS service's task count outside its
 * target's bounds, and that count then applies.
 */
function levelFor(
  { field }: ExpectedLimit,
  { [field]: bound, desiredCapacity }: Bounds,
  { setup }: Simulation,
): Level {
  const isBeyond =
    field === 'minSize' ? desiredCapacity.highest < bound.lowest : desiredCapacity.lowest > bound.highest;
  return isBeyond && setsCount(setup) ? desiredCapacity : bound;
}

function setsCount({ actions }: Setup): boolean {
  return actions.some(({ resizes }) => ignoresBounds(resizes));
}

/** A running database or instance has size 1, and meets any minimum. */
function fitted(demand: ExpectedLimit, { setup }: Simulation): ExpectedLimit {
  return setup.sizing === 'switch' ? { ...demand, limit: Math.min(demand.limit, 1) } : demand;
}

/** Whether any size in play could fail the demand. If none can, no simulation is needed. */
function mayFail(demand: ExpectedLimit, { setup }: Simulation): boolean {
  return (
    setsCount(setup) ||
    [setup, setup.reset ?? {}, ...setup.actions, ...(setup.past ?? [])].some((sizes) =>
      fails(demand, level(sizes[demand.field] ?? null)),
    )
  );
}

function yearOf({ setup }: Simulation): Period {
  const from = toMillis(setup.now);
  return { from, until: from + HORIZON_DAYS * DAY };
}

/** In order, the periods of the coming year in which the bounds pass a test. */
function* periodsWhere(simulation: Simulation, test: (bounds: Bounds) => boolean): Generator<Period> {
  const year = yearOf(simulation);
  let from = test(simulation.start) ? year.from : null;
  for (const { at } of simulation.moments(undefined, ({ before, after }) => test(before) !== test(after))) {
    if (from !== null) yield { from, until: toMillis(at) };
    from = from === null ? toMillis(at) : null;
  }
  if (from !== null) yield { from, until: year.until };
}

/** The parts of `periods` that lie in one of `others`. Both are in order. */
function* within(periods: Iterable<Period>, others: readonly Period[]): Generator<Period> {
  for (const { from, until } of periods) {
    let index = firstIndex(others.length, (at) => (others[at]?.until ?? Infinity) > from);
    for (let other = others[index]; other && other.from < until; other = others[++index])
      yield { from: Math.max(from, other.from), until: Math.min(until, other.until) };
  }
}

function hoursOf({ during, zone = 'UTC' }: Expectation, year: Period): readonly Period[] {
  const parsed = during === undefined ? null : parseDuring(during);
  return parsed
    ? hours(JSON.stringify([during, zone, year.from]), () => periodsOf(parsed, zone, year))
    : [year];
}

/**
 * From when the group's own size can count as a breach. A schedule that is known only from its configuration may have been
 * running for a long time, so the forecast first lets a week of its runs take place.
 */
function settledFrom(
  { field }: ExpectedLimit,
  { isCompared, isPlanned }: Forecast,
  simulation: Simulation,
): number {
  const { from } = yearOf(simulation);
  const isBlind =
    !isCompared &&
    !isPlanned &&
    simulation.setup.actions.some((one) => one.isNew && (sets(one, field) || ignoresBounds(one.resizes)));
  return isBlind ? from + 7 * DAY : from;
}

/** The first breach of each demand on a group or target. With `before`, a breach counts only at times when `before` has none. */
export function breachesOf(
  expectations: readonly Expectation[],
  forecast: Forecast,
  simulation: Simulation,
  before?: Simulation,
): Breach[] {
  return expectations.flatMap(demandsOf).flatMap((asked) => {
    const [{ expectation }, demand] = [asked, fitted(asked, simulation)];
    if (!mayFail(demand, simulation) || !isAbout(expectation, forecast)) return [];
    const [year, settled] = [yearOf(simulation), settledFrom(demand, forecast, simulation)];
    const isFailing = (bounds: Bounds): boolean => fails(demand, levelFor(demand, bounds, simulation));
    const wereFine = before ? [...periodsWhere(before, (bounds) => !isFailing(bounds))] : [year];
    const failing = within(within(periodsWhere(simulation, isFailing), hoursOf(expectation, year)), wereFine);
    for (const { from, until } of failing) {
      for (const at of [from, settled].filter((time) => time >= from && time < until).map(toInstant)) {
        const level = levelFor(demand, simulation.boundsAt(at), simulation);
        if (level.setBy !== null || toMillis(at) >= settled) return { ...asked, at, level };
      }
    }
    return [];
  });
}

/** Whether a size is, at some time that a demand covers, not known or not certain enough to tell if it holds. */
export function isUndecided(demand: ExpectedLimit, simulation: Simulation): boolean {
  const { expectation, field, limit } = demand;
  const { setup } = simulation;
  const isPlain =
    setup[field] !== null &&
    setup.actions.every((one) => !one.unknownSizes[0] && !simulation.whyUnknown(one));
  if (isPlain && !mayFail(demand, simulation)) return false;
  const mayGoEitherWay = ({ [field]: size }: Bounds): boolean =>
    !fails(demand, size) && (field === 'minSize' ? size.lowest < limit : size.highest > limit);
  return !within(periodsWhere(simulation, mayGoEitherWay), hoursOf(expectation, yearOf(simulation))).next()
    .done;
}

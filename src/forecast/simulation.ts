import { standsAlone, windowOf } from '../kinds/index.js';
import { type Sizing, ignoresBounds, RESIZED, parseResized } from '../kinds/resized.js';
import { cached, groupBy, memo } from '../model/collections.js';
import { DAY, toInstant, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import { compareText } from '../model/text.js';
import { SIZE_FIELDS, type Extras, type Instant, type SizeField } from '../model/values.js';
import { nextOccurrence, type Occurrence } from '../schedule/occurrences.js';
import {
  afterRuns,
  bySize,
  disagree,
  isUncertain,
  level,
  sameSizes,
  sets,
  type Bounds,
  type Level,
  type Resize,
} from './bounds.js';
import { BLOCK, countRuns, runsOf, spanOfDays, whyRunsUnknown, type RunTiming, type Span } from './runs.js';
import { walker, type Stretch, type Transition } from './walk.js';

/** How far a forecast looks unless it is told: long enough for a yearly schedule to come round. */
export const HORIZON_DAYS = 366;
/** Enough of the past for a weekly schedule to have run. */
const RECENT_DAYS = 8;

/** An action as a simulation takes it. Its name is unique on its group or target. */
export interface ScheduledAction extends Resize, RunTiming, Pick<Extras, 'disabled'> {
  readonly kind: ActionKind;
  /** Why the action's runs are unknown, as a sentence, where its values do not show that: they are computed or secret. */
  readonly unknownTiming: string | null;
  /** The action is yet to be created, and so has never run. */
  readonly isNew: boolean;
}

/** Everything that decides the bounds of one group or target. */
export interface Setup {
  readonly now: Instant;
  /** By default `bounds`. `shared`: actions outside this setup start or stop some of the same instances. */
  readonly sizing?: Sizing | 'shared';
  readonly actions: readonly ScheduledAction[];
  readonly minSize: number | null;
  readonly maxSize: number | null;
  readonly desiredCapacity?: number | null;
  /** When those sizes were read from AWS, no later than `now`. With `null`, any past run may have changed them since. */
  readonly readAt: Instant | null;
  readonly onDemandBase: number;
  /** Scheduled scaling is suspended. That stops the group's or target's own actions, but not EventBridge schedules. */
  readonly suspended: boolean;
  /** The actions that have run until now, where a what-if has made `actions` differ from them. */
  readonly past?: readonly ScheduledAction[];
  /** The bounds that an apply sets at `now`, whatever past runs have left. */
  readonly reset?: Partial<Record<SizeField, number | null>>;
}

/** A minute in which actions run, at the time of its first run. */
export interface Moment extends Transition {
  readonly at: Instant;
}

export type SizeDirection = 'up' | 'down' | 'both';

/** New values for actions, by name. `null` removes an action, and an unused name adds one. */
export type Replacements = ReadonlyMap<
  string,
  (Partial<ScheduledAction> & Pick<ScheduledAction, 'kind'>) | null
>;

/** New values for the group or target itself. */
export type Resets = Partial<Pick<Setup, 'reset' | 'onDemandBase' | 'suspended'>>;

const simulations = memo<Simulation>(1000);

/** A fleet repeats itself, so equal setups share one simulation. */
export function simulate(setup: Setup): Simulation {
  return simulations(JSON.stringify(setup), () => new Simulation(setup));
}

export function scheduledAction(
  { kind, name }: Pick<ScheduledAction, 'kind' | 'name'>,
  values: Partial<ScheduledAction>,
): ScheduledAction {
  // Spreading would be several times slower, and every action of a fleet comes through here.
  const { schedule = null, timeZone = null, startTime = null, endTime = null } = values;
  const { minSize = null, maxSize = null, desiredCapacity = null } = values;
  const { unknownSizes = [], unknownTiming = null, isNew = false, skips } = values;
  return {
    kind,
    name,
    schedule,
    timeZone,
    startTime,
    endTime,
    minSize,
    maxSize,
    desiredCapacity,
    unknownSizes,
    unknownTiming,
    isNew,
    skips,
    disabled: values.disabled === true || undefined,
    resizes: values.resizes ?? undefined,
  };
}

/** Whether an action's runs take effect: it is not switched off, and not suspended with its group or target. */
export function takesEffect(
  action: Pick<ScheduledAction, 'kind' | 'disabled'>,
  { suspended }: Pick<Setup, 'suspended'>,
): boolean {
  return !action.disabled && (!suspended || standsAlone(action.kind));
}

/** The sizes to report. A task count or a start/stop has only a desired capacity: the other two would repeat it. */
export function tellingSizes({ sizing }: Setup): readonly SizeField[] {
  return sizing ? ['desiredCapacity'] : SIZE_FIELDS;
}

/** The bounds of one group or target from `now` on. It works nothing out until it is asked. */
class Simulation {
  readonly setup: Setup;
  readonly #orders = new Map<SizeField, Simulation>();
  #start: Bounds | undefined;
  #walk: ((start: Bounds, span: Span) => Generator<Stretch>) | undefined;
  #distinct: readonly Moment[] | undefined;
  #byAction: Map<string, { name: string; moment: Moment }[]> | undefined;

  constructor(setup: Setup) {
    this.setup = setup;
  }

  action(name: string): ScheduledAction | undefined {
    return this.setup.actions.find((action) => action.name === name);
  }

  /** Why an action's runs are not known. Unless it has ended, every size that it sets is then unknown. */
  whyUnknown(action: ScheduledAction): string | null {
    return whyUnknown(action);
  }

  /** The times at which an action is due, whether or not its runs take effect. `null` if they are not known. */
  runsOf(name: string, until = this.#horizon): Iterable<Occurrence> | null {
    const { now } = this.setup;
    const action = this.action(name);
    if (!action) return [];
    return this.whyUnknown(action) === null ? runsOf(action.kind, action, { from: now, until }) : null;
  }

  /** The bounds at `now`. */
  get start(): Bounds {
    return (this.#start ??= obscured(afterReset(startOf(this.setup), this.setup), this.setup));
  }

  /** The bounds once every run up to and including `at` has taken place. */
  boundsAt(at: Instant): Bounds {
    return lastOf(this.start, this.#stretches(at));
  }

  /** In order, each minute with a run whose transition is `wanted`. Filtering here is far cheaper than afterwards. */
  *moments(
    until = this.#horizon,
    wanted: (transition: Transition) => boolean = () => true,
  ): Generator<Moment> {
    for (const { times, transitions } of this.#stretches(until)) {
      for (let index = 0; index < times.length; index++) {
        const transition = transitions[index];
        if (transition && wanted(transition)) yield { at: toInstant(times[index] ?? 0), ...transition };
      }
    }
  }

  /** The moments at which a size changes, or becomes certain or uncertain. */
  changes(until = this.#horizon): Generator<Moment> {
    return this.moments(until, ({ before, after }) => before !== after && !sameSizes(before, after));
  }

  /** The first moment of each combination of runs and prior bounds, within the horizon. Every other moment repeats one of these. */
  distinctMoments(): readonly Moment[] {
    const seen = new Set<Transition>();
    return (this.#distinct ??= [
      ...this.moments(this.#horizon, (transition) => !seen.has(transition) && !!seen.add(transition)),
    ]);
  }

  /** The distinct moments in which an action runs. */
  momentsOf(name: string): Moment[] {
    this.#byAction ??= groupBy(
      this.distinctMoments().flatMap((moment) =>
        moment.runs.map(({ action }) => ({ name: action.name, moment })),
      ),
      (run) => run.name,
    );
    return this.#byAction.get(name)?.map(({ moment }) => moment) ?? [];
  }

  /**
   * The actions that are, at some time, surely the last to set `field` before the action `name` runs. Only the order of runs
   * counts, as if none failed, and from midnight, so that neither the bounds nor the time of the scan matter.
   */
  settersBefore(name: string, field: SizeField): Set<string | null> {
    const order = cached(this.#orders, field, () =>
      simulate({
        now: `${this.setup.now.slice(0, 10)}T00:00:00Z`,
        ...{ minSize: null, maxSize: null, readAt: null, onDemandBase: 0, suspended: false },
        actions: this.setup.actions.map((action) => ({
          ...action,
          ...bySize(() => null),
          [field]: action[field],
          isNew: true,
        })),
      }),
    );
    const clear = order
      .momentsOf(name)
      .filter(
        ({ before, runs }) =>
          runs.every(({ action, doubt }) => (action.name === name ? doubt === null : !sets(action, field))) &&
          before[field].value !== null &&
          !isUncertain(before[field]),
      );
    return new Set(clear.map(({ before }) => before[field].setBy));
  }

  /** The first time that each set of actions runs in one minute, and gives one size different values. */
  collisions(): Moment[] {
    const clashing = this.distinctMoments().flatMap((moment) => {
      const sure = moment.runs.filter(({ doubt }) => doubt === null);
      const runs = sure.filter((run) => sure.some((other) => disagree(run.action, other.action)));
      return runs.length > 0 ? [{ ...moment, runs }] : [];
    });
    const bySet = groupBy(clashing, ({ runs }) => JSON.stringify(runs.map(({ action }) => action.name)));
    return Array.from(bySet.values(), ([first]) => first);
  }

  /** Which way an action's runs move the sizes that it sets. `null` if they move none that is known. */
  directionOf(name: string): SizeDirection | null {
    const { resizes, desiredCapacity } = this.action(name) ?? {};
    // A stop counts as `down` even where no schedule ever starts the resource.
    if (ignoresBounds(resizes) && desiredCapacity === 0) return 'down';
    if (RESIZED[parseResized(resizes).kind].sizing === 'switch') return 'up';
    const moves = this.momentsOf(name).flatMap(({ before, runs }) =>
      runs
        .filter(({ action, failure }) => action.name === name && !failure)
        .flatMap(({ action }) =>
          SIZE_FIELDS.map((field) => ({
            step: (action[field] ?? NaN) - (before[field].value ?? NaN),
            isScheduled: before[field].setBy !== null,
          })),
        )
        .filter(({ step }) => Math.abs(step) > 0),
    );
    // A size that no schedule set is met only by the first run, and says nothing of the action's usual direction.
    const telling = moves.some((move) => move.isScheduled) ? moves.filter((move) => move.isScheduled) : moves;
    const [up, down] = [telling.some(({ step }) => step > 0), telling.some(({ step }) => step < 0)];
    if (up) return down ? 'both' : 'up';
    return down ? 'down' : null;
  }

  /** The same group or target, with the same past, if some actions had other values from `now` on. */
  with(replacements: Replacements, resets: Resets = {}): Simulation {
    const { actions, past = actions } = this.setup;
    const changed = [...replacements].flatMap(([name, values]) =>
      values
        ? [
            scheduledAction(
              { kind: values.kind, name },
              Object.assign({ isNew: true }, this.action(name), values),
            ),
          ]
        : [],
    );
    const kept = actions.filter(({ name }) => !replacements.has(name));
    const future = byName([...kept, ...changed]);
    if (Object.keys(resets).length === 0 && areSame(future, actions)) return this;
    return simulate(Object.assign({}, this.setup, resets, { past, actions: future }));
  }

  get #horizon(): Instant {
    return spanOfDays(this.setup.now, HORIZON_DAYS).until;
  }

  #stretches(until: Instant): Iterable<Stretch> {
    const { now, actions, onDemandBase } = this.setup;
    this.#walk ??= walker(walked(actions, this.setup), (before, due) => {
      const { runs, after } = afterRuns(before, due, onDemandBase);
      return { runs, after: obscured(after, this.setup) };
    });
    return this.#walk(this.start, { from: now, until });
  }
}

export type { Simulation };

function whyUnknown(action: ScheduledAction): string | null {
  return action.unknownTiming ?? whyRunsUnknown(action.kind, action);
}

/** The actions whose runs are known and take effect. */
function walked(actions: readonly ScheduledAction[], setup: Setup): ScheduledAction[] {
  return byName(actions.filter((action) => takesEffect(action, setup) && !whyUnknown(action)));
}

/**
 * Marks as unknown each size that an action with unknown runs may set at any time. For a task
 * count or a start/stop, that is all three sizes.
 */
function obscured(bounds: Bounds, setup: Setup): Bounds {
  const { now, actions, sizing = 'bounds' } = setup;
  const unknown = actions.filter(
    (action) =>
      takesEffect(action, setup) && (action.endTime === null || action.endTime > now) && whyUnknown(action),
  );
  const sizes = bySize((asked) => {
    const field = sizing === 'bounds' ? asked : 'desiredCapacity';
    const culprit = unknown.find((action) => sets(action, field));
    return culprit || sizing === 'shared' ? level(null, culprit?.name) : bounds[field];
  });
  return { ...sizes, setBy: bounds.setBy };
}

/** An apply that sets a bound may move the desired capacity too. */
function afterReset(bounds: Bounds, { reset = {} }: Setup): Bounds {
  if (Object.keys(reset).length === 0) return bounds;
  const sizes: Setup['reset'] = { desiredCapacity: null, ...reset };
  return {
    ...bySize((field) => (field in sizes ? level(sizes[field] ?? null) : bounds[field])),
    setBy: null,
  };
}

function areSame(some: readonly ScheduledAction[], others: readonly ScheduledAction[]): boolean {
  const isSame = (action: ScheduledAction, index: number): boolean =>
    (Object.keys(action) as (keyof ScheduledAction)[]).every((key) => action[key] === others[index]?.[key]);
  return some.length === others.length && some.every(isSame);
}

function byName(actions: readonly ScheduledAction[]): ScheduledAction[] {
  return actions.toSorted((a, b) => compareText(a.name, b.name));
}

/** AWS moves a recurring schedule's start on to its next run. Such a start does not mean that it has never run. */
function asInThePast(action: ScheduledAction, now: Instant): ScheduledAction {
  const { kind } = action;
  const startTime = windowOf(kind).runAtStart(action);
  const hasMoved =
    startTime !== null && startTime > now && startTime <= (nextOccurrence(kind, action, now) ?? now);
  return hasMoved ? { ...action, startTime: null } : action;
}

/** The bounds that past runs have left. Where AWS says what the bounds are, those runs only tell who set them. */
function startOf(setup: Setup): Bounds {
  const { now, readAt, onDemandBase, suspended } = setup;
  const given = { minSize: level(setup.minSize), maxSize: level(setup.maxSize) };
  const own: Bounds = { ...given, desiredCapacity: level(null), setBy: null };
  const desired = setup.desiredCapacity ?? null;
  const past = (setup.past ?? setup.actions).filter(({ isNew }) => !isNew);
  const actions = walked(past, setup).map((action) => asInThePast(action, now));
  if (suspended && actions.length === 0) return { ...own, desiredCapacity: level(desired) };
  const walk = walker(actions, (before, due) => afterRuns(before, due, onDemandBase));
  const replay = (start: Bounds, span: Span): Bounds => lastOf(start, walk(start, span));

  const until = readAt ?? now;
  // Where two actions can each make the other fail, the one that runs first wins. Replaying from the start of a
  // block, which is always the same time of the week, keeps the winner from depending on when the scan is run.
  const since = (days: number): Span => ({
    from: toInstant(Math.floor((toMillis(until) - days * DAY) / BLOCK) * BLOCK),
    until,
  });
  const recent = since(RECENT_DAYS);
  const isAllRecent = actions.every((action) => countRuns(action.kind, action, recent) > 0);
  const left = replay(own, isAllRecent ? recent : since(HORIZON_DAYS));
  if (readAt === null) return obscured(left, { ...setup, actions: past });

  const explained = (field: SizeField): Level | false =>
    left[field].value === setup[field] && level(left[field].value, left[field].setBy);
  const [minSize, maxSize] = [explained('minSize'), explained('maxSize')];
  const base = minSize && maxSize ? left : own;
  const read = {
    ...base,
    minSize: minSize || own.minSize,
    maxSize: maxSize || own.maxSize,
    desiredCapacity: desired === null ? base.desiredCapacity : explained('desiredCapacity') || level(desired),
  };
  return replay(read, { from: readAt, until: now });
}

function lastOf(start: Bounds, stretches: Iterable<Stretch>): Bounds {
  let bounds = start;
  for (const { transitions } of stretches) bounds = transitions.at(-1)?.after ?? bounds;
  return bounds;
}

// What the runs of one minute do to a group or target. All of AWS's behaviour that the forecast assumes is here.
import { ignoresBounds } from '../kinds/resized.js';
import { SIZE_FIELDS, type Extras, type SizeField, type Sizes } from '../model/values.js';

/** One size of a group or target at some time. */
export interface Level {
  /** `null` where it is not known. */
  readonly value: number | null;
  /** The least and the most that it can be. They differ where AWS's behaviour is not known. */
  readonly lowest: number;
  readonly highest: number;
  /** The name of the action that last set this size. */
  readonly setBy: string | null;
}

export interface Bounds extends Readonly<Record<SizeField, Level>> {
  /** The name of the action that last set any size. */
  readonly setBy: string | null;
}

/** The sizes that an action sets. `null` leaves a size alone, and so does not mean unknown. */
export interface Resize extends Sizes, Pick<Extras, 'resizes'> {
  readonly name: string;
  /** The sizes that the action may set, to values that are not known. Their own fields are `null`. */
  readonly unknownSizes: readonly SizeField[];
}

/**
 * Why a run may not happen. `clock-change`: its local time is skipped or repeated. `start`: it is a
 * start time, which AWS may or may not count as a run.
 */
export type Doubt = 'clock-change' | 'start';

export interface DueRun {
  readonly action: Resize;
  readonly doubt: Doubt | null;
}

export interface UnappliedRun {
  readonly cause: 'sizes-out-of-order' | 'below-on-demand-base';
  /** A clause, such as "the minimum 9 is above the maximum 4". */
  readonly words: string;
}

export interface RunOutcome extends DueRun {
  /** Why the run fails, and so changes nothing. */
  readonly failure: UnappliedRun | null;
  /** Whether the run happens, or whether it fails, depends on behaviour that AWS does not document. */
  readonly uncertain: boolean;
}

export interface Disorder {
  readonly lower: SizeField;
  readonly upper: SizeField;
  readonly words: string;
}

export const SIZE_WORDS = { minSize: 'minimum', maxSize: 'maximum', desiredCapacity: 'desired capacity' };

/** Each pair of sizes of which the first must not be above the second. */
const SIZE_ORDER = [
  ['minSize', 'maxSize'],
  ['minSize', 'desiredCapacity'],
  ['desiredCapacity', 'maxSize'],
] as const;

/** The first pair of sizes that is out of order. */
export function disorder(sizes: Sizes): Disorder | null {
  for (const [lower, upper] of SIZE_ORDER) {
    const [low, high] = [sizes[lower], sizes[upper]];
    if (low === null || high === null || low <= high) continue;
    const words = `the ${SIZE_WORDS[lower]} ${low} is above the ${SIZE_WORDS[upper]} ${high}`;
    return { lower, upper, words };
  }
  return null;
}

export function level(value: number | null, setBy: string | null = null): Level {
  return { value, lowest: value ?? 0, highest: value ?? Infinity, setBy };
}

export function isUncertain({ value, lowest, highest }: Level): boolean {
  return value !== null && lowest !== highest;
}

export function bySize<T>(make: (field: SizeField) => T): Record<SizeField, T> {
  return { minSize: make('minSize'), maxSize: make('maxSize'), desiredCapacity: make('desiredCapacity') };
}

export function sets(action: Resize, field: SizeField): boolean {
  return action[field] !== null || action.unknownSizes.includes(field);
}

/** Whether two actions set one size to different values. */
export function disagree(a: Sizes, b: Sizes): boolean {
  return SIZE_FIELDS.some((field) => a[field] !== null && b[field] !== null && a[field] !== b[field]);
}

/** Whether `a` and `b` agree on the minimum, maximum and desired capacity, and on which are uncertain. The actions that set the sizes may differ. */
export function sameSizes(a: Bounds, b: Bounds): boolean {
  return SIZE_FIELDS.every(
    (field) => a[field].value === b[field].value && isUncertain(a[field]) === isUncertain(b[field]),
  );
}

/** Why AWS would fail a run, if it would. An unknown minimum or maximum never causes a failure. */
function failureOf(
  action: Resize,
  min: number | null,
  max: number | null,
  base: number,
): UnappliedRun | null {
  if (ignoresBounds(action.resizes)) return null;
  const clash = disorder({
    minSize: sets(action, 'minSize') ? action.minSize : min,
    maxSize: sets(action, 'maxSize') ? action.maxSize : max,
    desiredCapacity: action.desiredCapacity,
  });
  if (clash) return { cause: 'sizes-out-of-order', words: clash.words };
  if (action.maxSize === null || action.maxSize >= base) return null;
  const words = `the maximum ${action.maxSize} is below the on-demand base ${base}`;
  return { cause: 'below-on-demand-base', words };
}

function clamp(value: number, min: number | null, max: number | null): number {
  return Math.max(min ?? 0, Math.min(value, max ?? Infinity));
}

/** AWS moves the desired capacity into bounds that no longer hold it. */
function resized(bounds: Bounds, action: Resize): Bounds {
  const sizes = bySize((field) => (sets(action, field) ? level(action[field], action.name) : bounds[field]));
  const desired = sizes.desiredCapacity.value;
  const held = desired === null ? null : clamp(desired, sizes.minSize.value, sizes.maxSize.value);
  if (held !== desired && !ignoresBounds(action.resizes)) sizes.desiredCapacity = level(held, action.name);
  return { ...sizes, setBy: action.name };
}

function spanning(levels: readonly Level[]): Pick<Level, 'lowest' | 'highest'> {
  return {
    lowest: Math.min(...levels.map(({ lowest }) => lowest)),
    highest: Math.max(...levels.map(({ highest }) => highest)),
  };
}

/** Every level that a size can have while these runs take place, in any order. */
function levelsDuring(before: Bounds, runs: readonly DueRun[], field: SizeField): Level[] {
  const setters = runs.filter(({ action }) => sets(action, field));
  return [before[field], ...setters.map(({ action }) => level(action[field]))];
}

/**
 * The bounds after the runs of one minute. Each `value` comes from taking the runs in the order given, without
 * those that are only a start. Each range also covers every other order, and each doubtful run happening or not.
 */
export function afterRuns(
  before: Bounds,
  due: readonly DueRun[],
  onDemandBase: number,
): { runs: RunOutcome[]; after: Bounds } {
  const [mins, maxes] = [levelsDuring(before, due, 'minSize'), levelsDuring(before, due, 'maxSize')];
  const known = (levels: Level[]): Level[] => levels.filter(({ value }) => value !== null);
  const widest = [spanning(mins).lowest, spanning(maxes).highest] as const;
  const narrowest = [spanning(known(mins)).highest, spanning(known(maxes)).lowest] as const;

  let likely = before;
  const runs = due.map(({ action, doubt }): RunOutcome => {
    const failure = failureOf(action, likely.minSize.value, likely.maxSize.value, onDemandBase);
    if (!failure && doubt !== 'start') likely = resized(likely, action);
    const mayPass = !failureOf(action, ...widest, onDemandBase);
    const mayFail = failureOf(action, ...narrowest, onDemandBase) !== null;
    return { action, doubt, failure, uncertain: doubt !== null || (mayPass && mayFail) };
  });

  const sizes = bySize((field): Level => {
    const setters = runs.filter((run) => sets(run.action, field) && (run.uncertain || !run.failure));
    const [kept = before[field], ...set] = levelsDuring(before, setters, field);
    const isSurelySet = setters.some(({ uncertain }) => !uncertain);
    return { ...likely[field], ...spanning(isSurelySet ? set : [kept, ...set]) };
  });

  // With several runs in one minute, bounds that hold only between two of them can move the desired capacity too.
  const { minSize, maxSize, desiredCapacity } = sizes;
  const isPassing = runs.length > 1;
  const moved = runs.filter((run) => isPassing && (run.uncertain || !run.failure)).map((run) => run.action);
  const lowest = Math.min(desiredCapacity.lowest, ...moved.map((action) => action.maxSize ?? Infinity));
  const highest = Math.max(desiredCapacity.highest, ...moved.map((action) => action.minSize ?? 0));
  const ifKnown = (bound: Level, end: 'lowest' | 'highest'): number | null =>
    bound.value === null ? null : bound[end];
  const isHeld = desiredCapacity.value !== null && !due.some(({ action }) => ignoresBounds(action.resizes));
  const desired = isHeld && {
    ...desiredCapacity,
    lowest: clamp(lowest, ifKnown(minSize, 'lowest'), ifKnown(maxSize, 'lowest')),
    highest: clamp(highest, ifKnown(minSize, 'highest'), ifKnown(maxSize, 'highest')),
  };
  return { runs, after: { ...sizes, ...(desired && { desiredCapacity: desired }), setBy: likely.setBy } };
}

import { toInstant, toMillis } from '../../model/instant.js';
import { declaredValue, type ActionKind } from '../../model/resource.js';
import { liveValues, type Subject } from '../../model/subject.js';
import type { ActionValues, Instant } from '../../model/values.js';
import { occurrences } from '../../schedule/occurrences.js';
import { DAY } from '../../schedule/units.js';
import type { Context } from '../rule.js';
import { effectiveTiming } from './effective.js';
import { effectiveSizes, disorder, type SizeField, type Sizes } from './sizes.js';
import { parentWord } from './words.js';

type Action = Subject<ActionKind>;
type Bound = 'minSize' | 'maxSize';

export interface Clash {
  readonly field: SizeField;
  readonly words: string;
}

/** Long enough for a yearly schedule to come round. */
const HORIZON = 372 * DAY;
const MAX_RUNS = 12_000;

/** The other actions on the same group or target, whether a scanned state manages them or only AWS has them. */
function neighboursOf(action: Action, { fleet }: Context): Map<string, ActionValues> {
  const neighbours = new Map(action.neighbours);
  for (const sibling of fleet.siblingsOf(action)) {
    if (sibling.live.status === 'missing') continue;
    neighbours.set(sibling.identity?.name ?? sibling.address, {
      ...effectiveTiming(sibling),
      ...effectiveSizes(sibling),
    });
  }
  neighbours.delete(action.identity?.name ?? action.address);
  return neighbours;
}

/** The runs within an action's window. `null` if they cannot be known; `until` is lowered if they are too many. */
function runsOf(
  kind: ActionKind,
  values: ActionValues,
  from: Instant,
): { runs: Instant[]; until: Instant } | null {
  const until = toInstant(toMillis(from) + HORIZON);
  const { schedule, startTime, endTime } = values;
  if (schedule === null)
    return startTime === null ? null : { runs: startTime > from ? [startTime] : [], until };
  const all = occurrences(kind, values, from, endTime !== null && endTime < until ? endTime : until);
  if (!all) return null;
  const runs: Instant[] = [];
  for (const { at } of all) {
    // A group schedule's start moves with the clock, and the verdict must not.
    if (kind === 'group-schedule' || startTime === null || at >= startTime) runs.push(at);
    if (runs.length === MAX_RUNS) return { runs, until: at };
  }
  return { runs, until };
}

/** The names of the setters that are, at some time, the last to run before the action does. */
function predecessors(action: Action, setters: readonly [string, ActionValues][], now: Instant): Set<string> {
  const midnight = `${now.slice(0, 10)}T00:00:00Z`;
  const own = runsOf(action.kind, { ...effectiveTiming(action), ...effectiveSizes(action) }, midnight);
  if (!own) return new Set();
  let until = own.until;
  const setterAt = new Map<Instant, string | null>();
  for (const [name, values] of setters) {
    const found = runsOf(action.kind, values, midnight);
    if (!found) return new Set();
    if (found.until < until) until = found.until;
    // Nothing says which of two runs at one instant comes last.
    for (const at of found.runs) setterAt.set(at, setterAt.has(at) ? null : name);
  }

  const ownRuns = new Set(own.runs);
  const names = new Set<string>();
  let last: string | null = null;
  for (const at of [...new Set([...own.runs, ...setterAt.keys()])].sort()) {
    if (at > until) break;
    const setter = setterAt.get(at);
    if (setter !== undefined) last = setter;
    else if (ownRuns.has(at) && last !== null) names.add(last);
  }
  return names;
}

/** Every known value of a bound that no schedule moves. They can differ while a change awaits its apply. */
function standingBounds(action: Action, bound: Bound, { fleet }: Context): number[] {
  const group = action.kind === 'group-schedule' ? fleet.groupOf(action) : undefined;
  const current = liveValues(action.parent) ?? group?.stored;
  const coming = group && (declaredValue(group.declared, bound) ?? (group.planned && group.stored?.[bound]));
  return [current?.[bound], coming].filter((value) => typeof value === 'number');
}

function clashAt(action: Action, sizes: Sizes, bound: Bound, context: Context): Clash | null {
  const against = (value: number | null): Clash | null => disorder({ ...sizes, [bound]: value });
  const explained = (value: number | null, origin: string): Clash | null => {
    const clash = against(value);
    const field =
      clash?.field === bound
        ? sizes.desiredCapacity === null
          ? 'maxSize'
          : 'desiredCapacity'
        : clash?.field;
    return clash && field ? { field, words: `${clash.words}, with ${origin}` } : null;
  };
  const word = bound === 'minSize' ? 'minimum' : 'maximum';

  const setters = [...neighboursOf(action, context)].filter(([, values]) => values[bound] !== null);
  if (setters.length === 0) {
    const standing = standingBounds(action, bound, context);
    // The live bound moves with every run, so it counts only where no action sets it.
    return standing.every(against)
      ? explained(standing[0] ?? null, `the ${parentWord(action.kind)}'s own ${word}`)
      : null;
  }

  const clashing = setters.filter(([, values]) => against(values[bound]));
  if (clashing.length === 0) return null;
  const names = predecessors(action, setters, context.now);
  const [name, values] = clashing.find(([candidate]) => names.has(candidate)) ?? [];
  return values
    ? explained(values[bound], `the ${word} that ${JSON.stringify(name)} leaves just before`)
    : null;
}

/** How `sizes` would break a bound that they leave alone. They must be in order among themselves. */
export function boundsClash(action: Action, sizes: Sizes, context: Context): Clash | null {
  const setsAny = Object.values(sizes).some((size) => size !== null);
  for (const bound of ['minSize', 'maxSize'] as const) {
    // An unknown size may well be set, so only one that is known to be left alone counts.
    const isLeftAlone =
      sizes[bound] === null && (action.stored !== null || action.declared[bound] !== undefined);
    const clash = setsAny && isLeftAlone ? clashAt(action, sizes, bound, context) : null;
    if (clash) return clash;
  }
  return null;
}

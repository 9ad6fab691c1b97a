// No run is skipped, repeated or put off its expression, and the group is not kept at zero, unless a flag allowed it.
import { ACTIONS, NAMES, UNITS, type Name } from '../support/estate.js';
import { differing } from './look.js';
import {
  DAY,
  HOUR,
  instant,
  isPaused,
  nextRun,
  occurrence,
  runsWithin,
  shift,
  startOf,
  startsLater,
} from './timing.js';
import type { Event, Faults, Values, World, Writing } from './types.js';

/** Whether 07:00 has become a later 19:00 or an earlier one is anyone's guess. */
const UNCLEAR_SHIFT = 11 * HOUR;

const isOffExpression = (live: Values) => occurrence(live, startOf(live)) !== startOf(live);

/** When the action may next run after a pause, or its rollback. */
function aroundPause(
  { run, does, before: { now } }: Writing,
  until: number,
  name: Name,
  from: Values,
  to: Values,
): [number, ...number[]] {
  if (does === 'apply') return [Math.max(occurrence(to, until), nextRun(from, now))];
  const earlier = run.seen.actions[name].live;
  const resumed = nextRun({ ...to, startTime: earlier.startTime }, now);
  // A group schedule's old start may have been merely its next run, under an hour that has changed since.
  return isPaused(earlier, run.seen.now) ? [resumed] : [resumed, occurrence(to, now)];
}

function* nextRunOf(event: Writing, name: Name, from: Values, to: Values): Faults {
  const { run, allow, before } = event;
  const found = nextRun(to, before.now);
  const said = `${name} next runs at ${instant(found)}`;
  if (run.until) {
    const expected = aroundPause(event, run.until, name, from, to);
    if (!expected.includes(found)) yield `${said}, not at ${instant(expected[0])}`;
    return;
  }
  const expected = nextRun(from, before.now) + shift(from, to);
  // A pause ends on the first new run after it, which can be a day from where the old one moved to.
  if (ACTIONS[name].isOnGroup ? isPaused(from, before.now) : startsLater(from, before.now)) {
    const slack = shift(from, to) === 0 ? 0 : DAY;
    if (Math.abs(found - expected) > slack) yield `${said}, though it was paused until ${from.startTime}`;
  } else if (
    found !== expected &&
    !allow.includes('skipped-run') &&
    Math.abs(shift(from, to)) < UNCLEAR_SHIFT
  )
    yield `a run is ${found > expected ? 'skipped' : 'repeated'}: ${said}, not at ${instant(expected)}`;
}

/** The group's runs in the coming year, in order. */
function groupRuns({ actions, now }: World) {
  return UNITS.web
    .map((name) => actions[name].live)
    .flatMap((live) => runsWithin(live, now, 366).map((at) => ({ at, size: live.desiredCapacity ?? 0 })))
    .sort((left, right) => left.at - right.at);
}

/** The first run that was to raise the group, and at whose time the group now stays at zero. */
function lostRise({ before, after }: Event) {
  const left = groupRuns(after);
  const sizeAt = (time: number) => left.findLast(({ at }) => at <= time)?.size ?? before.desiredCapacity;
  const rises = groupRuns(before).filter(({ size }) => size > 0);
  return rises.find((rise) => !left.some(({ at }) => at === rise.at) && sizeAt(rise.at) === 0);
}

export function* runs(event: Event): Faults {
  if (event.does === 'read') return;
  const { run, does, allow, before, after, isDenied } = event;
  for (const name of NAMES) {
    const [from, to] = [before.actions[name].live, after.actions[name].live];
    if (differing(from, to, ['schedule', 'timeZone', 'startTime']).length === 0) continue;
    // A group schedule's start is itself a run.
    if (ACTIONS[name].isOnGroup && isOffExpression(to))
      yield `${name} starts at ${to.startTime}, which is off ${to.schedule} in ${to.timeZone}`;
    else yield* nextRunOf(event, name, from, to);
  }

  const dropsRuns = run.until || UNITS.web.some((name) => run.asked[name].endTime);
  if (does !== 'apply' || !dropsRuns || isDenied || allow.includes('zero-capacity')) return;
  const rise = lostRise(event);
  if (rise) yield `the group stays at zero when it was due to rise, at ${instant(rise.at)}`;
}

// A plan's effects in words, for every format.
import { SIZE_WORDS } from '../forecast/bounds.js';
import { groupBy, unique } from '../model/collections.js';
import { EFFECT_DAYS, type Effect } from '../model/effect.js';
import { earliest } from '../model/instant.js';
import { count, listOf } from '../model/text.js';
import type { Instant, Value } from '../model/values.js';
import { sameZone } from '../schedule/zone.js';
import { switchText } from './timeline/switch.js';
import { clockText, dayText, onClock, timeOfDay } from './timeline/clock.js';

/** A result's effects, where it has any to show. */
export interface Effects {
  readonly effects: readonly Effect[];
  readonly effectDays?: number;
}

export function effectsTitle({ effectDays = EFFECT_DAYS }: Partial<Effects>): string {
  return `Effects in the next ${count(effectDays, 'day')}`;
}

export const NO_EFFECTS =
  'No run appears, disappears or moves, and no size is known to change. That holds for the whole of the next year.';

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
/** Each part of the day, with the hour at which it ends. */
const PARTS_OF_DAY = {
  'early on DAY': 5,
  'on DAY morning': 12,
  'on DAY afternoon': 17,
  'on DAY evening': 24,
};
/** More clauses of one sort than this are summed up. */
const MOST_CLAUSES = 3;
/** Enough for a year of holidays. */
const MOST_PAUSES = 20;

type ZoneName = string | null;

/** Such as "Sunday's 07:00 run disappears (28 Feb); the minimum on Monday morning falls from 6 to 2 (...)." */
export function effectText(effect: Effect): string {
  const { timeZone, notEvaluated, sizes, bounds, isSwitch } = effect;
  const timed = [...runClauses(effect, timeZone), ...boundsClauses(effect)];
  const size = (value: Value): string => (value === null ? 'none' : String(value));
  const resized = sizes.map(({ field, from, to }) =>
    isSwitch && to !== null
      ? `its runs now leave it ${switchText(to)}`
      : `the ${SIZE_WORDS[field]} that it sets goes from ${size(from)} to ${size(to)}`,
  );
  const clauses = [...timed, ...(bounds?.length ? [] : unique(resized))].join('; ');
  const later = laterText(effect, timed.length === 0);
  const pauses = pausesText(effect);
  return [
    clauses && `${clauses.charAt(0).toUpperCase()}${clauses.slice(1)}.`,
    later,
    lastingText(effect),
    pauses,
    costText(effect),
    (timed.length > 0 || later || pauses) &&
      `Times are in ${sameZone(timeZone, null) ? 'UTC' : String(timeZone)}.`,
    notEvaluated !== null && `How its runs change is not known. ${notEvaluated}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** `Sun 14 Mar 2027`. */
function fullDate(at: Instant, zone: ZoneName): string {
  return `${dayText(at, zone)} ${onClock(at, zone).slice(0, 4)}`;
}

function fullTime(at: Instant, zone: ZoneName): string {
  return `${fullDate(at, zone)} at ${timeOfDay(at, zone)}`;
}

/** Describes the effects after the detailed days, except `pausesAhead`. `isQuiet`: nothing differs within the detailed days. */
function laterText(effect: Effect, isQuiet: boolean): string {
  const { laterAt, laterRuns, lastRunAt, pausesAhead, timeZone: zone } = effect;
  if (laterAt === null) return '';
  const isSkipped = (at: Instant): boolean =>
    pausesAhead.some(({ firstRun, lastRun }) => firstRun <= at && at <= lastRun);
  const [added, removed] = [laterRuns?.added ?? [], laterRuns?.removed.filter((at) => !isSkipped(at)) ?? []];
  const first = earliest([...added, ...removed]);
  if (first !== null) {
    const [from, to] = [fullDate(first, zone), lastRunAt && fullDate(lastRunAt, zone)];
    const when = from === to ? `on ${from}` : `from ${from}${to ? ` to ${to}` : ''}`;
    return `Later, ${when}, ${runClauses({ added, removed }, zone, false).join('; ')}.`;
  }
  if (lastRunAt !== null) return `The last run that differs is on ${fullTime(lastRunAt, zone)}.`;
  if (isSkipped(laterAt)) return '';
  if (isQuiet) return `The first difference comes later, on ${fullTime(laterAt, zone)}.`;
  return isLasting(effect) || pausesAhead.length > 0 ? '' : 'The differences go on after these days.';
}

function pausesText({ pausesAhead, timeZone: zone }: Effect): string {
  const last = pausesAhead.at(-1);
  if (!last) return '';
  const named = pausesAhead
    .slice(0, MOST_PAUSES)
    .map(({ firstRun, lastRun, runs }) =>
      runs === 1
        ? `the run on ${fullTime(firstRun, zone)}`
        : `${count(runs, 'run')} from ${fullTime(firstRun, zone)} to ${fullTime(lastRun, zone)}`,
    );
  const unnamed = pausesAhead.slice(MOST_PAUSES).reduce((sum, { runs }) => sum + runs, 0);
  const rest = unnamed > 0 ? [`${count(unnamed, 'more run')} up to ${fullDate(last.lastRun, zone)}`] : [];
  const isOne = pausesAhead.length === 1;
  const end = last.resumesAt
    ? `It runs ${isOne ? 'again on' : 'between them, and again from'} ${fullTime(last.resumesAt, zone)}.`
    : 'It has no run after that.';
  return `${isOne ? 'A pause is' : `${pausesAhead.length} pauses are`} to skip ${listOf([...named, ...rest])}. ${end}`;
}

function isLasting({ isForGood, lastingSizes }: Effect): boolean {
  return isForGood || lastingSizes.length > 0;
}

function lastingText({ lastingSizes, isForGood, isSwitch, timeZone: zone }: Effect): string {
  const since = lastingSizes
    .map(({ from }) => from)
    .sort()
    .at(-1);
  if (since === undefined) return isForGood ? 'The change is for good.' : '';
  const sizes = lastingSizes.map(({ field, size }) => `a ${SIZE_WORDS[field]} of ${size}`);
  const fate = isSwitch
    ? `it stays ${switchText(lastingSizes[0]?.size ?? 0)}`
    : `the capacity stays at ${listOf(sizes)}`;
  return `From ${fullDate(since, zone)} ${timeOfDay(since, zone)} ${fate} for good.`;
}

function costText(effect: Effect): string {
  const { capacityHours, capacityHoursInYear } = effect;
  const [soon, year] = [Math.round(capacityHours ?? 0), Math.round(capacityHoursInYear ?? 0)];
  const signed = (hours: number): string => hours.toLocaleString('en-US', { signDisplay: 'exceptZero' });
  const unit = effect.isSwitch ? 'Running hours' : 'Capacity-hours at the minimum';
  if (soon === year) return soon === 0 ? '' : `${unit}: ${signed(soon)}.`;
  return `${unit}: ${signed(soon)} in these days, and ${signed(year)} ${isLasting(effect) ? 'in a year' : 'in all within the next year'}.`;
}

function weekday(at: Instant, zone: ZoneName): string {
  return WEEKDAYS[(new Date(onClock(at, zone)).getUTCDay() + 6) % 7] ?? '';
}

/** Runs at one time of day, as the subject of a sentence. */
function runName(runs: readonly Instant[], time: string, zone: ZoneName): string {
  const used = new Set(runs.map((at) => weekday(at, zone)));
  const days = WEEKDAYS.filter((day) => used.has(day));
  if (days.length === 1) return `${listOf(days)}'s ${time} run`;
  if (days.length === WEEKDAYS.length) return `the daily ${time} run`;
  const isStretch = days.length > 2 && WEEKDAYS.join().includes(days.join());
  return `the ${time} run on ${isStretch ? `${days[0] ?? ''} to ${days.at(-1) ?? ''}` : listOf(days)}`;
}

function datesText(runs: readonly [Instant, ...Instant[]], zone: ZoneName): string {
  const date = (at: Instant): string => dayText(at, zone).slice(4).replace(/^0/, '');
  return runs.length > 2 ? `${runs.length} times from ${date(runs[0])}` : listOf(runs.map(date));
}

function runClauses(
  { added, removed }: Pick<Effect, 'added' | 'removed'>,
  zone: ZoneName,
  withDates = true,
): string[] {
  const byTime = (runs: readonly Instant[]): [string, [Instant, ...Instant[]]][] => [
    ...groupBy(runs, (at) => timeOfDay(at, zone)),
  ];
  const [gone, fresh] = [byTime(removed), byTime(added)];
  const clause = ([time, runs]: (typeof gone)[number], verb: string): string =>
    `${runName(runs, time, zone)} ${verb}${withDates ? ` (${datesText(runs, zone)})` : ''}`;

  const sameDays = (a: readonly Instant[], b: readonly Instant[]): boolean =>
    runName(a, '', zone) === runName(b, '', zone) && Math.abs(a.length - b.length) <= 1;
  const [[from, ...otherGone], [to, ...otherFresh]] = [gone, fresh];
  if (
    from &&
    to &&
    otherGone.length + otherFresh.length === 0 &&
    from[0] !== to[0] &&
    sameDays(from[1], to[1])
  )
    return [clause(from, `moves to ${to[0]}`)];

  const clauses = (groups: typeof gone, runs: readonly Instant[], verb: string): string[] =>
    groups.length > MOST_CLAUSES
      ? [
          `${count(runs.length, 'run')} ${verb}${withDates ? `, from ${clockText(runs[0] ?? '', zone)} on` : ' in a week'}`,
        ]
      : groups.map((group) => clause(group, `${verb}s`));
  return [...clauses(gone, removed, 'disappear'), ...clauses(fresh, added, 'appear')];
}

function boundsClauses({ bounds, isSwitch, timeZone: zone }: Effect): string[] {
  const alike = [
    ...groupBy(bounds ?? [], ({ field, before, after }) => `${field} ${before} ${after}`).values(),
  ];
  const clauses = alike.slice(0, MOST_CLAUSES).map(([first, ...others]) => {
    const { field, from, until, before, after, uncertain } = first;
    const hour = Number(timeOfDay(from, zone).slice(0, 2));
    const [part = ''] = Object.entries(PARTS_OF_DAY).find(([, end]) => hour < end) ?? [];
    const verb = after < before ? 'fall' : 'rise';
    const isOneDay = until !== null && unique([from, until].map((at) => dayText(at, zone))).length === 1;
    const end = until === null ? 'onwards' : `to ${(isOneDay ? timeOfDay : clockText)(until, zone)}`;
    const again = others.length === 0 ? '' : `, and ${count(others.length, 'more time')}`;
    const when = part.replace('DAY', weekday(from, zone));
    const change = isSwitch
      ? `it ${uncertain ? 'may be' : 'is'} ${switchText(after)} instead of ${switchText(before)} ${when}`
      : `the ${SIZE_WORDS[field]} ${when} ${uncertain ? `may ${verb}` : `${verb}s`} from ${before} to ${after}`;
    return `${change} (${clockText(from, zone)} ${end}${again})`;
  });
  const rest = alike.slice(MOST_CLAUSES).flat().length;
  return rest === 0 ? clauses : [...clauses, `sizes differ ${count(rest, 'more time')}`];
}

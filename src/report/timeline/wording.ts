import { parentSpec } from '../../kinds/index.js';
import { count } from '../../model/text.js';
import { offsetMinutes, sameZone } from '../../schedule/zone.js';
import {
  UNWANTED,
  type ActionTimeline,
  type Mark,
  type Run,
  type Side,
  type TargetTimeline,
  type Timeline,
} from '../../timeline/types.js';
import { utcText } from './clock.js';

export const MARK_LABELS: Record<Mark, string> = {
  'past-lost-end': 'past lost end',
  'before-lost-start': 'before lost start',
  'off-cron': 'off its cron',
  'not-intended': 'not intended',
  shifted: 'shifted',
  'will-fail': 'will fail',
  suspended: 'suspended',
  'other-sizes': 'other sizes',
  missed: 'will not run',
  'daylight-saving': 'clock change',
};

export interface Note {
  readonly mark: Mark | null;
  readonly text: string;
}

export function targetTitle({ kind, name }: TargetTimeline): string {
  return name ?? `A ${parentSpec(kind).noun} with a computed name`;
}

export function targetFacts({ kind, dimension, account, region }: TargetTimeline): string[] {
  return [dimension ?? parentSpec(kind).title, account, region].filter((fact) => fact !== null);
}

export function sizesText({ minSize, maxSize, desiredCapacity }: Side): string {
  const sizes = Object.entries({ min: minSize, max: maxSize, desired: desiredCapacity });
  return sizes.flatMap(([name, size]) => (size === null ? [] : `${name} ${size}`)).join(', ') || 'no size';
}

/** One side in a sentence: when, in which zone and window, and to what sizes. */
export function sideText(side: Side): string {
  const { description, schedule, timeZone, startTime, endTime } = side;
  const zoned = schedule !== null && !schedule.startsWith('rate');
  const when = side.notEvaluated !== null && schedule !== null ? `${description}: ${schedule}` : description;
  const parts = [
    zoned ? `${when} (${timeZone ?? 'UTC'})` : when,
    startTime && (schedule === null ? utcText(startTime) : `from ${utcText(startTime)}`),
    endTime && `until ${utcText(endTime)}`,
  ];
  return `${parts.filter(Boolean).join(', ')}; sets ${sizesText(side)}`;
}

/** The zone to show an action's runs in, or `null` for UTC. */
export function displayZone({ intended, live }: ActionTimeline): string | null {
  return [intended.timeZone, live?.timeZone ?? null].find((zone) => !sameZone(zone, null)) ?? null;
}

/** At most `most` runs, in order: the first with each mark, then the earliest. */
export function tellingRuns({ runs, totals }: ActionTimeline, most: number): Run[] {
  const firsts = totals.map(({ mark }) => runs.find(({ marks }) => marks.includes(mark)));
  const shown = new Set([...new Set([...firsts, ...runs.slice(0, most)])].slice(0, most));
  return runs.filter((run) => shown.has(run));
}

/** Says that a list of `shown` runs is not all of them. */
export function cutText({ runs, sampled, intended, live }: ActionTimeline, shown: number): string | null {
  if (!sampled) return runs.length > shown ? `${count(runs.length - shown, 'more run')} not listed.` : null;
  const total = Math.max(intended.runCount ?? 0, live?.runCount ?? 0);
  return `A sample of ${count(total, 'run')}.`;
}

export function notesOf(action: ActionTimeline): Note[] {
  const { comparison, intended, live, totals, runs } = action;
  const reasons = new Set(
    [intended.notEvaluated, live?.notEvaluated ?? null].filter((reason) => reason !== null),
  );
  const remarks = [...reasons].map((reason) => `Its runs cannot be listed. ${reason}`);
  if (comparison === 'not-compared') remarks.push('Not compared with AWS: these are the intended runs.');
  if (comparison === 'missing') remarks.push('AWS has no such action.');
  if (runs.length === 0 && reasons.size === 0) remarks.push('No run in this period.');
  return [
    ...totals.map(({ mark, count: amount }) => ({
      mark,
      text: markText(action, mark, amount === null ? 'Some runs' : count(amount, 'run')),
    })),
    ...remarks.map((text) => ({ mark: null, text })),
  ];
}

/** How many runs should not happen. It is a lower bound unless `exact`. */
export function unwantedRuns(actions: readonly ActionTimeline[]): { amount: number; exact: boolean } {
  const totals = actions.flatMap((action) => action.totals).filter(({ mark }) => UNWANTED.includes(mark));
  return {
    amount: totals.reduce((sum, total) => sum + (total.count ?? 1), 0),
    exact: totals.every((total) => total.count !== null),
  };
}

export function unwantedText(actions: readonly ActionTimeline[]): string | null {
  const { amount, exact } = unwantedRuns(actions);
  return amount === 0 ? null : `${count(amount, 'run')}${exact ? '' : ' or more'} should not happen`;
}

export function spanText({ from, days }: Timeline): string {
  return `${count(days, 'day')} from ${utcText(from)}`;
}

function markText(action: ActionTimeline, mark: Mark, runs: string): string {
  switch (mark) {
    case 'past-lost-end':
      return `${runs} should not happen: past the end that AWS has lost.`;
    case 'before-lost-start':
      return `${runs} should not happen: before the start that AWS has lost.`;
    case 'off-cron':
      return `${runs} should not happen: the start time is not on the cron.`;
    case 'not-intended':
      return `${runs} should not happen: the action in AWS is not the intended one.`;
    case 'shifted':
      return `${runs} will be ${shiftText(action)}: AWS has lost the zone.`;
    case 'will-fail':
      return `${runs} will fail. ${action.failure?.message ?? ''}`;
    case 'suspended':
      return `${runs} will be skipped: scheduled scaling is suspended.`;
    case 'other-sizes':
      return `${runs} will set other sizes than intended.`;
    case 'missed':
      return `${runs} will not happen when intended.`;
    case 'daylight-saving':
      return `${runs} may be skipped, moved or repeated by a daylight-saving change.`;
  }
}

function shiftText({ intended, runs }: ActionTimeline): string {
  const first = runs.find(({ marks }) => marks.includes('shifted'));
  const offset = first ? offsetMinutes(intended.timeZone, first.at) : 0;
  const hours = Math.floor(Math.abs(offset) / 60);
  const minutes = Math.abs(offset) % 60;
  const size = [hours && count(hours, 'hour'), minutes && count(minutes, 'minute')].filter(Boolean).join(' ');
  return offset === 0 ? 'shifted' : `${size} ${offset > 0 ? 'late' : 'early'}`;
}

import type { Parent } from '../../forecast/forecast.js';
import { standsAlone } from '../../kinds/index.js';
import { RESIZED, type ResizedKind } from '../../kinds/resized.js';
import { groupBy } from '../../model/collections.js';
import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import { count } from '../../model/text.js';
import { SIZE_FIELDS, type Instant, type SizeField, type Sizes } from '../../model/values.js';
import { offsetMinutes, sameZone } from '../../schedule/zone.js';
import {
  UNMANAGED,
  UNWANTED,
  type ActionTimeline,
  type Mark,
  type Run,
  type Side,
  type Timeline,
} from '../../timeline/types.js';
import { zonedText } from './clock.js';
import { switchText } from './switch.js';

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

export interface TimelineNote {
  readonly mark: Mark | null;
  readonly text: string;
}

export function targetTitle({ kind, name, knownBy }: Pick<Parent, 'kind' | 'name' | 'knownBy'>): string {
  const { noun, title } = RESIZED[kind];
  if (kind === 'job') return title;
  if (name !== null || !knownBy) return name ?? `A ${noun} with a computed name`;
  return `${knownBy.kind === kind ? '' : `The ${noun} of `}${knownBy.address} in ${knownBy.source}`;
}

export function targetFacts({ kind, dimension, account, region }: Parent): string[] {
  return [kind === 'job' ? null : (dimension ?? RESIZED[kind].title), account, region].filter(
    (fact) => fact !== null,
  );
}

export function originText({ source, address }: ActionTimeline): string {
  return source === null || address === null ? 'unmanaged' : `${address} in ${source}`;
}

const SIZE_LABELS = { minSize: 'min', maxSize: 'max', desiredCapacity: 'desired' };

/** The sizes that an action sets, in words. `null` for a job. */
export function sizesText(
  kind: ResizedKind,
  action: Sizes & { readonly unknown: readonly SizeField[] },
): string | null {
  if (kind === 'job') return null;
  if (RESIZED[kind].sizing === 'switch' && action.desiredCapacity !== null)
    return switchText(action.desiredCapacity);
  const parts = SIZE_FIELDS.flatMap((field) => {
    const size = action.unknown.includes(field) ? 'unknown' : action[field];
    return size === null ? [] : `${SIZE_LABELS[field]} ${size}`;
  });
  return parts.join(', ') || 'no size';
}

/** One side in a sentence: when, in which zone and window, and to what sizes. */
export function sideText(
  kind: ResizedKind,
  side: Side,
  zone = 'UTC',
  timeText = (at: Instant): string => zonedText(at, zone),
): string {
  const { description, schedule, timeZone, startTime, endTime } = side;
  if (description === UNMANAGED) return description;
  const zoned = schedule !== null && !schedule.startsWith('rate');
  const when = side.notEvaluated !== null && schedule !== null ? `${description}: ${schedule}` : description;
  const parts = [
    zoned ? `${when} (${timeZone ?? 'UTC'})` : when,
    startTime && (schedule === null ? timeText(startTime) : `from ${timeText(startTime)}`),
    endTime && `until ${timeText(endTime)}`,
  ];
  const sizes = sizesText(kind, side);
  const verb = RESIZED[kind].sizing === 'switch' ? 'leaves it' : 'sets';
  return parts.filter(Boolean).join(', ') + (sizes === null ? '' : `; ${verb} ${sizes}`);
}

/** The action's own zone, to show beside the chosen one. `null` if they are the same. */
export function displayZone({ intended, live }: ActionTimeline, chosen = 'UTC'): string | null {
  const own = [intended.timeZone, live?.timeZone ?? null].find((zone) => !sameZone(zone, null)) ?? 'UTC';
  return sameZone(own, chosen) ? null : own;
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

export function notesOf(action: ActionTimeline): TimelineNote[] {
  const { comparison, intended, live, totals, runs } = action;
  const reasons = new Set(
    [intended.notEvaluated, live?.notEvaluated ?? null].filter((reason) => reason !== null),
  );
  const remarks = [...reasons].map((reason) => `Its runs cannot be listed. ${reason}`);
  if (comparison === 'not-compared') remarks.push('Not compared with AWS: these are the intended runs.');
  if (action.source === null) remarks.push('AWS has this action, and none of the scanned states does.');
  if (comparison === 'missing') remarks.push('AWS has no such action.');
  if (action.disabled) remarks.push('It is disabled.');
  else if (runs.length === 0 && reasons.size === 0) remarks.push('No run in this period.');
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

export function spanText({ from, days, zone }: Timeline): string {
  return `${count(days, 'day')} from ${zonedText(from, zone)}`;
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
      return `${shiftText(action, runs)}: AWS has lost the zone.`;
    case 'will-fail':
      return `${runs} will fail. ${action.failure?.message ?? ''}`;
    case 'suspended':
      return `${runs} will be skipped: ${standsAlone(action.kind) ? 'it is disabled' : 'scheduled scaling is suspended'}.`;
    case 'other-sizes':
      return `${runs} will set other sizes than intended.`;
    case 'missed':
      return `${runs} will not happen when intended.`;
    case 'daylight-saving':
      return `${runs} may be skipped, moved or repeated by a daylight-saving change.`;
  }
}

/** A zone's offset can change within the span, and with it how far the runs are off. */
function shiftText({ intended, runs, sampled }: ActionTimeline, allRuns: string): string {
  const offsetAt = (at: string): number => offsetMinutes(intended.timeZone, at);
  const byOffset = groupBy(
    runs.filter(({ marks }) => marks.includes('shifted')),
    ({ at }) => offsetAt(toInstant(toMillis(at) - offsetAt(at) * MINUTE)),
  );
  if (sampled) return `${allRuns} will be ${Array.from(byOffset.keys(), offsetWords).join(' or ')}`;
  return Array.from(
    byOffset,
    ([offset, { length }]) => `${count(length, 'run')} will be ${offsetWords(offset)}`,
  ).join(', and ');
}

function offsetWords(offset: number): string {
  const hours = Math.floor(Math.abs(offset) / 60);
  const minutes = Math.abs(offset) % 60;
  const size = [hours && count(hours, 'hour'), minutes && count(minutes, 'minute')].filter(Boolean).join(' ');
  return offset === 0 ? 'shifted' : `${size} ${offset > 0 ? 'late' : 'early'}`;
}

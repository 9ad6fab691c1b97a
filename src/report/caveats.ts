import { formatPosition } from '../model/block.js';
import { groupBy, unique } from '../model/collections.js';
import type { ErrorCode } from '../model/errors.js';
import type { Notice, ScanResult, StateReport } from '../model/results.js';
import { count } from '../model/text.js';

/** One reason why states were not checked, or not in full. */
export interface Gap {
  readonly code: ErrorCode;
  readonly message: string;
  readonly sources: readonly string[];
  /** Empty when the gap concerns whole states. */
  readonly addresses: readonly string[];
  readonly isUnread: boolean;
}

export interface SourcedNotice extends Notice {
  /** The first few states that the notice is about. Absent when it is about the whole run. */
  readonly source?: string;
}

const NAMED = 3;

export function firstFew(names: readonly string[]): string {
  const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + rest;
}

/**
 * A message without what names its state or a place in it, so that "a is not initialised" and "b is not initialised"
 * are one cause. An account's 12 digits stay, since each account needs a cure of its own.
 */
function causeOf(message: string, source: string): string {
  const place = source.replace(/^[a-z\d-]+:(\/\/)?|#[^#]*$/g, '');
  const [bucket = '', ...key] = source.startsWith('s3://') ? place.split('/') : [];
  const names = [source, place, key.join('/'), bucket].filter((name) => name.length > 0);
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return message
    .replace(/s3:\/\/\S+/g, '_')
    .replace(new RegExp(`(?<![\\w-])(${escaped.join('|')})(?![\\w-])`, 'g'), '_')
    .replace(/\b(line|column|byte|offset|position) [\d,]+/g, '_')
    .replaceAll('this folder', '_')
    .replaceAll("'", '');
}

/** One cause gives one gap, however many of these states and their resources it hits. */
export function gapsOf(states: readonly StateReport[]): Gap[] {
  const problems = states.flatMap(({ source, error, problems: partial = [] }) =>
    [...(error ? [error] : []), ...partial].map((problem) => ({
      ...problem,
      source,
      isUnread: problem === error,
    })),
  );
  const identical = groupBy(problems, ({ message, isUnread }) => `${String(isUnread)} ${message}`).values();
  const alike = groupBy(identical, ([{ code, message, source, isUnread }]) =>
    isUnread ? `${code} ${causeOf(message, source)}` : message,
  );
  return Array.from(alike.values(), (variants) => {
    const [[{ code, message, isUnread }]] = variants;
    const hits = variants.flat();
    return {
      code,
      message:
        variants.length > 1
          ? `The first of ${count(hits.length, 'alike error')} (--format json has each): ${message}`
          : message,
      isUnread,
      sources: unique(hits.map(({ source }) => source)),
      addresses: hits.flatMap(({ address }) => address ?? []),
    };
  });
}

/** The resources that a gap concerns, or `null` if it concerns whole states. */
export function affected({ sources, addresses }: Gap): string | null {
  if (addresses.length === 0) return null;
  if (sources.length === 1) return firstFew(addresses);
  return `${count(addresses.length, 'resource')} in ${count(sources.length, 'state')}`;
}

export function gapText(gap: Gap): string {
  const resources = affected(gap);
  return resources === null ? gap.message : `${gap.message} Affects ${resources}.`;
}

/** `null` if every state was checked in full. */
export function uncheckedText(states: readonly StateReport[]): string | null {
  const amount = states.filter(({ status }) => status !== 'ok').length;
  return amount === 0 ? null : `${count(amount, 'state')} could not be checked in full`;
}

/** A notice that several states share comes once. */
export function noticesOf({ states = [], notices = [] }: Partial<ScanResult>): SourcedNotice[] {
  const all: SourcedNotice[] = [
    ...notices,
    ...states.flatMap(({ source, notices: own = [] }) => own.map((notice) => ({ ...notice, source }))),
  ];
  return Array.from(
    groupBy(all, ({ message, position }) => JSON.stringify([message, position])).values(),
    (hits) => {
      const sources = unique(hits.flatMap(({ source }) => source ?? []));
      return { ...hits[0], source: sources.length > 0 ? firstFew(sources) : undefined };
    },
  );
}

/** The line or the state that a notice is about. */
export function placeOf({ position, source }: SourcedNotice): string | undefined {
  return position ? formatPosition(position) : source;
}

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
  /** Empty when it concerns whole states. */
  readonly addresses: readonly string[];
  readonly isUnread: boolean;
}

export interface SourcedNotice extends Notice {
  /** Absent when the notice is about the whole run. */
  readonly source?: string;
}

const NAMED = 3;

export function firstFew(names: readonly string[]): string {
  const rest = names.length > NAMED ? ` and ${names.length - NAMED} more` : '';
  return names.slice(0, NAMED).join(', ') + rest;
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
  return Array.from(groupBy(problems, ({ message }) => message).values(), (hits) => {
    const [{ code, message, isUnread }] = hits;
    const sources = unique(hits.map(({ source }) => source));
    return { code, message, isUnread, sources, addresses: hits.flatMap(({ address }) => address ?? []) };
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

export function noticesOf({ states = [], notices = [] }: Partial<ScanResult>): SourcedNotice[] {
  return [
    ...notices,
    ...states.flatMap((state) =>
      (state.notices ?? []).map((notice) => ({ ...notice, source: state.source })),
    ),
  ];
}

/** The line or the state that a notice is about. */
export function placeOf({ position, source }: SourcedNotice): string | undefined {
  return position ? formatPosition(position) : source;
}

import type { Position } from '../model/block.js';
import type { ErrorCode } from '../model/errors.js';
import type { Notice, ScanResult, StateReport } from '../model/results.js';
import { count } from '../model/text.js';

/** One reason why a state was not checked, or not in full. */
export interface Gap {
  readonly source: string;
  readonly code: ErrorCode;
  /** Names the first few resources that it concerns, unless it concerns the whole state. */
  readonly message: string;
}

export interface SourcedNotice extends Notice {
  /** Absent when the notice is about the whole run. */
  readonly source?: string;
}

const NAMED_ADDRESSES = 3;

/** Resources that share a problem share a gap. */
export function gapsOf({ source, error, problems = [] }: StateReport): Gap[] {
  const byMessage = new Map<string, { code: ErrorCode; addresses: string[] }>();
  for (const { code, message, address } of error ? [error, ...problems] : problems) {
    const group = byMessage.get(message) ?? { code, addresses: [] };
    if (address !== undefined) group.addresses.push(address);
    byMessage.set(message, group);
  }
  return [...byMessage].map(([message, { code, addresses }]) => ({
    source,
    code,
    message: message + affects(addresses),
  }));
}

function affects(addresses: readonly string[]): string {
  if (addresses.length === 0) return '';
  const unnamed = addresses.length - NAMED_ADDRESSES;
  const rest = unnamed > 0 ? ` and ${count(unnamed, 'more resource')}` : '';
  return ` Affects ${addresses.slice(0, NAMED_ADDRESSES).join(', ')}${rest}.`;
}

export function noticesOf({ states = [], notices = [] }: Partial<ScanResult>): SourcedNotice[] {
  return [
    ...notices,
    ...states.flatMap((state) =>
      (state.notices ?? []).map((notice) => ({ ...notice, source: state.source })),
    ),
  ];
}

export function formatPosition({ file, line }: Position): string {
  return `${file}:${line}`;
}

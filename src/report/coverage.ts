// A scan's coverage in words, for every format. It stays short however large the repository is.
import { groupBy, unique } from '../model/collections.js';
import type { Coverage, UnknownValue, UnreadPath } from '../model/coverage.js';
import type { StateReport } from '../model/results.js';
import { count, listOf } from '../model/text.js';

/** Reasons name variables, so a large repository can have any number of them. */
const MOST_UNKNOWN_LINES = 5;
const [MOST_PLACES, ROOM_FOR_PLACES] = [3, 100];

/** One cause, with what it affects. */
export interface CoverageLine {
  readonly label: 'unread' | 'unknown';
  readonly text: string;
  /** A command to print after the text. */
  readonly command?: string;
}

/** The first place, and the next few if their names are short. */
function somePlaces(places: readonly string[]): string {
  const shown = places.slice(0, MOST_PLACES);
  while (shown.length > 1 && shown.join(', ').length > ROOM_FOR_PLACES) shown.pop();
  const rest = places.length - shown.length;
  return shown.join(', ') + (rest > 0 ? ` and ${count(rest, 'more', 'more')}` : '');
}

function unreadLine([reason, entries]: [string, UnreadPath[]]): CoverageLine {
  const places = entries.map(({ path, name }) => (name === undefined ? path : `${name} in ${path}`));
  const commands = unique(entries.flatMap(({ command }) => command ?? []));
  const forAll = commands[0]?.includes('schedfix scan') ? ' "schedfix init" writes targets for them.' : '';
  const lead = ['', ' Run:'][commands.length] ?? `${forAll} For the first, run:`;
  return { label: 'unread', text: `${reason}: ${somePlaces(places)}.${lead}`, command: commands[0] };
}

/** "count needs var.x" and "min_size needs var.x" have one cause. */
function causeOf({ reason }: UnknownValue): string {
  return reason.replace(/^\S+ needs /, '');
}

function unknownLine([cause, entries]: [string, UnknownValue[]]): CoverageLine {
  const reasons = unique(entries.map(({ reason }) => reason));
  const names = reasons.map((reason) => reason.replace(/ .*/s, ''));
  const reason = reasons.length > 1 ? `${listOf(names)} need ${cause}` : reasons.join('');
  const places = unique(entries.map(({ address, source }) => `${address} in ${source}`));
  const remedy = entries.find((entry) => entry.remedy)?.remedy;
  return { label: 'unknown', text: `${reason}: ${somePlaces(places)}.${remedy ? ` ${remedy}` : ''}` };
}

/** One line for each cause, the most frequent first. A result saved by the first release has no coverage. */
export function coverageLines({ unknown = [], unread = [] }: Partial<Coverage> = {}): CoverageLine[] {
  const byCause = <Entry>(entries: readonly Entry[], cause: (entry: Entry) => string): [string, Entry[]][] =>
    [...groupBy(entries, cause)].sort(([, left], [, right]) => right.length - left.length);
  const reasons = byCause(unknown, causeOf);
  const rest = reasons.length - MOST_UNKNOWN_LINES;
  return [
    ...byCause(unread, ({ reason }) => reason).map(unreadLine),
    ...reasons.slice(0, MOST_UNKNOWN_LINES).map(unknownLine),
    ...(rest > 0
      ? [{ label: 'unknown', text: `${count(rest, 'more reason')}. --format json lists all.` } as const]
      : []),
  ];
}

export function lineText({ label, text, command }: CoverageLine): string {
  return `${label}: ${text}${command === undefined ? '' : ` ${command}`}`;
}

/** Such as "12 scheduled actions judged; 1 value unknown; 3 places unread". */
export function coverageText({ actions, unknown, unread, strict }: Coverage): string {
  const gaps = [
    ...(unknown.length > 0 ? [`${count(unknown.length, 'value')} unknown`] : []),
    ...(unread.length > 0 ? [`${count(unread.length, 'place')} unread`] : []),
  ];
  const verdict = strict && gaps.length > 0 ? ', which --strict makes an incomplete scan' : '';
  return [`${count(actions, 'scheduled action')} judged`, ...gaps].join('; ') + verdict;
}

/** Such as "2 states and 1 root without state". */
export function sourcesText(states: readonly StateReport[]): string {
  const roots = states.filter(({ configurationOnly }) => configurationOnly).length;
  return [
    ...(roots === 0 || roots < states.length ? [count(states.length - roots, 'state')] : []),
    ...(roots > 0 ? [`${count(roots, 'root')} without state`] : []),
  ].join(' and ');
}

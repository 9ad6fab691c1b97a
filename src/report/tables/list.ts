import type { ListedAction, ListResult } from '../../forecast/list.js';
import { standsAlone } from '../../kinds/index.js';
import { groupBy } from '../../model/collections.js';
import { count } from '../../model/text.js';
import { ACTION_FIELDS, type Instant } from '../../model/values.js';
import { firstFew } from '../caveats.js';
import { dateTimeText, dayText, isoText } from '../timeline/clock.js';
import { sizesText, targetTitle } from '../timeline/wording.js';
import { csv, table, type Sheet } from './sheet.js';

const STATUS_NOTES: Record<ListedAction['status'], string | null> = {
  live: null,
  'not-compared': null,
  planned: 'as planned',
  missing: 'missing from AWS',
  'not-applied': 'not applied yet',
};

const CSV_COLUMNS = [
  'source',
  'address',
  'kind',
  'name',
  'target',
  'dimension',
  'account',
  'region',
  ...ACTION_FIELDS,
  'nextRun',
  'status',
  'suspended',
  'unknown',
  'notEvaluated',
  'pausedUntil',
  'targetKind',
  'disabled',
] as const;

export function listSheet({ actions, zone, now }: ListResult): Sheet {
  if (actions.length === 0) return { tables: [], remarks: [] };
  const nextRunText = ({ nextRun, notEvaluated, disabled }: ListedAction): string => {
    if (nextRun === null) return notEvaluated === null || disabled ? 'none' : 'unknown';
    return `${dayText(nextRun, zone).slice(0, 3)} ${dateTimeText(nextRun, zone)}`;
  };
  const note = ({
    status,
    suspended,
    disabled,
    startTime,
    endTime,
    nextRun,
    pausedUntil,
  }: ListedAction): string =>
    [
      STATUS_NOTES[status],
      suspended && 'suspended',
      disabled && 'disabled',
      pausedUntil !== null && `paused until ${dateTimeText(pausedUntil, zone)}`,
      pausedUntil === null &&
        startTime !== null &&
        startTime > now &&
        startTime !== nextRun &&
        `starts ${dateTimeText(startTime, zone)}`,
      endTime !== null && `${endTime > now ? 'ends' : 'ended'} ${dateTimeText(endTime, zone)}`,
    ]
      .filter(Boolean)
      .join(', ');
  const schedule = ({ schedule, notEvaluated }: ListedAction): string =>
    schedule ?? (notEvaluated === null ? '(once)' : '(unknown)');

  const tally = (what: string, test: (action: ListedAction) => boolean): string[] => {
    const amount = actions.filter(test).length;
    return amount === 0 ? [] : [`${count(amount, 'is', 'are')} ${what}.`];
  };
  const totals = [
    `${count(actions.length, 'action')}.`,
    ...tally('in none of the scanned states', ({ source }) => source === null),
    ...tally('not compared with AWS', ({ status }) => status === 'not-compared'),
  ];
  return {
    tables: [
      table(`Scheduled actions, with times in ${zone}`, actions, [
        { title: 'Account', cell: ({ account }) => account, isLiteral: true, isOptional: true },
        { title: 'Region', cell: ({ region }) => region, isLiteral: true, isOptional: true },
        { title: 'Group or target', cell: targetText, isLiteral: true },
        { title: 'Dimension', cell: ({ dimension }) => dimension, isLiteral: true, isOptional: true },
        { title: 'Action', cell: ({ name }) => name ?? '(computed)', isLiteral: true },
        { title: 'Kind', cell: ({ kind }) => (standsAlone(kind) ? kind : null) },
        { title: 'Schedule', cell: schedule, isLiteral: true },
        { title: 'Zone', cell: (row) => row.timeZone ?? (row.notEvaluated ? null : 'UTC'), isLiteral: true },
        { title: 'Sets', cell: (row) => sizesText(row.targetKind, row) },
        { title: 'Next run', cell: nextRunText },
        { title: 'Managed by', cell: managerText(actions), isLiteral: true },
        { title: 'Note', cell: note },
      ]),
    ],
    remarks: [
      ...Array.from(
        groupBy(
          actions.filter(({ notEvaluated }) => notEvaluated),
          ({ notEvaluated }) => notEvaluated,
        ),
        ([reason, own]) =>
          `The runs of ${firstFew(own.map(({ name, address }) => address ?? name ?? ''))} are not known. ${String(reason)}`,
      ),
      totals.join(' '),
    ],
  };
}

function targetText({ targetKind, target, targetKnownBy }: ListedAction): string {
  return targetKind === 'job'
    ? '(a job)'
    : targetTitle({ kind: targetKind, name: target, knownBy: targetKnownBy });
}

function managerText(actions: readonly ListedAction[]): (action: ListedAction) => string {
  const isOneState = new Set(actions.flatMap(({ source }) => source ?? [])).size === 1;
  return ({ source, address }) => {
    if (source === null || address === null) return '(unmanaged)';
    return isOneState ? address : `${address} in ${source}`;
  };
}

export function listCsv({ actions, zone }: ListResult): string {
  const time = (at: Instant | null): string | null => at && isoText(at, zone);
  return csv(
    CSV_COLUMNS,
    actions.map((action) => ({
      ...action,
      startTime: time(action.startTime),
      endTime: time(action.endTime),
      nextRun: time(action.nextRun),
      pausedUntil: time(action.pausedUntil),
      unknown: action.unknown.join(' '),
    })),
  );
}

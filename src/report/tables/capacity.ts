import type { Capacity, CapacityResult, Reading, SizeChange } from '../../forecast/capacity.js';
import { RESIZED } from '../../kinds/resized.js';
import { count } from '../../model/text.js';
import { SIZE_FIELDS, type SizeField } from '../../model/values.js';
import { dateTimeText, dayText, isoText, zonedText } from '../timeline/clock.js';
import { switchText } from '../timeline/switch.js';
import { targetFacts, targetTitle } from '../timeline/wording.js';
import { csv, table, type Column, type Sheet, type Table } from './sheet.js';

const SIZE_TITLES = { minSize: 'Min', maxSize: 'Max', desiredCapacity: 'Desired' };
const CSV_COLUMNS = [
  'kind',
  'name',
  'dimension',
  'account',
  'region',
  'at',
  ...SIZE_FIELDS,
  'setBy',
  'unknown',
  'uncertain',
  'compared',
  'suspended',
] as const;

const NAME_COLUMNS: Column<Capacity>[] = [
  { title: 'Account', cell: ({ account }) => account, isLiteral: true, isOptional: true },
  { title: 'Region', cell: ({ region }) => region, isLiteral: true, isOptional: true },
  { title: 'Group or target', cell: targetTitle, isLiteral: true },
  { title: 'Dimension', cell: ({ dimension }) => dimension, isLiteral: true, isOptional: true },
];
const NOTE_COLUMN: Column<Capacity> = {
  title: 'Note',
  cell: ({ kind, suspended }) =>
    suspended ? 'scheduled scaling is suspended' : isSwitch({ kind }) ? RESIZED[kind].noun : null,
};

type Sized = Pick<Capacity, 'kind'>;

function isSwitch({ kind }: Sized): boolean {
  return RESIZED[kind].sizing === 'switch';
}

function sizeText(row: Sized, size: number): string {
  return isSwitch(row) ? switchText(size) : String(size);
}

function sizeColumns<Row extends Sized>(cell: (row: Row, field: SizeField) => string | null): Column<Row>[] {
  return SIZE_FIELDS.map((field) => ({
    title: SIZE_TITLES[field],
    cell: (row) => (isSwitch(row) && field !== 'desiredCapacity' ? null : cell(row, field)),
  }));
}

const READING_COLUMNS: Column<Reading & Sized>[] = [
  ...sizeColumns<Reading & Sized>((reading, field) => {
    const { [field]: size, unknown, uncertain } = reading;
    if (size === null) return unknown.includes(field) ? 'unknown' : null;
    return `${sizeText(reading, size)}${uncertain.includes(field) ? '?' : ''}`;
  }),
  { title: 'Set by', cell: ({ setBy }) => setBy, isLiteral: true },
];

/** The sizes at the start, and after each change. */
function readingsOf(row: Capacity, { at }: CapacityResult): (SizeChange & Sized)[] {
  return [{ ...row, at }, ...(row.changes ?? []).map((change) => ({ ...change, kind: row.kind }))];
}

function rangeText(row: Capacity, field: SizeField): string | null {
  const readings = [row, ...(row.changes ?? [])];
  const [low, high] = [row.lowest?.[field] ?? null, row.highest?.[field] ?? null];
  const isUnknown = readings.some(({ unknown }) => unknown.includes(field));
  if (low === null) return isUnknown ? 'unknown' : null;
  const doubt = readings.some(({ uncertain }) => uncertain.includes(field)) ? '?' : '';
  return `${sizeText(row, low)}${low === high ? '' : ` to ${sizeText(row, high ?? low)}`}${doubt}${isUnknown ? ', or unknown' : ''}`;
}

function changesTable(row: Capacity, result: CapacityResult): Table {
  const { zone } = result;
  return table<SizeChange & Sized>(
    `${targetTitle(row)} (${targetFacts(row).join(', ')})`,
    readingsOf(row, result),
    [
      { title: 'From', cell: ({ at }) => `${dayText(at, zone).slice(0, 3)} ${dateTimeText(at, zone)}` },
      ...READING_COLUMNS,
    ],
  );
}

function remarksOn(result: CapacityResult): string[] {
  const readings = result.capacity.flatMap((row) => readingsOf(row, result));
  const uncompared = result.capacity.filter(({ compared }) => !compared).length;
  return [
    result.capacity.some(
      (row) =>
        RESIZED[row.kind].sizing === 'bounds' &&
        readingsOf(row, result).some(({ desiredCapacity }) => desiredCapacity !== null),
    ) && 'Desired is the last capacity that a schedule set. Scaling policies can move it between the bounds.',
    readings.some(({ uncertain }) => uncertain.length > 0) &&
      'A size with ? rests on what AWS does not document: a clock change, two runs in one minute, or a start that may be a run.',
    readings.some(({ unknown }) => unknown.length > 0) &&
      'A size is unknown when nothing scanned gives it, or an action sets it to a computed value or at unknown times. "schedfix list" shows each action.',
    uncompared > 0 &&
      `${count(uncompared, 'group or target was', 'groups and targets were')} not compared with AWS, so an action that only AWS has is not counted there.`,
  ].filter((remark) => remark !== false);
}

export function capacitySheet(result: CapacityResult): Sheet {
  const { capacity, at, until, zone } = result;
  const whenEmpty =
    result.coverage.actions > 0 ? 'No schedule is known to start, stop or resize anything' : undefined;
  if (capacity.length === 0) return { tables: [], remarks: [], whenEmpty };
  const tables =
    until === null
      ? [
          table(`Capacity on ${dayText(at, zone).slice(0, 3)} ${zonedText(at, zone)}`, capacity, [
            ...NAME_COLUMNS,
            ...READING_COLUMNS,
            NOTE_COLUMN,
          ]),
        ]
      : [
          table(`Capacity from ${dateTimeText(at, zone)} to ${zonedText(until, zone)}`, capacity, [
            ...NAME_COLUMNS,
            ...sizeColumns(rangeText),
            { title: 'Changes', cell: ({ changes = [] }) => String(changes.length) },
            NOTE_COLUMN,
          ]),
          ...capacity.filter(({ changes }) => changes?.length).map((row) => changesTable(row, result)),
        ];
  return { tables, remarks: remarksOn(result) };
}

/** A row for each group or target at the start, and one for each of its changes. */
export function capacityCsv(result: CapacityResult): string {
  return csv(
    CSV_COLUMNS,
    result.capacity.flatMap((row) =>
      readingsOf(row, result).map((reading) => ({
        ...row,
        ...reading,
        at: isoText(reading.at, result.zone),
        unknown: reading.unknown.join(' '),
        uncertain: reading.uncertain.join(' '),
      })),
    ),
  );
}

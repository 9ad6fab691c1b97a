// The migration file. A program's steps are checked by the same schemas.
import { z } from 'zod';
import { parseInstant } from '../model/instant.js';
import { minutesOf, SHIFT } from '../schedule/shift.js';
import type { MigrationStep, Operation, Pause } from '../model/migration.js';
import { listOf } from '../model/text.js';
import { list, mapping, oneOf, selector, text, zoneName } from './shapes.js';
import { parseYaml } from './yaml.js';

const VERSION = 1;

const TIME = 'a time with its zone, such as 2030-01-15T23:00:00Z or 2030-01-15T18:00:00-05:00';
const time = text(TIME, /^\d{4}-\d\d-\d\d[Tt ]\d\d:\d\d(:\d\d(\.\d+)?)?([Zz]|[+-]\d\d:\d\d)$/)
  .refine((typed) => parseInstant(typed) !== null, {
    error: `must be ${TIME}.`,
    when: ({ issues }) => issues.length === 0,
  })
  .overwrite((typed) => parseInstant(typed) ?? typed);

const SIZE = 'must be a whole number from 0 up, or null to leave the size alone.';
const size = z.int(SIZE).min(0, SIZE).nullable().optional();

const date = z.iso.date('must be a date, written YYYY-MM-DD.');

const FACTOR = 'must be a factor from 0.001 to 1000, such as 1.2 for a fifth more.';
const factor = z.number(FACTOR).min(0.001, FACTOR).max(1000, FACTOR).optional();

const DURATION = 'hours and minutes of under a day, such as -30m, 2h or 1h15m';

const pause = mapping({
  from: time.optional().describe('The first time whose run is skipped. By default now.'),
  until: time.optional().describe('The first run at or after this time is the next one.'),
  dates: list(date)
    .min(1, 'must not be an empty list.')
    .optional()
    .describe('In place of from and until: the days whose runs are skipped.'),
  zone: zoneName.optional().describe("The zone of those days. By default each action's own."),
})
  .superRefine(({ from, until, dates, zone }, context) => {
    const [[key, message] = []] = (
      [
        [dates && from, 'from', 'cannot go with dates. Write one step for each.'],
        [dates && until, 'until', 'cannot go with dates. Write one step for each.'],
        [!dates && !until, 'until', `must be ${TIME}, unless the pause has dates.`],
        [!dates && zone, 'zone', 'goes with dates. A time names its own offset.'],
        [from && until && until <= from, 'until', 'must come after from.'],
      ] as const
    ).flatMap(([isWrong, ...fault]) => (isWrong ? [fault] : []));
    if (key) context.addIssue({ code: 'custom', path: [key], message, input: { from, until, zone }[key] });
  })
  .meta({ oneOf: [{ required: ['until'] }, { required: ['dates'] }] }) as z.ZodType<Pause>;

const OPERATIONS = {
  zone: mapping({
    to: zoneName.describe('The new zone.'),
    keep: oneOf('choice', ['instants', 'clock']).describe(
      'instants rewrites the expression so that the runs stay where they are. clock keeps its digits, and the runs move.',
    ),
    asOf: date.optional().describe('The day whose offsets the instants are kept under. By default today.'),
  })
    .optional()
    .describe('Moves the action to a zone.'),
  set: mapping({
    schedule: text('an expression').nullable().optional(),
    timeZone: zoneName.nullable().optional(),
    startTime: time.nullable().optional(),
    endTime: time.nullable().optional(),
    minSize: size,
    maxSize: size,
    desiredCapacity: size,
  })
    .refine((values) => Object.keys(values).length > 0, 'must name at least one value.')
    .optional()
    .describe('Gives the action these values. null unsets one.'),
  pause: pause.optional().describe('Skips the runs in a window, and resumes with no second command.'),
  shift: text(DURATION, SHIFT)
    .refine((typed) => minutesOf(typed) !== 0 && Math.abs(minutesOf(typed)) < 24 * 60, {
      error: `must be ${DURATION}.`,
      when: ({ issues }) => issues.length === 0,
    })
    .optional()
    .describe('Moves every run by this long. With a minus, the runs come earlier.'),
  scale: mapping({ minSize: factor, maxSize: factor, desiredCapacity: factor })
    .refine((factors) => Object.keys(factors).length > 0, 'must name at least one size.')
    .optional()
    .describe('Multiplies these sizes, and rounds up.'),
  remove: z.literal(true, 'must be true.').optional().describe('Deletes the action.'),
};

const NAMES = Object.keys(OPERATIONS) as (keyof Operation)[];
const ONE_OPERATION = `must have exactly one of ${listOf(NAMES)}. Write one step for each.`;

function hasOneOperation(step: Operation): boolean {
  return NAMES.filter((name) => step[name] !== undefined).length === 1;
}

export const operationSchema: z.ZodType<Operation> = mapping(OPERATIONS).refine(
  hasOneOperation,
  ONE_OPERATION,
);

/** Zone names are checked here, since matching no action proves no typo: a finished migration matches none by its old zone either. */
const stepSelector = selector.superRefine(({ zone = [] }, context) => {
  for (const name of [zone].flat().filter((glob) => !glob.includes('*')))
    for (const { message } of zoneName.safeParse(name).error?.issues ?? [])
      context.addIssue({ code: 'custom', path: ['zone'], message });
});

export const stepSchema: z.ZodType<MigrationStep> = mapping({
  select: stepSelector.optional().describe('The actions to change. Left out, every one.'),
  optional: z
    .boolean('must be true or false.')
    .optional()
    .describe('Lets the names in select match no action, which is otherwise an error.'),
  ...OPERATIONS,
})
  .refine(hasOneOperation, ONE_OPERATION)
  .meta({ oneOf: NAMES.map((key) => ({ required: [key] })) });

export const migrationSchema = mapping({
  version: z.literal(VERSION, `must be ${VERSION}.`).describe('The version of this format.'),
  steps: list(stepSchema)
    .min(1, 'must not be an empty list.')
    .describe('Composed in order, into one write for each action.'),
}).meta({
  title: 'A schedfix migration',
  description: 'A change to make in configuration, state and AWS together.',
});

export function parseMigration(content: string, name: string): MigrationStep[] {
  return parseYaml(content, name, { version: VERSION, code: 'invalid-migration', schema: migrationSchema })
    .steps;
}

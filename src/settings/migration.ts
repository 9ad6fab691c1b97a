// The migration file. A program's steps are checked by the same schemas.
import { z } from 'zod';
import { parseInstant } from '../model/instant.js';
import type { MigrationStep, Operation } from '../model/migration.js';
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

const OPERATIONS = {
  zone: mapping({
    to: zoneName.describe('The new zone.'),
    keep: oneOf('choice', ['instants', 'clock']).describe(
      'instants rewrites the expression so that the runs stay where they are. clock keeps its digits, and the runs move.',
    ),
    asOf: z.iso
      .date('must be a date, written YYYY-MM-DD.')
      .optional()
      .describe('The day whose offsets the instants are kept under. By default today.'),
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
  pause: mapping({ until: time.describe('The first run at or after this time is the next one.') })
    .optional()
    .describe('Skips every run until a time, and resumes with no second command.'),
};

const ONE_OPERATION = 'must have exactly one of zone, set and pause. Write one step for each.';

function hasOneOperation({ zone, set, pause }: Operation): boolean {
  return [zone, set, pause].filter(Boolean).length === 1;
}

export const operationSchema: z.ZodType<Operation> = mapping(OPERATIONS).refine(
  hasOneOperation,
  ONE_OPERATION,
);

/** A finished migration matches no action by its old zone, so only the name itself can show a slip there. */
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
  .meta({ oneOf: Object.keys(OPERATIONS).map((key) => ({ required: [key] })) });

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

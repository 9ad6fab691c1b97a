// The stored form of plans. Journals hold some of the same parts.
import { z } from 'zod';
import { parseDocument } from '../model/document.js';
import type { ErrorCode } from '../model/errors.js';
import { RULE_IDS } from '../model/finding.js';
import type { AnyAwsStep, EditStep, Plan, Step } from '../model/plan.js';
import { recordedAction } from '../settings/record.js';
import { previewProofSchema, proofSchema } from '../sources/proof-schema.js';
import { STEPS } from '../steps/index.js';
import { change, instant, SCHEMA_PARTS } from '../steps/schema-parts.js';
import { locationSchema } from '../stores/registry.js';

const text = z.string();
const texts = z.array(text);
const integer = z.number().int();
const changes = z.array(change);
const position = z.object({ file: text, line: integer });

const IN_AWS = ['put-action', 'update-service', 'delete-action', 'create-action'] as const;
const editBlock = STEPS['edit-block'].schema(SCHEMA_PARTS);
const editValue = STEPS['edit-value'].schema(SCHEMA_PARTS);
export const editStep: z.ZodType<EditStep> = stepOf('edit-block', 'edit-value');
export const awsStep: z.ZodType<AnyAwsStep> = stepOf(...IN_AWS);

function stepOf<T extends Step['type']>(...types: T[]): z.ZodType<Extract<Step, { type: T }>> {
  const schemas: z.ZodObject[] = types.map((type) => STEPS[type].schema(SCHEMA_PARTS));
  const union: z.ZodType = z.discriminatedUnion('type', schemas as [z.ZodObject]);
  return union as z.ZodType<Extract<Step, { type: T }>>;
}

export const location = locationSchema(z);

const route = {
  source: text,
  tool: z.enum(['terraform', 'pulumi']),
  location,
  inputs: z.array(z.union([z.strictObject({ file: text }), z.strictObject({ name: text })])).optional(),
  root: z.strictObject({ dir: text, workspace: text.nullable() }).optional(),
};

const entry = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('state'),
    unit: text.optional(),
    ...route,
    hash: z.hex().length(64),
    output: text.optional(),
    steps: z.array(stepOf(...IN_AWS, 'patch-state', 'remove-resource', 'restore-resource', 'pulumi-update')),
  }),
  z.strictObject({
    type: z.literal('configuration'),
    unit: text.optional(),
    source: text,
    steps: z.array(editStep),
    proof: proofSchema.optional(),
    previews: previewProofSchema.optional(),
    routes: z.array(z.strictObject(route)).optional(),
  }),
]);

const heldBack = z.object({
  rule: z.enum([...RULE_IDS, 'migration']),
  source: text,
  address: text,
  varFile: text.optional(),
  summary: text,
  target: z.enum(['state', 'aws', 'configuration']),
  changes,
  notes: texts,
  reason: text,
  flag: text.nullable(),
  edit: z.object({ file: text, step: editBlock }).optional(),
  valueEdits: z.array(z.object({ file: text, step: editValue })).optional(),
});

const problem = z.object({
  code: z.custom<ErrorCode>((code) => typeof code === 'string'),
  message: text,
  address: text.optional(),
});

const unread = z.object({
  source: text,
  status: z.enum(['incomplete', 'error']),
  error: problem.optional(),
  problems: z.array(problem).optional(),
});

const origin = z.discriminatedUnion('type', [
  z.object({ type: z.literal('repair') }),
  z.object({ type: z.literal('migration'), file: text.nullable(), hash: text.nullable() }),
  z.object({ type: z.literal('rollback'), run: text }),
]);

const stored = z.object({
  format: z.literal('schedfix-plan'),
  version: z.literal([1, 2, 3]),
  origin: origin.optional(),
  createdAt: z.iso.datetime(),
  simulatedAt: instant.optional(),
  via: z.literal('source').optional(),
  entries: z.array(entry),
  heldBack: z.array(heldBack),
  unread: z.array(unread).optional(),
  pendingEdits: z
    .array(
      change.extend({
        source: text,
        address: text,
        argument: text,
        module: text.optional(),
        position: position.optional(),
        key: text.optional(),
        pieces: z.array(z.object({ position, from: text, to: text })).optional(),
      }),
    )
    .optional(),
  record: z
    .strictObject({
      file: text,
      changes: z.array(
        z.strictObject({ unit: text, action: recordedAction, replaces: recordedAction.optional() }),
      ),
    })
    .optional(),
  madeWith: z
    .object({ shard: z.object({ index: z.int(), count: z.int() }), lockTable: text.or(z.literal(false)) })
    .partial()
    .optional(),
});

const plan: z.ZodType<Plan> = stored.refine(({ version, origin }) => version < 3 || origin, {
  path: ['origin'],
  error: 'It is missing',
});

export function parsePlan(name: string, json: string): Plan {
  const remedy = 'Make a new one with the --save-plan of repair or migrate.';
  return parseDocument(json, {
    name,
    format: 'schedfix-plan',
    version: 3,
    code: 'invalid-plan',
    schema: plan,
    remedy,
  });
}

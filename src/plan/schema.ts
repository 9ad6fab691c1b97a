// The stored form of plans. Journals hold some of the same parts.
import { z } from 'zod';
import { EDITABLE_FIELDS, LIVE_KINDS, liveSpec, SPECS } from '../kinds/index.js';
import type { ValueType } from '../kinds/kind.js';
import { parseDocument } from '../model/document.js';
import { RULE_IDS } from '../model/finding.js';
import type { AwsStep, Guard, AnyPlan, PutActionStep, UpdateServiceStep } from '../model/plan.js';
import type { Kind } from '../model/resource.js';
import type { FieldValues } from '../model/values.js';
import { proofSchema } from '../sources/proof-schema.js';
import { locationSchema } from '../stores/registry.js';

const text = z.string();
const texts = z.array(text);
const instant = z.iso.datetime({ precision: 0 });
const integer = z.number().int();

const VALUES: Record<ValueType, z.ZodType> = {
  text,
  instant,
  number: integer,
  size: integer,
  cluster: text,
  boolean: z.boolean(),
  'has-blocks': z.boolean(),
  processes: z.boolean(),
};

function valuesOf(kind: Kind): z.ZodType {
  const fields = Object.entries(SPECS[kind].fields);
  return z.strictObject(
    Object.fromEntries(
      fields.map(([field, attribute]) => [field, attribute ? VALUES[attribute.type].nullable() : z.null()]),
    ),
  );
}

function refTo(kind: Kind): z.ZodObject {
  const identity = z.object(
    Object.fromEntries(Object.keys(SPECS[kind].identity).map((member) => [member, text])),
  );
  return z.object({
    kind: z.literal(kind),
    identity,
    scope: z.object({ partition: text, account: text, region: text }),
    secret: z.array(z.enum(Object.keys(SPECS[kind].fields))).optional(),
  });
}

/** Accepts what any of `kinds` has. It is built from the registry, as `T` is from the kinds' types, so the two agree. */
function forKinds<T>(kinds: readonly Kind[], schemaOf: (kind: Kind) => z.ZodType): z.ZodType<T> {
  return z.union(kinds.map(schemaOf)) as z.ZodType<T>;
}

function writeOf<S extends AwsStep>(
  type: S['type'],
): { ref: z.ZodType<S['ref']>; before: z.ZodType<S['before']> } {
  const kinds = LIVE_KINDS.filter((kind) => liveSpec(kind).step === type);
  return { ref: forKinds(kinds, refTo), before: forKinds(kinds, valuesOf) };
}

const value = z.union([text, integer]).nullable();
export const change = z.object({ field: z.enum(EDITABLE_FIELDS), from: value, to: value });
const changes = z.array(change);
const actionWrite = writeOf<PutActionStep>('put-action');

const guard: z.ZodType<Guard> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('time-ahead'), field: z.enum(['startTime', 'endTime']), at: instant }),
  z.strictObject({ type: z.enum(['keeps-runs', 'run-before-end']) }),
]);

const step = {
  address: text,
  rules: z.array(z.enum(RULE_IDS)),
  notes: texts,
  changes,
  guards: z.array(guard).optional(),
};
const patchState = z.strictObject({
  type: z.literal('patch-state'),
  ...step,
  kind: z.enum(LIVE_KINDS),
  before: forKinds<FieldValues>(LIVE_KINDS, valuesOf),
  copiedFrom: actionWrite.ref.optional(),
});
export const awsStep = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('put-action'),
    ...step,
    ...actionWrite,
    onlyWhenSafe: z.boolean().optional(),
    irreversible: text.optional(),
  }),
  z.strictObject({
    type: z.literal('update-service'),
    ...step,
    ...writeOf<UpdateServiceStep>('update-service'),
  }),
]);
const pulumiUpdate = z.strictObject({
  type: z.literal('pulumi-update'),
  refreshOnly: z.boolean(),
  patches: z.array(patchState),
  effects: z.array(awsStep),
  notes: texts,
});
const editValue = z.strictObject({
  type: z.literal('edit-value'),
  ...step,
  line: z.number().int(),
  path: z.array(z.union([text, z.number().int()])).min(1),
  before: text,
  after: text,
});
const editBlock = z.strictObject({
  type: z.literal('edit-block'),
  ...step,
  line: z.number().int(),
  before: text.min(1),
  after: text.min(1),
});
export const editStep = z.discriminatedUnion('type', [editBlock, editValue]);

export const location = locationSchema(z);

const entry = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('state'),
    unit: text.optional(),
    source: text,
    tool: z.enum(['terraform', 'pulumi']),
    location,
    hash: z.hex().length(64),
    inputs: z.array(z.union([z.strictObject({ file: text }), z.strictObject({ name: text })])).optional(),
    output: text.optional(),
    steps: z.array(z.discriminatedUnion('type', [patchState, awsStep, pulumiUpdate])),
  }),
  z.strictObject({
    type: z.literal('configuration'),
    unit: text.optional(),
    source: text,
    steps: z.array(editStep),
    proof: proofSchema.optional(),
  }),
]);

const heldBack = z.object({
  rule: text,
  source: text,
  address: text,
  summary: text,
  target: z.enum(['state', 'aws', 'configuration']),
  changes,
  notes: texts,
  reason: text,
  flag: text.nullable(),
  edit: z.object({ file: text, step: editBlock }).optional(),
  valueEdits: z.array(z.object({ file: text, step: editValue })).optional(),
});

const plan: z.ZodType<AnyPlan> = z.object({
  format: z.literal('schedfix-plan'),
  version: z.literal([1, 2]),
  createdAt: z.iso.datetime(),
  simulatedAt: instant.optional(),
  entries: z.array(entry),
  heldBack: z.array(heldBack),
  pendingEdits: z
    .array(
      change.extend({
        source: text,
        address: text,
        argument: text,
        position: z.object({ file: text, line: integer }).optional(),
      }),
    )
    .optional(),
  madeWith: z
    .object({ shard: z.object({ index: z.int(), count: z.int() }), lockTable: text.or(z.literal(false)) })
    .partial()
    .optional(),
});

export function parsePlan(name: string, json: string): AnyPlan {
  const remedy = 'Make a new one with: schedfix repair --save-plan FILE';
  return parseDocument(json, {
    name,
    format: 'schedfix-plan',
    version: 2,
    code: 'invalid-plan',
    schema: plan,
    remedy,
  });
}

// The stored form of plans. Journals hold some of the same parts.
import { z } from 'zod';
import { parseDocument } from '../model/document.js';
import { RULE_IDS } from '../model/finding.js';
import type { Plan } from '../model/plan.js';
import { ACTION_FIELDS } from '../model/values.js';

const text = z.string();
const texts = z.array(text);
const instant = z.iso.datetime({ precision: 0 });
const number = z.number().int().nullable();

const actionValues = z.strictObject({
  schedule: text.nullable(),
  timeZone: text.nullable(),
  startTime: instant.nullable(),
  endTime: instant.nullable(),
  minSize: number,
  maxSize: number,
  desiredCapacity: number,
});
const serviceValues = z.strictObject({
  minimumPercent: number,
  maximumPercent: number,
  strategy: text.nullable(),
  controller: text.nullable(),
});

const value = z.union([text, number]);
export const change = z.object({
  field: z.enum([...ACTION_FIELDS, 'minimumPercent', 'maximumPercent']),
  from: value,
  to: value,
});
const changes = z.array(change);

const scope = z.object({ partition: text, account: text, region: text });
const actionRef = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('group-schedule'), identity: z.object({ group: text, name: text }), scope }),
  z.object({
    kind: z.literal('target-action'),
    identity: z.object({ namespace: text, resourceId: text, dimension: text, name: text }),
    scope,
  }),
]);
const serviceRef = z.object({
  kind: z.literal('ecs-service'),
  identity: z.object({ cluster: text, name: text }),
  scope,
});

const step = { address: text, rules: z.array(z.enum(RULE_IDS)), notes: texts, changes };
const patchState = z.strictObject({
  type: z.literal('patch-state'),
  ...step,
  kind: z.enum(['group-schedule', 'target-action', 'ecs-service']),
  before: z.union([actionValues, serviceValues]),
  copiedFrom: actionRef.optional(),
});
export const awsStep = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('put-action'),
    ...step,
    ref: actionRef,
    before: actionValues,
    onlyWhenSafe: z.boolean().optional(),
    irreversible: text.optional(),
  }),
  z.strictObject({ type: z.literal('update-service'), ...step, ref: serviceRef, before: serviceValues }),
]);
const pulumiUpdate = z.strictObject({
  type: z.literal('pulumi-update'),
  refreshOnly: z.boolean(),
  patches: z.array(patchState),
  effects: z.array(awsStep),
  notes: texts,
});
export const editBlock = z.strictObject({
  type: z.literal('edit-block'),
  ...step,
  line: z.number().int(),
  before: text.min(1),
  after: text.min(1),
});

export const location = z.discriminatedUnion('type', [
  z.object({ type: z.literal('file'), path: text }),
  z.object({ type: z.literal('stdin') }),
  z.object({
    type: z.literal('s3'),
    bucket: text,
    key: text,
    lockTable: z.union([text, z.literal(false)]).optional(),
  }),
  z.object({
    type: z.literal('terraform-cli'),
    tool: z.enum(['terraform', 'tofu', 'terragrunt']),
    dir: text,
    workspace: text.nullable(),
  }),
  z.object({ type: z.literal('pulumi-cli'), dir: text, stack: text }),
]);

const entry = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('state'),
    source: text,
    tool: z.enum(['terraform', 'pulumi']),
    location,
    hash: z.hex().length(64),
    output: text.optional(),
    steps: z.array(z.discriminatedUnion('type', [patchState, awsStep, pulumiUpdate])),
  }),
  z.strictObject({ type: z.literal('configuration'), source: text, steps: z.array(editBlock) }),
]);

const heldBack = z.object({
  rule: z.enum(RULE_IDS),
  source: text,
  address: text,
  summary: text,
  target: z.enum(['state', 'aws', 'configuration']),
  changes,
  notes: texts,
  reason: text,
  flag: text.nullable(),
  edit: z.object({ file: text, step: editBlock }).optional(),
});

const plan: z.ZodType<Plan> = z.object({
  format: z.literal('schedfix-plan'),
  version: z.literal(1),
  createdAt: z.iso.datetime(),
  simulatedAt: instant.optional(),
  entries: z.array(entry),
  heldBack: z.array(heldBack),
});

export function parsePlan(name: string, json: string): Plan {
  const remedy = 'Make a new one with: schedfix repair --save-plan FILE';
  return parseDocument(json, {
    name,
    format: 'schedfix-plan',
    version: 1,
    code: 'invalid-plan',
    schema: plan,
    remedy,
  });
}

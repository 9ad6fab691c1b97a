import { z } from 'zod';
import { SPECS } from '../kinds/index.js';
import type { PreviewProof, Proof } from '../model/proof.js';
import type { Kind } from '../model/resource.js';
import type { Field } from '../model/values.js';
import { locationSchema } from '../stores/registry.js';

const text = z.string();
const texts = z.array(text);
const kind = z.enum(Object.keys(SPECS) as Kind[]);
const field = z.enum(Object.values(SPECS).flatMap(({ fields }) => Object.keys(fields) as Field[]));
const value = z.union([text, z.int()]).nullable();

const root = z.strictObject({
  source: text,
  dir: text,
  workspace: text.optional(),
  unit: text.optional(),
  tool: z.enum(['terraform', 'tofu']).optional(),
  inputs: z.array(z.union([z.strictObject({ file: text }), z.strictObject({ name: text })])),
  namesVarFiles: z.boolean().optional(),
  tfPlan: z.strictObject({ file: text.optional(), asWritten: texts }).optional(),
  doubtful: texts,
  stored: z.array(
    z.strictObject({
      address: text,
      kind,
      isCloudControl: z.literal(true).optional(),
      identity: z.record(text, text).nullable(),
    }),
  ),
  coverage: z
    .strictObject({
      states: z.int(),
      hasState: z.boolean(),
      workspaces: texts,
      varFiles: texts,
      otherWorkspaces: texts,
      mayHaveOthers: z.boolean(),
      unlisted: text.optional(),
    })
    .optional(),
});

const wanted = z.array(
  z.strictObject({
    source: text,
    address: text,
    kind,
    changes: z.array(z.strictObject({ field, from: value, to: value })),
    isDeclared: z.boolean().optional(),
    names: text.optional(),
    ignore: z.array(field).optional(),
    step: text.optional(),
  }),
);

export const proofSchema: z.ZodType<Proof> = z.strictObject({
  roots: z.array(root),
  cleared: texts.optional(),
  wanted,
});

export const previewProofSchema: z.ZodType<PreviewProof> = z.strictObject({
  stacks: z.array(z.strictObject({ source: text, location: locationSchema(z) })),
  wanted,
});

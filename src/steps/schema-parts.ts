// The pieces that the stored forms of steps are made of.
import { z } from 'zod';
import { ACTION_KINDS, EDITABLE_FIELDS, isVolatile, LIVE_KINDS, liveSpec, SPECS } from '../kinds/index.js';
import type { ValueType } from '../kinds/kind.js';
import { INSTANT_FORM } from '../model/document.js';
import { RULE_IDS } from '../model/finding.js';
import type { AwsStep, Guard } from '../model/plan.js';
import type { ActionKind, Kind, LiveKind, Named } from '../model/resource.js';
import type { Field, FieldValues } from '../model/values.js';

const text = z.string();
export const instant = z.iso.datetime({ precision: 0, error: INSTANT_FORM });
const integer = z.number().int();

const VALUES: Record<ValueType, z.ZodType> = {
  text,
  instant,
  number: integer,
  size: integer,
  cluster: text,
  'or-default': text,
  boolean: z.boolean(),
  'has-blocks': z.boolean(),
  processes: z.boolean(),
  halted: text,
};

function valuesOf(kind: LiveKind): z.ZodType {
  const members = Object.entries(SPECS[kind].fields).map(([name, attribute]): [string, z.ZodType] => {
    const [field, value] = [name as Field, attribute ? VALUES[attribute.type].nullable() : z.null()];
    // Live values leave out a field that AWS moves and that no plan can change, such as a service's count.
    const isLeftOut = isVolatile({ kind }, field) && !liveSpec(kind).editable.includes(field);
    return [field, isLeftOut ? value.optional() : value];
  });
  return z.strictObject(Object.fromEntries(members));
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

/** Accepts the shape of any of `kinds`. The cast is safe: the schema and `T` both derive from the registry of kinds. */
function forKinds<T>(kinds: readonly LiveKind[], schemaOf: (kind: LiveKind) => z.ZodType): z.ZodType<T> {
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
const guard: z.ZodType<Guard> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('time-ahead'), field: z.enum(['startTime', 'endTime']), at: instant }),
  z.strictObject({ type: z.enum(['keeps-runs', 'keeps-capacity', 'no-new-error', 'run-before-end']) }),
]);

/** A file among a run's backups. */
export const backup = text.regex(/^backups\/[\w.-]+$/);

export const SCHEMA_PARTS = {
  z,
  backup,
  beside: z
    .array(
      forKinds<Named<ActionKind>>(ACTION_KINDS, (kind) => refTo(kind).pick({ kind: true, identity: true })),
    )
    .optional(),
  writeOf,
  liveValues: forKinds<FieldValues>(LIVE_KINDS, valuesOf),
  common: {
    address: text,
    rules: z.array(z.enum(RULE_IDS)),
    notes: z.array(text),
    changes: z.array(change),
    guards: z.array(guard).optional(),
  },
};

export type SchemaParts = typeof SCHEMA_PARTS;

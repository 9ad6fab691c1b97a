import { actionSpec, isActionKind, KINDS, SPECS, standsAlone } from '../kinds/index.js';
import type { Attribute, Spelling, ValueType } from '../kinds/kind.js';
import { cached } from '../model/collections.js';
import { parseInstant } from '../model/instant.js';
import type { Declared, Kind, Resource, Tool } from '../model/resource.js';
import { haltedIn, type Field, type FieldValues, type Value } from '../model/values.js';

/** What a tool's type name, such as `aws_autoscaling_schedule`, stands for. */
export type ResourceType = Pick<Resource, 'kind' | 'isCloudControl'>;

function typesOf(tool: Tool): ReadonlyMap<string, ResourceType> {
  const types = new Map<string, ResourceType>();
  for (const kind of KINDS) {
    const { [tool]: name, cloudControl } = SPECS[kind];
    types.set(name, { kind });
    if (cloudControl) types.set(cloudControl[tool], { kind, isCloudControl: true });
  }
  return types;
}

export const TERRAFORM_TYPES = typesOf('terraform');
export const PULUMI_TYPES = typesOf('pulumi');

const IDENTITY_ATTRIBUTES = new Map<Spelling<Kind>, [string, Attribute][]>();
const FIELD_ATTRIBUTES = new Map(
  KINDS.map((kind) => [
    kind,
    Object.entries(SPECS[kind].fields).filter((entry): entry is [Field, Attribute] => entry[1] !== null),
  ]),
);

/** The fields that a kind has, each with its attribute. */
export function fieldAttributes(kind: Kind): readonly [Field, Attribute][] {
  return FIELD_ATTRIBUTES.get(kind) ?? [];
}

/** The members of a resource's identity, each with its attribute. */
export function identityAttributes({ kind, isCloudControl }: ResourceType): readonly [string, Attribute][] {
  const spec = SPECS[kind];
  const spelling: Spelling<Kind> = (isCloudControl && spec.cloudControl) || spec;
  return cached(IDENTITY_ATTRIBUTES, spelling, () => Object.entries(spelling.identity));
}

/** The attributes of an action that name its group or scalable target. */
export function parentAttributes(action: ResourceType): Attribute[] {
  if (standsAlone(action.kind)) return [];
  return identityAttributes(action).flatMap(([member, attribute]) => (member === 'name' ? [] : attribute));
}

/** Terraform's type of the group or scalable target that AWS keeps such a resource on. */
export function parentTypeOf(kind: Kind): string | undefined {
  const parent = isActionKind(kind) ? actionSpec(kind).parent : null;
  return parent ? SPECS[parent.kind].terraform : undefined;
}

/** Whether a resource lacks what makes its type a schedule, as a rule with only an event pattern does. */
export function isUnscheduled({ kind, stored, declared, secret, computed }: Resource): boolean {
  const field: Field | undefined = SPECS[kind].onlyWith;
  if (field === undefined || secret?.includes(field) || computed?.includes(field)) return false;
  return stored
    ? (stored as FieldValues)[field] === null
    : (declared as Declared<FieldValues>)[field] === 'omitted';
}

export function attributeOf(kind: Kind, field: Field): Attribute | undefined {
  return fieldAttributes(kind).find(([name]) => name === field)?.[1];
}

/** A field as the user's tool spells it, such as `scalable_target_action.min_capacity`. */
export function attributeName(tool: Tool, kind: Kind, field: Field): string {
  return attributeOf(kind, field)?.[tool].join('.') ?? field;
}

/** Whether a raw value leaves its attribute unset. */
export function isUnset(raw: unknown): raw is '' | null | undefined {
  return raw === undefined || raw === null || raw === '';
}

/** Spelled as the model spells it, on a day that every month has. Most times are, and parsing is slow. */
const PLAIN_INSTANT = /^2\d{3}-(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])T([01]\d|2[0-3]):[0-5]\d:[0-5]\dZ$/;

/** The model's value for a raw JSON value, or `undefined` if it is not of that type. */
export function toValue(type: ValueType, raw: unknown): Value | undefined {
  switch (type) {
    case 'text':
      if (isUnset(raw)) return null;
      return typeof raw === 'string' ? raw : undefined;
    case 'instant':
      if (isUnset(raw)) return null;
      if (typeof raw !== 'string') return undefined;
      return PLAIN_INSTANT.test(raw) ? raw : (parseInstant(raw) ?? undefined);
    case 'number':
      return toInteger(raw);
    case 'boolean':
      if (isUnset(raw)) return false;
      return raw === true || raw === 'true' || (raw === false || raw === 'false' ? false : undefined);
    case 'size': {
      const size = toInteger(raw);
      return size === -1 ? null : size;
    }
    case 'or-default':
      return isUnset(raw) ? 'default' : toValue('text', raw);
    case 'cluster':
      if (isUnset(raw)) return 'default';
      return typeof raw === 'string' ? raw.replace(/^arn:.*?:cluster\//, '') : undefined;
    case 'has-blocks':
      if (isUnset(raw)) return false;
      return Array.isArray(raw) ? raw.length > 0 : undefined;
    case 'processes':
      if (isUnset(raw)) return false;
      if (!Array.isArray(raw) || raw.some((name) => typeof name !== 'string')) return undefined;
      return raw.includes('ScheduledActions');
    case 'halted':
      if (isUnset(raw)) return null;
      return toValue('processes', raw) === undefined ? undefined : haltedIn([raw].flat());
  }
}

function toInteger(raw: unknown): number | null | undefined {
  if (isUnset(raw)) return null;
  const number = typeof raw === 'string' && /^-?\d+$/.test(raw) ? Number(raw) : raw;
  return typeof number === 'number' && Number.isSafeInteger(number) ? number : undefined;
}

import { SPECS } from '../kinds/index.js';
import type { Attribute, ValueType } from '../kinds/kind.js';
import type { Problem } from '../model/errors.js';
import type { Kind, Place, Resource, ResourceOf } from '../model/resource.js';
import type { Field, Value } from '../model/values.js';
import { fieldAttributes, identityAttributes, isUnset } from './attributes.js';
import { isObject, textOf } from './json/values.js';
import { isSecret, modelValue, PULUMI_UNKNOWN, rawValue, toolOf, type Attributes } from './notations.js';

type ReadValues = Partial<Record<Field, Value>>;
export type Declarations = Partial<Record<Field, { readonly value: Value } | 'omitted'>>;

/** A resource of any kind, as the readers put one together. */
export interface ResourceDraft extends Omit<ResourceOf<Kind>, 'identity' | 'stored' | 'declared'> {
  readonly identity: Readonly<Record<string, Value>> | null;
  readonly stored: ReadValues | null;
  readonly declared: Declarations;
}

/** Why one resource cannot be read. The message never quotes a value. */
export class Unreadable extends Error {}

const EXPECTED: Record<ValueType, string> = {
  text: 'a string',
  instant: 'a time such as 2030-01-31T09:00:00Z',
  number: 'a whole number',
  boolean: 'true or false',
  size: 'a whole number',
  cluster: 'a string',
  'or-default': 'a string',
  'has-blocks': 'a list',
  processes: 'a list of strings',
  halted: 'a list of strings',
};
const MEND = 'Refresh the resource with its own tool, or restore the state from a backup.';

/** The resource that `draft` puts together, or the reason why there is none. */
export function attempt(address: string, draft: () => ResourceDraft): Resource | Problem {
  try {
    // The attribute table gives each kind exactly its own identity, fields and types.
    return draft() as Resource;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { code: 'unreadable-resource', address, message: error.message };
  }
}

/** A resource as its stored attributes describe it. `providerRegion` is the last resort for its region. */
export function storedResource(
  address: string,
  attributes: Attributes,
  providerRegion?: unknown,
): ResourceDraft {
  if (!isObject(attributes.data)) throw new Unreadable(`It has no stored values. ${MEND}`);
  const resource: ResourceDraft = {
    kind: attributes.kind,
    tool: toolOf(attributes.notation),
    address,
    identity: readIdentity(attributes),
    place: readPlace(attributes, providerRegion),
    stored: readValues(attributes),
    declared: {},
  };
  const secret = secretFields(attributes);
  if (secret.length > 0) Object.assign(resource, { secret });
  return attributes.isCloudControl ? { ...resource, isCloudControl: true } : resource;
}

/** The types that have a value for "not known". A secret of any other makes its resource unreadable. */
const MAY_BE_NULL: readonly ValueType[] = ['text', 'instant', 'number', 'size'];

export function secretFields(attributes: Attributes): Field[] {
  if (attributes.notation !== 'pulumi') return [];
  return fieldAttributes(attributes.kind)
    .filter(
      ([, attribute]) => MAY_BE_NULL.includes(attribute.type) && isSecret(rawValue(attributes, attribute)),
    )
    .map(([field]) => field);
}

export function readValues(attributes: Attributes): ReadValues {
  const values: ReadValues = {};
  const secret = secretFields(attributes);
  const fields: Partial<Record<Field, Attribute | null>> = SPECS[attributes.kind].fields;
  for (const field of Object.keys(fields) as Field[]) {
    const attribute = fields[field];
    values[field] = attribute && !secret.includes(field) ? readValue(attributes, attribute) : null;
  }
  return values;
}

export function readIdentity(attributes: Attributes): Record<string, Value> {
  const identity: Record<string, Value> = {};
  for (const [member, attribute] of identityAttributes(attributes)) {
    identity[member] = readValue(attributes, attribute);
    if (identity[member] === null)
      throw new Unreadable(`Its ${nameOf(attributes, attribute)} is missing. ${MEND}`);
  }
  return identity;
}

/** The parts of an identity that a plan or preview knows, while others are still to be computed. */
export function readKnownNames(attributes: Attributes): Record<string, string> {
  return Object.fromEntries(
    identityAttributes(attributes).flatMap(([member, attribute]) => {
      const name = textOf(rawValue(attributes, attribute));
      return name === undefined ? [] : [[member, name]];
    }),
  );
}

export function readValue(attributes: Attributes, attribute: Attribute): Value {
  const value = modelValue(attributes, attribute);
  if (value !== undefined || attribute.derivation) return value ?? null;
  const name = nameOf(attributes, attribute);
  const raw = rawValue(attributes, attribute);
  if (isSecret(raw) || (Array.isArray(raw) && raw.some(isSecret))) throw hidden(name);
  if (raw === PULUMI_UNKNOWN) throw new Unreadable(`Its ${name} has not been computed yet. ${MEND}`);
  throw new Unreadable(`Its ${name} is not ${EXPECTED[attribute.type]}. ${MEND}`);
}

export function readPlace(attributes: Attributes, providerRegion: unknown): Place {
  const read = (name: string): string | undefined =>
    textOf(readValue(attributes, { type: 'text', terraform: [name], pulumi: [name] }));
  const arn = SPECS[attributes.kind].arnIn.reduce<string | undefined>(
    (found, name) => found ?? read(name),
    undefined,
  );
  const [, partition, arnRegion, account] = /^arn:([^:]*):[^:]*:([^:]*):([^:]*):/.exec(arn ?? '') ?? [];
  const region = read('region') ?? textOf(arnRegion) ?? providerRegion;
  if (isSecret(region)) throw hidden("provider's region");
  if (!isUnset(region) && typeof region !== 'string') {
    throw new Unreadable(`Its provider's region is not a string. ${MEND}`);
  }
  return {
    partition: textOf(partition) ?? null,
    account: textOf(account) ?? null,
    region: textOf(region) ?? null,
  };
}

function nameOf({ notation }: Attributes, attribute: Attribute): string {
  return attribute[toolOf(notation)].join('.');
}

function hidden(name: string): Unreadable {
  return new Unreadable(
    `Its ${name} is a Pulumi secret, which schedfix never reads. Check it by hand, or stop marking it secret.`,
  );
}

import { computedPart } from '../kinds/computed-parts.js';
import { actionSpec, isActionKind } from '../kinds/index.js';
import type { Attribute, Derivation } from '../kinds/kind.js';
import type { Tool } from '../model/resource.js';
import type { Value } from '../model/values.js';
import { isUnset, toValue, type ResourceType } from './attributes.js';
import { isObject, type Fields } from './json/values.js';

/**
 * How a resource's attributes are written. `terraform`: a block is a list of one object.
 * `flat`: dotted keys and string values, as before Terraform 0.12. `pulumi`: a block is an object.
 */
export type Notation = 'terraform' | 'flat' | 'pulumi';

export interface Attributes extends ResourceType {
  readonly notation: Notation;
  readonly data: unknown;
  /** For a plan: whether an attribute that `data` lacks is only yet to be computed. */
  readonly isUnknown?: (attribute: Attribute) => boolean;
}

export const SECRET_KEY = '4dabf18193072939515e22adb298388d';
/** What Pulumi stores for a value that it has yet to compute. */
export const PULUMI_UNKNOWN = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
/** Stands for a value inside a block of the wrong shape. It is of no attribute's type. */
const MISSHAPEN = Symbol('misshapen');

export function toolOf(notation: Notation): Tool {
  return notation === 'pulumi' ? 'pulumi' : 'terraform';
}

export function isSecret(raw: unknown): raw is Fields {
  return isObject(raw) && SECRET_KEY in raw;
}

/** An attribute's JSON value, or the Pulumi secret or unknown that hides it. */
export function rawValue(attributes: Attributes, attribute: Attribute): unknown {
  const { notation, data } = attributes;
  if (attribute.derivation) return derivedValue(attributes, attribute.derivation);
  if (notation === 'flat') return isObject(data) ? flatValue(data, attribute) : MISSHAPEN;

  let value = data;
  for (const name of attribute[toolOf(notation)]) {
    if (notation === 'terraform' && value !== data && !isUnset(value)) {
      value = Array.isArray(value) && value.length <= 1 ? value[0] : MISSHAPEN;
    }
    if (value === undefined || value === null || value === PULUMI_UNKNOWN || isSecret(value)) return value;
    // A Pulumi path has an index where the provider keeps a list.
    if (name === '0') value = Array.isArray(value) ? value[0] : MISSHAPEN;
    else value = isObject(value) ? value[name] : MISSHAPEN;
  }
  return value;
}

/** A source that is secret or yet to be computed hides the value only if the value rests on that source. */
function derivedValue(attributes: Attributes, derivation: Derivation): unknown {
  const raws = derivation.sources.map((source) =>
    attributes.isUnknown?.(source) ? PULUMI_UNKNOWN : rawValue(attributes, source),
  );
  const value = derivation.read(
    ...raws.map((raw) => {
      if (isUnset(raw)) return null;
      const isText = (typeof raw === 'string' && raw !== PULUMI_UNKNOWN) || typeof raw === 'boolean';
      return isText ? String(raw) : computedPart();
    }),
  );
  return value === undefined ? (raws.find(isSecret) ?? PULUMI_UNKNOWN) : value;
}

/** The model's value of an attribute, or `undefined` if it cannot be read. */
export function modelValue(attributes: Attributes, attribute: Attribute): Value | undefined {
  const raw = rawValue(attributes, attribute);
  if (raw === PULUMI_UNKNOWN) return undefined;
  const value = toValue(attribute.type, raw);
  return value === 0 && zeroMeansUnset(attributes, raw) ? null : value;
}

/** Provider 2, the last to write flat attributes or numeric capacities, stores 0 for an unset capacity. */
export function zeroMeansUnset({ kind, notation }: Attributes, capacity: unknown): boolean {
  if (!isActionKind(kind) || actionSpec(kind).unsetSize !== '') return false;
  return notation === 'flat' || (notation === 'terraform' && typeof capacity === 'number');
}

export function flatKey(attribute: Attribute): string {
  return attribute.terraform.join('.0.');
}

function flatValue(data: Fields, attribute: Attribute): unknown {
  const key = flatKey(attribute);
  if (!['has-blocks', 'processes', 'halted'].includes(attribute.type)) return data[key];
  // The items of a set have hashes for keys.
  return Object.entries(data)
    .filter(([name]) => name.startsWith(`${key}.`) && name !== `${key}.#`)
    .map(([, item]) => item);
}

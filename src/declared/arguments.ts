import { expressionOf, spell } from '../hcl/tree.js';
import { isActionKind, isParentKind, standsAlone } from '../kinds/index.js';
import type { Attribute, Derivation } from '../kinds/kind.js';
import { sha256 } from '../model/hash.js';
import type { NameKeys } from '../model/resource.js';
import type { Field, Value } from '../model/values.js';
import {
  fieldAttributes,
  identityAttributes,
  isUnset,
  parentAttributes,
  parentTypeOf,
  toValue,
} from '../state/attributes.js';
import { argumentAt, ignoresChanges, nestedBlocks, type NamedBody } from './evaluate/blocks.js';
import type { Provider } from './evaluate/scope.js';
import { sketchOf } from './evaluate/sketch.js';
import {
  formulaOf,
  isFromClock,
  NameOf,
  Sequence,
  toPrimitive,
  toText,
  Unknown,
  unknownIn,
  type Evaluated,
} from './evaluate/value.js';
import type { Instance } from './instance.js';

export type Declaration = { readonly value: Value } | 'omitted' | Unknown;

function derivedIn(instance: Instance, derivation: Derivation): Declaration {
  const sources = derivation.sources.map(({ terraform }) => valueAt(instance, terraform));
  const value = derivation.read(
    ...sources.map((source) => (source === null || source === '' ? null : sketchOf(source))),
  );
  if (value === undefined)
    return sources.map(unknownIn).find(Boolean) ?? new Unknown('a valid value of its type');
  return value === null ? 'omitted' : { value };
}

export function declarationOf(
  instance: Instance,
  { type, terraform: path, derivation }: Attribute,
): Declaration {
  if (derivation) return derivedIn(instance, derivation);
  if (type === 'has-blocks') return presenceOf(instance, path[0] ?? '');
  const evaluated = valueAt(instance, path);
  const raw = evaluated instanceof Sequence ? evaluated.items.map(toPrimitive) : toPrimitive(evaluated);
  if (raw !== undefined && isUnset(raw)) return 'omitted';
  // Arithmetic can give -0.
  const value = raw === undefined ? undefined : toValue(type, raw === 0 ? 0 : raw);
  if (value !== undefined) return { value };
  const wanted =
    type === 'instant' ? 'a valid time, such as 2030-01-31T09:00:00Z' : 'a valid value of its type';
  return unknownIn(evaluated) ?? new Unknown(wanted);
}

export function fieldsFromClock(instance: Instance): Field[] {
  return fieldAttributes(instance.kind)
    .filter(([, { type, terraform: path }]) => type === 'instant' && isFromClock(valueAt(instance, path)))
    .map(([field]) => field);
}

/** One part of the resource's identity. */
export function nameOf(instance: Instance, { type, terraform: path }: Attribute): string | undefined {
  const value = valueAt(instance, path);
  // Either a cluster's ARN or its name identifies the cluster.
  const text = toText(type === 'cluster' && value instanceof NameOf ? value.name : value);
  const name = value === null || text !== undefined ? toValue(type, text) : undefined;
  return typeof name === 'string' ? name : undefined;
}

/** The parts of the resource's identity that are not computed. */
export function knownNamesOf(instance: Instance): Record<string, string> {
  return Object.fromEntries(
    identityAttributes(instance).flatMap(([part, attribute]) => {
      const name = nameOf(instance, attribute);
      return name === undefined ? [] : [[part, name]];
    }),
  );
}

/** The address of the group or scalable target that an action refers to, as by `aws_autoscaling_group.web.name`. */
export function parentAddressOf(instance: Instance): string | undefined {
  const parentType = parentTypeOf(instance.kind);
  const [only, other] = new Set(
    parentAttributes(instance)
      .map(({ terraform }) => valueAt(instance, terraform))
      .flatMap((name) => (name instanceof NameOf && name.type === parentType ? name.address : [])),
  );
  return other === undefined ? only : undefined;
}

export function nameKeysOf(instance: Instance): NameKeys | undefined {
  const { kind, scope, step } = instance;
  const provider = providerOf(instance)?.address;
  if (provider === undefined || !(isActionKind(kind) || isParentKind(kind))) return undefined;
  const keyOf = (names: readonly Evaluated[]): string | undefined => {
    const formula = formulaOf(new Sequence([provider, valueAt(instance, ['region']), ...names]));
    return formula === undefined || names.includes(null) ? undefined : sha256(formula);
  };
  const identity = identityAttributes(instance).map(([, attribute]) => attribute);
  if (isParentKind(kind)) {
    // The names are read as an action would refer to them, so that a generated name matches too.
    return {
      parent: keyOf(identity.map(({ terraform: [name = ''] }) => scope.attribute(step, name) ?? null)),
    };
  }
  return {
    parent: standsAlone(kind)
      ? undefined
      : keyOf(parentAttributes(instance).map(({ terraform }) => valueAt(instance, terraform))),
    action: keyOf([
      kind,
      ...identity.map(
        (attribute) => valueAt(instance, attribute.terraform) ?? nameOf(instance, attribute) ?? null,
      ),
    ]),
  };
}

export function regionOf(instance: Instance): string | undefined {
  const own = valueAt(instance, ['region']);
  return own === null ? providerOf(instance)?.region() : toText(own);
}

/** The fields under `ignore_changes`. */
export function ignoredFields({ body, kind }: Instance): Field[] {
  return fieldAttributes(kind)
    .filter(([, { terraform }]) => ignoresChanges(body, terraform))
    .map(([field]) => field);
}

function providerOf({ body, scope }: Instance): Provider | undefined {
  const provider = expressionOf(body, 'provider');
  const name = provider ? spell(provider) : 'aws';
  return name === null ? undefined : scope.provider(name);
}

function withNames({ body, scope, step }: Instance): NamedBody {
  return { body, names: scope.namesIn(step) };
}

function valueAt(instance: Instance, path: readonly string[]): Evaluated {
  return argumentAt(withNames(instance), path);
}

function presenceOf(instance: Instance, type: string): Declaration {
  if (instance.body.blocks.some((block) => block.type === type)) return { value: true };
  const blocks = nestedBlocks(withNames(instance), type);
  if (blocks instanceof Unknown) return blocks;
  return blocks.length > 0 ? { value: true } : 'omitted';
}

import { actionSpec, isActionKind, SPECS } from '../kinds/index.js';
import type { Attribute } from '../kinds/kind.js';
import type { Field, Value } from '../model/values.js';
import { fieldAttributes, isUnset, parentAttributes, toValue } from '../state/attributes.js';
import { evaluate } from './evaluate/expression.js';
import {
  isFromClock,
  NameOf,
  Sequence,
  toPrimitive,
  toText,
  Unknown,
  type Evaluated,
} from './evaluate/value.js';
import type { Instance } from './instance.js';
import { expressionOf, generatedType, spell, type Body, type Expression } from './syntax/tree.js';

/** `undefined` is unknown. */
export type Declaration = { readonly value: Value } | 'omitted' | undefined;

export function declarationOf(instance: Instance, { type, terraform: path }: Attribute): Declaration {
  if (type === 'has-blocks') return presenceOf(instance.body, path[0] ?? '');
  const evaluated = valueAt(instance, path);
  const raw = evaluated instanceof Sequence ? evaluated.items.map(toPrimitive) : toPrimitive(evaluated);
  if (raw === undefined) return undefined;
  if (isUnset(raw)) return 'omitted';
  const value = toValue(type, raw);
  return value === undefined ? undefined : { value };
}

export function fieldsFromClock(instance: Instance): Field[] {
  return fieldAttributes(instance.kind)
    .filter(([, { type, terraform: path }]) => type === 'instant' && isFromClock(valueAt(instance, path)))
    .map(([field]) => field);
}

/** One part of the resource's identity. */
export function nameOf(instance: Instance, { type, terraform: path }: Attribute): string | undefined {
  const value = valueAt(instance, path);
  const raw =
    type === 'cluster' && value instanceof NameOf
      ? toText(value.name)
      : value === null
        ? null
        : toText(value);
  const name = raw === undefined ? undefined : toValue(type, raw);
  return typeof name === 'string' ? name : undefined;
}

/** The address of the group or scalable target whose name an action takes. */
export function parentAddressOf(instance: Instance): string | undefined {
  if (!isActionKind(instance.kind)) return undefined;
  const parentType = SPECS[actionSpec(instance.kind).parentKind].terraform;
  const names = parentAttributes(instance).map(({ terraform }) => valueAt(instance, terraform));
  return names.filter((name) => name instanceof NameOf).find(({ type }) => type === parentType)?.address;
}

export function regionOf(instance: Instance): string | undefined {
  const own = valueAt(instance, ['region']);
  if (own !== null) return toText(own);
  const provider = expressionOf(instance.body, 'provider');
  const name = provider ? spell(provider) : 'aws';
  return name === null ? undefined : instance.scope.region(name);
}

/** The fields under `ignore_changes`. An entry that cannot be read may mean any field, and so covers all. */
export function ignoredFields({ body, kind }: Instance): Field[] {
  const lifecycle = blockOf(body, 'lifecycle');
  const list = lifecycle && expressionOf(lifecycle, 'ignore_changes');
  if (list === null || (lifecycle && !list)) return [];
  const paths = list?.type === 'tuple' ? list.items.map(ignoredPath) : [[]];
  return fieldAttributes(kind)
    .filter(([, { terraform }]) =>
      paths.some((path) => terraform.every((name, at) => name === (path[at] ?? name))),
    )
    .map(([field]) => field);
}

/** An entry's names without its indexes. `all` and `"*"` have none, and so lead to every field. */
function ignoredPath(entry: Expression): string[] {
  const text = spell(entry) ?? '';
  return text === 'all' ? [] : text.split(/\[.*?\]|\./).filter((name) => /^[a-z_]/i.test(name));
}

/** `null` where the argument, or a block around it, is not written. */
function valueAt({ body, scope, step }: Instance, path: readonly string[]): Evaluated {
  const parent = path
    .slice(0, -1)
    .reduce<Body | null | undefined>((outer, name) => outer && blockOf(outer, name), body);
  if (!parent) return parent === null ? null : new Unknown('a dynamic block');
  const expression = expressionOf(parent, path.at(-1) ?? '');
  return expression ? evaluate(expression, scope.namesIn(step)) : null;
}

/** The one block of a type: `null` if there is none, and unknown if it is dynamic or written as an argument. */
function blockOf(body: Body, type: string): Body | null | undefined {
  const [first, second] = body.blocks.filter((block) => generatedType(block) === type);
  if (!first) return expressionOf(body, type) ? undefined : null;
  return second || first.type === 'dynamic' ? undefined : first;
}

function presenceOf(body: Body, type: string): Declaration {
  if (body.blocks.some((block) => block.type === type)) return { value: true };
  return blockOf(body, type) === null ? 'omitted' : undefined;
}

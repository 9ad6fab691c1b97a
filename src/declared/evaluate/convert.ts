// Terraform's type conversions. They throw INVALID or UNDECIDED.
import { isDeepStrictEqual } from 'node:util';
import { invalid, INVALID, recover, undecided } from './interruptions.js';
import {
  ANY,
  compareBytes,
  hasUnknownType,
  Mapping,
  NameOf,
  plain,
  Sequence,
  sizeOf,
  sortedMembers,
  toBoolean,
  toNumber,
  toPrimitive,
  toText,
  typeOf,
  Unknown,
  unknownIn,
  unknownResult,
  type Evaluated,
  type Type,
} from './value.js';

function known(value: Evaluated): Evaluated {
  const bare = plain(value);
  return bare instanceof Unknown ? undecided() : bare;
}

export function asText(value: Evaluated): string {
  return toText(value) ?? (typeof known(value) === 'number' ? undecided() : invalid());
}

export function asNumber(value: Evaluated): number {
  const bare = known(value);
  // Terraform also reads forms such as "1e3", ".5" and "inf".
  const mayBeNumber = typeof bare === 'string' && /^[+-]?([\d.]+([ep][+-]?\d+)?|inf)$/i.test(bare);
  return toNumber(bare) ?? (mayBeNumber || typeof bare === 'number' ? undecided() : invalid());
}

export function asInteger(value: Evaluated): number {
  const number = asNumber(value);
  return Number.isInteger(number) ? number : invalid();
}

export function asBoolean(value: Evaluated): boolean {
  return toBoolean(known(value)) ?? invalid();
}

export function asSequence(value: Evaluated): Sequence {
  const bare = known(value);
  return bare instanceof Sequence ? bare : invalid();
}

export function asMapping(value: Evaluated): Mapping {
  const bare = known(value);
  return bare instanceof Mapping ? bare : invalid();
}

/** Converts a value to a type, which can also fill in and drop an object's attributes. */
export function convert(value: Evaluated, type: Type): Evaluated {
  if (value === null || value instanceof Unknown) return value;
  // A collection of unknown type played no part in inferring this type, so it must not be forced into that shape.
  const isShape = type.kind === 'tuple' || (type.kind === 'object' && !type.defaults);
  if (isShape && hasUnknownType(value)) return value;
  switch (type.kind) {
    case 'any':
      return value;
    case 'string':
      return value instanceof NameOf ? value : asText(value);
    case 'number':
      return asNumber(value);
    case 'bool':
      return asBoolean(value);
    case 'list':
      return listOf(asSequence(value).items, elementFor(value, type.element));
    case 'set':
      return setOf(asSequence(value).items, elementFor(value, type.element));
    case 'map': {
      const { members } = asMapping(value);
      const { items, element } = convertAll([...members.values()], elementFor(value, type.element));
      const entries = [...members.keys()].map((key, index) => [key, items[index] ?? null] as const);
      return new Mapping(new Map(entries), { kind: 'map', element });
    }
    case 'tuple': {
      const { items } = asSequence(value);
      if (items.length !== type.elements.length) invalid();
      return new Sequence(items.map((item, index) => convert(item, type.elements[index] ?? ANY)));
    }
    case 'object':
      return toObject(asMapping(value), type);
  }
}

/** An empty `list(string)` keeps its element type as a `list(any)`, and cannot become a list of lists. */
function elementFor(value: Evaluated, wanted: Type): Type {
  const own = typeOf(value);
  if (!('element' in own)) return wanted;
  if (sizeOf(value) === 1) recover(INVALID, () => unify([own.element, wanted]), undecided);
  return wanted.kind === 'any' ? own.element : wanted;
}

function toObject({ members }: Mapping, { attributes, defaults }: Type & { kind: 'object' }): Mapping {
  const converted = new Map<string, Evaluated>();
  const types = new Map<string, Type>();
  for (const [name, type] of attributes) {
    if (!members.has(name) && !defaults?.has(name)) invalid();
    const member = convert(members.get(name) ?? defaults?.get(name) ?? null, type);
    converted.set(name, member);
    types.set(name, member === null || member instanceof Unknown ? type : typeOf(member));
  }
  return new Mapping(converted, { kind: 'object', attributes: types });
}

/** A collection's items all have one type, so an `any` in `wanted` is inferred from all the items together. */
function convertAll(values: readonly Evaluated[], wanted: Type): { items: Evaluated[]; element: Type } {
  const items = values.map((value) => convert(value, wanted));
  if (items.length === 0 || !hasAny(wanted)) return { items, element: wanted };
  const element = unify(items.map(typeOf));
  return { items: items.map((item) => convert(item, element)), element };
}

export function listOf(values: readonly Evaluated[], wanted = ANY): Sequence {
  const { items, element } = convertAll(values, wanted);
  return new Sequence(items, { kind: 'list', element });
}

/** A set with an unknown item is unknown as a whole, since that item may repeat another. */
export function setOf(values: readonly Evaluated[], wanted = ANY): Sequence | Unknown {
  const { items, element } = convertAll(values, wanted);
  if (items.some(unknownIn)) return unknownResult('toset()', items);
  const distinct = [...new Map(items.map((item) => [setKey(item), item]))];
  distinct.sort(([leftKey, left], [rightKey, right]) => {
    const [first, second] = [toPrimitive(left), toPrimitive(right)];
    if (first === null || second === null) return first === null ? 1 : -1;
    if (typeof first === 'string' && typeof second === 'string') return compareBytes(first, second);
    return first === undefined ? compareBytes(leftKey, rightKey) : Number(first) - Number(second);
  });
  return new Sequence(
    distinct.map(([, item]) => item),
    { kind: 'set', element },
  );
}

/** The text by which Terraform orders the collections in a set. Equal values of one type share it. */
export function setKey(value: Evaluated): string {
  const each = (items: readonly Evaluated[]): string => items.map((item) => `${setKey(item)};`).join('');
  if (value instanceof Sequence)
    return value.type.kind === 'tuple' ? `<${each(value.items)}>` : `[${each(value.items)}]`;
  if (value instanceof Mapping) {
    const members = sortedMembers(value);
    return value.type.kind === 'map'
      ? `{${members.map(([key, member]) => `${setKey(key)}:${setKey(member)};`).join('')}}`
      : `<${each(members.map(([, member]) => member))}>`;
  }
  if (typeof value === 'boolean') return value ? 'T' : 'F';
  return value === null ? '~' : JSON.stringify(known(value));
}

export function innerTypes(type: Type): readonly Type[] {
  if ('element' in type) return [type.element];
  if (type.kind === 'tuple') return type.elements;
  return type.kind === 'object' ? [...type.attributes.values()] : [];
}

export function hasAny(type: Type): boolean {
  return type.kind === 'any' || innerTypes(type).some(hasAny);
}

/** The one type that values of all these types convert to, as for the two results of a conditional. */
export function unify(all: readonly Type[]): Type {
  const types = [...new Set(all)].filter(({ kind }) => kind !== 'any');
  const [first = ANY] = types;
  if (types.length <= 1) return first;
  const kinds = new Set(types.map(({ kind }) => kind));
  const only = (...allowed: Type['kind'][]): boolean => [...kinds].every((kind) => allowed.includes(kind));
  const element = (): Type => unify(types.flatMap(innerTypes));

  if (only('string', 'number', 'bool')) {
    if (kinds.size === 1) return first;
    return kinds.has('string') ? { kind: 'string' } : invalid();
  }
  if (only('object', 'map')) {
    const objects = types.filter((type) => type.kind === 'object');
    const names = [...(objects[0]?.attributes.keys() ?? [])];
    const alike = objects.every(
      ({ attributes }) => attributes.size === names.length && names.every((name) => attributes.has(name)),
    );
    if (kinds.has('map') || !alike) return { kind: 'map', element: element() };
    const across = (name: string): Type =>
      unify(objects.map(({ attributes }) => attributes.get(name) ?? ANY));
    return { kind: 'object', attributes: new Map(names.map((name) => [name, across(name)])) };
  }
  if (!only('tuple', 'list', 'set')) invalid();
  const rows = types.map(innerTypes);
  if (only('tuple') && rows.every(({ length }) => length === rows[0]?.length))
    return {
      kind: 'tuple',
      elements: innerTypes(first).map((_, at) => unify(rows.map((row) => row[at] ?? ANY))),
    };
  const merged = kinds.has('set') ? recover(INVALID, element, undecided) : element();
  if (!kinds.has('set')) return { kind: 'list', element: merged };
  // If a set is among the types, Terraform picks one type instead of merging them. Only the simple cases are modelled here.
  const collections = types.filter(({ kind }) => kind !== 'tuple');
  if (!kinds.has('list')) return { kind: 'set', element: unify(collections.flatMap(innerTypes)) };
  const areAlike = collections.every((type) =>
    isDeepStrictEqual(innerTypes(type), innerTypes(collections[0] ?? ANY)),
  );
  return (areAlike && collections.find(({ kind }) => kind === 'list')) || undecided();
}

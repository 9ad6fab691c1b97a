import { chunks, groupBy } from '../../../model/collections.js';
import {
  asBoolean,
  asInteger,
  asMapping,
  asSequence,
  asText,
  convert,
  listOf,
  setKey,
  setOf,
  unify,
} from '../convert.js';
import { invalid, INVALID, recover, undecided } from '../interruptions.js';
import { equals } from '../operators.js';
import {
  ANY,
  compareBytes,
  Mapping,
  Namespace,
  plain,
  Sequence,
  sortedMembers,
  typeOf,
  Unknown,
  unknownIn,
  withUnknownType,
  type Evaluated,
  type Type,
} from '../value.js';
import { itemsOfTextList, textList, type Functions, type Implementation } from './define.js';
import { graphemes } from './strings.js';

/** A list or tuple. */
function asOrdered(value: Evaluated): Sequence {
  const sequence = asSequence(value);
  return sequence.isSet ? invalid() : sequence;
}

function asList(value: Evaluated): Sequence {
  return asSequence(convert(asSequence(value), { kind: 'list', element: ANY }));
}

function elementOf({ type }: Sequence | Mapping): Type | undefined {
  return 'element' in type ? type.element : undefined;
}

/** A list if the source is a list, set or map, and else a tuple. */
function like(source: Sequence | Mapping, items: readonly Evaluated[]): Sequence {
  const element = elementOf(source);
  if (element) return new Sequence(items, { kind: 'list', element });
  return new Sequence(items, source.type.kind === 'any' ? ANY : undefined);
}

function flatten(items: readonly Evaluated[]): Evaluated[] {
  return items.flatMap((item) => {
    // An unknown item may be a list itself.
    if (item instanceof Unknown && (!(item instanceof Namespace) || item.mayLackMembers)) undecided();
    return item instanceof Sequence ? flatten(item.items) : [item];
  });
}

function indexOf({ items }: Sequence, wanted: Evaluated): number {
  return items.findIndex((item) => equals(item, wanted) ?? undecided());
}

function onSets(keep: (inFirst: boolean, inOthers: boolean[]) => boolean): Implementation {
  return (first, ...others) => {
    const lists = [first, ...others].map(asList);
    const element = unify(lists.map((list) => elementOf(list) ?? ANY));
    const sets = lists.map(
      ({ items }) => new Map(items.map((item) => convert(item, element)).map((item) => [setKey(item), item])),
    );
    const kept = sets
      .flatMap((set) => [...set])
      .filter(([key]) => {
        const [inFirst = false, ...inOthers] = sets.map((set) => set.has(key));
        return keep(inFirst, inOthers);
      });
    return setOf(
      kept.map(([, item]) => item),
      element,
    );
  };
}

function truths(list: Evaluated): boolean[] {
  return asSequence(list).items.map((item) => item !== null && asBoolean(item));
}

export const COLLECTION_FUNCTIONS: Functions = {
  alltrue: (list) => truths(list).every(Boolean),
  anytrue: (list) => truths(list).some(Boolean),
  chunklist(value, size) {
    const [list, length] = [asList(value), asInteger(size)];
    if (length < 0) invalid();
    const parts = length === 0 && list.items.length > 0 ? [list.items] : chunks(list.items, length || 1);
    return listOf(
      parts.map((part) => like(list, part)),
      list.type,
    );
  },
  coalesce(...operands) {
    const type = unify(operands.map(typeOf));
    const first = operands.find((operand) => operand !== null && plain(operand) !== '') ?? invalid();
    if (first instanceof Unknown && operands.at(-1) !== first) undecided();
    const converted = convert(first, type);
    return operands.some((operand) => operand instanceof Unknown) ? withUnknownType(converted) : converted;
  },
  coalescelist(...lists) {
    const first = lists.find((list) => list !== null && asOrdered(list).items.length > 0) ?? invalid();
    return lists.every((list) => list instanceof Sequence && !list.isSet) || lists.some(unknownIn)
      ? first
      : undecided();
  },
  compact: (list) => textList(itemsOfTextList(list).filter((item) => item !== null && asText(item) !== '')),
  concat(first, ...others) {
    const lists = [first, ...others].map(asOrdered);
    const items = lists.flatMap((list) => list.items);
    if (lists.some(({ type }) => type.kind === 'tuple')) return new Sequence(items);
    if (lists.some(({ type }) => type.kind === 'any')) return new Sequence(items, ANY);
    return recover(INVALID, () => convert(new Sequence(items), unify(lists.map(typeOf))), undecided);
  },
  contains: (list, value) => (value === null ? undecided() : indexOf(asSequence(list), value) >= 0),
  distinct(value) {
    const list = asList(value);
    return like(list, [...new Map(list.items.map((item) => [setKey(item), item])).values()]);
  },
  element(list, position) {
    const [{ items }, index] = [asOrdered(list), asInteger(position)];
    // Terraform took a negative index only from 1.10 on.
    return items.length === 0 ? invalid() : (items.at(index % items.length) ?? null);
  },
  flatten: (list) => new Sequence(flatten(asSequence(list).items)),
  index(list, value) {
    const index = value === null ? undecided() : indexOf(asOrdered(list), value);
    return index < 0 ? invalid() : index;
  },
  keys(value) {
    const map = asMapping(value);
    const keys = sortedMembers(map).map(([key]) => key);
    return map.type.kind === 'map' ? textList(keys) : like(map, keys);
  },
  length(value) {
    if (value instanceof Mapping) return value.members.size;
    const text = plain(value);
    return typeof text === 'string' ? graphemes(text).length : asSequence(value).items.length;
  },
  lookup(value, key, ...fallback) {
    const name = asText(key);
    if (value instanceof Namespace && !value.mayLackMembers) return value.get(name);
    const map = asMapping(value);
    const [otherwise] = fallback.map((item) => convert(item, elementOf(map) ?? ANY));
    if (map.members.has(name)) return map.members.get(name) ?? null;
    return otherwise === undefined ? invalid() : otherwise;
  },
  matchkeys(values, keys, wanted) {
    const [list, { items }, searched] = [
      asList(values),
      textList(itemsOfTextList(keys)),
      textList(itemsOfTextList(wanted)),
    ];
    if (items.length !== list.items.length) invalid();
    return like(
      list,
      list.items.filter((_, index) => indexOf(searched, items[index] ?? null) >= 0),
    );
  },
  merge(...operands) {
    const maps = operands.filter((operand) => operand !== null).map(asMapping);
    const members = new Map(maps.flatMap((map) => [...map.members]));
    const isObject = maps.some(({ type }) => type.kind === 'object');
    if (isObject) return new Mapping(members);
    // The result is a map only if all operands have one type, and the type of a null operand is not known here.
    return new Mapping(members, maps.length === 1 && operands.length === 1 ? maps[0]?.type : ANY);
  },
  one(list) {
    const { items } = asSequence(list);
    return items.length > 1 ? invalid() : (items[0] ?? null);
  },
  reverse(value) {
    const list = asSequence(value);
    return like(list, list.items.toReversed());
  },
  setintersection: onSets((inFirst, inOthers) => inFirst && inOthers.every(Boolean)),
  setproduct(first, second, ...others) {
    const lists = [first, second, ...others].map(asList);
    const count = lists.reduce((product, { items }) => product * items.length, 1);
    this.budget.allow(count * lists.length);
    let rows: Evaluated[][] = count === 0 ? [] : [[]];
    for (const { items } of lists) rows = rows.flatMap((row) => items.map((item) => [...row, item]));
    const element: Type = { kind: 'tuple', elements: lists.map((list) => elementOf(list) ?? ANY) };
    const product = new Sequence(
      rows.map((row) => new Sequence(row, element)),
      { kind: 'list', element },
    );
    this.budget.allow(product.size);
    return [first, second, ...others].some((list) => asSequence(list).isSet)
      ? setOf(product.items, element)
      : product;
  },
  setsubtract(first, second) {
    return onSets((inFirst, [inSecond]) => inFirst && !inSecond).call(this, first, second);
  },
  setunion: onSets(() => true),
  slice(value, from, to) {
    const [list, start, end] = [asOrdered(value), asInteger(from), asInteger(to)];
    return start < 0 || start > end || end > list.items.length
      ? invalid()
      : like(list, list.items.slice(start, end));
  },
  sort: (list) => textList(itemsOfTextList(list).map(asText).sort(compareBytes)),
  transpose(value) {
    const pairs = sortedMembers(asMapping(value)).flatMap(([key, list]) =>
      itemsOfTextList(list).map((item) => ({ key, item: asText(item) })),
    );
    const groups = [...groupBy(pairs, ({ item }) => item)];
    const members = new Map(groups.map(([item, group]) => [item, textList(group.map(({ key }) => key))]));
    return new Mapping(members, { kind: 'map', element: textList([]).type });
  },
  values(value) {
    const map = asMapping(value);
    return like(
      map,
      sortedMembers(map).map(([, member]) => member),
    );
  },
  zipmap(keys, values) {
    const [names, list] = [itemsOfTextList(keys).map(asText), asOrdered(values)];
    if (names.length !== list.items.length) invalid();
    const element = elementOf(list);
    const type = list.type.kind === 'any' ? ANY : element && ({ kind: 'map', element } as const);
    return new Mapping(new Map(names.map((name, index) => [name, list.items[index] ?? null])), type);
  },
};

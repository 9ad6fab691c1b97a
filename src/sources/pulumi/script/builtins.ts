// What the tracer knows of JavaScript's own functions and of Pulumi's SDK.
import type { Position } from '../../../model/block.js';
import type { StackConfig } from '../config.js';
import { fragmentsOf, joined } from '../templates.js';
import {
  computed,
  isNullish,
  literal,
  memberAt,
  required,
  stringIn,
  type TracedCollection,
  type Traced,
  type Untraced,
} from '../traced.js';
import { isOwn, merge, ownObject, tracedList } from './objects.js';

type BuiltinFunction = (args: readonly Traced[], at: Position) => Traced;

/** A function, or a name from outside the program such as `@pulumi/aws.autoscaling.Schedule`. */
interface Opaque extends Untraced {
  readonly call?: BuiltinFunction;
  readonly external?: string;
}

export function callable(at: Position, call: BuiltinFunction): Opaque {
  return { ...computed(at), call };
}

export function external(at: Position, name: string): Opaque {
  return { ...computed(at), external: name };
}

export function opaque(value: Traced | undefined): Partial<Opaque> {
  return value?.type === 'untraced' ? value : {};
}

/** If the list is not fully known, one untraced item stands for the rest. */
export function itemsOf(list: Traced): Traced[] {
  if (list.type !== 'collection') return [list.type === 'untraced' ? list : computed(list.at)];
  return [...list.members.values(), ...(list.rest ? [list.rest] : [])];
}

/** Whether the value is truthy. `undefined` if that is not known. */
export function truthOf(value: Traced): boolean | undefined {
  return value.type === 'untraced' ? undefined : value.type === 'collection' || Boolean(value.value);
}

export function operate(operator: string, left: Traced, right: Traced, at: Position): Traced {
  if (left.type !== 'literal' || right.type !== 'literal') return computed(at);
  if (operator === '+' && [left, right].some(({ value }) => typeof value === 'string'))
    return joined(at, [left, right].map(fragmentsOf));
  if (!/^[=!]==?$/.test(operator)) return computed(at);
  const isEqual = operator.length === 2 && isNullish(left) ? isNullish(right) : left.value === right.value;
  return literal(at, isEqual === operator.startsWith('='));
}

export function invoke(callee: Traced | undefined, args: readonly Traced[], at: Position): Traced {
  const { call } = opaque(callee);
  if (call) return call(args, at);
  // A callback may create resources, as that of `apply` does.
  for (const arg of args) opaque(arg).call?.(Array<Traced>(3).fill(computed(at)), at);
  return computed(at);
}

function listMethod(list: TracedCollection, name: string): BuiltinFunction | undefined {
  if (name === 'push' && isOwn(list))
    return (added, at) => {
      for (const item of added) list.members.set(String(list.members.size), item);
      return computed(at);
    };
  const items = itemsOf(list);
  const each = ([callback]: readonly Traced[], at: Position): Traced[] =>
    items.map((item, index) => invoke(callback, [item, literal(at, index)], at));
  const methods: Partial<Record<string, BuiltinFunction>> = {
    map: (args, at) => tracedList(at, each(args, at)),
    forEach: (args, at) => tracedList(at, each(args, at)),
    flatMap: (args, at) =>
      tracedList(
        at,
        each(args, at).flatMap((one) => (one.type === 'collection' && one.isList ? itemsOf(one) : one)),
      ),
    filter: (args, at) => {
      const truths = each(args, at).map(truthOf);
      return tracedList(
        at,
        items.filter((_, index) => truths[index] !== false),
      );
    },
    concat: (args, at) => tracedList(at, [...items, ...args.flatMap(itemsOf)]),
    entries: (_, at) =>
      tracedList(
        at,
        items.map((item, index) => tracedList(at, [literal(at, index), item])),
      ),
  };
  return methods[name];
}

export function propertyOf(owner: Traced, key: string, at: Position): Traced {
  const name = opaque(owner).external;
  if (name !== undefined) return external(at, `${name}.${key}`);
  if (owner.type !== 'collection' || !owner.isList || /^\d+$/.test(key)) return memberAt(owner, key);
  const method = listMethod(owner, key);
  return method ? callable(at, method) : computed(at);
}

export function keysOf(owner: Traced, at: Position): Traced[] {
  if (owner.type !== 'collection') return itemsOf(owner);
  return [
    ...Array.from(owner.members.keys(), (key) => literal(at, key)),
    ...(owner.rest ? [owner.rest] : []),
  ];
}

function configObject(config: StackConfig, namespace: Traced | undefined, at: Position): Traced {
  if (namespace && namespace.type !== 'literal') return computed(at);
  const prefix = namespace && !isNullish(namespace) ? `${stringIn(namespace)}:` : '';
  const methods = ['get', 'require'].flatMap((verb) =>
    ['', 'Number', 'Boolean', 'Object'].map((type): [string, Traced] => [
      verb + type,
      callable(at, ([key], where) => {
        if (key?.type !== 'literal') return computed(where);
        const found = config.get(prefix + stringIn(key));
        const value =
          found.type === 'literal' && type === 'Boolean' && !isNullish(found)
            ? { ...found, value: String(found.value) === 'true' }
            : found;
        return verb === 'require' ? required(value) : value;
      }),
    ]),
  );
  return { type: 'collection', at, members: new Map(methods), rest: computed(at) };
}

/** The known functions by full name, such as `Object.keys` or `@pulumi/pulumi.getStack`. */
export function builtinsOf(config: StackConfig): ReadonlyMap<string, BuiltinFunction> {
  const withFirst =
    (make: (first: Traced, at: Position) => Traced): BuiltinFunction =>
    ([first], at) =>
      first ? make(first, at) : computed(at);
  const same = withFirst((first) => first);
  const entries = withFirst((owner, at) => {
    const items = itemsOf(owner);
    return tracedList(
      at,
      keysOf(owner, at).map((key, index) => tracedList(at, [key, items[index] ?? key])),
    );
  });
  const assign: BuiltinFunction = ([first, ...sources], at) => {
    const target = isOwn(first) ? first : ownObject({ at });
    for (const source of first && first !== target ? [first, ...sources] : sources) merge(target, source);
    return target;
  };
  return new Map<string, BuiltinFunction>([
    ['Object.assign', assign],
    ['Object.entries', entries],
    ['Object.keys', withFirst((owner, at) => tracedList(at, keysOf(owner, at)))],
    ['Object.values', withFirst((owner, at) => tracedList(at, itemsOf(owner)))],
    ...['Object.freeze', 'Number', 'String', 'parseInt', '@pulumi/pulumi.output'].map(
      (name) => [name, same] as const,
    ),
    ['@pulumi/pulumi.getStack', (_, at) => literal(at, config.stack)],
    ['@pulumi/pulumi.getProject', (_, at) => literal(at, config.project)],
    ['@pulumi/pulumi.Config', ([namespace], at) => configObject(config, namespace, at)],
  ]);
}

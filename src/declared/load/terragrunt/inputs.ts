// Merges the `inputs` of a unit, its includes and its stack, and keeps each value's expression.
import { literal, type Expression } from '../../../hcl/tree.js';
import { Mapping, Sequence, toPrimitive, type Evaluated } from '../../evaluate/value.js';
import { callOf, memberIn, objectOf, unaliased, unknownFrom } from './closed.js';
import type { UnitReader } from './reading.js';

/** One file's `inputs`. */
export interface Layer {
  readonly inputs: Expression | undefined;
  /** How a stronger layer's value is merged over this layer's. For a stack, that depends on Terragrunt's version. */
  readonly strategy: 'shallow' | 'deep' | 'unknown';
}

export interface Inputs {
  /** The weakest first. */
  readonly byName: ReadonlyMap<string, Expression>;
  /** The objects whose keys are known, the weakest first. */
  readonly knownParts: readonly Expression[];
  /** The objects whose keys only Terragrunt knows, such as `dependency.vpc.outputs`. They may replace an input, or add one. */
  readonly unknownParts: readonly Expression[];
}

/** The objects that make up `inputs`, the weakest first. */
function partsOf(expression: Expression): Expression[] {
  const bare = unaliased(expression);
  const isMerge = bare.type === 'call' && bare.name === 'merge' && !bare.expandsLast;
  return isMerge ? bare.operands.flatMap(partsOf) : [expression];
}

function isPrimitive(value: Evaluated): boolean {
  return toPrimitive(value) !== undefined;
}

function itemsOf(list: Expression, { items }: Sequence): Expression[] {
  return items.map((_, index) => ({ type: 'index', of: list, key: literal(index) }));
}

/** A deep merge joins two lists, and merges the members of two maps. */
function blend(
  weak: Expression,
  strong: Expression,
  strategy: Layer['strategy'],
  reading: UnitReader,
): Expression {
  const [under, over] = [reading.valueOf(weak), reading.valueOf(strong)];
  if (strategy === 'shallow' || isPrimitive(under) || isPrimitive(over)) return strong;
  if (strategy === 'deep' && under instanceof Sequence && over instanceof Sequence)
    return { type: 'tuple', items: [...itemsOf(weak, under), ...itemsOf(strong, over)], at: strong.at };
  if (strategy !== 'deep' || !(under instanceof Mapping && over instanceof Mapping))
    return { ...unknownFrom(weak, strong), at: strong.at };
  const shared = [...over.members].flatMap(([key, member]) =>
    under.members.has(key) && !isPrimitive(member)
      ? [[key, blend(memberIn(weak, key), memberIn(strong, key), strategy, reading)] as const]
      : [],
  );
  return { ...callOf('merge', weak, strong, objectOf(shared)), at: strong.at };
}

/** `layers` has the weakest first. */
export function mergeInputs(layers: readonly Layer[], reading: UnitReader): Inputs {
  const partsByLayer = layers.map(({ inputs }) => (inputs ? partsOf(inputs) : []));
  const keysOf = (part: Expression): string[] | undefined => {
    const value = reading.valueOf(part);
    return value instanceof Mapping ? [...value.members.keys()] : value === null ? [] : undefined;
  };

  const inputOf = (name: string): Expression | undefined => {
    let strong: Expression | undefined;
    const unknownAbove: Expression[] = [];
    for (const [index, { strategy }] of [...layers.entries()].reverse()) {
      const parts = partsByLayer[index] ?? [];
      const last = parts.findLastIndex((part) => keysOf(part)?.includes(name));
      const unknown = parts.slice(last + 1).filter((part) => !keysOf(part));
      const part = parts[last];
      const own = part && { at: part.at, ...memberIn(part, name) };
      if (strong && own) strong = blend(own, strong, strategy, reading);
      if (strong && unknown.length > 0)
        strong = blend(callOf('merge', ...unknown), strong, strategy, reading);
      if (strong) continue;
      unknownAbove.push(...unknown);
      strong = own && unknownAbove.length > 0 ? { ...unknownFrom(own, ...unknownAbove), at: own.at } : own;
    }
    return strong;
  };

  const parts = partsByLayer.flat();
  const names = [...new Set(parts.flatMap((part) => keysOf(part) ?? []).reverse())].reverse();
  return {
    byName: new Map(
      names.flatMap((name) => {
        const input = inputOf(name);
        return input ? [[name, input] as const] : [];
      }),
    ),
    knownParts: parts.filter(keysOf),
    unknownParts: parts.filter((part) => !keysOf(part)),
  };
}

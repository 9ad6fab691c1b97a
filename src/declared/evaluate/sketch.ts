// The known parts of a partly unknown string. They are often enough to tell which API call a schedule makes.
import { computedPart } from '../../kinds/computed-parts.js';
import { Mapping, NameOf, plain, Sequence, Sketch, toText, Unknown, type Evaluated } from './value.js';

export function sketchOf(value: Evaluated): string {
  const bare = plain(value);
  return bare instanceof Sketch
    ? bare.text
    : (toText(bare) ?? computedPart(bare instanceof Unknown ? bare.formula : undefined));
}

function asData(value: Evaluated): unknown {
  // A call that takes a cluster's ARN takes its name as well.
  const bare = value instanceof NameOf ? value.name : value;
  if (bare instanceof Sequence) return bare.items.map(asData);
  if (bare instanceof Mapping)
    return Object.fromEntries(Array.from(bare.members, ([key, member]) => [key, asData(member)]));
  return bare instanceof Unknown ? sketchOf(bare) : bare;
}

/** The unknown result of an operation, with its sketch if it is a template or `jsonencode()`. */
export function sketched(result: Unknown, operation: string, operands: readonly Evaluated[]): Unknown {
  if (operation === 'a template') return new Sketch(result, operands.map(sketchOf).join(''));
  return operation === 'jsonencode()'
    ? new Sketch(result, JSON.stringify(asData(operands[0] ?? null)))
    : result;
}

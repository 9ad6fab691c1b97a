import { convert } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import type { Runtime } from '../names.js';
import { ANY, CLOCK, sizeOf, Unknown, type Evaluated, type Type } from '../value.js';
import { COLLECTION_FUNCTIONS } from './collections.js';
import type { Implementation } from './define.js';

function to(type: Type): Implementation {
  return (value) => (value instanceof Unknown ? undecided() : convert(value, type));
}

const FUNCTIONS = new Map(
  Object.entries<Implementation>({
    ...COLLECTION_FUNCTIONS,
    plantimestamp: () => new Unknown(CLOCK),
    timestamp: () => new Unknown(CLOCK),
    tobool: to({ kind: 'bool' }),
    tolist: to({ kind: 'list', element: ANY }),
    tomap: to({ kind: 'map', element: ANY }),
    tonumber: to({ kind: 'number' }),
    toset: to({ kind: 'set', element: ANY }),
    tostring: to({ kind: 'string' }),
  }),
);

/** These pick from a collection, and take no longer for a large one. */
const PICKING = new Set(['element', 'length', 'lookup', 'one']);

/** Throws INVALID or UNDECIDED, as it does for a function that is not known here. */
export function callFunction(name: string, operands: Evaluated[], runtime: Runtime): Evaluated {
  const implementation = FUNCTIONS.get(name) ?? undecided();
  if (operands.length < implementation.length) invalid();
  if (PICKING.has(name) && typeof operands[0] !== 'string') return implementation.apply(runtime, operands);

  const size = operands.reduce<number>((sum, operand) => sum + sizeOf(operand), 0);
  runtime.budget.allow(size);
  runtime.budget.spend(size);
  const result = implementation.apply(runtime, operands);
  runtime.budget.spend(sizeOf(result));
  return typeof result === 'string' ? result.normalize() : result;
}

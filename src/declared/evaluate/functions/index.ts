import { cached } from '../../../model/collections.js';
import { COSTS } from '../budget.js';
import { asText, convert } from '../convert.js';
import { invalid, undecided } from '../interruptions.js';
import type { Runtime } from '../names.js';
import { ANY, isCollection, sizeOf, Unknown, type Evaluated, type Type } from '../value.js';
import { COLLECTION_FUNCTIONS } from './collections.js';
import { STRING, textList, type Implementation } from './define.js';
import { ENCODING_FUNCTIONS } from './encodings.js';
import { FORMAT_FUNCTIONS } from './format.js';
import { NUMBER_FUNCTIONS } from './numbers.js';
import { PATTERN_FUNCTIONS } from './patterns.js';
import { STRING_FUNCTIONS } from './strings.js';
import { TIME_FUNCTIONS } from './times.js';

function to(type: Type): Implementation {
  // A null has no type here, but Terraform's null list is not its null string.
  const isUndecided = (value: Evaluated): boolean =>
    value instanceof Unknown || (value === null && 'element' in type);
  return (value) => (isUndecided(value) ? undecided() : convert(value, type));
}

export const FUNCTIONS = new Map(
  Object.entries<Implementation>({
    ...COLLECTION_FUNCTIONS,
    ...ENCODING_FUNCTIONS,
    ...FORMAT_FUNCTIONS,
    ...NUMBER_FUNCTIONS,
    ...PATTERN_FUNCTIONS,
    ...STRING_FUNCTIONS,
    ...TIME_FUNCTIONS,
    file(path) {
      return this.readFile?.(asText(path)) ?? undecided();
    },
    fileexists(path) {
      return this.readFile?.(asText(path)) === undefined ? undecided() : true;
    },
    fileset(dir, pattern) {
      const names = this.listFiles?.(asText(dir), asText(pattern)) ?? undecided();
      return convert(textList(names), { kind: 'set', element: STRING });
    },
    nonsensitive: (value) => value,
    sensitive: () => new Unknown('a value that is marked sensitive'),
    tobool: to({ kind: 'bool' }),
    tolist: to({ kind: 'list', element: ANY }),
    tomap: to({ kind: 'map', element: ANY }),
    tonumber: to({ kind: 'number' }),
    toset: to({ kind: 'set', element: ANY }),
    tostring: to({ kind: 'string' }),
    // Each call gives another value, so it has no formula.
    uuid: () => new Unknown('the result of uuid()'),
  }),
);

/** These functions take no longer on a large collection, so its size is not charged to the budget. */
const PICKING = new Set(['element', 'length', 'lookup', 'one']);

/** Cached, since every instance of a block may repeat one call, as in `keys(var.schedules)[count.index]`. */
const results = new WeakMap<object, Map<string, Evaluated>>();

/** The operands that the function looks inside, so that an unknown part of them may yet make it fail. */
export function inspectedBy(name: string, operands: readonly Evaluated[]): readonly Evaluated[] {
  if (name === 'merge') return [];
  return PICKING.has(name) || ['keys', 'values'].includes(name) ? operands.slice(1) : operands;
}

/** Throws INVALID or UNDECIDED. An unsupported function is UNDECIDED. */
export function callFunction(name: string, operands: Evaluated[], runtime: Runtime): Evaluated {
  const implementation = FUNCTIONS.get(name) ?? undecided();
  if (operands.length < implementation.length) invalid();
  if (PICKING.has(name) && typeof operands[0] !== 'string') return implementation.apply(runtime, operands);

  const compute = (): Evaluated => {
    const { budget } = runtime;
    const size = operands.reduce<number>((sum, operand) => sum + sizeOf(operand), 0);
    budget.allow(size);
    budget.spend(size);
    const result = implementation.apply(runtime, operands);
    budget.spend(sizeOf(result) + (isCollection(result) ? COSTS.collection * result.collections : 0));
    return typeof result === 'string' ? result.normalize() : result;
  };
  const [only = null, ...others] = operands;
  if (!isCollection(only) || others.length > 0) return compute();
  return cached(
    cached(results, only, () => new Map<string, Evaluated>()),
    name,
    compute,
  );
}

import {
  entriesOf,
  FROM_CLOCK,
  toBoolean,
  toNumber,
  toPrimitive,
  toSet,
  toText,
  type Evaluated,
} from './value.js';

type Implementation = (...operands: Evaluated[]) => Evaluated;

function numeric(operate: (left: number, right: number) => Evaluated): Implementation {
  return (...operands) => {
    const [left, right] = operands.map(toNumber);
    return left === undefined || right === undefined ? undefined : operate(left, right);
  };
}

/** `&&` and `||`: one operand can settle the result while the other is unknown. */
function logical(decisive: boolean): Implementation {
  return (...operands) => {
    const values = operands.map(toBoolean);
    if (values.includes(decisive)) return decisive;
    return values.includes(undefined) ? undefined : !decisive;
  };
}

function not(value: Evaluated): boolean | undefined {
  const truth = toBoolean(value);
  return truth === undefined ? undefined : !truth;
}

function equals(...operands: Evaluated[]): boolean | undefined {
  if (operands.includes(null) && operands.some((operand) => entriesOf(operand))) return false;
  const [left, right] = operands.map(toPrimitive);
  if (left === undefined || right === undefined) return undefined;
  // Terraform 0.11 converted operands of different types, and later versions do not.
  return left === null || right === null || typeof left === typeof right ? left === right : undefined;
}

const subtract = numeric((left, right) => left - right);

export const OPERATORS: ReadonlyMap<string, Implementation> = new Map(
  Object.entries<Implementation>({
    '!': not,
    '&&': logical(false),
    '||': logical(true),
    '==': equals,
    '!=': (left, right) => not(equals(left, right)),
    '<': numeric((left, right) => left < right),
    '<=': numeric((left, right) => left <= right),
    '>': numeric((left, right) => left > right),
    '>=': numeric((left, right) => left >= right),
    '+': numeric((left, right) => left + right),
    '*': numeric((left, right) => left * right),
    '-': (...operands) => (operands.length === 1 ? subtract(0, ...operands) : subtract(...operands)),
  }),
);

/** The functions that commonly stand between a literal and an argument. Any other gives an unknown value. */
export const FUNCTIONS: ReadonlyMap<string, Implementation> = new Map(
  Object.entries<Implementation>({
    coalesce: (...operands) => operands.find((operand) => operand !== null && toPrimitive(operand) !== ''),
    length: (collection) => entriesOf(collection)?.length,
    lookup: (map, key, fallback) => {
      const name = toText(key);
      if (!(map instanceof Map) || name === undefined) return undefined;
      return map.has(name) ? map.get(name) : fallback;
    },
    merge: (...maps) =>
      maps.every((map) => map instanceof Map) ? new Map(maps.flatMap((map) => [...map])) : undefined,
    plantimestamp: () => FROM_CLOCK,
    timestamp: () => FROM_CLOCK,
    tonumber: (value) => (value === null ? null : toNumber(value)),
    toset: toSet,
    tostring: (value) => (value === null ? null : toText(value)),
  }),
);

import type { Expression, ForExpression } from '../syntax/tree.js';
import { FUNCTIONS, OPERATORS } from './functions.js';
import { entriesOf, FROM_CLOCK, memberOf, toBoolean, toText, type Evaluated } from './value.js';

/** Gives the value of a bare name, such as `var` or `each`. */
export type Names = (name: string) => Evaluated;

export const NO_NAMES: Names = () => undefined;

export function evaluate(expression: Expression | undefined, names: Names): Evaluated {
  const valueOf = (operand: Expression): Evaluated => evaluate(operand, names);
  switch (expression?.type) {
    case 'literal':
      return expression.value;
    case 'name':
      return names(expression.name);
    case 'template': {
      const parts = expression.parts.map(valueOf);
      // A lone interpolation keeps its type, and may be null.
      if (parts.length === 1) return parts[0];
      const texts = parts.map(toText);
      return texts.includes(undefined) ? unknownFrom(parts) : texts.join('');
    }
    case 'tuple':
      return expression.items.map(valueOf);
    case 'object':
      return toMap(expression.entries.map(([key, value]) => [valueOf(key), valueOf(value)]));
    case 'attribute':
      return memberOf(valueOf(expression.of), expression.name);
    case 'index':
      return memberOf(valueOf(expression.of), valueOf(expression.key));
    case 'operation':
      return OPERATORS.get(expression.operator)?.(...expression.operands.map(valueOf));
    case 'call': {
      if (expression.name === 'try') {
        const first = expression.operands.find((operand) => !isAbsent(operand, names));
        return evaluate(first, names);
      }
      const operands = expression.operands.map(valueOf);
      const implementation = FUNCTIONS.get(expression.name);
      return implementation ? implementation(...operands) : unknownFrom(operands);
    }
    case 'conditional': {
      const test = toBoolean(valueOf(expression.test));
      return test === undefined ? undefined : valueOf(test ? expression.yes : expression.no);
    }
    case 'for':
      return evaluateFor(expression, names);
    default:
      return undefined;
  }
}

function unknownFrom(parts: readonly Evaluated[]): Evaluated {
  return parts.includes(FROM_CLOCK) ? FROM_CLOCK : undefined;
}

function toMap(entries: readonly (readonly [Evaluated, Evaluated])[]): Evaluated {
  const map = new Map<string, Evaluated>();
  for (const [key, value] of entries) {
    const name = toText(key);
    if (name === undefined) return undefined;
    map.set(name, value);
  }
  return map;
}

/** Whether an expression surely fails, by asking for a key that is not there. */
function isAbsent(expression: Expression, names: Names): boolean {
  if (expression.type !== 'attribute' && expression.type !== 'index') return false;
  const container = evaluate(expression.of, names);
  if (container === undefined) return isAbsent(expression.of, names);
  const key = expression.type === 'index' ? toText(evaluate(expression.key, names)) : expression.name;
  return container === null || (container instanceof Map && key !== undefined && !container.has(key));
}

function evaluateFor(expression: ForExpression, outer: Names): Evaluated {
  const entries = entriesOf(evaluate(expression.collection, outer));
  if (!entries) return undefined;

  const results: [Evaluated, Evaluated][] = [];
  for (const [key, value] of entries) {
    const names: Names = (name) => {
      if (name === expression.valueName) return value;
      return name === expression.keyName ? key : outer(name);
    };
    const kept = expression.condition ? toBoolean(evaluate(expression.condition, names)) : true;
    if (kept === undefined) return undefined;
    if (kept)
      results.push([expression.key && evaluate(expression.key, names), evaluate(expression.value, names)]);
  }
  return expression.key ? toMap(results) : results.map(([, value]) => value);
}

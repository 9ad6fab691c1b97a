import { expressionOf, literalOf, spell, type Body, type Expression } from '../syntax/tree.js';
import { evaluate, NO_NAMES } from './expression.js';
import { FROM_CLOCK, NameOf, toBoolean, toNumber, toSet, toText, type Evaluated } from './value.js';

/** Reports must not show a sensitive variable or output, nor anything made from one. */
export function isSensitive(block: Body): boolean {
  const sensitive = expressionOf(block, 'sensitive');
  return sensitive !== undefined && toBoolean(evaluate(sensitive, NO_NAMES)) !== false;
}

/** The value of a `variable` block, given what its caller passes, if anything. */
export function variableValue(variable: Body, passed: { readonly value: Evaluated } | null): Evaluated {
  if (isSensitive(variable)) return undefined;
  const refusesNull = toBoolean(literalOf(variable, 'nullable')) === false;
  const usesDefault = !passed || (passed.value === null && refusesNull);
  const value = usesDefault ? evaluate(expressionOf(variable, 'default'), NO_NAMES) : passed.value;
  return conform(value, expressionOf(variable, 'type'));
}

/** Converts a value to a type constraint, which can also fill in and drop an object's attributes. */
function conform(value: Evaluated, type: Expression | undefined): Evaluated {
  if (value === undefined || value === null || value === FROM_CLOCK || !type) return value;
  if (type.type === 'template') return conform(value, type.parts[0]);

  const inner = type.type === 'call' ? type.operands[0] : undefined;
  switch (type.type === 'call' ? type.name : spell(type)) {
    case 'any':
      return value;
    case 'string':
      return value instanceof NameOf ? value : toText(value);
    case 'number':
      return toNumber(value);
    case 'bool':
      return toBoolean(value);
    case 'set':
      return toSet(value);
    case 'list':
      return Array.isArray(value) ? value.map((item) => conform(item, inner)) : undefined;
    case 'map':
      if (!(value instanceof Map)) return undefined;
      return new Map([...value].map(([key, item]) => [key, conform(item, inner)]));
    case 'object':
      if (!(value instanceof Map) || inner?.type !== 'object') return undefined;
      return new Map(
        inner.entries.map(([key, attributeType]) => {
          const name = spell(key) ?? '';
          return [name, conformAttribute(value.has(name) ? value.get(name) : null, attributeType)];
        }),
      );
    default:
      return undefined;
  }
}

function conformAttribute(value: Evaluated, type: Expression): Evaluated {
  if (type.type !== 'call' || type.name !== 'optional') return conform(value, type);
  const [inner, fallback] = type.operands;
  return conform(value === null && fallback ? evaluate(fallback, NO_NAMES) : value, inner);
}

import { expressionOf, literalOf, spell, type Body, type Expression } from '../../hcl/tree.js';
import { COSTS } from './budget.js';
import { convert } from './convert.js';
import { evaluate, orUnknown } from './expression.js';
import { undecided } from './interruptions.js';
import { noNames, type Names, type Runtime } from './names.js';
import { ANY, isCollection, sizeOf, toBoolean, Unknown, type Evaluated, type Type } from './value.js';

/** Reports must not show a sensitive variable or output, nor anything made from one. */
export function isSensitive(block: Body): boolean {
  const sensitive = expressionOf(block, 'sensitive');
  return sensitive !== undefined && toBoolean(evaluate(sensitive, noNames())) !== false;
}

/** The value of a `variable` block, given what its caller passes, if anything. */
export function variableValue(
  name: string,
  variable: Body,
  passed: Evaluated | undefined,
  runtime: Runtime,
): Evaluated {
  if (isSensitive(variable)) return new Unknown(`the sensitive var.${name}`);
  const names = noNames(runtime);
  const refusesNull = toBoolean(literalOf(variable, 'nullable')) === false;
  const fallback = expressionOf(variable, 'default');
  const byDefault = (): Evaluated => (fallback ? evaluate(fallback, names) : new Unknown(`var.${name}`));
  const value = passed === undefined || (passed === null && refusesNull) ? byDefault() : passed;

  const type = expressionOf(variable, 'type');
  if (!type || value instanceof Unknown) return value;
  const { budget } = runtime;
  return orUnknown(() =>
    budget.nested(() => {
      const constraint = readType(type, names);
      const converted = convert(value, constraint);
      // `optional()` defaults can make the converted value larger than the original.
      budget.spend(
        sizeOf(converted) / 8 + (isCollection(converted) ? COSTS.collection * converted.collections : 0),
      );
      return converted;
    }),
  );
}

/** Reads a type constraint, also in the quoted form of JSON and Terraform 0.11. */
function readType(expression: Expression | undefined, names: Names): Type {
  if (expression?.type === 'template') return readType(expression.parts[0], names);
  const [inner] = expression?.type === 'call' ? expression.operands : [];
  const kind = expression?.type === 'call' ? expression.name : spell(expression);
  switch (kind) {
    case 'any':
    case 'string':
    case 'number':
    case 'bool':
      return { kind };
    case 'list':
    case 'set':
    case 'map':
      return { kind, element: inner ? readType(inner, names) : ANY };
    case 'tuple':
      if (inner?.type !== 'tuple') return undecided();
      return { kind, elements: inner.items.map((item) => readType(item, names)) };
    case 'object':
      return inner?.type === 'object' ? readObjectType(inner.entries, names) : undecided();
    default:
      return undecided();
  }
}

function readObjectType(entries: readonly (readonly [Expression, Expression])[], names: Names): Type {
  const attributes = new Map<string, Type>();
  const defaults = new Map<string, Evaluated>();
  for (const [key, written] of entries) {
    const name = spell(key) ?? undecided();
    const isOptional = written.type === 'call' && written.name === 'optional';
    const [type, fallback] = isOptional ? written.operands : [written];
    attributes.set(name, readType(type, names));
    if (isOptional) defaults.set(name, fallback ? evaluate(fallback, names) : null);
  }
  return { kind: 'object', attributes, defaults };
}

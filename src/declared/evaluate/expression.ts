import { SPLAT_ITEM, spell, type Expression, type ExpressionOf } from '../../hcl/tree.js';
import { groupBy } from '../../model/collections.js';
import { COSTS } from './budget.js';
import { asBoolean, asSequence, asText, convert, hasAny, listOf, unify } from './convert.js';
import { callFunction, inspectedBy } from './functions/index.js';
import { invalid, INVALID, OVER_BUDGET, recover, undecided, UNDECIDED } from './interruptions.js';
import { withName, type Names } from './names.js';
import { Approximation, BINARY_OPERATORS, UNARY_OPERATORS } from './operators.js';
import { sketched } from './sketch.js';
import { openTemplate } from './template-file.js';
import {
  ANY,
  entriesOf,
  formulaOf,
  hasUnknownType,
  isFromClock,
  Mapping,
  memberOf,
  NameOf,
  Namespace,
  plain,
  Sequence,
  sizeOf,
  toBoolean,
  toNumber,
  typeOf,
  Unknown,
  unknownIn,
  unknownResult,
  withUnknownType,
  type Evaluated,
} from './value.js';

/** Never throws: whatever cannot be worked out is unknown. */
export function evaluate(expression: Expression, names: Names): Evaluated {
  return orUnknown(() => valueOf(expression, names));
}

/** Turns an interruption into an unknown value. */
export function orUnknown(compute: () => Evaluated): Evaluated {
  try {
    return compute();
  } catch (error) {
    if (error === INVALID) return new Unknown('an expression that Terraform would refuse');
    if (error === UNDECIDED) return new Unknown('a conversion that schedfix does not make');
    if (error === OVER_BUDGET) return new Unknown('more work than schedfix allows itself');
    throw error;
  }
}

/** Whether Terraform surely reports an error for the expression, so that try() goes on to the next. */
export function fails(expression: Expression, names: Names): boolean {
  return orUnknown(() => attempt(expression, names) === undefined) === true;
}

function valueOf(expression: Expression, names: Names): Evaluated {
  if (expression.type === 'literal') {
    const { value } = expression;
    return typeof value === 'string' ? value.normalize() : value;
  }
  const { budget } = names.runtime;
  const value = budget.nested(() => compute(expression, names));
  budget.allow(sizeOf(value));
  return value;
}

function compute(expression: Exclude<Expression, { type: 'literal' }>, names: Names): Evaluated {
  const valuesOf = (operands: readonly Expression[]): Evaluated[] =>
    operands.map((operand) => valueOf(operand, names));
  switch (expression.type) {
    case 'name':
      return names.get(expression.name);
    case 'template': {
      const parts = valuesOf(expression.parts);
      // A lone interpolation keeps its type, and may be null.
      if (parts.length === 1) return parts[0] ?? null;
      const size = parts.reduce<number>((sum, part) => sum + sizeOf(part), 0);
      names.runtime.budget.allow(size);
      names.runtime.budget.spend(size / 8);
      return apply('a template', parts, names, () => parts.map(asText).join('').normalize());
    }
    case 'tuple':
      return toSequence(valuesOf(expression.items), names);
    case 'object':
      return toMapping(
        expression.entries.map(([key, value]) => [valueOf(key, names), valueOf(value, names)]),
        names,
      );
    case 'attribute': {
      const of = valueOf(expression.of, names);
      return of instanceof Sequence ? invalid() : select(of, expression.name, names);
    }
    case 'index':
      return select(valueOf(expression.of, names), valueOf(expression.key, names), names);
    case 'splat':
      return splat(expression, names);
    case 'operation':
      return operate(expression, names);
    case 'call':
      return call(expression, names);
    case 'conditional':
      return choose(expression, names);
    case 'for':
      return comprehend(expression, names);
    case 'opaque':
      return doubt(new Unknown('syntax that schedfix does not evaluate'), names);
  }
}

function doubt(unknown: Unknown, names: Names): Unknown {
  names.onDoubt?.(unknown);
  return unknown;
}

function apply(operation: string, operands: Evaluated[], names: Names, carryOut: () => Evaluated): Evaluated {
  return recover(UNDECIDED, carryOut, () => {
    names.runtime.budget.spend(
      operands.reduce<number>((sum, operand) => sum + sizeOf(operand), COSTS.interruption),
    );
    return doubt(sketched(unknownResult(operation, operands), operation, operands), names);
  });
}

function toSequence(items: Evaluated[], { runtime }: Names): Sequence {
  runtime.budget.spend(COSTS.collection + items.length);
  return new Sequence(items);
}

function toMapping(entries: [Evaluated, Evaluated][], names: Names): Evaluated {
  names.runtime.budget.spend(COSTS.collection + COSTS.member * entries.length);
  const build = (): Mapping => new Mapping(new Map(entries.map(([key, value]) => [asText(key), value])));
  return apply('an object', entries.flat(), names, build);
}

function select(of: Evaluated, key: Evaluated, names: Names): Evaluated {
  const member = memberOf(of, key);
  if (member !== undefined) {
    // If a block's instances are unknown, the requested instance is assumed to exist.
    if (of instanceof Namespace && of.mayLackMembers) doubt(of, names);
    return member;
  }
  if (of === null) invalid();
  return apply('an index', [of, key], names, () => {
    if (plain(of) instanceof Unknown || unknownIn(key)) undecided();
    return of instanceof Sequence && toNumber(key) === undefined ? undecided() : invalid();
  });
}

function splat({ of, each }: ExpressionOf<'splat'>, names: Names): Evaluated {
  const source = valueOf(of, names);
  if (source === null) {
    // Terraform refuses a null that is meant to be a list.
    doubt(new Unknown('the type of a null'), names);
    return new Sequence([], ANY);
  }
  const isOneBlock = source instanceof Namespace && !source.mayLackMembers;
  if (source instanceof Unknown && !isOneBlock)
    return doubt(unknownResult(`a splat`, [source, spell(each) ?? new Unknown(source.cause)]), names);
  const items = (source instanceof Sequence ? source.items : [source]).map((item) =>
    valueOf(each, withName(names, SPLAT_ITEM, item)),
  );
  const result = toSequence(items, names);
  return source instanceof Sequence && 'element' in source.type ? listOf(items) : result;
}

function operate({ operator, operands }: ExpressionOf<'operation'>, names: Names): Evaluated {
  if (operator === '&&' || operator === '||') return connect(operator, operands, names);
  const values = operands.map((operand) => valueOf(operand, names));
  const [left = null, right] = values;
  return apply(operator, values, names, () => {
    if (right === undefined) return (UNARY_OPERATORS.get(operator) ?? undecided)(left);
    names.runtime.budget.spend(Math.min(sizeOf(left), sizeOf(right)));
    return (BINARY_OPERATORS.get(operator) ?? undecided)(left, right);
  });
}

/** One operand can decide `&&` or `||` while the other is unknown. Only some Terraform versions let the other operand fail. */
function connect(operator: '&&' | '||', operands: readonly Expression[], names: Names): Evaluated {
  const decisive = operator === '||';
  const values: Evaluated[] = [];
  for (const operand of operands) {
    // Outside try(), it does not matter whether the remaining operand would fail.
    if (!names.onDoubt && values.map(toBoolean).includes(decisive)) break;
    values.push(
      recover(
        INVALID,
        () => valueOf(operand, names),
        () => null,
      ),
    );
  }
  const truths = values.map(toBoolean);
  if (!truths.includes(undefined)) return truths.includes(decisive) === decisive;
  if (!truths.includes(decisive) && !values.some(unknownIn)) invalid();
  const unknown = doubt(unknownResult(operator, values), names);
  return truths.includes(decisive) ? decisive : unknown;
}

/** An operand of try() or can(): `undefined` if it surely fails, and `doubt` if it may. */
function attempt(expression: Expression, names: Names): { value: Evaluated; doubt?: Unknown } | undefined {
  let first: Unknown | undefined;
  const onDoubt = (unknown: Unknown): void => {
    first ??= unknown;
  };
  try {
    return { value: valueOf(expression, { ...names, onDoubt }), doubt: first };
  } catch (error) {
    if (error !== INVALID) throw error;
    names.runtime.budget.spend(COSTS.interruption);
    return undefined;
  }
}

function firstThatWorks(operands: readonly Expression[], names: Names): Evaluated {
  for (const [index, operand] of operands.entries()) {
    const outcome = attempt(operand, names);
    if (!outcome) continue;
    if (!outcome.doubt) return outcome.value;
    const others = operands.slice(index + 1).map((other) => unused(other, names));
    // Modules export a name as `try(aws_autoscaling_group.this[0].name, "")`. No action can use `""`, so the name is taken.
    if (outcome.value instanceof NameOf && others.every((other) => other === '' || other === null))
      return outcome.value;
    const { formula } = unknownResult('try()', [outcome.value, ...others]);
    return doubt(new Unknown((unknownIn(outcome.value) ?? outcome.doubt).cause, formula), names);
  }
  return invalid();
}

function call({ name, operands, expandsLast }: ExpressionOf<'call'>, names: Names): Evaluated {
  if (name === 'try' && !expandsLast) return firstThatWorks(operands, names);
  if (name === 'can' && operands[0]) {
    const outcome = attempt(operands[0], names);
    return outcome?.doubt ? new Unknown(outcome.doubt.cause) : outcome !== undefined;
  }
  const written = operands.map((operand) => valueOf(operand, names));
  return apply(`${name}()`, written, names, () => {
    const values = expandsLast
      ? [...written.slice(0, -1), ...asSequence(written.at(-1) ?? null).items]
      : written;
    if (name === 'templatefile') return valueOf(...openTemplate(values, names)) ?? undecided();
    const result = callFunction(name, values, names.runtime);
    // The function may yet refuse an item that is unknown so far.
    const unknown = inspectedBy(name, values).map(unknownIn).find(Boolean);
    if (unknown && !(unknown instanceof Approximation)) doubt(unknown, names);
    if (names.onDoubt && values.length > 1 && values.some(hasUnknownType))
      doubt(new Unknown(`the type of an operand of ${name}()`), names);
    return result;
  });
}

/** Evaluates an operand that was not chosen, without recording its variables or passing on its errors. */
function unused(expression: Expression, names: Names): Evaluated {
  return names.runtime.tracer.trace(() => evaluate(expression, names)).value;
}

function choose({ test, yes, no }: ExpressionOf<'conditional'>, names: Names): Evaluated {
  const condition = plain(valueOf(test, names));
  if (condition instanceof Unknown) return chooseBlindly(condition, yes, no, names);
  const [taken, passed] = asBoolean(condition) ? [yes, no] : [no, yes];
  const result = valueOf(taken, names);
  const keepsType = result === null || result instanceof Unknown || typeOf(result).kind === 'string';
  if ([taken, passed].some(isNull) || (keepsType && !names.onDoubt)) return result;

  // Both results take one type, so `true ? 1 : "a"` is "1", and `true ? [] : ["a"]` is a list. With no common type, it fails.
  const other = unused(passed, names);
  const mismatch = new Unknown('a conditional whose results have one type');
  const types = [result, other].map(typeOf);
  if (names.onDoubt && types.some(hasAny)) doubt(unknownIn(result) ?? unknownIn(other) ?? mismatch, names);
  if (other !== null && typeOf(other).kind === 'any') return withUnknownType(result);
  names.runtime.budget.spend(sizeOf(result) + sizeOf(other));
  return recover(
    INVALID,
    () => apply('a conditional', [result], names, () => convert(result, unify(types))),
    () => doubt(mismatch, names),
  );
}

function isNull(expression: Expression): boolean {
  return expression.type === 'literal' && expression.value === null;
}

function chooseBlindly(condition: Unknown, yes: Expression, no: Expression, names: Names): Evaluated {
  doubt(condition, names);
  const [first, second] = [evaluate(yes, names), evaluate(no, names)];
  names.runtime.budget.spend(sizeOf(first) + sizeOf(second));
  // Equal branches make the condition irrelevant, as in `var.create ? var.schedules : {}` with no schedules.
  if (!unknownIn(first) && formulaOf(first) === formulaOf(second)) return withUnknownType(first);
  // A condition on `timestamp()` does not make the result a time that changes at every apply.
  const cause = isFromClock(condition) ? `a condition on ${condition.cause}` : condition.cause;
  return new Unknown(cause, unknownResult('a conditional', [condition, first, second]).formula);
}

/** The names in scope for one iteration of a `for` expression. */
export function namesInRound(
  { keyName, valueName }: ExpressionOf<'for'>,
  [key, value]: readonly [Evaluated, Evaluated],
  outer: Names,
): Names {
  return withName(withName(outer, keyName, key), valueName, value);
}

function comprehend(expression: ExpressionOf<'for'>, outer: Names): Evaluated {
  const collection = plain(valueOf(expression.collection, outer));
  if (collection instanceof Unknown) return doubt(new Unknown(collection.cause), outer);
  const entries = entriesOf(collection) ?? invalid();
  outer.runtime.budget.spend(COSTS.round * entries.length);

  const results: [Evaluated, Evaluated][] = [];
  let size = 0;
  for (const entry of entries) {
    const names = namesInRound(expression, entry, outer);
    const kept = expression.condition ? plain(valueOf(expression.condition, names)) : true;
    if (kept instanceof Unknown) return doubt(new Unknown(kept.cause), outer);
    if (!asBoolean(kept)) continue;
    const key = expression.key ? plain(valueOf(expression.key, names)) : null;
    if (key instanceof Unknown) return doubt(new Unknown(key.cause), outer);
    const value = valueOf(expression.value, names);
    outer.runtime.budget.allow((size += sizeOf(value)));
    results.push([key, value]);
  }
  if (!expression.key)
    return toSequence(
      results.map(([, value]) => value),
      outer,
    );

  const groups = [...groupBy(results, ([key]) => asText(key))];
  if (!expression.grouped) return groups.length < results.length ? invalid() : toMapping(results, outer);
  const valuesIn = (group: [Evaluated, Evaluated][]): Evaluated[] => group.map(([, value]) => value);
  return toMapping(
    groups.map(([key, group]) => [key, toSequence(valuesIn(group), outer)]),
    outer,
  );
}

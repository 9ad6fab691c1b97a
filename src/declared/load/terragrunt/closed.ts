// A closed expression has its references, such as `local.zone`, replaced by their definitions, and each part knows its
// file. The code that evaluates and traces Terraform's expressions then works for Terragrunt too.
import { childrenOf, literal, type Expression, type Loop } from '../../../hcl/tree.js';
import { cached } from '../../../model/collections.js';

type Members = (name: string) => Expression | undefined;

const membersOfScopes = new WeakMap<Expression, Members>();
const sizes = new WeakMap<Expression, number>();

/** Fails as a missing key or file does, so that `try` goes on to its next operand. */
export const FAILURE: Expression = { type: 'attribute', of: objectOf([]), name: 'missing' };

/** An object such as `local`, which is written in no file. Each member is closed on first use. */
export function scopeOf(names: () => readonly string[], members: Members): Expression {
  const known = new Map<string, Expression | undefined>();
  const member: Members = (name) => cached(known, name, () => members(name));
  const scope: Expression = {
    type: 'object',
    get entries() {
      return names().map((name) => [literal(name), member(name) ?? literal(null)] as const);
    },
  };
  membersOfScopes.set(scope, member);
  return scope;
}

/** Wraps `target` as `"${target}"` does. An edit never removes a key that was reached through such an alias. */
export function aliasOf(target: Expression, at = target.at): Expression {
  return { type: 'template', parts: [target], at };
}

export function unaliased(expression: Expression): Expression {
  const [only, second] = expression.type === 'template' ? expression.parts : [];
  return only && !second ? unaliased(only) : expression;
}

export function isScope(expression: Expression): boolean {
  return membersOfScopes.has(unaliased(expression));
}

/** `of[key]`. If the member is written out, only its expression is returned, so that the other members do not count as read. */
export function memberIn(
  of: Expression,
  key: string,
  otherwise: Expression = { type: 'index', of, key: literal(key) },
): Expression {
  const members = membersOfScopes.get(unaliased(of));
  return members ? (members(key) ?? FAILURE) : (writtenIn(unaliased(of), key) ?? otherwise);
}

function writtenIn(object: Expression, key: string): Expression | undefined {
  if (object.type !== 'object') return undefined;
  // A computed key may be the wanted one.
  const last = object.entries.findLast(([name]) => name.type !== 'literal' || String(name.value) === key);
  return last?.[0].type === 'literal' ? last[1] : undefined;
}

export function objectOf(members: readonly (readonly [string, Expression])[]): Expression {
  return { type: 'object', entries: members.map(([name, member]) => [literal(name), member]) };
}

export function callOf(name: string, ...operands: Expression[]): Expression {
  return { type: 'call', name, operands };
}

/** An unknown value that still depends on `parts`. If a part is unknown itself, that part gives the cause. */
export function unknownFrom(...parts: Expression[]): Expression {
  return callOf('unknown', ...parts, { type: 'name', name: 'what only Terragrunt can work out' });
}

/** How many parts an evaluation visits. A local that is used twice counts twice. */
export function partsIn(expression: Expression): number {
  return cached(sizes, expression, () =>
    childrenOf(expression).reduce((sum, child) => sum + partsIn(child), 1),
  );
}

/** A copy with each child replaced. For a child inside a `for`, `loop` is that `for`, with its collection already replaced. */
export function withChildren(
  expression: Expression,
  replace: (child: Expression, loop?: Loop) => Expression,
): Expression {
  const all = (children: readonly Expression[]): Expression[] => children.map((child) => replace(child));
  switch (expression.type) {
    case 'template':
      return { ...expression, parts: all(expression.parts) };
    case 'tuple':
      return { ...expression, items: all(expression.items) };
    case 'object':
      return {
        ...expression,
        entries: expression.entries.map(([key, item]) => [replace(key), replace(item)]),
      };
    case 'attribute':
      return { ...expression, of: replace(expression.of) };
    case 'index':
      return { ...expression, of: replace(expression.of), key: replace(expression.key) };
    case 'splat':
      return { ...expression, of: replace(expression.of), each: replace(expression.each) };
    case 'call':
    case 'operation':
      return { ...expression, operands: all(expression.operands) };
    case 'conditional': {
      const { test, yes, no } = expression;
      return { ...expression, test: replace(test), yes: replace(yes), no: replace(no) };
    }
    case 'for': {
      const { key, value, condition } = expression;
      const loop = { ...expression, collection: replace(expression.collection) };
      const inRound = (child: Expression): Expression => replace(child, loop);
      return {
        ...loop,
        key: key && inRound(key),
        value: inRound(value),
        condition: condition && inRound(condition),
      };
    }
    default:
      return expression;
  }
}

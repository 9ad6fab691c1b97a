// The syntax tree of a TypeScript or JavaScript file. Each value gets a path that survives unrelated edits.
import { parse } from '@babel/parser';
import type { Node, Program } from '@babel/types';
import type { ValuePath } from '../../../model/plan.js';
import { ITEM_NAMES } from '../../parents.js';

/** The syntax tree, or the line of the first syntax error. */
export function parseScript(text: string, file: string): Program | number {
  try {
    return parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      attachComment: false,
      plugins: /\.[cm]?ts$/.test(file) ? ['typescript', 'decorators-legacy'] : [],
    }).program;
  } catch (error) {
    return (error as { loc?: { line: number } }).loc?.line ?? 1;
  }
}

/** Strips type-only wrappers, such as `as const`. */
export function bare(node: Node): Node {
  const wrappers = ['TSAsExpression', 'TSSatisfiesExpression', 'TSNonNullExpression', 'TSTypeAssertion'];
  return wrappers.includes(node.type) && 'expression' in node ? bare(node.expression as Node) : node;
}

export function literalIn(node: Node): { value: string | number | boolean | null | undefined } | undefined {
  if (node.type === 'StringLiteral' || node.type === 'NumericLiteral' || node.type === 'BooleanLiteral')
    return node;
  if (node.type === 'NullLiteral') return { value: null };
  if (node.type === 'Identifier' && node.name === 'undefined') return { value: undefined };
  if (node.type === 'TemplateLiteral' && node.expressions.length === 0)
    return { value: node.quasis[0]?.value.cooked };
  if (node.type === 'UnaryExpression' && node.operator === '-' && node.argument.type === 'NumericLiteral')
    return { value: -node.argument.value };
  return undefined;
}

/** The name of a variable, a property or a callee, as it is written. */
export function nameOf(node: Node | null | undefined): string | undefined {
  if (!node) return undefined;
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'MemberExpression') return nameOf(node.property);
  if ('key' in node) return nameOf(node.key);
  return literalIn(node)?.value?.toString();
}

interface Child {
  readonly child: Node;
  readonly parent: Node;
  readonly role: string;
  readonly index: number;
}

export function childrenOf(node: Node): Child[] {
  return Object.entries(node).flatMap(([role, value]: [string, unknown]) =>
    [value]
      .flat()
      .flatMap((child, index) =>
        typeof child === 'object' && child !== null && 'type' in child
          ? { child: bare(child as Node), parent: node, role, index }
          : [],
      ),
  );
}

/** In source order. Not recursive, since a long chain of `+` is deeper than the call stack. */
export function descendantsOf(root: Node): Child[] {
  const [found, waiting] = [[] as Child[], childrenOf(root).reverse()];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    found.push(next);
    for (const one of childrenOf(next.child).reverse()) waiting.push(one);
  }
  return found;
}

/** A string such as `"open"` that can name an item or a call. `"0 8 * * *"` and `"Europe/Paris"` cannot. */
function labelIn(node: Node | undefined): string | undefined {
  return node?.type === 'StringLiteral' && /^[\w.-]+$/.test(node.value) ? node.value : undefined;
}

function stepTo({ child, parent, role, index }: Child): string | number | undefined {
  if (parent.type === 'VariableDeclarator' && role === 'init') return nameOf(parent.id) ?? 'const';
  if (parent.type === 'TSEnumMember' && role === 'initializer') return nameOf(parent.id);
  if (parent.type === 'AssignmentExpression' && role === 'right') return nameOf(parent.left) ?? '[]';
  if (parent.type === 'AssignmentPattern' && role === 'right') return nameOf(parent.left) ?? '<default>';
  if ('key' in parent && role === 'value') return nameOf(parent) ?? '[]';
  if (parent.type === 'ArrayExpression') {
    const properties = child.type === 'ObjectExpression' ? child.properties : [];
    const named = ITEM_NAMES.map((key) => properties.find((one) => nameOf(one) === key)).find(Boolean);
    return (named?.type === 'ObjectProperty' ? labelIn(named.value) : undefined) ?? index;
  }
  if ((parent.type === 'NewExpression' || parent.type === 'CallExpression') && role === 'arguments')
    return `${nameOf(parent.callee) ?? ''}(${index === 0 ? '' : (labelIn(parent.arguments[0]) ?? '_')})${index > 1 ? `[${index}]` : ''}`;
  if (child.type === 'FunctionDeclaration' || child.type === 'ClassDeclaration') return nameOf(child.id);
  if (child.type === 'TSEnumDeclaration') return nameOf(child.id);
  if (child.type === 'ClassMethod') return nameOf(child);
  if (child.type === 'TemplateElement') return '<text>';
  const isValue = literalIn(child) !== undefined || /^(Object|Array)Expression$/.test(child.type);
  return isValue && role !== 'key' ? `<${role}>` : undefined;
}

/**
 * `timeZone` in `new Schedule("open", { … })` gets the path `Schedule(open)`, `timeZone`. A repeated name gets `#2`, and
 * a value without a name gets its role, such as `<alternate>`. `namesIn` leaves both marks out.
 */
export function pathsIn(program: Program): Map<Node, ValuePath> {
  const paths = new Map<Node, ValuePath>();
  const taken = new Map<string, number>();
  const nearest = new Map<Node, ValuePath>();
  for (const one of descendantsOf(program)) {
    const [path, step] = [nearest.get(one.parent) ?? [], stepTo(one)];
    if (step !== undefined) {
      const id = JSON.stringify([...path, step]);
      const count = (taken.get(id) ?? 0) + 1;
      taken.set(id, count);
      paths.set(one.child, [...path, count > 1 ? `${step}#${count}` : step]);
    }
    nearest.set(one.child, paths.get(one.child) ?? path);
  }
  return paths;
}

import type { Node } from 'web-tree-sitter';
import { readHeredoc, readQuoted } from './hcl-template.js';
import { childrenOfType, partsOf } from './parser.js';
import { literal, OPAQUE, SPLAT_ITEM, type Expression, type ExpressionOf } from './tree.js';

export function readExpression(node: Node | undefined): Expression {
  if (!node) return OPAQUE;
  switch (node.type) {
    case 'expression': {
      const at = { start: node.startIndex, end: node.endIndex, line: node.startPosition.row + 1 };
      return { ...readTerm(partsOf(node)), at };
    }
    case 'literal_value':
    case 'template_expr':
    case 'collection_value':
    case 'operation':
    case 'for_expr':
      return readTerm(partsOf(node));
    case 'numeric_lit':
      return readNumber(node.text);
    case 'bool_lit':
      return literal(node.text === 'true');
    case 'null_lit':
      return literal(null);
    case 'string_lit':
    case 'quoted_template':
      return readQuoted(node);
    case 'heredoc_template':
      return readHeredoc(node);
    case 'variable_expr':
      return { type: 'name', name: node.text };
    case 'tuple':
      return { type: 'tuple', items: operandsOf(node) };
    case 'object':
      return { type: 'object', entries: childrenOfType(node, 'object_elem').map(readEntry) };
    case 'function_call':
      return readCall(node);
    case 'unary_operation':
    case 'binary_operation':
      return readOperation(node);
    case 'conditional':
      return readConditional(node);
    case 'for_tuple_expr':
    case 'for_object_expr':
      return readFor(node);
    default:
      return OPAQUE;
  }
}

function readNumber(text: string): Expression {
  // The parser was shown digits in the place of this name: see `disguise`.
  if (!/^\d/.test(text)) return { type: 'name', name: text };
  // Terraform keeps far more digits than the 15 that are safe here.
  const number = Number(text);
  return /^[\d.]{1,15}(e|$)/i.test(text) && number <= Number.MAX_SAFE_INTEGER ? literal(number) : OPAQUE;
}

export function operandsOf(node: Node): Expression[] {
  return childrenOfType(node, 'expression').map(readExpression);
}

/** The grammar lays a term out flat: a value, perhaps in parentheses, then the steps into it. */
function readTerm(nodes: readonly Node[]): Expression {
  const [head, ...steps] = nodes.filter(({ type }) => type !== '(' && type !== ')');
  // A step after an unparenthesised operation belongs to its last operand.
  if (nodes[0]?.type === 'operation' && steps.length > 0) return OPAQUE;
  return readSteps(readExpression(head), steps);
}

function readSteps(of: Expression, [step, ...rest]: readonly Node[]): Expression {
  if (!step) return of;
  return step.type === 'splat' ? readSplat(of, step, rest) : readSteps(readStep(of, step), rest);
}

function readStep(of: Expression, step: Node): Expression {
  if (step.type === 'get_attr') return { type: 'attribute', of, name: step.lastChild?.text ?? '' };
  const index = step.type === 'index' ? step.firstChild : null;
  if (!index) return OPAQUE;
  const key = index.type === 'legacy_index' ? literal(Number(index.text.slice(1))) : operandsOf(index)[0];
  return { type: 'index', of, key: key ?? OPAQUE };
}

/** `[*]` takes all the steps after it to each item. The older `.*` takes those before the first `[`. */
function readSplat(of: Expression, splat: Node, following: readonly Node[]): Expression {
  const [form = splat] = splat.children;
  const steps = [...partsOf(form).slice(1), ...following];
  const stop = steps.findIndex(({ type, text }) => type === 'splat' || text.startsWith('['));
  const end = form.type === 'attr_splat' && stop >= 0 ? stop : steps.length;
  const each = readSteps({ type: 'name', name: SPLAT_ITEM }, steps.slice(0, end));
  return readSteps({ type: 'splat', of, each }, steps.slice(end));
}

function readEntry(node: Node): [Expression, Expression] {
  const [key = OPAQUE, value = OPAQUE] = operandsOf(node);
  return [
    key.type === 'name' && !node.text.startsWith('(') ? { ...literal(key.name), at: key.at } : key,
    value,
  ];
}

function readCall(node: Node): Expression {
  const [list] = childrenOfType(node, 'function_arguments');
  const expandsLast = list && childrenOfType(list, 'ellipsis').length > 0;
  return {
    type: 'call',
    name: node.firstChild?.text ?? '',
    operands: list ? operandsOf(list) : [],
    expandsLast,
  };
}

function readOperation(node: Node): Expression {
  const parts = partsOf(node);
  const at = parts.findIndex((part) => !part.isNamed && part.type !== '(' && part.type !== ')');
  const operator = parts[at]?.type ?? '';
  const right = readTerm(parts.slice(at + 1));
  if (at > 0) return { type: 'operation', operator, operands: [readTerm(parts.slice(0, at)), right] };
  if (operator === '-' && right.type === 'literal' && typeof right.value === 'number') {
    return literal(-right.value);
  }
  return { type: 'operation', operator, operands: [right] };
}

/** The grammar groups `a ? 1 : b ? 2 : 3` to the left, and HCL groups it to the right. */
function readConditional(node: Node): Expression {
  const chainOf = (conditional: Node): Expression[] =>
    childrenOfType(conditional, 'expression').flatMap((operand, index) =>
      index === 0 && operand.firstChild?.type === 'conditional'
        ? chainOf(operand.firstChild)
        : [readExpression(operand)],
    );
  const group = ([test = OPAQUE, yes, ...rest]: readonly Expression[]): Expression =>
    yes ? { type: 'conditional', test, yes, no: group(rest) } : test;
  return group(chainOf(node));
}

function readFor(node: Node): Expression {
  const [intro] = childrenOfType(node, 'for_intro');
  if (!intro) return OPAQUE;
  const [value = OPAQUE, key = null] = operandsOf(node).reverse();
  const [condition = null] = childrenOfType(node, 'for_cond').flatMap(operandsOf);
  return {
    ...readForIntro(intro),
    key,
    value,
    condition,
    grouped: childrenOfType(node, 'ellipsis').length > 0,
  };
}

/** `for key, value in collection`, as the start of a `for` that keeps every value as it is. */
export function readForIntro(intro: Node): ExpressionOf<'for'> {
  const [valueName = '', keyName = null] = childrenOfType(intro, 'identifier')
    .map(({ text }) => text)
    .reverse();
  const [collection = OPAQUE] = operandsOf(intro);
  const value = { type: 'name', name: valueName } as const;
  return { type: 'for', keyName, valueName, collection, key: null, value, condition: null };
}

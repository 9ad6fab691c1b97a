import type { Node } from 'web-tree-sitter';
import { unescapeQuoted, unescapeTemplate } from './escapes.js';
import { partsOf } from './parser.js';
import { literal, OPAQUE, type Expression } from './tree.js';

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
      return literal(Number(node.text));
    case 'bool_lit':
      return literal(node.text === 'true');
    case 'null_lit':
      return literal(null);
    case 'string_lit':
    case 'quoted_template':
      return readTemplate(node, node.text.indexOf('"') + 1, node.text.length - 1, unescapeQuoted);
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

/** Reads a template that stands alone, as a JSON string does, from a heredoc wrapped around it. */
export function readBareTemplate(heredoc: Node): Expression {
  const { text } = heredoc;
  return readTemplate(heredoc, text.indexOf('\n') + 1, text.lastIndexOf('\n'), unescapeTemplate);
}

function childrenOfType(node: Node, type: string): Node[] {
  return node.children.filter((child) => child.type === type);
}

function operandsOf(node: Node): Expression[] {
  return childrenOfType(node, 'expression').map(readExpression);
}

/** The grammar lays a term out flat: a value, perhaps in parentheses, then the steps into it. */
function readTerm(nodes: readonly Node[]): Expression {
  const [head, ...steps] = nodes.filter(({ type }) => type !== '(' && type !== ')');
  // A step after an unparenthesised operation belongs to its last operand.
  if (nodes[0]?.type === 'operation' && steps.length > 0) return OPAQUE;
  return steps.reduce(readStep, readExpression(head));
}

function readStep(of: Expression, step: Node): Expression {
  if (step.type === 'get_attr') return { type: 'attribute', of, name: step.lastChild?.text ?? '' };
  const index = step.type === 'index' ? step.firstChild : null;
  if (!index) return OPAQUE;
  const key = index.type === 'legacy_index' ? literal(Number(index.text.slice(1))) : operandsOf(index)[0];
  return { type: 'index', of, key: key ?? OPAQUE };
}

/** Text is cut from between the interpolations, because the grammar's own literals lose their spaces. */
function readTemplate(
  node: Node,
  start: number,
  end: number,
  unescape: (text: string) => string,
): Expression {
  const { text, startIndex } = node;
  const parts: Expression[] = [];
  let position = start;
  const takeText = (until: number): void => {
    if (until > position) parts.push(literal(unescape(text.slice(position, until))));
  };

  for (const child of node.children) {
    if (child.type === 'template_directive') return OPAQUE;
    if (child.type !== 'template_interpolation') continue;
    if (childrenOfType(child, 'strip_marker').length > 0) return OPAQUE;
    takeText(child.startIndex - startIndex + child.text.indexOf('${'));
    parts.push(operandsOf(child)[0] ?? OPAQUE);
    position = child.endIndex - startIndex;
  }
  if (parts.length === 0) return literal(unescape(text.slice(start, end)));
  takeText(end);
  return { type: 'template', parts };
}

function readHeredoc(node: Node): Expression {
  const { text } = node;
  const template = readTemplate(node, text.indexOf('\n') + 1, text.lastIndexOf('\n') + 1, (part) =>
    unescapeTemplate(part).replaceAll('\r\n', '\n'),
  );
  if (!text.startsWith('<<-')) return template;
  if (template.type !== 'literal') return OPAQUE;

  const lines = String(template.value).split('\n');
  const indent = Math.min(...lines.map((line) => line.search(/\S/)).filter((width) => width >= 0));
  return literal(lines.map((line) => (line.trim() ? line.slice(indent) : line)).join('\n'));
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
    return literal(0 - right.value);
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
  const [valueName = '', keyName = null] = childrenOfType(intro, 'identifier')
    .map(({ text }) => text)
    .reverse();
  const [value = OPAQUE, key = null] = operandsOf(node).reverse();
  const [condition = null] = childrenOfType(node, 'for_cond').flatMap(operandsOf);
  return {
    type: 'for',
    keyName,
    valueName,
    collection: operandsOf(intro)[0] ?? OPAQUE,
    key,
    value,
    condition,
    grouped: childrenOfType(node, 'ellipsis').length > 0,
  };
}

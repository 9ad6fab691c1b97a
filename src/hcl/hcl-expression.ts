import type { Node } from 'web-tree-sitter';
import { unescapeQuoted, unescapeTemplate } from './escapes.js';
import { childrenOfType, partsOf } from './parser.js';
import { literal, OPAQUE, SPLAT_ITEM, type Expression, type ExpressionOf } from './tree.js';

export function readExpression(node: Node | undefined): Expression {
  if (!node) return OPAQUE;
  switch (node.type) {
    case 'expression': {
      const at = { start: node.startIndex, end: node.endIndex, line: node.startPosition.row + 1 };
      return Object.assign({}, readTerm(partsOf(node)), { at });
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

/** The grammar gives a term as a flat list: a value, perhaps in parentheses, then its `.name` and `[key]` steps. */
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

/** `[*]` applies all the later steps to each item. The older `.*` applies only those before the first `[`. */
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
    key.type === 'name' && !node.text.startsWith('(')
      ? { type: 'literal', value: key.name, at: key.at }
      : key,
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

/** A run of text, or a tag: one `${ }` or `%{ }`. */
type Token = string | Node;

const TAGS = /^template_(interpolation|if_intro|else_intro|if_end|for_start|for_end)$/;

function readQuoted(node: Node): Expression {
  const { text } = node;
  return assemble(tokenize(node, text.indexOf('"') + 1, text.length - 1, (run) => [unescapeQuoted(run)]));
}

function readHeredoc(node: Node): Expression {
  const { text } = node;
  const tokens = tokenize(node, text.indexOf('\n') + 1, text.lastIndexOf('\n') + 1, (run) =>
    toLines(run.replaceAll('\r\n', '\n')),
  );
  return assemble(text.startsWith('<<-') ? unindent(tokens) : tokens);
}

/** Reads a template that stands alone, as a JSON string does, from a heredoc wrapped around it. */
export function readBareTemplate(heredoc: Node): Expression {
  const { text } = heredoc;
  return assemble(tokenize(heredoc, text.indexOf('\n') + 1, text.lastIndexOf('\n'), toLines));
}

/** In a heredoc, `~` strips no further than one line. */
function toLines(run: string): string[] {
  return unescapeTemplate(run).split(/(?<=\n)/);
}

function tagsIn(node: Node): Node[] {
  return node.children.flatMap((child) => (TAGS.test(child.type) ? child : tagsIn(child)));
}

/** Text is cut from between the tags, because the grammar's own literals lose their spaces. */
function tokenize(node: Node, start: number, end: number, read: (run: string) => string[]): Token[] {
  const { text, startIndex } = node;
  const tokens: Token[] = [];
  let position = start;
  const takeText = (until: number): void => {
    if (until > position) for (const run of read(text.slice(position, until))) tokens.push(run);
  };
  for (const tag of tagsIn(node)) {
    takeText(tag.startIndex - startIndex + tag.text.search(/[$%]\{/));
    tokens.push(tag);
    position = tag.endIndex - startIndex;
  }
  takeText(end);

  const strips = (tag: Token | undefined, marker: RegExp): boolean =>
    typeof tag === 'object' && marker.test(tag.text);
  return tokens.map((token, index) => {
    if (typeof token !== 'string') return token;
    const rest = strips(tokens[index - 1], /~\}$/) ? token.trimStart() : token;
    return strips(tokens[index + 1], /^\s*.\{~/) ? rest.trimEnd() : rest;
  });
}

/** Takes the smallest indent off every line that is not blank. */
function unindent(tokens: readonly Token[]): Token[] {
  const indents = tokens.map((token, index) => {
    const previous = tokens[index - 1] ?? '\n';
    if (typeof previous !== 'string' || !previous.endsWith('\n')) return Infinity;
    if (typeof token !== 'string') return 0;
    return /^\s*\n$/.test(token) ? Infinity : token.search(/\S|$/);
  });
  const least = indents.reduce((left, right) => Math.min(left, right), Infinity);
  return tokens.map((token, index) =>
    typeof token === 'string' && indents[index] !== Infinity ? token.slice(least) : token,
  );
}

function assemble(tokens: readonly Token[]): Expression {
  if (tokens.every((token) => typeof token === 'string')) return literal(tokens.join(''));
  let next = 0;

  /** Reads up to the tag that ends or divides a directive, and says whether that was `else`. */
  function readParts(parts: Expression[]): { template: Expression; atElse: boolean } {
    for (let token = tokens[next++]; ; token = tokens[next++]) {
      const part = token === undefined ? undefined : readPart(token);
      if (!part) {
        const atElse = typeof token === 'object' && token.type === 'template_else_intro';
        return { template: { type: 'template', parts }, atElse };
      }
      parts.push(part);
    }
  }

  // With the empty text, a lone interpolation in a directive becomes a string instead of keeping its type.
  const readBranch = (): ReturnType<typeof readParts> => readParts([literal('')]);

  function readPart(token: Token): Expression | undefined {
    if (typeof token === 'string') return literal(token);
    switch (token.type) {
      case 'template_interpolation':
        return operandsOf(token)[0] ?? OPAQUE;
      case 'template_if_intro': {
        const { template: yes, atElse } = readBranch();
        const no = atElse ? readBranch().template : literal('');
        return { type: 'conditional', test: operandsOf(token)[0] ?? OPAQUE, yes, no };
      }
      case 'template_for_start': {
        const rounds = { ...readForIntro(token), value: readBranch().template };
        return { type: 'call', name: 'join', operands: [literal(''), rounds] };
      }
      default:
        return undefined;
    }
  }

  return readParts([]).template;
}

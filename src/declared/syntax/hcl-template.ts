import type { Node } from 'web-tree-sitter';
import { unescapeQuoted, unescapeTemplate } from './escapes.js';
import { operandsOf, readForIntro } from './hcl-expression.js';
import { literal, OPAQUE, type Expression } from './tree.js';

/** A run of text, or a tag: one `${ }` or `%{ }`. */
type Token = string | Node;

const TAGS = /^template_(interpolation|if_intro|else_intro|if_end|for_start|for_end)$/;

export function readQuoted(node: Node): Expression {
  const { text } = node;
  return assemble(tokenize(node, text.indexOf('"') + 1, text.length - 1, (run) => [unescapeQuoted(run)]));
}

export function readHeredoc(node: Node): Expression {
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

  // The empty text keeps a lone interpolation in a directive from keeping its type.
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

import type { Node } from 'web-tree-sitter';
import type { Span } from '../../model/block.js';
import { readExpression } from './hcl-expression.js';
import { partsOf, type WithTree } from './parser.js';
import type { Argument, BlockFilter, Body, Parsed, Section, Source } from './tree.js';

const VERBATIM = ['comment', 'string_lit', 'quoted_template', 'heredoc_template'];

export function parseHcl(source: Source, wanted: BlockFilter, withTree: WithTree): Parsed {
  return withTree(source.text, (root) => {
    if (root.hasError) return { errorLine: errorLine(root) };
    const [body] = partsOf(root);
    // The grammar also takes a JSON object for a file, which Terraform does not.
    if (body?.type === 'object') return { errorLine: body.startPosition.row + 1 };
    return readBody(body, source, wanted);
  });
}

function errorLine(root: Node): number {
  let node = root;
  for (let child: Node | undefined = root; child; child = node.children.find(({ hasError }) => hasError)) {
    node = child;
  }
  // Recovery can sweep the sound blocks before a mistake into the error.
  const culprit = node.children.find(({ type }) => !['body', 'block', 'attribute', 'comment'].includes(type));
  return (culprit ?? node).startPosition.row + 1;
}

function readBody(node: Node | undefined, source: Source, wanted?: BlockFilter): Body {
  const members = node?.children ?? [];
  return {
    arguments: members.filter(({ type }) => type === 'attribute').map((item) => readArgument(item, source)),
    blocks: members.filter(({ type }) => type === 'block').flatMap((item) => readBlock(item, source, wanted)),
  };
}

function readArgument(node: Node, { file }: Source): Argument {
  const [name, , value = node] = partsOf(node);
  return {
    name: name?.text ?? '',
    expression: readExpression(value),
    position: { file, line: node.startPosition.row + 1 },
    start: node.startIndex,
    valueStart: value.startIndex,
    end: value.endIndex,
  };
}

function readBlock(node: Node, source: Source, wanted?: BlockFilter): Section[] {
  const parts = partsOf(node);
  const [type = '', ...labels] = parts
    .filter((part) => part.type === 'identifier' || part.type === 'string_lit')
    .map(({ text }) => text.replace(/^\s*"|"$/g, ''));
  if (wanted && !wanted(type, labels)) return [];

  // A comment after the closing brace is aligned with those inside, so it counts as part of the block.
  const trailing = /[ \t]*(?=#|\/\/)(.*)|/y;
  trailing.lastIndex = node.endIndex;
  const comment = trailing.exec(source.text)?.[1];
  const end = trailing.lastIndex;
  const verbatim = type === 'resource' ? verbatimSpans(node) : [];
  if (comment) verbatim.push({ start: end - comment.length, end });

  const body = readBody(
    parts.find((part) => part.type === 'body'),
    source,
  );
  const position = { file: source.file, line: node.startPosition.row + 1 };
  return [{ ...body, type, labels, position, start: node.startIndex, end, verbatim }];
}

function verbatimSpans(block: Node): Span[] {
  const spans: Span[] = [];
  for (const { startIndex, text } of block.descendantsOfType(VERBATIM)) {
    if (startIndex < (spans.at(-1)?.end ?? 0)) continue;
    spans.push({ start: startIndex, end: startIndex + text.replace(/\r$/, '').length });
  }
  return spans;
}

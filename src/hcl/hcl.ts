import type { Node } from 'web-tree-sitter';
import { readExpression } from './hcl-expression.js';
import { childrenOfType, partsOf, type WithTree } from './parser.js';
import { plainArguments } from './plain.js';
import { openStringLine } from './skim.js';
import type { Argument, BlockFilter, Body, Extent, Parsed, Section, Source } from './tree.js';

/** The most text whose trees are kept. A tree takes some forty times the memory of its text. */
const KEPT_CHARACTERS = 1_000_000;

/** Planning, proving and making an edit all read a file's old and new text. Keyed by name and text, the oldest first. */
const recent = new Map<string, Parsed>();
let recentCharacters = 0;

function parseRecent(source: Source, withTree: WithTree): Parsed {
  const key = `${source.file}\0${source.text}`;
  const known = recent.get(key);
  if (known) return known;
  const parsed = parseAfresh(source, withTree);
  recent.set(key, parsed);
  recentCharacters += key.length;
  for (const oldest of recent.keys()) {
    if (recentCharacters <= KEPT_CHARACTERS) break;
    recent.delete(oldest);
    recentCharacters -= oldest.length;
  }
  return parsed;
}

/** With `part`, only that argument is parsed, as if the file held nothing else. */
export function parseHcl(source: Source, wanted: BlockFilter, withTree: WithTree, part?: Extent): Parsed {
  const all = part ? parseAfresh(source, withTree, part) : parseRecent(source, withTree);
  if ('errorLine' in all) return all;
  return { arguments: all.arguments, blocks: all.blocks.filter(({ type, labels }) => wanted(type, labels)) };
}

function parseAfresh(source: Source, withTree: WithTree, part?: Extent): Parsed {
  const plain = plainArguments(source, part);
  if (plain) return { arguments: plain, blocks: [] };
  const read = (root: Node): Parsed => {
    if (root.hasError) return { errorLine: openStringLine(source.text) ?? errorLine(root) };
    const [body] = partsOf(root);
    // The grammar also takes a JSON object for a file, which Terraform does not.
    if (body?.type === 'object') return { errorLine: body.startPosition.row + 1 };
    return readBody(body, source);
  };
  return withTree(source.text, read, part);
}

function errorLine(root: Node): number {
  let node = root;
  for (let child: Node | undefined = root; child; child = node.children.find(({ hasError }) => hasError)) {
    node = child;
  }
  // The parser's error recovery can pull the valid blocks before a syntax error into the error node.
  const culprit = node.children.find(({ type }) => !['body', 'block', 'attribute', 'comment'].includes(type));
  return (culprit ?? node).startPosition.row + 1;
}

function readBody(node: Node | undefined, source: Source): Body {
  const members = node?.children ?? [];
  return {
    arguments: members.filter(({ type }) => type === 'attribute').map((item) => readArgument(item, source)),
    blocks: members.filter(({ type }) => type === 'block').map((block) => readBlock(block, source)),
  };
}

function readArgument(node: Node, { file }: Source): Argument {
  const [name, , value = node] = partsOf(node);
  return {
    name: name?.text ?? '',
    expression: readExpression(value),
    position: { file, line: node.startPosition.row + 1 },
    start: node.startIndex,
  };
}

function readBlock(node: Node, source: Source): Section {
  const { arguments: members, blocks } = readBody(childrenOfType(node, 'body')[0], source);
  const [type = '', ...labels] = node.children
    .filter((part) => part.type === 'identifier' || part.type === 'string_lit')
    .map(({ text }) => text.replace(/^\s*"|"$/g, ''));
  const position = { file: source.file, line: node.startPosition.row + 1 };
  const [start, end] = [node.startIndex, endWithComment(source.text, node.endIndex)];
  return { type, labels, arguments: members, blocks, position, start, end };
}

/** A comment after the closing brace is aligned with those inside, so it counts as part of the block. */
export function endWithComment(text: string, end: number): number {
  const trailing = /[ \t]*(#|\/\/).*|/y;
  trailing.lastIndex = end;
  trailing.exec(text);
  return trailing.lastIndex;
}

import type { Node } from 'web-tree-sitter';
import { readExpression } from './hcl-expression.js';
import { childrenOfType, partsOf, type WithTree } from './parser.js';
import type { Argument, BlockFilter, Body, Parsed, Section, Source } from './tree.js';

export function parseHcl(source: Source, wanted: BlockFilter, withTree: WithTree): Parsed {
  return withTree(source.text, (root) => {
    if (root.hasError) return { errorLine: errorLine(root) };
    const [body] = partsOf(root);
    // The grammar also takes a JSON object for a file, which Terraform does not.
    if (body?.type === 'object') return { errorLine: body.startPosition.row + 1 };
    const deferred = deferredReader(source, withTree);
    return readBody(body, source, (block) => {
      const { type, labels } = headerOf(block, source);
      if (wanted(type, labels)) return readBlock(block, source);
      return type === 'resource' ? deferred(block) : [];
    });
  });
}

/** Few of a file's other resources are ever referred to, so they are read, by a second parse, only once one is. */
function deferredReader(source: Source, withTree: WithTree): (block: Node) => Section {
  let sections: Map<number, Section> | undefined;
  const readAll = (): Map<number, Section> =>
    withTree(
      source.text,
      (root) => new Map(readBody(partsOf(root)[0], source).blocks.map((one) => [one.start, one])),
    );
  return (block) => {
    const { startIndex: start, endIndex: end } = block;
    const section = (): Section | undefined => (sections ??= readAll()).get(start);
    return {
      ...headerOf(block, source),
      start,
      end,
      get arguments() {
        return section()?.arguments ?? [];
      },
      get blocks() {
        return section()?.blocks ?? [];
      },
    };
  };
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

function readBody(
  node: Node | undefined,
  source: Source,
  read = (block: Node): Section | [] => readBlock(block, source),
): Body {
  const members = node?.children ?? [];
  return {
    arguments: members.filter(({ type }) => type === 'attribute').map((item) => readArgument(item, source)),
    blocks: members.filter(({ type }) => type === 'block').flatMap(read),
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

function headerOf(block: Node, { file }: Source): Pick<Section, 'type' | 'labels' | 'position'> {
  const [type = '', ...labels] = block.children
    .filter((part) => part.type === 'identifier' || part.type === 'string_lit')
    .map(({ text }) => text.replace(/^\s*"|"$/g, ''));
  return { type, labels, position: { file, line: block.startPosition.row + 1 } };
}

function readBlock(node: Node, source: Source): Section {
  const header = headerOf(node, source);
  // A comment after the closing brace is aligned with those inside, so it counts as part of the block.
  const trailing = /[ \t]*(#|\/\/).*|/y;
  trailing.lastIndex = node.endIndex;
  trailing.exec(source.text);
  const body = readBody(childrenOfType(node, 'body')[0], source);
  return { ...body, ...header, start: node.startIndex, end: trailing.lastIndex };
}

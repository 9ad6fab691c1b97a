import { createRequire } from 'node:module';
import type { Node, Parser, Tree } from 'web-tree-sitter';
import type { Extent } from './tree.js';

/** Parses `text`, or one part of it, and lends the tree to `read`. The tree lives in WebAssembly memory, and is freed on return. */
export type WithTree = <T>(text: string, read: (root: Node) => T, part?: Extent) => T;

let starting: Promise<Parser> | undefined;
let mayTuneV8 = false;

/**
 * V8 begins to optimise the grammar after a few lines, and a process cannot exit until that is done, which
 * costs a small scan a quarter of a second. This defers the optimisation until far more has been parsed.
 * The setting affects the whole process, so the library does not call this.
 */
export function optimiseParserLate(): void {
  mayTuneV8 = true;
}

async function start(): Promise<Parser> {
  const { Language, Parser } = await import('web-tree-sitter');
  if (mayTuneV8) (await import('node:v8')).setFlagsFromString('--wasm-tiering-budget=1000000000');
  await Parser.init();
  const grammar = await Language.load(createRequire(import.meta.url).resolve('#hcl-grammar'));
  return new Parser().setLanguage(grammar);
}

/** `1e3`, and a name that ends an object's line when the next key is in parentheses, which reads as a call. */
const MISREAD =
  /(?<![\w.-])(?:\d+[eE][+-]?\d+|(?!(?:in|if|true|false|null)\b)[a-z_][\w-]*(?=(?:[ \t]*(?:#.*|\/\/.*)?\r?\n)+[ \t]*\())/g;

/**
 * Puts digits in the place of the two valid forms that the grammar rejects. The grammar also takes a NUL for the end of the
 * file, so a NUL becomes a backtick: Terraform allows either only in a comment or a string.
 */
function disguise(text: string): string {
  return text.replace(MISREAD, ({ length }) => '0'.repeat(length)).replaceAll('\0', '`');
}

/** Parses `shown`, but gives a tree whose nodes quote `text`. Both must have the same length. */
function parseAs(parser: Parser, text: string, shown: string, part?: Extent): Tree {
  let source = shown;
  const includedRanges = part && [
    {
      startIndex: part.start,
      endIndex: part.end,
      startPosition: { row: part.line - 1, column: 0 },
      // Only an incremental parse uses this position.
      endPosition: { row: part.line, column: 0 },
    },
  ];
  const tree = parser.parse((index) => source.slice(index, part?.end), null, { includedRanges });
  if (!tree) throw new Error('The HCL parser has no grammar.');
  source = text;
  return tree;
}

export async function loadParser(): Promise<WithTree> {
  const parser = await (starting ??= start());
  return (text, read, part) => {
    let tree = parseAs(parser, text, text, part);
    if (tree.rootNode.hasError) {
      tree.delete();
      tree = parseAs(parser, text, disguise(text), part);
    }
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

export function childrenOfType(node: Node, type: string): Node[] {
  return node.children.filter((child) => child.type === type);
}

/** A node's children, without the comments that may stand anywhere. */
export function partsOf(node: Node): Node[] {
  return node.children.filter((child) => child.type !== 'comment');
}

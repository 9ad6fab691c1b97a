import type { ParserOptions } from 'prettier';
import { parsers } from 'prettier/plugins/markdown';

interface MarkdownNode {
  readonly type: string;
  readonly value?: string;
  readonly children?: readonly MarkdownNode[];
}

function flatten(node: MarkdownNode): MarkdownNode[] {
  return [node, ...(node.children ?? []).flatMap(flatten)];
}

/** Markdown as a real parser reads it. */
export async function readMarkdown(markdown: string) {
  const nodes = flatten(await parsers.markdown.parse(markdown, {} as ParserOptions));
  return {
    /** Every node that is more than text, in order. */
    structure: nodes.map(({ type }) => type).filter((type) => type !== 'text' && type !== 'inlineCode'),
    /** What a reader sees. */
    shown: nodes.map(({ value }) => value ?? '').join(''),
    /** The text in which GitHub would look for mentions and references. */
    outsideCode: nodes.map(({ type, value }) => (type === 'text' ? value : ' ')).join(''),
  };
}

/** `data` with a plain word wherever it held `text`. */
export function tamed<T>(data: T, text: string): T {
  return JSON.parse(JSON.stringify(data).replaceAll(JSON.stringify(text).slice(1, -1), 'plain')) as T;
}

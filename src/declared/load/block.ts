import type { Block, Layout, Position } from '../../model/block.js';
import type { Kind } from '../../model/resource.js';
import { fieldAttributes } from '../../state/attributes.js';
import { argumentOf, generatedType, type Body } from '../syntax/tree.js';
import type { Merged } from './merge.js';

export function toBlock(merged: Merged, kind: Kind, downloaded: boolean): Block {
  const { section, file, body } = merged;
  const attributes: Block['attributes'] = {};
  for (const [field, { terraform }] of fieldAttributes(kind)) {
    const position = positionOf(body, terraform);
    if (position) attributes[field] = position;
  }
  // A slice would keep the whole file in memory for as long as the block lives.
  const text = structuredClone(file.text.slice(section.start, section.end));
  return { ...section.position, text, end: section.end, downloaded, attributes, layout: layoutOf(merged) };
}

function positionOf(body: Body, [name = '', ...rest]: readonly string[]): Position | undefined {
  const block = body.blocks.find((section) => generatedType(section) === name);
  if (rest.length > 0) return block && positionOf(block, rest);
  return (argumentOf(body, name) ?? block)?.position;
}

function layoutOf({ section, file, overridden }: Merged): Layout | 'overridden' | 'not-utf-8' {
  if (overridden) return 'overridden';
  if (!file.isUtf8) return 'not-utf-8';
  const origin = section.start;
  return {
    syntax: file.file.endsWith('.json') ? 'json' : 'hcl',
    newline: /\r?\n/.exec(file.text.slice(origin))?.[0] ?? /\r?\n/.exec(file.text)?.[0] ?? '\n',
    arguments: section.arguments.map(({ name, start, valueStart, end, expression }) => ({
      name,
      start: start - origin,
      valueStart: valueStart - origin,
      end: end - origin,
      ...(expression.type === 'literal' && { literal: expression.value }),
    })),
    verbatim: section.verbatim.map(({ start, end }) => ({ start: start - origin, end: end - origin })),
  };
}

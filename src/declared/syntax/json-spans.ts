import type { Span } from '../../model/block.js';
import type { Primitive } from './tree.js';

export interface JsonMember {
  readonly name: string;
  /** Where the key starts. */
  readonly start: number;
  readonly line: number;
  readonly value: JsonNode;
}

export type JsonObject = Span & { readonly type: 'object'; readonly members: readonly JsonMember[] };

export type JsonNode =
  | JsonObject
  | (Span & { readonly type: 'array'; readonly items: readonly JsonNode[] })
  | (Span & { readonly type: 'primitive'; readonly value: Primitive });

/** Locates the values of a text that `JSON.parse` has accepted. Repeated keys, which Terraform allows, are kept. */
export function locateJson(text: string): JsonNode {
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\]\n]|[^\s,:{}[\]]+/gs);
  let line = 1;
  let token = '';
  let start = 0;

  function advance(): string {
    do {
      const match = tokens.next().value;
      token = match?.[0] ?? '';
      start = match?.index ?? text.length;
      if (token === '\n') line += 1;
    } while (token === '\n');
    return token;
  }

  function readNode(): JsonNode {
    const opening = start;
    if (token === '[') {
      const items: JsonNode[] = [];
      while (advance() !== ']') items.push(readNode());
      return { type: 'array', items, start: opening, end: start + 1 };
    }
    if (token === '{') {
      const members: JsonMember[] = [];
      while (advance() !== '}') {
        const key = { name: JSON.parse(token) as string, start, line };
        advance();
        members.push({ ...key, value: readNode() });
      }
      return { type: 'object', members, start: opening, end: start + 1 };
    }
    return { type: 'primitive', value: JSON.parse(token) as Primitive, start, end: start + token.length };
  }

  advance();
  return readNode();
}

// The pieces from which a template, `format()` or `join()` puts a text together.
import { literal, type Expression } from '../../hcl/tree.js';
import type { Piece } from '../../model/block.js';
import { evaluate } from '../evaluate/expression.js';
import { Sequence, toText } from '../evaluate/value.js';
import { follow, siteOf, valueOf } from './follow.js';
import { within, type Lead } from './frame.js';
import { sitesOf } from './sites.js';

/** Splits a format string into literal text and verbs such as `%02d`. */
const VERBS = /(%[^a-zA-Z%]*[a-zA-Z])/;

/** `undefined` unless the value is made by a template, `format()` or `join()`. */
export function piecesOf(lead: Lead): Piece[] | undefined {
  const { expression, path } = lead;
  if (path.length > 0) return undefined;
  if (expression.type === 'template') return ofTemplate(lead, expression.parts);
  if (expression.type !== 'call' || expression.expandsLast) return undefined;
  const [first, ...rest] = expression.operands;
  if (first && expression.name === 'format') return ofFormat(lead, first, rest);
  return first && rest[0] && expression.name === 'join' ? ofJoin(lead, first, rest[0]) : undefined;
}

function textOf(lead: Lead, expression: Expression): string {
  return toText(valueOf(lead, expression)) ?? '';
}

/** An interpolated value may itself be built from pieces. */
function insertedPieces(lead: Lead, text: string): Piece[] {
  const trail = follow(lead);
  const inner = trail.end && piecesOf(trail.end);
  if (inner?.map((piece) => piece.text).join('') === text) return inner;
  const isNumber = trail.end?.expression.type === 'literal' && typeof trail.end.expression.value === 'number';
  const { file, line = 1 } = trail.end ?? {};
  return [{ text, isNumber, sites: sitesOf(trail), ...(file && { position: { file, line } }) }];
}

/** A stretch of literal text in a template or format string. `string` leads to that whole string. */
function runPiece(string: Lead | null, text: string, run: number): Piece {
  const site = string && siteOf({ ...string, expression: { ...string.expression, ...literal(text) } });
  return { text, isNumber: false, sites: site ? [{ ...site, run }] : [] };
}

function ofTemplate(lead: Lead, parts: readonly Expression[]): Piece[] {
  let inserted = 0;
  return parts.flatMap((part) => {
    if (part.type === 'literal' && !part.at) return runPiece(lead, String(part.value), inserted);
    inserted++;
    return insertedPieces(within(lead, part), textOf(lead, part));
  });
}

function ofFormat(lead: Lead, format: Expression, values: readonly Expression[]): Piece[] {
  const { end } = follow(within(lead, format));
  const string = end?.expression.type === 'literal' ? end : null;
  return textOf(lead, format)
    .split(VERBS)
    .flatMap((token, index) => {
      if (index % 2 === 0) return runPiece(string, token, index / 2);
      const value = values[(index - 1) / 2] ?? literal(null);
      const alone: Expression = { type: 'call', name: 'format', operands: [literal(token), value] };
      return insertedPieces(within(lead, value), toText(evaluate(alone, lead.frame.names)) ?? '');
    });
}

function ofJoin(lead: Lead, separator: Expression, list: Expression): Piece[] | undefined {
  const value = valueOf(lead, list);
  if (!(value instanceof Sequence) || value.isSet) return undefined;
  const between = { text: textOf(lead, separator), isNumber: false, sites: [] };
  return value.items.flatMap((item, index) => [
    ...(index > 0 ? [between] : []),
    ...insertedPieces(within(lead, list, [String(index)]), toText(item) ?? ''),
  ]);
}

// Adds or removes one member of a block, an object or a list, in the style of its neighbours. No replacement covers
// a comment or another member, so their text, which may be secret, is never stored for undo.
import type { Replacement, TextRange } from '../../model/block.js';
import { kinOf, topicOf } from '../kin.js';
import type { OutlineItem, Outline } from './outline.js';

const INDENT = '  ';

export function addMember(
  outline: Outline,
  parent: OutlineItem,
  name: string | number,
  value: string,
): Replacement {
  const { text, mask, isJson } = outline;
  const anchor = anchorFor(outline, parent, name);
  const member = typeof name === 'number' ? value : keyLike(outline, anchor, name) + value;
  if (!anchor) {
    const { open, close } = bracketsOf(outline, parent);
    if (mask.slice(open, close).includes('\n'))
      return insert(
        lineAround(outline, open).end,
        newline(outline) + indentOf(outline, parent) + INDENT + member,
      );
    return insert(open + 1, isJson || parent.type === 'tuple' ? member : ` ${member} `);
  }
  if (isJson || !hasOwnLines(outline, anchor)) {
    const space = isJson ? text.slice(text.slice(0, anchor.start).trimEnd().length, anchor.start) : ' ';
    return insert(anchor.end, `,${space}${member}`);
  }
  const { end } = lineAround(outline, anchor.end);
  const line = newline(outline) + indentOf(outline, anchor) + member;
  if (mask.slice(anchor.end, end).includes(',')) return insert(end, `${line},`);
  // Only a list needs a comma between its lines.
  return parent.type === 'tuple' ? insert(anchor.end, `, ${member}`) : insert(end, line);
}

/** Adds a nested block with one argument at the end of `parent`. */
export function addBlock(
  outline: Outline,
  parent: OutlineItem,
  type: string,
  name: string,
  value: string,
): Replacement {
  if (outline.isJson) return addMember(outline, parent, type, `{"${name}": ${value}}`);
  const [first] = parent.members;
  const indent = first ? indentOf(outline, first) : INDENT;
  const lines = [
    ...(first ? [''] : []),
    `${indent}${type} {`,
    `${indent}${indent}${name} = ${value}`,
    `${indent}}`,
    '',
  ];
  return insert(lineAround(outline, bracketsOf(outline, parent).close).start, lines.join(newline(outline)));
}

export function removeMember(outline: Outline, item: OutlineItem): Replacement[] {
  const { mask, isJson } = outline;
  const remove = (start: number, end: number): Replacement => ({ start, end, text: '' });
  const comma = (isJson ? /^\s*,\s*/ : /^[ \t]*,[ \t]*/).exec(mask.slice(item.end))?.[0];
  if (isJson || !hasOwnLines(outline, item)) {
    if (comma) return [remove(item.start, item.end + comma.length)];
    const before = mask.slice(0, item.start).trimEnd();
    const isOnSameLine = isJson || !mask.slice(before.length, item.start).includes('\n');
    return [remove(isOnSameLine ? before.replace(/,$/, '').length : item.start, item.end)];
  }

  const [{ start }, { end }] = [lineAround(outline, item.start), lineAround(outline, item.end)];
  if (!/[@#]/.test(mask.slice(start, end))) return [remove(start, mask.indexOf('\n', end) + 1 || end)];
  // The comments stay, with a space between them.
  const code = [...mask.slice(item.start, end).matchAll(/[^@#]+/g)];
  return code.flatMap(({ index, 0: { length } }) => {
    const at = item.start + index;
    const isLast = at + length === end;
    const from = isLast && index === 0 ? mask.slice(0, at).trimEnd().length : at;
    return { start: from, end: at + length, text: index === 0 || isLast ? '' : ' ' };
  });
}

/** Spreads a one-line block over several lines, since HCL allows it only one argument. Empty for anything else. */
export function unfold(outline: Outline, block: OutlineItem): Replacement[] {
  if (block.type !== 'block') return [];
  const { open, close } = bracketsOf(outline, block);
  const inside = outline.mask.slice(open + 1, close);
  if (inside.includes('\n')) return [];
  const lineStart = newline(outline) + indentOf(outline, block);
  const closing = { start: open + 1 + inside.trimEnd().length, end: close, text: lineStart };
  const opening = { start: open + 1, end: close - inside.trimStart().length, text: lineStart + INDENT };
  return inside.trim() === '' ? [closing] : [opening, closing];
}

/** The member that a new key goes after: a related key, or else an ordinary one. Single-line members are preferred. */
function anchorFor(
  { text }: Outline,
  { type, members }: OutlineItem,
  name: string | number,
): OutlineItem | undefined {
  if (typeof name === 'number') return members.at(-1);
  const nameOf = ({ path }: OutlineItem): string => String(path.at(-1));
  const values = members.filter((member) => member.type !== 'block');
  const likely = values.filter(
    (member) => !text.slice(member.start, member.end).includes('\n') || topicOf(nameOf(member)),
  );
  const kin = kinOf(name, likely.map(nameOf)) ?? kinOf(name, values.map(nameOf));
  // In a block, the new member can go first. In an object, that would need a comma, so it goes last.
  return values.find((member) => nameOf(member) === kin) ?? (type === 'block' ? undefined : values.at(-1));
}

/** The text before a new value, such as `time_zone = `, with the quotes, padding and separator of `anchor`. */
function keyLike({ text, isJson }: Outline, anchor: OutlineItem | undefined, name: string): string {
  const head = anchor ? text.slice(anchor.start, anchor.valueStart) : '';
  const isQuoted = isJson || head.startsWith('"') || !/^[a-z_][\w-]*$/i.test(name);
  const key = isQuoted ? JSON.stringify(name) : name;
  const colon = /[ \t]*:[ \t]*$/.exec(head)?.[0] ?? (isJson ? ': ' : undefined);
  if (colon) return key + colon;
  return `${key.padEnd(/^(\S+ +) =/.exec(head)?.[1]?.length ?? 0)} = `;
}

function hasOwnLines(outline: Outline, { start, end }: TextRange): boolean {
  const { mask } = outline;
  const [first, last] = [lineAround(outline, start), lineAround(outline, end)];
  return /^[ \t@]*$/.test(mask.slice(first.start, start)) && /^[ \t@#,]*$/.test(mask.slice(end, last.end));
}

function bracketsOf(
  { mask }: Outline,
  { type, valueStart, end }: OutlineItem,
): { open: number; close: number } {
  const [opening, closing] = type === 'tuple' ? ['[', ']'] : ['{', '}'];
  return { open: mask.indexOf(opening, valueStart), close: mask.lastIndexOf(closing, end - 1) };
}

/** The line that holds an offset, without its ending. */
function lineAround({ mask }: Outline, offset: number): TextRange {
  const start = offset === 0 ? 0 : mask.lastIndexOf('\n', offset - 1) + 1;
  return { start, end: offset + mask.slice(offset).search(/\r?\n|$/) };
}

function indentOf(outline: Outline, { start }: TextRange): string {
  return /^[ \t]*/.exec(outline.mask.slice(lineAround(outline, start).start))?.[0] ?? '';
}

function newline({ text }: Outline): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

function insert(at: number, text: string): Replacement {
  return { start: at, end: at, text };
}

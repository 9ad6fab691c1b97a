// Cuts a whole block, key or list item out of a file's text, or puts it back: the same in HCL, YAML, JSON and TypeScript.
import type { Replacement, TextRange } from '../model/block.js';
import { sha256 } from '../model/hash.js';
import type { Placement, ValueEdit, ValuePath, Withheld } from '../model/plan.js';
import type { SourceMember, Siblings, SourceFile } from './editor.js';

/** An edit that cuts or restores a whole block, key or list item. */
export type MemberEdit = ValueEdit & { readonly member: Placement };

export function isMemberEdit<E extends ValueEdit>(edit: E): edit is E & MemberEdit {
  return edit.member !== undefined;
}

const COMMENTS = /\/\*[^]*?\*\/|(?:#|\/\/).*/g;
const REST_OF_LINE = /^[ \t]*,?[ \t]*(?:(?:#|\/\/).*|\/\*.*\*\/[ \t]*)?(?=\r?\n|$)/;
const BLANK_BELOW = /^[ \t]*\r?\n/;
const BLANK_ABOVE = /(?<=\n)[ \t]*\r?\n$/;

function replace(start: number, end: number, text = ''): Replacement {
  return { start, end, text };
}

function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

function nextLine(text: string, at: number): number {
  return text.indexOf('\n', at) + 1 || text.length;
}

function isSamePath(one: ValuePath, other: ValuePath | undefined): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** A member's lines, without the last line break. `undefined` where other code shares one of them. */
function linesOf(text: string, { start, end }: TextRange): TextRange | undefined {
  const [first, rest] = [lineStart(text, start), REST_OF_LINE.exec(text.slice(end))];
  return rest && text.slice(first, start).trim() === ''
    ? { start: first, end: end + rest[0].length }
    : undefined;
}

/** The start of the comments that are directly above a member and indented like that member. */
function commentsAbove(text: string, { members, inside }: Siblings, member: SourceMember): number {
  const floor = members[members.indexOf(member) - 1]?.end ?? inside.start;
  let start = lineStart(text, member.start);
  const indent = text.slice(start, member.start);
  for (const { 0: comment, index } of [...text.slice(floor, start).matchAll(COMMENTS)].reverse()) {
    const [at, line] = [floor + index, lineStart(text, floor + index)];
    if (text.slice(line, at) !== indent || !/^[ \t]*\r?\n$/.test(text.slice(at + comment.length, start)))
      break;
    start = line;
  }
  return start;
}

/** Ignores white space and commas, so that realigning a member keeps its digest. */
export function digestOf(path: ValuePath, code: string): string {
  return sha256(JSON.stringify([path, code.replace(/[\s,]+/g, ' ').trim()]));
}

/** The member's range, with or without the comments above, whichever matches the edit's text. */
function extentWith(
  text: string,
  siblings: Siblings,
  member: SourceMember,
  { path, before, after, member: { digest = digestOf(path, before || after) } }: MemberEdit,
): TextRange | undefined {
  const lines = linesOf(text, member);
  const extents = lines ? [lines, { ...lines, start: commentsAbove(text, siblings, member) }] : [member];
  return extents.find(({ start, end }) => digestOf(path, text.slice(start, end)) === digest);
}

/** A key is found by its name, and a list's item by its text, since its index moves. */
function find(text: string, siblings: Siblings, edit: MemberEdit): SourceMember[] {
  const { path } = edit;
  return siblings.members.filter((member) =>
    typeof path.at(-1) === 'number'
      ? extentWith(text, siblings, member, edit)
      : isSamePath(path, member.path),
  );
}

/** The edit that deletes the member at a path, with its line. */
export function cutAt(file: SourceFile, path: ValuePath): (MemberEdit & { line: number }) | undefined {
  const { text } = file;
  const siblings = file.siblingsOf(path);
  const index = siblings?.members.findIndex((one) => isSamePath(path, one.path)) ?? -1;
  const [previous, member, next] = [-1, 0, 1].map((offset) => siblings?.members[index + offset]);
  if (!siblings || !member) return undefined;
  const lines = linesOf(text, member);
  const above = lines ? commentsAbove(text, siblings, member) : member.start;
  // A comment above adjacent keys may be the heading of them all, and a comment at the top of the file may be its licence.
  const isInRun =
    lines &&
    next &&
    siblings.style !== 'statements' &&
    text.slice(lines.end, next.start).match(/\n/g)?.length === 1;
  const isHeaded = lines && (isInRun === true || text.slice(0, above).trim() === '') && above < lines.start;
  const { start, end } = lines ? { ...lines, start: isHeaded ? lines.start : above } : member;
  const isUnderComment = /\n\s*[#/]/.test(text.slice(previous?.end, start));
  const hasGap = previous
    ? BLANK_ABOVE.test(text.slice(previous.end, start))
    : BLANK_BELOW.test(text.slice(nextLine(text, end)));
  return {
    path,
    line: text.slice(0, start).split('\n').length,
    before: text.slice(start, end),
    after: '',
    member: {
      index,
      ...(lines && { codeEnd: member.end - start }),
      ...(previous && !(next && isUnderComment) && { previous: previous.path }),
      ...(next && { next: next.path }),
      ...(lines && hasGap && { hasGap }),
      ...(isHeaded && { isHeaded }),
      ...(siblings.style === 'indented' && { isIndented: true }),
    },
  };
}

function commaAfter(text: string, member: SourceMember | undefined): Replacement | undefined {
  const at = member && /^[ \t]*,/.exec(text.slice(member.end))?.[0].length;
  return member && at ? replace(member.end + at - 1, member.end + at) : undefined;
}

function cutWithinLine(
  text: string,
  { members, inside, style }: Siblings,
  member: SourceMember,
): Replacement[] | undefined {
  const [previous, next] = [-1, 1].map((offset) => members[members.indexOf(member) + offset]);
  const isBare = (start: number, end: number): boolean => /^[\s,]*$/.test(text.slice(start, end));
  if (style === 'indented') return undefined;
  if (next && isBare(member.end, next.start)) return [replace(member.start, next.start)];
  if (previous && isBare(previous.end, member.start)) return [replace(previous.end, member.end)];
  const isAlone = isBare(inside.start, member.start) && isBare(member.end, inside.end);
  return isAlone ? [replace(inside.start, inside.end)] : undefined;
}

function cut(
  text: string,
  siblings: Siblings,
  member: SourceMember,
  extent: TextRange,
): Replacement[] | undefined {
  if (!linesOf(text, member)) return cutWithinLine(text, siblings, member);
  const { members, inside, style } = siblings;
  const [previous, next] = [-1, 1].map((offset) => members[members.indexOf(member) + offset]);
  if (style === 'indented' && members.length === 1) {
    // With nothing under it, a YAML key would be null.
    const empty = typeof member.path.at(-1) === 'number' ? '[]' : '{}';
    if (inside.start === 0) return [replace(extent.start, extent.end, empty)];
    const lineBreak = /\r?\n$/.exec(text.slice(0, extent.start))?.[0] ?? '';
    return [
      replace(inside.start, inside.start, ` ${empty}`),
      replace(extent.start - lineBreak.length, extent.end),
    ];
  }
  let [start, end] = [extent.start, nextLine(text, extent.end)];
  const [above, below] = [
    BLANK_ABOVE.exec(text.slice(0, start))?.[0],
    BLANK_BELOW.exec(text.slice(end))?.[0],
  ];
  const opens = !previous && text.slice(inside.start, start).trim() === '';
  const closes = !next && text.slice(end, inside.end).trim() === '';
  if (below && (above ?? opens)) end += below.length;
  else if (above && closes) start -= above.length;
  const comma = !next && !commaAfter(text, member) && commaAfter(text, previous);
  return [replace(start, end), ...(comma ? [comma] : [])];
}

function paste(
  text: string,
  siblings: Siblings,
  { after, member }: MemberEdit,
  texts: Withheld['texts'],
): Replacement[] | undefined {
  const kept = member.digest === undefined ? { text: after, codeEnd: member.codeEnd } : texts[member.digest];
  if (!kept) return undefined;
  const [written, was] = [kept.text, { ...member, codeEnd: kept.codeEnd }];
  const { members, inside, style } = siblings;
  // Several blocks may be called `locals`, and a list's items have no names.
  const indexOf = (path: ValuePath | undefined): number | undefined =>
    members
      .flatMap((one, index) => (typeof path?.at(-1) === 'string' && isSamePath(one.path, path) ? index : []))
      .sort((left, right) => Math.abs(left - was.index) - Math.abs(right - was.index))[0];
  const behind = indexOf(was.previous);
  const index =
    behind === undefined ? (indexOf(was.next) ?? Math.min(was.index, members.length)) : behind + 1;
  const [previous, next] = [members[index - 1], members[index]];
  const insert = (at: number, added: string): Replacement => replace(at, at, added);
  if (was.codeEnd === undefined) {
    if (next ?? previous)
      return [next ? insert(next.start, `${written}, `) : insert(previous?.end ?? 0, `, ${written}`)];
    return [insert(inside.start, text[inside.start - 1] === '{' ? ` ${written} ` : written)];
  }

  const newline = /\r?\n/.exec(text)?.[0] ?? /\r?\n/.exec(written)?.[0] ?? '\n';
  const [code, rest] = [written.slice(0, was.codeEnd), written.slice(was.codeEnd)];
  const needsCommas = style === 'commas' || style === 'json';
  const hadComma = /^[ \t]*,/.test(rest);
  const hasComma = !needsCommas
    ? hadComma
    : !!next || (previous ? !!commaAfter(text, previous) : hadComma && style !== 'json');
  const lines = (code + (hasComma ? ',' : '') + rest.replace(/^[ \t]*,/, '')).replace(/\r?\n/g, newline);
  const gap = was.hasGap && !was.isHeaded ? newline : '';
  if (previous && (was.previous || !next)) {
    const end = linesOf(text, previous)?.end;
    if (end === undefined) return undefined;
    const comma = needsCommas && !commaAfter(text, previous) ? ',' : '';
    const added = newline + gap + lines;
    return end === previous.end
      ? [insert(end, comma + added)]
      : [insert(previous.end, comma), insert(end, added)];
  }
  if (next) {
    const start = was.isHeaded ? lineStart(text, next.start) : commentsAbove(text, siblings, next);
    return linesOf(text, next) && [insert(start, lines + newline + gap)];
  }
  if (style === 'statements')
    return [insert(text.length, (/[^\n]$/.test(text) ? newline : '') + lines + newline)];
  if (text.slice(inside.start, inside.end).includes('\n'))
    return [insert(nextLine(text, inside.start), lines + newline)];
  const line = lineStart(text, inside.start);
  if (!was.isIndented)
    return [insert(inside.start, newline + lines + newline + (/^[ \t]*/.exec(text.slice(line))?.[0] ?? ''))];
  // The `{}` or `[]` gives way to the lines.
  const [head, end] = [text.slice(line, inside.start - 1).trimEnd(), inside.end + 1];
  return [
    replace(line + head.length, end),
    insert(end + text.slice(end).search(/\r?\n|$/), (head ? newline : '') + lines),
  ];
}

export interface WithMembers<E> {
  readonly file: SourceFile;
  /** Applied in order, these replacements restore the original text. */
  readonly undo: readonly Replacement[];
  readonly made: readonly E[];
  /** The edits whose member has changed since the plan, or has nowhere to go. */
  readonly lost: readonly E[];
  /** The text of each member that was cut by its digest. */
  readonly texts: Withheld['texts'];
}

/** Empty where the file has the edit already. `undefined` where the edit no longer fits the file. */
function place(
  file: SourceFile,
  edit: MemberEdit,
  texts: Withheld['texts'] = {},
): { replacements: Replacement[]; index: number; found?: Withheld['texts'][string] } | undefined {
  const { text } = file;
  const siblings = file.siblingsOf(edit.path);
  if (!siblings) return undefined;
  const [member, twin] = find(text, siblings, edit);
  const extent = member && !twin ? extentWith(text, siblings, member, edit) : undefined;
  if (member && !extent) return undefined;
  const isCut = edit.after === '';
  const replacements =
    member && extent
      ? isCut
        ? cut(text, siblings, member, extent)
        : []
      : isCut
        ? []
        : paste(text, siblings, edit, texts);
  const found = member &&
    extent && {
      text: text.slice(extent.start, extent.end),
      ...(linesOf(text, member) && { codeEnd: member.end - extent.start }),
    };
  return replacements && { replacements, index: member ? siblings.members.indexOf(member) : -1, found };
}

/**
 * Applies edits that all cut, or all restore. Paths use the lists' original indexes, so the deepest member is cut first
 * and restored last. Neighbours share commas and blank lines, and so are cut in different rounds.
 */
export function withMembers<E extends MemberEdit>(
  original: SourceFile,
  edits: readonly E[],
  kept: Withheld['texts'] = {},
): WithMembers<E> {
  const texts: Record<string, Withheld['texts'][string]> = {};
  let [file, undo] = [original, [] as Replacement[]];
  const [made, lost] = [new Set<E>(), new Set<E>()];
  const ordered = edits.toSorted(
    (left, right) => left.path.length - right.path.length || left.member.index - right.member.index,
  );
  let waiting = edits[0]?.after === '' ? ordered.reverse() : ordered;
  for (let [first] = waiting; first; [first] = waiting) {
    const depth = first.path.length;
    const round = first.after === '' ? waiting.filter(({ path }) => path.length === depth) : [first];
    const [taken, settled, due] = [new Set<string>(), new Set<E>(), new Map<E, Replacement[]>()];
    for (const edit of round) {
      const placed = place(file, edit, kept);
      const spot = (offset: number): string =>
        `${file.siblingsOf(edit.path)?.inside.start} ${(placed?.index ?? 0) + offset}`;
      if (!placed) lost.add(edit);
      else if (placed.replacements.length > 0) {
        if ([-1, 0, 1].some((offset) => taken.has(spot(offset)))) continue;
        taken.add(spot(0));
        due.set(edit, placed.replacements);
        if (edit.member.digest && placed.found) texts[edit.member.digest] = placed.found;
      }
      settled.add(edit);
    }
    const edited =
      due.size > 0 &&
      file.withReplacements(
        [...due.values()].flat(),
        [...due.keys()].map(({ path }) => path),
      );
    for (const edit of due.keys()) (edited ? made : lost).add(edit);
    if (edited) [file, undo] = [edited.file, [...edited.undo, ...undo]];
    waiting = waiting.filter((edit) => !settled.has(edit));
  }
  return {
    file,
    undo,
    texts,
    made: edits.filter((edit) => made.has(edit)),
    lost: edits.filter((edit) => lost.has(edit)),
  };
}

export function canCut(file: SourceFile, edit: MemberEdit): boolean {
  return place(file, edit) !== undefined;
}

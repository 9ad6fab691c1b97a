// A comment such as `# 18:00 UTC` outlives the edit of its line. No note quotes a comment, which may be secret.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { formatPosition } from '../model/block.js';
import { cached, groupBy } from '../model/collections.js';
import type { DraftedStep, EditGroup } from '../model/edits.js';
import { touches } from '../model/values.js';
import { topicOf } from './kin.js';
import { openSource } from './open.js';

/** Each pattern matches the language's strings too, so that the `#` in `"MON#2"` is not taken for a comment. */
const TOKENS: readonly (readonly [file: RegExp, token: RegExp])[] = [
  [/\.json$/, /$^/g],
  [/\.ya?ml$/, /(?<=^|[\s,[{])(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*')|(?<=^|\s)(?<comment>#.*)/gm],
  [
    /\.[cm]?[jt]sx?$/,
    /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|(?<comment>\/\/.*|\/\*[^]*?\*\/)/g,
  ],
  [
    /./,
    /"(?:\\.|\$\{[^{}\n]*\}|[^"\\\n$]|\$(?!\{))*"|<<-?(\w+)\r?\n[^]*?^[ \t]*\1\b|(?<comment>#.*|\/\/.*|\/\*[^]*?\*\/)/gm,
  ],
];

const TIME_OR_ZONE = [
  /\b\d\d?(:\d\d(?!\d)|h\d\d\b|(\.\d\d)? ?[ap]\.?m\b)|\bat \d\d?h?\b|\b(noon|midday|midnight|o'clock)\b/i,
  /\b(utc|gmt|zulu|local time|time ?zone)\b/i,
  /\b([CEW]ES?T|[ECMP][SD]?T|A[ECW][SD]T|NZ[SD]T|[BIJK]ST|SGT|HKT|MSK|BRT|Eastern|Pacific|(?!Start|End|The)[A-Z][a-z]+ time)\b/,
  /\b(Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|US)\/[A-Z]/,
];

function* commentsIn(file: string, text: string): Generator<RegExpExecArray> {
  const token = TOKENS.find(([name]) => name.test(file))?.[1];
  for (const match of token ? text.matchAll(token) : []) if (match.groups?.comment) yield match;
}

interface CommentedLine {
  readonly code: string;
  /** The line has a comment and no code. */
  readonly isComment: boolean;
  /** The line's comment mentions a time or a zone. */
  readonly isTimed: boolean;
}

type Lines = readonly CommentedLine[];

export function linesOf(file: string, text: string): Lines {
  let [code, comments] = ['', ''];
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ');
  for (const { 0: comment, index } of commentsIn(file, text)) {
    const between = text.slice(code.length, index);
    code += between + blank(comment);
    comments += blank(between) + comment;
  }
  const said = comments.split('\n');
  return (code + text.slice(code.length)).split('\n').map((line, index) => {
    const comment = said[index]?.trim() ?? '';
    return {
      code: line.trimEnd(),
      isComment: comment !== '' && line.trim() === '',
      isTimed: comment !== '' && TIME_OR_ZONE.some((pattern) => pattern.test(comment)),
    };
  });
}

/** The indexes of the old lines that an edit changes, or adds a line under. Realigned lines and sizes do not count. */
function editedLines(before: Lines, after: Lines): number[] {
  const squeezed = (lines: Lines): string[] => lines.map(({ code }) => code.replace(/[\s,]/g, ''));
  const [old, now] = [squeezed(before), squeezed(after)];
  const keyOf = (line = ''): string => /^[-"']*([\w-]*)/.exec(line)?.[1] ?? '';
  const edited: number[] = [];
  for (let at = 0, to = 0; at < old.length || to < now.length;) {
    const gained = now.length - to - (old.length - at);
    const isSameKey = keyOf(old[at]) === keyOf(now[to]);
    const isAdded = at >= old.length || (!isSameKey && gained > 0);
    const isRemoved = !isSameKey && gained < 0;
    if (old[at] !== now[to] && topicOf(keyOf(isAdded ? now[to] : old[at])) !== 'size')
      edited.push(isAdded ? at - 1 : at);
    if (!isAdded) at++;
    if (!isRemoved || isAdded) to++;
  }
  return edited;
}

/** A line, the line that opens its block or object, and the comments right above each. */
function around(lines: Lines, index: number): number[] {
  const indentOf = (at: number): number => lines[at]?.code.search(/\S/) ?? -1;
  const opener = lines.findLastIndex(
    (_, at) => at < index && indentOf(at) >= 0 && indentOf(at) < indentOf(index),
  );
  return [opener, index].flatMap((line) => {
    const found = [line];
    for (let above = line - 1; lines[above]?.isComment; above--) found.unshift(above);
    return found;
  });
}

/** The indexes of the lines that a file's steps edit, each with its step. */
async function editsIn<S extends DraftedStep<unknown>>(
  file: string,
  content: Buffer,
  lines: Lines,
  steps: readonly S[],
): Promise<(readonly [number, S])[]> {
  const inBlocks = steps.flatMap((drafted) => {
    const { type, line, before, after } = drafted.step;
    if (type !== 'edit-block') return [];
    return editedLines(linesOf(file, before), linesOf(file, after)).map(
      (index) => [line - 1 + index, drafted] as const,
    );
  });
  const values = steps.filter(({ step }) => step.type === 'edit-value');
  const edits = values.flatMap(({ step }) => (step.type === 'edit-value' ? step : []));
  const edited = edits.length > 0 && (await openSource(file, content))?.withValues(edits);
  if (!edited) return inBlocks;
  const nearest = (index: number): S =>
    values.reduce((best, one) =>
      Math.abs(one.step.line - 1 - index) < Math.abs(best.step.line - 1 - index) ? one : best,
    );
  return [
    ...inBlocks,
    ...editedLines(lines, linesOf(file, edited.text)).map((index) => [index, nearest(index)] as const),
  ];
}

/** Where a step changes an expression, a zone or a time, adds a note for each nearby comment that mentions a time or a zone. */
export async function withCommentNotes<R>(
  groups: readonly EditGroup<R>[],
  cwd: string,
): Promise<EditGroup<R>[]> {
  const timings = groups
    .flatMap((group) => ('steps' in group ? group.steps : []))
    .filter(({ step }) => touches(step.changes, 'schedule', 'timeZone', 'startTime', 'endTime'));
  // Each comment gets one note, with the first step that is near it.
  const noted = new Map<string, DraftedStep<R>>();
  for (const [file, steps] of groupBy(timings, (drafted) => drafted.file)) {
    const content = await readFile(resolve(cwd, file)).catch(() => Buffer.alloc(0));
    const lines = linesOf(file, new TextDecoder().decode(content));
    if (!lines.some(({ isTimed }) => isTimed)) continue;
    for (const [edited, drafted] of await editsIn(file, content, lines, steps))
      for (const index of around(lines, edited).filter((near) => lines[near]?.isTimed))
        cached(noted, formatPosition({ file, line: index + 1 }), () => drafted);
  }
  if (noted.size === 0) return [...groups];
  const places = groupBy(noted.keys(), (place) => noted.get(place));
  const withNotes = (drafted: DraftedStep<R>): DraftedStep<R> => ({
    ...drafted,
    notes: [
      ...(drafted.notes ?? []),
      ...(places.get(drafted) ?? []).map(
        (place) =>
          `The comment at ${place} tells a time or a zone, and the edit leaves it as it is. Check that it still holds.`,
      ),
    ],
  });
  return groups.map((group) => ('steps' in group ? { ...group, steps: group.steps.map(withNotes) } : group));
}

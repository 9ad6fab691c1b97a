// A comment such as `# 18:00 UTC` outlives the edit of its line. No note quotes a comment, which may be secret.
import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { formatPosition } from '../model/block.js';
import { cached, unique } from '../model/collections.js';
import type { DraftedStep, EditGroup } from '../model/edits.js';
import { touches } from '../model/values.js';
import type { SourceFile } from './editor.js';
import { subjectOf } from './kin.js';
import { openSource } from './open.js';

/** Each matches a language's strings too, so that `"MON#2"` is passed over. */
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

function commentsIn(file: string, text: string): RegExpExecArray[] {
  const token = TOKENS.find(([name]) => name.test(file))?.[1];
  return token ? [...text.matchAll(token)].filter(({ groups }) => groups?.comment) : [];
}

interface Line {
  readonly code: string;
  /** The line has a comment and no code. */
  readonly isComment: boolean;
  /** The line's comment tells a time or a zone. */
  readonly isTimed: boolean;
}

type Lines = readonly Line[];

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

/** The indexes of the old lines that an edit changes, or puts a new line under. Realigning changes nothing, and sizes do not count. */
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
    if (old[at] !== now[to] && subjectOf(keyOf(isAdded ? now[to] : old[at])) !== 'size')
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

/** A file with a comment that tells a time or a zone. */
async function commented(
  cwd: string,
  file: string,
): Promise<{ text: string; lines: Lines; source?: SourceFile } | undefined> {
  const content = await readFile(resolve(cwd, file)).catch(() => Buffer.alloc(0));
  const text = new TextDecoder().decode(content);
  const lines = linesOf(file, text);
  return lines.some(({ isTimed }) => isTimed)
    ? { text, lines, source: await openSource(file, content) }
    : undefined;
}

/** Gives each step that changes an expression, a zone or a time a note for each such comment by its lines. */
export async function withCommentNotes<R>(
  groups: readonly EditGroup<R>[],
  cwd: string,
): Promise<EditGroup<R>[]> {
  const files = new Map<string, ReturnType<typeof commented>>();
  const withNotes = async (drafted: DraftedStep<R>): Promise<DraftedStep<R>> => {
    const { file, step } = drafted;
    const isTiming = touches(step.changes, 'schedule', 'timeZone', 'startTime', 'endTime');
    const opened = isTiming && (await cached(files, file, () => commented(cwd, file)));
    if (!opened) return drafted;
    const { text, lines, source } = opened;
    const [before, after, offset] =
      step.type === 'edit-block'
        ? [linesOf(file, step.before), step.after, step.line - 1]
        : [lines, source?.withValues([step])?.text ?? text, 0];
    const near = editedLines(before, linesOf(file, after)).flatMap((index) => around(lines, offset + index));
    const notes = unique(near)
      .filter((index) => lines[index]?.isTimed)
      .map(
        (index) =>
          `The comment at ${formatPosition({ file, line: index + 1 })} tells a time or a zone, and the edit leaves it as it is. Check that it still holds.`,
      );
    return { ...drafted, notes };
  };
  return Promise.all(
    groups.map(async (group) =>
      'steps' in group ? { ...group, steps: await Promise.all(group.steps.map(withNotes)) } : group,
    ),
  );
}

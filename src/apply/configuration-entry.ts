import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import type { ConfigurationWrite } from '../journal/records.js';
import type { Replacement } from '../model/block.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { EditBlockStep, EditStep, EditValueStep } from '../model/plan.js';
import { isPulumiProjectFile } from '../stores/discover/names.js';
import { fileError, isMissing } from '../stores/refusals.js';
import type { Task } from './run.js';
import { checkWritable, writeFileSafely } from './write-file.js';

/** The lines on which `text` starts, each with its offset. */
function occurrences(content: Buffer, text: string): Map<number, number> {
  const found = new Map<number, number>();
  for (let at = content.indexOf(text); at !== -1; at = content.indexOf(text, at + 1))
    found.set(content.toString('latin1', 0, at).split('\n').length, at);
  return found;
}

/** Where a block stands, if it still needs its edit. A lookalike, such as a copy in a comment, is told from it by line. */
function locate(content: Buffer, step: EditBlockStep, line: number, source: string): number | 'edited' {
  const [unedited, edited] = [occurrences(content, step.before), occurrences(content, step.after)];
  const [only] = unedited.size === 1 && edited.size === 0 ? unedited.values() : [];
  const start = only ?? unedited.get(line);
  if (start !== undefined) return start;
  if (edited.has(line) || (edited.size > 0 && unedited.size === 0)) return 'edited';
  throw new SchedfixError(
    'configuration-changed',
    `The block of ${step.address} in ${source} has been edited since, so the file was left alone. Make the change by hand.`,
  );
}

/** The steps from the top down, each with the line that its block has once those above it are made. */
function withShiftedLines(steps: readonly EditBlockStep[]): [EditBlockStep, number][] {
  let shift = 0;
  return steps
    .toSorted((left, right) => left.line - right.line)
    .map((step) => {
      const line = step.line + shift;
      shift += step.after.split('\n').length - step.before.split('\n').length;
      return [step, line];
    });
}

function reversed<S extends EditStep>(step: S): S {
  const changes = step.changes.map(({ field, from, to }) => ({ field, from: to, to: from }));
  return { ...step, before: step.after, after: step.before, changes };
}

/** A file's bytes, and the steps that were made on the way to them. */
interface Draft {
  readonly content: Buffer;
  readonly made: readonly EditStep[];
  readonly reversal?: ConfigurationWrite['reversal'];
}

/** Swaps whole blocks, keeping every byte around them. A block that has its new text already is left alone. */
function withBlocks(draft: Draft, steps: readonly EditBlockStep[], source: string): Draft {
  let { content } = draft;
  const made = [...draft.made];
  for (const [step, line] of withShiftedLines(steps)) {
    const start = locate(content, step, line, source);
    if (start === 'edited') continue;
    content = Buffer.concat([
      content.subarray(0, start),
      Buffer.from(step.after),
      content.subarray(start + Buffer.byteLength(step.before)),
    ]);
    made.push(step);
  }
  return { content, made };
}

/** Finds each value by its path, wherever other edits have moved it. One that is set already is left alone. */
async function withValues(draft: Draft, steps: readonly EditValueStep[], source: string): Promise<Draft> {
  if (steps.length === 0) return draft;
  const refuse = (what: string): never => {
    throw new SchedfixError(
      'configuration-changed',
      `${what} has been edited since, so the file was left alone. Make the change by hand.`,
    );
  };
  const isDue = ({ path, before, after }: EditValueStep, now: string): boolean =>
    now !== after && (now === before || refuse(`${path.join('.')} in ${source}`));
  if (isPulumiProjectFile(basename(source))) {
    const { YamlFile } = await import('../sources/yaml.js');
    let file =
      (isUtf8(draft.content) && YamlFile.of(new TextDecoder().decode(draft.content))) || refuse(source);
    const due = steps.filter((step) => isDue(step, file.valueAt(step.path)));
    const undo: Replacement[] = [];
    for (const step of due) {
      const edited = file.edited(step) ?? refuse(source);
      file = edited.file;
      undo.unshift(edited.undo);
    }
    return withEdits(draft, due, file.text, undo);
  }
  const { EditableFile } = await import('../sources/terraform/file.js');
  const file = await EditableFile.of(source, draft.content);
  if ('refusal' in file) return refuse(source);
  const due = steps.filter((step) => isDue(step, file.outline.valueAt(step.path)));
  const { outline, undo } = file.edited(due) ?? refuse(source);
  return withEdits(draft, due, outline.text, undo);
}

function withEdits(
  draft: Draft,
  steps: readonly EditValueStep[],
  text: string,
  replacements: readonly Replacement[],
): Draft {
  return {
    content: withText(draft.content, text),
    made: [...draft.made, ...steps],
    reversal: { hash: sha256(text), replacements },
  };
}

/** Keeps the byte order mark, which is no part of the text. */
function withText(content: Buffer, text: string): Buffer {
  return Buffer.from(content.toString('utf8', 0, 3) === '\uFEFF' ? `\uFEFF${text}` : text);
}

async function withValuesUndone(
  draft: Draft,
  { steps, reversal }: ConfigurationWrite,
  source: string,
): Promise<Draft> {
  const back = steps.filter((step) => step.type === 'edit-value').map(reversed);
  const text = new TextDecoder().decode(draft.content);
  if (reversal?.hash !== sha256(text) || !isUtf8(draft.content)) return withValues(draft, back, source);
  const { replaceAll } = await import('../sources/terraform/text.js');
  return {
    content: withText(draft.content, replaceAll(text, reversal.replacements)),
    made: [...draft.made, ...back],
  };
}

type Rewrite = (original: Draft) => Promise<Draft>;

export function editing(source: string, steps: readonly EditStep[]): Rewrite {
  const blocks = steps.filter((step) => step.type === 'edit-block');
  const values = steps.filter((step) => step.type === 'edit-value');
  return (draft) => withValues(withBlocks(draft, blocks, source), values, source);
}

/** A file that nobody else has touched gets its bytes back. In any other, only what the run wrote is undone. */
export function restoring(source: string, writes: readonly ConfigurationWrite[]): Rewrite {
  const blocks = writes.flatMap(({ steps }) => steps.filter((step) => step.type === 'edit-block'));
  // A step that was announced twice is undone once.
  const distinct = new Map(blocks.map((step) => [`${step.line} ${step.address}`, step]));
  const back = withShiftedLines([...distinct.values()]).map(([step, line]) => ({ ...reversed(step), line }));
  return async (original) => {
    let draft = original;
    for (const write of writes.toReversed()) draft = await withValuesUndone(draft, write, source);
    return withBlocks(draft, back, source);
  };
}

/** False too for a file that is gone, or has been edited otherwise since. */
export async function wouldChange(cwd: string, source: string, edit: Rewrite): Promise<boolean> {
  try {
    return (await edit({ content: await readFile(resolve(cwd, source)), made: [] })).made.length > 0;
  } catch (error) {
    if (isMissing(error) || toProblem(error).code === 'configuration-changed') return false;
    throw fileError(source, 'read', error);
  }
}

export async function rewrite(task: Task, edit: Rewrite): Promise<void> {
  const { source, run } = task;
  const path = resolve(run.env.cwd, source);
  const original = await readFile(path).catch((cause: unknown) => {
    throw fileError(source, 'read', cause);
  });
  const { content, made, reversal } = await edit({ content: original, made: [] });
  if (made.length === 0) return;

  await checkWritable(source, path);
  const mayHoldSecrets = made.some(({ type }) => type === 'edit-value');
  await task.announce({
    type: 'configuration-write',
    source,
    steps: made,
    backup: mayHoldSecrets ? null : await run.journal.backUp(source, original),
    ...(reversal && { reversal }),
  });
  if (!original.equals(await readFile(path))) {
    await task.withdraw();
    throw new SchedfixError(
      'configuration-changed',
      `${source} was saved by someone else just now, so it was left alone. Try again.`,
    );
  }
  await writeFileSafely(source, path, content);
  for (const { address, changes } of made) task.changed('configuration', address, changes);
}

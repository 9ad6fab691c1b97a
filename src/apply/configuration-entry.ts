import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { EditBlockStep } from '../model/plan.js';
import { fileError } from '../stores/refusals.js';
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

/** The steps that undo `steps`. One that was announced twice is undone once. */
export function reverseEdits(steps: readonly EditBlockStep[]): EditBlockStep[] {
  const distinct = new Map(steps.map((step) => [`${step.line} ${step.address}`, step]));
  return withShiftedLines([...distinct.values()]).map(([step, line]) => ({
    ...step,
    line,
    before: step.after,
    after: step.before,
    changes: step.changes.map(({ field, from, to }) => ({ field, from: to, to: from })),
  }));
}

/** Swaps whole blocks in one file, keeping every byte around them. A block that has its new text already is left alone. */
export async function editFile(task: Task, steps: readonly EditBlockStep[]): Promise<void> {
  const { source, run } = task;
  const path = resolve(run.env.cwd, source);
  const original = await readFile(path).catch((cause: unknown) => {
    throw fileError(source, 'read', cause);
  });

  let content = original;
  const made: EditBlockStep[] = [];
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
  if (made.length === 0) return;

  await checkWritable(source, path);
  await task.announce({
    type: 'configuration-write',
    source,
    steps: made,
    backup: await run.journal.backUp(source, original),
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

import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { EditBlockStep } from '../model/plan.js';
import { fileError } from '../stores/refusals.js';
import type { Task } from './run.js';
import { writeFileSafely } from './write-file.js';

/** Where a block stands: at its only occurrence, or else at the one on its own line. */
function locate(content: Buffer, text: string, line: number): number | undefined {
  const offsets: number[] = [];
  for (let at = content.indexOf(text); at !== -1; at = content.indexOf(text, at + 1)) offsets.push(at);
  const lineAt = (offset: number): number => content.toString('latin1', 0, offset).split('\n').length;
  return offsets.length === 1 ? offsets[0] : offsets.find((offset) => lineAt(offset) === line);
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
  // From the bottom up, so that no edit moves the line of another.
  for (const step of steps.toSorted((left, right) => right.line - left.line)) {
    const start = locate(content, step.before, step.line);
    if (start === undefined) {
      if (content.includes(step.after) && !content.includes(step.before)) continue;
      throw new SchedfixError(
        'configuration-changed',
        `The block of ${step.address} in ${source} has been edited since, so the file was left alone. Make the change by hand.`,
      );
    }
    content = Buffer.concat([
      content.subarray(0, start),
      Buffer.from(step.after),
      content.subarray(start + Buffer.byteLength(step.before)),
    ]);
    made.unshift(step);
  }
  if (made.length === 0) return;

  await task.announce({
    type: 'configuration-write',
    source,
    steps: made,
    backup: await run.journal.backUp(source, original),
  });
  if (!original.equals(await readFile(path)))
    throw new SchedfixError(
      'configuration-changed',
      `${source} was saved by someone else just now, so it was left alone. Try again.`,
    );
  await writeFileSafely(source, path, content);
  for (const { address, changes } of made) task.changed('configuration', address, changes);
}

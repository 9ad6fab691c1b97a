import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { EditedFile } from '../sources/edit.js';
import { realPath } from '../stores/discover/found.js';
import type { Task, UseEntry } from './run.js';
import { checkWritable, writeFileSafely } from './write-file.js';

export async function writeEdited(
  task: Task,
  { source, original, content, made, reversal, withheld, notes = [] }: EditedFile,
): Promise<void> {
  const { run } = task;
  const path = resolve(run.env.cwd, source);
  const mayHoldSecrets = made.some(({ type }) => type === 'edit-value');
  await task.announce({
    type: 'configuration-write',
    source,
    steps: made,
    backup: mayHoldSecrets ? null : await run.journal.backUp(source, original),
    ...(reversal && { reversal }),
    ...(withheld && {
      cuts: await run.journal.backUp(`${source}.cut`, Buffer.from(JSON.stringify(withheld))),
    }),
  });
  if (!original.equals(readFileSync(path))) {
    await task.withdraw();
    throw new SchedfixError(
      'configuration-changed',
      `${source} was saved by someone else just now, so it was left alone. Try again.`,
    );
  }
  await writeFileSafely(source, path, content);
  for (const { address, changes } of made) task.changed('configuration', address, changes);
  task.notes.push(...notes);
}

export async function openEditedFile(task: Task, file: EditedFile | undefined, use: UseEntry): Promise<void> {
  const { source, run } = task;
  if (!file?.made.length) {
    if (file && run.goal === 'rolled-back')
      task.notes.push(
        "This checkout does not have the run's edit. If it was merged, or is on a branch, roll back again there.",
      );
    return use(() => Promise.resolve());
  }
  await checkWritable(source, resolve(run.env.cwd, source));
  return use(() => run.edit(realPath(run.env.cwd, source), () => writeEdited(task, file)));
}

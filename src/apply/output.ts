import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import type { Task } from './run.js';
import { reportPatch, type Patch } from './state-write.js';
import { checkWritable, readPresent, writeFileSafely } from './write-file.js';

/** `--output` overwrites nothing: the file may be a state in use, or the only copy of one. Gives whether it has the patch already. */
export async function checkOutput({ run }: Task, output: string, { before, bytes }: Patch): Promise<boolean> {
  if (before.encrypted)
    throw new SchedfixError(
      'usage',
      'This state is encrypted, and --output would write it in plain text. Repair it in place.',
    );
  const present = await readPresent(output, resolve(run.env.cwd, output));
  if (present.length > 0 && !present.equals(bytes))
    throw new SchedfixError(
      'usage',
      `${output} exists, and --output overwrites nothing. Remove it, or name another file.`,
    );
  if (present.length === 0) await checkWritable(output, resolve(run.env.cwd, output));
  return present.length > 0;
}

export async function writeOutput(task: Task, output: string, patch: Patch): Promise<void> {
  const { source, run } = task;
  if (!(await checkOutput(task, output, patch))) {
    // The source stays as it is, and is its own backup.
    await task.announce({ ...patch.record, source, location: { type: 'file', path: output }, backup: null });
    await writeFileSafely(output, resolve(run.env.cwd, output), patch.bytes, 0o600);
    reportPatch(task, patch);
  }
  task.notes.push(`The patched state is in ${output}.`);
}

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { openEnvironment, type Environment } from '../environment/open.js';
import { DataFolder } from '../journal/data-folder.js';
import { placeOf, type Progress } from '../journal/history.js';
import { lastApplied } from '../journal/runs.js';
import type { RunResult } from '../model/results.js';
import { editFile, reverseEdits } from './configuration-entry.js';
import { runJobs, type Job } from './jobs.js';
import { rollBackState } from './rollback-state.js';
import { openRun, type RunOptions, type Task } from './run.js';
import { findUndoable, type Undoable } from './undoable.js';

export interface RollbackOptions extends RunOptions {
  /** By default the latest. */
  readonly run?: string;
  /** Globs that choose among the run's states and files. By default all of them. */
  readonly sources?: readonly string[];
}

/**
 * The folder that a run's paths start from: the one around the data folder if that is where it was,
 * so that a copied checkout never reaches back into the original; else the recorded one; else the present one.
 */
function baseOf({ journals, chosen }: Undoable, folder: DataFolder, { cwd }: Environment): string {
  const header = lastApplied(journals);
  const paths = chosen.flatMap(([source, progress]) => {
    if (progress.writes.some(({ type }) => type === 'configuration-write')) return [source];
    const written = placeOf(progress);
    return written && 'path' in written ? [written.path] : written && 'dir' in written ? [written.dir] : [];
  });
  const around = typeof header?.cwdFromData === 'string' ? [resolve(folder.path, header.cwdFromData)] : [];
  if (around.includes(cwd)) return cwd;
  const candidates = [...around, ...(header ? [header.cwd] : [])];
  return candidates.find((base) => paths.some((path) => existsSync(resolve(base, path)))) ?? cwd;
}

function rollBack(task: Task, progress: Progress): Promise<void> {
  const edits = progress.writes.flatMap((write) => (write.type === 'configuration-write' ? write.steps : []));
  return edits.length === 0 ? rollBackState(task, progress) : editFile(task, reverseEdits(edits));
}

export async function rollBackRun(options: RollbackOptions): Promise<RunResult> {
  const here = await openEnvironment(options);
  const undoable = await findUndoable(options);
  const folder = new DataFolder(here.cwd, options.dataDir);
  const cwd = baseOf(undoable, folder, here);

  const run = await openRun(
    undoable.run,
    'rollback',
    folder,
    { ...here, cwd, stores: { ...here.stores, cwd } },
    options,
  );
  try {
    const jobs = undoable.chosen.map(([source, earlier]): Job => {
      // An apply may have ended between the choice and the opening of the run.
      const progress = run.progress.get(source) ?? earlier;
      return progress.status === 'rolled-back' && !progress.isLocked
        ? { source, settled: 'already-rolled-back' }
        : { source, work: (task) => rollBack(task, progress) };
    });
    return await runJobs(run, jobs, 'rolled-back', options);
  } finally {
    await run.journal.close();
  }
}

import { openEnvironment } from '../environment/open.js';
import { DataFolder, isInBucket } from '../journal/data-folder.js';
import { placeOf, type Progress } from '../journal/history.js';
import type { ConfigurationWrite } from '../journal/records.js';
import { lastApplied } from '../journal/runs.js';
import type { Location } from '../model/location.js';
import type { Entry, AnyPlan } from '../model/plan.js';
import type { RunResult } from '../model/results.js';
import { compareText } from '../model/text.js';
import { editFiles, reversedEntry } from '../sources/edit.js';
import { notesOnUnwritten, shareOf, unitFinder, withLockTable } from './against-plan.js';
import { writeEdited } from './configuration-entry.js';
import { runJobs, runResult, type Job } from './jobs.js';
import { rollBackState } from './rollback-state.js';
import { openRun, type RunOptions, type Task } from './run.js';
import { withEditsLeft } from './this-checkout.js';
import { findUndoable, type Undoable } from './undoable.js';

export interface RollbackOptions extends RunOptions {
  /** By default the latest. */
  readonly run?: string;
  /** Globs that choose among the run's states and files. By default all of them. */
  readonly sources?: readonly string[];
}

function baseOf({ journals, chosen }: Undoable, folder: DataFolder, cwd: string): string {
  const header = lastApplied(journals);
  const locations = chosen.flatMap(
    ([path, progress]): Location => placeOf(progress) ?? { type: 'file', path },
  );
  return header ? folder.baseOf(header, locations, cwd) : cwd;
}

async function restoreFile(task: Task, edits: readonly ConfigurationWrite[], entry?: Entry): Promise<void> {
  const reversed = reversedEntry(task.source, edits, entry?.type === 'configuration' ? entry : undefined);
  for (const edited of await editFiles([reversed], task.run.env, [])) await writeEdited(task, edited);
  if (!task.hasWritten && isInBucket(task.run.folder.name))
    task.notes.push(
      "This checkout does not have the run's edit. If it was merged, roll back again in one that does.",
    );
}

async function rollBack(task: Task, progress: Progress, plan: AnyPlan | null, entry?: Entry): Promise<void> {
  const { writes, status } = progress;
  if (entry && status === 'applied') task.notes.push(...notesOnUnwritten(entry, writes));
  const edits = writes.filter((write) => write.type === 'configuration-write');
  if (edits.length > 0) return restoreFile(task, edits, entry);
  const location = placeOf(progress);
  await task.enter(entry?.type === 'state' ? entry.location : location);
  return rollBackState(task, progress, location && withLockTable(location, plan, task.run.options));
}

export async function rollBackRun(options: RollbackOptions): Promise<RunResult> {
  const here = await openEnvironment(options);
  const folder = await DataFolder.open(options, here.stores);
  const undoable = await findUndoable(folder, options);
  const cwd = baseOf(undoable, folder, here.cwd);

  const attempt = { command: 'rollback', shard: shareOf(undoable.plan, options) } as const;
  const run = await openRun(undoable.run, attempt, folder, here.from(cwd), options);
  try {
    const { plan } = undoable;
    const entries = new Map(plan?.entries.map((entry) => [entry.source, entry]));
    const unitOf = unitFinder(plan);
    // An apply may have ended between the choice and the opening of the run.
    const chosen = await withEditsLeft(
      { ...options, cwd },
      undoable.journals,
      undoable.chosen.map(([source, earlier]) => [source, run.progress.get(source) ?? earlier]),
    );
    // Last first, so that no two starts on a group collide on the way back either.
    const jobs = chosen.toReversed().map(([source, progress]): Job => {
      const mayNeedMending = run.unfinished.some((one) => one.run === run.id && one.write.source === source);
      return progress.status === 'rolled-back' && !progress.isLocked && !mayNeedMending
        ? { source, unit: unitOf(source), settled: 'already-rolled-back' }
        : {
            source,
            unit: unitOf(source),
            work: (task) => rollBack(task, progress, plan, entries.get(source)),
          };
    });
    const { outcomes, changes } = await runJobs(run, jobs, 'rolled-back');
    return runResult(
      run.id,
      outcomes.toReversed(),
      changes.toSorted((a, b) => compareText(a.source, b.source)),
    );
  } finally {
    await run.journal.close();
  }
}

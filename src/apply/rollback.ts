import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SchedfixError } from '../model/errors.js';
import { matchesGlob } from '../model/glob.js';
import type { Change, RunResult, RunSummary } from '../model/results.js';
import { isInShard } from '../model/shard.js';
import { didYouMean } from '../model/suggest.js';
import { compareText } from '../model/text.js';
import type { FieldChange } from '../model/values.js';
import { openEnvironment, type Environment } from '../scan/environment.js';
import { editFile, reverseEdits } from './configuration-entry.js';
import { DataFolder } from './journal/data-folder.js';
import { progressOf, type Progress } from './journal/history.js';
import type { Journal } from './journal/records.js';
import { lastApplied, readRuns } from './journal/runs.js';
import { rollBackState } from './rollback-state.js';
import { openRun, runJobs, type Job, type RunOptions, type Task } from './run.js';

export interface RollbackOptions extends RunOptions {
  /** By default the latest. */
  readonly run?: string;
  /** Globs that choose among the run's states and files. By default all of them. */
  readonly sources?: readonly string[];
}

type FolderOptions = Pick<RunOptions, 'cwd' | 'dataDir'>;

/** The runs in the data folder, the latest first. */
export async function listRuns({ cwd = '.', dataDir }: FolderOptions = {}): Promise<RunSummary[]> {
  const runs = await readRuns(new DataFolder(cwd, dataDir));
  return runs.map(({ run, appliedAt, status, sources }) => ({ run, appliedAt, status, sources }));
}

export interface Undoable {
  readonly run: string;
  readonly journals: readonly Journal[];
  readonly chosen: readonly (readonly [string, Progress])[];
}

/** What a rollback with these options would undo. Writes nothing. */
export async function findUndoable({
  cwd = '.',
  dataDir,
  run: named,
  sources = [],
  shard,
}: RollbackOptions): Promise<Undoable> {
  const folder = new DataFolder(cwd, dataDir);
  const runs = await readRuns(folder);
  const run = runs.find((past) => named === undefined || past.run === named)?.run;
  if (run === undefined) {
    const hint =
      named === undefined
        ? ''
        : didYouMean(
            named,
            runs.map((past) => past.run),
          );
    throw new SchedfixError(
      'not-found',
      `${folder.name} holds no run ${named ?? 'to roll back'}.${hint} "schedfix rollback --list" shows its runs, and --data-dir names another folder.`,
    );
  }

  const journals = await folder.journals(run);
  // One that was cut off before any write may still hold a lock.
  const touched = [...progressOf(journals)].filter(
    ([, { writes, status, isLocked }]) => writes.length > 0 || status !== 'failed' || isLocked,
  );
  // Passing on to an earlier run would make "repair || rollback" undo a repair that had worked.
  if (named === undefined && touched.length === 0)
    throw new SchedfixError(
      'not-found',
      `The latest run, ${run}, wrote nothing. To undo an earlier one, name it: "schedfix rollback --list" shows them.`,
    );
  const unmatched = sources.find((glob) => !touched.some(([source]) => matchesGlob(glob, source)));
  if (unmatched !== undefined)
    throw new SchedfixError(
      'not-found',
      `The run ${run} wrote to nothing that matches ${unmatched}.${didYouMean(
        unmatched,
        touched.map(([source]) => source),
      )}`,
    );
  const isChosen = (source: string): boolean =>
    isInShard(source, shard) && (sources.length === 0 || sources.some((glob) => matchesGlob(glob, source)));
  return {
    run,
    journals,
    chosen: touched
      .filter(([source]) => isChosen(source))
      .sort(([left], [right]) => compareText(left, right)),
  };
}

/**
 * The folder that a run's paths start from: the one around the data folder if that is where it was,
 * so that a copied checkout never reaches back into the original; else the recorded one; else the present one.
 */
function baseOf({ journals, chosen }: Undoable, folder: DataFolder, { cwd }: Environment): string {
  const header = lastApplied(journals);
  const paths = chosen.flatMap(([source, { location, writes }]) => {
    if (writes.some(({ type }) => type === 'configuration-write')) return [source];
    const written = writes.find((write) => write.type === 'state-write')?.location ?? location;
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

/** Restores the fields that a run repaired. A field that has changed since is refused, and every other change is kept. */
export async function rollback(options: RollbackOptions = {}): Promise<RunResult> {
  const here = await openEnvironment(options);
  const folder = new DataFolder(here.cwd, options.dataDir);
  const undoable = await findUndoable(options);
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

/** What the journal says was written, turned round. A rollback makes those of these changes that are still needed. */
export function reversalsOf({ chosen }: Undoable): Change[] {
  const reversed = (
    source: string,
    target: Change['target'],
    { address, changes }: { address: string; changes: readonly FieldChange[] },
  ): Change[] =>
    changes.map(({ field, from, to }) => ({ source, address, target, field, from: to, to: from }));
  return chosen.flatMap(([source, { writes }]) =>
    writes.flatMap((write) => {
      if (write.type === 'aws-write') return reversed(source, 'aws', write.step);
      if (write.type === 'configuration-write')
        return write.steps.flatMap((step) => reversed(source, 'configuration', step));
      return write.edits.flatMap((edit) =>
        reversed(source, 'state', { address: edit.address, changes: [edit] }),
      );
    }),
  );
}

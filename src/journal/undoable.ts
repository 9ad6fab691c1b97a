// What a rollback is to undo, read from the journals alone.
import type { CommonOptions } from '../environment/options.js';
import { groupBy, unique } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import { matchesGlob } from '../model/glob.js';
import type { Location } from '../model/location.js';
import type { Entry, Plan } from '../model/plan.js';
import type { RunResult } from '../model/results.js';
import { compareText, didYouMean } from '../model/text.js';
import { isOwnShare } from './against-plan.js';
import { DataFolder } from './data-folder.js';
import { placeOf, type Progress } from './history.js';
import { livenessOf } from './liveness.js';
import { keptPlan, lastApplied, type PastRun } from './runs.js';

/** One state or file of a run. */
export interface Touched {
  readonly source: string;
  readonly progress: Progress;
  /** The plan's entry for this source. Absent where the run's plan is lost. */
  readonly planned: Entry | undefined;
}

export interface Undoable {
  readonly run: PastRun;
  readonly plan: Plan | null;
  /** Each with its last write first, so that no two starts on a group collide on the way back either. */
  readonly units: readonly (readonly [Touched, ...Touched[]])[];
}

export interface RunChoice extends CommonOptions {
  /** By default the latest. */
  readonly run?: string;
  /** Globs that choose among the run's states and files. By default all of them. */
  readonly sources?: readonly string[];
}

async function findRun(
  folder: DataFolder,
  runs: readonly PastRun[],
  named: string | undefined,
): Promise<PastRun> {
  const found = named === undefined ? runs[0] : runs.find(({ run }) => run === named);
  // Reading a damaged run again throws the error that says what is wrong with it.
  if (found?.status === 'unreadable') await folder.journals(found.run);
  if (found) return found;
  const missing =
    named === undefined
      ? 'to roll back.'
      : `${named}.${didYouMean(
          named,
          runs.map(({ run }) => run),
        )}`;
  throw new SchedfixError(
    'not-found',
    `${folder.name} holds no run ${missing} "schedfix rollback --list" shows its runs, and --data-dir names another folder.`,
  );
}

export async function findUndoable(
  folder: DataFolder,
  runs: readonly PastRun[],
  options: RunChoice,
): Promise<Undoable> {
  const { run: named, sources: globs = [] } = options;
  const run = await findRun(folder, runs, named);
  const plan = await keptPlan(folder, run.run);
  const entries = new Map(plan?.entries.map((entry) => [entry.source, entry]));
  const touched = unique([...entries.keys(), ...[...run.progress.keys()].sort(compareText)]).flatMap(
    (source): Touched[] => {
      const progress = run.progress.get(source);
      // An entry that was cut off before any write may still hold a lock.
      const isTouched =
        progress && (progress.writes.length > 0 || progress.status !== 'failed' || progress.isLocked);
      return isTouched ? [{ source, progress, planned: entries.get(source) }] : [];
    },
  );
  // If the latest run wrote nothing, choosing the run before it would make "repair || rollback" undo a repair that had worked.
  if (named === undefined && touched.length === 0)
    throw new SchedfixError(
      'not-found',
      `The latest run, ${run.run}, wrote nothing. To undo an earlier one, name it: "schedfix rollback --list" shows them.`,
    );
  const sources = touched.map(({ source }) => source);
  const unmatched = globs.find((glob) => !sources.some((source) => matchesGlob(glob, source)));
  if (unmatched !== undefined)
    throw new SchedfixError(
      'not-found',
      `The run ${run.run} wrote to nothing that matches ${unmatched}.${didYouMean(unmatched, sources)}`,
    );
  const isNamed = ({ source }: Touched): boolean =>
    globs.length === 0 || globs.some((glob) => matchesGlob(glob, source));
  const byUnit = groupBy(touched.reverse(), ({ source, planned }) => planned?.unit ?? source);
  const units = [...byUnit].flatMap(([name, unit]) =>
    unit.some(isNamed) && isOwnShare(name, plan, options) ? [unit] : [],
  );
  return { run, plan, units };
}

/** A kill between two units leaves none half done, so only the journal's missing end shows it. */
function wasCutOff({ journals, status }: PastRun): boolean {
  const last = journals.findLast(({ header }) => header.command === 'apply');
  return status === 'interrupted' || (last !== undefined && ['killed', 'unknown'].includes(livenessOf(last)));
}

/** The interrupted runs of the same migration or repair just before this run. Undoing only this run leaves their writes. */
export async function cutOffBefore(
  folder: DataFolder,
  runs: readonly PastRun[],
  { run, plan }: Undoable,
): Promise<Pick<RunResult, 'cutOff'>> {
  const taskOf = (one: Plan | null): string | null =>
    one?.origin?.type === 'migration' ? (one.origin.file ?? '') : null;
  const cutOff = [];
  for (const earlier of runs.slice(runs.findIndex((one) => one.run === run.run) + 1)) {
    const sources = earlier.sources.filter((source) => {
      const { writes = [], status } = earlier.progress.get(source) ?? {};
      // A rollback mends an unfinished write to its own states first.
      return writes.length > 0 && (status === 'applied' || !run.sources.includes(source));
    });
    if (sources.length === 0) continue;
    if (!wasCutOff(earlier) || taskOf(await keptPlan(folder, earlier.run)) !== taskOf(plan)) break;
    cutOff.push({ run: earlier.run, sources });
  }
  return cutOff.length > 0 ? { cutOff } : {};
}

/** The folder that the paths of what is to be undone start from. */
export function baseOfUndo({ run, units }: Undoable, folder: DataFolder, cwd: string): string {
  const header = lastApplied(run.journals);
  const locations = units
    .flat()
    .map(({ source, progress }): Location => placeOf(progress) ?? { type: 'file', path: source });
  return header ? folder.baseOf(header, locations, cwd) : cwd;
}

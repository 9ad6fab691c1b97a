// What a rollback would undo, read from the journals alone.
import { resolve } from 'node:path';
import { DataFolder } from '../journal/data-folder.js';
import { progressOf, reverseEditsOf, type Progress } from '../journal/history.js';
import type { Journal } from '../journal/records.js';
import { readRuns } from '../journal/runs.js';
import { unfinishedWrites } from '../journal/unfinished.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { matchesGlob } from '../model/glob.js';
import type { AnyPlan } from '../model/plan.js';
import type { Change, RollbackPreview } from '../model/results.js';
import { compareText, didYouMean } from '../model/text.js';
import type { FieldChange } from '../model/values.js';
import { parsePlan } from '../plan/schema.js';
import { isOwnShare, unitFinder } from './against-plan.js';
import { runResult } from './jobs.js';
import type { RollbackOptions } from './rollback.js';
import { withEditsLeft } from './this-checkout.js';
import { byField } from './undo.js';

export interface Undoable {
  readonly run: string;
  readonly journals: readonly Journal[];
  /** `null` where the run's copy of it is lost. The journals alone are enough to undo a run. */
  readonly plan: AnyPlan | null;
  readonly chosen: readonly (readonly [string, Progress])[];
}

async function findRun(
  folder: DataFolder,
  named: string | undefined,
): Promise<Pick<Undoable, 'run' | 'journals'>> {
  const [latest] = named === undefined ? await readRuns(folder) : [];
  // A damaged run is read again below, which throws the error that says what is wrong with it.
  if (latest && latest.status !== 'unreadable') return latest;
  const [run, known] = [named ?? latest?.run, await folder.runs()];
  if (run !== undefined && known.includes(run)) return { run, journals: await folder.journals(run) };
  const missing = run === undefined ? 'to roll back.' : `${run}.${didYouMean(run, known)}`;
  throw new SchedfixError(
    'not-found',
    `${folder.name} holds no run ${missing} "schedfix rollback --list" shows its runs, and --data-dir names another folder.`,
  );
}

/** What a rollback with these options would undo. Writes nothing. */
export async function findUndoable(folder: DataFolder, options: RollbackOptions): Promise<Undoable> {
  const { run: named, sources = [] } = options;
  const { run, journals } = await findRun(folder, named);
  const plan = await folder
    .read(run, 'plan.json')
    .then((bytes) => parsePlan(run, bytes.toString()))
    .catch((error: unknown) => {
      // A bucket that does not answer has not lost the plan, which holds the units and the lock tables.
      if (!['not-found', 'io-error', 'invalid-plan'].includes(toProblem(error).code)) throw error;
      return null;
    });
  // An entry that was cut off before any write may still hold a lock.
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
  const unitOf = unitFinder(plan);
  const matching = touched.filter(
    ([source]) => sources.length === 0 || sources.some((glob) => matchesGlob(glob, source)),
  );
  const units = new Set(
    matching.map(([source]) => unitOf(source)).filter((unit) => isOwnShare(unit, plan, options)),
  );
  return {
    run,
    journals,
    plan,
    chosen: touched
      .filter(([source]) => units.has(unitOf(source)))
      .sort(([left], [right]) => compareText(left, right)),
  };
}

function reversalsOf(chosen: Undoable['chosen']): Change[] {
  return chosen.flatMap(([source, { writes }]) => {
    const reversed = (
      target: Change['target'],
      { address, changes }: { address: string; changes: readonly FieldChange[] },
    ): Change[] =>
      changes.map(({ field, from, to }) => ({ source, address, target, field, from: to, to: from }));
    const steps = writes.flatMap((write) => {
      if (write.type === 'aws-write') return reversed('aws', write.step);
      if (write.type !== 'configuration-write') return [];
      return write.steps.flatMap((step) => reversed('configuration', step));
    });
    const edits = byField(reverseEditsOf(writes)).map(({ edit: { address, field, from, to } }): Change => ({
      source,
      address,
      target: 'state',
      field,
      from,
      to,
    }));
    // A state's reverse edits are journalled last first.
    return [...steps, ...edits.reverse()];
  });
}

export async function previewUndo(options: RollbackOptions): Promise<RollbackPreview> {
  const folder = await DataFolder.open(options);
  const { run, journals, chosen: recorded } = await findUndoable(folder, options);
  const cwd = resolve(options.cwd ?? '.');
  const chosen = await withEditsLeft({ ...options, cwd }, journals, recorded);
  const toMend = unfinishedWrites(await readRuns(folder), folder, cwd).filter((one) => one.run === run);
  const pendingSources = chosen.flatMap(([source, { status }]) =>
    status !== 'rolled-back' || toMend.some(({ write }) => write.source === source) ? source : [],
  );
  return { ...runResult(run, [], []), run, pendingSources, pendingChanges: reversalsOf(chosen) };
}

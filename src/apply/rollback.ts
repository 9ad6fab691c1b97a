import { openEnvironment } from '../environment/open.js';
import { shareOf } from '../journal/against-plan.js';
import { DataFolder } from '../journal/data-folder.js';
import { readRuns } from '../journal/runs.js';
import {
  baseOfUndo,
  cutOffBefore,
  findUndoable,
  type RunChoice,
  type Undoable,
} from '../journal/undoable.js';
import { lookContext, type LookContext } from '../look/context.js';
import { isPreviewed } from '../model/plan.js';
import type { RollbackPreview, RunResult } from '../model/results.js';
import { compareText } from '../model/text.js';
import { reviewUndo } from '../planner/rollback/review.js';
import { planUndo } from '../planner/rollback/unit.js';
import { runResult } from './outcomes.js';
import { placesOf } from './pacing.js';
import { recordParts } from './record.js';
import { openRun, type RunOptions } from './run.js';
import { writeUnits, type Unit } from './unit.js';

export interface RollbackOptions extends RunOptions, Omit<RunChoice, 'run'> {
  /** By default the latest. `null`, which is the `run` of an `apply` that had nothing to do, undoes nothing. */
  readonly run?: string | null;
}

/** The run to undo, with the environment of the folder that the run was applied in. */
async function choose(
  options: RunOptions & RunChoice,
): Promise<{ undoable: Undoable } & Pick<LookContext, 'env' | 'folder' | 'runs'>> {
  const here = await openEnvironment(options);
  const folder = await DataFolder.open(options, here.stores);
  const runs = await readRuns(folder);
  const undoable = await findUndoable(folder, runs, options);
  return { undoable, folder, runs, env: here.from(baseOfUndo(undoable, folder, here.cwd)) };
}

export async function rollBackRun(options: RollbackOptions): Promise<RunResult> {
  if (options.run === null) return runResult(null);
  const { undoable: chosen, folder, env } = await choose({ ...options, run: options.run });
  const attempt = { command: 'rollback', shard: shareOf(chosen.plan, options) } as const;
  const run = await openRun(chosen.run.run, attempt, folder, env, options);
  try {
    // An apply may have ended between the choice and the opening of the run.
    const undoable = await findUndoable(folder, run.runs, { ...options, run: run.id });
    const recordOf = recordParts(run, undoable.plan?.record);
    const units = undoable.units.map((unit): Unit => ({
      sources: [unit[0].source, ...unit.slice(1).map(({ source }) => source)],
      places: placesOf(unit.flatMap(({ planned }) => planned ?? [])),
      plan: () => planUndo(run, undoable, unit),
      isPreviewed: unit.some(({ planned }) => isPreviewed(planned)),
      record: recordOf(unit[0].planned?.unit ?? unit[0].source),
    }));
    const results = await writeUnits(run, [units], options.maxFailures);
    const result = runResult(
      run.id,
      results.sort((a, b) => compareText(a.source, b.source)),
    );
    const left = await cutOffBefore(folder, run.runs, undoable);
    return { ...result, ...left, ok: result.ok && !left.cutOff };
  } finally {
    await run.journal.close();
  }
}

export async function previewUndo(options: RollbackOptions): Promise<RollbackPreview<string | null>> {
  if (options.run === null) {
    const createdAt = new Date().toISOString();
    const plan = { format: 'schedfix-plan', version: 3, createdAt, entries: [], heldBack: [] } as const;
    return {
      ...runResult(null),
      plan,
      pendingSources: [],
      pendingChanges: [],
      refusals: [],
      effects: [],
      notices: [],
    };
  }
  const { undoable, env, folder, runs } = await choose({ ...options, run: options.run });
  const review = await reviewUndo(lookContext(env, folder, runs, options), undoable);
  return {
    ...runResult(undoable.run.run),
    ...review,
    ...(await cutOffBefore(folder, runs, undoable)),
    ok: review.refusals.length === 0,
  };
}

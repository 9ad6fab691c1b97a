// Holds a whole unit against the world as it is now: before its first write, and for the review of a rollback.
import type { Entry, PlanOrigin } from '../model/plan.js';
import { refusalsIn, Refused, refuseIfAny } from '../model/refused.js';
import type { Refusal } from '../model/results.js';
import { varFlagsOf } from '../model/variables.js';
import { editFiles, type EditedFile } from '../sources/edit.js';
import { judgeEntries, observe, type Verdict } from './aws.js';
import type { LookContext } from './context.js';
import { blockedByOthers } from './half-done.js';
import { partsInAws, partsInState, type Part } from './parts.js';

export interface UnitPlan {
  readonly run: string;
  readonly origin: PlanOrigin['type'];
  /** In the order of their writes. */
  readonly entries: readonly Entry[];
  /** Those that an earlier call applied. They are only looked at, but for an edit that this checkout lacks. */
  readonly done: readonly Entry[];
}

/** The unit's files with their edits made in memory, by source. Throws if an edit no longer does what was planned. */
export async function lookAtFiles(
  { env, options }: LookContext,
  { entries, done }: UnitPlan,
): Promise<Map<string, EditedFile>> {
  const files = [...entries, ...done].filter((entry) => entry.type === 'configuration');
  if (!files[0]) return new Map();
  try {
    return new Map((await editFiles(files, env, varFlagsOf(options))).map((file) => [file.source, file]));
  } catch (cause) {
    options.signal?.throwIfAborted();
    throw new Refused(refusalsIn(cause, files[0].source));
  }
}

function noLongerThere({ source, address, target }: Part): Refusal {
  return {
    source,
    address,
    code: target === 'aws' ? 'live-changed' : 'state-changed',
    message: `${address} has been changed in ${target === 'aws' ? 'AWS' : 'the state'} since this plan was applied to it, so the plan no longer holds. Plan again.`,
  };
}

/** What stands against the unit in other runs, in AWS, and in the states that it has patched already. */
export async function lookAtAws(
  context: LookContext,
  { run, origin, entries, done }: UnitPlan,
): Promise<Verdict> {
  const all = [...entries, ...done];
  const halfDone = await blockedByOthers(context, run, all);
  if (halfDone) refuseIfAny(all.map(({ source }) => ({ source, ...halfDone })));

  const sightings = await observe(context.env, all);
  const applied: Part[] = [];
  for (const entry of done.filter((one) => one.type === 'state')) {
    applied.push(...partsInAws(entry, sightings));
    // The state that a repair patched is meant to move on with the next apply.
    if (origin === 'migration') applied.push(...(await partsInState(context, entry)));
  }
  const { refusals, forecastOf } = judgeEntries(context, entries, sightings, origin === 'rollback');
  return {
    refusals: [...applied.filter(({ is }) => is !== 'made').map(noLongerThere), ...refusals],
    forecastOf,
  };
}

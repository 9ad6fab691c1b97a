// Compares a whole unit with the current source, state and AWS: before its first write, and for the review of a rollback.
import { groupBy } from '../model/collections.js';
import { stepId } from '../model/edits.js';
import { wantedBy, type ConfigurationEntry, type Entry, type PlanOrigin } from '../model/plan.js';
import type { Wanted } from '../model/proof.js';
import { refusalsIn, Refused, refuseIfAny } from '../model/refused.js';
import type { Refusal } from '../model/results.js';
import { varFlagsOf } from '../model/variables.js';
import { editFiles, type EditedFile } from '../sources/edit.js';
import { attributeName } from '../state/attributes.js';
import { showValue } from '../steps/changed.js';
import { judgeEntries, observe, type AwsVerdict } from './aws.js';
import type { LookContext } from './context.js';
import { blockedByOthers } from './half-done.js';
import { partsInAws, partsInState, type StepProgress } from './parts.js';

/** Something to tell the user under one state or file. */
export type Note = Readonly<Record<'source' | 'message', string>>;

export interface UnitPlan {
  readonly run: string;
  readonly origin: PlanOrigin['type'];
  /** In the order of their writes. */
  readonly entries: readonly Entry[];
  /** The entries that an earlier call applied. They are only checked, except that an edit missing from this checkout is made again. */
  readonly done: readonly Entry[];
}

interface FileLook {
  /** The unit's files with their edits made in memory, by source. */
  readonly files: ReadonlyMap<string, EditedFile>;
  readonly notes: readonly Note[];
}

type Served = Pick<Wanted, 'address' | 'changes' | 'isDeclared'> & Partial<Pick<Wanted, 'kind'>>;

/** The edits that the user must make by hand under `--allow unedited-source`. One step may serve several actions. */
export function owedIn(entry: ConfigurationEntry): Note[] {
  const { source, steps, previews } = entry;
  const [tool, deployment] = previews ? (['pulumi', 'update'] as const) : (['terraform', 'apply'] as const);
  const wantedOf = groupBy(wantedBy(entry), ({ step }) => step);
  return steps.flatMap((step) => {
    // Before version 3, a plan has only the step's own changes, and no kind.
    const served: readonly Served[] = wantedOf.get(stepId(step)) ?? [step];
    return served
      .flatMap(({ address, kind, changes, isDeclared }) => {
        if (isDeclared !== undefined) return isDeclared ? `declare ${address} again` : `delete ${address}`;
        return changes.map(({ field, to }) => {
          const name = kind ? attributeName(tool, kind, field) : field;
          return to === null
            ? `remove the ${name} of ${address}`
            : `give ${address} the ${name} ${showValue(to)}`;
        });
      })
      .map((work) => ({
        source,
        message: `It was not edited. At ${source}:${step.line}, ${work} by hand, before the next ${deployment}.`,
      }));
  });
}

/** Throws if an edit no longer does what was planned, unless `--allow unedited-source` leaves the edits to the user. */
export async function lookAtFiles(
  { env, options }: LookContext,
  { entries, done }: UnitPlan,
): Promise<FileLook> {
  const due = [...entries, ...done].filter((entry) => entry.type === 'configuration');
  try {
    const edited = await editFiles(due, env, varFlagsOf(options));
    return { files: new Map(edited.map((file) => [file.source, file])), notes: [] };
  } catch (cause) {
    options.signal?.throwIfAborted();
    if (options.allow?.includes('unedited-source')) return { files: new Map(), notes: due.flatMap(owedIn) };
    const [refusal] = refusalsIn(cause, due[0]?.source ?? '');
    const way = ' Take that change back, or add --allow unedited-source and make the edit by hand.';
    throw new Refused([
      refusal.code === 'configuration-changed' ? { ...refusal, message: refusal.message + way } : refusal,
    ]);
  }
}

function noLongerThere({ source, address, target }: StepProgress): Refusal {
  return {
    source,
    address,
    code: target === 'aws' ? 'live-changed' : 'state-changed',
    message: `${address} has been changed in ${target === 'aws' ? 'AWS' : 'the state'} since this plan was applied to it, so the plan no longer holds. Plan again.`,
  };
}

/** What blocks the unit: another half-done run, changes in AWS, or changes to the states that it has already patched. */
export async function lookAtAws(
  context: LookContext,
  { run, origin, entries, done }: UnitPlan,
): Promise<AwsVerdict> {
  const all = [...entries, ...done];
  const halfDone = await blockedByOthers(context, run, all);
  if (halfDone) refuseIfAny(all.map(({ source }) => ({ source, ...halfDone })));

  const liveReads = await observe(context.env, all);
  const applied: StepProgress[] = [];
  for (const entry of done.filter((one) => one.type === 'state')) {
    applied.push(...partsInAws(entry, liveReads));
    // Only for a migration: the next apply is meant to overwrite what a repair patched.
    if (origin === 'migration') applied.push(...(await partsInState(context, entry)));
  }
  const { refusals, forecastOf } = judgeEntries(context, entries, liveReads, origin === 'rollback');
  return {
    refusals: [...applied.filter(({ is }) => is !== 'made').map(noLongerThere), ...refusals],
    forecastOf,
  };
}

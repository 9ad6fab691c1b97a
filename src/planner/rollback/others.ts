// What later runs, or people, have done in AWS that stands in a rollback's way.
import type { Environment } from '../../environment/open.js';
import { forOtherRun, undoCommand } from '../../journal/advice.js';
import { awsWritesOf } from '../../journal/history.js';
import { awsWritesIn, keptPlan, type PastRun } from '../../journal/runs.js';
import type { Touched } from '../../journal/undoable.js';
import { liveIn, observe } from '../../look/aws.js';
import type { LookContext } from '../../look/context.js';
import { partsInAws } from '../../look/parts.js';
import { SchedfixError } from '../../model/errors.js';
import { toInstant } from '../../model/instant.js';
import { awsStepsOf, wantedBy, type AwsStep, type Entry, type Plan } from '../../model/plan.js';
import type { Refusal } from '../../model/results.js';
import { touches, type Field, type FieldChange, type FieldValues, type Instant } from '../../model/values.js';
import { varFlagsOf } from '../../model/variables.js';
import { sameValue } from '../../schedule/same-value.js';

const TIMING: readonly Field[] = ['schedule', 'timeZone', 'startTime'];

/** A start that has passed, or that was left for AWS to compute, cannot block a rollback. */
function isOver({ field, to }: FieldChange, now: Instant): boolean {
  return field === 'startTime' && (to === null || String(to) <= now);
}

function stands(change: FieldChange, live: FieldValues, now: Instant): boolean {
  return !isOver(change, now) && sameValue(change.field, live[change.field] ?? null, change.to);
}

/** Throws if a later run has deleted the resource, or changed its timing or a field that `step` wrote, and AWS still shows it. */
export function checkNoLaterRun(
  { writesTo, options }: LookContext,
  { run }: PastRun,
  { ref, address, changes }: AwsStep,
  live: FieldValues | null,
  now: Instant,
): void {
  const writes = writesTo(ref).filter(({ isUndone }) => !isUndone);
  const own = writes.find((write) => write.run === run);
  for (const later of writes.filter(({ at }) => own && at > own.at)) {
    const change = later.step.changes.find(
      (one) => (TIMING.includes(one.field) || touches(changes, one.field)) && live && stands(one, live, now),
    );
    if (change ?? (!live && later.step.type === 'delete-action'))
      throw new SchedfixError(
        'live-changed',
        `The later run ${later.run} ${change ? `changed the ${change.field} of` : 'removed'} ${address}, so undo it first (${undoCommand(later.run, forOtherRun(options))}).`,
      );
  }
}

/** Refuses to take a start out of `ignore_changes` during a later run's pause, since the next apply would end that pause. */
export async function exposedPauses(
  { env, folder, runs, options }: LookContext,
  { appliedAt }: PastRun,
  undo: Entry,
): Promise<Refusal[]> {
  if (undo.type !== 'configuration' || !undo.proof) return [];
  const now = toInstant(Date.now());
  const heeded = wantedBy(undo).flatMap(({ address, heed }) => (heed?.includes('startTime') ? address : []));
  const isPause = (change: FieldChange): boolean => change.field === 'startTime' && !isOver(change, now);
  const pauses = runs
    .flatMap(awsWritesIn)
    .filter(({ at, isUndone, step }) => at > appliedAt && !isUndone && step.changes.some(isPause));
  if (heeded.length === 0 || pauses.length === 0) return [];
  const { sharingBlockWith } = await import('../../sources/terraform/same-block.js');
  const isExposed = await sharingBlockWith(heeded, undo.proof.roots, env, varFlagsOf(options));
  const refusals: Refusal[] = [];
  for (const { run, source, step } of pauses.filter(({ step }) =>
    isExposed(step.address, step.ref.identity),
  )) {
    const { address, ref, changes } = step;
    const entry = (await keptPlan(folder, run))?.entries.find((one) => one.source === source);
    const live = entry?.type === 'state' && liveIn(await observe(env, [{ ...entry, steps: [step] }]), ref);
    // If the later run's plan is lost, AWS cannot be checked, so its journal is trusted.
    if (entry && !changes.some((change) => isPause(change) && live && stands(change, live, now))) continue;
    const message = `The later run ${run} paused ${address}. Without ignore_changes the next apply would lift that pause, so undo that run first (${undoCommand(run, forOtherRun(options))}).`;
    refusals.push({ source: undo.source, address, code: 'live-changed', message });
  }
  return refusals;
}

/** Refuses to roll back a half-applied unit if someone else has since made the writes that the run left out. */
export async function completedByOthers(
  unit: readonly Touched[],
  plan: Plan,
  env: Environment,
): Promise<Refusal[]> {
  const [first] = unit;
  const unwritten = plan.entries.flatMap((entry): Entry[] => {
    const { status, writes = [] } = unit.find(({ source }) => source === entry.source)?.progress ?? {};
    if (entry.type !== 'state' || entry.unit !== first?.planned?.unit || status === 'applied') return [];
    const written = awsWritesOf(writes).map(({ address }) => address);
    // AWS itself deletes an action that has ended, so a missing action does not show that someone else deleted it.
    const steps = awsStepsOf(entry).filter(
      ({ type, address }) => type !== 'delete-action' && !written.includes(address),
    );
    return [{ ...entry, steps }];
  });
  const liveReads = await observe(env, unwritten);
  return unwritten
    .flatMap((entry) => partsInAws(entry, liveReads))
    .filter(({ is }) => is === 'made')
    .map(({ source, address }) => ({
      source: first?.source ?? source,
      address,
      code: 'live-changed',
      message: `${address} has the migration's values in AWS, but not from this run, so a rollback would undo only half. Put them back first, or undo all of it with a migration.`,
    }));
}

/** Refuses to call a migration undone while AWS has it again, as after an apply from a source that kept its edits. */
export async function madeAgain(
  { env, writesTo }: LookContext,
  { run }: PastRun,
  unit: readonly Touched[],
): Promise<Refusal[]> {
  const entries = unit.flatMap(({ planned }) => planned ?? []);
  const [liveReads, now] = [await observe(env, entries), toInstant(Date.now())];
  return entries.flatMap((entry) =>
    awsStepsOf(entry).flatMap(({ ref, address, changes }): Refusal[] => {
      const [live, last] = [
        liveIn(liveReads, ref),
        writesTo(ref).find((write) => write.run === run || !write.isUndone),
      ];
      const due = changes.filter((change) => !isOver(change, now));
      if (!live || last?.run !== run || due.length === 0 || !due.every((change) => stands(change, live, now)))
        return [];
      const message = `The run was rolled back, but ${address} has its values in AWS again. Undo them with a migration.`;
      return [{ source: entry.source, address, code: 'live-changed', message }];
    }),
  );
}

// The entry that undoes a run's writes to one state, and to its resources in AWS.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { withoutAllowed } from '../../change/objection.js';
import { withChosenLockTable } from '../../journal/against-plan.js';
import {
  awsWritesOf,
  lastSettled,
  placeOf,
  reverseEditsOf,
  stateWritesOf,
  type Progress,
} from '../../journal/history.js';
import type { Touched, Undoable } from '../../journal/undoable.js';
import { isActionKind, windowOf } from '../../kinds/index.js';
import { foundIn, liveIn, observe, refusalsFrom } from '../../look/aws.js';
import { wholeState, type LookContext } from '../../look/context.js';
import { groupBy } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import { sha256 } from '../../model/hash.js';
import { toInstant } from '../../model/instant.js';
import type { Location } from '../../model/location.js';
import {
  isMigration,
  isPresenceStep,
  type AnyAwsStep,
  type AwsStep,
  type Guard,
  type Entry,
  type Plan,
  type StateEntry,
  type StateStep,
} from '../../model/plan.js';
import type { Refusal } from '../../model/results.js';
import type { StateEdit } from '../../model/state.js';
import {
  touches,
  withChanges,
  type FieldChange,
  type FieldValues,
  type Instant,
  type Value,
} from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { readState } from '../../state/read.js';
import { NOT_OVERWRITTEN, reappeared } from '../../steps/delete-action/index.js';
import { writeGuards } from '../../steps/guards.js';
import { awsSpec } from '../../steps/index.js';
import { editsOf } from '../../steps/patch-state/index.js';
import { reversePatch } from '../../steps/patch-state/reverse.js';
import { byAddress, resourcesIn, storedValue, type Resources } from '../../steps/patch-state/stored.js';
import { checkNoLaterRun } from './others.js';
import { restoreSteps, reverseDeletion } from './removals.js';

/** The changes of several attempts as one write: from what the first found, to what the last left. */
function merged(attempts: readonly [AnyAwsStep, ...AnyAwsStep[]]): AnyAwsStep {
  const byField = groupBy(
    attempts.flatMap(({ changes }) => changes),
    ({ field }) => field,
  );
  const changes = Array.from(byField.values(), (all) => ({ ...all[0], to: (all.at(-1) ?? all[0]).to }));
  // For a retried deletion, use the last attempt: its backup is of what was finally deleted.
  return changes.length === 0 ? (attempts.at(-1) ?? attempts[0]) : { ...attempts[0], changes };
}

/** The last write is undone first, since a write may have taken a start time that an earlier write had freed. */
function writtenTo({ writes }: Progress): AnyAwsStep[] {
  return Array.from(groupBy(awsWritesOf(writes), ({ address }) => address).values(), merged).reverse();
}

/** The state that a rollback must lock. `null` if the run locked no state, or if the file that it locked or made with --output is gone. */
function stateToLock({ env }: LookContext, { progress, planned }: Touched): Location | null {
  const place = placeOf(progress);
  const isGone = place?.type === 'file' && !existsSync(resolve(env.cwd, place.path));
  if (!place || (isGone && !stateWritesOf(progress.writes)[0]?.backup)) return null;
  return planned?.type === 'state' && planned.location.env !== undefined
    ? { ...place, env: planned.location.env }
    : place;
}

/** Reads the state that a rollback is to patch. Throws if that state is read-only, or its lineage is not the one that the run wrote to. */
function patchedState({ source, progress }: Touched, bytes: Buffer): Resources {
  const state = readState(bytes);
  if (stateWritesOf(progress.writes).some(({ lineage }) => lineage !== state.lineage))
    throw new SchedfixError(
      'state-changed',
      `${source} is now another state than the run wrote to (its lineage differs), so it was left alone.`,
    );
  if (state.readOnly) throw new SchedfixError(state.readOnly.code, state.readOnly.message);
  return byAddress(state);
}

/** Reverse edits for patches that the run never made, but whose values a refresh has since copied from AWS into the state. */
function copiedByRefresh({ progress, planned }: Touched, bytes: Buffer): StateEdit[] {
  if (planned?.type !== 'state' || planned.output !== undefined || planned.hash === sha256(bytes)) return [];
  const [state, written] = [resourcesIn(bytes), awsWritesOf(progress.writes)];
  const isCopy = ({ address, field, from, to }: StateEdit): boolean =>
    to !== null &&
    !sameValue(field, from, to) &&
    sameValue(field, storedValue(state, address, field) ?? null, to);
  return [...groupBy(editsOf(planned.steps), ({ address }) => address)]
    .filter(([address, edits]) => written.some((step) => step.address === address) && edits.some(isCopy))
    .flatMap(([, edits]) => edits.map((edit) => ({ ...edit, from: edit.to, to: edit.from })));
}

/** AWS cannot get back a Scheduler start that has passed, so the state takes `start`, which AWS is left with. */
function withStart(
  edits: [StateEdit, ...StateEdit[]],
  start: Value | undefined,
  now: Instant,
): [StateEdit, ...StateEdit[]] {
  const follow = (edit: StateEdit): StateEdit => {
    const { address, field, from, to } = edit;
    const isLost =
      field === 'startTime' && start !== undefined && start !== to && to !== null && String(to) <= now;
    return isLost ? { address, field, from, to: start } : edit;
  };
  const [first, ...rest] = edits;
  return [follow(first), ...rest.map(follow)];
}

export interface Reversed {
  readonly entry: Entry | null;
  readonly refusals: readonly Refusal[];
  readonly notes: readonly string[];
}

export async function reverseState(
  context: LookContext,
  { run, plan }: Undoable,
  touched: Touched,
): Promise<Reversed> {
  const { source, progress, planned } = touched;
  const { options } = context;
  const [place, written] = [stateToLock(context, touched), writtenTo(progress)];
  const fallback: Location = planned?.type === 'state' ? planned.location : { type: 'file', path: source };
  const location = withChosenLockTable(place ?? fallback, plan, options);
  const bytes = place && (await wholeState(context, source, location));
  const isPatched = stateWritesOf(progress.writes).length > 0;
  const copied = bytes && !isPatched && isMigration(plan) ? copiedByRefresh(touched, bytes) : [];
  const state = bytes && (isPatched || copied.length > 0) ? patchedState(touched, bytes) : null;
  const entry: StateEntry = {
    type: 'state',
    ...(planned?.unit !== undefined && { unit: planned.unit }),
    source,
    tool: planned?.type === 'state' ? planned.tool : 'terraform',
    location,
    hash: bytes ? sha256(bytes) : '',
    ...(!bytes && { isAwsOnly: true }),
    steps: written,
  };
  const restorations = bytes && state ? await restoreSteps(context, run.run, progress, bytes, written) : [];
  const removals = (planned?.type === 'state' ? planned.steps : [])
    .filter((step) => step.type === 'remove-resource')
    .filter((step) => restorations.some(({ address }) => address === step.address));
  const liveReads = await observe(context.env, [{ ...entry, steps: [...written, ...removals] }]);
  const now = toInstant(Date.now());
  const missing = placeOf(progress);
  const notes =
    !place && missing?.type === 'file'
      ? [`${missing.path} does not exist, so no state was rolled back.`]
      : [];
  const steps: StateStep[] = [];
  const startsInAws = new Map<string, Value>();

  const inAws = written.flatMap((step) =>
    refusalsFrom(source, step.address, () => {
      const guardsFor = (changes: readonly FieldChange[]): Guard[] =>
        withoutAllowed(writeGuards(step.ref.kind, changes, now, objectionsToHeed(plan)), options.allow ?? []);
      if (isPresenceStep(step)) {
        const undo =
          step.type === 'delete-action'
            ? reverseDeletion(step, guardsFor([]), { progress, liveReads, state, now })
            : {};
        if (undo.step) steps.push(undo.step);
        if (undo.note) notes.push(undo.note);
        return;
      }
      checkNoLaterRun(context, run, step, liveIn(liveReads, step.ref), now);
      // Skip an action that is gone: no flag could lift a refusal, which would block the rest of the unit.
      if (isMigration(plan) && !liveIn(liveReads, step.ref)) {
        notes.push(
          `${step.address} is gone from AWS, so there was nothing to undo there. The next apply creates it again.`,
        );
        return;
      }
      const live = foundIn(liveReads, step.ref, step.address);
      const { changes, notes: remarks } = awsSpec(step).reverse(step, { ...step.before, ...live }, now);
      const undo = {
        ...step,
        rules: [],
        notes: [],
        irreversible: undefined,
        before: live,
        changes,
        guards: guardsFor(changes),
      } as AwsStep;
      if (changes.length > 0) steps.push(undo);
      const { kind } = step.ref;
      if (isActionKind(kind) && windowOf(kind).refusesPassedStart && touches(step.changes, 'startTime'))
        startsInAws.set(step.address, withChanges<FieldValues>(live, changes).startTime ?? null);
      notes.push(...remarks);
    }),
  );
  const settled = lastSettled(progress.writes);
  const hasMovedOn = settled?.type === 'pulumi-outcome' && settled.hash !== entry.hash;
  const inState = [
    ...groupBy([...reverseEditsOf(progress.writes), ...copied], ({ address }) => address),
  ].flatMap(([address, edits]) =>
    refusalsFrom(source, address, () => {
      const start = startsInAws.get(address);
      const undo = state && reversePatch(state, withStart(edits, start, now), hasMovedOn, now);
      if (undo?.step) steps.push(undo.step);
      notes.push(...(undo?.notes ?? []));
    }),
  );
  // A restored resource would take over an action that someone else has since created under its name.
  const taken = removals.flatMap(({ address, missing: ref }) =>
    refusalsFrom(source, address, () => {
      if (ref && liveIn(liveReads, ref)) throw reappeared(address, NOT_OVERWRITTEN);
    }),
  );
  return {
    entry: { ...entry, steps: [...steps, ...restorations] },
    refusals: [...inState, ...inAws, ...taken],
    notes,
  };
}

/** Undoing a repair always brings a fault back, so new errors count only for a migration. Its prior faults need plan version 3. */
function objectionsToHeed(plan: Plan | null): Parameters<typeof writeGuards>[3] {
  if (!isMigration(plan)) return ['skipped-run'];
  return ['skipped-run', 'zero-capacity', ...(plan.version >= 3 ? (['new-error'] as const) : [])];
}

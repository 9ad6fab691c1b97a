// From a run to the plan that undoes it. The journal says what was written, and looking says what is left of that.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { withoutAllowed } from '../change/objection.js';
import { withChosenLockTable } from '../journal/against-plan.js';
import {
  awsWritesOf,
  lastSettled,
  placeOf,
  reverseEditsOf,
  standing,
  stateWritesOf,
  type Progress,
} from '../journal/history.js';
import type { ConfigurationWrite, JournalRecord } from '../journal/records.js';
import type { Touched, Undoable } from '../journal/undoable.js';
import { foundIn, judgeEntries, observe, refusalsFrom } from '../look/aws.js';
import { wholeState, type LookContext } from '../look/context.js';
import { partsInAws } from '../look/parts.js';
import type { UnitPlan } from '../look/unit.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError, toProblem } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import { toInstant } from '../model/instant.js';
import type { Location } from '../model/location.js';
import {
  originOf,
  type AwsStep,
  type ConfigurationEntry,
  type Entry,
  type Plan,
  type StateEntry,
  type StateStep,
} from '../model/plan.js';
import type { Refusal } from '../model/results.js';
import { reversedEntry, standingOf } from '../sources/edit.js';
import { readState } from '../state/read.js';
import { writeGuards } from '../steps/guards.js';
import { awsSpec } from '../steps/index.js';
import { reversePatch } from '../steps/patch-state/reverse.js';
import { byAddress, type Resources } from '../steps/patch-state/stored.js';
import { checkNoLaterRun } from './later-runs.js';
import { notesOnUnedited, notesOnUnwritten, type Note } from './left-alone.js';

/** What undoes one unit. If it is refused whole, it has no entry. */
export interface UnitUndo extends UnitPlan {
  readonly refusals: readonly Refusal[];
  readonly notes: readonly Note[];
}

/** The changes of several attempts as one write: from what the first found, to what the last left. */
function merged(attempts: readonly [AwsStep, ...AwsStep[]]): AwsStep {
  const byField = groupBy(
    attempts.flatMap(({ changes }) => changes),
    ({ field }) => field,
  );
  const changes = Array.from(byField.values(), (all) => ({ ...all[0], to: (all.at(-1) ?? all[0]).to }));
  return { ...attempts[0], changes };
}

/** The last write is undone first, since each may have taken the start that the one before it had left. */
function writtenTo({ writes }: Progress): AwsStep[] {
  return Array.from(groupBy(awsWritesOf(writes), ({ address }) => address).values(), merged).reverse();
}

/** The state that a run wrote to or locked. `null` if there is none: a file of --output may be gone, or never have been made. */
function stateToLock({ env }: LookContext, { progress, planned }: Touched): Location | null {
  const place = placeOf(progress);
  const isGone = place?.type === 'file' && !existsSync(resolve(env.cwd, place.path));
  if (!place || (isGone && !stateWritesOf(progress.writes)[0]?.backup)) return null;
  return planned?.type === 'state' && planned.location.env !== undefined
    ? { ...place, env: planned.location.env }
    : place;
}

/** The resources of a state that the run patched, which must still be that state and take a patch. */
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

interface Reversed {
  readonly entry: Entry | null;
  readonly refusals: readonly Refusal[];
  readonly notes: readonly string[];
}

async function reverseState(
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
  const state = bytes && stateWritesOf(progress.writes).length > 0 ? patchedState(touched, bytes) : null;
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
  const sightings = await observe(context.env, [entry]);
  const now = toInstant(Date.now());
  const missing = placeOf(progress);
  const notes =
    !place && missing?.type === 'file'
      ? [`${missing.path} does not exist, so no state was rolled back.`]
      : [];
  const steps: StateStep[] = [];

  const inAws = written.flatMap((step) =>
    refusalsFrom(source, step.address, () => {
      const live = foundIn(sightings, step.ref, step.address);
      checkNoLaterRun(context, run, step, live, now);
      const { changes, notes: remarks } = awsSpec(step).reverse(step, { ...step.before, ...live }, now);
      const guards = withoutAllowed(
        writeGuards(step.ref.kind, changes, now, objectionsFor(plan)),
        options.allow ?? [],
      );
      const undo = {
        ...step,
        rules: [],
        notes: [],
        irreversible: undefined,
        before: live,
        changes,
        guards,
      } as AwsStep;
      if (changes.length > 0) steps.push(undo);
      notes.push(...remarks);
    }),
  );
  const settled = lastSettled(progress.writes);
  const hasMovedOn = settled?.type === 'pulumi-outcome' && settled.hash !== entry.hash;
  const inState = [...groupBy(reverseEditsOf(progress.writes), ({ address }) => address)].flatMap(
    ([address, edits]) =>
      refusalsFrom(source, address, () => {
        const undo = state && reversePatch(state, edits, hasMovedOn, now);
        if (undo?.step) steps.push(undo.step);
        notes.push(...(undo?.notes ?? []));
      }),
  );
  return { entry: { ...entry, steps }, refusals: [...inState, ...inAws], notes };
}

/** Undoing a repair is a return to a fault by its nature. A plan before version 3 does not say which faults it found. */
function objectionsFor(plan: Plan | null): Parameters<typeof writeGuards>[3] {
  if (!plan || originOf(plan) !== 'migration') return ['skipped-run'];
  return ['skipped-run', 'zero-capacity', ...(plan.version >= 3 ? (['new-error'] as const) : [])];
}

function editsIn(writes: readonly JournalRecord[], source: string): ConfigurationWrite[] {
  return writes
    .filter((write) => write.type === 'configuration-write')
    .filter((write) => write.source === source);
}

function reverseFile(
  { source, planned }: Touched,
  writes: readonly ConfigurationWrite[],
): ConfigurationEntry {
  return reversedEntry(source, writes, planned?.type === 'configuration' ? planned : undefined);
}

/** A checkout or a branch can have the edits of a run that was rolled back in another. */
async function editsLeft(
  context: LookContext,
  { run }: Undoable,
  unit: readonly Touched[],
): Promise<Entry[]> {
  const applied = run.journals.filter(({ header }) => header.command === 'apply').flatMap(standing);
  const left: Entry[] = [];
  for (const touched of unit) {
    const entry = reverseFile(touched, editsIn(applied, touched.source));
    const steps = entry.steps.length > 0 ? await standingOf(entry, context.env.cwd) : [];
    if (steps.includes('unmade') && !steps.includes('changed')) left.push(entry);
  }
  if (left.length === 0) return [];
  // The same change may have been made again since, and then the edits are no longer this run's.
  const planned = unit.flatMap((touched) => touched.planned ?? []);
  const sightings = await observe(context.env, planned);
  const isInAws = planned.some((entry) => partsInAws(entry, sightings).some(({ is }) => is === 'made'));
  const isRemade = context.runs.some(
    (other) =>
      other.appliedAt > run.appliedAt && left.some(({ source }) => other.progress.get(source)?.writes.length),
  );
  return isInAws || isRemade ? [] : left;
}

async function reverse(context: LookContext, undoable: Undoable, touched: Touched): Promise<Reversed> {
  const { source, progress, planned } = touched;
  const edits = editsIn(progress.writes, source);
  if (edits.length > 0) return { entry: reverseFile(touched, edits), refusals: [], notes: [] };
  if (progress.status === 'rolled-back' || planned?.type === 'configuration')
    return { entry: null, refusals: [], notes: [] };
  return reverseState(context, undoable, touched).catch((error: unknown) => {
    context.options.signal?.throwIfAborted();
    return { entry: null, refusals: [{ source, ...toProblem(error) }], notes: [] };
  });
}

function without(entry: Entry, refusals: readonly Refusal[]): Entry {
  const refused = new Set(
    refusals.flatMap(({ source, address }) => (source === entry.source ? address : [])),
  );
  return entry.type === 'state'
    ? { ...entry, steps: entry.steps.filter((step) => !('address' in step && refused.has(step.address))) }
    : entry;
}

/**
 * A migration's unit is undone whole or not at all. In a repair, a resource that is refused is left out, and the
 * others go on.
 */
export async function planUndo(
  context: LookContext,
  undoable: Undoable,
  unit: readonly Touched[],
): Promise<UnitUndo> {
  const { run, plan } = undoable;
  const nothing = {
    run: run.run,
    origin: 'rollback',
    entries: [],
    done: [],
    refusals: [],
    notes: [],
  } as const;
  if (unit.every(({ progress }) => progress.status === 'rolled-back'))
    return { ...nothing, entries: await editsLeft(context, undoable, unit) };

  const reversed: (Reversed & Touched)[] = [];
  for (const touched of unit) reversed.push({ ...touched, ...(await reverse(context, undoable, touched)) });
  const all = reversed.flatMap(({ entry }) => entry ?? []);
  const refusals = reversed.flatMap((one) => one.refusals);
  const isMigration = plan !== null && originOf(plan) === 'migration';
  const isWhole = isMigration || refusals.some(({ address }) => address === undefined);
  if (isWhole && refusals.length > 0) return { ...nothing, refusals };

  const free = all.map((entry) => without(entry, refusals));
  if (!isWhole)
    refusals.push(...judgeEntries(context, free, await observe(context.env, free), true).refusals);
  const notes = reversed.flatMap((one) =>
    [...notesOnUnwritten(one), ...one.notes].map((message) => ({
      source: one.source,
      message,
    })),
  );
  if (isMigration) notes.push(...(await notesOnUnedited(unit, plan, context.env.cwd)));
  return { ...nothing, entries: free.map((entry) => without(entry, refusals)), refusals, notes };
}

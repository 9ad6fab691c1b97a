import { changesByEntries } from '../change/change.js';
import { effectsOfChanges } from '../change/effects.js';
import { openEnvironment } from '../environment/open.js';
import { isOwnShare, shareOf, withChosenLockTable } from '../journal/against-plan.js';
import { DataFolder } from '../journal/data-folder.js';
import { awsWritesOf, progressOf, type Progress } from '../journal/history.js';
import { runIdOf } from '../journal/runs.js';
import { groupBy } from '../model/collections.js';
import { formatDocument } from '../model/document.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import {
  awsStepsOf,
  isPreviewed,
  originOf,
  partsOf,
  unitOf,
  type ConfirmUpdate,
  type Entry,
  type Plan,
} from '../model/plan.js';
import type { ApplyPreview, Refusal, RunResult } from '../model/results.js';
import { varFlagsOf } from '../model/variables.js';
import { notesOnOwed } from '../planner/left-alone.js';
import { stepsMadeIn } from '../sources/edit.js';
import { failedGuard, guardedEntries } from '../steps/guards.js';
import { runResult, type SourceResult } from './outcomes.js';
import { placesOf } from './pacing.js';
import { recordParts } from './record.js';
import { openRun, type OpenRun, type RunOptions } from './run.js';
import { writeUnits, type Unit } from './unit.js';
import { checkVerifiable, verifierOf } from './verify.js';

export interface ApplyOptions extends RunOptions {
  /** After each entry, and for those applied before, fail if the state's own tool still plans a change to what was touched. Where no tool can say, nothing is written. */
  readonly verify?: boolean;
  /** Apply this many entries, or units of a migration, and leave the rest for a later call. */
  readonly limit?: number;
  /** Asked before each Pulumi update. `false` puts the stack back; without a callback, the update goes ahead. */
  readonly confirm?: ConfirmUpdate;
}

type Entries = readonly [Entry, ...Entry[]];
type ProgressOf = OpenRun['progress'];

function unitsOf(plan: Plan, options: ApplyOptions): Entries[] {
  const entries = guardedEntries(plan, options.allow)
    .filter((entry) => isOwnShare(unitOf(entry), plan, options))
    .map((entry) =>
      entry.type === 'state'
        ? { ...entry, location: withChosenLockTable(entry.location, plan, options) }
        : entry,
    );
  return [...groupBy(entries, unitOf).values()];
}

function isApplied(progress: ProgressOf, { source }: Entry): boolean {
  return progress.get(source)?.status === 'applied';
}

/** This call's wave takes up to `--limit` units: interrupted units first, then new units, then those that failed before. */
function sortOut(
  units: readonly Entries[],
  progress: ProgressOf,
  limit = Infinity,
): Record<'wave' | 'deferred' | 'applied', Entries[]> {
  const has = (unit: Entries, status: Progress['status']): boolean =>
    unit.some(({ source }) => progress.get(source)?.status === status);
  const rank = (unit: Entries): number =>
    has(unit, 'failed') ? 2 : has(unit, 'begun') || has(unit, 'applied') ? 0 : 1;
  const isDone = (unit: Entries): boolean => unit.every((entry) => isApplied(progress, entry));
  const pending = units.filter((unit) => !isDone(unit)).sort((left, right) => rank(left) - rank(right));
  return { wave: pending.slice(0, limit), deferred: pending.slice(limit), applied: units.filter(isDone) };
}

function toUnit({ id, progress }: OpenRun, entries: Entries, plan: Plan, options: ApplyOptions): Unit {
  const done = entries.filter((entry) => isApplied(progress, entry));
  const due = entries.filter((entry) => !done.includes(entry));
  const [first, ...others] = entries;
  return {
    sources: [first.source, ...others.map(({ source }) => source)],
    places: placesOf(entries),
    plan: () =>
      Promise.resolve({
        run: id,
        origin: originOf(plan),
        entries: due,
        done,
        notes: notesOnOwed(entries, plan),
      }),
    isPreviewed: entries.some(isPreviewed),
    confirm: options.confirm,
    verifierOf: options.verify ? (entry) => verifierOf(entry, plan, varFlagsOf(options)) : undefined,
  };
}

/**
 * A held-back repair only waits for the user's choice. A held-back migration was asked for, so the run is not `ok`. Nor is the
 * run `ok` if a state could not be read in full when the plan was made.
 */
function withLeftOut(result: RunResult, plan: Plan, options: ApplyOptions): RunResult {
  const isOwn = ({ source }: { source: string }): boolean => isOwnShare(source, plan, options);
  const [heldBack, unread] = [plan.heldBack.filter(isOwn), plan.unread?.filter(isOwn) ?? []];
  const states = new Map(result.states.map((state) => [state.source, state]));
  for (const state of unread) {
    const own = states.get(state.source);
    states.set(state.source, own?.error ? { ...state, ...own } : state);
  }
  return {
    ...result,
    heldBack,
    states: [...states.values()],
    ok: result.ok && unread.length === 0 && (heldBack.length === 0 || originOf(plan) !== 'migration'),
  };
}

/** The guards of an entry that fail as of now, leaving out the writes that an earlier call has made. */
function refusalsOf(entry: Entry, progress: Progress | undefined): Refusal[] {
  const written = awsWritesOf(progress?.writes ?? []).map(({ address }) => address);
  const now = toInstant(Date.now());
  const patches = entry.steps.flatMap(partsOf).filter((step) => step.type === 'patch-state');
  return [...awsStepsOf(entry).filter(({ address }) => !written.includes(address)), ...patches]
    .flatMap((step) => failedGuard(step, now) ?? [])
    .map((problem) => ({ source: entry.source, ...problem }));
}

export async function previewPlan(plan: Plan, options: ApplyOptions): Promise<ApplyPreview> {
  const progress = progressOf(await (await DataFolder.open(options)).journals(runIdOf(plan)));
  const { wave, applied } = sortOut(unitsOf(plan, options), progress, options.limit);
  const pending: Entry[] = [];
  for (const entry of [...applied, ...wave].flat()) {
    const lacksEdit = async (): Promise<boolean> =>
      entry.type === 'configuration' &&
      (await stepsMadeIn(entry, options.cwd ?? '.')).some((step) => step !== 'made');
    if (!isApplied(progress, entry) || (await lacksEdit())) pending.push(entry);
  }
  const now = plan.simulatedAt ?? toInstant(Date.now());
  const refusals = pending.flatMap((entry) => refusalsOf(entry, progress.get(entry.source)));
  return {
    ...withLeftOut({ ...runResult(null), ok: refusals.length === 0 }, plan, options),
    plan,
    pendingSources: pending.map(({ source }) => source),
    refusals,
    effects: effectsOfChanges(changesByEntries(pending, now), now, undefined, options.effectDays),
    effectDays: options.effectDays,
  };
}

function checkApplicable({ simulatedAt, origin, via }: Plan, { verify }: ApplyOptions): void {
  if (verify && via === 'source')
    throw new SchedfixError(
      'usage',
      '--via source leaves the change to the next apply, which --verify would fail on. Give that apply\'s plan to "schedfix status" instead.',
    );
  if (simulatedAt !== undefined)
    throw new SchedfixError(
      'usage',
      `This plan was made with --now ${simulatedAt}, so it is for reading only. Plan again without --now.`,
    );
  if (origin?.type === 'rollback')
    throw new SchedfixError(
      'usage',
      `The plan of a rollback is for reading only. To carry it out: schedfix rollback ${origin.run}`,
    );
}

export async function applyPlan(plan: Plan, options: ApplyOptions): Promise<RunResult> {
  const env = await openEnvironment(options);
  checkApplicable(plan, options);
  const units = unitsOf(plan, options);
  if (units.length === 0) return withLeftOut(runResult(null), plan, options);

  const folder = await DataFolder.open(options, env.stores);
  if (options.verify) {
    const progress = progressOf(await folder.journals(runIdOf(plan)));
    const { wave, applied } = sortOut(units, progress, options.limit);
    await checkVerifiable([...wave, ...applied].flat(), plan, progress, env, varFlagsOf(options));
  }
  const run = await openRun(
    runIdOf(plan),
    { command: 'apply', shard: shareOf(plan, options) },
    folder,
    env,
    options,
  );
  try {
    await run.journal.keep('plan.json', formatDocument(plan));
    const { wave, deferred, applied } = sortOut(units, run.progress, options.limit);
    const recordOf = recordParts(run, plan.record);
    const toUnits = (some: readonly Entries[]): Unit[] =>
      some.map((entries) => ({
        ...toUnit(run, entries, plan, options),
        record: recordOf(unitOf(entries[0])),
      }));
    // `--verify` runs Terraform or Pulumi on the edited files, so those are written first.
    const early = options.verify
      ? wave.filter((unit) => unit.every(({ type }) => type === 'configuration'))
      : [];
    const results = [
      ...(await writeUnits(
        run,
        [early, wave.filter((unit) => !early.includes(unit))].map(toUnits),
        options.maxFailures,
      )),
      // Units that were applied earlier are rechecked outside `--limit` and `--max-failures`, or they would use up every wave.
      ...(applied.length > 0 ? await writeUnits(run, [toUnits(applied)]) : []),
      ...deferred.flat().map((entry): SourceResult => {
        const status = isApplied(run.progress, entry) ? 'already-applied' : 'deferred';
        return { source: entry.source, status, notes: [], changes: [] };
      }),
    ];
    const bySource = new Map(results.map((result) => [result.source, result]));
    const inOrder = plan.entries.flatMap(({ source }) => bySource.get(source) ?? []);
    return withLeftOut(runResult(run.id, inOrder), plan, options);
  } finally {
    await run.journal.close();
  }
}

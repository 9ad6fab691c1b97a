// The only writer. It checks a whole unit against the current source, state and AWS before its first write.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { lookAtAws, lookAtFiles, type UnitPlan } from '../look/unit.js';
import { startPhase } from '../model/events.js';
import { isPreviewed, type ConfirmUpdate, type Entry } from '../model/plan.js';
import { refusalsIn, refuseIfAny } from '../model/refused.js';
import type { UnitUndo } from '../planner/rollback/unit.js';
import { openEditedFile } from './configuration-entry.js';
import { withLock } from './lock.js';
import { isSuccess, UnitOutcomes, type SourceResult } from './outcomes.js';
import { byPlace, inOrder, type MakeRoom } from './pacing.js';
import { PreviewedEdits } from './previewed-edits.js';
import type { RecordPart } from './record.js';
import { Task, type OpenRun, type UseEntry } from './run.js';
import { openStateEntry } from './state-entry.js';

export interface Unit {
  readonly sources: readonly [string, ...string[]];
  /** The accounts and regions that the unit writes to. */
  readonly places: readonly string[];
  /**
   * Called when the unit's turn comes. A refusal for a source that has an entry is reported once the rest of that entry is
   * written. Any other refusal stops the whole unit.
   */
  readonly plan: () => Promise<UnitPlan & Partial<Pick<UnitUndo, 'refusals' | 'notes'>>>;
  /**
   * Pulumi previews prove the unit's edits. It runs alone, since another unit's write could show in only one of the two
   * previews.
   */
  readonly isPreviewed: boolean;
  readonly confirm?: ConfirmUpdate | undefined;
  readonly record?: RecordPart | undefined;
  /** Gives an entry's `--verify` check, if any. The check runs after the whole unit is written, also where an earlier `apply` wrote the unit. */
  readonly verifierOf?: ((entry: Entry) => ((task: Task) => Promise<void>) | undefined) | undefined;
}

const nothing = (): Promise<void> => Promise.resolve();

/** Clears any lock, torn file or stale digest left by an earlier process of the run. Returns whether there may have been any. */
async function tidy(task: Task): Promise<boolean> {
  const { id, env, progress, unfinished } = task.run;
  const { isLocked = false, location } = progress.get(task.source) ?? {};
  const isCutOff = unfinished.some(({ run, write }) => run === id && write.source === task.source);
  if (!location || !(isLocked || isCutOff)) return false;
  if (location.type === 'file' && !existsSync(resolve(env.cwd, location.path))) return true;
  await task.enter(location);
  await withLock(task, location, nothing);
  return true;
}

async function checkAndWrite(
  run: OpenRun,
  { sources, plan: makePlan, confirm, verifierOf }: Unit,
  outcomes: UnitOutcomes,
  makeRoom: MakeRoom,
): Promise<void> {
  const mended = new Set<string>();
  for (const source of sources) if (await outcomes.within(source, tidy)) mended.add(source);

  const plan = await makePlan();
  const { entries, done, refusals = [], notes = [] } = plan;
  if (refusals.some(({ source }) => entries.every((entry) => entry.source !== source))) refuseIfAny(refusals);
  // Each file that a repair edits is its own unit, and no other file in the root may change while the edit is checked.
  const hasOnlyFiles = [...entries, ...done].every(({ type }) => type === 'configuration');
  const { files, notes: owed } = await (hasOnlyFiles
    ? run.betweenEdits(() => lookAtFiles(run, plan))
    : lookAtFiles(run, plan));
  const unordered = [...entries, ...done.filter(({ source }) => files.get(source)?.made.length)];
  // An edit that previews prove is made first, and may be taken back. So its entry is the last to end.
  const due = [...unordered.filter((entry) => !isPreviewed(entry)), ...unordered.filter(isPreviewed)];
  const previewed = new PreviewedEdits(outcomes, [...entries, ...done], files);
  const open = (entry: Entry, use: UseEntry): Promise<void> =>
    outcomes.within(entry.source, (task) =>
      entry.type === 'state'
        ? openStateEntry(task, entry, { confirm, edited: previewed.givenTo(entry.source) }, use)
        : openEditedFile(task, files.get(entry.source), entry.previews ? () => use(nothing) : use),
    );
  // AWS is the likeliest to change meanwhile, so it is checked last, under the lock of the first write.
  const lookLast = async (): Promise<void> => {
    refuseIfAny((await lookAtAws(run, plan)).refusals);
    for (const { source, message } of [...notes, ...owed]) outcomes.task(source).notes.push(message);
  };
  for (const entry of previewed.isDue ? due : due.slice(1)) await open(entry, nothing);
  if (due.length === 0 || previewed.isDue) await lookLast();

  const verifiers = new Map(
    [...entries, ...done].flatMap((entry) => {
      const verify = verifierOf?.(entry);
      return verify ? [[entry.source, verify] as const] : [];
    }),
  );
  const isLight = (): boolean =>
    verifiers.size === 0 &&
    [...entries, ...done].every(
      ({ type, source }) => type !== 'state' || outcomes.task(source).hasSmallState,
    );
  await previewed.makeBefore(async () => {
    for (const entry of due) {
      await open(entry, async (write) => {
        if (entry === due[0]) {
          if (isLight()) makeRoom();
          await lookLast();
        }
        await write();
      });
      const [left, ...more] = [
        ...refusals.filter(({ source }) => source === entry.source),
        ...outcomes.task(entry.source).shortfalls,
      ];
      if (left) await outcomes.fail(entry.source, left, ...more);
      else if (!verifiers.has(entry.source))
        await outcomes.within(entry.source, () => outcomes.succeed(entry.source));
    }
  });
  for (const source of sources.filter(
    (one) => !verifiers.has(one) && due.every((entry) => entry.source !== one),
  ))
    await outcomes.within(source, () => outcomes.succeed(source, mended.has(source)));
  for (const [source, verify] of verifiers) {
    const task = outcomes.task(source);
    await verify(task)
      .then(() => outcomes.succeed(source, mended.has(source)))
      .catch((cause: unknown) => outcomes.fail(source, task.problemOf(cause)));
  }
}

/** The record holds a unit's actions from just before its first write until all of its writes are undone. */
async function settleRecord(run: OpenRun, { sources, record }: Unit, outcomes: UnitOutcomes): Promise<void> {
  if (!record) return;
  const results = outcomes.results();
  const isUnwritten = ({ source, status }: SourceResult): boolean =>
    (status === 'refused' || status === 'skipped') && !run.progress.get(source)?.writes.length;
  const [isUndone, isKept] =
    run.goal === 'applied'
      ? [results.every(isUnwritten), results.every(isSuccess)]
      : [results.every(isSuccess), false];
  try {
    if (isUndone) await record.takeBack();
    else if (isKept) await record.add();
  } catch (cause) {
    // An entry that stays in the record is harmless, and a refused unit has a better reason to report.
    if (results.every(isSuccess)) await outcomes.fail(sources[0], outcomes.task(sources[0]).problemOf(cause));
  }
}

/** Works through batches in order, and through each a few units at a time. A unit that fails stops no other, up to `maxFailures`. */
export async function writeUnits(
  run: OpenRun,
  batches: readonly (readonly Unit[])[],
  maxFailures = Infinity,
): Promise<SourceResult[]> {
  const total = batches.flat().flatMap(({ sources }) => sources).length;
  const advance = startPhase(
    run.options.onEvent,
    run.goal === 'applied' ? 'applying' : 'rolling-back',
    total,
  );
  const results: SourceResult[] = [];
  let failures = 0;
  const turns = batches.flatMap((batch) => [
    batch.filter((unit) => !unit.isPreviewed),
    ...batch.filter((unit) => unit.isPreviewed).map((unit) => [unit]),
  ]);
  // Whoever limits failures or concurrency means to limit what is under way in all.
  const isLimited = maxFailures !== Infinity || run.options.concurrency !== undefined;
  const pace = (isLimited ? inOrder : byPlace)(run.env.concurrency);
  const write = (unit: Unit): Promise<void> =>
    pace(unit.places, async (makeRoom) => {
      const outcomes = new UnitOutcomes(
        run,
        unit.sources,
        run.goal === 'applied' ? unit.record?.add : undefined,
      );
      if (failures < maxFailures && !run.signal?.aborted) {
        await outcomes
          .within(unit.sources[0], () => checkAndWrite(run, unit, outcomes, makeRoom))
          .catch((cause: unknown) => outcomes.stop(refusalsIn(cause, unit.sources[0])));
        await settleRecord(run, unit, outcomes);
        if (!outcomes.results().every(isSuccess)) failures++;
        for (const { source, status } of outcomes.results()) advance({ source, outcome: status });
      }
      results.push(...outcomes.results());
    });
  for (const together of turns) await Promise.all(together.map(write));
  return results;
}

// A unit that a kill or a failure left with some of its writes made, and others not. It stops every other command.
import { resolve } from 'node:path';
import { toMend } from '../journal/advice.js';
import { awsWritesOf, stateWritesOf } from '../journal/history.js';
import { livenessOf } from '../journal/liveness.js';
import { lastApplied, lastWrittenAt, type OpenUnit, type PastRun } from '../journal/runs.js';
import { stateKey } from '../journal/unfinished.js';
import { refKey } from '../kinds/keys.js';
import { cached, groupBy, unique } from '../model/collections.js';
import type { Problem } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { awsStepsOf, isPreviewed, type Entry } from '../model/plan.js';
import { listOf } from '../model/text.js';
import { observe } from './aws.js';
import type { LookContext } from './context.js';
import { partsInAws, partsInFile, partsInState, type StepProgress } from './parts.js';

/** The states, files and things in AWS that entries write to, under names that do not depend on how they are reached. */
function keysOf(entries: readonly Entry[], cwd: string): string[] {
  return entries.flatMap((entry) =>
    entry.type === 'state'
      ? [stateKey(entry.location, cwd), ...awsStepsOf(entry).map(({ ref }) => refKey(ref))]
      : [
          resolve(cwd, entry.source),
          ...(entry.previews?.stacks ?? []).map(({ location }) => stateKey(location, cwd)),
        ],
  );
}

function isJournalled(
  { progress }: PastRun,
  { source, address, target }: Pick<StepProgress, 'source' | 'address' | 'target'>,
): boolean {
  const writes = progress.get(source)?.writes ?? [];
  if (target === 'aws') return awsWritesOf(writes).some((step) => step.address === address);
  return target === 'state' ? stateWritesOf(writes).length > 0 : writes.length > 0;
}

/** The fallback when AWS, a state or a file cannot be read: trust the journal. */
function byJournal(
  run: PastRun,
  source: string,
  target: StepProgress['target'],
  steps: readonly Pick<StepProgress, 'address' | 'changes'>[],
): StepProgress[] {
  const isApplied = run.progress.get(source)?.status === 'applied';
  return steps.map(({ address, changes }) => {
    const part = { source, address, target, changes };
    return { ...part, is: isApplied || isJournalled(run, part) ? 'made' : 'unmade' };
  });
}

async function partsOfEntry(
  context: LookContext,
  run: PastRun,
  entry: Entry,
  asksAws: boolean,
): Promise<StepProgress[]> {
  if (entry.type === 'configuration') return partsInFile(context, entry);
  const { source, steps } = entry;
  const liveReads = asksAws && (await observe(context.env, [entry]).catch(() => null));
  const inState = await partsInState(context, entry).catch(() => null);
  context.options.signal?.throwIfAborted();
  return [
    ...(liveReads ? partsInAws(entry, liveReads) : byJournal(run, source, 'aws', awsStepsOf(entry))),
    ...(inState ??
      byJournal(
        run,
        source,
        'state',
        steps.filter((step) => step.type === 'patch-state' || step.type === 'remove-resource'),
      )),
  ];
}

function describe(parts: readonly StepProgress[]): string {
  const places = unique(
    parts.map(({ source, address, target }) => (target === 'aws' ? `${address} in AWS` : source)),
  );
  return listOf(places.length > 3 ? [...places.slice(0, 3), `${places.length - 3} more`] : places);
}

/** The unit's addresses that a later run has written to in AWS. A half-done unit would have blocked that run, so these no longer count. */
function takenOver({ writesTo }: LookContext, past: PastRun, entries: readonly Entry[]): Set<string> {
  const [{ run }, since] = [past, lastWrittenAt(past)];
  const steps = entries
    .flatMap(awsStepsOf)
    .filter(({ ref }) => writesTo(ref).some((write) => write.run !== run && write.at > since));
  return new Set(steps.map(({ address }) => address));
}

function awaitsPreview({ progress }: PastRun, entries: readonly Entry[], file: string): boolean {
  return (
    progress.get(file)?.isUnproved === true &&
    entries.filter(isPreviewed).some(({ source }) => source === file)
  );
}

async function whyHalfDone(
  context: LookContext,
  run: PastRun,
  { entries, isMigration }: OpenUnit,
  asksAws: boolean,
): Promise<Problem | null> {
  const superseded = takenOver(context, run, entries);
  if (isMigration && superseded.size > 0) return null;
  const parts: StepProgress[] = [];
  for (const entry of entries) parts.push(...(await partsOfEntry(context, run, entry, asksAws)));
  const isUndoing = entries.some(({ source }) => run.progress.get(source)?.status.startsWith('roll'));
  // A rollback cannot restore a start that was cleared for AWS to compute, so that change does not make it half done.
  const isLasting = ({ target, changes }: StepProgress): boolean =>
    isUndoing && target === 'aws' && changes.every(({ field, to }) => field === 'startTime' && to === null);
  // A repair's resources are independent, so each is checked alone. A migration's unit is checked as a whole.
  for (const together of groupBy(parts, ({ address }) => isMigration || address).values()) {
    const made = together.filter((part) => part.is === 'made' && isJournalled(run, part) && !isLasting(part));
    const unmade = together.filter(({ is }) => is === 'unmade');
    if (!made[0] || unmade.length === 0 || superseded.has(made[0].address)) continue;
    return {
      code: 'unfinished-write',
      message:
        `The run ${run.run} is half ${isUndoing ? 'undone' : 'done'}: its change is in ${describe(made)}, and not in ${describe(unmade)}. ` +
        toMend(run.run, made[0].source, !isUndoing, context.options),
    };
  }
  const unproved = parts.find(({ source, is }) => is === 'made' && awaitsPreview(run, entries, source));
  if (!unproved || isUndoing) return null;
  return {
    code: 'unfinished-write',
    message:
      `The run ${run.run} is half done: its edit is in ${unproved.source}, and no preview has proved it. ` +
      toMend(run.run, unproved.source, true, context.options),
  };
}

/** Returns a lookup from keys (see `keysOf`) to the problem of a run that left them half done. `null` if no run is suspect. */
export function halfDoneFinder(
  context: LookContext,
  runs: readonly PastRun[],
  asksAws = true,
): ((keys: readonly string[]) => Promise<Problem | null>) | null {
  const { env, folder } = context;
  const suspects = runs.flatMap((run) => {
    const header = lastApplied(run.journals);
    if (!header || run.journals.some((journal) => livenessOf(journal) === 'running')) return [];
    return run.openUnits.map((unit) => {
      const locations = unit.entries.map((entry): Location =>
        entry.type === 'state' ? entry.location : { type: 'file', path: entry.source },
      );
      const cwd = folder.baseOf(header, locations, env.cwd);
      return { run, unit, cwd, keys: new Set(keysOf(unit.entries, cwd)) };
    });
  });
  if (suspects.length === 0) return null;
  const verdicts = new Map<OpenUnit, Promise<Problem | null>>();
  return async (keys) => {
    for (const { run, unit, cwd } of suspects.filter((suspect) =>
      keys.some((key) => suspect.keys.has(key)),
    )) {
      const there = cwd === env.cwd ? context : { ...context, env: env.from(cwd) };
      const problem = await cached(verdicts, unit, () => whyHalfDone(there, run, unit, asksAws));
      if (problem) return problem;
    }
    return null;
  };
}

/** Why another run's half-done unit keeps these entries of the run `id` from being written. */
export async function blockedByOthers(
  context: LookContext,
  id: string,
  entries: readonly Entry[],
): Promise<Problem | null> {
  const [own, others] = [
    context.runs.find(({ run }) => run === id),
    context.runs.filter(({ run }) => run !== id),
  ];
  const sources = new Set(entries.map(({ source }) => source));
  // Two half-done runs must not wait for each other.
  if (own?.openUnits.some((unit) => unit.entries.some(({ source }) => sources.has(source)))) return null;
  return (await halfDoneFinder(context, others)?.(keysOf(entries, context.env.cwd))) ?? null;
}

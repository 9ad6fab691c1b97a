import pLimit from 'p-limit';
import { groupBy } from '../model/collections.js';
import { toProblem, type ErrorCode } from '../model/errors.js';
import { isMigration, unitOf, type AnyAwsStep, type Entry, type Plan } from '../model/plan.js';
import type { RunSummary } from '../model/results.js';
import { compareText } from '../model/text.js';
import { planId } from '../plan/id.js';
import type { DataFolder } from './data-folder.js';
import { progressOf, effectiveRecords, isWrite, type Progress } from './history.js';
import { livenessOf } from './liveness.js';
import type { Header, Journal, JournalRecord } from './records.js';

const RUNS_AT_ONCE = 16;

/** The errors that mean a damaged run. Any other, such as a bucket that does not answer, says nothing about the run. */
const DAMAGE: readonly ErrorCode[] = ['invalid-journal', 'io-error', 'not-found'];

export interface PastRun extends RunSummary {
  readonly journals: readonly Journal[];
  readonly progress: ReadonlyMap<string, Progress>;
  /** The units that the journals show as written to but not completed. Only fresh reads tell whether such a unit is half done. */
  readonly openUnits: readonly OpenUnit[];
}

export interface OpenUnit {
  readonly entries: readonly Entry[];
  readonly isMigration: boolean;
}

/** A plan has one run, however many waves apply it. */
export function runIdOf(plan: Plan): string {
  return `${plan.createdAt.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${planId(plan)}`;
}

/** The header of the last apply that did anything. Applying a finished plan again does nothing, and so does not count. */
export function lastApplied(journals: readonly Journal[]): Header | undefined {
  const applies = journals.filter(({ header }) => header.command === 'apply');
  return (applies.findLast(({ records }) => records.some(({ type }) => type !== 'end')) ?? applies[0])
    ?.header;
}

/** When the last process that wrote anything for a run began. */
export function lastWrittenAt({ journals }: Pick<PastRun, 'journals'>): string {
  return journals.findLast((journal) => effectiveRecords(journal).some(isWrite))?.header.startedAt ?? '';
}

/** The progress at one state or file of each run that has written to it since `run` last wrote, and is not undone there. */
export function laterProgress(runs: readonly PastRun[], run: PastRun, source: string): Progress[] {
  return runs.flatMap((other) => {
    const progress = other.progress.get(source);
    return progress?.writes.length && lastWrittenAt(other) > lastWrittenAt(run) ? progress : [];
  });
}

/** Whether a later run has finished its own work on a state or file. The plan of `run` no longer fits it then. */
export function isOvertaken(runs: readonly PastRun[], run: PastRun, source: string): boolean {
  return laterProgress(runs, run, source).some(({ status }) => status === 'applied');
}

/** `null` where the run's copy is lost. The journals alone are enough to undo a run. */
export async function keptPlan(folder: DataFolder, run: string): Promise<Plan | null> {
  const { parsePlan } = await import('../plan/schema.js');
  try {
    return parsePlan(run, (await folder.read(run, 'plan.json')).toString());
  } catch (error) {
    // A bucket that does not answer has not lost the plan, which holds the units and the lock tables.
    if (!['not-found', 'io-error', 'invalid-plan'].includes(toProblem(error).code)) throw error;
    return null;
  }
}

/** Only a kill or a failure stops a unit midway, so the plans of other runs are not read. */
async function openUnitsOf(
  folder: DataFolder,
  { run, journals, progress }: Pick<PastRun, 'run' | 'journals' | 'progress'>,
): Promise<OpenUnit[]> {
  const hasStopped = (journal: Journal): boolean =>
    livenessOf(journal) !== 'running' &&
    (livenessOf(journal) !== 'ended' || journal.records.some(({ type }) => type === 'failed'));
  const hasWrites = ({ source }: Entry): boolean => Boolean(progress.get(source)?.writes.length);
  const isApplied = ({ source }: Entry): boolean => progress.get(source)?.status === 'applied';
  const mayBeOpen =
    journals.some(hasStopped) && [...progress.values()].some(({ writes }) => writes.length > 0);
  const plan = mayBeOpen ? await keptPlan(folder, run) : null;
  return [...groupBy(plan?.entries ?? [], unitOf).values()]
    .filter((entries) => entries.some(hasWrites) && !entries.every(isApplied))
    .map((entries) => ({ entries, isMigration: isMigration(plan) }));
}

function statusOf(
  journals: readonly Journal[],
  all: readonly Progress[],
  isOpen: boolean,
): RunSummary['status'] {
  const has = (...statuses: Progress['status'][]): boolean =>
    all.some(({ status }) => statuses.includes(status));
  const liveness = journals.map(livenessOf);
  const isCutOff =
    (liveness.includes('killed') || liveness.includes('unknown')) &&
    (has('begun', 'rolling-back') || (isOpen && !has('failed')));
  const isInTheWay = all.some(({ isLocked, lacksDigest }) => isLocked || lacksDigest);
  if ((isCutOff || isInTheWay) && !liveness.includes('running')) return 'interrupted';
  const hasWrites = all.some(({ writes }) => writes.length > 0);
  if (has('rolled-back', 'rolling-back')) return hasWrites ? 'partly-rolled-back' : 'rolled-back';
  if (!hasWrites) return 'nothing-written';
  return has('begun', 'failed') ? 'partly-applied' : 'applied';
}

async function readRun(folder: DataFolder, run: string): Promise<PastRun> {
  const plannedAt = run.replace(/^(....)(..)(..)-(..)(..)(..).*/, '$1-$2-$3T$4:$5:$6.999Z');
  try {
    const journals = await folder.journals(run);
    const progress = progressOf(journals);
    const openUnits = await openUnitsOf(folder, { run, journals, progress });
    const touched = [...progress].filter(
      ([, { writes, status }]) => writes.length > 0 || status === 'rolled-back',
    );
    return {
      run,
      appliedAt: lastApplied(journals)?.startedAt ?? plannedAt,
      status: statusOf(journals, [...progress.values()], openUnits.length > 0),
      sources: touched.map(([source]) => source).sort(compareText),
      journals,
      progress,
      openUnits,
    };
  } catch (error) {
    // One damaged run must not stand in the way of the others.
    if (!DAMAGE.includes(toProblem(error).code)) throw error;
    return {
      run,
      appliedAt: plannedAt,
      status: 'unreadable',
      sources: [],
      journals: [],
      progress: new Map(),
      openUnits: [],
    };
  }
}

/** Every run in a data folder, the latest first. */
export async function readRuns(folder: DataFolder): Promise<PastRun[]> {
  const runs = await pLimit(RUNS_AT_ONCE).map(await folder.runs(), (run) => readRun(folder, run));
  return runs.sort((left, right) => compareText(right.appliedAt, left.appliedAt));
}

/** What each run's plan says of its migration file, its route and the targets that are left. */
export function originsOf(
  folder: DataFolder,
  runs: readonly PastRun[],
): Promise<Pick<RunSummary, 'migration' | 'via' | 'unreached'>[]> {
  return pLimit(RUNS_AT_ONCE).map(runs, async ({ run, sources, progress }) => {
    const { origin, via, entries = [] } = (await keptPlan(folder, run)) ?? {};
    const reached = new Set(sources);
    const unreached = entries
      .map(({ source }) => source)
      .filter((source) => !reached.has(source) && progress.get(source)?.status !== 'applied');
    return {
      ...(origin?.type === 'migration' && origin.file && { migration: origin.file }),
      ...(via && { via }),
      ...(unreached.length > 0 && { unreached }),
    };
  });
}

export interface PastAwsWrite {
  readonly run: string;
  readonly source: string;
  /** When the process that made the write began. */
  readonly at: string;
  readonly step: AnyAwsStep;
  readonly isUndone: boolean;
}

/** What applying a run announced that it would write to AWS. */
export function awsWritesIn({ run, journals, progress }: PastRun): PastAwsWrite[] {
  const kept = new Set<JournalRecord>([...progress.values()].flatMap(({ writes }) => writes));
  return journals
    .filter(({ header }) => header.command === 'apply')
    .flatMap((journal) =>
      effectiveRecords(journal).flatMap((record) =>
        record.type === 'aws-write'
          ? {
              run,
              source: record.source,
              at: journal.header.startedAt,
              step: record.step,
              isUndone: !kept.has(record),
            }
          : [],
      ),
    );
}

import pLimit from 'p-limit';
import { toProblem, type ErrorCode } from '../model/errors.js';
import type { AnyPlan } from '../model/plan.js';
import type { RunSummary } from '../model/results.js';
import { compareText } from '../model/text.js';
import { planId } from '../plan/id.js';
import type { DataFolder } from './data-folder.js';
import { progressOf, type Progress } from './history.js';
import { livenessOf } from './liveness.js';
import type { Header, Journal } from './records.js';

const RUNS_AT_ONCE = 16;

/** Any other failure, such as a bucket that does not answer, says nothing about the run. */
const DAMAGE: readonly ErrorCode[] = ['invalid-journal', 'io-error', 'not-found'];

interface PastRun extends RunSummary {
  readonly journals: readonly Journal[];
}

/** A plan has one run, however many waves apply it. */
export function runIdOf(plan: AnyPlan): string {
  return `${plan.createdAt.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${planId(plan)}`;
}

/** Applying a finished plan again does nothing, and so does not count. */
export function lastApplied(journals: readonly Journal[]): Header | undefined {
  const applies = journals.filter(({ header }) => header.command === 'apply');
  return (applies.findLast(({ records }) => records.some(({ type }) => type !== 'end')) ?? applies[0])
    ?.header;
}

function statusOf(journals: readonly Journal[], all: readonly Progress[]): RunSummary['status'] {
  const has = (...statuses: Progress['status'][]): boolean =>
    all.some(({ status }) => statuses.includes(status));
  const liveness = journals.map(livenessOf);
  const isCutOff =
    (liveness.includes('killed') || liveness.includes('unknown')) && has('begun', 'rolling-back');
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
    const touched = [...progress].filter(
      ([, { writes, status }]) => writes.length > 0 || status === 'rolled-back',
    );
    return {
      run,
      appliedAt: lastApplied(journals)?.startedAt ?? plannedAt,
      status: statusOf(journals, [...progress.values()]),
      sources: touched.map(([source]) => source).sort(compareText),
      journals,
    };
  } catch (error) {
    // One damaged run must not stand in the way of the others.
    if (!DAMAGE.includes(toProblem(error).code)) throw error;
    return { run, appliedAt: plannedAt, status: 'unreadable', sources: [], journals: [] };
  }
}

/** Every run in a data folder, the latest first. */
export async function readRuns(folder: DataFolder): Promise<PastRun[]> {
  const runs = await pLimit(RUNS_AT_ONCE).map(await folder.runs(), (run) => readRun(folder, run));
  return runs.sort((left, right) => compareText(right.appliedAt, left.appliedAt));
}

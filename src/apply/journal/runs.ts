import { SchedfixError } from '../../model/errors.js';
import type { Plan } from '../../model/plan.js';
import { compareText } from '../../model/text.js';
import { planId } from '../../plan/id.js';
import type { DataFolder } from './data-folder.js';
import { progressOf, wasKilled, type Progress } from './history.js';
import type { Journal } from './records.js';

export interface RunSummary {
  readonly run: string;
  /** When it was last applied. */
  readonly appliedAt: string;
  readonly status:
    | 'applied'
    | 'partly-applied'
    | 'interrupted'
    | 'rolled-back'
    | 'partly-rolled-back'
    | 'nothing-written'
    | 'unreadable';
  /** The states and files that it wrote to. */
  readonly sources: readonly string[];
}

export interface PastRun extends RunSummary {
  readonly journals: readonly Journal[];
}

/** A plan has one run, however many waves apply it. */
export function runIdOf(plan: Plan): string {
  return `${plan.createdAt.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${planId(plan)}`;
}

function statusOf(journals: readonly Journal[], all: readonly Progress[]): RunSummary['status'] {
  const has = (...statuses: Progress['status'][]): boolean =>
    all.some(({ status }) => statuses.includes(status));
  if (journals.some(wasKilled) && has('begun', 'rolling-back')) return 'interrupted';
  const hasWrites = all.some(({ writes }) => writes.length > 0);
  if (has('rolled-back', 'rolling-back')) return hasWrites ? 'partly-rolled-back' : 'rolled-back';
  if (!hasWrites) return 'nothing-written';
  return has('begun', 'failed') ? 'partly-applied' : 'applied';
}

async function readRun(folder: DataFolder, run: string): Promise<PastRun> {
  try {
    const journals = await folder.journals(run);
    const progress = progressOf(journals);
    const touched = [...progress].filter(
      ([, { writes, status }]) => writes.length > 0 || status === 'rolled-back',
    );
    const appliedAt = journals.findLast(({ header }) => header.command === 'apply')?.header.startedAt ?? '';
    return {
      run,
      appliedAt,
      status: statusOf(journals, [...progress.values()]),
      sources: touched.map(([source]) => source).sort(compareText),
      journals,
    };
  } catch (error) {
    // One damaged run must not stand in the way of the others.
    if (!(error instanceof SchedfixError)) throw error;
    const appliedAt = run.replace(/^(....)(..)(..)-(..)(..)(..).*/, '$1-$2-$3T$4:$5:$6.999Z');
    return { run, appliedAt, status: 'unreadable', sources: [], journals: [] };
  }
}

/** Every run in a data folder, the latest first. */
export async function readRuns(folder: DataFolder): Promise<PastRun[]> {
  const runs: PastRun[] = [];
  for (const run of await folder.runs()) runs.push(await readRun(folder, run));
  return runs.sort((left, right) => compareText(right.appliedAt, left.appliedAt));
}

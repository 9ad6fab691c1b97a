import pLimit from 'p-limit';
import { startPhase } from '../model/events.js';
import type { Change, Outcome, RunResult } from '../model/results.js';
import { Task, type OpenRun } from './run.js';

export type Job = { readonly source: string } & (
  { readonly settled: Outcome['status'] } | { readonly work: (task: Task) => Promise<void> }
);

const SUCCESSES: readonly Outcome['status'][] = [
  'applied',
  'already-applied',
  'rolled-back',
  'already-rolled-back',
  'deferred',
];

export function runResult(
  run: string | null,
  outcomes: readonly Outcome[],
  changes: readonly Change[],
): RunResult {
  return {
    schemaVersion: 1,
    run,
    ok: outcomes.every(({ status }) => SUCCESSES.includes(status)),
    states: outcomes.map(({ source, status, error }) =>
      error
        ? { source, status: 'error', error }
        : { source, status: status === 'skipped' ? 'incomplete' : 'ok' },
    ),
    findings: [],
    changes,
    outcomes,
  };
}

/** Works through the jobs, a few at a time. One that fails stops no other, up to `maxFailures`. */
export async function runJobs(
  run: OpenRun,
  jobs: readonly Job[],
  done: 'applied' | 'rolled-back',
): Promise<RunResult> {
  const { maxFailures = Infinity, onEvent } = run.options;
  const advance = startPhase(
    onEvent,
    done === 'applied' ? 'applying' : 'rolling-back',
    jobs.filter((job) => 'work' in job).length,
  );
  let failures = 0;

  const attempt = async (job: Job, task: Task): Promise<Pick<Outcome, 'status' | 'error'>> => {
    if ('settled' in job) return { status: job.settled };
    if (failures >= maxFailures || run.signal?.aborted) return { status: 'skipped' };
    try {
      await job.work(task);
      await run.journal.record({ type: done, source: job.source });
      return { status: done };
    } catch (cause) {
      failures++;
      const error = task.problemOf(cause);
      // The user must hear of the first failure, even if the journal has failed too.
      await run.journal
        .record({ type: 'failed', source: job.source, code: error.code })
        .catch(() => undefined);
      return { status: task.hasWritten ? 'failed' : 'refused', error };
    } finally {
      advance();
    }
  };

  const results = await pLimit(run.env.concurrency).map(jobs, async (job) => {
    const task = new Task(run, job.source);
    const outcome: Outcome = { source: job.source, ...(await attempt(job, task)), notes: task.notes };
    return { outcome, changes: task.changes };
  });
  return runResult(
    run.id,
    results.map(({ outcome }) => outcome),
    results.flatMap(({ changes }) => changes),
  );
}

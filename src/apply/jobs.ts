// Works through a run's states and files, a few units at a time, and says what became of each.
import pLimit from 'p-limit';
import { groupBy } from '../model/collections.js';
import type { Problem } from '../model/errors.js';
import { startPhase } from '../model/events.js';
import type { Change, Outcome, RunResult } from '../model/results.js';
import { listOf } from '../model/text.js';
import { Rehearsal, Task, type OpenRun } from './run.js';

interface Work {
  readonly work: (task: Task) => Promise<void>;
  /** Checks the result, once the rest of the unit is written too. */
  readonly verify?: (task: Task) => Promise<void>;
}

export type Job = {
  readonly source: string;
  /** The jobs of one unit are done in order, and count as one failure. */
  readonly unit: string;
  /** It is done before the jobs without this mark are begun. */
  readonly isEarly?: boolean;
} & ({ readonly settled: Outcome['status'] } | Work);

type Goal = 'applied' | 'rolled-back';
type JobEnd = Pick<Outcome, 'status' | 'error'>;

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

/** The jobs of one unit. */
class Unit {
  readonly #run: OpenRun;
  readonly #done: Goal;
  readonly #tasks: ReadonlyMap<Job, Task>;
  readonly #verdicts = new Map<Job, JobEnd>();

  constructor(run: OpenRun, jobs: readonly Job[], done: Goal) {
    this.#run = run;
    this.#done = done;
    this.#tasks = new Map(jobs.map((job) => [job, new Task(run, job.source)]));
    for (const job of jobs) if ('settled' in job) this.#verdicts.set(job, { status: job.settled });
  }

  /** Gives whether all went well. */
  async carryOut(): Promise<boolean> {
    const open = [...this.#tasks].flatMap(([job, task]) => ('work' in job ? [{ job, task }] : []));
    const isApplying = this.#done === 'applied';
    // The first job checks itself before it writes, and that is before anything else is written.
    for (const { job, task } of isApplying ? open.slice(1) : []) {
      const error = await rehearse(job, task);
      if (!error) continue;
      const withIt = {
        ...error,
        message: `It is one unit with ${job.source}, which was refused, so nothing was written to either.`,
      };
      for (const other of open) await this.#fail(other.job, other.task, other.job === job ? error : withIt);
      return false;
    }

    const unverified: typeof open = [];
    for (const { job, task } of open) {
      const isWell = await this.#attempt(job, task, job.work, !job.verify);
      if (isWell && job.verify) unverified.push({ job, task });
      // A rollback undoes all that it can.
      if (!isWell && isApplying) break;
    }
    const isWritten = open.every(({ job }) => this.#verdicts.get(job)?.status === this.#done);
    for (const { job, task } of unverified) {
      if (isWritten && job.verify) await this.#attempt(job, task, job.verify, true);
      else
        this.#verdicts.set(job, {
          status: 'failed',
          error: {
            code: 'verification-failed',
            message: 'It was not verified, since its unit is unfinished.',
          },
        });
    }
    if (!isWritten) this.#noteHalfDone();
    return open.every(({ job }) => this.#verdicts.get(job)?.status === this.#done);
  }

  results(): [Job, { outcome: Outcome; changes: readonly Change[] }][] {
    return Array.from(this.#tasks, ([job, { notes, changes }]) => [
      job,
      {
        outcome: { source: job.source, ...(this.#verdicts.get(job) ?? { status: 'skipped' }), notes },
        changes,
      },
    ]);
  }

  async #attempt(job: Job, task: Task, work: Work['work'], isLast: boolean): Promise<boolean> {
    try {
      await work(task);
      if (isLast) await this.#run.journal.record({ type: this.#done, source: job.source });
      this.#verdicts.set(job, { status: this.#done });
      return true;
    } catch (cause) {
      await this.#fail(job, task, task.problemOf(cause));
      return false;
    }
  }

  async #fail(job: Job, task: Task, error: Problem): Promise<void> {
    // The user must hear of the first failure, even if the journal has failed too.
    await this.#run.journal
      .record({ type: 'failed', source: job.source, code: error.code })
      .catch(() => undefined);
    this.#verdicts.set(job, { status: task.hasWritten ? 'failed' : 'refused', error });
  }

  #noteHalfDone(): void {
    const all = [...this.#tasks];
    const isDone = (job: Job): boolean => this.#verdicts.get(job)?.status.endsWith(this.#done) === true;
    const left = all.filter(([job]) => !isDone(job));
    const begun = all.filter(([job, task]) => isDone(job) || task.hasWritten);
    if (all.length === 1 || begun.length === 0) return;
    const names = (some: typeof all): string => listOf(some.map(([job]) => job.source));
    const way =
      this.#done === 'applied'
        ? 'Apply the plan again to finish it, or roll it back.'
        : 'Roll back again to finish it.';
    left[0]?.[1].notes.push(
      `Its unit is half done: written are ${names(begun)}, and unfinished are ${names(left)}. ${way}`,
    );
  }
}

/** Does a job up to its first write, and gives what would stop it there. */
async function rehearse({ work }: Work, task: Task): Promise<Problem | undefined> {
  const rehearsal = new Rehearsal(task.run, task.source);
  try {
    await work(rehearsal);
  } catch (cause) {
    if (!rehearsal.hasReachedWrite) return rehearsal.problemOf(cause);
    task.notes.push(...rehearsal.notes);
  }
  return undefined;
}

/** A unit that fails stops no other, up to `maxFailures`. */
export async function runJobs(run: OpenRun, jobs: readonly Job[], done: Goal): Promise<RunResult> {
  const { onEvent, maxFailures = Infinity } = run.options;
  const advance = startPhase(
    onEvent,
    done === 'applied' ? 'applying' : 'rolling-back',
    jobs.filter((job) => 'work' in job).length,
  );
  const units = [...groupBy(jobs, ({ unit }) => unit).values()];
  const results = new Map<Job, { outcome: Outcome; changes: readonly Change[] }>();
  let failures = 0;
  for (const isEarly of [true, false]) {
    const batch = units.filter(([first]) => (first.isEarly ?? false) === isEarly);
    await pLimit(run.env.concurrency).map(batch, async (members) => {
      const unit = new Unit(run, members, done);
      if (failures < maxFailures && !run.signal?.aborted) {
        if (!(await unit.carryOut())) failures++;
        for (const job of members) if ('work' in job) advance();
      }
      for (const [job, result] of unit.results()) results.set(job, result);
    });
  }
  const inOrder = jobs.flatMap((job) => results.get(job) ?? []);
  return runResult(
    run.id,
    inOrder.map(({ outcome }) => outcome),
    inOrder.flatMap(({ changes }) => changes),
  );
}

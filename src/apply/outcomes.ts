// What became of each state and file of a unit, in the journal and in the result.
import { cached, unique } from '../model/collections.js';
import type { Problem } from '../model/errors.js';
import { Refused } from '../model/refused.js';
import type { Change, Outcome, Refusal, RunResult } from '../model/results.js';
import { listOf } from '../model/text.js';
import { Task, type OpenRun } from './run.js';

export type SourceResult = Outcome & { readonly changes: readonly Change[] };

const SUCCESSES: readonly Outcome['status'][] = [
  'applied',
  'already-applied',
  'rolled-back',
  'already-rolled-back',
  'deferred',
];

export function isSuccess({ status }: Outcome): boolean {
  return SUCCESSES.includes(status);
}

export function runResult(run: string | null, results: readonly SourceResult[] = []): RunResult {
  return {
    schemaVersion: 1,
    run,
    ok: results.every(isSuccess),
    states: results.map(({ source, status, error }) =>
      error
        ? { source, status: 'error', error }
        : { source, status: status === 'skipped' ? 'incomplete' : 'ok' },
    ),
    findings: [],
    changes: results.flatMap(({ changes }) => changes),
    outcomes: results.map(({ source, status, error, notes }) => ({
      source,
      status,
      ...(error && { error }),
      notes,
    })),
  };
}

export class UnitOutcomes {
  readonly #run: OpenRun;
  readonly #sources: readonly string[];
  readonly #tasks = new Map<string, Task>();
  readonly #ends = new Map<string, Pick<Outcome, 'status' | 'error'>>();

  constructor(run: OpenRun, sources: readonly string[]) {
    this.#run = run;
    this.#sources = sources;
  }

  task(source: string): Task {
    return cached(this.#tasks, source, () => new Task(this.#run, source));
  }

  /** Runs `work`, and puts a failure down to `source`. */
  async within<T>(source: string, work: (task: Task) => Promise<T>): Promise<T> {
    const task = this.task(source);
    try {
      return await work(task);
    } catch (cause) {
      throw cause instanceof Refused ? cause : new Refused([{ source, ...task.problemOf(cause) }]);
    }
  }

  /** `isMended`: it was done already, but for what a kill had left behind. */
  async succeed(source: string, isMended = false): Promise<void> {
    const { goal, journal } = this.#run;
    const isNews = isMended || !this.#wasDone(source);
    if (isNews) await journal.record({ type: goal, source });
    this.#ends.set(source, { status: isNews ? goal : `already-${goal}` });
  }

  async fail(source: string, error: Problem): Promise<void> {
    // The user must hear of the first failure, even if the journal has failed too.
    if (!this.#wasDone(source))
      await this.#run.journal.record({ type: 'failed', source, code: error.code }).catch(() => undefined);
    this.#ends.set(source, { status: this.task(source).hasWritten ? 'failed' : 'refused', error });
  }

  /** Ends the unit where it stands. If nothing has been written, all of it is refused. */
  async stop(refusals: readonly [Refusal, ...Refusal[]]): Promise<void> {
    const [{ source: cause, code }] = refusals;
    const isUntouched = this.#sources.every((source) => !this.task(source).hasWritten);
    for (const source of this.#sources.filter((one) => !this.#ends.has(one))) {
      const own = refusals.filter((refusal) => refusal.source === source);
      const message = unique(own.map((refusal) => refusal.message)).join(' ');
      if (own[0]) await this.fail(source, { code: own[0].code, message });
      else if (this.#wasDone(source)) await this.succeed(source);
      else if (isUntouched)
        await this.fail(source, {
          code,
          message: `It is one unit with ${cause}, which was refused, so nothing was written to either.`,
        });
      else if (this.task(source).hasWritten)
        await this.fail(source, {
          code: 'verification-failed',
          message: 'It was not verified, since its unit is unfinished.',
        });
    }
    this.#noteHalfDone();
  }

  results(): SourceResult[] {
    return this.#sources.map((source) => {
      const { notes, changes } = this.task(source);
      return { source, ...(this.#ends.get(source) ?? { status: 'skipped' }), notes: unique(notes), changes };
    });
  }

  /** Whether an earlier call brought a source to the run's goal, and this one has had nothing to add. */
  #wasDone(source: string): boolean {
    return this.#run.progress.get(source)?.status === this.#run.goal && !this.task(source).hasWritten;
  }

  #noteHalfDone(): void {
    const { goal } = this.#run;
    const left = this.#sources.filter(
      (source) => !this.#ends.get(source)?.status.endsWith(goal) && !this.#wasDone(source),
    );
    const begun = this.#sources.filter((source) => !left.includes(source) || this.task(source).hasWritten);
    if (left[0] === undefined || begun.length === 0 || this.#sources.length === 1) return;
    const way =
      goal === 'applied'
        ? 'Apply the plan again to finish it, or roll it back.'
        : 'Roll back again to finish it.';
    this.task(left[0]).notes.push(
      `Its unit is half done: written are ${listOf(begun)}, and unfinished are ${listOf(left)}. ${way}`,
    );
  }
}

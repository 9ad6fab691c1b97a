// What became of each state and file of a unit, in the journal and in the result.
import { undoCommand } from '../journal/advice.js';
import { isOvertaken } from '../journal/runs.js';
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
    heldBack: [],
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
  readonly #beforeWrite: (() => Promise<void>) | undefined;
  readonly #tasks = new Map<string, Task>();
  readonly #ends = new Map<string, Pick<Outcome, 'status' | 'error'>>();

  constructor(run: OpenRun, sources: readonly string[], beforeWrite?: () => Promise<void>) {
    this.#run = run;
    this.#sources = sources;
    this.#beforeWrite = beforeWrite;
  }

  task(source: string): Task {
    return cached(this.#tasks, source, () => new Task(this.#run, source, this.#beforeWrite));
  }

  /** Runs `work`, and attributes any failure to `source`. */
  async within<T>(source: string, work: (task: Task) => Promise<T>): Promise<T> {
    const task = this.task(source);
    try {
      return await work(task);
    } catch (cause) {
      throw cause instanceof Refused ? cause : new Refused([{ source, ...task.problemOf(cause) }]);
    }
  }

  /** `isMended`: the source was done already, but this call cleared a lock or a torn file that a kill had left. */
  async succeed(source: string, isMended = false): Promise<void> {
    const { goal, journal } = this.#run;
    const isNews = isMended || !this.#wasDone(source);
    if (isNews) await journal.record({ type: goal, source });
    this.#ends.set(source, { status: isNews ? goal : `already-${goal}` });
  }

  async fail(source: string, ...problems: [Problem, ...Problem[]]): Promise<void> {
    const error = {
      code: problems[0].code,
      message: unique(problems.map(({ message }) => message)).join(' '),
    };
    // The user must hear of the first failure, even if the journal has failed too.
    if (!this.#wasDone(source))
      await this.#run.journal.record({ type: 'failed', source, code: error.code }).catch(() => undefined);
    this.#ends.set(source, { status: this.task(source).hasWritten ? 'failed' : 'refused', error });
  }

  /** Ends the unit where it stands. If nothing has been written, all of it is refused. */
  async stop(refusals: readonly [Refusal, ...Refusal[]]): Promise<void> {
    const [{ source: cause, code }] = refusals;
    const isUntouched = this.#sources.every((source) => !this.task(source).hasWritten);
    const isRecheck = this.#sources.every((source) => this.#wasDone(source));
    for (const source of this.#sources.filter((one) => !this.#ends.has(one))) {
      const [own, ...more] = refusals.filter((refusal) => refusal.source === source);
      if (own) await this.fail(source, own, ...more);
      else if (this.#wasDone(source) && !isRecheck) await this.succeed(source);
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
    const { id, goal, progress, options, runs } = this.#run;
    const own = runs.find(({ run }) => run === id);
    const isFinished = (source: string): boolean =>
      this.#ends.get(source)?.status.endsWith(goal) === true || this.#wasDone(source);
    const wasBegun = (source: string): boolean =>
      goal === 'applied'
        ? Boolean(progress.get(source)?.writes.length)
        : progress.get(source)?.status === 'rolling-back';
    const [finished, left] = [
      this.#sources.filter(isFinished),
      this.#sources.filter((source) => !isFinished(source)),
    ];
    const begun = left.filter((source) => wasBegun(source) || this.task(source).hasWritten);
    // A unit of one entry needs no note: the entry's status says the same.
    const isPlain = this.#sources.length === 1 && !left.some(wasBegun);
    if (left[0] === undefined || finished.length + begun.length === 0 || isPlain) return;
    const isHistory = (source: string): boolean =>
      own !== undefined && !this.task(source).hasWritten && isOvertaken(runs, own, source);
    if (goal === 'applied' && left.every(isHistory)) return;
    const groups = {
      finished,
      'partly written': begun,
      'not begun': left.filter((source) => !begun.includes(source)),
    };
    const parts = Object.entries(groups).flatMap(([word, some]) =>
      some.length > 0 ? `${word}: ${listOf(some)}` : [],
    );
    const way =
      goal === 'applied'
        ? `Apply the plan again to finish it, or undo it before you plan anew: ${undoCommand(id, options, [...finished, ...begun][0])}`
        : 'Roll back again to finish it.';
    this.task(left[0]).notes.push(`Its unit is half done (${parts.join('; ')}). ${way}`);
  }
}

import pLimit, { type LimitFunction } from 'p-limit';
import { environmentFor, type Environment } from '../environment/open.js';
import type { DataFolder } from '../journal/data-folder.js';
import { progressOf, type Progress } from '../journal/history.js';
import { abandonedLocks, busySources, livenessOf } from '../journal/liveness.js';
import type { Header, Journal, Write } from '../journal/records.js';
import { readRuns } from '../journal/runs.js';
import { lookContext, type LookContext, type LookOptions } from '../look/context.js';
import { cached } from '../model/collections.js';
import { SchedfixError, toProblem, type Problem } from '../model/errors.js';
import type { Repair } from '../model/finding.js';
import type { Location } from '../model/location.js';
import type { Change } from '../model/results.js';
import type { FieldChange } from '../model/values.js';
import { stateLocked } from '../stores/refusals.js';
import { JournalWriter, type Attempt } from './journal/writer.js';

export interface RunOptions extends LookOptions {
  /** Begin no more states once this many have failed. */
  readonly maxFailures?: number;
}

/** What all the tasks of one process share while it applies a run or rolls it back. */
export interface OpenRun extends LookContext {
  readonly id: string;
  /** The status that an entry gets when it succeeds. */
  readonly goal: 'applied' | 'rolled-back';
  readonly journal: JournalWriter;
  readonly options: RunOptions;
  readonly abandonedLocks: ReadonlySet<string>;
  /** What earlier processes of the run left. */
  readonly progress: ReadonlyMap<string, Progress>;
  /** Journals that what an earlier process wrote to a source is taken back, and takes that out of `progress`. */
  retract(record: { readonly type: 'withdrawn' | 'rolled-back'; readonly source: string }): Promise<void>;
  /** The sources that another live process of this run was then working on, each with its process id. */
  readonly busy: ReadonlyMap<string, number>;
  readonly signal: AbortSignal | undefined;
  /** Runs `work` while no other work with the same key does. */
  alone<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Runs the write of a source file, beside those of other files. `file` is its real path. */
  edit(file: string, write: () => Promise<void>): Promise<void>;
  /** Runs `work` while no source file is being written. */
  betweenEdits<T>(work: () => Promise<T>): Promise<T>;
}

/** Receives an entry's write once the entry is checked and, if it has a lock, locked. The callback need not call `write`. */
export type UseEntry = (write: () => Promise<void>) => Promise<void>;

/** The work on one state or file. It collects the changes and notes that the outcome reports. */
export class Task {
  readonly source: string;
  readonly changes: Change[] = [];
  readonly notes: string[] = [];
  /** The resources that a rollback had to pass over, and why. */
  readonly shortfalls: Problem[] = [];
  hasWritten = false;
  /** The state has been read, is small, and is written without starting a tool. */
  hasSmallState = false;
  #hadWritten = false;
  #run: OpenRun;
  readonly #beforeWrite: (() => Promise<void>) | undefined;

  /** `beforeWrite` runs between each write's announcement and the write. If it fails, the write is not made. */
  constructor(run: OpenRun, source: string, beforeWrite?: () => Promise<void>) {
    this.#run = run;
    this.source = source;
    this.#beforeWrite = beforeWrite;
  }

  get run(): OpenRun {
    return this.#run;
  }

  /** From here on, reaches the store and AWS with the variables of the state's own target. */
  async enter(location: Location | null): Promise<void> {
    this.#run = { ...this.#run, env: await environmentFor(this.#run.env, this.source, location) };
  }

  /** A stack or a file has no lock of ours, so another live process's work on it would be mistaken for an interrupted run. */
  checkNotBusy(): void {
    const pid = this.run.busy.get(this.source);
    if (pid !== undefined)
      throw stateLocked(
        this.source,
        `schedfix, process ${pid}`,
        'The lock ends with the process that holds it.',
      );
  }

  /** Journals a write before it is made. An abort stops the task here, and never between this record and the write. */
  async announce(write: Write): Promise<void> {
    this.run.signal?.throwIfAborted();
    await this.run.journal.record(write);
    [this.#hadWritten, this.hasWritten] = [this.hasWritten, true];
    await this.#beforeWrite?.().catch(async (cause: unknown) => {
      await this.withdraw();
      throw cause;
    });
  }

  /** Records that the announced write did not happen. Else a rollback could undo the same change made by someone else. */
  async withdraw(): Promise<void> {
    await this.run.journal.record({ type: 'withdrawn', source: this.source });
    this.hasWritten = this.#hadWritten;
  }

  /** An abort's reason can be any value, so it is recognised by identity. */
  problemOf(cause: unknown): Problem {
    return cause === this.run.signal?.reason
      ? { code: 'aborted', message: 'Interrupted.' }
      : toProblem(cause);
  }

  changed(target: Repair['target'], address: string, changes: readonly FieldChange[]): void {
    this.changes.push(
      ...changes.map(({ field, from, to }) => ({ source: this.source, address, target, field, from, to })),
    );
  }
}

/** A rollback undoes the writes that it found when it began, so it must not overlap with an apply of the same run. */
function checkNotCrossing(id: string, command: Header['command'], journals: readonly Journal[]): void {
  const running = journals.find(
    (journal) => journal.header.command !== command && livenessOf(journal) === 'running',
  )?.header;
  if (!running) return;
  throw new SchedfixError(
    'state-locked',
    `The process ${running.pid} is ${running.command === 'apply' ? 'applying' : 'rolling back'} the run ${id}. Stop it, or try again when it has finished.`,
  );
}

export async function openRun(
  id: string,
  attempt: Attempt,
  folder: DataFolder,
  env: Environment,
  options: RunOptions,
): Promise<OpenRun> {
  // Our journal comes first: of two processes that start together, at least one then sees the other.
  const journal = await JournalWriter.open(folder, id, attempt, { ...options, cwd: env.cwd });
  try {
    const journals = await folder.journals(id);
    checkNotCrossing(id, attempt.command, journals);
    const runs = await readRuns(folder);
    const progress = progressOf(journals);
    const turns = new Map<string, LimitFunction>();
    const alone: OpenRun['alone'] = (key, work) => cached(turns, key, () => pLimit(1))(work);
    const edits = new Set<Promise<void>>();
    return {
      ...lookContext(env, folder, runs, options),
      id,
      goal: attempt.command === 'apply' ? 'applied' : 'rolled-back',
      progress,
      async retract(record) {
        await journal.record(record);
        const left = progressOf(await folder.journals(id)).get(record.source);
        if (left) progress.set(record.source, left);
      },
      busy: busySources(journals),
      abandonedLocks: abandonedLocks(runs.flatMap((run) => run.journals)),
      journal,
      signal: options.signal,
      alone,
      async edit(file, write) {
        const { written } = await alone('sources', () => {
          const written = alone(file, write).finally(() => edits.delete(written));
          edits.add(written);
          return Promise.resolve({ written });
        });
        await written;
      },
      betweenEdits: (work) => alone('sources', () => Promise.allSettled(edits).then(work)),
    };
  } catch (error) {
    await journal.close();
    throw error;
  }
}

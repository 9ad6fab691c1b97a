import { on } from 'node:events';
import { createRequire } from 'node:module';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import { batchReducer, type Batch } from './reduce-batch.js';
import type { Reduction } from './reduce.js';

/** Few enough that the threads finish together, and that progress and an abort are prompt. */
const BATCH_SIZE = 8;
/** Enough that a worker need not wait while this thread is busy with a batch of its own. */
const BATCHES_IN_HAND = 3;

interface Pool extends Omit<Batch, 'files'> {
  /** This thread is one of them. */
  readonly threads: number;
  readonly signal: AbortSignal | undefined;
  readonly onReduced: (found: FoundState, reduction: Reduction) => void;
}

/** Reduces local files in threads, so that a large fleet is read on every core. */
export async function reduceInPool(
  files: readonly FoundState[],
  { threads, pin, cwd, signal, onReduced }: Pool,
): Promise<void> {
  const stop = new AbortController();
  let taken = 0;
  const take = (): Batch => ({ files: files.slice(taken, (taken += BATCH_SIZE)), pin, cwd });
  const deliver = (reduced: readonly FoundState[], reductions: readonly Reduction[]): void => {
    signal?.throwIfAborted();
    for (const [index, found] of reduced.entries()) onReduced(found, reductions[index] ?? null);
  };

  const keepBusy = async (worker: Worker): Promise<void> => {
    const waiting: FoundState[] = [];
    const send = (): void => {
      const batch = take();
      if (batch.files.length > 0) worker.postMessage(batch);
      waiting.push(...batch.files);
    };
    for (let sent = 0; sent < BATCHES_IN_HAND; sent++) send();
    if (waiting.length === 0) return;
    for await (const [answer] of on(worker, 'message', { signal: stop.signal }) as AsyncIterable<[string]>) {
      send();
      const reductions = JSON.parse(answer) as Reduction[];
      deliver(waiting.splice(0, reductions.length), reductions);
      if (waiting.length === 0) return;
    }
  };

  const workHere = async (): Promise<void> => {
    const reduceBatch = batchReducer();
    while (taken < files.length) {
      const batch = take();
      deliver(batch.files, await reduceBatch(batch));
      await setImmediate(undefined, { signal: stop.signal });
    }
  };

  const script = createRequire(import.meta.url).resolve('#reduce-worker');
  const workers = Array.from({ length: threads - 1 }, () => new Worker(script, { execArgv: [] }));
  try {
    await Promise.all([...workers.map(keepBusy), workHere()]);
  } finally {
    stop.abort();
    await Promise.all(workers.map((worker) => worker.on('error', () => undefined).terminate()));
  }
}

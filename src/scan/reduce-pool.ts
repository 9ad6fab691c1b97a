import { on } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import type { Batch } from './reduce-worker.js';
import type { Reduction } from './reduce.js';

/** Few enough that the threads finish together, and that progress and an abort are prompt. */
const BATCH_SIZE = 8;

interface Pool extends Omit<Batch, 'files'> {
  readonly threads: number;
  readonly signal: AbortSignal | undefined;
  readonly onReduced: (found: FoundState, reduction: Reduction) => void;
}

/** Reduces local files in threads, so that a large fleet is read on every core. */
export async function reduceInPool(
  files: readonly FoundState[],
  { threads, pin, cwd, signal, onReduced }: Pool,
): Promise<void> {
  const script = createRequire(import.meta.url).resolve('#reduce-worker');
  const stop = new AbortController();
  let taken = 0;

  const keepBusy = async (worker: Worker): Promise<void> => {
    const waiting: FoundState[] = [];
    const send = (): void => {
      const batch: Batch = { files: files.slice(taken, (taken += BATCH_SIZE)), pin, cwd };
      if (batch.files.length > 0) worker.postMessage(batch);
      waiting.push(...batch.files);
    };
    // With a second batch in hand, a thread never waits for this one.
    send();
    send();
    if (waiting.length === 0) return;
    for await (const [answer] of on(worker, 'message', { signal: stop.signal }) as AsyncIterable<[string]>) {
      signal?.throwIfAborted();
      send();
      const reductions = JSON.parse(answer) as Reduction[];
      for (const [index, found] of waiting.splice(0, reductions.length).entries())
        onReduced(found, reductions[index] ?? null);
      if (waiting.length === 0) return;
    }
  };

  const workers = Array.from({ length: threads }, () => new Worker(script, { execArgv: [] }));
  try {
    await Promise.all(workers.map(keepBusy));
  } finally {
    stop.abort();
    await Promise.all(workers.map((worker) => worker.on('error', () => undefined).terminate()));
  }
}

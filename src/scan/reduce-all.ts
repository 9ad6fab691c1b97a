// Spreads the reading of a fleet over the network's latency and the machine's cores.
import { on } from 'node:events';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import type { Environment } from '../environment/open.js';
import { readsAtOnce, type CommonOptions } from '../environment/options.js';
import { startPhase } from '../model/events.js';
import { SMALL_STATE_BYTES } from '../stores/bytes.js';
import type { FoundState } from '../stores/discover/found.js';
import { reduce, type Depth, type Reduction } from './reduce.js';

/** Below this many files, starting threads costs more than it saves. */
const THREADS_FROM = 100;
const MAX_THREADS = 8;

/** The local files, and the count of those that some thread has taken, in memory that all threads share. */
interface Queue {
  readonly files: readonly FoundState[];
  readonly taken: Int32Array;
}

export type WorkerData = Queue & { readonly depth: Depth; readonly cwd: string };

/** The files that fall to the calling thread, each with its index. */
export function* untaken({ files, taken }: Queue): Generator<[number, FoundState]> {
  for (let index; (index = Atomics.add(taken, 0, 1)) < files.length;)
    yield [index, files[index] as FoundState];
}

/** Reduces local files and remote states side by side. Many files are spread over the cores. */
export async function reduceAll(
  states: readonly FoundState[],
  options: CommonOptions & { readonly depth: Depth },
  { cwd, stores, concurrency }: Environment,
): Promise<Map<FoundState, Reduction>> {
  const { depth, onEvent } = options;
  const reductions = new Map<FoundState, Reduction>();
  const advance = startPhase(onEvent, 'reading', states.length);
  const keep = (found: FoundState, reduction: Reduction = null): void => {
    stores.signal?.throwIfAborted();
    reductions.set(found, reduction);
    const outcome = reduction === null ? 'passed-over' : 'error' in reduction ? 'error' : 'read';
    advance({ source: found.source, outcome });
  };
  const inThisThread = async (found: FoundState): Promise<void> => {
    keep(found, await reduce(found, depth, stores));
    // Files are read without a pause, and a Ctrl-C is heard only in one.
    await setImmediate();
  };

  const files = states.filter(({ location }) => location.type === 'file');
  const remote = states.filter(({ location }) => location.type !== 'file');
  const taken = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const here = async (): Promise<void> => {
    // Parsing is synchronous, so more files in flight in one thread would only hold more bytes.
    for (const [, found] of untaken({ files, taken })) await inThisThread(found);
  };
  const inWorker = async (): Promise<void> => {
    const script = createRequire(import.meta.url).resolve('#reduce-worker');
    const workerData: WorkerData = { files, taken, depth, cwd };
    const worker = new Worker(script, { execArgv: [], workerData });
    try {
      for await (const [answer] of on(worker, 'message', { close: ['exit'] })) {
        const [index, reduction] = JSON.parse(answer as string) as [number, Reduction];
        if (files[index]) keep(files[index], reduction);
      }
    } finally {
      await worker.terminate();
    }
  };

  const [reads, heavyReads] = [pLimit(readsAtOnce(options)), pLimit(concurrency)];
  const fromAfar = (found: FoundState): Promise<void> =>
    (found.listedBytes ?? Infinity) <= SMALL_STATE_BYTES
      ? reads(inThisThread, found)
      : heavyReads(() => reads(inThisThread, found));

  const threads =
    files.length < THREADS_FROM ? 1 : Math.min(availableParallelism(), concurrency, MAX_THREADS);
  await Promise.all([...Array.from({ length: threads - 1 }, inWorker), here(), ...remote.map(fromAfar)]);
  return reductions;
}

import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { Environment } from '../environment/open.js';
import { startPhase } from '../model/events.js';
import type { FoundState } from '../stores/discover/found.js';
import type { ScanOptions } from './options.js';
import { reduce, type Reduction } from './reduce.js';

/** Below this many files, starting threads costs more than it saves. */
const POOL_FROM = 100;
const MAX_THREADS = 8;

/** Reduces local files and remote states side by side, and reports progress. */
export async function reduceAll(
  states: readonly FoundState[],
  pin: boolean,
  options: ScanOptions,
  env: Environment,
): Promise<Map<FoundState, Reduction>> {
  const { signal } = options;
  const reductions = new Map<FoundState, Reduction>();
  const advance = startPhase(options.onEvent, 'reading', states.length);
  const onReduced = (found: FoundState, reduction: Reduction): void => {
    reductions.set(found, reduction);
    advance();
  };
  const read = async (found: FoundState): Promise<void> => {
    signal?.throwIfAborted();
    onReduced(found, await reduce(found, pin, env.stores));
  };

  const readFiles = async (files: readonly FoundState[]): Promise<void> => {
    const threads = Math.min(availableParallelism(), env.concurrency, MAX_THREADS);
    if (threads > 1 && files.length >= POOL_FROM) {
      const { reduceInPool } = await import('./reduce-pool.js');
      return reduceInPool(files, { threads, pin, cwd: env.cwd, signal, onReduced });
    }
    // Parsing is synchronous, so more files in flight would only hold more bytes.
    for (const found of files) await read(found);
  };
  const isFile = ({ location }: FoundState): boolean => location.type === 'file';
  await Promise.all([
    readFiles(states.filter(isFile)),
    pLimit(env.concurrency).map(
      states.filter((found) => !isFile(found)),
      read,
    ),
  ]);
  return reductions;
}

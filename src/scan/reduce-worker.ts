// The entry point of a thread that reduces local files, one batch at a time.
import { parentPort, workerData } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import { reduce, type Reduction } from './reduce.js';

const { pin, cwd } = workerData as { pin: boolean; cwd: string };
const stateAccess = (): Promise<never> => Promise.reject(new Error('A batch holds only local files.'));

async function answer(batch: readonly FoundState[]): Promise<void> {
  const reductions: Reduction[] = [];
  for (const found of batch) reductions.push(await reduce(found, pin, { cwd, stateAccess }));
  // Plain data crosses between threads faster as JSON than as a structured clone.
  parentPort?.postMessage(JSON.stringify(reductions));
}

parentPort?.on('message', (batch: FoundState[]) => void answer(batch));

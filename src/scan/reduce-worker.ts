import { parentPort } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import { blockingReader } from '../stores/file/blocking-reader.js';
import type { StoreContext } from '../stores/store.js';
import { reduce, type Reduction } from './reduce.js';

export interface Batch {
  readonly files: readonly FoundState[];
  readonly pin: boolean;
  readonly cwd: string;
}

const readRegularFile = blockingReader();
const stateAccess: StoreContext['stateAccess'] = () =>
  Promise.reject(new Error('A worker reads only local files.'));

/** One file at a time, since each borrows the reader's buffer. */
async function answer({ files, pin, cwd }: Batch): Promise<void> {
  const reductions: Reduction[] = [];
  for (const found of files) reductions.push(await reduce(found, pin, { cwd, stateAccess, readRegularFile }));
  // Plain data crosses between threads faster as JSON than as a structured clone.
  parentPort?.postMessage(JSON.stringify(reductions));
}

let previous = Promise.resolve();
parentPort?.on('message', (batch: Batch) => {
  previous = previous.then(() => answer(batch));
});

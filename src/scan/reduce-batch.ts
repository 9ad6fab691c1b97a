import type { FoundState } from '../stores/discover/found.js';
import { blockingReader } from '../stores/file/blocking-reader.js';
import type { StoreContext } from '../stores/store.js';
import { reduce, type Reduction } from './reduce.js';

export interface Batch {
  readonly files: readonly FoundState[];
  readonly pin: boolean;
  readonly cwd: string;
}

const stateAccess: StoreContext['stateAccess'] = () =>
  Promise.reject(new Error('A batch holds only local files.'));

/** Reduces local files one at a time, in one buffer. A batch must be done before the next begins. */
export function batchReducer(): (batch: Batch) => Promise<Reduction[]> {
  const readRegularFile = blockingReader();
  return async ({ files, pin, cwd }) => {
    const reductions: Reduction[] = [];
    for (const found of files)
      reductions.push(await reduce(found, pin, { cwd, stateAccess, readRegularFile }));
    return reductions;
  };
}

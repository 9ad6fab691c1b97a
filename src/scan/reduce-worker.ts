import { parentPort } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import type { StoreContext } from '../stores/store.js';
import { reduce } from './reduce.js';

export interface Task {
  readonly id: number;
  readonly found: FoundState;
  readonly pin: boolean;
  readonly cwd: string;
}

const stateAccess: StoreContext['stateAccess'] = () =>
  Promise.reject(new Error('A worker reads only local files.'));

parentPort?.on('message', ({ id, found, pin, cwd }: Task) => {
  void reduce(found, pin, { cwd, stateAccess }).then((reduction) =>
    parentPort?.postMessage({ id, reduction }),
  );
});

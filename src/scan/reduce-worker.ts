// The entry point of a thread that reduces local files until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { reduce } from './reduce.js';
import { untaken, type WorkerData } from './reduce-all.js';

const { depth, cwd, ...queue } = workerData as WorkerData;
const stateAccess = (): Promise<never> => Promise.reject(new Error('A thread reads only local files.'));

// Plain data crosses between threads faster as JSON than as a structured clone.
for (const [index, found] of untaken(queue))
  parentPort?.postMessage(JSON.stringify([index, await reduce(found, depth, { cwd, stateAccess })]));

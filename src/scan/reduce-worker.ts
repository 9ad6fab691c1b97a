import { parentPort } from 'node:worker_threads';
import { batchReducer, type Batch } from './reduce-batch.js';

const reduceBatch = batchReducer();

let previous = Promise.resolve();
parentPort?.on('message', (batch: Batch) => {
  previous = previous.then(async () => {
    // Plain data crosses between threads faster as JSON than as a structured clone.
    parentPort?.postMessage(JSON.stringify(await reduceBatch(batch)));
  });
});

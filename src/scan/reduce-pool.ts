import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { FoundState } from '../stores/discover/found.js';
import type { Task } from './reduce-worker.js';
import type { Reduction } from './reduce.js';

interface Pending {
  readonly worker: Worker;
  readonly resolve: (reduction: Reduction) => void;
  readonly reject: (error: unknown) => void;
}

/** Threads that reduce local files, so that a large fleet is read on every core. */
export class ReducePool {
  readonly #loads = new Map<Worker, number>();
  readonly #pending = new Map<number, Pending>();
  #nextId = 0;

  constructor(size: number) {
    const script = createRequire(import.meta.url).resolve('#reduce-worker');
    for (let i = 0; i < size; i++) {
      const worker = new Worker(script, { execArgv: [] });
      worker.on('message', ({ id, reduction }: { id: number; reduction: Reduction }) => {
        this.#loads.set(worker, (this.#loads.get(worker) ?? 1) - 1);
        this.#pending.get(id)?.resolve(reduction);
        this.#pending.delete(id);
      });
      worker.on('error', (error) => {
        this.#loads.delete(worker);
        for (const pending of this.#pending.values()) if (pending.worker === worker) pending.reject(error);
      });
      this.#loads.set(worker, 0);
    }
  }

  reduce(found: FoundState, pin: boolean, cwd: string): Promise<Reduction> {
    return new Promise((resolve, reject) => {
      const [worker, load] = [...this.#loads].reduce((least, next) => (next[1] < least[1] ? next : least));
      const task: Task = { id: this.#nextId++, found, pin, cwd };
      this.#loads.set(worker, load + 1);
      this.#pending.set(task.id, { worker, resolve, reject });
      worker.postMessage(task);
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#loads.keys()].map((worker) => worker.terminate()));
  }
}

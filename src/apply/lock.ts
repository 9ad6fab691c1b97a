import { randomUUID } from 'node:crypto';
import { SchedfixError } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { openStore } from '../stores/open.js';
import type { LockedState } from '../stores/store.js';
import type { Task } from './run.js';

/** Runs `work` under the owner's own lock. The journal hears of the lock first, so that a kill leaves proof of whose it is. */
export async function withLock(
  task: Task,
  location: Location,
  work: (state: LockedState) => Promise<void>,
): Promise<void> {
  const { source, run } = task;
  const id = randomUUID();
  await run.journal.record({ type: 'lock', source, location, id });
  const state = await openStore(location, run.env.stores).lock({ id, abandoned: run.abandonedLocks });

  const release = async (): Promise<void> => {
    await state.release();
    await run.journal.record({ type: 'unlock', source, id });
  };
  try {
    await work(state);
  } catch (error) {
    await release().catch((second: unknown) => {
      if (second instanceof SchedfixError) task.notes.push(second.message);
    });
    throw error;
  }
  await release();
}

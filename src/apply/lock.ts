import { randomUUID } from 'node:crypto';
import { toProblem, type ErrorCode } from '../model/errors.js';
import type { Location } from '../model/location.js';
import { openStore } from '../stores/open.js';
import type { LockedState } from '../stores/store.js';
import { recover } from './recover.js';
import type { Task } from './run.js';

/** Failures that can stop a store from removing a lock that it had begun to take. */
const CUT_OFF: readonly ErrorCode[] = [
  'aws-unreachable',
  'aws-throttled',
  'expired-credentials',
  'no-credentials',
];

/**
 * Runs `work` under Terraform's or Pulumi's own state lock, after recovering any half-written file. The lock's id is
 * journalled first, so that a lock left behind by a killed process can be proved to be ours.
 */
export async function withLock(
  task: Task,
  location: Location,
  work: (state: LockedState) => Promise<void>,
): Promise<void> {
  const { source, run } = task;
  const id = randomUUID();
  const recordUnlock = (): Promise<void> => run.journal.record({ type: 'unlock', source, id });
  const warn = (): void => {
    task.notes.push(
      `Its lock, ${id}, may still be held. Applying the plan again frees it, and so does a rollback.`,
    );
  };

  await run.journal.record({ type: 'lock', source, location, id });
  const state = await openStore(location, run.env.stores)
    .lock({ id, abandoned: run.abandonedLocks })
    .catch(async (error: unknown) => {
      if (CUT_OFF.includes(toProblem(error).code)) warn();
      else await recordUnlock().catch(() => undefined);
      throw error;
    });

  const release = async (): Promise<void> => {
    await state.release().catch((error: unknown) => {
      warn();
      throw error;
    });
    await recordUnlock();
  };
  try {
    await recover(task, location, state);
    await work(state);
  } catch (error) {
    await release().catch(() => undefined);
    throw error;
  }
  await release();
}

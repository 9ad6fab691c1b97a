// Deletes an action from AWS, or creates it again.
import { readRemoved } from '../journal/excerpts.js';
import { toProblem, SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import type { PresenceStep } from '../model/plan.js';
import type { ActionValues } from '../model/values.js';
import { isDue, statusInAws } from '../steps/delete-action/index.js';
import { reportedChanges } from '../steps/reported.js';
import { actionApi, aloneOnParent, readUntil } from './live-resource.js';
import type { Task } from './run.js';

/** Reads the action, makes the write unless AWS is as the step wants it, and reads it back. */
export function writePresence(task: Task, planned: PresenceStep): Promise<void> {
  const { run, source } = task;
  const { address, ref } = planned;
  return aloneOnParent(run, ref, async () => {
    const api = await actionApi(run, ref);
    const read = async (): Promise<ActionValues | null> => (await api.readOne(ref.identity))?.values ?? null;
    const standing = (live: ActionValues | null): string => statusInAws(planned, live, toInstant(Date.now()));
    const found = await api.readOne(ref.identity);
    if (!isDue(planned, found?.values ?? null, toInstant(Date.now()))) return;
    // What a rollback needs beyond the values may be secret, so it goes among the backups and not into the journal.
    const backup = found?.whole
      ? await run.journal.backUp(`${address}.deleted`, found.whole)
      : planned.backup;
    const step =
      planned.type === 'delete-action' && found ? { ...planned, before: found.values, backup } : planned;
    const whole =
      step.type === 'create-action' && backup ? await readRemoved(run.folder, run.id, backup) : undefined;
    await task.announce({ type: 'aws-write', source, step: { ...step, guards: undefined } });

    const write =
      step.type === 'delete-action' ? api.delete(ref.identity) : api.create(ref.identity, step.values, whole);
    // A write whose answer was lost may have landed all the same, and its retry then fails.
    await write.catch(async (error: unknown) => {
      const is = await read().then(standing, () => undefined);
      if (is === 'made') return;
      if (is === 'unmade' && toProblem(error).code !== 'aws-unreachable')
        await task.withdraw().catch(() => undefined);
      throw error;
    });
    if (standing(await readUntil(read, (live) => standing(live) === 'made')) !== 'made')
      throw new SchedfixError(
        'verification-failed',
        step.type === 'delete-action'
          ? `AWS accepted the deletion of ${address}, but still lists it. Apply the plan again.`
          : `AWS accepted the creation of ${address}, but does not list it with its old values. Check it in AWS, and roll back again.`,
      );
    task.changes.push(...reportedChanges(source, step));
  });
}

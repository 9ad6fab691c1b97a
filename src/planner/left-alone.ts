// What a run leaves to a person, and what its rollback cannot undo, since the run did not write it.
import type { Progress } from '../journal/history.js';
import { laterProgress, type PastRun } from '../journal/runs.js';
import type { Touched } from '../journal/undoable.js';
import type { LookContext } from '../look/context.js';
import type { Note } from '../look/unit.js';
import { stepId } from '../model/edits.js';
import {
  awsStepsOf,
  type AnyAwsStep,
  type ConfigurationEntry,
  type EditStep,
  type Entry,
  type Plan,
} from '../model/plan.js';
import { touches, type FieldChange } from '../model/values.js';
import { stepsMadeIn } from '../sources/edit.js';
import { showValue } from '../steps/changed.js';

type ValueStep = AnyAwsStep | EditStep;

/** A note for each planned value that was already in place, so that the run did not write it and cannot undo it. */
export function notesOnUnwritten({ planned: entry, progress }: Touched): string[] {
  if (!entry || progress.status !== 'applied') return [];
  const written = progress.writes.flatMap((write): readonly ValueStep[] =>
    write.type === 'aws-write' ? [write.step] : write.type === 'configuration-write' ? write.steps : [],
  );
  // The plan pins each state by its hash, so a state patch cannot have been in place already.
  const planned: readonly ValueStep[] = entry.type === 'state' ? awsStepsOf(entry) : entry.steps;
  return planned.flatMap((step) => {
    const { address, changes } = step;
    if (step.type === 'delete-action' && written.every((one) => one.address !== address))
      return `${address} was gone from AWS already, so it was not created again.`;
    const isOnlyProved = step.type === 'edit-value' && step.before === step.after;
    const place = entry.type === 'state' ? 'AWS' : entry.source + (isOnlyProved ? `:${step.line}` : '');
    const made = written.flatMap((one) => (one.address === address ? one.changes : []));
    return changes
      .filter(({ field }) => !touches(made, field))
      .map(
        ({ field, from, to }) =>
          `The ${field} of ${address} was ${to === null ? 'changed' : showValue(to)} in ${place} already, so it was not undone. ${isOnlyProved ? 'Set it back to give' : 'The plan had found'} ${showValue(from)}.`,
      );
  });
}

/** A note for each edit that these entries leave to a person. A Pulumi update deploys what has been edited already. */
export function notesOnOwed(entries: readonly Entry[], { pendingEdits = [] }: Plan): Note[] {
  const written = entries.filter(({ steps }) => steps.every(({ type }) => type !== 'pulumi-update'));
  return pendingEdits
    .filter((edit) => written.some(({ source }) => source === edit.source))
    .map(({ source, address, argument, to }) => ({
      source,
      message: `Unless the source now has ${argument} = ${showValue(to)} for ${address}, edit it. The next apply would otherwise undo the migration.`,
    }));
}

/** The planned edits that are not among `writes`, but that someone has made or changed. */
async function madeByOthers(
  entry: ConfigurationEntry,
  writes: Progress['writes'],
  cwd: string,
): Promise<EditStep[]> {
  const own = writes.flatMap((write) =>
    write.type === 'configuration-write' ? write.steps.map(stepId) : [],
  );
  const standings = await stepsMadeIn(entry, cwd);
  return entry.steps.filter((step, index) => standings[index] !== 'unmade' && !own.includes(stepId(step)));
}

function takeBack(source: string, address: string, argument: string, { from, to }: FieldChange): Note {
  const message = `If the source now has ${argument} = ${showValue(to)} for ${address}, set it back to ${showValue(from)}. The next apply would otherwise redo that part of the migration, and a part by itself may move the runs.`;
  return { source, message };
}

/** A note for each source edit that the user made by hand, and so must revert by hand after a migration's rollback. */
export async function notesOnUnedited(
  { env, runs }: LookContext,
  run: PastRun,
  unit: readonly Touched[],
  plan: Plan,
): Promise<Note[]> {
  const written = unit.filter(({ progress }) => progress.writes.length > 0);
  const notes = written.flatMap(({ source, planned }) => [
    ...(plan.pendingEdits ?? [])
      .filter((edit) => edit.source === source)
      .map((edit) => takeBack(source, edit.address, edit.argument, edit)),
    ...(planned ? awsStepsOf(planned) : []).flatMap((step) =>
      step.changes
        .filter(({ field }) => step.type === 'put-action' && step.declaredAlready?.includes(field))
        .map((change) => takeBack(source, step.address, change.field, change)),
    ),
  ]);
  const [first] = written;
  for (const entry of plan.entries.filter((one) => one.type === 'configuration')) {
    if (!first || entry.unit !== first.planned?.unit) continue;
    // A later run's edit goes with that run's writes to AWS, and must stay until they are undone.
    const later = laterProgress(runs, run, entry.source).flatMap(({ writes }) => writes);
    const accountedFor = [
      ...(unit.find(({ source }) => source === entry.source)?.progress.writes ?? []),
      ...later,
    ];
    for (const { address, changes } of await madeByOthers(entry, accountedFor, env.cwd))
      notes.push(...changes.map((change) => takeBack(first.source, address, change.field, change)));
  }
  return notes;
}

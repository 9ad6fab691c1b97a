// What a rollback cannot undo, since the run did not write it.
import type { Touched } from '../journal/undoable.js';
import { awsStepsOf, type AwsStep, type EditStep, type Plan } from '../model/plan.js';
import { touches } from '../model/values.js';
import { showValue } from '../steps/changed.js';

type ValueStep = AwsStep | EditStep;

/** A note for each value of an applied entry that the run found in place. */
export function notesOnUnwritten({ planned: entry, progress }: Touched): string[] {
  if (!entry || progress.status !== 'applied') return [];
  const written = progress.writes.flatMap((write): readonly ValueStep[] =>
    write.type === 'aws-write' ? [write.step] : write.type === 'configuration-write' ? write.steps : [],
  );
  // A state is pinned by its hash, so a patch is never there already.
  const planned: readonly ValueStep[] = entry.type === 'state' ? awsStepsOf(entry) : entry.steps;
  const place = entry.type === 'state' ? 'AWS' : entry.source;
  return planned.flatMap(({ address, changes }) => {
    const made = written.flatMap((step) => (step.address === address ? step.changes : []));
    return changes
      .filter(({ field }) => !touches(made, field))
      .map(
        ({ field, from, to }) =>
          `The ${field} of ${address} was ${to === null ? 'changed' : showValue(to)} in ${place} already, so it was not undone. The plan had found ${showValue(from)}.`,
      );
  });
}

/** A note for each edit that a migration left to a person, who must now take it back. */
export function notesOnUnedited({ source, progress }: Touched, plan: Plan | null): string[] {
  return (plan?.pendingEdits ?? [])
    .filter((edit) => edit.source === source && progress.writes.length > 0)
    .map(
      ({ address, argument, from, to }) =>
        `If the source now has ${argument} = ${showValue(to)} for ${address}, set it back to ${showValue(from)}. The next apply would otherwise redo the migration.`,
    );
}

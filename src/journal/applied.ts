import { hasIdentity, refKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { Resource } from '../model/resource.js';
import type { EditedValue, AppliedChange } from '../model/applied.js';
import { compareText } from '../model/text.js';
import type { Field } from '../model/values.js';
import { awsWritesIn, type PastRun } from './runs.js';

/** The values that runs wrote to a resource in AWS and have not rolled back, the latest first. */
export type WrittenTo = (resource: Resource) => readonly AppliedChange[] | undefined;

export function editKey(run: string, source: string, address: string, field: Field): string {
  return JSON.stringify([run, source, address, field]);
}

export function programKey(urn: string, field: Field): string {
  return `${urn} ${field}`;
}

/**
 * Finds a resource by its name in AWS, so that it is also found through a plan, a preview or another route to its state.
 * `lacking` maps an `editKey` to the file that lacks the edit, and `inPrograms` maps a `programKey` to the program's value.
 */
export function changesNotRolledBack(
  runs: readonly PastRun[],
  lacking?: ReadonlyMap<string, string>,
  inPrograms?: ReadonlyMap<string, EditedValue>,
): WrittenTo {
  const writes = runs.flatMap(awsWritesIn).filter(({ isUndone }) => !isUndone);
  const byRef = groupBy(
    writes.sort((left, right) => compareText(right.at, left.at)),
    ({ step }) => refKey(step.ref),
  );
  return (resource) => {
    if (byRef.size === 0 || !hasIdentity(resource)) return undefined;
    return byRef.get(refKey({ ...resource, scope: resource.place }))?.flatMap(({ run, at, source, step }) =>
      step.changes.map((change) => ({
        ...change,
        run,
        at,
        isRepair: step.rules.length > 0,
        isUnedited: step.type === 'put-action' && step.unedited?.includes(change.field) === true,
        lackedBy: lacking?.get(editKey(run, source, step.address, change.field)),
        inProgram: inPrograms?.get(programKey(resource.address, change.field)),
      })),
    );
  };
}

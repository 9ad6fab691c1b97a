import { hasIdentity, refKey } from '../kinds/keys.js';
import { groupBy } from '../model/collections.js';
import type { Resource } from '../model/resource.js';
import type { StandingChange } from '../model/standing.js';
import { compareText } from '../model/text.js';
import { awsWritesIn, type PastRun } from './runs.js';

/** The values that runs wrote to a resource in AWS and have not rolled back, the latest first. */
export type WrittenTo = (resource: Resource) => readonly StandingChange[] | undefined;

/** A resource is found by its name in AWS, so that a plan, a preview or another route to its state finds it too. */
export function standingChanges(runs: readonly PastRun[]): WrittenTo {
  const writes = runs.flatMap(awsWritesIn).filter(({ isUndone }) => !isUndone);
  const byRef = groupBy(
    writes.sort((left, right) => compareText(right.at, left.at)),
    ({ step }) => refKey(step.ref),
  );
  return (resource) => {
    if (byRef.size === 0 || !hasIdentity(resource)) return undefined;
    return byRef.get(refKey({ ...resource, scope: resource.place }))?.flatMap(({ run, step }) =>
      step.changes.map((change) => ({
        ...change,
        run,
        isRepair: step.rules.length > 0,
        isUnedited: step.type === 'put-action' && step.unedited?.includes(change.field) === true,
      })),
    );
  };
}

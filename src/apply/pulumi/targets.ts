import { partitionOf } from '../../aws/accounts.js';
import { unique } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import type { AwsStep, PatchStateStep, PulumiUpdateStep } from '../../model/plan.js';
import type { Resource } from '../../model/resource.js';
import { withChanges, type FieldValues, type FieldChange } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { checkGuards, pendingChanges } from '../aws-write.js';
import { readLive } from '../live-resource.js';
import type { Run, Task } from '../run.js';
import { checkCopiedValues } from '../state-entry.js';
import type { Resources } from '../stored.js';

/** One resource of the step, as the stack and AWS hold it before the refresh. */
export interface Target {
  readonly address: string;
  readonly resource: Resource;
  readonly ref: AwsStep['ref'];
  readonly live: FieldValues;
  /** The planned changes of its outputs that are still called for. */
  readonly patch: readonly FieldChange[];
  /** The planned changes in AWS that are still to be made. */
  readonly effect: AwsStep | null;
}

export function urnsOf({ patches, effects }: PulumiUpdateStep): string[] {
  return unique([...patches, ...effects].map(({ address }) => address));
}

async function refOf({ env }: Run, { kind, identity, place, address }: Resource): Promise<AwsStep['ref']> {
  const region = place.region ?? (await env.accounts.defaultRegion());
  if (region === null)
    throw new SchedfixError('no-region', `The stack names no region for ${address}. Pass --region.`);
  const account = place.account ?? (await env.accounts.home(region)).account;
  const scope = { partition: place.partition ?? partitionOf(region), account, region };
  return { kind, identity, scope } as AwsStep['ref'];
}

/** What an earlier attempt has deployed, the program's own edits included, is no surprise in AWS. */
function deployedEarlier({ run, source }: Task, address: string, live: Target['live']): FieldChange[] {
  return (run.progress.get(source)?.writes ?? [])
    .flatMap((write) =>
      write.type === 'aws-write' && write.step.address === address ? write.step.changes : [],
    )
    .filter(({ field, to }) => sameValue(field, live[field] ?? null, to));
}

async function readTarget(
  task: Task,
  resource: Resource,
  patch: PatchStateStep | undefined,
  planned: AwsStep | undefined,
): Promise<Target> {
  const { address } = resource;
  const ref = planned?.ref ?? patch?.copiedFrom ?? (await refOf(task.run, resource));
  // This also keeps a resource that AWS has lost from the refresh, which would drop it from the stack.
  const { values: live } = await readLive(task.run, address, ref);
  const deployed = deployedEarlier(task, address, live);
  const left = (changes: readonly FieldChange[] = []): FieldChange[] =>
    changes.filter(({ field }) => deployed.every((made) => made.field !== field));
  const target = { address, resource, ref, live, patch: left(patch?.changes), effect: null };
  if (patch) {
    checkGuards(patch, live, target.patch);
    await checkCopiedValues(task, { ...patch, changes: target.patch }, planned ? [planned] : []);
  }
  if (!planned) return target;

  const effect = {
    ...planned,
    before: withChanges(planned.before, deployed),
    changes: left(planned.changes),
  } as AwsStep;
  const changes = pendingChanges(effect, live);
  checkGuards(effect, live, changes);
  // Once AWS is right, the patch would only cause the same update again.
  return changes.length === 0 ? { ...target, patch: [] } : { ...target, effect: { ...effect, changes } };
}

/** Checks the step's preconditions in AWS. */
export async function readTargets(task: Task, step: PulumiUpdateStep, stack: Resources): Promise<Target[]> {
  const targets: Target[] = [];
  for (const urn of urnsOf(step)) {
    const resource = stack.get(urn);
    if (!resource)
      throw new SchedfixError('state-changed', `${urn} is no longer in the stack. Plan the repair again.`);
    const isOwn = ({ address }: { address: string }): boolean => address === urn;
    targets.push(await readTarget(task, resource, step.patches.find(isOwn), step.effects.find(isOwn)));
  }
  return targets;
}

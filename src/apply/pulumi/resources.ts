import { partitionOf } from '../../aws/accounts.js';
import { awsWritesOf } from '../../journal/history.js';
import { isAction } from '../../kinds/index.js';
import { unique } from '../../model/collections.js';
import { SchedfixError } from '../../model/errors.js';
import { toInstant } from '../../model/instant.js';
import type { AwsStep, PatchStateStep, PulumiUpdateStep } from '../../model/plan.js';
import type { Resource } from '../../model/resource.js';
import {
  touches,
  withChanges,
  type ActionValues,
  type FieldValues,
  type FieldChange,
} from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { pausedUntil } from '../../schedule/start.js';
import { checkGuards } from '../../steps/guards.js';
import { checkCopies } from '../../steps/patch-state/index.js';
import type { Resources } from '../../steps/patch-state/stored.js';
import { pendingOf } from '../../steps/pending.js';
import { readLive } from '../live-resource.js';
import type { OpenRun, Task } from '../run.js';

/** One resource of the step, as the stack and AWS hold it before the refresh. */
export interface StackResource {
  readonly address: string;
  readonly inStack: Resource;
  readonly ref: AwsStep['ref'];
  readonly live: FieldValues;
  /** The planned changes of its outputs that are still called for. */
  readonly patch: readonly FieldChange[];
  /** The planned changes in AWS that are still to be made. */
  readonly effect: AwsStep | null;
  /** The action is paused in AWS, and the plan does not move its start. */
  readonly staysPaused: boolean;
}

export function urnsOf({ patches, effects }: PulumiUpdateStep): string[] {
  return unique([...patches, ...effects].map(({ address }) => address));
}

async function refOf(
  { env }: OpenRun,
  { kind, identity, place, address, secret }: Resource,
): Promise<AwsStep['ref']> {
  const region = place.region ?? (await env.accounts.defaultRegion());
  if (region === null)
    throw new SchedfixError('no-region', `The stack names no region for ${address}. Pass --region.`);
  const account = place.account ?? (await env.accounts.home(region)).account;
  const scope = { partition: place.partition ?? partitionOf(region), account, region };
  return { kind, identity, scope, secret } as AwsStep['ref'];
}

/** The changes that an earlier attempt of this run made in AWS, which must not be taken for someone else's. */
function deployedEarlier({ run, source }: Task, address: string, live: StackResource['live']): FieldChange[] {
  return awsWritesOf(run.progress.get(source)?.writes ?? [])
    .flatMap((step) => (step.address === address ? step.changes : []))
    .filter(({ field, to }) => sameValue(field, live[field] ?? null, to));
}

async function readResource(
  task: Task,
  inStack: Resource,
  patch: PatchStateStep | undefined,
  planned: AwsStep | undefined,
): Promise<StackResource> {
  const { address } = inStack;
  const ref = planned?.ref ?? patch?.copiedFrom ?? (await refOf(task.run, inStack));
  // This throws if AWS has lost the resource. A refresh would then drop it from the stack.
  const { values: live } = await readLive(task.run, address, ref);
  const now = toInstant(Date.now());
  const deployed = deployedEarlier(task, address, live);
  const left = (changes: readonly FieldChange[] = []): FieldChange[] =>
    changes.filter(({ field }) => deployed.every((made) => made.field !== field));
  const staysPaused =
    isAction(ref) &&
    pausedUntil(ref.kind, live as ActionValues, now) !== null &&
    !touches(planned?.changes ?? [], 'startTime');
  const resource = { address, inStack, ref, live, patch: left(patch?.changes), effect: null, staysPaused };
  if (patch) {
    checkGuards({ ...patch, changes: resource.patch }, now);
    checkCopies({ ...patch, changes: resource.patch }, live, planned?.changes ?? []);
  }
  if (!planned) return resource;

  const effect = {
    ...planned,
    before: withChanges(planned.before, deployed),
    changes: left(planned.changes),
  } as AwsStep;
  const pending = pendingOf(effect, live, now);
  const { changes } = pending;
  checkGuards(pending, now);
  // Once AWS is right, the patch would only cause the same update again.
  return changes.length === 0 ? { ...resource, patch: [] } : { ...resource, effect: { ...effect, changes } };
}

/** Checks the step's preconditions in AWS. */
export async function readResources(
  task: Task,
  step: PulumiUpdateStep,
  stack: Resources,
): Promise<StackResource[]> {
  const resources: StackResource[] = [];
  for (const urn of urnsOf(step)) {
    const inStack = stack.get(urn);
    if (!inStack)
      throw new SchedfixError('state-changed', `${urn} is no longer in the stack. Plan the repair again.`);
    const isOwn = ({ address }: { address: string }): boolean => address === urn;
    resources.push(await readResource(task, inStack, step.patches.find(isOwn), step.effects.find(isOwn)));
  }
  return resources;
}

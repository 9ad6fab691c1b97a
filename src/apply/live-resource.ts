import { openScalingApi } from '../aws/open-api.js';
import { actionsOf } from '../aws/read-live.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import { parentKey, placeKey } from '../model/keys.js';
import type { AwsStep, LiveRef } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import { withChanges, type AnyValues, type FieldChange } from '../model/values.js';
import { putValues } from './put-values.js';
import type { Run } from './run.js';

/** Something in AWS as it was just read, and the one write that can be built from that reading. */
export interface LiveResource {
  readonly values: Partial<AnyValues>;
  /** Gives the values that AWS must then show. It chooses any that are left out. */
  write(changes: readonly FieldChange[]): Promise<Partial<AnyValues>>;
}

type Ref = AwsStep['ref'];

async function readAction(run: Run, ref: LiveRef<ActionKind>): Promise<LiveResource | null> {
  const api = await openScalingApi(await run.env.accounts.connect(ref.scope), ref.kind);
  const live = (await actionsOf(api, ref)).find(
    ({ identity }) => identity.name === ref.identity.name,
  )?.values;
  if (!live) return null;
  return {
    values: live,
    async write(changes) {
      const sent = putValues(ref.kind, live, changes, toInstant(Date.now()));
      await api.put(ref.identity, sent);
      return ref.kind === 'group-schedule' && sent.startTime === null
        ? { ...sent, startTime: undefined }
        : sent;
    },
  };
}

async function readService(
  run: Run,
  { scope, identity }: LiveRef<'ecs-service'>,
): Promise<LiveResource | null> {
  const aws = await run.env.accounts.connect(scope);
  const { describeServices, updateDeployment } = await import('../aws/service-api.js');
  const live = (await describeServices(aws, identity.cluster, [identity.name])).get(identity.name);
  if (!live) return null;
  return {
    values: live.values,
    async write(changes) {
      const sent = withChanges(live.values, changes);
      await updateDeployment(aws, identity, {
        ...live.deployment,
        minimumHealthyPercent: sent.minimumPercent ?? undefined,
      });
      return sent;
    },
  };
}

/** Throws if it is gone: a Put would create it again. */
export async function readLive(run: Run, address: string, ref: Ref): Promise<LiveResource> {
  const live = await (ref.kind === 'ecs-service' ? readService(run, ref) : readAction(run, ref));
  if (live) return live;
  throw new SchedfixError(
    'live-changed',
    `${address} is gone from AWS, and schedfix creates nothing. Scan again.`,
  );
}

/** AWS refuses writes that overlap on one group or target. */
export function aloneOnParent<T>(run: Run, ref: Ref, work: () => Promise<T>): Promise<T> {
  const parent = ref.kind === 'ecs-service' ? JSON.stringify(ref.identity) : parentKey(ref);
  return run.alone(placeKey(ref.scope) + parent, work);
}

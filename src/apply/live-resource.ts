import { setTimeout as sleep } from 'node:timers/promises';
import { openScalingApi } from '../aws/open-api.js';
import { actionsOf } from '../aws/read-live.js';
import { SchedfixError } from '../model/errors.js';
import { toInstant } from '../model/instant.js';
import { parentKey, placeKey } from '../model/keys.js';
import type { AwsStep, LiveRef } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import { withChanges, type AnyValues, type Field, type FieldChange, type Value } from '../model/values.js';
import { putValues } from './put-values.js';
import type { Run } from './run.js';

/** Something in AWS as it was just read, and the one write that can be built from that reading. */
export interface LiveResource {
  readonly values: Partial<AnyValues>;
  /** `expected` is what AWS must show once the write is sent. It chooses any value that is left out. */
  prepare(changes: readonly FieldChange[]): { expected: Partial<AnyValues>; send: () => Promise<void> };
}

type Ref = AwsStep['ref'];

const READ_BACK_DELAYS = [300, 1000];

async function readAction(run: Run, ref: LiveRef<ActionKind>): Promise<LiveResource | null> {
  const api = await openScalingApi(await run.env.accounts.connect(ref.scope), ref.kind);
  const live = (await actionsOf(api, ref)).find(
    ({ identity }) => identity.name === ref.identity.name,
  )?.values;
  if (!live) return null;
  return {
    values: live,
    prepare(changes) {
      const sent = putValues(ref.kind, live, changes, toInstant(Date.now()));
      const isStartComputed = ref.kind === 'group-schedule' && sent.startTime === null;
      return {
        expected: isStartComputed ? { ...sent, startTime: undefined } : sent,
        send: () => api.put(ref.identity, sent),
      };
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
    prepare(changes) {
      const expected = withChanges(live.values, changes);
      const deployment = {
        ...live.deployment,
        minimumHealthyPercent: expected.minimumPercent ?? undefined,
        maximumPercent: expected.maximumPercent ?? undefined,
      };
      return { expected, send: () => updateDeployment(aws, identity, deployment) };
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

/** Reads can lag behind a write, so values that are not right yet are read again. Gives the last reading. */
export async function readBack(
  run: Run,
  { address, ref }: { readonly address: string; readonly ref: Ref },
  isRight: (values: LiveResource['values']) => boolean,
): Promise<LiveResource['values']> {
  let { values } = await readLive(run, address, ref);
  for (const delay of READ_BACK_DELAYS) {
    if (isRight(values)) break;
    await sleep(delay);
    ({ values } = await readLive(run, address, ref));
  }
  return values;
}

export function showValue(value: Value | undefined): string {
  return value === null || value === undefined ? 'unset' : String(value);
}

export function changedInAws(
  address: string,
  field: Field,
  found: Value | undefined,
  expected: Value | undefined,
  since: 'plan' | 'preview' = 'plan',
): SchedfixError {
  return new SchedfixError(
    'live-changed',
    `${address} has changed in AWS since the ${since}: its ${field} is ${showValue(found)}, not ${showValue(expected)}. Plan the repair again.`,
  );
}

/** AWS refuses writes that overlap on one group or target. */
export function aloneOnParent<T>(run: Run, ref: Ref, work: () => Promise<T>): Promise<T> {
  const parent = ref.kind === 'ecs-service' ? JSON.stringify(ref.identity) : parentKey(ref);
  return run.alone(placeKey(ref.scope) + parent, work);
}

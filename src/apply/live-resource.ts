import { setTimeout as sleep } from 'node:timers/promises';
import { actionSpec, liveSpec } from '../kinds/index.js';
import { familyKey, placeKey } from '../kinds/keys.js';
import type { ActionApi, LiveResource } from '../kinds/kind.js';
import type { LiveRef } from '../model/plan.js';
import type { ActionKind } from '../model/resource.js';
import { concealed, type FieldValues } from '../model/values.js';
import { goneFromAws } from '../steps/changed.js';
import type { OpenRun } from './run.js';

const READ_BACK_DELAYS = [300, 1000];

/** Throws if the resource is gone from AWS, since a Put would create it again. */
export async function readLive(
  run: OpenRun,
  address: string,
  { kind, scope, identity, secret = [] }: LiveRef,
): Promise<LiveResource<FieldValues>> {
  const api = await liveSpec(kind).connect(await run.env.accounts.connect(scope));
  const live: LiveResource<FieldValues> | null | undefined = await api.readOne(identity);
  if (!live) throw goneFromAws(address);
  const kept = Object.fromEntries(secret.map((field) => [field, live.values[field]]));
  return {
    ...live,
    values: concealed(live.values, secret),
    write: (values) => live.write({ ...values, ...kept }),
  };
}

export async function actionApi(
  run: OpenRun,
  { kind, scope }: LiveRef<ActionKind>,
): Promise<ActionApi<ActionKind>> {
  return actionSpec(kind).connect(await run.env.accounts.connect(scope));
}

/** Reads can lag behind a write, so what is not right yet is read again. Gives the last reading. */
export async function readUntil<T>(read: () => Promise<T>, isRight: (reading: T) => boolean): Promise<T> {
  let reading = await read();
  for (const delay of READ_BACK_DELAYS) {
    if (isRight(reading)) break;
    await sleep(delay);
    reading = await read();
  }
  return reading;
}

export function readBack(
  run: OpenRun,
  { address, ref }: { readonly address: string; readonly ref: LiveRef },
  isRight: (values: FieldValues) => boolean,
): Promise<LiveResource<FieldValues>> {
  return readUntil(
    () => readLive(run, address, ref),
    ({ values }) => isRight(values),
  );
}

/** AWS refuses writes that overlap on one group or target. */
export function aloneOnParent<T>(run: OpenRun, ref: LiveRef, work: () => Promise<T>): Promise<T> {
  return run.alone(placeKey(ref.scope) + familyKey(ref), work);
}

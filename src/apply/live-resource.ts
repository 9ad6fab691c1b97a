import { setTimeout as sleep } from 'node:timers/promises';
import { liveSpec } from '../kinds/index.js';
import { familyKey, placeKey } from '../kinds/keys.js';
import type { LiveResource } from '../kinds/kind.js';
import type { LiveRef } from '../model/plan.js';
import { concealed, type FieldValues } from '../model/values.js';
import { goneFromAws } from '../steps/changed.js';
import type { OpenRun } from './run.js';

const READ_BACK_DELAYS = [300, 1000];

/** Throws if it is gone: a Put would create it again. */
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

/** Reads can lag behind a write, so values that are not right yet are read again. Gives the last reading. */
export async function readBack(
  run: OpenRun,
  { address, ref }: { readonly address: string; readonly ref: LiveRef },
  isRight: (values: FieldValues) => boolean,
): Promise<LiveResource<FieldValues>> {
  let live = await readLive(run, address, ref);
  for (const delay of READ_BACK_DELAYS) {
    if (isRight(live.values)) break;
    await sleep(delay);
    live = await readLive(run, address, ref);
  }
  return live;
}

/** AWS refuses writes that overlap on one group or target. */
export function aloneOnParent<T>(run: OpenRun, ref: LiveRef, work: () => Promise<T>): Promise<T> {
  return run.alone(placeKey(ref.scope) + familyKey(ref), work);
}

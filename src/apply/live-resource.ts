import { setTimeout as sleep } from 'node:timers/promises';
import { liveSpec } from '../kinds/index.js';
import { familyKey, placeKey } from '../kinds/keys.js';
import type { LiveResource } from '../kinds/kind.js';
import { LiveData } from '../kinds/live-data.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { AwsStep, LiveRef } from '../model/plan.js';
import { liveValues } from '../model/subject.js';
import { concealed, type Field, type FieldValues, type Value } from '../model/values.js';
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
  if (live) {
    const kept = Object.fromEntries(secret.map((field) => [field, live.values[field]]));
    return {
      values: concealed(live.values, secret),
      write: (values) => live.write({ ...values, ...kept }),
    };
  }
  throw new SchedfixError(
    'live-changed',
    `${address} is gone from AWS, and schedfix creates nothing. Scan again.`,
  );
}

/** From this many resources of one kind and place, a listing takes fewer calls than a read of each. */
const LIST_FROM = 3;

/** The live values for each step. Throws if one of the resources is gone. */
export async function readEach(run: OpenRun, steps: readonly AwsStep[]): Promise<Map<AwsStep, FieldValues>> {
  const found = new Map<AwsStep, FieldValues>();
  for (const alike of groupBy(steps, ({ ref }) => placeKey(ref.scope) + ref.kind).values()) {
    const [{ ref: first }] = alike;
    const data = new LiveData(null);
    if (alike.length >= LIST_FROM) {
      const api = await liveSpec(first.kind).connect(await run.env.accounts.connect(first.scope));
      await api.readAll(
        alike.map(({ ref }) => ref.identity),
        data,
        false,
      );
    }
    for (const step of alike) {
      const listed = liveValues<FieldValues>(data.observe(step.ref).live);
      found.set(
        step,
        listed
          ? concealed(listed, step.ref.secret ?? [])
          : (await readLive(run, step.address, step.ref)).values,
      );
    }
  }
  return found;
}

/** Reads can lag behind a write, so values that are not right yet are read again. Gives the last reading. */
export async function readBack(
  run: OpenRun,
  { address, ref }: { readonly address: string; readonly ref: LiveRef },
  isRight: (values: FieldValues) => boolean,
): Promise<FieldValues> {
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
export function aloneOnParent<T>(run: OpenRun, ref: LiveRef, work: () => Promise<T>): Promise<T> {
  return run.alone(placeKey(ref.scope) + familyKey(ref), work);
}

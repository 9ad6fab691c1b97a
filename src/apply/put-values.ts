import { actionSpec } from '../kinds/index.js';
import { SchedfixError } from '../model/errors.js';
import { MINUTE, toMillis } from '../model/instant.js';
import type { AwsStep } from '../model/plan.js';
import {
  withChanges,
  type ActionValues,
  type FieldChange,
  type FieldValues,
  type Instant,
} from '../model/values.js';
import { afterPut } from '../schedule/after-put.js';

/** A run can be this late, and its start advances only once it has happened. */
const RUN_PENDING_FOR = 2 * MINUTE;

/** Putting the action again now would move its start past a run that has yet to happen. */
export function checkNoRunPending(address: string, { startTime }: ActionValues, now: Instant): void {
  if (startTime === null || startTime > now || toMillis(now) - toMillis(startTime) > RUN_PENDING_FOR) return;
  throw new SchedfixError(
    'live-changed',
    `${address} is due to run right now, and a write could skip that run. Try again in two minutes.`,
  );
}

/** Everything that one write sends: the live values, with the changes. */
export function putValues(
  step: AwsStep,
  live: FieldValues,
  changes: readonly FieldChange[],
  now: Instant,
): FieldValues {
  if (step.type !== 'put-action') return withChanges(live, changes);
  const action = { ...step.before, ...live };
  const values = afterPut(step.ref.kind, action, changes, now);
  // AWS may keep a zone that is left out, so one is removed by naming UTC.
  const removesZone = values.timeZone === null && action.timeZone !== null;
  return removesZone ? { ...values, timeZone: actionSpec(step.ref.kind).utc } : values;
}

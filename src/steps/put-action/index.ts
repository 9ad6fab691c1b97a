import { updateBy } from '../../change/change.js';
import { refusalBy, stops } from '../../change/objection.js';
import { ownObjections } from '../../change/single.js';
import { actionSpec, isVolatile, windowOf } from '../../kinds/index.js';
import type { PutActionStep } from '../../model/plan.js';
import { ACTION_FIELDS, type ActionValues, type FieldChange, type Instant } from '../../model/values.js';
import { isOccurrence } from '../../schedule/occurrences.js';
import { afterPut, isComputedStart } from '../../schedule/start.js';
import { wouldDrop } from '../changed.js';
import { awsDiff } from '../diff.js';
import { AWS_WRITE, type AwsStepSpec } from '../step.js';
import { reversePut } from './reverse.js';

/** Whether AWS has advanced a group schedule's start to a later run by itself, which does not count as drift. */
function hasAdvanced(
  { ref: { kind }, before, changes }: PutActionStep,
  live: ActionValues,
  now: Instant,
): boolean {
  const start = windowOf(kind).runAtStart(live);
  if (start === null || start === before.startTime) return false;
  const hasPassed = before.startTime !== null && before.startTime <= now;
  // If the step sets a future start, a live start later than the next run is someone's pause, not AWS's doing.
  const setsStart = changes.some(({ field, to }) => field === 'startTime' && to !== null && String(to) > now);
  return (
    isComputedStart(kind, live, now) || (hasPassed && !setsStart && isOccurrence(kind, live, start) !== false)
  );
}

export const putAction: AwsStepSpec<PutActionStep> = {
  names: AWS_WRITE,
  schema: ({ z, common, writeOf, beside }) =>
    z.strictObject({
      type: z.literal('put-action'),
      ...common,
      ...writeOf<PutActionStep>('put-action'),
      onlyWhenSafe: z.boolean().optional(),
      irreversible: z.string().optional(),
      priorFaults: z.array(z.string()).optional(),
      beside,
      declaredAlready: z.array(z.enum(ACTION_FIELDS)).optional(),
      unedited: z.array(z.enum(ACTION_FIELDS)).optional(),
    }),
  diff: (step, _, names) => [awsDiff('Put action in AWS', step, names)],

  asOf(step, live, now) {
    if (!hasAdvanced(step, live, now)) return step;
    // AWS has advanced the start by itself, so clearing it is needless. Setting a later one, as a pause does, is not.
    const changes = step.changes.flatMap((change): FieldChange[] => {
      if (change.field !== 'startTime') return [change];
      return change.to !== null && String(change.to) > String(live.startTime)
        ? [{ ...change, from: live.startTime }]
        : [];
    });
    return { before: { ...step.before, startTime: undefined }, changes };
  },

  whyNot(step, now) {
    const { address, ref, before, guards } = step;
    if (before.unknownMember)
      return {
        code: 'live-changed',
        message: `${address} was left alone. ${wouldDrop(before.unknownMember)}`,
        address,
      };
    if (windowOf(ref.kind).isRunPending(before, now)) {
      const message = `${address} is due to run right now, and a write could skip that run. Try again in two minutes.`;
      return { code: 'live-changed', message, address };
    }
    const objection = ownObjections(updateBy(step, '', now), now).find((found) => stops(found, guards));
    return objection ? refusalBy(objection, address) : null;
  },

  write({ ref: { kind }, before, changes }, now) {
    const values = afterPut(kind, before, changes, now);
    // AWS may keep the old zone if none is sent, so a zone is removed by sending UTC.
    const removesZone = values.timeZone === null && before.timeZone !== null;
    const sent = removesZone ? { ...values, timeZone: actionSpec(kind).utc } : values;
    const isLeftToAws = sent.startTime === null && isVolatile({ kind }, 'startTime');
    return { sent, expected: isLeftToAws ? { ...sent, startTime: undefined } : sent };
  },

  reverse: reversePut,
};

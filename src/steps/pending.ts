// Compares a step with a fresh read from AWS.
import type { AwsStep } from '../model/plan.js';
import { withChanges, type FieldChange, type FieldValues, type Instant } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';
import { changedInAws } from './changed.js';
import { firstDifference } from './difference.js';
import { awsSpec } from './index.js';

/** Narrows a step to the changes that AWS still lacks. Throws if a field in AWS has neither the value that the plan found nor the value that it writes. */
export function pendingOf<S extends AwsStep>(step: S, live: FieldValues, now: Instant): S {
  const { before, changes } = awsSpec(step).asOf(step, { ...step.before, ...live }, now);
  const made = changes.filter(({ field, to }) => sameValue(field, live[field] ?? null, to));
  const expected = withChanges(before, made);
  const field = firstDifference(expected, live);
  if (field !== undefined) throw changedInAws(step.address, field, live[field], expected[field]);
  return { ...step, before: live, changes: changes.filter((change) => !made.includes(change)) };
}

/** The changes of a step that AWS does not hold, whatever has become of the other fields. */
export function lackedBy(step: AwsStep, live: FieldValues, now: Instant): FieldChange[] {
  const { changes } = awsSpec(step).asOf(step, { ...step.before, ...live }, now);
  return changes.filter(({ field, to }) => !sameValue(field, live[field] ?? null, to));
}

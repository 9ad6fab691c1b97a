// The errors for a value that has changed since its step was planned or written.
import { SchedfixError } from '../model/errors.js';
import type { StateEntry } from '../model/plan.js';
import type { Field, FieldChange, FieldValues, Value } from '../model/values.js';
import { sameValue } from '../schedule/same-value.js';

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
    `${address} has changed in AWS since the ${since}: its ${field} is ${showValue(found)}, not ${showValue(expected)}. Plan again.`,
  );
}

export function changedSince(
  address: string,
  where: 'state' | 'AWS',
  { field, from }: FieldChange,
  current: Value | undefined,
): SchedfixError {
  const found =
    current === undefined
      ? `is no longer in ${where}`
      : `has the ${field} ${showValue(current)} in ${where}, where the run left ${showValue(from)}`;
  const way =
    current === undefined
      ? ' If it has moved, make the change with a migration.'
      : ' Put that value back first, or make the change with a migration.';
  return new SchedfixError(
    where === 'AWS' ? 'live-changed' : 'state-changed',
    `${address} ${found}, so it was not rolled back.${way}`,
  );
}

export function goneFromAws(address: string): SchedfixError {
  return new SchedfixError(
    'live-changed',
    `${address} is gone from AWS, and a write would create it again. Scan again.`,
  );
}

/** The changes that give fields their old values back. A field that has its old value was never written, or is undone. */
export function restored(address: string, written: readonly FieldChange[], live: FieldValues): FieldChange[] {
  return written.flatMap(({ field, from: original, to }) => {
    const current = live[field] ?? null;
    if (sameValue(field, current, original)) return [];
    if (sameValue(field, current, to)) return { field, from: current, to: original };
    throw changedSince(address, 'AWS', { field, from: to, to: original }, current);
  });
}

export function checkUnchanged({ source, hash: planned }: StateEntry, hash: string): void {
  if (hash === planned) return;
  throw new SchedfixError(
    'state-changed',
    `${source} has changed since the plan was made (its hash is ${hash.slice(0, 12)}, not ${planned.slice(0, 12)}). Plan again.`,
  );
}

export function wouldDrop(member: string): string {
  return `It has the setting ${member}, which the AWS SDK of this schedfix does not know, and so could not send back. Upgrade schedfix, or use --via source.`;
}

// The lines that a reviewer is shown for a step.
import { diffArrays } from 'diff';
import { liveSpec } from '../kinds/index.js';
import type { LiveRef } from '../model/plan.js';
import type { Kind, Tool } from '../model/resource.js';
import { withChanges, type Field, type FieldChange, type FieldValues } from '../model/values.js';
import { attributeName, attributeOf } from '../state/attributes.js';
import type { DiffLine, StepDiff } from './step.js';

export function diffLines(before: readonly string[], after: readonly string[]): DiffLine[] {
  return diffArrays([...before], [...after]).flatMap(({ added, removed, value }) =>
    value.map((text): DiffLine => ({ mark: added ? '+' : removed ? '-' : ' ', text })),
  );
}

/** Shows only the resource's scheduling fields, so that nothing else of a state can leak. Derived fields are left out. */
export function diffValues(
  before: FieldValues,
  changes: readonly FieldChange[],
  nameOf: (field: Field) => string,
  kind?: Kind,
): DiffLine[] {
  const linesOf = (values: FieldValues): string[] =>
    (Object.keys(values) as Field[])
      .filter((field) => values[field] !== null && !(kind && attributeOf(kind, field)?.derivation))
      .map((field) => `${nameOf(field)} = ${JSON.stringify(values[field])}`);
  return diffLines(linesOf(before), linesOf(withChanges(before, changes)));
}

/** One change for each value that is set, for a resource that is removed or restored. */
export function wholeChanges(values: FieldValues, way: 'removed' | 'restored'): FieldChange[] {
  return (Object.keys(values) as Field[]).flatMap((field) => {
    const value = values[field] ?? null;
    if (value === null || typeof value === 'boolean') return [];
    return way === 'removed' ? { field, from: value, to: null } : { field, from: null, to: value };
  });
}

function describeRef({ kind, identity, scope }: LiveRef): string {
  return `${identity.name} on ${liveSpec(kind).owner(identity)} (${scope.account}, ${scope.region})`;
}

export function awsDiff(
  verb: string,
  { ref, before, changes }: { ref: LiveRef; before: FieldValues; changes: readonly FieldChange[] },
  names: Tool | 'api',
): StepDiff {
  const nameOf = (field: Field): string =>
    names === 'api' ? (liveSpec(ref.kind).apiNames[field] ?? field) : attributeName(names, ref.kind, field);
  return { title: `${verb}: ${describeRef(ref)}`, lines: diffValues(before, changes, nameOf, ref.kind) };
}

// The values that a state holds, looked up by address.
import type { Resource } from '../../model/resource.js';
import type { State, StateEdit } from '../../model/state.js';
import type { FieldValues, Field, Value } from '../../model/values.js';
import { sameValue } from '../../schedule/same-value.js';
import { readState } from '../../state/read.js';

export type Resources = ReadonlyMap<string, Resource>;

export function byAddress({ resources }: State): Resources {
  return new Map(resources.map((resource) => [resource.address, resource]));
}

export function resourcesIn(bytes: Buffer): Resources {
  return byAddress(readState(bytes));
}

export function storedIn(resources: Resources, address: string): FieldValues {
  return resources.get(address)?.stored ?? {};
}

/** `undefined` where the state has no such resource. */
export function storedValue(resources: Resources, address: string, field: Field): Value | undefined {
  return storedIn(resources, address)[field];
}

/** Whether a state has the values that `edits` give it, lacks the resources `removed`, and has those `restored`. */
export function holds(
  bytes: Buffer,
  {
    edits,
    removed = [],
    restored = [],
  }: { edits: readonly StateEdit[]; removed?: readonly string[]; restored?: readonly string[] },
): boolean {
  const resources = resourcesIn(bytes);
  const has = (address: string): boolean => resources.has(address);
  if (removed.some(has) || !restored.every(has)) return false;
  return edits.every(({ address, field, to }) => {
    const value = storedValue(resources, address, field);
    return value !== undefined && sameValue(field, value, to);
  });
}

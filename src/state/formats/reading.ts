import { SchedfixError, type Problem } from '../../model/errors.js';
import type { Kind, Resource } from '../../model/resource.js';
import type { State } from '../../model/state.js';
import type { JsonNode } from '../json/node.js';
import type { Notation } from '../notations.js';

/** A relevant resource instance, read or not. */
export interface FoundResource {
  readonly address: string;
  readonly outcome: Resource | Problem;
  readonly line?: number;
  /** The object that holds its stored values, in a format that can be patched. */
  readonly storage?: { readonly notation: Notation; readonly node: JsonNode };
}

/** Which resources to read, in the formats that can be patched. */
export type ResourceFilter = (kind: Kind, address: string) => boolean;

/** What a format's reader makes of a document. */
export interface StateContent extends Omit<State, 'resources' | 'unreadable'> {
  readonly instances: readonly FoundResource[];
}

export const RESTORE = 'Restore it from a backup, or fetch it again.';

export function corrupt(cause: string): SchedfixError {
  return new SchedfixError('corrupt-state', `${cause} ${RESTORE}`);
}

/** The objects in a list that may be absent or null. Anything else there would hide resources. */
export function* objectsIn(list: JsonNode | undefined, name: string): Generator<JsonNode> {
  if (!list || list.isNull) return;
  if (!list.isArray) throw corrupt(`Its "${name}" is not a list.`);
  for (const item of list.items()) {
    if (!item.isObject) throw corrupt(`An item of its "${name}" is not an object.`);
    yield item;
  }
}

export function requiredString(resource: JsonNode, key: string): string {
  const value = resource.get(key)?.string();
  if (value === undefined) throw corrupt(`One of its resources has no "${key}" string.`);
  return value;
}

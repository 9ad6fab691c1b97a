import { isDeepStrictEqual } from 'node:util';
import { isAction } from '../kinds/index.js';
import type { Resource } from '../model/resource.js';
import type { State } from '../model/state.js';
import { readState } from '../state/read.js';
import type { Store } from '../stores/store.js';

export interface EarlierState {
  readonly source: string;
  readonly state: State;
}

/** The versions that a store keeps. One that is no readable state says nothing, and is passed over. */
export async function readHistory(store: Store): Promise<EarlierState[]> {
  const versions: EarlierState[] = [];
  for await (const { source, bytes } of store.history()) {
    try {
      versions.push({ source, state: readState(bytes) });
    } catch {
      continue;
    }
  }
  return versions;
}

export function isAncestor({ state }: EarlierState, current: State): boolean {
  return (
    state.lineage !== null &&
    state.lineage === current.lineage &&
    (state.serial ?? 0) <= (current.serial ?? 0)
  );
}

/** Gives each action the values that it had in earlier states of its lineage. */
export function withEarlier(
  resources: readonly Resource[],
  ancestors: readonly EarlierState[],
): readonly Resource[] {
  if (ancestors.length === 0) return resources;
  const versions = ancestors
    .toSorted((left, right) => (right.state.serial ?? 0) - (left.state.serial ?? 0))
    .map(({ source, state }) => ({
      source,
      actions: new Map(state.resources.filter(isAction).map((old) => [old.address, old])),
    }));

  return resources.map((resource) => {
    if (!isAction(resource) || !resource.stored) return resource;
    const earlier = versions.flatMap(({ source, actions }) => {
      const old = actions.get(resource.address);
      const isSame = isDeepStrictEqual([old?.identity, old?.place], [resource.identity, resource.place]);
      return old?.stored && isSame ? [{ source, values: old.stored }] : [];
    });
    return { ...resource, earlier };
  });
}

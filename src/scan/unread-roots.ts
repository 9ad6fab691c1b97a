// A root whose state cannot be read still has its configuration judged, under the state's name.
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { cached } from '../model/collections.js';
import type { Problem } from '../model/errors.js';
import type { Resource } from '../model/resource.js';
import { readState } from '../state/read.js';
import {
  hasConfiguration,
  realPath,
  rootOf,
  type Found,
  type FoundError,
  type FoundState,
} from '../stores/discover/found.js';
import { stackPlace } from '../stores/pulumi/lock.js';
import type { Reduced } from './reduce.js';

export interface ReadRoot extends FoundState, Reduced {
  /** Why the state could not be read. `state` is then empty, so that the root's configuration alone is judged. */
  readonly failure?: Problem;
}

/** A state that could not be read, with what its target said about it. */
export type Failed = Found & { readonly error: Problem };

function standIn({ error, ...found }: Failed, dir: string): ReadRoot {
  const location = { type: 'configuration', dir } as const;
  const state = readState(Buffer.alloc(0));
  return {
    location,
    configDir: dir,
    tentative: false,
    ...found,
    state,
    hash: '',
    notices: [],
    unsettled: [],
    failure: error,
  };
}

/** For two states of one root: whether `other` has the var files and workspace that `one` needs, so that judging `one` too would add nothing. */
function isCoveredBy(one: FoundState, other: FoundState): boolean {
  return (
    (one.varFiles === undefined || isDeepStrictEqual(one.varFiles, other.varFiles)) &&
    ((one.workspace ?? 'default') === 'default' || one.workspace === other.workspace)
  );
}

/** Replaces each unreadable state with its root's configuration, unless that root is judged already with the same workspace and var files. */
export function withUnreadRoots(
  entries: readonly (ReadRoot | Failed)[],
  cwd: string,
): (ReadRoot | FoundError)[] {
  const read = entries.filter((entry) => 'state' in entry);
  if (read.length === entries.length) return read;
  const judged = new Map<string, FoundState[]>();
  const judgedIn = (dir: string): FoundState[] => cached(judged, realPath(cwd, dir), () => []);
  for (const entry of read) {
    const dir = rootOf(entry);
    if (dir !== undefined && entry.state.tool === 'terraform') judgedIn(dir).push(entry);
  }
  return entries.map((entry) => {
    if ('state' in entry) return entry;
    const [dir, plain] = [rootOf(entry), { source: entry.source, error: entry.error }];
    if (dir === undefined || stackPlace(entry.source) || !hasConfiguration(resolve(cwd, dir))) return plain;
    const root = standIn(entry, dir);
    if (judgedIn(dir).some((other) => isCoveredBy(root, other))) return plain;
    judgedIn(dir).push(root);
    return root;
  });
}

/** Where two unread states of one root come to the same resources, whatever their inputs, the second is only an error. */
export function withoutRepeats<Known extends ReadRoot & { readonly resources: readonly Resource[] }>(
  entries: readonly (Known | FoundError)[],
): (Known | FoundError)[] {
  const seen = new Set<string>();
  return entries.map((entry) => {
    if (!('state' in entry) || !entry.failure) return entry;
    const resources = entry.resources.map(({ address, identity, place, declared }) => [
      address,
      identity,
      place,
      declared,
    ]);
    const key = JSON.stringify([rootOf(entry), resources]);
    if (seen.has(key)) return { source: entry.source, error: entry.failure };
    seen.add(key);
    return entry;
  });
}

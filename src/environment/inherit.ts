// A state that the options name keeps what the settings say about it, however its path is spelt.
import { unique } from '../model/collections.js';
import type { Target } from '../model/location.js';
import type { Settings } from '../model/settings.js';
import type { Inherited } from '../stores/discover/complete.js';
import { ownersAmong } from './target-env.js';

/** Gives the targets of the settings that take in a source, the narrowest first. */
export function settingsFor(
  { targets = [] }: Settings,
  cwd: string,
): (source: string) => Promise<Inherited[]> {
  const owners = ownersAmong(
    targets.filter((target) => typeof target !== 'string'),
    cwd,
  );
  return async (source) =>
    (await owners(source, cwd))
      // Standard input lies in no folder.
      .filter(({ target }) => source !== '-' || target.target === '-')
      .map(({ target, encloses }) => ({ ...target, encloses }));
}

/** The workspaces or stacks that these targets name between them. */
export function namesIn(targets: readonly Target[], key: 'workspaces' | 'stacks'): Target[typeof key] {
  const lists = targets.map((target) => target[key]).filter((list) => list !== undefined);
  if (lists.length === 0) return undefined;
  return lists.includes('all') ? 'all' : unique(lists.flat());
}

// A state that the options name keeps what the settings say about it, however its path is spelt.
import { unique } from '../model/collections.js';
import type { Target } from '../model/location.js';
import type { Settings } from '../model/settings.js';
import { EnvOwner } from './target-env.js';

/** Gives the targets of the settings that take in a source, the narrowest first. */
export function settingsFor({ targets = [] }: Settings, cwd: string): (source: string) => Promise<Target[]> {
  const owners = targets.flatMap((target) => (typeof target === 'string' ? [] : new EnvOwner(target, cwd)));
  return async (source) => {
    // Standard input lies in no folder.
    const eligible = owners.filter(({ target }) => source !== '-' || target.target === '-');
    const scored = await Promise.all(
      eligible.map(async (owner) => ({ target: owner.target, score: await owner.closeness(source, cwd) })),
    );
    return scored
      .filter(({ score }) => score > 0)
      .sort((left, right) => right.score - left.score)
      .map(({ target }) => target);
  };
}

/** The workspaces or stacks that these targets name between them. */
export function namesIn(targets: readonly Target[], key: 'workspaces' | 'stacks'): Target[typeof key] {
  const lists = targets.map((target) => target[key]).filter((list) => list !== undefined);
  if (lists.length === 0) return undefined;
  return lists.includes('all') ? 'all' : unique(lists.flat());
}

// The model's estate, for a test that spells out one sequence.
import { globSync } from 'tinyglobby';
import { onTestFinished } from 'vitest';
import { look } from '../oracle/look.js';
import type { Field, MigrationStep } from '../oracle/types.js';
import { byName, type Name } from './estate.js';
import { remember, runWatched } from './kill.js';
import { openSite } from './site.js';

type Operation = Omit<MigrationStep, 'select'>;

export async function openScene(behaviour = {}) {
  const site = await openSite(behaviour);
  onTestFinished(() => site.close());
  const json = (...args: string[]) => site.run(...args, '--format', 'json');
  const migrating = (names: Name[], operation: Operation) => [
    'migrate',
    site.migration({ select: { name: names }, ...operation }),
    '--write-config',
  ];
  const journalled = (type: string) =>
    globSync('.schedfix/**/*.jsonl', { cwd: site.cwd }).some((file) =>
      site.read(file).includes(`"type":"${type}"`),
    );
  return {
    ...site,
    json,
    /** The words of a `migrate` of one step. */
    migrating,
    migrate: (names: Name[], operation: Operation, ...flags: string[]) =>
      json(...migrating(names, operation), '--yes', ...flags),
    /** Saves the plan for `apply`. */
    save: (names: Name[], operation: Operation, ...flags: string[]) =>
      json(...migrating(names, operation), '--save-plan', '../plan.json', ...flags),
    apply: (...flags: string[]) => json('apply', '../plan.json', '--yes', ...flags),
    rollback: (...words: string[]) => json('rollback', '--yes', ...words),
    /** Kills a command at the first moment at which `isDue`, and gives the name of its run. */
    async kill(args: string[], isDue: () => boolean) {
      let kill: (() => void) | undefined;
      const { json } = await runWatched(site, [...args, '--yes', '--format', 'json'], () => {
        if (!kill && isDue()) kill = remember(site);
      });
      if (!kill) throw new Error('The moment for the kill never came.');
      kill();
      return json.run;
    },
    journalled,
    hasAppliedAnEntry: () => journalled('applied'),
    /** A field in the source, the state and AWS. */
    copies(name: Name, field: Field) {
      const { source, state, live } = look(site).actions[name];
      return [source[field], state[field], live[field]];
    },
    /** All that a command could write to, but for the data folder. */
    everything: () => ({ files: look(site).files, live: byName(site.live) }),
  };
}

export const thrice = <T>(value: T): T[] => [value, value, value];

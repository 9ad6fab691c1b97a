import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { newRuntime } from '../../src/declared/evaluate/names.js';
import { ModuleScope } from '../../src/declared/evaluate/scope.js';
import {
  Mapping,
  memberOf,
  plain,
  Sequence,
  Unknown,
  type Evaluated,
} from '../../src/declared/evaluate/value.js';
import { schedule } from './support.js';

export const UNKNOWN = '(unknown)';

/** Evaluates the locals of the root module in `dir` by name. */
export async function localsOf(dir: string): Promise<(name: string) => Evaluated> {
  // A folder with no schedule is not read at all.
  writeFileSync(join(dir, 'schedule.tf'), schedule(''));
  const configuration = await loadConfiguration('.', { cwd: dir });
  if (configuration.notices.length > 0) throw new Error(JSON.stringify(configuration.notices));
  const scope = new ModuleScope(configuration.root, {
    ...configuration,
    ...configuration.readers,
    ...newRuntime(),
    storedName: () => undefined,
  });
  return (name) => memberOf(scope.names.get('local'), name);
}

export function toData(value: Evaluated): unknown {
  const bare = plain(value);
  if (bare instanceof Sequence) return bare.items.map(toData);
  if (bare instanceof Mapping)
    return Object.fromEntries([...bare.members].map(([key, item]) => [key, toData(item)]));
  return bare instanceof Unknown ? UNKNOWN : bare;
}

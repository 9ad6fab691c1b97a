// What a state gets from beyond the search that found it: from its target, the settings, or its root's backend.
import { resolve } from 'node:path';
import { groupBy } from '../../model/collections.js';
import { withLockTable, type Target } from '../../model/location.js';
import { textOf } from '../../state/json/values.js';
import { declaredBackend } from '../terraform/declarations.js';
import { readBackend } from '../terraform/folder.js';
import { displayPath, type Candidate, type Found } from './found.js';
import { workspaceAt, workspaceInBackend } from './s3.js';

/** `others` are the targets of the settings that take in the state, the narrowest first. */
export async function withSettings(
  found: Found,
  target: Target,
  others: readonly Target[],
  cwd: string,
): Promise<Found> {
  const first = <Key extends keyof Target>(key: Key): Target[Key] | undefined =>
    [target, ...others].find((one) => one[key] !== undefined)?.[key];
  const [varFiles, dir] = [first('varFiles'), first('configDir')];
  const configDir = dir === undefined ? undefined : displayPath(cwd, dir);
  if ('error' in found) return { ...found, varFiles, configDir: found.configDir ?? configDir };

  const { location } = found;
  const takesFolder = configDir !== undefined && !['configuration', 'pulumi-cli'].includes(location.type);
  const workspace =
    location.type === 's3' && others[0]
      ? await workspaceAt(location.key, { target: others[0].target, configDir }, cwd)
      : undefined;
  return {
    ...found,
    location: withLockTable(location, first('lockTable')),
    ...(varFiles && { varFiles }),
    ...(takesFolder && { configDir }),
    ...(workspace !== undefined && { workspace }),
  };
}

/** Ties each S3 object that has no `configDir` to the root whose backend names it, if exactly one of `roots` does. */
export async function withRoots(
  candidates: readonly Candidate[],
  roots: readonly string[],
  cwd: string,
): Promise<readonly Candidate[]> {
  const isLoose = ({ found }: Candidate): boolean =>
    'location' in found && found.location.type === 's3' && found.configDir === null;
  if (!candidates.some(isLoose)) return candidates;
  const backends = [];
  for (const dir of roots) {
    const backend = (await readBackend(resolve(cwd, dir))) ?? (await declaredBackend(resolve(cwd, dir)));
    if (backend?.type === 's3' && textOf(backend.config.key)) backends.push({ dir, backend });
  }
  const byBucket = groupBy(backends, ({ backend }) => backend.config.bucket);

  return candidates.map((candidate) => {
    const { found } = candidate;
    if (!('location' in found) || found.location.type !== 's3' || !isLoose(candidate)) return candidate;
    const { bucket, key } = found.location;
    const [only, other] = (byBucket.get(bucket) ?? []).flatMap(({ dir, backend }) => {
      const workspace = workspaceInBackend(key, backend);
      return workspace === undefined ? [] : { configDir: displayPath(cwd, dir), workspace, tentative: false };
    });
    return only && !other ? { ...candidate, found: { ...found, ...only } } : candidate;
  });
}

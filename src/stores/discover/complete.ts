// What a state gets from beyond the search that found it: from its target, the settings, or its root's backend.
import { resolve } from 'node:path';
import { groupBy } from '../../model/collections.js';
import { withLockTable, type Target } from '../../model/location.js';
import { textOf } from '../../state/json/values.js';
import { backendOf } from '../terraform/folder.js';
import { displayPath, hasConfiguration, realPath, rootOf, type Candidate, type Found } from './found.js';
import { workspaceAt, workspaceInBackend } from './s3.js';

/** A target of the settings that takes in a state. It `encloses` one that lies below the folder or prefix that it names. */
export type Inherited = Target & { readonly encloses: boolean };

function isConfigured(found: Found, cwd: string): boolean {
  const dir = rootOf(found);
  return dir !== undefined && hasConfiguration(resolve(cwd, dir));
}

/** `others` are the targets of the settings that take in the state, the narrowest first. */
export async function withSettings(
  candidate: Candidate,
  target: Target,
  others: readonly Inherited[],
  cwd: string,
): Promise<Candidate> {
  const { found } = candidate;
  const isForAnotherRoot = ({ encloses, configDir }: Inherited): boolean =>
    encloses &&
    configDir !== undefined &&
    realPath(cwd, configDir) !== realPath(cwd, found.configDir ?? '') &&
    target.configDir === undefined &&
    isConfigured(found, cwd);
  const fitting = [target, ...others.filter((other) => !isForAnotherRoot(other))];
  const first = <Key extends keyof Target>(key: Key, among = fitting): Target[Key] | undefined =>
    among.find((one) => one[key] !== undefined)?.[key];
  const [offeredVarFiles, dir] = [first('varFiles'), first('configDir')];
  const varFiles = dir === undefined ? target.varFiles : offeredVarFiles;
  const configDir = dir === undefined ? undefined : displayPath(cwd, dir);
  const completed = (all: Found): Candidate => ({ ...candidate, found: all, offeredVarFiles });
  if ('error' in found) return completed({ ...found, varFiles, configDir: found.configDir ?? configDir });

  const { location } = found;
  const takesFolder = configDir !== undefined && !['configuration', 'pulumi-cli'].includes(location.type);
  const workspace =
    location.type === 's3' && others[0]
      ? await workspaceAt(location.key, { target: others[0].target, configDir }, cwd)
      : undefined;
  return completed({
    ...found,
    location: withLockTable(location, first('lockTable', [target, ...others])),
    ...(varFiles && { varFiles }),
    ...(takesFolder && { configDir }),
    ...(workspace !== undefined && { workspace }),
  });
}

/** Comes last, since another target can still bring a state its configuration. */
export function withOfferedVarFiles({ found, offeredVarFiles: varFiles }: Candidate, cwd: string): Found {
  return varFiles && !found.varFiles && isConfigured(found, cwd) ? { ...found, varFiles } : found;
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
    const backend = await backendOf(resolve(cwd, dir));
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
    return only && !other ? { ...candidate, found: { ...found, ...only, isTiedByBackend: true } } : candidate;
  });
}

// A target's own variables. They are held in memory alone, so each call finds them afresh by a state's name.
import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withOwnCredentials } from '../aws/credential-variables.js';
import { groupBy } from '../model/collections.js';
import { overProcessEnv, type Env } from '../model/env.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Target } from '../model/location.js';
import type { Fields } from '../state/json/values.js';
import { realPath } from '../stores/discover/found.js';
import { expandGlob, isGlob } from '../stores/discover/glob.js';
import type { PulumiSettingsFile } from '../stores/pulumi/settings-files.js';
import { claimOf } from '../stores/registry.js';

/** What stands in for the folder of a Pulumi program that is a function. */
export interface InlineProgram {
  readonly project: Fields;
  /** Absent where the workspace has no such file. Its secrets are encrypted. */
  readonly stackSettings?: Fields;
  /** The files that those two were read from. */
  readonly files?: readonly (PulumiSettingsFile | null)[];
  readonly run: (() => Promise<unknown>) | undefined;
}

export interface OpenTarget extends Target {
  readonly inline?: InlineProgram;
}

/** Tells one Pulumi backend from another. A URL's user and query may hold a secret, and are left out. */
export function backendDigest({ PULUMI_BACKEND_URL: url }: Env): string | undefined {
  return url ? sha256(url.replace(/(?<=:\/\/)[^/]*@|\/*(\?.*)?$/g, '')).slice(0, 8) : undefined;
}

export function hasOwnEnv({ env, passphraseEnv, passphraseFile }: Target): boolean {
  return (env ?? passphraseEnv ?? passphraseFile) !== undefined;
}

/** What a plan says of a target's `env`: that there was one, and which backend it named. */
export function envMark({ env = {} }: Target): string | undefined {
  return Object.keys(env).length === 0 ? undefined : (backendDigest(env) ?? 'own');
}

/** A scan needs no passphrase, so one that is not there is left for a write to refuse. */
function passphraseOf({ env, passphraseEnv, passphraseFile }: Target, cwd: string): Env {
  if (passphraseEnv !== undefined) return { PULUMI_CONFIG_PASSPHRASE: overProcessEnv(env)[passphraseEnv] };
  if (passphraseFile === undefined) return {};
  const path = resolve(cwd, passphraseFile);
  return { PULUMI_CONFIG_PASSPHRASE_FILE: existsSync(path) ? path : undefined };
}

/** A target's variables, which also hide those of the process that would win over them. */
export function variablesOf(target: Target, cwd: string): Env {
  const env = withOwnCredentials({ ...target.env, ...passphraseOf(target, cwd) });
  const hasPassphrase = 'PULUMI_CONFIG_PASSPHRASE' in env || 'PULUMI_CONFIG_PASSPHRASE_FILE' in env;
  return hasPassphrase
    ? { PULUMI_CONFIG_PASSPHRASE: undefined, PULUMI_CONFIG_PASSPHRASE_FILE: undefined, ...env }
    : env;
}

/** The parts of a target or a source. `name` is a stack or a workspace, and empty where it is still to be chosen. */
function partsOf(text: string, cwd: string): { prefix: string; place: string; name?: string } {
  const { prefix = '', names } = claimOf(text) ?? {};
  const rest = text.slice(prefix.length);
  const mark = names && !existsSync(resolve(cwd, rest)) ? rest.lastIndexOf('#') : -1;
  return mark === -1
    ? { prefix, place: rest }
    : { prefix, place: rest.slice(0, mark), name: rest.slice(mark + 1) };
}

/** One spelling of a place that a target names. */
interface NamedPlace {
  readonly target: OpenTarget;
  readonly order: number;
  readonly key: string;
  /** The target's workspaces or stacks. Empty for all. */
  readonly names: readonly string[];
  readonly isPattern: boolean;
  readonly takesInBelow: boolean;
}

/** A target that takes in a source. */
interface Owner {
  readonly target: OpenTarget;
  /** The target names a folder or a prefix above the source. */
  readonly encloses: boolean;
  /** A stack's name counts most, then a longer path. */
  readonly closeness: number;
}

const WORKSPACE = '{workspace}';

async function namedBy(target: OpenTarget, order: number, cwd: string): Promise<NamedPlace[]> {
  const { prefix, place, name } = partsOf(target.target, cwd);
  const listed = target.stacks ?? target.workspaces ?? 'all';
  const names = name ? [name] : listed === 'all' ? [] : listed;
  const isPattern = isGlob(place);
  const at = (paths: readonly string[], takesInBelow: boolean): NamedPlace[] =>
    paths.map((path) => ({ target, order, key: prefix + path, names, isPattern, takesInBelow }));

  if (prefix.endsWith('://')) {
    const [fixed = '', key] = place.split(`/${WORKSPACE}/`);
    // The default workspace's object has no prefix.
    return key === undefined ? at([place], true) : at([place, `${fixed.replace(/\/.*/s, '')}/${key}`], false);
  }
  const path = resolve(cwd, place);
  // The search for states reports what cannot be read.
  const walk = { signal: undefined, onUnreadable: () => undefined };
  const matches = isPattern && !existsSync(path) ? (await expandGlob(place, cwd, walk)).matches : [];
  return at(
    [path, ...matches].flatMap((own) => [own, realPath(cwd, own)]),
    ['', 'terragrunt:'].includes(prefix),
  );
}

function foldersAbove(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

/** Every way in which a target can spell a place, and the folders or prefixes above it. */
function spellingsOf(prefix: string, place: string, cwd: string): { own: string[]; above: string[] } {
  if (!prefix.endsWith('://')) {
    const own = [resolve(cwd, place), realPath(cwd, place)];
    return { own, above: own.flatMap(foldersAbove) };
  }
  const segments = place.split('/');
  return {
    own: [place, ...segments.map((_, index) => segments.with(index, WORKSPACE).join('/'))],
    above: Array.from(place.matchAll(/\//g), ({ index }) => place.slice(0, index)).flatMap((start) => [
      start,
      `${start}/`,
    ]),
  };
}

/** Gives the targets that take in a source, the closest first. */
export type Owners = (source: string, cwd: string) => Promise<Owner[]>;

/** The targets are indexed by path on first use, since a fleet can have one for each state. */
export function ownersAmong(targets: readonly OpenTarget[], home: string): Owners {
  let indexing: Promise<Map<string, NamedPlace[]>> | undefined;
  return async (source, cwd) => {
    if (targets.length === 0) return [];
    const index = await (indexing ??= Promise.all(
      targets.map((target, order) => namedBy(target, order, home)),
    ).then((all) => groupBy(all.flat(), ({ key }) => key)));
    const { prefix, place, name = 'default' } = partsOf(source, cwd);
    const { own, above } = spellingsOf(prefix, place, cwd);
    const ownersAt = (path: string, encloses: boolean): (Owner & Pick<NamedPlace, 'order'>)[] =>
      (index.get(prefix + path) ?? []).flatMap(({ target, order, names, isPattern, takesInBelow }) => {
        const isNamed = names.includes(name);
        if ((encloses && !takesInBelow) || (name !== '' && names.length > 0 && !isNamed)) return [];
        const { length } = path.includes(WORKSPACE) ? place : path;
        const closeness = (isNamed ? 2e6 : names.length === 0 ? 1e6 : 0) + length * 2 + Number(!isPattern);
        return { target, order, encloses, closeness };
      });
    const all = [
      ...own.flatMap((path) => ownersAt(path, false)),
      ...above.flatMap((path) => ownersAt(path, true)),
    ].sort((left, right) => right.closeness - left.closeness || left.order - right.order);
    return Array.from(groupBy(all, ({ order }) => order).values(), ([closest]) => closest);
  };
}

/** The owner that names a source most closely. Two that do so equally must agree, or one's state would go unread. */
export async function ownerOf(owners: Owners, source: string, cwd: string): Promise<OpenTarget | undefined> {
  const all = await owners(source, cwd);
  const [first, ...others] = all
    .filter(({ closeness }) => closeness === all[0]?.closeness)
    .map(({ target }) => target);
  const given = ({ env, passphraseEnv, passphraseFile }: Target): unknown => [
    env,
    passphraseEnv,
    passphraseFile,
  ];
  if (
    !first ||
    source.endsWith('#') ||
    others.every((other) => isDeepStrictEqual(given(other), given(first)))
  )
    return first;
  throw new SchedfixError(
    'usage',
    `Two targets name ${source}, each with other variables. Remove one, or give each a call of its own.`,
  );
}

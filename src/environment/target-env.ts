// A target's own variables. They are held in memory alone, so each call finds them afresh by a state's name.
import { existsSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { withOwnCredentials } from '../aws/credential-variables.js';
import { overProcessEnv, type Env } from '../model/env.js';
import { SchedfixError } from '../model/errors.js';
import { sha256 } from '../model/hash.js';
import type { Target } from '../model/location.js';
import type { Fields } from '../state/json/values.js';
import { realPath } from '../stores/discover/found.js';
import { expandGlob, isGlob } from '../stores/discover/glob.js';
import type { SettingsFile } from '../stores/pulumi/settings-files.js';
import { claimOf } from '../stores/registry.js';

/** What stands in for the folder of a Pulumi program that is a function. */
export interface InlineProgram {
  readonly project: Fields;
  /** Absent where the workspace has no such file. Its secrets are encrypted. */
  readonly stackSettings?: Fields;
  /** The files that those two were read from. */
  readonly files?: readonly (SettingsFile | null)[];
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

/** A target that has variables or settings of its own, and the states that it gives them to. */
export class EnvOwner {
  readonly target: OpenTarget;
  readonly #cwd: string;
  readonly #prefix: string;
  readonly #place: string;
  readonly #names: readonly string[];
  #paths: Promise<string[]> | undefined;

  constructor(target: OpenTarget, cwd: string) {
    const { prefix, place, name } = partsOf(target.target, cwd);
    const listed = target.stacks ?? target.workspaces ?? 'all';
    this.target = target;
    this.#cwd = cwd;
    this.#prefix = prefix;
    this.#place = place;
    this.#names = name ? [name] : listed === 'all' ? [] : listed;
  }

  /** How closely it names a source: 0 for not at all. A stack's name counts most, then a longer path. */
  async closeness(source: string, cwd: string): Promise<number> {
    const { prefix, place, name = 'default' } = partsOf(source, cwd);
    const isNamed = this.#names.includes(name);
    if (prefix !== this.#prefix || (name !== '' && this.#names.length > 0 && !isNamed)) return 0;
    const length = await this.#matchedLength(place, cwd);
    if (length === 0) return 0;
    return (isNamed ? 2e6 : this.#names.length === 0 ? 1e6 : 0) + length * 2 + Number(!isGlob(this.#place));
  }

  async #matchedLength(place: string, cwd: string): Promise<number> {
    if (this.#prefix.endsWith('://')) {
      const [fixed = '', key] = this.#place.split('/{workspace}/');
      if (key !== undefined) {
        const [workspace] = place.slice(fixed.length + 1).split('/');
        const objects = [`${fixed.replace(/\/.*/s, '')}/${key}`, `${fixed}/${String(workspace)}/${key}`];
        return objects.includes(place) ? place.length : 0;
      }
      const isAbove = fixed.endsWith('/') || place[fixed.length] === '/';
      return place === fixed || (isAbove && place.startsWith(fixed)) ? fixed.length : 0;
    }
    const spellings = [resolve(cwd, place), realPath(cwd, place)];
    const takesInBelow = ['', 'terragrunt:'].includes(this.#prefix);
    const paths = await (this.#paths ??= this.#expand());
    const takesIn = (own: string): boolean =>
      spellings.some((path) => own === path || (takesInBelow && path.startsWith(join(own, sep))));
    return paths.find(takesIn)?.length ?? 0;
  }

  async #expand(): Promise<string[]> {
    const path = resolve(this.#cwd, this.#place);
    // The search for states reports what cannot be read.
    const walk = { signal: undefined, onUnreadable: () => undefined };
    const isPattern = !existsSync(path) && isGlob(this.#place);
    const matches = isPattern ? (await expandGlob(this.#place, this.#cwd, walk)).matches : [];
    return [path, ...matches].flatMap((own) => [own, realPath(this.#cwd, own)]);
  }
}

/** The owner that names a source most closely. Two that do so equally must agree, or one's state would go unread. */
export async function ownerOf(
  owners: readonly EnvOwner[],
  source: string,
  cwd: string,
): Promise<OpenTarget | undefined> {
  const scores = await Promise.all(owners.map((owner) => owner.closeness(source, cwd)));
  const best = Math.max(1, ...scores);
  const [first, ...others] = owners.filter((_, index) => scores[index] === best).map(({ target }) => target);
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

// A stack's configuration: Pulumi.STACK.yaml, over its ESC environments, over the defaults in Pulumi.yaml.
import { formatPosition } from '../../model/block.js';
import { unique } from '../../model/collections.js';
import {
  isNullish,
  memberAt,
  membersOf,
  orDefault,
  stringIn,
  untraced,
  type Traced,
  type Untraced,
} from './traced.js';
import { secretAt } from './yaml-values.js';

/** Pulumi.yaml gives a key its value outright, or declares the key with a `default` or a `value`. */
function defaultIn(entry: Traced): Traced {
  const members = membersOf(entry);
  const secret = members.get('secret');
  if (secret?.type === 'literal' && secret.value === true) return secretAt(entry.at);
  const isDeclaration = ['type', 'description'].some((key) => members.has(key));
  return (
    members.get('value') ?? members.get('default') ?? (isDeclaration ? memberAt(entry, 'default') : entry)
  );
}

/** An environment's objects are merged with the stack's, so any missing member may come from there. */
function withRest(value: Traced, rest: Untraced | undefined): Traced {
  if (!rest || value.type !== 'collection' || value.isList) return value;
  const members = new Map(Array.from(value.members, ([key, member]) => [key, withRest(member, rest)]));
  return { ...value, members, rest };
}

export class StackConfig {
  readonly project: string;
  readonly #own: Traced;
  readonly #defaults: Traced;
  /** Why a key that is missing from the stack's file cannot be traced. */
  readonly rest: Untraced | undefined;

  /** `stackFile` is an `undefined` literal where the stack has no file. */
  constructor(
    readonly stack: string,
    projectFile: Traced,
    stackFile: Traced,
  ) {
    this.project = stringIn(memberAt(projectFile, 'name'));
    this.#own = memberAt(stackFile, 'config');
    this.#defaults = membersOf(projectFile).get('configuration') ?? memberAt(projectFile, 'config');
    const environment = memberAt(stackFile, 'environment');
    const fromEsc = `may come from the ESC environment that ${formatPosition(environment.at)} names. Change it there.`;
    if (stackFile.type === 'untraced') this.rest = stackFile;
    else if (!isNullish(environment)) this.rest = untraced(environment.at, fromEsc);
  }

  /** Each key as `namespace:name`. */
  keys(): string[] {
    const written = [this.#own, this.#defaults].flatMap((config) => [...membersOf(config).keys()]);
    return unique(written.map((key) => this.#fullKey(key)));
  }

  /** A key without a namespace is the project's. */
  get(key: string): Traced {
    const full = this.#fullKey(key);
    const entryIn = (config: Traced): Traced | undefined =>
      [...membersOf(config)].find(([written]) => this.#fullKey(written) === full)?.[1];
    const [own, entry] = [entryIn(this.#own), entryIn(this.#defaults)];
    const fallback = entry && defaultIn(entry);
    if (fallback?.type === 'untraced') return own ? secretAt(own.at) : fallback;
    if (own) return withRest(fallback ? orDefault(own, fallback) : own, this.rest);
    if (this.rest) return this.rest;
    const { at } = this.#own;
    const home = this.#own.type === 'untraced' ? undefined : this.#own.home;
    const missing: Traced = {
      type: 'literal',
      value: undefined,
      isUnsetForStack: true,
      at,
      ...(home && { home: { file: home.file, path: [...home.path, full] } }),
    };
    return fallback && !isNullish(fallback) ? orDefault(missing, fallback) : missing;
  }

  #fullKey(key: string): string {
    return key.includes(':') ? key.replace(':config:', ':') : `${this.project}:${key}`;
  }
}

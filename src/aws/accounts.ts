import pLimit from 'p-limit';
import type { Access, AwsCredentialIdentityProvider, MfaCodeProvider } from '../model/access.js';
import { cached } from '../model/collections.js';
import type { Env } from '../model/env.js';
import { SchedfixError } from '../model/errors.js';
import type { Scope } from '../model/resource.js';
import type { Settings } from '../model/settings.js';
import { callAws } from './call.js';
import type { Login } from './client-config.js';
import { Connection } from './connection.js';
import { namesCredentials } from './credential-variables.js';
import type * as Identity from './identity.js';
import type { Caller } from './identity.js';
import { checkRegion } from './region.js';

/** Loaded on use, since it brings the SDK. */
const identity = (): Promise<typeof Identity> => import('./identity.js');

export interface AccessOptions {
  /** For resources whose state names no region. */
  readonly region?: string;
  readonly profile?: string;
  /** The role to assume in each resource's account. */
  readonly roleName?: string;
  /** In place of the SDK's credential chain. */
  readonly credentials?: AwsCredentialIdentityProvider;
  /** Credentials for one account, which win over every other way to reach it. */
  readonly credentialsFor?: (account: string) => AwsCredentialIdentityProvider | undefined;
  /** For a profile with `mfa_serial`. Calls that pass the same function share one session. */
  readonly mfaCode?: MfaCodeProvider;
}

/** Signing in may start a `credential_process`, or ask IAM Identity Center, whose rate limit all accounts share. */
const SIGN_INS_AT_ONCE = 8;

const PARTITIONS = {
  'cn-': 'aws-cn',
  'us-gov-': 'aws-us-gov',
  'eusc-': 'aws-eusc',
  'us-iso-': 'aws-iso',
  'us-isob-': 'aws-iso-b',
  'eu-isoe-': 'aws-iso-e',
  'us-isof-': 'aws-iso-f',
};

export function partitionOf(region: string): string {
  return Object.entries(PARTITIONS).find(([prefix]) => region.startsWith(prefix))?.[1] ?? 'aws';
}

/**
 * Remembers answers from STS, which hold in every region. A failure holds only in its own: that region may be
 * disabled, unreachable or in another partition, and must not cut off the others.
 */
function askOnce<V>(): (key: string | Login, region: string, ask: () => Promise<V>) => Promise<V> {
  const answers = new Map<string | Login, Map<string, Promise<V>>>();
  return (key, region, ask) => {
    const byRegion = cached(answers, key, () => new Map<string, Promise<V>>());
    const askHere = (): Promise<V> => cached(byRegion, region, ask);
    const [first] = byRegion.values();
    return first ? first.catch(askHere) : askHere();
  };
}

/** Gives each account its credentials, and no connection to an account that they do not belong to. */
export class Accounts {
  readonly #options: AccessOptions;
  readonly #settings: Settings;
  readonly #signal: AbortSignal | undefined;
  readonly #env: Env | undefined;
  readonly #logins = new Map<string | undefined, Promise<Login>>();
  readonly #callers = askOnce<Caller>();
  readonly #verified = askOnce<Login>();
  readonly #signIns = pLimit(SIGN_INS_AT_ONCE);
  readonly #connections = new Map<string, Promise<Connection>>();
  #defaultRegion: Promise<string | null> | undefined;

  constructor(options: AccessOptions, settings: Settings, signal?: AbortSignal, env?: Env) {
    // What one target says is more specific than what the whole call does.
    this.#options = namesCredentials(env)
      ? { ...options, profile: undefined, credentials: undefined }
      : options;
    this.#env = env;
    this.#settings = settings;
    this.#signal = signal;
  }

  async defaultRegion(): Promise<string | null> {
    const { region, profile } = this.#options;
    return (
      region ?? (this.#defaultRegion ??= identity().then((sdk) => sdk.configuredRegion(profile, this.#env)))
    );
  }

  /** The account of the user's own credentials. */
  async home(region: string): Promise<Caller> {
    return this.#callerOf(await this.#login(region), region);
  }

  connect(scope: Scope): Promise<Connection> {
    const owner = `${scope.partition} ${scope.account}`;
    return cached(this.#connections, `${owner} ${scope.region}`, async () => {
      const region = checkRegion(scope.region);
      const login = await this.#verified(owner, region, () => this.#signIns(() => this.#enter(scope)));
      const { clientConfig } = await import('./client-config.js');
      return new Connection(await clientConfig(region, login), this.#signal);
    });
  }

  /** For the state bucket, which often lives in an account of its own. */
  async stateAccess(): Promise<Login & { region: string }> {
    const { role, externalId, profile, region: named } = this.#settings.stateAccess ?? {};
    const region = named ?? (await this.defaultRegion()) ?? 'us-east-1';
    const login = await this.#login(region, profile);
    const { roleLogin } = await identity();
    return {
      ...(role === undefined
        ? login
        : await roleLogin(login, region, { RoleArn: role, ExternalId: externalId })),
      region,
    };
  }

  #login(region: string, profile?: string): Promise<Login> {
    const { credentials, profile: ownProfile, mfaCode } = this.#options;
    return cached(this.#logins, profile, async () =>
      credentials && profile === undefined
        ? { credentials, env: this.#env }
        : (await identity()).chainLogin(region, profile ?? ownProfile, mfaCode, this.#env),
    );
  }

  #callerOf(login: Login, region: string): Promise<Caller> {
    return this.#callers(login, region, async () => (await identity()).whoIs(login, region, this.#signal));
  }

  #accessTo(account: string): Access {
    return this.#settings.accounts?.[account] ?? { role: this.#options.roleName ?? this.#settings.roleName };
  }

  async #enter(scope: Scope): Promise<Login> {
    const { partition, account, region } = scope;
    const injected = this.#options.credentialsFor?.(account);
    const { profile, role, externalId }: Access = injected ? {} : this.#accessTo(account);
    const login = injected ? { credentials: injected, env: this.#env } : await this.#login(region, profile);
    if (role === undefined) {
      checkCaller(await this.#callerOf(login, region), scope);
      return login;
    }

    // A role's session is in the role's account, so its ARN is all the proof that is needed.
    const arn = role.startsWith('arn:') ? role : `arn:${partition}:iam::${account}:role/${role}`;
    const [, rolePartition = '', , , roleAccount = ''] = arn.split(':');
    checkCaller({ partition: rolePartition, account: roleAccount }, scope);
    const assumed = await (
      await identity()
    ).roleLogin(login, region, { RoleArn: arn, ExternalId: externalId });
    await callAws('sts:AssumeRole', () => assumed.credentials(), this.#signal);
    return assumed;
  }
}

function checkCaller(caller: Caller, scope: Scope): void {
  if (caller.account === scope.account && caller.partition === scope.partition) return;
  const name = ({ account, partition }: Caller): string =>
    caller.partition === scope.partition ? account : `${account} (${partition})`;
  throw new SchedfixError(
    'account-mismatch',
    `The credentials are for account ${name(caller)}, not ${name(scope)}. Use --profile or --role-name to reach it.`,
  );
}

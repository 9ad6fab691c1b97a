import { state as nodeVersionNotice } from '@aws-sdk/core/client';
import { parseKnownFiles } from '@smithy/core/config';
import { StandardRetryStrategy } from '@smithy/core/retry';
import type { AwsCredentialIdentityProvider } from '../model/access.js';
import { overProcessEnv, type Env } from '../model/env.js';
import { attemptsFor } from './failures.js';
import { openAgents, type Agents } from './network.js';
import { checkRegion } from './region.js';

// The SDK would print a notice about Node 20, and only the CLI prints.
nodeVersionNotice.warningEmitted = true;

export const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

const retryStrategy = new StandardRetryStrategy(1);
// A strategy stops retrying once its quota is spent, as a throttled fleet soon would. So each retry gets a new one.
retryStrategy.refreshRetryTokenForRetry = (token, failure) =>
  new StandardRetryStrategy({
    maxAttempts: attemptsFor(failure.error),
    baseDelay: 100,
  }).refreshRetryTokenForRetry(token, { ...failure, errorType: 'TRANSIENT' });

export interface Profile {
  /** Absent if nothing names one, and so the default profile applies. */
  readonly name?: string;
  /** Absent if neither of the AWS CLI's files has the profile. */
  readonly settings?: Readonly<Record<string, string | undefined>>;
}

export async function readProfile(chosen: string | undefined, env?: Env): Promise<Profile> {
  const { AWS_PROFILE, AWS_DEFAULT_PROFILE } = overProcessEnv(env);
  const name = chosen ?? [AWS_PROFILE, AWS_DEFAULT_PROFILE].find(Boolean);
  return { name, settings: (await parseKnownFiles(profileFiles(env)))[name ?? 'default'] };
}

/** The SDK looks only at `process.env`, so it is told where a target keeps its profiles. */
export function profileFiles(env: Env = {}): { filepath?: string; configFilepath?: string } {
  return { filepath: env.AWS_SHARED_CREDENTIALS_FILE, configFilepath: env.AWS_CONFIG_FILE };
}

/** How requests travel, whoever signs them and wherever they go. */
export interface Transport {
  readonly retryStrategy: StandardRetryStrategy;
  readonly disableClockSkewCorrection: true;
  readonly requestHandler: Agents & { connectionTimeout: number; socketTimeout: number };
  readonly endpoint?: string;
}

export async function openTransport({ settings }: Profile, env?: Env): Promise<Transport> {
  const timeout = Number(process.env.SCHEDFIX_AWS_TIMEOUT_MS) || 30_000;
  const agents = await openAgents([overProcessEnv(env).AWS_CA_BUNDLE, settings?.ca_bundle].find(Boolean));
  return {
    retryStrategy,
    // schedfix judges starts and ends by this machine's clock, so a wrong one must not be hidden.
    disableClockSkewCorrection: true,
    requestHandler: { ...agents, connectionTimeout: Math.min(timeout, 10_000), socketTimeout: timeout },
    ...(env?.AWS_ENDPOINT_URL && { endpoint: env.AWS_ENDPOINT_URL }),
  };
}

/** Credentials, with the profile whose endpoint and network settings go with them. */
export interface Login {
  readonly credentials: AwsCredentialIdentityProvider;
  readonly profile?: string;
  /** The variables of the target that it is for. */
  readonly env?: Env;
}

export interface ClientConfig extends Omit<Login, 'env'>, Transport {
  readonly region: string;
}

/** The settings of every SDK client. */
export async function clientConfig(
  region: string,
  { credentials, profile: chosen, env }: Login,
): Promise<ClientConfig> {
  const profile = await readProfile(chosen, env);
  return {
    ...(await openTransport(profile, env)),
    region: checkRegion(region),
    credentials,
    profile: profile.name,
  };
}

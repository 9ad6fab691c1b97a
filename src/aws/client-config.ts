import { state as nodeVersionNotice } from '@aws-sdk/core/client';
import { parseKnownFiles } from '@smithy/core/config';
import { StandardRetryStrategy } from '@smithy/core/retry';
import type { AwsCredentialIdentityProvider } from '../model/access.js';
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

export async function readProfile(chosen: string | undefined): Promise<Profile> {
  const name = chosen ?? [process.env.AWS_PROFILE, process.env.AWS_DEFAULT_PROFILE].find(Boolean);
  return { name, settings: (await parseKnownFiles({}))[name ?? 'default'] };
}

/** How requests travel, whoever signs them and wherever they go. */
export interface Transport {
  readonly retryStrategy: StandardRetryStrategy;
  readonly disableClockSkewCorrection: true;
  readonly requestHandler: Agents & { connectionTimeout: number; socketTimeout: number };
}

export async function openTransport({ settings }: Profile): Promise<Transport> {
  const timeout = Number(process.env.SCHEDFIX_AWS_TIMEOUT_MS) || 30_000;
  const agents = await openAgents([process.env.AWS_CA_BUNDLE, settings?.ca_bundle].find(Boolean));
  return {
    retryStrategy,
    // schedfix judges starts and ends by this machine's clock, so a wrong one must not be hidden.
    disableClockSkewCorrection: true,
    requestHandler: { ...agents, connectionTimeout: Math.min(timeout, 10_000), socketTimeout: timeout },
  };
}

/** Credentials, with the profile whose endpoint and network settings go with them. */
export interface Login {
  readonly credentials: AwsCredentialIdentityProvider;
  readonly profile?: string;
}

export interface ClientConfig extends Login, Transport {
  readonly region: string;
}

/** The settings of every SDK client. */
export async function clientConfig(
  region: string,
  { credentials, profile: chosen }: Login,
): Promise<ClientConfig> {
  const profile = await readProfile(chosen);
  return {
    ...(await openTransport(profile)),
    region: checkRegion(region),
    credentials,
    profile: profile.name,
  };
}

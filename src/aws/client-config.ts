import { state as nodeVersionNotice } from '@aws-sdk/core/client';
import { StandardRetryStrategy } from '@smithy/core/retry';
import { attemptsFor } from './call.js';
import type { Login } from './identity.js';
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

export interface ClientConfig extends Partial<Login> {
  readonly region: string;
  readonly retryStrategy: StandardRetryStrategy;
  readonly requestHandler: { connectionTimeout: number; socketTimeout: number };
}

/** The settings of every SDK client. */
export function clientConfig(region: string, login: Partial<Login>): ClientConfig {
  const timeout = Number(process.env.SCHEDFIX_AWS_TIMEOUT_MS) || 30_000;
  return {
    ...login,
    region: checkRegion(region),
    retryStrategy,
    requestHandler: { connectionTimeout: Math.min(timeout, 10_000), socketTimeout: timeout },
  };
}

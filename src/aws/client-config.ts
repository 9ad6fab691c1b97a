import type { AwsCredentialIdentityProvider } from '../model/access.js';
import { SchedfixError } from '../model/errors.js';

const REGION = /^[a-z]{2,4}(-[a-z]{2,12}){1,2}-\d{1,2}$/;

export interface ClientConfig {
  readonly region: string;
  readonly credentials?: AwsCredentialIdentityProvider;
  readonly profile?: string;
  readonly maxAttempts: number;
  readonly requestHandler: { connectionTimeout: number; socketTimeout: number };
}

/** A region from state becomes part of a host name that receives signed requests. */
export function checkRegion(region: string): string {
  if (REGION.test(region)) return region;
  throw new SchedfixError(
    'invalid-region',
    `${JSON.stringify(region)} is not an AWS region, so AWS was not asked. Correct it.`,
  );
}

/** The settings of every SDK client. Without `credentials`, the SDK's own chain finds them. */
export function clientConfig(
  region: string,
  credentials?: AwsCredentialIdentityProvider,
  profile?: string,
): ClientConfig {
  // The SDK would print a notice about Node 20, and only the CLI prints.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const timeout = Number(process.env.SCHEDFIX_AWS_TIMEOUT_MS) || 30_000;
  return {
    region: checkRegion(region),
    credentials,
    profile,
    // `callAws` retries. The SDK's own retries miss AWS's contention errors and give up on a drained quota.
    maxAttempts: 1,
    requestHandler: { connectionTimeout: Math.min(timeout, 10_000), socketTimeout: timeout },
  };
}

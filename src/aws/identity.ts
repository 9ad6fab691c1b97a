import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { fromTemporaryCredentials } from '@aws-sdk/credential-providers';
import type { AwsCredentialIdentityProvider } from '../model/access.js';
import { messageOf, SchedfixError } from '../model/errors.js';
import { callAws } from './call.js';
import { clientConfig, SILENT } from './client-config.js';

/** Credentials, with the profile whose endpoint settings go with them. */
export interface Login {
  readonly credentials: AwsCredentialIdentityProvider;
  readonly profile?: string;
}

export interface Caller {
  readonly partition: string;
  readonly account: string;
}

/** The SDK's whole credential chain. */
export function chainLogin(region: string, profile: string | undefined): Login {
  const { config } = new STSClient({ ...clientConfig(region, { profile }), logger: SILENT });
  const explain = (cause: unknown): never => {
    // The SDK gives up on a mistyped profile with words that do not mention it.
    if (profile === undefined || !messageOf(cause).includes('from any providers')) throw cause;
    throw new SchedfixError(
      'no-credentials',
      `The profile "${profile}" does not exist, or has no credentials. Check it with "aws configure list-profiles".`,
      { cause },
    );
  };
  return { credentials: () => config.credentials().catch(explain), profile };
}

/** The region that the AWS CLI would use. */
export async function configuredRegion(profile: string | undefined): Promise<string | null> {
  const fromEnvironment = [process.env.AWS_REGION, process.env.AWS_DEFAULT_REGION].find(Boolean);
  if (fromEnvironment) return fromEnvironment;
  return new STSClient({ profile }).config.region().catch(() => null);
}

export async function whoIs(login: Login, region: string, signal?: AbortSignal): Promise<Caller> {
  const client = new STSClient(clientConfig(region, login));
  const { Account = '', Arn = '' } = await callAws(
    'sts:GetCallerIdentity',
    (options) => client.send(new GetCallerIdentityCommand(), options),
    signal,
  );
  return { account: Account, partition: Arn.split(':')[1] ?? 'aws' };
}

/** A role's credentials, fetched on first use and again shortly before they expire. */
export function roleLogin(
  base: Login,
  region: string,
  role: { arn: string; externalId?: string },
  signal?: AbortSignal,
): Login {
  const assume = fromTemporaryCredentials({
    params: { RoleArn: role.arn, RoleSessionName: 'schedfix', ExternalId: role.externalId },
    clientConfig: clientConfig(region, base),
    logger: SILENT,
  });
  const explain = (cause: unknown): never => {
    if (!(cause instanceof SchedfixError) || cause.code !== 'access-denied') throw cause;
    const message = `AWS denied sts:AssumeRole on ${role.arn}. Check that the role exists and trusts you.`;
    throw new SchedfixError('access-denied', message, { cause });
  };
  return { ...base, credentials: () => callAws('sts:AssumeRole', () => assume(), signal).catch(explain) };
}

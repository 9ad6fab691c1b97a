import type { STSClient } from '@aws-sdk/client-sts';
import type { AwsCredentialIdentityProvider, AwsCredentials } from '../model/access.js';
import { messageOf, SchedfixError } from '../model/errors.js';
import { MINUTE } from '../model/instant.js';
import { callAws } from './call.js';
import { clientConfig } from './client-config.js';

/** Credentials, with the profile whose endpoint settings go with them. */
export interface Login {
  readonly credentials: AwsCredentialIdentityProvider;
  readonly profile?: string;
}

export interface Caller {
  readonly partition: string;
  readonly account: string;
}

const SILENT = { debug() {}, info() {}, warn() {}, error() {} };

async function stsClient(region: string, { credentials, profile }: Partial<Login>): Promise<STSClient> {
  const config = clientConfig(region, credentials, profile);
  const { STSClient } = await import('./sts.js');
  return new STSClient({ ...config, logger: SILENT });
}

/** The SDK's whole credential chain. */
export async function chainLogin(region: string, profile: string | undefined): Promise<Login> {
  const { config } = await stsClient(region, { profile });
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
  const config = { ...clientConfig('us-east-1', undefined, profile), region: undefined };
  const { STSClient } = await import('./sts.js');
  return new STSClient(config).config.region().catch(() => null);
}

export async function whoIs(login: Login, region: string, signal?: AbortSignal): Promise<Caller> {
  const client = await stsClient(region, login);
  const { GetCallerIdentityCommand } = await import('./sts.js');
  const { Account = '', Arn = '' } = await callAws(
    'sts:GetCallerIdentity',
    () => client.send(new GetCallerIdentityCommand(), { abortSignal: signal }),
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
  const assume = async (): Promise<AwsCredentials> => {
    const client = await stsClient(region, base);
    const { AssumeRoleCommand } = await import('./sts.js');
    const input = { RoleArn: role.arn, RoleSessionName: 'schedfix', ExternalId: role.externalId };
    try {
      const { Credentials: given } = await callAws(
        'sts:AssumeRole',
        () => client.send(new AssumeRoleCommand(input), { abortSignal: signal }),
        signal,
      );
      const { AccessKeyId = '', SecretAccessKey = '', SessionToken, Expiration } = given ?? {};
      return {
        accessKeyId: AccessKeyId,
        secretAccessKey: SecretAccessKey,
        sessionToken: SessionToken,
        expiration: Expiration,
      };
    } catch (cause) {
      if (!(cause instanceof SchedfixError) || cause.code !== 'access-denied') throw cause;
      const message = `AWS denied sts:AssumeRole on ${role.arn}. Check that the role exists and trusts you.`;
      throw new SchedfixError('access-denied', message, { cause });
    }
  };

  let session: Promise<AwsCredentials> | undefined;
  const credentials = async (): Promise<AwsCredentials> => {
    const used = (session ??= assume());
    const given = await used;
    const isExpiring = given.expiration !== undefined && given.expiration.getTime() - Date.now() < 5 * MINUTE;
    // A renewal that fails leaves the old session, so that the next call tries again.
    if (isExpiring && session === used) session = assume().catch(() => given);
    return session;
  };
  return { credentials, profile: base.profile };
}

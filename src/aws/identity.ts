import { GetCallerIdentityCommand, STSClient, type AssumeRoleRequest } from '@aws-sdk/client-sts';
import {
  fromEnv,
  fromIni,
  fromNodeProviderChain,
  fromTemporaryCredentials,
  fromTokenFile,
} from '@aws-sdk/credential-providers';
import type { AwsCredentialIdentityProvider, MfaCodeProvider } from '../model/access.js';
import { cached } from '../model/collections.js';
import { overProcessEnv, type Env } from '../model/env.js';
import { messageOf, SchedfixError } from '../model/errors.js';
import { callAws } from './call.js';
import {
  clientConfig,
  openTransport,
  profileFiles,
  readProfile,
  SILENT,
  type Login,
  type Profile,
} from './client-config.js';
import { namesCredentials } from './credential-variables.js';

export interface Caller {
  readonly partition: string;
  readonly account: string;
}

interface TokenFile {
  readonly webIdentityTokenFile: string;
  readonly roleArn: string;
}

/** A role's credentials, fetched on first use and again shortly before they expire. */
export async function roleLogin(
  base: Login,
  region: string,
  role: Partial<AssumeRoleRequest> & { RoleArn: string },
  mfaCodeProvider?: MfaCodeProvider,
): Promise<Login> {
  const assume = fromTemporaryCredentials({
    params: { RoleSessionName: 'schedfix', ...role },
    clientConfig: await clientConfig(region, base),
    mfaCodeProvider,
    logger: SILENT,
  });
  const explain = (error: unknown): never => {
    const isOwnDenial =
      error instanceof SchedfixError &&
      error.code === 'access-denied' &&
      !(error.cause instanceof SchedfixError);
    if (!isOwnDenial) throw error;
    const said = messageOf(error.cause).trim();
    const why = /MultiFactor|explicit deny/.test(said) ? said : 'Check that the role exists and trusts you.';
    throw new SchedfixError('access-denied', `AWS denied sts:AssumeRole on ${role.RoleArn}. ${why}`, {
      cause: error,
    });
  };
  return { ...base, credentials: () => callAws('sts:AssumeRole', () => assume()).catch(explain) };
}

function refuseMfa(serial: string): never {
  throw new SchedfixError(
    'no-credentials',
    `The profile needs a code from the MFA device ${serial}. Pass the option mfaCode.`,
  );
}

/** A profile's credentials, or else those of the container or instance. */
async function profileCredentials(
  region: string,
  profile: Profile,
  { mfaCode, tokenFile, env }: { mfaCode: MfaCodeProvider; tokenFile?: TokenFile; env?: Env },
): Promise<AwsCredentialIdentityProvider> {
  const { name, settings } = profile;
  const noSuchProfile = (cause?: unknown): SchedfixError =>
    new SchedfixError(
      'no-credentials',
      `The profile "${String(name)}" does not exist, or has no credentials. Check it with "aws configure list-profiles".`,
      { cause },
    );
  // The SDK would go on to the machine's own role.
  if (!settings && name !== undefined && name !== 'default') throw noSuchProfile();

  // The chain would take the process's own keys before a target's default profile.
  const isTargetsProfile = settings !== undefined && namesCredentials(env);
  const withoutRole = tokenFile ? fromTokenFile : isTargetsProfile ? fromIni : fromNodeProviderChain;
  const provider = (settings?.role_arn ? fromIni : withoutRole)({
    profile: name,
    ...profileFiles(env),
    ...tokenFile,
    logger: SILENT,
    // No region here, since it would replace a profile's sso_region.
    clientConfig: await openTransport(profile, env),
    // The SDK asks before it knows that the source profile works, and crashes the process if that fails meanwhile.
    // So it gets an empty code here, and the user is asked later, in `roleAssumer`.
    mfaCodeProvider: () => Promise.resolve(''),
    async roleAssumer(source, role) {
      const base = { credentials: () => Promise.resolve(source), profile: name, env };
      return (await roleLogin(base, settings?.region ?? region, role, mfaCode)).credentials();
    },
  });
  const callerClientConfig = { region: () => Promise.resolve(region), profile: name };
  return () =>
    provider({ callerClientConfig }).catch((cause: unknown) => {
      throw name !== undefined && messageOf(cause).includes('from any providers')
        ? noSuchProfile(cause)
        : cause;
    });
}

/** An MFA code works only once, so calls of the library that share the callback share its sessions. */
const sessions = new WeakMap<MfaCodeProvider, Map<string, Promise<AwsCredentialIdentityProvider>>>();

/** Finds credentials in the AWS CLI's order. The SDK's own differs: it puts any profile ahead of the environment. */
export async function chainLogin(
  region: string,
  chosen: string | undefined,
  mfaCode?: MfaCodeProvider,
  env?: Env,
): Promise<Login> {
  const variables = chosen === undefined ? overProcessEnv(env) : {};
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = variables;
  if (accessKeyId && secretAccessKey) {
    const keys = { accessKeyId, secretAccessKey, sessionToken: variables.AWS_SESSION_TOKEN };
    return { credentials: namesCredentials(env) ? () => Promise.resolve(keys) : fromEnv(), env };
  }

  const profile = await readProfile(chosen, env);
  const { AWS_WEB_IDENTITY_TOKEN_FILE: webIdentityTokenFile, AWS_ROLE_ARN: roleArn } = variables;
  const tokenFile = webIdentityTokenFile && roleArn ? { webIdentityTokenFile, roleArn } : undefined;
  if (namesCredentials(env) && !tokenFile && !profile.settings && profile.name === undefined)
    throw new SchedfixError(
      'no-credentials',
      "The target's env names AWS credentials, but they are incomplete. Give it both keys, a profile, or a token file with its role.",
    );
  const open = (): Promise<AwsCredentialIdentityProvider> =>
    profileCredentials(region, profile, { mfaCode: mfaCode ?? refuseMfa, tokenFile, env });
  if (!mfaCode || !profile.settings?.role_arn) return { credentials: await open(), profile: chosen, env };
  const byProfile = sessions.get(mfaCode) ?? new Map<string, Promise<AwsCredentialIdentityProvider>>();
  sessions.set(mfaCode, byProfile);
  return { credentials: await cached(byProfile, JSON.stringify(profile), open), profile: chosen, env };
}

/** The region that the AWS CLI would use. */
export async function configuredRegion(chosen: string | undefined, env?: Env): Promise<string | null> {
  const { AWS_REGION, AWS_DEFAULT_REGION } = overProcessEnv(env);
  const fromEnvironment = [AWS_REGION, AWS_DEFAULT_REGION].find(Boolean);
  if (fromEnvironment) return fromEnvironment;
  const { name, settings } = await readProfile(chosen, env);
  return settings?.region ?? new STSClient({ profile: name }).config.region().catch(() => null);
}

export async function whoIs(login: Login, region: string, signal?: AbortSignal): Promise<Caller> {
  const client = new STSClient(await clientConfig(region, login));
  const { Account = '', Arn = '' } = await callAws(
    'sts:GetCallerIdentity',
    (options) => client.send(new GetCallerIdentityCommand(), options),
    signal,
  );
  return { account: Account, partition: Arn.split(':')[1] ?? 'aws' };
}

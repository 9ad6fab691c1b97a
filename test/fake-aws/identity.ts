export const DEFAULT_ACCOUNT = '123456789012';
export const DEFAULT_REGION = 'us-east-1';

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
}

export function credentialsFor(account = DEFAULT_ACCOUNT): Credentials {
  return { accessKeyId: `AKIA${account}`, secretAccessKey: 'fake' };
}

export function accountOf(accessKeyId: string): string {
  return /\d{12}/.exec(accessKeyId)?.[0] ?? DEFAULT_ACCOUNT;
}

export function partitionOf(region: string): string {
  if (region.startsWith('cn-')) return 'aws-cn';
  return region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

export interface AwsCredentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly expiration?: Date;
}

/** The shape of the AWS SDK's credential providers. */
export type AwsCredentialIdentityProvider = () => Promise<AwsCredentials>;

/** Gives the current code of the MFA device with this serial number or ARN. */
export type MfaCodeProvider = (serial: string) => Promise<string>;

/** How to reach one account: a profile, a role, or a role assumed from a profile. */
export interface Access {
  readonly profile?: string;
  /** A role's name, or its ARN. */
  readonly role?: string;
  readonly externalId?: string;
}

/** Such as `s3:GetObject`. A test compares the calls that are made with the policies that `iamPolicy` gives. */
export type IamAction = `${string}:${string}`;

// The part of the STS client that is loaded on use. The bundle splits cleanly only at a module of ours.
export { AssumeRoleCommand, GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';

import { AwsError, type Operations } from '../call.js';

interface AssumeRoleInput {
  RoleArn: string;
  RoleSessionName: string;
  DurationSeconds?: number;
}

export const sts: Operations = {
  GetCallerIdentity: (_, { call }) => ({ Account: call.account, Arn: call.caller, UserId: 'AIDAFAKE' }),

  AssumeRole({ RoleArn, RoleSessionName, DurationSeconds = 3600 }: AssumeRoleInput, { call, world }) {
    const [, partition, account, role] =
      /^arn:([\w-]+):iam::(\d{12}):role\/(?:.*\/)?(.+)$/.exec(RoleArn) ?? [];
    if (!role) throw new AwsError('ValidationError', `${RoleArn} is invalid`);
    if (!/^[\w+=,.@-]{2,64}$/.test(RoleSessionName))
      throw new AwsError('ValidationError', `Value '${RoleSessionName}' at 'roleSessionName' is invalid`);
    if (!call.caller.startsWith(`arn:${partition}:`)) {
      const message = `User: ${call.caller} is not authorized to perform: sts:AssumeRole on resource: ${RoleArn}`;
      throw new AwsError('AccessDenied', message, 403);
    }
    const AccessKeyId = `ASIA${account}S${world.sessions.size}`;
    const Arn = `arn:${partition}:sts::${account}:assumed-role/${role}/${RoleSessionName}`;
    world.sessions.set(AccessKeyId, Arn);
    // Real time, because the client judges expiry by its own clock.
    const Expiration = new Date(Date.now() + DurationSeconds * 1000);
    return {
      Credentials: { AccessKeyId, SecretAccessKey: 'fake', SessionToken: 'fake', Expiration },
      AssumedRoleUser: { Arn, AssumedRoleId: `AROAFAKE:${RoleSessionName}` },
    };
  },
};

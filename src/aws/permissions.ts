/** Every IAM action that schedfix can need, by purpose. `callAws` accepts no other. */
export const PERMISSIONS = {
  scan: {
    ReadSchedules: [
      'application-autoscaling:DescribeScalableTargets',
      'application-autoscaling:DescribeScheduledActions',
      'autoscaling:DescribeAutoScalingGroups',
      'autoscaling:DescribeScheduledActions',
      'ecs:DescribeServices',
    ],
    ReadScalingHistory: [
      'application-autoscaling:DescribeScalingActivities',
      'autoscaling:DescribeScalingActivities',
    ],
    ReadStateInS3: ['s3:GetObject', 's3:ListBucket'],
    ReadEarlierStatesInS3: ['s3:GetObjectVersion', 's3:ListBucketVersions'],
    ReachOtherAccounts: ['sts:AssumeRole'],
  },
  repair: {
    WriteSchedules: [
      'application-autoscaling:PutScheduledAction',
      'autoscaling:PutScheduledUpdateGroupAction',
      'ecs:UpdateService',
    ],
    WriteStateInS3: [
      's3:DeleteObject',
      's3:GetObjectAcl',
      's3:GetObjectTagging',
      's3:PutObject',
      's3:PutObjectAcl',
      's3:PutObjectTagging',
    ],
    LockStateInDynamoDB: ['dynamodb:DeleteItem', 'dynamodb:GetItem', 'dynamodb:PutItem'],
  },
} as const;

type ActionsIn<Statements> = Statements extends Record<string, readonly (infer Action)[]> ? Action : never;

/** `sts:GetCallerIdentity` is in no policy, since AWS allows it to everyone. */
export type IamAction = ActionsIn<(typeof PERMISSIONS)['scan' | 'repair']> | 'sts:GetCallerIdentity';

/** A repair scans first, so its policy holds the other. */
export function policyFor(purpose: keyof typeof PERMISSIONS): object {
  const statements = purpose === 'scan' ? PERMISSIONS.scan : { ...PERMISSIONS.scan, ...PERMISSIONS.repair };
  return {
    Version: '2012-10-17',
    Statement: Object.entries<readonly string[]>(statements).map(([Sid, Action]) => ({
      Sid,
      Effect: 'Allow',
      Action,
      Resource: '*',
    })),
  };
}

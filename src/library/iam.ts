import { LIVE_KINDS, liveSpec } from '../kinds/index.js';

function ofEveryKind(purpose: 'read' | 'history' | 'write'): string[] {
  return LIVE_KINDS.flatMap((kind) => liveSpec(kind).permissions[purpose]).sort();
}

/** Every IAM action that schedfix can need, by purpose. AWS allows `sts:GetCallerIdentity` to everyone. */
const PERMISSIONS = {
  scan: {
    ReadSchedules: ofEveryKind('read'),
    ReadScalingHistory: ofEveryKind('history'),
    ReadStateInS3: ['s3:GetObject', 's3:ListBucket'],
    ReadEarlierStatesInS3: ['s3:GetObjectVersion', 's3:ListBucketVersions'],
    ReadDataFolderInS3: ['s3:GetObject', 's3:ListBucket'],
    ReachOtherAccounts: ['sts:AssumeRole'],
  },
  repair: {
    WriteSchedules: ofEveryKind('write'),
    WriteStateInS3: [
      's3:DeleteObject',
      's3:GetObjectAcl',
      's3:GetObjectTagging',
      's3:PutObject',
      's3:PutObjectAcl',
      's3:PutObjectTagging',
    ],
    LockStateInDynamoDB: ['dynamodb:DeleteItem', 'dynamodb:GetItem', 'dynamodb:PutItem'],
    WriteDataFolderInS3: ['s3:PutObject', 's3:PutObjectAcl'],
  },
};

/** A repair scans first, so its policy holds the other. */
export function iamPolicy(purpose: 'scan' | 'repair'): object {
  const statements = purpose === 'scan' ? PERMISSIONS.scan : { ...PERMISSIONS.scan, ...PERMISSIONS.repair };
  return {
    Version: '2012-10-17',
    Statement: Object.entries(statements).map(([Sid, Action]) => ({
      Sid,
      Effect: 'Allow',
      Action,
      Resource: '*',
    })),
  };
}

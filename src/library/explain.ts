// What schedfix says of itself: its version, its rules and the permissions that it needs.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { LIVE_KINDS, liveSpec } from '../kinds/index.js';
import type { AnyLiveSpec } from '../kinds/kind.js';
import type { RuleId, Severity } from '../model/finding.js';
import { RULES } from '../rules/index.js';
import { toRuleId } from '../scan/options.js';

export { ianaRelease } from '../schedule/iana.js';

const require = createRequire(import.meta.url);

export interface RuleSummary {
  readonly id: RuleId;
  readonly severity: Severity;
  readonly title: string;
}

export function packageVersion(): string {
  return (require('schedfix/package.json') as { version: string }).version;
}

export function listRules(): RuleSummary[] {
  return RULES.map(({ id, severity, title }) => ({ id, severity, title }));
}

/** A rule's page, in Markdown, from the docs that ship with the package. */
export function explainRule(name: string): { id: RuleId; page: string } {
  const id = toRuleId(name);
  return { id, page: readFileSync(require.resolve(`#docs/rules/${id}.md`), 'utf8') };
}

type PermissionGroup = keyof AnyLiveSpec['permissions'];

/** The permissions of the scaling services, which share their statements. */
function ofEveryKind(purpose: PermissionGroup): string[] {
  return LIVE_KINDS.map(liveSpec)
    .flatMap(({ statement, permissions }) => (statement ? [] : permissions[purpose]))
    .sort();
}

function allowing(Sid: string, Action: readonly string[], condition?: object): object {
  return { Sid, Effect: 'Allow', Action, Resource: '*', ...condition };
}

/** The statements of a kind that has its own. A team that does not use the kind can leave them out. */
function ownStatements({ statement, permissions, passesRoleTo }: AnyLiveSpec, mayWrite: boolean): object[] {
  if (!statement) return [];
  const verbs: [string, PermissionGroup][] = mayWrite
    ? [
        ['Read', 'read'],
        ['Write', 'write'],
        ['DeleteAndRestore', 'delete'],
      ]
    : [['Read', 'read']];
  const passing = { Condition: { StringEquals: { 'iam:PassedToService': passesRoleTo } } };
  return [
    ...verbs.flatMap(([verb, purpose]) =>
      permissions[purpose].length > 0 ? allowing(verb + statement, permissions[purpose]) : [],
    ),
    ...(mayWrite && passesRoleTo ? [allowing(`PassRolesTo${statement}`, ['iam:PassRole'], passing)] : []),
  ];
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
    DeleteSchedules: ofEveryKind('delete'),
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

/** A repair scans first, so its policy includes the scan's. */
export function iamPolicy(purpose: 'scan' | 'repair'): object {
  const statements = purpose === 'scan' ? PERMISSIONS.scan : { ...PERMISSIONS.scan, ...PERMISSIONS.repair };
  return {
    Version: '2012-10-17',
    Statement: [
      ...Object.entries(statements).map(([Sid, Action]) => allowing(Sid, Action)),
      ...LIVE_KINDS.flatMap((kind) => ownStatements(liveSpec(kind), purpose === 'repair')),
    ],
  };
}

import type { BucketSettings, Grant, StoredObject } from '../buckets.js';
import { AwsError } from '../call.js';
import type { S3Input } from '../wire/rest-s3.js';

const GROUPS = 'http://acs.amazonaws.com/groups/global';

const toAccount = (account: string, permission: string): Grant => ({
  type: 'CanonicalUser',
  grantee: `id-${account}`,
  permission,
});

function cannedGrant(
  acl: string | null,
  { owner, bucketOwner }: { owner: string; bucketOwner: string },
): Grant | undefined {
  if (acl === 'public-read') return { type: 'Group', grantee: `${GROUPS}/AllUsers`, permission: 'READ' };
  if (acl === 'authenticated-read')
    return { type: 'Group', grantee: `${GROUPS}/AuthenticatedUsers`, permission: 'READ' };
  if (owner === bucketOwner || !acl?.startsWith('bucket-owner-')) return undefined;
  return toAccount(bucketOwner, acl === 'bucket-owner-read' ? 'READ' : 'FULL_CONTROL');
}

/** Reads `x-amz-grant-read: id="a", uri="b"` and its like. */
function grantsIn(headers: Record<string, string>): Grant[] {
  return Object.entries(headers)
    .filter(([name]) => name.startsWith('x-amz-grant-'))
    .flatMap(([name, value]) =>
      [...value.matchAll(/(id|uri)="?([^",]+)/g)].map(([, kind, grantee = '']): Grant => {
        const permission = name.slice('x-amz-grant-'.length).toUpperCase().replace('-', '_');
        return { type: kind === 'id' ? 'CanonicalUser' : 'Group', grantee, permission };
      }),
    );
}

/** The ACL that a request asks for, if its bucket takes it. */
export function aclIn(
  { ACL, headers }: S3Input,
  { ownership }: BucketSettings,
): Pick<StoredObject, 'acl' | 'grants'> {
  const grants = grantsIn(headers);
  if (ACL && grants.length > 0)
    throw new AwsError('InvalidRequest', 'Specifying both Canned ACLs and Header Grants is not allowed');
  const isForOthers = grants.length > 0 || (ACL && !/^(private|bucket-owner-full-control)$/.test(ACL));
  if (ownership === 'BucketOwnerEnforced' && isForOthers)
    throw new AwsError('AccessControlListNotSupported', 'The bucket does not allow ACLs');
  return { acl: ACL ?? null, grants };
}

export function accessControlPolicy(
  { owner, acl, grants }: Pick<StoredObject, 'owner' | 'acl' | 'grants'>,
  bucketOwner: string,
): object {
  const canned = [toAccount(owner, 'FULL_CONTROL'), cannedGrant(acl, { owner, bucketOwner }) ?? []].flat();
  const all = grants.length > 0 ? grants : canned;
  const Grant = all.map(({ type, grantee, permission }) => ({
    [`Grantee xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="${type}"`]: {
      [type === 'Group' ? 'URI' : 'ID']: grantee,
    },
    Permission: permission,
  }));
  return { Owner: { ID: `id-${owner}` }, AccessControlList: { Grant } };
}

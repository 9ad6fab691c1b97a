import type { Grant, StoredObject } from '../buckets.js';

const OWNER = 'object-owner';
const GROUPS = 'http://acs.amazonaws.com/groups/global';

const CANNED: Record<string, Grant[]> = {
  'public-read': [{ type: 'Group', grantee: `${GROUPS}/AllUsers`, permission: 'READ' }],
  'authenticated-read': [{ type: 'Group', grantee: `${GROUPS}/AuthenticatedUsers`, permission: 'READ' }],
  'bucket-owner-read': [{ type: 'CanonicalUser', grantee: 'bucket-owner', permission: 'READ' }],
  'bucket-owner-full-control': [
    { type: 'CanonicalUser', grantee: 'bucket-owner', permission: 'FULL_CONTROL' },
  ],
};

/** Reads `x-amz-grant-read: id="a", uri="b"` and its like. */
export function grantsIn(headers: Record<string, string>): Grant[] {
  return Object.entries(headers)
    .filter(([name]) => name.startsWith('x-amz-grant-'))
    .flatMap(([name, value]) =>
      [...value.matchAll(/(id|uri)="?([^",]+)/g)].map(([, kind, grantee = '']): Grant => {
        const permission = name.slice('x-amz-grant-'.length).toUpperCase().replace('-', '_');
        return { type: kind === 'id' ? 'CanonicalUser' : 'Group', grantee, permission };
      }),
    );
}

export function accessControlPolicy({ acl, grants }: Pick<StoredObject, 'acl' | 'grants'>): object {
  const owner: Grant = { type: 'CanonicalUser', grantee: OWNER, permission: 'FULL_CONTROL' };
  const all = grants.length > 0 ? grants : [owner, ...(CANNED[acl ?? ''] ?? [])];
  const Grant = all.map(({ type, grantee, permission }) => ({
    [`Grantee xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="${type}"`]: {
      [type === 'Group' ? 'URI' : 'ID']: grantee,
    },
    Permission: permission,
  }));
  return { Owner: { ID: OWNER }, AccessControlList: { Grant } };
}

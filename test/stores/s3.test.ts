import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { openStore } from '../../src/stores/open.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { fixture } from '../support/files.js';
import { coded, contextIn, hold, request, rewrite, storeContract, statesOf } from './contract.js';
import { CHECKPOINT, pulumiEdits, TERRAFORM_STATE, terraformEdits } from './states.js';

const KEY = 'app/terraform.tfstate';
const [LOCK_ID, DIGEST_ID] = [`states/${KEY}`, `states/${KEY}-md5`];
const THEIR_LOCK = readFileSync(fixture('terraform/s3-backend-terraform/state.tflock'), 'utf8');
const THEIR_ID = JSON.parse(THEIR_LOCK).ID;
const NEW = Buffer.from('new');
const md5 = (bytes) => createHash('md5').update(bytes).digest('hex');

async function inS3({ key = KEY, bytes = TERRAFORM_STATE, bucket = {}, attributes = {}, ...settings } = {}) {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  aws.s3.createBucket('states', bucket);
  aws.dynamodb.createTable('locks');
  const rival = (next) => {
    aws.s3.put('states', key, next, attributes);
    if (settings.lockTable) aws.dynamodb.put('locks', { LockID: `states/${key}-md5`, Digest: md5(next) });
  };
  rival(bytes);
  const [location, context] = [{ type: 's3', bucket: 'states', key, ...settings } as const, contextIn('/')];
  const footprint = () => ({
    ...Object.fromEntries(aws.s3.keys('states').map((name) => [name, aws.s3.text('states', name)])),
    ...Object.fromEntries(aws.dynamodb.all('locks').map((item) => [item.LockID, item.Digest ?? item.Info])),
  });
  return { aws, location, context, store: openStore(location, context), rival, footprint };
}

const withTable = (more = {}) => inS3({ lockTable: 'locks', ...more });
const settledAs = (bytes) => ({ [KEY]: bytes.toString(), [DIGEST_ID]: md5(bytes) });
const about = (operation, name) => ({
  operation,
  when: (call) => JSON.stringify(call.input).includes(`${name}"`),
});

afterEach(() => vi.unstubAllEnvs());

storeContract('S3 without a lock table', async () => ({
  ...(await inS3({ lockTable: false })),
  ...terraformEdits,
}));
storeContract('S3 with a lock table', async () => ({ ...(await withTable()), ...terraformEdits }));
storeContract('a Pulumi backend on S3', async () => ({
  ...(await inS3({ key: 'team/.pulumi/stacks/shop/dev.json', bytes: CHECKPOINT })),
  ...pulumiEdits,
}));

describe('writing to S3', () => {
  it('needs to be told whether there is a lock table', async () => {
    const { aws, store } = await inS3();
    await expect(store.lock(request())).rejects.toMatchObject(
      coded('lock-table-required', '--no-lock-table'),
    );
    expect(aws.calls).toEqual([]);
  });

  it('locks S3 then DynamoDB, writes the object then its digest, and unlocks in reverse', async () => {
    const { aws, store, footprint } = await withTable();
    await rewrite(store, () => NEW);
    expect(
      aws
        .writes()
        .map(({ operation }) => operation)
        .join(' '),
    ).toBe('PutObject PutItem PutObject PutItem DeleteItem DeleteObject');
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it('keeps encryption, tags, grants, content type and metadata, and encrypts the lock alike', async () => {
    const encryption = { encryption: 'aws:kms', kmsKeyId: 'arn:aws:kms:us-east-1:123456789012:key/k' };
    const kept = {
      ...encryption,
      contentType: 'application/json',
      tags: { 'cost centre': 'a&b=é+' },
      metadata: { by: 'ci' },
    };
    const { aws, store } = await withTable({ attributes: { ...kept, acl: 'public-read' } });
    const locked = await hold(store);
    expect(aws.s3.get('states', `${KEY}.tflock`)).toMatchObject(encryption);
    await locked.read();
    await locked.replace(NEW);
    expect(aws.s3.get('states', KEY)).toMatchObject(kept);
    expect(JSON.stringify(aws.s3.get('states', KEY).grants)).toContain('AllUsers');
  });

  describe("in another account's bucket", () => {
    const owner = '999999999999';
    const owners = (aws) => aws.s3.keys('states').map((key) => aws.s3.get('states', key).owner);

    it.each([
      ['BucketOwnerPreferred', { lockTable: false }],
      ['BucketOwnerPreferred', { key: '.pulumi/stacks/shop/dev.json' }],
      ['BucketOwnerEnforced', { lockTable: false }],
    ])('leaves the state and its lock to the owner under %s, with %j', async (ownership, settings) => {
      const { aws, store } = await inS3({ bucket: { owner, ownership }, ...settings });
      const locked = await hold(store);
      await locked.read();
      await locked.replace(NEW);
      expect(owners(aws)).toEqual([owner, owner]);
    });

    it('keeps both the owner and the grants of a shared state, write after write', async () => {
      const attributes = { acl: 'authenticated-read', encryption: 'aws:kms', tags: { team: 'shop' } };
      const { aws, store, footprint } = await withTable({
        bucket: { owner, ownership: 'BucketOwnerPreferred' },
        attributes,
      });
      const locked = await store.lock(request());
      await locked.read();
      await locked.replace(Buffer.from('first'));
      await locked.replace(NEW);
      await locked.release();
      expect(footprint()).toEqual(settledAs(NEW));
      expect(aws.s3.get('states', KEY)).toMatchObject({
        owner,
        tags: { team: 'shop' },
        grants: [
          { grantee: `id-${owner}`, permission: 'FULL_CONTROL' },
          { grantee: expect.stringContaining('AuthenticatedUsers'), permission: 'READ' },
        ],
      });
    });

    it('says which grants to restore when it cannot', async () => {
      const { aws, store, footprint } = await withTable({
        bucket: { owner, ownership: 'BucketOwnerPreferred' },
        attributes: { acl: 'authenticated-read' },
      });
      aws.inject('PutObjectAcl', 'deny');
      await expect(rewrite(store, () => NEW)).rejects.toMatchObject(
        coded('access-denied', 'was written', 'AuthenticatedUsers'),
      );
      expect(footprint()).toEqual(settledAs(NEW));
    });

    it('gives the owner full control where the writer must own what it writes', async () => {
      const { aws, store } = await withTable({ bucket: { owner, ownership: 'ObjectWriter' } });
      await rewrite(store, () => NEW);
      expect(aws.s3.get('states', KEY).acl).toBe('bucket-owner-full-control');
    });
  });

  it('writes to a server that takes no ACL', async () => {
    const { aws, store, footprint } = await withTable();
    const refusal = { code: 'InvalidArgument', message: 'Unsupported value for canned acl' };
    aws.inject({ when: ({ input }) => input.ACL !== undefined }, refusal);
    await rewrite(store, () => NEW);
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it('takes no empty answer for a success, at any one call but a delete', async () => {
    const { aws, store, rival } = await withTable();
    await rewrite(store, () => NEW);
    for (const [index, { operation }] of aws.calls.splice(0).entries()) {
      if (operation === 'DeleteObject') continue;
      rival(TERRAFORM_STATE);
      aws.s3.delete('states', `${KEY}.tflock`);
      aws.dynamodb.delete('locks', LOCK_ID);
      aws.inject({ nth: index + 1 }, { body: '' });
      aws.calls.length = 0;
      const outcome = await rewrite(store, () => NEW).then(
        () => 'written',
        ({ code }) => code,
      );
      const wasRepeated =
        aws.calls[index + 1]?.operation === operation &&
        JSON.stringify(aws.calls[index + 1].input) === JSON.stringify(aws.calls[index].input);
      expect(outcome, `call ${index + 1}, ${operation}`).toBe(wasRepeated ? 'written' : 'aws-unreachable');
      aws.heal();
    }
  });

  it('follows a bucket to its region, once, and looks for the table there', async () => {
    const { aws, store, footprint } = await withTable({ bucket: { region: 'eu-west-1' } });
    await rewrite(store, () => NEW);
    expect(footprint()).toEqual(settledAs(NEW));
    expect(aws.calls.filter(({ region }) => region !== 'eu-west-1')).toHaveLength(1);
  });

  it('refuses a stale digest until it is settled', async () => {
    const { aws, store, footprint } = await withTable();
    aws.dynamodb.put('locks', { LockID: DIGEST_ID, Digest: 'old' });
    const locked = await store.lock(request());
    await locked.read();
    await expect(locked.checkDigest()).rejects.toMatchObject(
      coded('stale-digest', md5(TERRAFORM_STATE), 'old'),
    );
    expect(aws.s3.text('states', KEY)).toBe(TERRAFORM_STATE.toString());
    await locked.settle();
    await locked.checkDigest();
    await locked.replace(NEW);
    await locked.release();
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it.each(['.pulumi/stacks/shop/dev.json', KEY])('refuses %s in a directory bucket, unasked', async (key) => {
    const { aws, location, context } = await withTable();
    const store = openStore({ ...location, bucket: 'states--use1-az4--x-s3', key }, context);
    await expect(store.lock(request())).rejects.toMatchObject(coded('read-only-state', 'directory bucket'));
    expect(aws.calls).toEqual([]);
  });

  it.each([
    { code: 'AccessDenied', message: 'Access Denied', status: 403 },
    { body: '', status: 403 },
  ])('names both permissions of a put for %j', async (fault) => {
    const { aws, store } = await withTable();
    aws.inject('PutObject', fault);
    await expect(store.lock(request())).rejects.toThrow('s3:PutObject or s3:PutObjectAcl');
  });

  it.each([{ lockTable: false }, { key: '.pulumi/stacks/shop/dev.json' }])(
    'sends each write again after a 409, with %j',
    async (settings) => {
      const { aws, store, location, footprint } = await inS3(settings);
      let writes = 0;
      aws.inject({ when: (call) => aws.writes().includes(call) && ++writes % 2 === 1 }, 'conflict');
      await rewrite(store, () => NEW);
      expect([writes, footprint()]).toEqual([6, { [location.key]: 'new' }]);
    },
  );

  it.each([
    ['PutObject', KEY],
    ['PutObject', `${KEY}.tflock`],
    ['DeleteObject', `${KEY}.tflock`],
  ])('takes a 409 that lasts, on %s of %s, for no failed condition', async (operation, key) => {
    const { aws, store } = await inS3({ lockTable: false });
    // The SDK scales its wait before a retry by a random number.
    const random = vi.spyOn(Math, 'random').mockReturnValue(0);
    onTestFinished(() => random.mockRestore());
    aws.inject(about(operation, key), 'conflict');
    await expect(rewrite(store, () => NEW)).rejects.toMatchObject(coded('aws-throttled', 'collided'));
  });

  it.each(['drop', 'drop-after', 'throttle', 'server-error'])(
    'survives a %s at any one call',
    async (fault) => {
      const { aws, store, rival, footprint } = await withTable();
      await rewrite(store, () => NEW);
      for (let nth = aws.calls.length; nth > 0; nth--) {
        rival(TERRAFORM_STATE);
        aws.inject({ nth }, fault);
        await rewrite(store, () => NEW);
        expect(footprint(), `call ${nth}`).toEqual(settledAs(NEW));
        aws.heal();
      }
    },
  );

  it('takes a put that landed but was never answered as done', async () => {
    vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '300');
    const { aws, store, footprint } = await withTable();
    aws.inject(about('PutObject', KEY), 'hang-after');
    await rewrite(store, () => NEW);
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it('outlasts an outage between the object and its digest', async () => {
    const { aws, store, footprint } = await withTable();
    aws.inject({ ...about('PutItem', DIGEST_ID), times: 4 }, 'drop');
    await rewrite(store, () => NEW);
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it('says how to finish when the digest cannot be written', async () => {
    const { aws, store } = await withTable();
    aws.inject(about('PutItem', DIGEST_ID), 'expired-token');
    await expect(rewrite(store, () => NEW)).rejects.toMatchObject(
      coded('stale-digest', 'was written', md5(NEW)),
    );
  });

  it('leaves the digest alone when the put is denied', async () => {
    const { aws, store, footprint } = await withTable();
    aws.inject(about('PutObject', KEY), 'deny');
    await expect(rewrite(store, () => NEW)).rejects.toMatchObject(coded('access-denied', 's3:PutObject'));
    expect(footprint()).toEqual(settledAs(TERRAFORM_STATE));
  });
});

describe("Terraform's locks in S3", () => {
  const places = {
    'the lock file': (aws) => aws.s3.put('states', `${KEY}.tflock`, THEIR_LOCK),
    'the table': (aws) => aws.dynamodb.put('locks', { LockID: LOCK_ID, Info: THEIR_LOCK }),
  };

  it.each(Object.keys(places))('in %s are reported and left, unless abandoned', async (place) => {
    const { aws, store, footprint } = await withTable();
    places[place](aws);
    const before = footprint();
    await expect(store.lock(request('another'))).rejects.toMatchObject(
      coded('state-locked', 'ci@runner', `terraform force-unlock ${THEIR_ID}`),
    );
    expect(footprint()).toEqual(before);

    await rewrite(store, () => NEW, request(THEIR_ID));
    expect(footprint()).toEqual(settledAs(NEW));
  });

  it('are left by our release once someone has taken them over', async () => {
    const { aws, store, footprint } = await withTable();
    const locked = await store.lock(request());
    for (const take of Object.values(places)) take(aws);
    await locked.release();
    expect(footprint()).toMatchObject({ [`${KEY}.tflock`]: THEIR_LOCK, [LOCK_ID]: THEIR_LOCK });
  });

  it('are freed on a server that takes no condition on a delete, unless taken over meanwhile', async () => {
    const { aws, store, footprint } = await withTable();
    aws.behaviour.conditionalDeletes = false;
    await rewrite(store, () => NEW);
    expect(footprint()).toEqual(settledAs(NEW));

    aws.before({ operation: 'DeleteObject', nth: 1 }, () => places['the lock file'](aws));
    await rewrite(store, () => NEW);
    expect(footprint()).toMatchObject({ [`${KEY}.tflock`]: THEIR_LOCK });
  });

  it('are not kept when the table is missing, or never answers', async () => {
    const { aws, store, location, context, footprint } = await withTable();
    const mistyped = openStore({ ...location, lockTable: 'lokcs' }, context);
    await expect(mistyped.lock(request())).rejects.toMatchObject(coded('not-found', 'lokcs', '--lock-table'));
    aws.inject('PutItem', 'drop-after');
    await expect(store.lock(request())).rejects.toMatchObject(coded('aws-unreachable'));
    expect(footprint()).toEqual(settledAs(TERRAFORM_STATE));
  });

  it('are released as far as they can be', async () => {
    const { aws, store } = await withTable();
    const locked = await store.lock(request());
    aws.inject('DeleteItem', 'deny');
    await expect(locked.release()).rejects.toMatchObject(coded('access-denied', 'dynamodb:DeleteItem'));
    expect(aws.s3.keys('states')).toEqual([KEY]);
  });
});

describe('reading from S3', () => {
  it.each([
    ['stalls', 100, 'aws-unreachable'],
    ['is over 1 GiB', 2 ** 30 + 1, 'too-large'],
  ])('gives up on a body that %s', async (_, length, code) => {
    const server = createServer((_, reply) => reply.writeHead(200, { 'content-length': length }).write('{'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
    vi.stubEnv('SCHEDFIX_AWS_TIMEOUT_MS', '300');
    const store = openStore({ type: 's3', bucket: 'states', key: KEY }, contextIn('/'));
    await expect(store.read()).rejects.toMatchObject(coded(code));
  });

  it('tries a download again when it breaks off', async () => {
    let requests = 0;
    const server = createServer((_, reply) => {
      reply.writeHead(200, { 'content-length': 2, etag: '"e"' });
      if (++requests > 1) reply.end('{}');
      else reply.write('{', () => reply.destroy());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    vi.stubEnv('AWS_ENDPOINT_URL', `http://127.0.0.1:${server.address().port}`);
    const store = openStore({ type: 's3', bucket: 'states', key: KEY }, contextIn('/'));
    expect((await store.read()).bytes.toString()).toBe('{}');
  });

  it.each(['', '<html><body>Sign in</body></html>'])(
    'takes the answer %j for no state, listing or history',
    async (body) => {
      const { aws, store, context } = await inS3();
      aws.inject({}, { body });
      await expect(store.read()).rejects.toMatchObject(coded('aws-unreachable'));
      await expect(store.history()[Symbol.asyncIterator]().next()).rejects.toMatchObject(
        coded('aws-unreachable'),
      );
      expect(await statesOf([{ target: 's3://states/' }], context)).toMatchObject([
        { error: { code: 'aws-unreachable' } },
      ]);
    },
  );

  it('refuses a listing that never ends, or is cut short with no way on', async () => {
    const { aws, context } = await inS3();
    const search = () => statesOf([{ target: 's3://states/' }], context);
    aws.behaviour.endlessPages = true;
    aws.inject({ nth: 20, times: Infinity }, 'deny');
    expect(await search()).toMatchObject([{ error: coded('aws-unreachable', 'page') }]);
    aws.heal();
    aws.inject({}, { body: '<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>' });
    expect(await search()).toMatchObject([{ error: coded('aws-unreachable') }]);
  });

  const refusal = (code, message) => ({ code, message, status: 403 });
  const denied = (action, why) =>
    refusal(
      'AccessDenied',
      `User: arn:aws:iam::123456789012:user/ci is not authorized to perform: ${action} on resource: x ${why}`,
    );
  it.each([
    [
      'AWS denied kms:Decrypt',
      denied('kms:Decrypt', 'because no identity-based policy allows the kms:Decrypt action'),
    ],
    [
      'KMS key',
      refusal(
        'AccessDenied',
        'The ciphertext refers to a customer master key that does not exist, does not exist in this region, or you are not allowed to access.',
      ),
    ],
    [
      'explicit deny in a service control policy',
      denied('s3:GetObject', 'with an explicit deny in a service control policy'),
    ],
    [
      'no VPC endpoint policy allows',
      denied('s3:GetObject', 'because no VPC endpoint policy allows the s3:GetObject action'),
    ],
    [
      'clock',
      refusal(
        'RequestTimeTooSkewed',
        'The difference between the request time and the current time is too large.',
      ),
    ],
    ['archived', refusal('InvalidObjectState', "The operation is not valid for the object's storage class")],
    ['has been disabled', refusal('AllAccessDisabled', 'All access to this object has been disabled')],
    ['proxy', { status: 403, body: '<html><body>Blocked</body></html>' }],
    ['expired', 'expired-token'],
  ])('gives the true cause of a refusal, for a read and for a lock: %s', async (cause, fault) => {
    const { aws, store } = await inS3({ lockTable: false });
    aws.inject({}, fault);
    for (const attempt of [() => store.read(), () => store.lock(request())]) {
      const { message } = await attempt().catch((error) => error);
      expect(message).toContain(cause);
      expect(message).not.toContain('Grant it');
    }
  });

  it('says what is missing', async () => {
    const { location, context } = await inS3();
    const read = (change) => openStore({ ...location, ...change }, context).read();
    await expect(read({ key: 'app' })).rejects.toMatchObject(coded('not-found', 's3://states/app', 'slash'));
    await expect(read({ bucket: 'other' })).rejects.toMatchObject(coded('not-found', 'bucket other'));
  });

  it("gives that key's ten latest earlier versions, newest first", async () => {
    const { aws, store, rival } = await inS3({ bucket: { versioned: true } });
    for (let version = 1; version <= 13; version++) rival(String(version));
    for (const body of ['x', 'y']) aws.s3.put('states', `${KEY}.tflock`, body);
    const versions = [];
    for await (const { bytes } of store.history()) versions.push(Number(bytes));
    expect(versions).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3]);
  });

  it('searches a prefix page by page, and each source is a target for its state', async () => {
    const { aws, context } = await inS3();
    Object.assign(aws.behaviour, { pageSize: 4, shortPages: true });
    const states = ['.pulumi/stacks/shop/dev.json.gz', KEY, `env:/dev/${KEY}`];
    const maybe = ['any name + #1?', 'logo.png'];
    const skipped = [
      `${KEY}.tflock`,
      `${KEY}.backup`,
      'app/',
      '.pulumi/meta.yaml',
      '.pulumi/history/shop/dev/a.json',
      '.pulumi/stacks/shop/dev.json.bak',
      'ci/.schedfix-data',
      'ci/runs/1.tfstate',
      'x/.terraform/terraform.tfstate',
    ];
    for (const key of [...states, ...maybe, ...skipped]) aws.s3.put('states', key, 'content');

    const found = await statesOf([{ target: 's3://states/', lockTable: 'locks' }], context);
    expect(found.filter(({ tentative }) => !tentative).map(({ location }) => location.key)).toEqual(states);
    expect(found.filter(({ tentative }) => tentative).map(({ location }) => location.key)).toEqual(maybe);
    expect(found.find(({ workspace }) => workspace === 'dev').source).toBe(`s3://states/env:/dev/${KEY}`);
    for (const { source, location } of found) {
      expect(await statesOf([{ target: source, lockTable: 'locks' }], context)).toMatchObject([
        { source, location },
      ]);
      expect((await openStore(location, context).read()).bytes.toString()).toBe('content');
    }
    expect(aws.writes()).toEqual([]);
  });

  it("lets an object's own lock table win over its prefix's", async () => {
    const { context } = await inS3();
    const targets = [
      { target: 's3://states/', lockTable: false },
      { target: `s3://states/${KEY}`, lockTable: 'own' },
    ];
    expect(await statesOf(targets, context)).toMatchObject([{ location: { lockTable: 'own' } }]);
  });

  it('reports each bad target by itself', async () => {
    const { context } = await inS3();
    const found = await statesOf(
      ['s3://', 's3://gone/', 's3://states/app/', 's3://states/none/'].map((target) => ({ target })),
      context,
    );
    expect(found.map(({ error }) => error?.code)).toEqual(['usage', 'not-found', undefined, 'no-states']);
  });
});

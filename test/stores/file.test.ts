import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { openStore } from '../../src/stores/open.js';
import { fixture } from '../support/files.js';
import { coded, contextIn, hold, request, rewrite, storeContract } from './contract.js';
import {
  CHECKPOINT,
  filesIn,
  gzippedPulumiEdits,
  pulumiEdits,
  TERRAFORM_STATE,
  terraformEdits,
} from './states.js';
import { tree } from './tree.js';

const md5 = (bytes) => createHash('md5').update(bytes).digest('base64');
const attrsFor = (bytes) =>
  fs
    .readFileSync(fixture('pulumi/checkpoint-v3.json.attrs'), 'utf8')
    .replace(/"md5":"[^"]*"/, `"md5":"${md5(bytes)}"`);

function onDisk(path, bytes = TERRAFORM_STATE, others = {}) {
  const dir = tree({ [path]: bytes, ...others });
  const [location, context] = [{ type: 'file', path } as const, contextIn(dir)];
  return {
    dir,
    file: join(dir, path),
    location,
    context,
    store: openStore(location, context),
    rival: (next) => fs.writeFileSync(join(dir, path), next),
    footprint: () => filesIn(dir),
  };
}

const STACK = '.pulumi/stacks/shop/dev.json';
const stackOnDisk = (others = {}) =>
  onDisk(STACK, CHECKPOINT, { [`${STACK}.attrs`]: attrsFor(CHECKPOINT), ...others });

storeContract('a Terraform file', () => ({ ...onDisk('terraform.tfstate'), ...terraformEdits }));
storeContract('a Pulumi backend on disk', () => ({ ...stackOnDisk(), ...pulumiEdits }));
storeContract('a Pulumi backend on disk, in the legacy layout', () => ({
  ...onDisk('.pulumi/stacks/dev.json', fs.readFileSync(fixture('pulumi/checkpoint-v3-legacy.json'))),
  ...pulumiEdits,
}));
storeContract('a Pulumi backend on disk, gzipped', () => ({
  ...onDisk(`${STACK}.gz`, fs.readFileSync(fixture('pulumi/checkpoint-v3.json.gz'))),
  ...gzippedPulumiEdits,
}));

afterEach(() => {
  vi.restoreAllMocks();
  vi.doUnmock('fs-native-extensions');
});

describe('a Terraform file', () => {
  it('keeps its inode, its mode and the links to it', async () => {
    const { dir, file, context } = onDisk('real.tfstate');
    fs.chmodSync(file, 0o640);
    fs.symlinkSync('real.tfstate', join(dir, 'soft.tfstate'));
    fs.linkSync(file, join(dir, 'hard.tfstate'));
    const { ino, mode } = fs.statSync(file);

    await rewrite(openStore({ type: 'file', path: 'soft.tfstate' }, context), () => Buffer.from('new'));

    expect(fs.statSync(file)).toMatchObject({ ino, mode });
    expect(fs.lstatSync(join(dir, 'soft.tfstate')).isSymbolicLink()).toBe(true);
    expect(filesIn(dir)).toEqual({ 'real.tfstate': 'new', 'hard.tfstate': 'new' });
  });

  it("names us in Terraform's lock note, and a holder from it", async () => {
    const { dir, store } = onDisk('terraform.tfstate');
    const note = join(dir, '.terraform.tfstate.lock.info');
    const ours = request();
    await hold(store, ours);
    expect(JSON.parse(fs.readFileSync(note, 'utf8'))).toMatchObject({ ID: ours.id, Operation: 'schedfix' });

    fs.copyFileSync(fixture('terraform/s3-backend-terraform/state.tflock'), note);
    await expect(store.lock(request())).rejects.toMatchObject(
      coded('state-locked', 'terraform.tfstate is locked by ci@runner (apply, since 2026-12-25T11:21:46Z'),
    );
  });

  it('is not locked by a note that a dead process left', async () => {
    const { dir, store } = onDisk('terraform.tfstate', TERRAFORM_STATE, {
      '.terraform.tfstate.lock.info': '{"ID":"x"}',
    });
    await rewrite(store, () => Buffer.from('new'));
    expect(filesIn(dir)).toEqual({ 'terraform.tfstate': 'new' });
  });

  it('is refused once another file has been renamed over it', async () => {
    const { dir, file, store } = onDisk('terraform.tfstate', TERRAFORM_STATE, { other: TERRAFORM_STATE });
    const locked = await hold(store);
    await locked.read();
    fs.renameSync(join(dir, 'other'), file);
    await expect(locked.replace(Buffer.from('new'))).rejects.toMatchObject(coded('state-changed'));
  });

  it.each([
    ...[1, 2, 3, 4].map((write) => ['longer', write]),
    ...[1, 2, 3].map((write) => ['shorter', write]),
  ])('is put back when the disk fills while a %s state is written, at write %i', async (kind, failing) => {
    const { file, store } = onDisk('terraform.tfstate');
    const probe = await open(file);
    const prototype = Object.getPrototypeOf(probe);
    await probe.close();
    const locked = await hold(store);
    await locked.read();

    const { write } = prototype;
    let writes = 0;
    vi.spyOn(prototype, 'write').mockImplementation(async function (bytes, offset, length, position) {
      if (++writes !== failing) return write.call(this, bytes, offset, length, position);
      await write.call(this, bytes, offset, length >> 1, position);
      throw Object.assign(new Error('no space'), { code: 'ENOSPC', syscall: 'write' });
    });

    const next = Buffer.alloc(kind === 'longer' ? 20_000 : 200, 'x');
    await expect(locked.replace(next)).rejects.toMatchObject(coded('io-error', 'disk is full', 'as it was'));
    expect(fs.readFileSync(file)).toEqual(TERRAFORM_STATE);
  });

  it('notices a change in the last byte of a state of several chunks', async () => {
    const big = Buffer.alloc(2.5 * 2 ** 20, 'a');
    const { store, rival } = onDisk('terraform.tfstate', big);
    const locked = await hold(store);
    await locked.read();
    rival(Buffer.from(big).fill('b', big.length - 1));
    await expect(locked.replace(Buffer.from('new'))).rejects.toMatchObject(coded('state-changed'));
  });

  it('stores a state of several chunks, and knows it at the next write', async () => {
    const { file, store } = onDisk('terraform.tfstate', Buffer.alloc(2.5 * 2 ** 20, 'abcdefg'));
    const locked = await hold(store);
    const { bytes } = await locked.read();
    const next = Buffer.concat([bytes.subarray(0, 9), Buffer.alloc(2 ** 20, 'xyz'), bytes.subarray(20)]);
    await locked.replace(next);
    expect(fs.readFileSync(file).equals(next)).toBe(true);
    await locked.replace(Buffer.from('new'));
    expect(fs.readFileSync(file, 'utf8')).toBe('new');
  });

  it('is refused over 1 GiB, and when it is missing', async () => {
    const { file, store } = onDisk('terraform.tfstate');
    fs.truncateSync(file, 2 ** 30 + 1);
    await expect(store.read()).rejects.toMatchObject(coded('too-large', 'terraform.tfstate', '1 GiB'));
    fs.rmSync(file);
    await expect(store.read()).rejects.toMatchObject(coded('not-found', 'terraform.tfstate'));
    await expect(store.lock(request())).rejects.toMatchObject(coded('not-found'));
  });

  it('can be read but not locked without the native addon', async () => {
    vi.doMock('fs-native-extensions', () => {
      throw new Error('no build for this platform');
    });
    const { store } = onDisk('terraform.tfstate');
    expect((await store.read()).bytes).toEqual(TERRAFORM_STATE);
    await expect(store.lock(request())).rejects.toMatchObject(coded('lock-unavailable', '--output'));
  });

  it('has the backup beside it as its history', async () => {
    const { file, store } = onDisk('terraform.tfstate');
    const history = async () => {
      const versions = [];
      for await (const { source, bytes } of store.history()) versions.push([source, bytes.toString()]);
      return versions;
    };
    expect(await history()).toEqual([]);
    fs.writeFileSync(`${file}.backup`, 'old');
    expect(await history()).toEqual([['terraform.tfstate.backup', 'old']]);
  });

  it('is called an old copy beside a remote backend', async () => {
    const pointer = fs.readFileSync(fixture('terraform/s3-backend-terraform/dot-terraform.tfstate'));
    const { store } = onDisk('app/terraform.tfstate', TERRAFORM_STATE, {
      'app/.terraform/terraform.tfstate': pointer,
    });
    expect((await store.read()).notices).toEqual([
      { message: expect.stringMatching(/old copy.*terraform:app/) },
    ]);
  });
});

describe('what can be read only', () => {
  it('a named pipe, more than once', async () => {
    const dir = tree({});
    execFileSync('mkfifo', [join(dir, 'pipe')]);
    const store = openStore({ type: 'file', path: 'pipe' }, contextIn(dir));
    const [{ bytes }] = await Promise.all([store.read(), writeFile(join(dir, 'pipe'), TERRAFORM_STATE)]);
    expect(bytes).toEqual(TERRAFORM_STATE);
    expect((await store.read()).bytes).toEqual(TERRAFORM_STATE);
    await expect(store.lock(request())).rejects.toMatchObject(coded('read-only-state', '--output'));
  });

  it('standard input, which is asked for once', async () => {
    const stdin = vi.fn(async () => TERRAFORM_STATE);
    const context = contextIn('/', { stdin });
    await openStore({ type: 'stdin' }, context).read();
    const store = openStore({ type: 'stdin' }, context);
    expect((await store.read()).bytes).toEqual(TERRAFORM_STATE);
    expect(stdin).toHaveBeenCalledOnce();
    await expect(store.lock(request())).rejects.toMatchObject(coded('read-only-state', '--output'));
  });

  it('a configuration that has no state', async () => {
    const store = openStore({ type: 'configuration', dir: '.' }, contextIn('/'));
    expect((await store.read()).bytes).toHaveLength(0);
    await expect(store.lock(request())).rejects.toMatchObject(coded('read-only-state'));
  });
});

describe('a Pulumi backend on disk', () => {
  const LOCK = '{"pid":7,"username":"ci","hostname":"runner","timestamp":"2026-12-25T11:00:00.5Z"}';

  it('keeps the checksum true, and mends one that a crash left behind', async () => {
    const { file, store, rival } = stackOnDisk();
    await rewrite(store, () => Buffer.from('new'));
    expect(fs.readFileSync(`${file}.attrs`, 'utf8')).toBe(attrsFor('new'));

    rival('newer');
    await (await hold(store)).settle();
    expect(fs.readFileSync(`${file}.attrs`, 'utf8')).toBe(attrsFor('newer'));
  });

  it.each([
    [STACK, '.pulumi/locks/organization/shop/dev/a.json', 'organization/shop/dev'],
    ['.pulumi/stacks/dev.json', '.pulumi/locks/dev/a.json', 'dev'],
  ])("reports Pulumi's lock on %s, and reclaims an abandoned one", async (path, lock, stack) => {
    const { dir, store } = onDisk(path, CHECKPOINT, { [lock]: LOCK });
    await expect(store.lock(request('b'))).rejects.toMatchObject(
      coded(
        'state-locked',
        'ci@runner (process 7, since 2026-12-25T11:00:00Z)',
        `pulumi cancel --stack ${stack}`,
      ),
    );
    expect(Object.keys(filesIn(dir)).sort()).toEqual([lock, path]);

    await rewrite(store, () => Buffer.from('new'), request('a'));
    expect(filesIn(dir)).toEqual({ [path]: 'new' });
  });

  it('takes that lock through a link from outside the backend', async () => {
    const { dir, context } = stackOnDisk({ '.pulumi/locks/organization/shop/dev/a.json': LOCK });
    fs.symlinkSync(STACK, join(dir, 'dev.json'));
    const store = openStore({ type: 'file', path: 'dev.json' }, context);
    await expect(store.lock(request())).rejects.toMatchObject(coded('state-locked'));
  });
});

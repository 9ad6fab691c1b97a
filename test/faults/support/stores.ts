// Every kind of store, as a test sees it from outside.
import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { vi } from 'vitest';
import { STATE, type Site } from '../../apply/support/site.js';
import { pulumiCheckpoint, pulumiExport, terraformState } from '../../apply/support/states.js';
import { ROOT, scratch } from '../../support/files.js';

export interface Store {
  readonly target: string;
  readonly lockTable?: string | false;
  readonly original: string;
  get(): string;
  /** Writes as the owner's tool would, but with no lock. */
  put(text: string): void;
  locks(): string[];
  /** Whether the owner's tool would accept the checksum that is kept beside the state. */
  isSound(): boolean;
}

const CHECKPOINT = '.pulumi/stacks/shop/dev.json';
const md5 = (text: string, encoding: 'hex' | 'base64') => createHash('md5').update(text).digest(encoding);

function onDisk(site: Site, name: string, original: string): Store {
  return {
    target: name,
    original,
    get: () => site.read(name),
    put: (text) => site.write(name, text),
    // Terraform's lock on a file ends with its process, and the note beside it blocks nothing.
    locks: () => site.names().filter((file) => file.startsWith('.pulumi/locks/')),
    isSound: () => true,
  };
}

function inBucket({ aws }: Site, key: string, original: string): Store {
  return {
    target: `s3://states/${key}`,
    original,
    get: () => aws.s3.text('states', key),
    put: (text) => void aws.s3.put('states', key, text),
    locks: () => aws.s3.keys('states').filter((other) => other !== key),
    isSound: () => true,
  };
}

function behindFakeTool(site: Site, tool: string, target: string, original: string): Store {
  const bin = scratch();
  symlinkSync(join(ROOT, 'test/faults/support/fake-tool.sh'), join(bin, tool));
  vi.stubEnv('PATH', `${bin}${delimiter}${process.env.PATH}`);
  site.write(tool === 'pulumi' ? 'Pulumi.yaml' : 'main.tf', tool === 'pulumi' ? 'name: shop\n' : '');
  return { ...onDisk(site, 'remote', original), target };
}

export const DISK_STORES = {
  'a local file': (site: Site) => onDisk(site, STATE, terraformState()),
  'a Pulumi backend on disk': (site: Site): Store => {
    const attrs = (text: string) => JSON.stringify({ 'user.metadata': null, md5: md5(text, 'base64') });
    return {
      ...onDisk(site, CHECKPOINT, pulumiCheckpoint()),
      put(text) {
        site.write(CHECKPOINT, text);
        site.write(`${CHECKPOINT}.attrs`, attrs(text));
      },
      isSound: () => site.read(`${CHECKPOINT}.attrs`) === attrs(site.read(CHECKPOINT)),
    };
  },
};

export const S3_STORES = {
  'S3 without a lock table': (site: Site): Store => ({
    ...inBucket(site, STATE, terraformState()),
    lockTable: false,
  }),
  'S3 with a lock table': (site: Site): Store => {
    const { dynamodb } = site.aws;
    const [store, LockID] = [inBucket(site, STATE, terraformState()), `states/${STATE}-md5`];
    return {
      ...store,
      lockTable: 'locks',
      put(text) {
        store.put(text);
        dynamodb.put('locks', { LockID, Digest: md5(text, 'hex') });
      },
      locks: () => [...store.locks(), ...dynamodb.all('locks').flatMap((item) => item.Info ?? [])],
      isSound: () => dynamodb.find('locks', LockID)?.Digest === md5(store.get(), 'hex'),
    };
  },
  'a Pulumi backend on S3': (site: Site) => inBucket(site, CHECKPOINT, pulumiCheckpoint()),
};

export const TOOL_STORES = {
  'a fake terraform': (site: Site) => behindFakeTool(site, 'terraform', 'terraform:.', terraformState()),
  'a fake pulumi': (site: Site) => behindFakeTool(site, 'pulumi', 'pulumi:.#dev', pulumiExport()),
};

export const STORES = { ...DISK_STORES, ...S3_STORES, ...TOOL_STORES };

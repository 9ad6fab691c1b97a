import { expect, test } from 'vitest';
import { readState } from '../../src/state/read.js';
import { looksLikeState } from '../../src/state/resemblance.js';
import { json, load, pulumiState, refusal, SCHEDULE, terraformState } from './builders.js';

const state = terraformState(SCHEDULE);
const checkpoint = load('pulumi/checkpoint-v3.json');
const gzipped = load('pulumi/checkpoint-v3.json.gz');
const nested = (depth) =>
  Buffer.from(`{"version":4,"serial":1,"lineage":"","x":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`);
const badChecksum = Buffer.from(gzipped).fill(0, gzipped.length - 8, gzipped.length - 4);

test.each([
  ['a cut checkpoint', checkpoint.subarray(0, 5000), 'truncated-state', true],
  ['a checkpoint cut in its envelope', checkpoint.subarray(0, 42), 'truncated-state', true],
  ['cut gzip', gzipped.subarray(0, 900), 'truncated-state', true],
  ['gzip with a wrong checksum', badChecksum, 'corrupt-state', true],
  ['cut UTF-16', Buffer.from(String(checkpoint), 'utf16le').subarray(0, 999), 'truncated-state', true],
  [
    'a merge conflict',
    Buffer.from(String(json(state)).replace('"resources"', '<<<<<<< HEAD\n"resources"')),
    'corrupt-state',
    true,
  ],
  ['two states in one file', Buffer.concat([json(state), json(state)]), 'corrupt-state', true],
  ['resources that are no list', json({ ...state, resources: {} }), 'corrupt-state', true],
  ['a resource without a type', json({ ...state, resources: [{}] }), 'corrupt-state', true],
  ['a serial in quotes', json({ ...state, serial: '9' }), 'corrupt-state', true],
  ['an encrypted state', load('terraform/tofu-encrypted-aws6.46/terraform.tfstate'), 'encrypted-state', true],
  [
    "Terraform's backend pointer",
    load('terraform/s3-backend-terraform/dot-terraform.tfstate'),
    'backend-pointer',
    true,
  ],
  ['Terraform format 5', json({ ...state, version: 5 }), 'unsupported-version', true],
  ['Pulumi format 2', json({ ...pulumiState({}), version: 2 }), 'unsupported-version', true],
  ['1,001 levels', nested(1001), 'too-deep', true],
  ['a saved plan', Buffer.from('PK\x03\x04\x14\0'), 'binary-plan', false],
  ['an LFS pointer', Buffer.from('version https://git-lfs.github.com/spec/v1\n'), 'lfs-pointer', false],
  ['a package', json({ name: 'app', version: '1.0.0' }), 'not-a-state', false],
  ['a lock file', json({ version: 3, remote: {}, resources: [] }), 'not-a-state', false],
  ['deployment settings', json({ version: 3, deployment: { region: 'eu' } }), 'not-a-state', false],
  ['a recording', load('terraform/stale-start-aws6.46/live.json'), 'not-a-state', false],
  ['a list', json([state]), 'not-a-state', false],
  ['JSON with comments', Buffer.from('{\n// strict\n"compilerOptions": {}}'), 'corrupt-state', false],
  ['other cut JSON', Buffer.from('{"version": 3, "packages": {"a'), 'truncated-state', false],
])('refuses %s', (_, bytes, code, wasMeantAsState) => {
  expect(refusal(() => readState(bytes)).code).toBe(code);
  expect(looksLikeState(bytes)).toBe(wasMeantAsState);
});

test('reads 1,000 levels', () => {
  expect(readState(nested(1000)).format).toBe('terraform-v4');
});

test('a state cut at any byte is truncated', () => {
  const bytes = Buffer.from(String(load('terraform/bytes-tofu/terraform.tfstate')).trimEnd());
  const codes = new Set();
  for (let end = 1; end < bytes.length; end++)
    codes.add(refusal(() => readState(bytes.subarray(0, end))).code);
  expect([...codes]).toEqual(['truncated-state']);
});

test('a syntax error gives its line and none of the content', () => {
  const { message } = refusal(() => readState(Buffer.from('{\n"version": 4,\n"password": hunter2}')));
  expect(message).toContain('line 3');
  expect(message).not.toContain('hunter2');
});

test('refuses over 1 GiB', () => {
  expect(refusal(() => readState(Buffer.allocUnsafe(2 ** 30 + 1))).code).toBe('too-large');
});

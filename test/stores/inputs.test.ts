// Files and tools that must not pass for a clean result, or do harm on being read.
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { decode } from '../../src/state/encoding.js';
import { loadZstd, unzstd, zstd } from '../../src/state/zstd.js';
import { fixture } from '../support/files.js';
import { tree } from './tree.js';

const OFFLINE = { offline: true };
const outcomes = async (cwd, options = {}) =>
  (await scan({ cwd, ...OFFLINE, ...options })).states.map(({ error, format }) => error?.code ?? format);

afterEach(() => vi.unstubAllEnvs());

describe('a Zstandard checkpoint', () => {
  const STACK = '.pulumi/stacks/shop/dev.json.zst';
  const PLAIN = readFileSync(fixture('pulumi/checkpoint-v3.json'));
  // Made from the plain one by the zstd program, through a pipe: it has a checksum and states no size.
  const PACKED = readFileSync(fixture('pulumi/checkpoint-v3.json.zst'));

  test('is found, repaired as the plain one is, and rolled back', async () => {
    const [cwd, plain] = [tree({ [STACK]: PACKED }), tree({ '.pulumi/stacks/shop/dev.json': PLAIN })];
    for (const dir of [cwd, plain]) {
      const run = await apply((await plan({ cwd: dir, ...OFFLINE })).plan, { cwd: dir });
      expect(run.outcomes).toMatchObject([{ status: 'applied' }]);
    }
    const stored = () => readFileSync(join(cwd, STACK));
    expect(stored().subarray(0, 4)).toEqual(PACKED.subarray(0, 4));
    expect(String(decode(stored()).utf8)).toBe(
      readFileSync(join(plain, '.pulumi/stacks/shop/dev.json'), 'utf8'),
    );
    await rollback({ cwd });
    expect(String(decode(stored()).utf8)).toBe(String(PLAIN));
  });

  test.each([
    ['cut short', PACKED.subarray(0, -9), 'truncated-state'],
    ['with a wrong checksum', Buffer.from(PACKED).fill(0, PACKED.length - 4), 'corrupt-state'],
    ['that claims 3 GiB', Buffer.from('28b52ffd8000000000c0010000', 'hex'), 'corrupt-state'],
  ])('%s is refused', async (_, bytes, code) => {
    expect(await outcomes(tree({ [STACK]: bytes }))).toEqual([code]);
  });

  test('is unpacked up to the limit and no further', async () => {
    await loadZstd();
    const size = 2 ** 24 + 1;
    const bomb = zstd(Buffer.alloc(size));
    expect(unzstd(bomb, size).length).toBe(size);
    expect(unzstd(bomb, size - 1)).toBe('too-large');
  });
});

test('a stack with snippets can be repaired', async () => {
  const stack = JSON.parse(readFileSync(fixture('pulumi/export-v3.json'), 'utf8'));
  const cwd = tree({
    'dev.json': JSON.stringify({ ...stack, version: 4, features: ['snippets-prototype'] }),
  });
  expect((await plan({ cwd, ...OFFLINE })).plan.entries).toHaveLength(1);
});

describe('an empty file', () => {
  test.each([
    ['tfplan.json', '', 'no-states'],
    ['tfplan.json', Buffer.from('\ufeff', 'utf16le'), 'no-states'],
    ['.pulumi/stacks/dev.json', '', 'no-states'],
    ['prod.tfstate', '', 'empty'],
  ])('named %s', async (name, bytes, outcome) => {
    expect(await outcomes(tree({ [name]: bytes }), { targets: [name] })).toEqual([outcome]);
  });

  test('is a state where a local backend keeps one', async () => {
    const pointer = '{"backend":{"type":"local","config":{"path":"app.json"}}}';
    const cwd = tree({ 'main.tf': '', '.terraform/terraform.tfstate': pointer, 'app.json': '' });
    expect(await outcomes(cwd)).toEqual(['empty']);
  });

  test('is no plan for --tf-plan', async () => {
    const cwd = tree({ 'a.tfstate': '', 'tfplan.json': '' });
    await expect(outcomes(cwd, { tfPlan: 'tfplan.json' })).rejects.toThrow('tfplan.json: It is empty.');
  });
});

test.each([
  ['v0.72.9', 'tool-failed', undefined],
  ['v0.77.22', 'empty', 'require-explicit-bootstrap'],
  ['latest', 'empty', 'require-explicit-bootstrap'],
  ['v0.100.0', 'empty', ''],
])('a fake Terragrunt %s is kept from creating a lock table', async (version, outcome, control) => {
  const cwd = tree({
    'terragrunt.hcl': '',
    'bin/terragrunt': `#!/bin/sh\n[ "$1" = --version ] && echo "terragrunt version ${version}" && exit\nprintf %s "$TG_STRICT_CONTROL" >ran\n`,
  });
  chmodSync(join(cwd, 'bin/terragrunt'), 0o755);
  vi.stubEnv('PATH', join(cwd, 'bin'));
  expect(await outcomes(cwd, { targets: ['terragrunt:.'] })).toEqual([outcome]);
  expect(existsSync(join(cwd, 'ran')) ? readFileSync(join(cwd, 'ran'), 'utf8') : undefined).toBe(control);
});

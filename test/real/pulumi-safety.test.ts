// What --via pulumi refuses and survives, with the real Pulumi CLI and the two stand-ins.
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { apply, plan } from '../../src/index.js';
import { succeeds } from './support/process.js';
import {
  action,
  daily,
  deployed,
  filesUnder,
  locksOf,
  parameter,
  schedule,
  SECRET,
  WINDOW,
} from './support/pulumi/shop.js';
import { TOOLS } from './support/tools.js';

const REPAIR = ['repair', 'pulumi:.', '--via', 'pulumi', '--yes'];
const [OLD, NEW] = [daily(6), daily(12)];

afterEach(() => vi.unstubAllEnvs());

async function withLostEnd(others = {}) {
  const shop = await deployed({ promo: action(), ...others });
  shop.aws.targetActions.update('promo', { startTime: null, endTime: null });
  return shop;
}

const resumeArgs = ({ stdout }) => [.../To go on: schedfix (.+)/.exec(stdout)[1].split(' '), '--yes'];

test('refuses a program that would delete or replace something, and changes nothing', async () => {
  const shop = await withLostEnd({ token: parameter() });
  const backend = filesUnder(shop.backend);
  const refusal = async (env?) => {
    const { code, stdout, stderr } = await shop.schedfix(REPAIR, env);
    expect(code).toBe(1);
    expect(filesUnder(shop.backend)).toEqual(backend);
    expect(shop.aws.writes()).toEqual([]);
    return stdout + stderr;
  };

  shop.declare({ promo: action() });
  expect(await refusal()).toMatch(/unsafe-preview[^]*would delete urn:\S+::token/);
  shop.declare({ promo: action({ name: 'renamed' }), token: parameter() });
  expect(await refusal()).toMatch(/unsafe-preview[^]*would replace urn:\S+::promo/);

  expect(await refusal({ PULUMI_CONFIG_PASSPHRASE: undefined })).toContain(
    'is not set. Set PULUMI_CONFIG_PASS',
  );
  expect(await refusal({ PULUMI_CONFIG_PASSPHRASE: 'other' })).toContain('is wrong. Set PULUMI_CONFIG_PASS');
  expect(await refusal({ PATH: '' })).toContain('pulumi could not be started');
  expect((await shop.schedfix([...REPAIR, '--stack', 'nope'])).stdout).toContain('has no stack nope');
  rmSync(join(shop.dir, 'Pulumi.dev.yaml'));
  expect(await refusal()).toContain("Pulumi.dev.yaml is missing, so Pulumi would change the stack's secrets");
});

test('a repair that needs an import writes nothing to AWS under a wrong passphrase', async () => {
  const shop = await withLostEnd({ nightly: schedule(OLD) });
  const backend = filesUnder(shop.backend);
  const { stdout } = await shop.schedfix(['repair', 'pulumi:.', '--yes'], {
    PULUMI_CONFIG_PASSPHRASE: 'other',
  });
  expect(stdout).toMatch(/refused .* missing-passphrase/);
  expect([shop.aws.writes(), filesUnder(shop.backend)]).toEqual([[], backend]);
  expect((await shop.schedfix(['repair', 'pulumi:.', '--yes'])).stdout).toMatch(
    /applied .* in AWS, .* in state/,
  );
});

test('shows and stores no secret, even when the import fails, and then resumes', async () => {
  const shop = await withLostEnd({ token: parameter() });
  shop.declare({ promo: action({ note: { secret: SECRET } }), token: parameter() });
  const provider = () =>
    JSON.parse(readFileSync(shop.checkpointPath(), 'utf8')).checkpoint.latest.secrets_providers;
  const providerBefore = provider();
  const seen = join(shop.backend, '../seen');
  // The real CLI, but it keeps a copy of the temporary files that each command leaves, and can fail an import.
  writeFileSync(
    join(shop.bin, 'pulumi'),
    `#!/bin/sh
real='${TOOLS}/main/bin/pulumi'
if [ "$2" = import ] && [ -n "$BREAK_IMPORT" ]; then sed '/^}/d' | "$real" "$@"; else "$real" "$@"; fi
status=$?
mkdir -p '${seen}' && cp -R "$TMPDIR" "${seen}/$$"
exit $status
`,
    { mode: 0o755 },
  );

  const failed = await shop.schedfix([...REPAIR, '--debug'], { BREAK_IMPORT: '1' });
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('"pulumi stack import" failed') });
  expect(failed.stdout).toContain('Nothing was deployed, but the stack is left refreshed');
  const resumed = await shop.schedfix(resumeArgs(failed));
  expect(resumed).toMatchObject({ code: 0, stderr: expect.stringContaining('note: [secret] -> [secret]') });
  expect(shop.aws.targetActions.get('promo')).toMatchObject(WINDOW);
  expect(provider()).toEqual(providerBefore);

  const files = {
    ...filesUnder(join(shop.dir, '.schedfix')),
    ...filesUnder(seen),
    ...filesUnder(shop.backend),
  };
  for (const kind of [/journal-/, /\.backup$/, /schedfix-pulumi-.*plan\.json/])
    expect(Object.keys(files).join('\n')).toMatch(new RegExp(kind.source, 'm'));
  const texts = { ...files, output: [failed, resumed].map(({ stdout, stderr }) => stdout + stderr).join() };
  expect(Object.keys(texts).filter((name) => texts[name].includes(SECRET))).toEqual([]);
  expect(filesUnder(shop.tmp)).toEqual({});
});

test('says what a failed update did, and resumes it', async () => {
  const shop = await withLostEnd({ nightly: schedule(OLD) });
  shop.declare({ nightly: schedule(NEW), promo: action() });
  const heal = shop.aws.inject('PutScheduledAction', 'deny');

  const failed = await shop.schedfix(REPAIR);
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('failed with "AccessDenied"') });
  expect(failed.stdout).toContain('AWS may hold some or all of the update');
  heal();
  expect(await shop.schedfix(resumeArgs(failed))).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo')).toMatchObject(WINDOW);
  expect(shop.aws.groupSchedules.get('nightly').schedule).toBe(NEW);
  expect(shop.aws.writes().filter(({ error }) => !error)).toHaveLength(2);

  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo').endTime).toBeNull();
  expect(shop.aws.groupSchedules.get('nightly').schedule).toBe(OLD);
  expect(shop.stored('nightly').outputs.recurrence).toBe(OLD);
});

test('leaves no lock after Ctrl-C, and puts the stack back unless the update had begun', async () => {
  const shop = await withLostEnd();
  const before = shop.stored('promo');
  const interruptedAt = async (operation, args) => {
    const { child, result } = shop.startSchedfix(args);
    const remove = shop.aws.before(operation, async () => {
      if (locksOf(shop).length === 0) return;
      remove();
      child.kill('SIGINT');
      await once(child.stderr, 'data');
    });
    const ended = await result;
    expect(ended.stderr).toContain('Stopping');
    expect(locksOf(shop)).toEqual([]);
    return ended;
  };

  const early = await interruptedAt('DescribeScheduledActions', REPAIR);
  expect(early).toMatchObject({ code: 1, stdout: expect.stringContaining('the stack is as it was') });
  expect(shop.stored('promo')).toEqual(before);

  expect(await interruptedAt('PutScheduledAction', resumeArgs(early))).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo')).toMatchObject(WINDOW);
  expect(await shop.schedfix(['rollback', '--yes'])).toMatchObject({ code: 0 });
  expect(shop.aws.targetActions.get('promo').endTime).toBeNull();
});

test('puts the stack back when the preview is declined, and refuses one that has changed since', async () => {
  const shop = await withLostEnd();
  const before = shop.stored('promo');
  for (const [name, value] of Object.entries(shop.env)) vi.stubEnv(name, value);
  const planned = await plan({ targets: ['pulumi:.'], via: 'pulumi', cwd: shop.dir });
  const confirm = vi.fn(() => false);

  const declined = await apply(planned.plan, { cwd: shop.dir, confirm });
  expect(declined.outcomes).toMatchObject([{ status: 'refused', error: { code: 'not-confirmed' } }]);
  expect(confirm.mock.calls).toMatchObject([
    [{ resources: [{ changes: [{ name: 'endTime', from: null }, { name: 'startTime' }] }] }],
  ]);
  expect(shop.stored('promo')).toEqual(before);

  await succeeds(shop.pulumi('refresh', '--yes', '--skip-preview'));
  const refused = await apply(planned.plan, { cwd: shop.dir });
  expect(refused.outcomes).toMatchObject([{ status: 'refused', error: { code: 'state-changed' } }]);
  expect(shop.aws.writes()).toEqual([]);
});

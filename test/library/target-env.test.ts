import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, formatPlan, plan, rollback, scan } from '../../src/index.js';
import { exported, nightly, site } from '../pulumi/stacks.js';
import { filesUnder } from '../real/support/pulumi/shop.js';

const END = '2090-01-01T00:00:00Z';
const LOST_END = exported(nightly({ inputs: { endTime: END } }));

test('each target reaches its own AWS, and no file holds their variables', async () => {
  const red = await site({ 'red.json': LOST_END, 'blue/dev.json': LOST_END });
  const blue = await site({ unused: '' });
  const env = { ...blue.aws.env(), AWS_SECRET_ACCESS_KEY: 'canary-5521' };
  const [{ cwd }, before] = [red, { ...process.env }];
  const targets = [...red.options.targets, { target: 'bl*', env }];

  const planned = await plan({ cwd, targets, via: 'aws', rules: ['stale-start-time'] });
  expect(planned.states).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
  expect([red, blue].map(({ aws }) => aws.calls.length > 0)).toEqual([true, true]);
  const own = await plan({ cwd, targets: targets.slice(1), via: 'aws' });
  expect((await apply(own.plan, { cwd })).outcomes).toMatchObject([
    { status: 'refused', error: { code: 'usage' } },
  ]);
  expect(await apply(own.plan, { cwd, targets })).toMatchObject({ ok: true });
  expect([red, blue].map(({ aws }) => aws.groupSchedules.get('nightly').endTime)).toEqual([null, END]);

  expect(process.env).toEqual(before);
  expect(formatPlan(own.plan) + Object.values(filesUnder(cwd)).join('')).not.toContain('canary-5521');
  expect((await rollback({ cwd })).outcomes).toMatchObject([{ status: 'refused', error: { code: 'usage' } }]);
  expect(await rollback({ cwd, targets })).toMatchObject({ ok: true });
});

test("a target's profile wins over the process's keys", async () => {
  const { aws, cwd, write } = await site({ 'dev.json': exported() });
  const { AWS_ACCESS_KEY_ID: key, AWS_ENDPOINT_URL } = aws.env('222222222222');
  write('credentials', `[tenant]\naws_access_key_id = ${key}\naws_secret_access_key = test\n`);
  const env = {
    AWS_ENDPOINT_URL,
    AWS_PROFILE: 'tenant',
    AWS_SHARED_CREDENTIALS_FILE: join(cwd, 'credentials'),
  };
  const { states } = await scan({ cwd, targets: [{ target: 'dev.json', env }] });
  expect(states[0].problems[0].message).toContain('are for account 222222222222');
});

/** A fake of both tools, whose state is the file that `STATE` names. */
async function withFakeTools() {
  const tool =
    '#!/bin/sh\ncase "$1" in whoami) echo \'{"url": "file://."}\' ;; *) /bin/cat "$STATE" ;; esac\n';
  const made = await site({
    'a/Pulumi.yaml': 'name: shop\n',
    'a/main.tf': '',
    'bin/pulumi': tool,
    'bin/terraform': tool,
    'a/stale': exported(),
    'a/empty': '{"version": 3, "deployment": {}}',
  });
  for (const name of ['pulumi', 'terraform']) chmodSync(join(made.cwd, 'bin', name), 0o755);
  return { ...made, env: (STATE: string) => ({ PATH: join(made.cwd, 'bin'), STATE }) };
}

test('a tool gets the variables of the target that names its state most closely', async () => {
  const { cwd, env } = await withFakeTools();
  const targets = [
    { target: 'pulumi:*', stacks: ['dev', 'prod'], env: env('empty') },
    { target: 'pulumi:a#prod', env: env('stale') },
    { target: 'terraform:a', env: env('empty') },
  ];
  expect((await scan({ cwd, targets, offline: true })).states).toMatchObject([
    { source: 'pulumi:a#dev', resources: 0 },
    { source: 'pulumi:a#prod', resources: 1 },
    { source: 'terraform:a', status: 'ok' },
  ]);
  const named = await scan({ cwd, settings: { targets }, targets: ['pulumi:a#prod'], offline: true });
  expect(named.findings[0].command).toContain('pulumi:a#prod');
});

test('one stack under two sets of variables is refused, and so is a passphrase in the settings file', async () => {
  const { cwd, env, write } = await withFakeTools();
  const errorOf = async (...targets) => (await scan({ cwd, targets, offline: true })).states[0].error;
  const target = 'pulumi:a#dev';
  expect(await errorOf({ target, env: env('stale') }, { target, env: env('empty') })).toMatchObject({
    code: 'usage',
  });

  write('schedfix.yaml', `targets:\n  - target: pulumi:a\n    env: { PULUMI_CONFIG_PASSPHRASE: hunter2 }\n`);
  const refusal = await scan({ cwd }).catch((error) => error.message);
  expect(refusal).toContain('passphraseEnv');
  expect(refusal).not.toContain('hunter2');
});

test('a scan needs no passphrase, and a repair names the one that is missing', async () => {
  const { cwd, env, write } = await withFakeTools();
  write('a/stale', exported(nightly(), { secrets_providers: { type: 'passphrase' } }));
  const options = {
    cwd,
    offline: true,
    targets: [{ target: 'pulumi:a#dev', env: env('stale'), passphraseEnv: 'UNSET' }],
  };
  const planned = await plan(options);
  expect(planned.states).toMatchObject([{ status: 'ok' }]);
  expect((await apply(planned.plan, options)).outcomes).toMatchObject([
    { error: { code: 'missing-passphrase' } },
  ]);
});

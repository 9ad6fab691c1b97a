import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { cli } from '../support/cli.js';
import { fixture, scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

const [ONE, TWO] = ['111111111111', '222222222222'];
const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

async function twoAccounts() {
  const aws = await fakeAws();
  const cwd = scratch();
  for (const account of [ONE, TWO]) {
    const stale = groupSchedule('stale', 'g', { start_time: '2020-07-01T01:00:00Z' }, { account });
    aws.seedState(
      writeState(cwd, `${account}.tfstate`, [stale, targetAction('t', 'service/c/s', {}, { account })]),
    );
    aws.at({ account }).targetActions.update('t', { endTime: null });
  }
  const run = (args, env = {}) => cli(args, { cwd, env: { ...aws.env(), ...env } });
  const profiles = (text) => {
    writeFileSync(join(cwd, 'aws-config'), text);
    return { AWS_CONFIG_FILE: join(cwd, 'aws-config') };
  };
  const profile = (name, account, more = '') =>
    `[profile ${name}]\naws_access_key_id=${aws.credentials(account).accessKeyId}\naws_secret_access_key=test\n${more}\n`;
  return { aws, cwd, run, profiles, profile };
}

const statuses = ({ json }) => json.states.map(({ status, problems }) => problems?.[0].code ?? status);

test.each([
  ['missing', null, NO_KEYS, /No usable AWS credentials/],
  ['expired', 'expired-token', {}, /have expired/],
  ['invalid', 'invalid-token', {}, /No usable AWS credentials/],
])(
  '%s credentials get one message that offers --offline, beside the offline findings',
  async (_, fault, env, message) => {
    const { aws, run } = await twoAccounts();
    if (fault) aws.inject({}, fault);
    const { code, stdout, stderr } = await run(['scan'], env);
    expect(code).toBe(1);
    expect(stdout).toMatch(message);
    expect(stdout.match(/Or use --offline/g)).toHaveLength(1);
    expect(stdout.match(/warning {2}stale-start-time/g)).toHaveLength(2);
    expect(stderr).toBe('');
  },
);

test('a denied call is named by its IAM action', async () => {
  const { aws, run } = await twoAccounts();
  aws.inject('autoscaling:DescribeScheduledActions', 'deny');
  const { code, stdout } = await run(['scan', '--role-name', 'audit']);
  expect(code).toBe(1);
  expect(stdout.match(/AWS denied autoscaling:DescribeScheduledActions/g)).toHaveLength(1);
  expect(stdout.match(/error {2}lost-end-time/g)).toHaveLength(2);
});

test('one denied account stops nothing else', async () => {
  const { aws, run } = await twoAccounts();
  aws.inject({ operation: 'AssumeRole', when: ({ input }) => input.RoleArn.includes(ONE) }, 'deny');
  const result = await run(['scan', '--role-name', 'audit', '--format', 'json']);
  expect(statuses(result)).toEqual(['access-denied', 'ok']);
  expect(result.json.states[0].problems[0].message).toContain(`arn:aws:iam::${ONE}:role/audit`);
  expect(result.json.findings.filter(({ rule }) => rule === 'lost-end-time')).toMatchObject([
    { account: TWO },
  ]);
});

test.each([[[]], [['--role-name', 'audit']]])(
  'a region that refuses the credentials cuts off no other %j',
  async (flags) => {
    const aws = await fakeAws();
    const cwd = scratch();
    for (const region of ['af-south-1', 'us-east-1'])
      aws.seedState(writeState(cwd, `${region}.tfstate`, [groupSchedule('s', 'g', {}, { region })]));
    aws.inject({ region: 'af-south-1' }, 'invalid-token');
    const result = await cli(['scan', '--format', 'json', ...flags], { cwd, env: aws.env() });
    expect(statuses(result)).toEqual(['no-credentials', 'ok']);
  },
);

test('--profile wins over keys in the environment, and prints no warning', async () => {
  const { aws, run, profiles, profile } = await twoAccounts();
  const env = {
    ...profiles(profile('two', TWO)),
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: undefined,
  };
  const result = await run(['scan', '--profile', 'two', '--format', 'json'], env);
  expect(statuses(result)).toEqual(['account-mismatch', 'ok']);
  expect(result.stderr).toBe('');
  expect(aws.calls.filter(({ account }) => account !== TWO)).toEqual([]);
});

test('a mistyped profile is named', async () => {
  const { aws, run, profiles, profile } = await twoAccounts();
  const result = await run(['scan', '--profile', 'tow', '--format', 'json'], profiles(profile('two', TWO)));
  expect(statuses(result)).toEqual(['no-credentials', 'no-credentials']);
  expect(result.stdout).toContain('The profile \\"tow\\" does not exist');
  expect(aws.calls).toEqual([]);
});

test('the settings give each account a role or a profile, and the state bucket its own', async () => {
  const { aws, cwd, run, profiles, profile } = await twoAccounts();
  aws.s3.put('states', 'one.tfstate', JSON.stringify({ version: 4, serial: 1, lineage: 'l', resources: [] }));
  writeFileSync(
    join(cwd, 'schedfix.yaml'),
    `targets: ['.', 's3://states/']\naccounts:\n  ${ONE}: { role: reader }\n  ${TWO}: { profile: two }\nstateAccess: { role: 'arn:aws:iam::333333333333:role/state' }\n`,
  );
  expect(statuses(await run(['scan', '--format', 'json'], profiles(profile('two', TWO))))).toEqual([
    'ok',
    'ok',
    'ok',
  ]);
  expect(new Set(aws.calls.filter(({ service }) => service === 's3').map(({ account }) => account))).toEqual(
    new Set(['333333333333']),
  );
});

test("a resource's own region wins over --region", async () => {
  const aws = await fakeAws();
  const cwd = scratch('terraform/aliases-two-regions-aws5.38');
  aws.seedState(join(cwd, 'terraform.tfstate'));
  const { json } = await cli(
    [
      'scan',
      '--region',
      'ap-south-1',
      '--min-severity',
      'warning',
      '--now',
      '2026-12-25',
      '--format',
      'json',
    ],
    { cwd, env: aws.env() },
  );
  expect(json).toMatchObject({ findings: [], states: [{ status: 'ok' }] });
  expect(new Set(aws.calls.map(({ region }) => region))).toEqual(new Set(['us-east-1', 'eu-west-1']));
});

test('a resource without an ARN says which account was assumed', async () => {
  const aws = await fakeAws();
  const cwd = scratch();
  cpSync(fixture('pulumi/export-v3.json'), join(cwd, 'stack.json'));
  const run = (...args) => cli(['scan', '--address', '*weekend', ...args], { cwd, env: aws.env() });
  expect((await run()).stdout).toContain('assumed to be in account 123456789012');
  expect((await run('--account', '123456789012')).stdout).not.toContain('assumed');
  expect((await run('--account', ONE)).stdout).toContain('account-mismatch');
});

import { expect, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { brokenSite, statuses } from '../apply/support/site.js';

const SERIAL = 'arn:aws:iam::123456789012:mfa/ci';
const role = (name: string) => `arn:aws:iam::123456789012:role/${name}`;

async function withProfiles(env: Record<string, string | undefined> = {}) {
  const site = await brokenSite();
  site.write('token', 'a web identity');
  site.write(
    'config',
    `[default]\naws_access_key_id=AKIA111111111111\naws_secret_access_key=x
[profile keys]\naws_access_key_id=AKIA222222222222\naws_secret_access_key=x
[profile mfa]\nsource_profile=keys\nrole_arn=${role('admin')}\nmfa_serial=${SERIAL}
[profile orphan]\nsource_profile=gone\nrole_arn=${role('admin')}\nmfa_serial=${SERIAL}\n`,
  );
  for (const [name, value] of Object.entries({ AWS_CONFIG_FILE: site.path('config'), ...env }))
    vi.stubEnv(name, value);
  const problem = async (options = {}) => (await scan({ cwd: site.cwd, ...options })).states[0].problems?.[0];
  return { ...site, problem };
}

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

test.each([
  ['keys in the environment win over AWS_PROFILE', { AWS_PROFILE: 'keys' }, undefined, '123456789012'],
  ['--profile wins over both', { AWS_PROFILE: 'default' }, 'keys', '222222222222'],
  ['AWS_PROFILE wins over the default', { ...NO_KEYS, AWS_PROFILE: 'keys' }, undefined, '222222222222'],
  ['AWS_DEFAULT_PROFILE does too', { ...NO_KEYS, AWS_DEFAULT_PROFILE: 'keys' }, undefined, '222222222222'],
  ['the default profile comes last', NO_KEYS, undefined, '111111111111'],
])('%s', async (_, env, profile, account) => {
  const { aws, problem } = await withProfiles(env);
  await problem({ profile });
  expect(aws.calls[0].account).toBe(account);
});

test("a web identity in the environment wins over a profile's keys", async () => {
  const { aws, path, problem } = await withProfiles({ ...NO_KEYS, AWS_ROLE_ARN: role('ci') });
  vi.stubEnv('AWS_WEB_IDENTITY_TOKEN_FILE', path('token'));
  await problem();
  expect(aws.calls[0].operation).toBe('AssumeRoleWithWebIdentity');
});

test("a mistyped profile does not fall back on the machine's own credentials", async () => {
  const { aws, path, problem } = await withProfiles({
    ...NO_KEYS,
    AWS_PROFILE: 'kyes',
    AWS_ROLE_ARN: role('ci'),
  });
  vi.stubEnv('AWS_WEB_IDENTITY_TOKEN_FILE', path('token'));
  expect(await problem()).toMatchObject({
    code: 'no-credentials',
    message: expect.stringContaining('"kyes"'),
  });
  expect(aws.calls).toEqual([]);
});

test('one MFA code serves a plan, its apply and a rollback', async () => {
  const site = await withProfiles();
  const options = { profile: 'mfa', mfaCode: vi.fn(() => Promise.resolve('123456')) };
  await site.plan(options);
  expect(statuses(await site.apply(options))).toEqual(['applied']);
  expect(statuses(await site.rollback(options))).toEqual(['rolled-back']);
  expect(options.mfaCode.mock.calls).toEqual([[SERIAL]]);
  expect(site.aws.calls.filter(({ operation }) => operation === 'AssumeRole')).toMatchObject([
    { account: '222222222222', input: { SerialNumber: SERIAL, TokenCode: '123456' } },
  ]);
});

test('a wrong MFA code is named as such', async () => {
  const { aws, problem } = await withProfiles();
  const message = 'MultiFactorAuthentication failed with invalid MFA one time pass code.';
  aws.inject('AssumeRole', { code: 'AccessDenied', status: 403, message });
  const mfaCode = () => Promise.resolve('000000');
  expect((await problem({ profile: 'mfa', mfaCode })).message).toContain('invalid MFA one time pass code');
});

test('no code is asked for a profile whose source is missing', async () => {
  const { problem } = await withProfiles();
  const mfaCode = vi.fn(() => Promise.resolve('123456'));
  expect((await problem({ profile: 'orphan', mfaCode })).message).toContain('gone');
  expect(mfaCode).not.toHaveBeenCalled();
});

test('with no way to ask for a code, the library and the CLI each say what to do', async () => {
  const { cli, problem } = await withProfiles();
  expect(await problem({ profile: 'mfa' })).toMatchObject({
    code: 'no-credentials',
    message: expect.stringContaining('mfaCode'),
  });
  const { code, stdout } = await cli(['scan', '--profile', 'mfa']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('no terminal')]);
});

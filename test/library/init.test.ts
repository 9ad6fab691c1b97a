import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { apply, init, isComplete, scan } from '../../src/index.js';
import { loadSettings } from '../../src/settings/load.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';
import { fixture } from '../support/files.js';

const STATE = readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'));
const backend = (type, body = '') => `terraform {\n  backend "${type}" {\n${body}\n  }\n}\n`;
const s3 = (key, more = '') =>
  backend('s3', `bucket = "states"\nkey = "${key}"\nregion = "eu-west-1"\n${more}`);
const BY_WORKSPACE = 'locals { name = terraform.workspace }\n';

/** The targets that follow `.`, as a later run reads them from the file. */
async function targetsOf(files) {
  const cwd = tree(files);
  await init({ cwd });
  return (await loadSettings(undefined, cwd)).targets.slice(1);
}

test.each([
  [
    'a backend with a lock table',
    { 'app/main.tf': s3('app', 'dynamodb_table = "locks"\n# key = "old"') },
    [{ target: 's3://states/app', configDir: 'app', lockTable: 'locks' }],
  ],
  [
    'a lock file',
    { 'main.tf': s3('app', 'use_lockfile = true') },
    [{ target: 's3://states/app', configDir: '.', lockTable: false }],
  ],
  [
    'a table that is no literal',
    { 'main.tofu': s3('app', 'use_lockfile = true\ndynamodb_table = var.table') },
    [{ target: 's3://states/app', configDir: '.' }],
  ],
  [
    'a backend in JSON',
    { 'main.tf.json': '{"terraform":{"backend":{"s3":{"bucket":"states","key":"app"}}}}' },
    [{ target: 's3://states/app', configDir: '.' }],
  ],
  [
    'a backend that only init has completed',
    {
      'main.tf': backend('s3'),
      '.terraform/terraform.tfstate':
        '{"backend":{"type":"s3","config":{"bucket":"states","key":"app","dynamodb_table":null}}}',
    },
    [{ target: 's3://states/app', configDir: '.', lockTable: false }],
  ],
  [
    'workspaces and their var files',
    {
      'main.tf': s3('app') + BY_WORKSPACE,
      'env/dev.tfvars': '',
      'env/prod-eu.tfvars': '',
      'terraform.tfvars': '',
    },
    [{ target: 's3://states/env:/{workspace}/app', configDir: '.', varFiles: ['env/{workspace}.tfvars'] }],
  ],
  [
    'a backend file and a var file for each environment, saved on Windows',
    {
      'main.tf': backend('s3', 'key = "app"'),
      'backends/dev.tfbackend': Buffer.from('\ufeffbucket = "dev-states"\r\n', 'utf16le'),
      'backends/prod.tfbackend': 'bucket = "prod-states"\r\n',
      'config_dev.tfvars': '',
      'config_prod.tfvars': '',
    },
    ['dev', 'prod'].map((name) => ({
      target: `s3://${name}-states/app`,
      configDir: '.',
      varFiles: [`config_${name}.tfvars`],
    })),
  ],
  [
    'backend files by their ending or their content, but no var file or example',
    {
      'a/main.tf': backend('s3'),
      'a/green.backend': 'bucket = "green"\nkey = "a"',
      'a/backend.example.hcl': 'bucket = "yours"\nkey = "a"',
      'b/main.tf': backend('s3', 'key = "b"'),
      'b/env/dev/state.conf': 'bucket = "dev"\nregion = "eu-west-1"',
      'b/env/prod/state.conf': 'bucket = "prod"',
      'b/env/dev/terraform.tfvars': 'bucket = "assets"\nsize = 1',
      'b/env/prod/terraform.tfvars': 'size = 2',
    },
    [
      { target: 's3://green/a', configDir: 'a' },
      ...['dev', 'prod'].map((name) => ({
        target: `s3://${name}/b`,
        configDir: 'b',
        varFiles: [`b/env/${name}/terraform.tfvars`],
      })),
    ],
  ],
  [
    'backends that only their tool can read',
    {
      'a/main.tf': backend('gcs') + BY_WORKSPACE,
      'b/main.tf': s3('${var.name}'),
      'c/main.tf': `${s3('c')}terraform {\n  encryption {}\n}`,
      'd/main.tf': s3('d', 'profile = "one"'),
      'e/main.tf': s3('e', 'assume_role = { role_arn = "arn:aws:iam::111111111111:role/two" }'),
    },
    [
      { target: 'terraform:a', workspaces: 'all' },
      ...['tofu:b', 'tofu:c', 'terraform:d', 'terraform:e'].map((target) => ({ target })),
    ],
  ],
  [
    'local workspaces',
    { 'main.tf': '', 'terraform.tfstate.d/prod/terraform.tfstate': '', 'dev.tfvars': '', 'prod.tfvars': '' },
    [{ target: 'terraform.tfstate.d/prod/terraform.tfstate', configDir: '.', varFiles: ['prod.tfvars'] }],
  ],
  ['a root that was never applied', { 'main.tf': '', 'prod.tfvars': '' }, []],
  [
    'a local backend at another path',
    { 'app/main.tf': backend('local', 'path = "../app.json"'), 'app.json': '{}' },
    [{ target: 'app.json', configDir: 'app' }],
  ],
  [
    'units and projects, but no module',
    {
      'live/a/terragrunt.hcl': 'terraform {\n  source = "../../web"\n}',
      'live/b/terragrunt.hcl': '',
      'web/main.tf': backend('s3'),
      'modules/x/main.tf': backend('s3'),
      'a: #b/Pulumi.yaml': '',
    },
    [{ target: 'terragrunt:live' }, { target: 'pulumi:a: #b', stacks: 'all' }],
  ],
])('init finds %s', async (_, files, targets) => {
  expect(await targetsOf(files)).toEqual(targets);
});

test('init and then scan read every workspace of a fresh checkout', async () => {
  const aws = await fakeAws();
  vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
  aws.s3.createBucket('states');
  const keys = ['app.tfstate', 'teams/app/prod/app.tfstate'];
  for (const key of [...keys, 'app.tfstate.tflock', 'teams/app/prod/other.tfstate'])
    aws.s3.put('states', key, STATE);
  const cwd = tree({ 'app/main.tf': s3('app.tfstate', 'workspace_key_prefix = "teams/app"') });

  const options = { cwd, offline: true, strict: true };
  expect(isComplete(await scan(options))).toBe(false);
  await init({ cwd });
  const result = await scan(options);
  expect(result.states.map(({ source }) => source)).toEqual(keys.map((key) => `s3://states/${key}`));
  expect(isComplete(result)).toBe(true);
});

test('init gives the commands that must come first, and copies no credential', async () => {
  const cwd = tree({
    'a/main.tf': backend('pg', 'conn_str = "postgres://u:hunter2@db"'),
    'b/main.tf': s3('b', 'access_key = "hunter2"'),
  });
  const { file, text, setUp } = await init({ cwd, dryRun: true });
  expect(setUp).toEqual(['terraform -chdir=a init', 'terraform -chdir=b init']);
  expect([file, text.includes('hunter2'), existsSync(join(cwd, 'schedfix.yaml'))]).toEqual([
    null,
    false,
    false,
  ]);
});

test.each(['schedfix.yaml', 'schedfix.yml'])('init leaves a %s alone', async (name) => {
  const cwd = tree({ 'main.tf': '', [name]: '# mine' });
  await expect(init({ cwd })).rejects.toThrow(`${name} exists`);
  expect(readFileSync(join(cwd, name), 'utf8')).toBe('# mine');
});

test('init says when there is nothing to scan', async () => {
  await expect(init({ cwd: tree({ 'README.md': '' }) })).rejects.toMatchObject({ code: 'no-states' });
});

test('dryRun is no option of apply, which would write all the same', async () => {
  await expect(apply('plan.json', { dryRun: true })).rejects.toThrow('There is no option "dryRun"');
});

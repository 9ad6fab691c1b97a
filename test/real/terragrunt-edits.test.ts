// Migrations whose values are in Terragrunt's files. Their proof is the real provider's empty plan.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fakeAws } from '../fake-aws/for-test.js';
import { run, succeeds } from './support/process.js';
import { providerFile } from './support/providers.js';
import { workspace } from './support/workspace.js';

const NO_CHANGES = { code: 0, output: expect.stringContaining('No changes') };
const SECRET = 'hunter2-beside-the-zone';

const COMMON = {
  'modules/night/provider.tf': providerFile('6.46', 'us-east-1'),
  'modules/night/main.tf': `
variable "group" { type = string }
variable "zone" { type = string }
variable "night" { type = object({ recurrence = string, size = number }) }

resource "aws_autoscaling_schedule" "night" {
  autoscaling_group_name = var.group
  scheduled_action_name  = "night"
  recurrence             = var.night.recurrence
  time_zone              = var.zone
  min_size               = var.night.size
  max_size               = 20
  desired_capacity       = var.night.size
}
`,
  'root.hcl': `
remote_state {
  backend  = "local"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { path = "\${get_repo_root()}/states/\${basename(get_terragrunt_dir())}.tfstate" }
}
`,
  // 20:00 in UTC is 05:00 on the next day in Tokyo.
  'step.yaml': 'version: 1\nsteps:\n  - zone: { to: Asia/Tokyo, keep: instants }\n',
};

const HEAD = `include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "\${get_repo_root()}/modules//night"
}
`;

const inTokyo = (text: string): string =>
  text.replace('"Etc/UTC"', '"Asia/Tokyo"').replace('0 20 * * MON-FRI', '0 5 * * TUE-SAT');

async function repositoryOf(own: Record<string, string>, groups: readonly string[]) {
  const aws = await fakeAws();
  for (const name of groups) aws.groups.put({ name, minSize: 6, maxSize: 20, desiredCapacity: 6 });
  const files = { ...COMMON, ...own };
  const env = { TG_TF_PATH: 'terraform', SIZE: '2' };
  const repository = await workspace(aws, { files, env, provider: null, init: false });
  await succeeds(run('git', ['init'], { cwd: repository.dir, env: repository.env }));

  const terragrunt = (dir: string, ...args: string[]) =>
    run('terragrunt', args, { cwd: join(repository.dir, dir), env: repository.env });
  const migrate = async (...flags: string[]) => {
    const args = ['step.yaml', 'terragrunt:live', '--write-config', '--yes', '--format', 'json'];
    const { code, json, stdout } = await repository.schedfix('migrate', ...args, ...flags);
    expect({
      code,
      heldBack: json.plan.heldBack,
      failed: json.outcomes.filter(({ error }) => error),
    }).toEqual({
      code: 0,
      heldBack: [],
      failed: [],
    });
    expect(stdout).not.toContain(SECRET);
    return json;
  };
  const expectFiles = (edited: (text: string) => string = (text) => text): void => {
    for (const [name, text] of Object.entries(files)) expect(repository.read(name)).toBe(edited(text));
  };
  const plan = (dir: string) => terragrunt(dir, 'plan', '-detailed-exitcode', '-no-color');
  return { repository, terragrunt, migrate, expectFiles, plan };
}

test('the zone is migrated in an env.hcl that two units read', async () => {
  const unit = (group: string): string => `${HEAD}
locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}

inputs = {
  group = "${group}"
  zone  = local.env.locals.zone
  night = {
    recurrence = "0 20 * * MON-FRI"
    size       = tonumber(get_env("SIZE"))
  }
}
`;
  const units = ['api', 'web'];
  const { repository, terragrunt, migrate, expectFiles, plan } = await repositoryOf(
    {
      'live/env.hcl': `locals {\n  token = "${SECRET}"\n  zone  = "Etc/UTC"\n}\n`,
      ...Object.fromEntries(units.map((name) => [`live/${name}/terragrunt.hcl`, unit(name)])),
    },
    units,
  );
  for (const name of units) await succeeds(terragrunt(`live/${name}`, 'apply', '-auto-approve'));

  await migrate();
  expectFiles(inTokyo);
  for (const name of units) expect(await plan(`live/${name}`)).toMatchObject(NO_CHANGES);
  expect((await migrate()).plan.entries).toEqual([]);
  expect((await repository.schedfix('rollback', '--yes')).code).toBe(0);
  expectFiles();
}, 600_000);

test('a stack is migrated in its own file and its catalog, and is right before and after it is regenerated', async () => {
  const { repository, terragrunt, migrate, expectFiles, plan } = await repositoryOf(
    {
      'catalog/night/terragrunt.hcl': `${HEAD}
inputs = {
  group = values.group
  zone  = values.zone
  night = { recurrence = "0 20 * * MON-FRI", size = values.size }
}
`,
      'live/terragrunt.stack.hcl': `locals {
  zone = "Etc/UTC"
}

unit "web" {
  source = "../catalog/night"
  path   = "web"
  values = { group = "web", zone = local.zone, size = tonumber(get_env("SIZE")), token = "${SECRET}" }
}
`,
    },
    ['web'],
  );
  const unit = 'live/.terragrunt-stack/web';
  const generate = () => succeeds(terragrunt('live', 'stack', 'generate'));
  const copies = () =>
    ['terragrunt.hcl', 'terragrunt.values.hcl'].map((name) => repository.read(`${unit}/${name}`));
  const expectNothingOwed = async (): Promise<void> => {
    expect((await migrate()).plan.entries).toEqual([]);
    const { json } = await repository.schedfix('scan', 'terragrunt:live', '--format', 'json');
    expect(json.findings.map(({ rule }) => rule)).not.toContain('owed-edit');
  };
  await generate();
  await succeeds(terragrunt(unit, 'apply', '-auto-approve'));
  const original = copies();

  const { outcomes } = await migrate('--verify');
  expect(outcomes.flatMap(({ notes }) => notes)).toContainEqual(
    expect.stringMatching(/^Verified.*terragrunt stack generate --working-dir live/),
  );
  expectFiles(inTokyo);
  expect(copies()).toEqual(original);
  await expectNothingOwed();
  expect((await repository.schedfix('rollback', '--yes')).code).toBe(0);
  expectFiles();

  await migrate();
  await generate();
  expect(await plan(unit)).toMatchObject(NO_CHANGES);
  await expectNothingOwed();
  const rolledBack = await repository.schedfix('rollback', '--yes');
  expect([rolledBack.code, rolledBack.stdout]).toEqual([0, expect.stringContaining('stack generate')]);
  expectFiles();
  await generate();
  expect(copies()).toEqual(original);
  expect(await plan(unit)).toMatchObject(NO_CHANGES);
}, 600_000);

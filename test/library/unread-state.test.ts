// Whatever the targets, and whether or not its state can be read, a root is judged once.
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { init, isComplete, list, scan } from '../../src/index.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { applied, MAIN, minimumsIn, NOW, planIn, scanIn } from '../inputs/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';
import { fixture } from '../support/files.js';

const FAULTY = MAIN.replace('default = 1', 'default = 8');
const s3 = (body = 'bucket = "states"\nkey = "app.tfstate"'): string =>
  `terraform {\nbackend "s3" {\n${body}\n}\n}\n`;
const unit = (source: string): string => `terraform {\n source = "${source}"\n}\ninputs = { size = 8 }`;

/** An AWS with no bucket, and tools that run `script`. */
async function world(script = 'exit 1') {
  const aws = await fakeAws();
  for (const [name, value] of Object.entries(aws.env())) vi.stubEnv(name, value);
  const bin = tree({ terraform: `#!/bin/sh\n${script}`, terragrunt: `#!/bin/sh\n${script}` });
  for (const tool of ['terraform', 'terragrunt']) chmodSync(join(bin, tool), 0o755);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  return aws;
}

describe('a root whose state cannot be read', () => {
  test.each([
    ['an S3 object', { 'main.tf': FAULTY + s3() }],
    ['the workspaces in a bucket', { 'main.tf': `${FAULTY}${s3()}locals { a = terraform.workspace }` }],
    [
      'three backends, with var files that change no schedule',
      {
        'main.tf': FAULTY + s3('key = "a"'),
        'aaa.tfvars': 'password = "a"',
        'bbb.tfvars': 'password = "b"',
        ...Object.fromEntries(['aaa', 'bbb', 'ccc'].map((name) => [`${name}.backend`, `bucket = "${name}"`])),
      },
    ],
    ['a tool', { 'main.tf': `${FAULTY}terraform {\nbackend "gcs" {}\n}` }],
    [
      "a tool's workspaces",
      { 'main.tf': `${FAULTY}terraform {\nbackend "gcs" {}\n}\nlocals { a = terraform.workspace }` },
    ],
    ['a unit', { 'web/main.tf': MAIN, 'live/a/terragrunt.hcl': unit('../../web') }],
    ['a corrupt file', { 'main.tf': FAULTY, 'terraform.tfstate': '{"version": 4, "resou' }],
  ])('is judged once after init, and the scan is not clean: %s', async (_, files) => {
    await world();
    const cwd = tree(files);
    await init({ cwd });
    const result = await scanIn(cwd);
    expect([minimumsIn(result), result.coverage.actions, isComplete(result)]).toEqual([[8], 1, false]);
    expect(result.states.filter(({ status }) => status !== 'error')).toEqual([]);
  });

  test('is reported under the name of its state, with no command, and nothing is planned for it', async () => {
    const cwd = tree({
      'app/main.tf': MAIN.replace('var.start', '"2020-01-01T02:00:00Z"'),
      'app/.terraform/terraform.tfstate': '{"backend":{"type":"pg","config":{}}}',
    });
    const { states, findings } = await scanIn(cwd);
    expect(states).toMatchObject([
      { source: 'app', status: 'error', configurationOnly: true, error: { code: 'remote-backend' } },
    ]);
    expect(findings.map(({ rule, command }) => [rule, command])).toEqual([['pinned-start-time', undefined]]);
    expect((await planIn(cwd, { writeConfig: true, allow: ['pinned-start-time'] })).plan.entries).toEqual([]);

    const { code, stdout } = await cli(['scan', '--offline'], { cwd });
    expect(code).toBe(1);
    expect(stdout).toMatch(/1 finding .*1 root without state.*1 state not read/s);
  });

  test("is judged with its own var files, beside another workspace's state", async () => {
    const cwd = applied(
      tree({ 'main.tf': MAIN, 'prod.tfvars': 'size = 9', 'b.tfstate': '{"ver' }),
      'dev-web',
    );
    expect((await scanIn(cwd)).coverage.actions).toBe(1);
    const targets = ['terraform.tfstate', { target: 'b.tfstate', varFiles: ['prod.tfvars'] }];
    expect((await scanIn(cwd, { targets })).findings).toContainEqual(
      expect.objectContaining({ source: 'b.tfstate', declared: 9 }),
    );
  });
});

describe('each action counts once', () => {
  test.each([['terragrunt:live'], ['terragrunt:link']])('under . and %s', async (target) => {
    await world('case "$*" in *"state pull") cat ../../stored.txt ;; render*) exit 1 ;; esac');
    const cwd = tree({ 'web/main.tf': MAIN, 'live/a/terragrunt.hcl': unit('../../web') });
    applied(cwd, 'dev-web', {}, 'stored.txt');
    symlinkSync('live', join(cwd, 'link'));
    const { states, coverage } = await scanIn(cwd, { targets: ['.', target] });
    expect(states).toMatchObject([{ source: `${target}/a`, status: 'ok' }]);
    expect(coverage).toMatchObject({ actions: 1, unread: [] });
  });

  test("where a unit's state file is still empty", async () => {
    await world('case "$*" in render*) exit 1 ;; esac');
    const cwd = tree({
      'web/main.tf': MAIN,
      'live/a/terragrunt.hcl': unit('../../web'),
      'live/a/terraform.tfstate': '',
      'other/main.tf': MAIN,
      'other/terraform.tfstate': '',
    });
    const { states } = await scanIn(cwd, { targets: ['.', 'terragrunt:live'] });
    expect(states.map(({ source }) => source)).toEqual(['other/terraform.tfstate', 'terragrunt:live/a']);
  });

  test("where a unit's source is computed", async () => {
    const cwd = tree({
      'web/main.tf': FAULTY + s3(''),
      'live/terragrunt.hcl': unit('${get_repo_root()}/web'),
    });
    mkdirSync(join(cwd, '.git'));
    expect((await scanIn(cwd)).states.map(({ source }) => source)).toEqual(['live']);
    expect((await init({ cwd })).targets).toEqual([{ target: '.' }, { target: 'terragrunt:live' }]);
  });

  test("where a root's backend names an object that has no configDir", async () => {
    await world();
    const cwd = tree({ 'app/main.tf': FAULTY + s3() });
    const sourcesWith = async (object: string) =>
      (await scanIn(cwd, { targets: ['.', object] })).findings.map(({ source }) => source);
    expect(await sourcesWith('s3://states/app.tfstate')).toEqual(['s3://states/app.tfstate']);
    expect(await sourcesWith('s3://states/other.tfstate')).toEqual(['app']);
  });
});

test('only an action that a state lacks is called not applied', async () => {
  const statusIn = async (files) =>
    (await list({ cwd: tree({ 'main.tf': MAIN, ...files }), offline: true, now: NOW })).actions[0].status;
  expect(await statusIn({ 'terraform.tfstate': '' })).toBe('not-applied');
  expect(await statusIn({ 'backend.tf': s3() })).toBe('not-compared');
  expect(await statusIn({ 'terraform.tfstate': '{"ver' })).toBe('not-compared');
});

test('a folder of modules says so, with a command that scans one', async () => {
  const cwd = tree({ 'infra/modules/a/main.tf': 'variable "a" {}', 'infra/modules/pool/main.tf': FAULTY });
  const advice = /only modules.*schedfix scan infra\/modules\/pool$/;
  expect((await scanIn(cwd)).states[0].error?.message).toMatch(advice);
  await expect(init({ cwd })).rejects.toThrow(advice);
  expect(minimumsIn(await scanIn(cwd, { targets: ['infra/modules/pool'] }))).toEqual([8]);
});

describe('a Terragrunt stack', () => {
  const STACK = {
    'catalog/web/main.tf': MAIN,
    'catalog/unit/terragrunt.hcl': unit('../web'),
    'live/terragrunt.stack.hcl': 'unit "app" {\n source = "../catalog/unit"\n path = "app"\n}',
  };

  test('is unread until it is generated, and init says how', async () => {
    const cwd = tree(STACK);
    const command = 'terragrunt stack generate --working-dir live';
    const unread = [
      { path: 'live', name: 'unit.app', reason: 'a Terragrunt stack that is not generated', command },
    ];
    expect((await scanIn(cwd)).coverage).toMatchObject({ actions: 1, unread });
    expect(await init({ cwd })).toMatchObject({
      targets: [{ target: '.' }, { target: 'terragrunt:live' }],
      setUp: [command],
    });
    expect((await scanIn(cwd)).coverage).toMatchObject({ actions: 1, unread });
  });

  test.each([
    ['"${local.url}//app"', true],
    ['"${get_env("CATALOG")}/app"', true],
    ['"${local.loop}/app"', true],
    ['"${get_repo_root()}/app"', true],
    ['"${get_repo_root()}/units/app"', false],
    ['"${local.units}//app"', false],
    ['"${dirname(find_in_parent_folders("root.hcl"))}/units/app"', false],
    ['find_in_parent_folders("units/app")', false],
  ])('with the source %s, a folder that ends alike stays a unit: %s', async (source, isUnit) => {
    const cwd = tree({
      '.git/HEAD': '',
      'root.hcl': '',
      'web/main.tf': MAIN,
      'units/app/terragrunt.hcl': unit('../../web'),
      'live/.terragrunt-stack/app/README': '',
      'live/terragrunt.stack.hcl': `locals {
  url   = "git::https://example.invalid/catalog.git"
  units = "\${get_terragrunt_dir()}/../units"
  loop  = local.loop
}
unit "app" {
  source = ${source}
  path   = "app"
}`,
    });
    const { states } = await scanIn(cwd);
    expect(states.some(({ source }) => source === 'units/app')).toBe(isUnit);
  });

  test('once generated, stands in for its template', async () => {
    const generated = 'live/.terragrunt-stack/app';
    // Terragrunt copies the template as it is, so its source is written from the generated folder.
    const copied = unit('../../../catalog/web');
    const cwd = tree({
      ...STACK,
      'catalog/unit/terragrunt.hcl': copied,
      [`${generated}/terragrunt.hcl`]: copied,
    });
    const { states, coverage } = await scanIn(cwd);
    expect(states.map(({ source }) => source)).toEqual([generated]);
    expect(coverage).toMatchObject({
      actions: 1,
      unread: [{ path: generated, reason: 'a Terragrunt unit' }],
    });
  });
});

test.each([
  ['name: shop\noptions: { refresh: always', ['Pulumi.yaml']],
  ['name: shop\noptions: { refresh: always }', []],
])('a Pulumi.yaml is unread if it does not parse: %j', async (text, unread) => {
  const cwd = tree({ 'Pulumi.yaml': text, 'stack.json': readFileSync(fixture('pulumi/checkpoint-v3.json')) });
  const { coverage } = await scan({ cwd, offline: true, targets: ['stack.json'] });
  expect(coverage.unread.map(({ path }) => path)).toEqual(unread);
});

// What discovery leaves out is in the coverage, until another target reaches it.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { isComplete, scan } from '../../src/index.js';
import { fixture } from '../support/files.js';
import { tree } from './tree.js';

const STATE = readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'));
const CHECKPOINT = readFileSync(fixture('pulumi/checkpoint-v3.json'));
const PG = '{"backend":{"type":"pg","config":{}}}';

/** Fakes of the tools, which list the workspaces and stacks `dev` and `prod`, and hold the file `remote` for each. */
const FAKE_TOOL = `#!/bin/sh
case "$*" in
*'workspace list') printf '* default\\n  dev\\n  prod\\n' ;;
'stack ls'*) echo '[{"name":"dev","current":true},{"name":"prod"}]' ;;
'state pull') [ -z "$TF_WORKSPACE" ] || cat remote ;;
'stack export'*) cat remote ;;
esac
`;

function repository(files) {
  const tools = ['terraform', 'terragrunt', 'pulumi'];
  const bin = tree(Object.fromEntries(tools.map((tool) => [tool, FAKE_TOOL])));
  for (const tool of tools) chmodSync(join(bin, tool), 0o755);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const cwd = tree(files);
  return async (targets, options = {}) => {
    const result = await scan({ cwd, offline: true, targets, ...options });
    return {
      result,
      sources: result.states.map(({ source, error }) => (error ? `${source} ${error.code}` : source)),
      unread: result.coverage.unread.map(({ path, name }) => (name ? `${path}#${name}` : path)),
    };
  };
}

describe('a folder search', () => {
  const FILES = {
    'app/terraform.tfstate': STATE,
    'live/terragrunt.hcl': 'remote_state {}',
    'live/web/terragrunt.hcl': 'terraform {\n  source = "../../web"\n}',
    'web/main.tf': 'terraform {\n  backend "s3" {}\n}',
    'api/Pulumi.yaml': 'name: api',
    'api/remote': CHECKPOINT,
  };

  test('names the units and projects, with the command that reads each', async () => {
    const { result } = await repository(FILES)(['.']);
    expect(result.coverage.unread).toEqual([
      { path: 'api', reason: 'a Pulumi project', command: 'schedfix scan pulumi:api' },
      { path: 'live/web', reason: 'a Terragrunt unit', command: 'schedfix scan terragrunt:live/web' },
    ]);
    expect(isComplete(result)).toBe(true);
  });

  test('is incomplete under strict, until other targets reach them', async () => {
    const run = repository(FILES);
    expect(isComplete((await run(['.'], { strict: true })).result)).toBe(false);
    const all = await run(['app', 'api', 'live', 'terragrunt:live', 'pulumi:api'], {
      strict: true,
      stacks: 'all',
    });
    expect([all.unread, isComplete(all.result)]).toEqual([[], true]);
    expect((await run(['app', 'api'])).sources).toEqual(['api no-states', 'app/terraform.tfstate']);
  });

  test('has read a project whose checkpoints it found', async () => {
    const run = repository({ 'infra/Pulumi.yaml': 'name: shop', '.pulumi/stacks/shop/dev.json': CHECKPOINT });
    expect((await run(['.'])).unread).toEqual([]);
  });

  test('gives each entry to one shard', async () => {
    const run = repository(FILES);
    const shards = await Promise.all([1, 2, 3].map((index) => run(['.'], { shard: { index, count: 3 } })));
    expect(shards.flatMap(({ unread }) => unread).sort()).toEqual(['api', 'live/web']);
  });

  test.each([
    ['no backend', { 'main.tf': '# backend "s3" {}\n' }, undefined],
    ['a backend', { 'main.tf': 'terraform {\n  backend "gcs" {}\n}' }, 'uninitialised "gcs" backend'],
    [
      'a backend in UTF-16',
      { 'main.tf': Buffer.from('\ufeffterraform { backend "s3" {} }', 'utf16le') },
      '"s3"',
    ],
    ['a backend in JSON', { 'main.tf.json': '{"terraform":{"backend":{"pg":{}}}}' }, '"pg"'],
    ['HCP Terraform', { 'main.tf': 'terraform {\n  cloud {}\n}' }, '"cloud"'],
    [
      'Terragrunt',
      { 'main.tf': 'terraform {\n  backend "s3" {}\n}', 'terragrunt.hcl': '' },
      'a Terragrunt unit',
    ],
  ])('checks the configuration of a root with %s', async (_, files, reason) => {
    const { result } = await repository(files)(['.']);
    expect(result.states).toMatchObject([{ status: 'ok', configurationOnly: true }]);
    expect(result.coverage.unread).toMatchObject(reason ? [{ reason: expect.stringContaining(reason) }] : []);
  });
});

describe("a tool's target", () => {
  const ROOT = { 'app/main.tf': '', 'app/.terraform/terraform.tfstate': PG, 'app/remote': STATE };

  test('names the other workspaces, unless the user chose some', async () => {
    const run = repository(ROOT);
    expect((await run(['terraform:app'])).unread).toEqual(['app#dev', 'app#prod']);
    expect((await run(['terraform:app', 'terraform:app#dev'])).unread).toEqual(['app#prod']);
    expect((await run(['terraform:app'], { workspaces: ['dev'] })).unread).toEqual([]);
  });

  test('reads all workspaces but a default that was never used', async () => {
    const run = repository({ ...ROOT, 'unit/terragrunt.hcl': '', 'unit/main.tf': '', 'unit/remote': STATE });
    expect(await run(['terraform:app', 'terragrunt:unit'], { workspaces: 'all' })).toMatchObject({
      sources: ['terraform:app#dev', 'terraform:app#prod', 'terragrunt:unit#dev', 'terragrunt:unit#prod'],
      unread: [],
    });
    await expect(run(['app'], { workspaces: 'all' })).rejects.toThrow('--all-workspaces needs a terraform:');
  });

  test('stands for a file that holds the same state, and for no other version of it', async () => {
    const older = String(CHECKPOINT).replaceAll(/"startTime": "\d{4}/g, '"startTime": "2001');
    const run = repository({
      'Pulumi.yaml': '',
      remote: CHECKPOINT,
      'same.json': CHECKPOINT,
      'older.json': older,
    });
    expect((await run(['.', 'pulumi:.'])).sources).toEqual(['older.json', 'pulumi:.#dev']);
  });

  test('names the other stacks', async () => {
    const run = repository({ 'Pulumi.yaml': '', remote: CHECKPOINT });
    expect(await run(['pulumi:.'])).toMatchObject({ sources: ['pulumi:.#dev'], unread: ['.#prod'] });
  });

  test.each([
    ['terraform:**', ['terraform:envs/a', 'terraform:envs/b']],
    ['terraform:envs/{a,docs}#default', ['terraform:envs/a']],
    ['terragrunt:envs/*', ['terragrunt:envs/live/web']],
    ['terragrunt:**', ['terragrunt:envs/live/web']],
    ['pulumi:envs/*#prod', ['pulumi:envs/api#prod']],
    ['pulumi:envs/a*x', ['pulumi:envs/a*x no-states']],
  ])('may be the glob %s', async (target, sources) => {
    const run = repository({
      'envs/a/main.tf': 'module "lib" { source = "../lib" }',
      'envs/b/main.tf': '',
      'envs/lib/main.tf': '',
      'modules/unused/main.tf': '',
      'envs/docs/README.md': '',
      'envs/notes.txt': '',
      'envs/live/web/terragrunt.hcl': '',
      'envs/api/Pulumi.yaml': '',
      'envs/api/remote': CHECKPOINT,
    });
    expect((await run([target])).sources).toEqual(sources);
  });
});

describe('a type that no rule reads', () => {
  const REDSHIFT = 'aws_redshift_scheduled_action';
  const TARGET = 'awscc_applicationautoscaling_scalable_target';
  const STACK = 'aws_cloudformation_stack';
  const resource = (type, attributes = {}) => ({
    mode: 'managed',
    type,
    name: 'a',
    instances: [{ attributes }],
  });
  const state = (...resources) => JSON.stringify({ version: 4, serial: 1, lineage: 'a', resources }, null, 2);
  const PULUMI = 'aws:redshift/scheduledAction:ScheduledAction';

  test.each([
    ['a state', state(resource(REDSHIFT), resource(REDSHIFT)), [REDSHIFT]],
    [
      'a target that embeds actions',
      state(resource(TARGET, { scheduled_actions: [{ schedule: 'x' }] })),
      [TARGET],
    ],
    ['a target that embeds none', state(resource(TARGET, { scheduled_actions: [] }), resource(STACK)), []],
    [
      'a template',
      state(resource(STACK, { template_body: 'Type: AWS::AutoScaling::ScheduledAction' })),
      [STACK],
    ],
    [
      'a template of a target',
      state(resource(STACK, { template_body: '  ScheduledActions:\n  - a' })),
      [STACK],
    ],
    ['a plan', JSON.stringify({ format_version: '1.2', resource_changes: [resource(REDSHIFT)] }), [REDSHIFT]],
    [
      'a stack',
      JSON.stringify({
        version: 3,
        deployment: { resources: [{ urn: 'urn:pulumi:a::b::c::d', type: PULUMI }] },
      }),
      [PULUMI],
    ],
  ])('in %s', async (_, text, types) => {
    const { result } = await repository({ 'a.json': text })(['a.json']);
    expect([result.states[0].status, result.coverage.unread.map(({ name }) => name)]).toEqual(['ok', types]);
  });

  test('in a configuration, and once where its state has it too', async () => {
    const main = `resource "${REDSHIFT}" "a" {}\n# resource "awscc_redshift_scheduled_action" "b" {}`;
    const run = repository({
      'a/main.tf': main,
      'b/main.tf': main,
      'b/terraform.tfstate': state(resource(REDSHIFT)),
    });
    expect((await run(['.'])).unread).toEqual([`a#${REDSHIFT}`, `b#${REDSHIFT}`]);
  });
});

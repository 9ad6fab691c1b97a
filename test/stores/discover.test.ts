import { linkSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { fixture } from '../support/files.js';
import { coded, contextIn, statesOf } from './contract.js';
import { tree } from './tree.js';

// Root may read any folder, so one that is closed to us has to be faked.
vi.mock('node:fs/promises', async (importOriginal) => {
  const fs = await importOriginal();
  const denied = Object.assign(new Error('denied'), { code: 'EACCES', syscall: 'scandir' });
  return {
    ...fs,
    readdir: (path, options) =>
      /\/closed\/?$/.test(path) ? Promise.reject(denied) : fs.readdir(path, options),
  };
});

const POINTER = readFileSync(fixture('terraform/s3-backend-terraform/dot-terraform.tfstate'), 'utf8');
const files = (...names) => tree(Object.fromEntries(names.map((name) => [name, '{}'])));
const find = (dir, ...targets) =>
  statesOf(
    targets.map((target) => (typeof target === 'string' ? { target } : target)),
    contextIn(dir),
  );
const sources = async (dir, ...targets) =>
  (await find(dir, ...targets)).map(({ source, tentative, error }) =>
    error ? `${source} ${error.code}` : tentative ? `${source}?` : source,
  );

describe('a search', () => {
  const STATES = [
    '.pulumi/stacks/shop/dev.json',
    'a/export.json?',
    'a/old.tfstate.gz',
    'b/c/dump.json.gz?',
    'b/terraform.tfstate',
  ];
  const SKIPPED = [
    '.git/a.json',
    '.schedfix/a.tfstate',
    'journal/.schedfix-data',
    'journal/runs/a.tfstate',
    'node_modules/x/a.json',
    'b/.terraform/terraform.tfstate',
    'b/.terragrunt-cache/x/terraform.tfstate',
    'b/terraform.tfstate.backup',
    'b/.terraform.tfstate.lock.info',
    'b/main.tf.json',
    'b/prod.tfvars.json',
    'package-lock.json',
    '.pulumi/history/shop/dev/a.json',
    '.pulumi/backups/shop/dev/a.json',
    '.pulumi/locks/dev/a.json',
    '.pulumi/credentials.json',
    '.pulumi/stacks/shop/dev.json.bak',
    '.pulumi/stacks/shop/dev.json.attrs',
  ];

  it.each(['.', './', '**', '*'])('of %s finds states and passes over the rest', async (target) => {
    const dir = files(...STATES.map((name) => name.replace('?', '')), ...SKIPPED);
    expect(await sources(dir, target)).toEqual(STATES);
  });

  it('takes any name from a glob, but only state names from a folder', async () => {
    const dir = files('states/prod', 'states/dev.tfstate', 'other/dev.tfstate');
    expect(await sources(dir, 'states')).toEqual(['states/dev.tfstate']);
    expect(await sources(dir, 'states/*')).toEqual(['states/dev.tfstate', 'states/prod?']);
    expect(await sources(dir, `${dir}/{states,other}/*.tfstate`)).toEqual([
      'other/dev.tfstate',
      'states/dev.tfstate',
    ]);
  });

  it('reads a named file whatever it is called, and is then sure of it', async () => {
    const dir = files('a.json', 'b.tfstate.backup', '[x].tfstate');
    expect(await sources(dir, '.', './a.json', 'b.tfstate.backup', '[x].tfstate')).toEqual([
      '[x].tfstate',
      'a.json',
      'b.tfstate.backup',
    ]);
  });

  it('gives sources that are targets for the same states', async () => {
    const dir = files(
      'in/-',
      'in/terraform:a.tfstate',
      'in/é *.tfstate',
      'in/main.tf',
      'out/a.tfstate',
      'out/main.tf',
    );
    const found = await find(join(dir, 'in'), './-', '.', '../out');
    expect(found.map(({ source }) => source)).toEqual([
      './-',
      './terraform:a.tfstate',
      `${dir}/out/a.tfstate`,
      'é *.tfstate',
    ]);
    for (const state of found) expect(await find(join(dir, 'in'), state.source)).toEqual([state]);
  });

  it('counts a state once however it is linked, and leaves loops alone', async () => {
    const dir = files('root/production/a.tfstate', 'outside/b.tfstate', 'beside/c.tfstate');
    symlinkSync('production', join(dir, 'root/now'));
    symlinkSync('a.tfstate', join(dir, 'root/production/soft.tfstate'));
    linkSync(join(dir, 'root/production/a.tfstate'), join(dir, 'root/production/hard.tfstate'));
    symlinkSync('../..', join(dir, 'root/production/up'));
    symlinkSync('../outside', join(dir, 'root/shared'));
    symlinkSync('../root', join(dir, 'outside/back'));
    expect(await sources(dir, 'root')).toEqual(['root/production/a.tfstate', 'root/shared/b.tfstate']);
    expect(await sources(dir, 'root/**/*.tfstate')).toEqual(['root/now/a.tfstate', 'root/shared/b.tfstate']);
  });

  it('matches linked files and folders with a glob', async () => {
    const dir = files('real/a.tfstate', 'more/b.tfstate');
    mkdirSync(join(dir, 'links'));
    symlinkSync('../real/a.tfstate', join(dir, 'links/a.tfstate'));
    symlinkSync('../more', join(dir, 'links/more'));
    expect(await sources(dir, 'links/*')).toEqual(['links/a.tfstate', 'links/more/b.tfstate']);
  });

  it('reports each thing that it cannot reach, and goes on', async () => {
    const dir = files('x/a.tfstate', 'x/closed/b.tfstate', 'empty/readme');
    symlinkSync('nowhere', join(dir, 'x/broken.tfstate'));
    expect(await sources(dir, 'x', 'empty', 'gone', '*.none', 'gs://b/k', '')).toEqual([
      ' usage',
      '*.none no-states',
      'empty no-states',
      'gone not-found',
      'gs://b/k usage',
      'x/a.tfstate',
      'x/broken.tfstate not-found',
      'x/closed io-error',
    ]);
    expect(await sources(dir, '**/a.tfstate')).toEqual(['x/a.tfstate', 'x/closed io-error']);
  });

  it.each([
    ['Pulumi.yaml', 'pulumi:infra'],
    ['terragrunt.hcl', 'terragrunt:.'],
  ])('points from a %s to its target, whatever other JSON is there', async (name, better) => {
    const found = await find(files(`infra/${name}`, 'infra/package.json', 'infra/tsconfig.json'), '.');
    expect(found).toMatchObject([{ source: '.', error: coded('no-states', `schedfix scan ${better}`) }]);
  });
});

describe('a Terraform folder', () => {
  it('is the configuration of its states, unless another is named', async () => {
    const dir = files('app/main.tf', 'app/terraform.tfstate.d/dev/terraform.tfstate');
    expect(await find(dir, '.')).toMatchObject([{ configDir: 'app', workspace: 'dev' }]);
    expect(await find(dir, { target: '.', configDir: './src/' }, '-')).toMatchObject([
      { source: '-', location: { type: 'stdin' }, configDir: null },
      { configDir: 'src' },
    ]);
  });

  it('with no state is checked by itself, unless it is a module', async () => {
    const dir = tree({
      'new/main.tf': 'module "a" { source = "../lib/svc" }\n# source = "../other"',
      'lib/svc/main.tf.json': '{"module":{"b":{"source":"./inner"}}}',
      'lib/svc/inner/main.tf': '',
      'modules/unused/main.tf': '',
      'other/main.tofu': '',
    });
    expect(await find(dir, '.')).toEqual(
      ['new', 'other'].map((name) => ({
        source: name,
        location: { type: 'configuration', dir: name },
        configDir: name,
        tentative: false,
        mayBeEmpty: true,
      })),
    );
    expect(await sources(dir, 'modules/unused')).toEqual(['modules/unused']);
  });

  it('with a remote backend points to its state, and quotes no credential', async () => {
    const dir = tree({
      'app/main.tf': '',
      'app/terraform.tfstate': '',
      'app/.terraform/terraform.tfstate': POINTER.replace('"secret_key": "test"', '"secret_key": "hunter2"'),
      'app/.terraform/environment': 'dev',
      'pg/main.tf': '',
      'pg/.terraform.lock.hcl': 'provider "registry.opentofu.org/hashicorp/aws" {}',
      'pg/.terraform/terraform.tfstate':
        '{"backend":{"type":"pg","config":{"conn_str":"postgres://u:hunter2@db"}}}',
    });
    const object = 's3://state-terraform/env:/dev/app/terraform.tfstate';
    const found = await find(dir, '.');
    expect(found).toMatchObject([
      { source: 'app', error: coded('remote-backend', `${object} --config-dir app`, 'terraform:app') },
      { source: 'pg', error: coded('remote-backend', 'tofu:pg') },
    ]);
    expect(JSON.stringify(found)).not.toContain('hunter2');
    expect(await sources(dir, '.', object, 'tofu:pg')).toEqual([object, 'tofu:pg']);
  });

  it('with a local backend is followed to its files', async () => {
    const dir = tree({
      'app/main.tf': '',
      'app/.terraform/terraform.tfstate':
        '{"backend":{"type":"local","config":{"path":"../states/app.json"}}}',
      'states/app.json': '{}',
    });
    for (const target of ['.', 'app'])
      expect(await find(dir, target)).toMatchObject([
        { source: 'states/app.json', configDir: 'app', tentative: false },
      ]);
  });
});

describe("a tool's target", () => {
  it('pins the selected workspace, or takes those that are named', async () => {
    const dir = tree({ 'a/main.tf': '', 'b/main.tf': '', 'b/.terraform/environment': 'dev' });
    expect(await find(dir, 'terraform:./a/', 'tofu:b')).toMatchObject([
      {
        source: 'terraform:a',
        location: { tool: 'terraform', dir: 'a', workspace: 'default' },
        configDir: 'a',
      },
      { source: 'tofu:b#dev', location: { tool: 'tofu', dir: 'b', workspace: 'dev' } },
    ]);
    const named = { target: 'terraform:b', workspaces: ['default', 'x'] };
    expect(await sources(dir, named, 'terraform:b#x')).toEqual(['terraform:b#default', 'terraform:b#x']);
    expect(await sources(dir, 'terraform:.', 'tofu:gone')).toEqual([
      'terraform:. no-states',
      'tofu:gone not-found',
    ]);
  });

  it('stands for the file or object that holds its state, which may be encrypted', async () => {
    const dir = tree({
      'enc/main.tf': '',
      'enc/terraform.tfstate': '{}',
      'enc/terraform.tfstate.d/dev/terraform.tfstate': '{}',
      'app/main.tf': '',
      'app/.terraform/terraform.tfstate': POINTER,
    });
    expect(await sources(dir, 'enc', 'tofu:enc')).toEqual([
      'enc/terraform.tfstate.d/dev/terraform.tfstate',
      'tofu:enc',
    ]);
    expect(await sources(dir, 'enc', 'tofu:enc#dev')).toEqual(['enc/terraform.tfstate', 'tofu:enc#dev']);
    expect(await sources(dir, 's3://state-terraform/app/terraform.tfstate', 'tofu:app')).toEqual([
      'tofu:app',
    ]);
  });

  it('finds each Terragrunt unit, and its module if that is local', async () => {
    const unit = (source) => `terraform {\n  source = "${source}"\n}`;
    const dir = tree({
      'live/terragrunt.hcl': 'remote_state {}',
      'live/a/terragrunt.hcl': unit('../../modules//svc'),
      'live/a/.terragrunt-cache/x/terragrunt.hcl': '',
      'live/a/b/terragrunt.hcl': unit('git::ssh://host/modules.git//svc'),
      'modules/svc/main.tf': '',
    });
    const found = await find(dir, 'terragrunt:live');
    expect(found).toMatchObject([
      { source: 'terragrunt:live/a#default', configDir: 'modules/svc' },
      { source: 'terragrunt:live/a/b', configDir: null },
    ]);
    for (const { source } of found) expect(await sources(dir, source)).toEqual([source]);
  });

  it('takes Pulumi stacks by name without asking the CLI', async () => {
    const dir = files('Pulumi.yaml');
    const found = await sources(
      dir,
      { target: 'pulumi:.', stacks: ['prod', 'dev'] },
      'pulumi:.#acme/shop/qa',
      'pulumi:#dev',
    );
    expect(found).toEqual(['pulumi:.#acme/shop/qa', 'pulumi:.#dev', 'pulumi:.#prod']);
  });
});

// Discovery and `init` go by what a file declares, and never by what its text resembles.
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { loadParser } from '../../src/hcl/parser.js';
import { init, scan } from '../../src/index.js';
import { toolOf } from '../../src/stores/terraform/declarations.js';
import { mayBeEncrypted } from '../../src/stores/terraform/folder.js';
import { statesOf, contextIn } from '../stores/contract.js';
import { tree } from '../stores/tree.js';
import { fixture } from '../support/files.js';

vi.mock('../../src/hcl/parser.js', { spy: true });

const STATE = readFileSync(fixture('terraform/stale-start-aws6.46/terraform.tfstate'));
const terraform = (body) => `terraform {\n${body}\n}\n`;
const s3 = (body) => terraform(`backend "s3" {\nbucket = "states"\n${body}\n}`);
const heredoc = (text) => `locals {\n  usage = <<-EOF\n${text}\n  EOF\n}\n`;
const call = (source) => `module "a" {\n  source = "${source}"\n}\n`;
const PROD = s3('key = "prod"');
const OLD = s3('key = "old"');

const initIn = (files) => init({ cwd: tree(files), dryRun: true });
const targetsOf = async (files) => (await initIn(files)).targets.slice(1).map(({ target }) => target);
const scanIn = (files, target = '.') => scan({ cwd: tree(files), offline: true, targets: [target] });

describe('the key of a state', () => {
  test.each([
    ['a block comment after it', s3('key = "prod" /* was: key = "old" */')],
    ['line comments', s3('key = "prod" # key = "old"\n// key = "older"')],
    ['a comment within it', s3('key /* = "old" */ = /* } */ "prod"')],
    ['a backend in a comment', `locals {} /*\n${OLD}*/\n${PROD}`],
    ['a backend in a heredoc', heredoc(OLD) + PROD],
    ['the start of a comment in a heredoc', `${heredoc('/*')}${PROD}/* */`],
    ['a backend in a string', `locals {\n  usage = "backend gcs { }"\n}\n${PROD}`],
    ['a backend block of a resource', `resource "a" "b" {\n  backend "web" {\n  }\n}\n${PROD}`],
    ['a key in a nested object', s3('key = "prod"\nassume_role = {\n  tags = { key = "old" }\n}')],
    ['a key in a nested block', s3('key = "prod"\nassume_role {\n  tags = { key = "old" }\n}')],
    ['a brace in a string', s3('acl = "}"\nkey = "prod"')],
    ['an escape', s3('key = "pr\\u006fd"')],
    ['encryption in a heredoc', heredoc(terraform('encryption {}')) + PROD],
    ['a workspace in a string', `locals {\n  a = "terraform.workspace"\n}\n${PROD}`],
    ['a mistake in an expression', `locals {\n  a = 1 +* 2\n}\n${PROD}`],
    ['CRLF and a BOM', `\ufeff${heredoc(OLD)}${s3('key = "prod" // old')}`.replaceAll('\n', '\r\n')],
  ])('is found despite %s', async (_, text) => {
    expect(await targetsOf({ 'main.tf': text })).toEqual(['s3://states/prod']);
  });

  test.each([
    ['an override file', { 'main.tf': OLD, 'z_override.tf': PROD }],
    ["OpenTofu's own file", { 'main.tf': OLD, 'main.tofu': PROD }],
    ['a file beside a broken one', { 'a.tf': `${OLD}locals {`, 'main.tf': PROD }],
    [
      'JSON, whatever else is named so',
      {
        'main.tf.json': JSON.stringify({
          locals: { backend: { s3: { key: 'old' } } },
          terraform: [
            { backend: { '//': 'a note', s3: { bucket: 'states', key: 'prod', '//': { key: 'old' } } } },
          ],
        }),
      },
    ],
    [
      'a backend file',
      { 'main.tf': s3(''), 'prod.tfbackend': '\ufeffkey = "prod" /* key = "old" */\r\n# key = "older"\r\n' },
    ],
  ])('is taken from %s', async (_, files) => {
    expect(await targetsOf(files)).toEqual(['s3://states/prod']);
  });

  test.each([
    ['is set twice', { 'main.tf': s3('key = "prod"\nkey = "old"') }],
    ['is only partly literal', { 'main.tf': s3('key = "prod" == var.name ? "a" : "b"') }, 'tofu:.'],
    ['is in a broken backend file', { 'main.tf': OLD, 'prod.tfbackend': 'key = "prod' }],
    ['needs a computed role', { 'main.tf': s3('key = "prod"\nassume_role = var.role') }, 'tofu:.'],
    [
      'needs a web identity',
      { 'main.tf': s3('key = "prod"\nassume_role_with_web_identity = { role_arn = "a" }') },
    ],
  ])('is left to the tool where it %s', async (_, files, target = 'terraform:.') => {
    expect(await targetsOf(files)).toEqual([target]);
  });

  test('is looked for in each workspace where a template reads the workspace', async () => {
    const files = { 'main.tf': heredoc('# ${terraform.workspace}') + PROD };
    expect(await targetsOf(files)).toEqual(['s3://states/env:/{workspace}/prod']);
  });

  test("does not take a commented backend's workspaces for an S3 target's", async () => {
    const dir = tree({ 'main.tf': s3('key = "prod" /* workspace_key_prefix = "teams" */') });
    const [found] = await statesOf([{ target: 's3://states/env:/dev/prod', configDir: dir }], contextIn(dir));
    expect(found.workspace).toBe('dev');
  });
});

describe('a root is not taken for a module', () => {
  test.each([
    ['in a comment', { 'a/main.tf': `locals {} /*\n${call('../app')}*/` }],
    ['in a heredoc', { 'a/main.tf': heredoc(call('../app')) }],
    ["as a resource's source", { 'a/main.tf': 'resource "aws_s3_object" "a" {\n  source = "../app"\n}' }],
    [
      "in a module's input",
      { 'a/main.tf': 'module "a" {\n  source = "x/y/z"\n  files = { source = "../app" }\n}' },
    ],
    ['in JSON', { 'a/main.tf.json': '{"locals":{"source":"../app"}}' }],
    ['in a broken file', { 'a/main.tf': `${call('../app')}locals {` }],
    ["in a unit's inputs", { 'a/terragrunt.hcl': 'inputs = {\n  source = "../app"\n}' }],
    [
      "in a unit's remote_state",
      { 'a/terragrunt.hcl': 'remote_state {\n  config = { source = "../app" }\n}' },
    ],
  ])('for being named %s', async (_, files) => {
    expect(await targetsOf({ ...files, 'app/main.tf': PROD })).toContain('s3://states/prod');
  });
});

describe('a file that does not parse', () => {
  const files = { 'app/main.tf': `${PROD}resource "a" "b" {` };

  test('leaves its root to the tool', async () => {
    const { text, setUp } = await initIn(files);
    expect(text).toMatch(/could not be parsed.*\n.*\n {2}- terraform:app/);
    expect(setUp).toEqual(['terraform -chdir=app init']);
  });

  test("leaves its root's state unread", async () => {
    const { coverage } = await scanIn(files);
    expect(coverage.unread).toMatchObject([{ path: 'app', reason: expect.stringContaining('backend') }]);
  });

  test('may be a unit, though others are below it', async () => {
    const { text } = await initIn({ 'live/terragrunt.hcl': 'inputs = {', 'live/a/terragrunt.hcl': '' });
    expect(text).toContain('2 Terragrunt units');
  });

  test('may declare encryption', async () => {
    vi.stubEnv('TF_ENCRYPTION', '');
    const inFile = (text) => mayBeEncrypted(tree({ 'main.tf': text }));
    expect([await inFile('terraform {\nencryption {'), await inFile(heredoc('encryption {'))]).toEqual([
      true,
      false,
    ]);
  });
});

describe('a Terragrunt unit', () => {
  const SOURCE = 'source = "../web"';

  test.each([
    ['a comment', terraform(`/* source = "../old" */ ${SOURCE}`)],
    ['a hook', terraform(`before_hook "a" {\n  commands = []\n}\n${SOURCE}`)],
    [
      'a generated block',
      `generate "a" {\n  contents = <<EOF\n${terraform('source = "../old"')}EOF\n}\n${terraform(SOURCE)}`,
    ],
    ['an indent, CRLF and a BOM', `\ufeff  ${terraform(SOURCE)}`.replaceAll('\n', '\r\n')],
  ])('has its source found despite %s', async (_, text) => {
    const dir = tree({ 'unit/terragrunt.hcl': text, 'web/main.tf': '', 'old/main.tf': '' });
    expect(await statesOf([{ target: 'terragrunt:unit' }], contextIn(dir))).toMatchObject([
      { configDir: 'web' },
    ]);
  });

  test.each([
    ['terragrunt.hcl', heredoc('include {}'), '1 Terragrunt unit.'],
    ['terragrunt.hcl', '  include {}', '2 Terragrunt units.'],
    ['terragrunt.hcl.json', '{"include":{"path":"a.hcl"}}', '2 Terragrunt units.'],
  ])('with another below it needs an include of its own: %s with %j', async (name, text, note) => {
    expect((await initIn({ [`live/${name}`]: text, 'live/a/terragrunt.hcl': '' })).text).toContain(note);
  });

  test.each([
    ['resource "a" "${local.name}" {}', true],
    ['%{ if local.on }\nmodule a {\n}\n%{ endif }', true],
    ['# resource "a" "b" {}\nprovider "aws" {\n  region = ${jsonencode(local.region)}\n}', false],
  ])('that generates %j adds blocks to its module: %s', async (contents, adds) => {
    const cwd = tree({
      'terragrunt.hcl': `generate "a" {\n  contents = <<EOF\n${contents}\nEOF\n}`,
      'main.tf': '',
    });
    const { unread } = await loadConfiguration('.', { cwd });
    expect(unread.some(({ reason }) => reason.includes('adds to its module'))).toBe(adds);
  });
});

test('a module call is followed with a comment in its head', async () => {
  const { coverage } = await scanIn({ 'main.tf': 'module /* web */ "a" {\n  source = "x/y/z"\n}' });
  expect(coverage.unread).toMatchObject([{ name: 'module.a' }]);
});

test('an unjudged action in a comment is no action', async () => {
  const { coverage } = await scanIn({ 'main.tf': '/*\nresource "aws_redshift_scheduled_action" "a" {}\n*/' });
  expect(coverage.unread).toEqual([]);
});

const LOCK = `/*
provider "registry.opentofu.org/hashicorp/aws" {
  version = "4.0.0"
}
*/
provider "registry.terraform.io/hashicorp/aws" {
  # Held back.
  version = "5.38.0" # for now
}
`;

test('a lock file is read without its comments', async () => {
  const cwd = tree({ 'main.tf': '', '.terraform.lock.hcl': LOCK });
  const { providerVersion } = await loadConfiguration('.', { cwd });
  expect([providerVersion, await toolOf(cwd)]).toEqual(['5.38.0', 'terraform']);
});

test.each(['.', 'terraform.tfstate'])('a scan of %s loads the parser only for a schedule', async (target) => {
  const files = { 'terraform.tfstate': STATE, '.terraform.lock.hcl': LOCK };
  vi.mocked(loadParser).mockClear();
  await scanIn({ ...files, 'main.tf': PROD }, target);
  expect(loadParser).not.toHaveBeenCalled();
  await scanIn({ ...files, 'main.tf': 'resource "aws_autoscaling_schedule" "a" {}' }, target);
  expect(loadParser).toHaveBeenCalled();
});

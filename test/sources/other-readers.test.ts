// Which other roots and units hold back the edit of a shared file, and which do not.
import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { schedule } from '../declared/support.js';
import { edit } from './editing.js';

type Files = Record<string, string>;

const CET = { timeZone: 'CET' };
const WEB = {
  '.git/HEAD': '',
  'config/eu/s.yaml': 'zone: EST\n',
  'web/main.tf': schedule('time_zone = yamldecode(file("${path.module}/../config/eu/s.yaml")).zone'),
};
const EDITED = { 'config/eu/s.yaml': 'zone: CET\n' };

const output = (value: string): string => `output "o" { value = ${value} }\n`;
const variable = (name: string, value?: string): string =>
  `variable "${name}" {${value ? ` default = "${value}" ` : ''}}\n`;
const root = (code: string, more: Files = {}): Files => ({ 'other/main.tf': code, ...more });
const READS_F = variable('f') + output('file(var.f)');
const unit = (inputs: string, module = variable('f')): Files => ({
  'modules/m/main.tf': module,
  'other/terragrunt.hcl': `terraform {\n  source = "../modules//m"\n}\ninputs = { f = ${inputs} }\n`,
});
const caller = (path: string): Files =>
  root(`module "m" {\n  source = "../modules/m"\n  f = ${path}\n}\n`, { 'modules/m/main.tf': READS_F });
const TWO_PARTS = (dir: string): string =>
  variable('dir', dir) + variable('name', 's.yaml') + output('file("${var.dir}/${var.name}")');
const uploads = (dir: string, glob: string): Files =>
  root(`${variable('dir', dir)}resource "x" "y" {
  for_each = fileset(var.dir, "${glob}")
  etag     = filemd5("\${var.dir}/\${each.value}")
}`);

describe('a folder that was not scanned', () => {
  test.each<[string, Files]>([
    ['two defaults', root(TWO_PARTS('../config/eu'))],
    ['a var file', root(TWO_PARTS('own'), { 'other/prod.tfvars': 'dir = "../config/eu"' })],
    [
      'a var file with CR in a comment',
      root(TWO_PARTS('own'), { 'other/a.tfvars': '# a\rb\ndir = "../config/eu"' }),
    ],
    ['a broken var file', root(TWO_PARTS('own'), { 'other/prod.tfvars': 'dir = "../config/eu"\n}' })],
    ['a var file apart', root(TWO_PARTS('own'), { 'envs/prod.tfvars.json': '{"dir":"../config/eu"}' })],
    ['join()', root(output('file(join("/", [path.module, "..", "config", "eu", "s.yaml"]))'))],
    ['dirname()', root(output('file("${dirname(abspath(path.root))}/config/eu/s.yaml")'))],
    ['a part that spans folders', root(output('file("../config/${data.a.b.c}.yaml")'))],
    ['a climb after a computed part', root(output('file("a/${data.a.b.c}/../../config/eu/s.yaml")'))],
    ['a variable of which nothing is known', root(READS_F)],
    ['a local that refers to itself', root(`locals {\n  a = local.a.b\n}\n${output('file(local.a)')}`)],
    ['a glob', uploads('../config', '**/*.yaml')],
    ["a module's argument", caller('"../config/eu/s.${"yaml"}"')],
    ["a unit's input", unit('"${get_repo_root()}/config/eu/s.yaml"', READS_F)],
    [
      "a unit's input that holds the folder",
      unit('"${get_repo_root()}/config"', variable('f') + output('file("${var.f}/eu/s.yaml")')),
    ],
    ["a unit's hash", unit('filemd5("../config/eu/s.yaml")')],
    ["a unit's base64", unit('filebase64("../config/eu/s.yaml")')],
    ["a unit's loop", unit('[for f in fileset("../config", "**") : file("../config/${f}")]')],
  ])('holds the edit back if it may read the file by %s', async (_, files) => {
    expect(await edit({ ...WEB, ...files }, CET, { targets: ['web'] })).toMatch(
      /^other\S* may use config\/eu\/s\.yaml:1 too/,
    );
  });

  test.each<[string, Files]>([
    ['two defaults', root(TWO_PARTS('own'))],
    ['a var file', root(READS_F, { 'other/prod.tfvars': 'f = "~/.ssh/id.pub"' })],
    ['a glob in its own folder', uploads('./public', '**')],
    ['a glob that spans no folder', uploads('../config', '*.yaml')],
    ["a module's argument", caller('"own.yaml"')],
    ["a unit's input", unit('"${get_terragrunt_dir()}/s.yaml"', READS_F)],
    ["a unit's loop", unit('[for f in fileset(get_terragrunt_dir(), "p/*.yaml") : file(f)]')],
    ['a computed name in its own folder', unit('file("${get_terragrunt_dir()}/p/${get_env("E")}.yaml")')],
  ])('lets the edit pass if it reads other files by %s', async (_, files) => {
    expect(await edit({ ...WEB, ...files }, CET, { targets: ['web'] })).toEqual(EDITED);
  });
});

describe('a scanned folder that reads the file for something else', () => {
  const OWN = schedule('max_size = 1');

  test.each<[string, Files]>([
    ['defaults', root(TWO_PARTS('../config/eu') + OWN)],
    ["a unit's input", unit('"${get_repo_root()}/config/eu/s.yaml"', READS_F + OWN)],
    ["a unit's hash", unit('filemd5("../config/eu/s.yaml")', variable('f') + output('var.f') + OWN)],
  ])('is evaluated with the edit, where the path comes from %s', async (_, files) => {
    expect(await edit({ ...WEB, ...files }, CET, { only: /^web/ })).toMatch(
      /also changes? value of output\.o .*in other/,
    );
  });

  test('is evaluated with the edit, where only the settings name the var file with that path', async () => {
    const files = root(TWO_PARTS('own') + OWN, {
      'prod.vars': 'dir = "../config/eu"',
      'schedfix.yaml': 'targets:\n  - target: web\n  - target: other\n    varFiles: [prod.vars]\n',
    });
    expect(await edit({ ...WEB, ...files }, CET, { only: /^web/, targets: undefined })).toMatch(
      /also changes value of output\.o .*in other/,
    );
  });
});

describe('units that share env.hcl through their include', () => {
  const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';
  const source = (address: string): string => `terraform {\n  source = "${address}"\n}\n`;
  const LIVE = {
    '.git/HEAD': '',
    'modules/m/main.tf': variable('zone') + schedule('time_zone = var.zone'),
    'live/root.hcl': `${source('${get_repo_root()}/modules//m')}inputs = merge(read_terragrunt_config(find_in_parent_folders("env.hcl")).locals)\n`,
    'live/env.hcl': 'locals {\n  zone = "EST"\n}\n',
    'live/a/terragrunt.hcl': INCLUDE,
  };
  const IN_CET = { 'live/env.hcl': 'locals {\n  zone = "CET"\n}\n' };

  test('are found by a search, though they have only the include', async () => {
    expect(await edit(LIVE, CET)).toEqual(IN_CET);
  });

  test('are not held back by a unit that loops over its own files', async () => {
    const other = unit('[for f in fileset(get_terragrunt_dir(), "p/*") : file(f)]')['other/terragrunt.hcl'];
    expect(await edit({ ...LIVE, 'other/terragrunt.hcl': other }, CET, { targets: ['live'] })).toEqual(
      IN_CET,
    );
  });

  test('are held back by a unit whose module is not downloaded, with the command that downloads it', async () => {
    const vpc = INCLUDE + source('tfr:///example/vpc/aws?version=5.0.0');
    expect(await edit({ ...LIVE, 'live/vpc/terragrunt.hcl': vpc }, CET)).toBe(
      'live/vpc may use live/env.hcl:2 too, and has a module that is not downloaded. Run "terragrunt init" in live/vpc and scan both, or make the change by hand.',
    );
    const cache = 'live/vpc/.terragrunt-cache/a/b';
    const downloaded = {
      [`${cache}/.terragrunt-source-version`]: createHash('sha1').update('version=5.0.0').digest('base64url'),
      [`${cache}/main.tf`]: 'resource "aws_vpc" "this" {}',
    };
    expect(await edit({ ...LIVE, 'live/vpc/terragrunt.hcl': vpc, ...downloaded }, CET)).toEqual(IN_CET);
  });
});

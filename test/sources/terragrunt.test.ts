// Edits under Terragrunt, found by a folder search. The real Terragrunt is in test/real/terragrunt-edits.test.ts.
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, rollback, scan } from '../../src/index.js';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { planValues, setValues } from './editing.js';

type Files = Record<string, string>;

const MODULE = {
  '.git/HEAD': '',
  'modules/m/main.tf': `variable "zone" {}\nvariable "plan" {\n  type    = any\n  default = {}\n}\n${schedule(
    'time_zone = var.zone\nmax_size = try(var.plan.up.most, 3)',
  )}`,
};
const SOURCE = 'terraform {\n  source = "${get_repo_root()}/modules//m"\n}\n';
const ENV = 'locals {\n  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))\n}\n';
const READS_ENV = `${SOURCE}${ENV}inputs = { zone = local.env.locals.zone }\n`;
const ZONE = 'locals {\n  zone = "EST" # of the office\n}\n';
const include = (more = ''): string =>
  `include "root" {\n  path = find_in_parent_folders("root.hcl")\n  ${more}\n}\n`;

/** The files that were edited, or the reason why none was. An edit must leave nothing to do, and roll back to the byte. */
async function edit(given: Files, options = {}, values: object = { timeZone: 'CET' }) {
  const files = { ...MODULE, ...given };
  const cwd = tree(files);
  const edited = await setValues(cwd, values, options);
  if (typeof edited === 'string') return edited;
  expect((await planValues(cwd, values, options)).plan).toMatchObject({ entries: [], heldBack: [] });
  expect((await rollback({ cwd })).ok).toBe(true);
  for (const [name, text] of Object.entries(files)) expect(readFileSync(join(cwd, name), 'utf8')).toBe(text);
  return edited;
}

/** The files with "EST" in them, as the edit must leave them. */
function inCet(files: Files): Files {
  return Object.fromEntries(
    Object.entries(files).flatMap(([name, text]) =>
      text.includes('EST') && !name.includes('.terragrunt-stack/')
        ? [[name, text.replace('EST', 'CET')]]
        : [],
    ),
  );
}

describe('the literal is edited where it lives', () => {
  test.each<[string, Files]>([
    ["in a unit's locals", { 'a/terragrunt.hcl': `${SOURCE}${ZONE}inputs = { zone = local.zone }` }],
    [
      'in a second locals block, behind a for whose name is `values`',
      {
        'a/terragrunt.hcl': `${SOURCE}locals {\n  all = { for k, values in local.by : k => values }\n}\nlocals {\n  by = { zone = "EST" }\n}\ninputs = local.all`,
      },
    ],
    [
      "in an include's inputs",
      { 'root.hcl': `${SOURCE}inputs = { zone = "EST" }`, 'a/terragrunt.hcl': `${include()}inputs = {}` },
    ],
    [
      'in a terragrunt.hcl that is only included',
      {
        'terragrunt.hcl': 'inputs = { zone = "EST" }',
        'a/terragrunt.hcl': `include {\n  path = find_in_parent_folders()\n}\n${SOURCE}`,
      },
    ],
    [
      "in an include's exposed locals",
      {
        'root.hcl': ZONE,
        'a/terragrunt.hcl': `${include('expose = true')}${SOURCE}inputs = { zone = include.root.locals.zone }`,
      },
    ],
    [
      'in an env.hcl that two units read',
      { 'env.hcl': ZONE, 'a/terragrunt.hcl': READS_ENV, 'b/terragrunt.hcl': READS_ENV },
    ],
    [
      'at the end of a chain of files',
      {
        'region.hcl': ZONE,
        'live/env.hcl':
          'locals {\n  region = read_terragrunt_config(find_in_parent_folders("region.hcl"))\n  zone = local.region.locals.zone\n}',
        'live/a/terragrunt.hcl': READS_ENV,
      },
    ],
    [
      'in the last of the locals that an include merges',
      {
        'all.hcl': 'locals {\n  zone = "UTC"\n}',
        'live/env.hcl': ZONE,
        'root.hcl': `${SOURCE}${ENV}inputs = merge(read_terragrunt_config(find_in_parent_folders("all.hcl")).locals, local.env.locals)`,
        'live/a/terragrunt.hcl': `${include()}inputs = {}`,
      },
    ],
    [
      'beside a file that may be missing',
      {
        'env.hcl': ZONE,
        'a/terragrunt.hcl': `${SOURCE}${ENV}inputs = merge(local.env.locals, read_terragrunt_config(find_in_parent_folders("no.hcl", "no.hcl"), { locals = {} }).locals)`,
      },
    ],
    [
      'in a YAML file that locals read',
      {
        'env.yaml': 'zone: EST # of the office\n',
        'a/terragrunt.hcl': `${SOURCE}locals {\n  env = yamldecode(file(find_in_parent_folders("env.yaml")))\n}\ninputs = { zone = local.env.zone }`,
      },
    ],
    [
      'in a YAML file that an include merges from beside itself',
      {
        'env.yaml': 'zone: EST\n',
        'root.hcl': `${SOURCE}inputs = merge(yamldecode(file("env.yaml")), { other = 1 })`,
        'a/terragrunt.hcl': `${include()}inputs = {}`,
      },
    ],
  ])('%s', async (_, files) => {
    expect(await edit(files)).toEqual(inCet(files));
  });

  test('in the include that a deep merge takes a member from', async () => {
    const root = (most: number): string => `inputs = { plan = { up = { most = ${most} } } }`;
    const unit = `${include('merge_strategy = "deep"')}${SOURCE}inputs = { plan = { up = { least = 1 } } }`;
    expect(await edit({ 'root.hcl': root(5), 'a/terragrunt.hcl': unit }, {}, { maxSize: 9 })).toEqual({
      'root.hcl': root(9),
    });
  });

  test('when a unit that was not scanned reads only other values of the file', async () => {
    const files = {
      'env.hcl': 'locals {\n  zone = "EST"\n  other = "UTC"\n}',
      'a/terragrunt.hcl': READS_ENV,
      'b/terragrunt.hcl': READS_ENV.replace('locals.zone', 'locals.other'),
    };
    expect(await edit(files, { targets: ['a'] })).toEqual(inCet(files));
  });

  test.each([
    ["the unit's own inputs", 'merge(local.env.locals, {})', 'a/terragrunt.hcl'],
    ['the file that gives them all', 'local.env.locals', 'env.hcl'],
    ['the YAML file that gives them all', 'yamldecode(file("in.yaml"))', 'a/in.yaml'],
  ])('an input that is missing is added to %s', async (_, inputs, file) => {
    const files = {
      'modules/m/main.tf': `variable "n" {}\nvariable "zone" { default = null }\n${schedule('time_zone = var.zone')}`,
      'env.hcl': 'locals {\n  n = 1\n}\n',
      'a/in.yaml': 'name: a\n',
      'a/terragrunt.hcl': `${SOURCE}${ENV}inputs = ${inputs}\n`,
    };
    expect(await edit(files)).toEqual({ [file]: expect.stringMatching(/zone ?[=:] "?CET/) });
  });

  test('beside a unit with no schedule, which is given the value and has no variable for it', async () => {
    const files = {
      'env.hcl': ZONE,
      'modules/vpc/main.tf': 'resource "aws_vpc" "this" {}',
      'a/terragrunt.hcl': READS_ENV,
      'vpc/terragrunt.hcl': READS_ENV.replace('//m', '//vpc'),
    };
    expect(await edit(files)).toEqual(inCet(files));
    const tagged = 'variable "zone" {}\nresource "aws_vpc" "this" {\n  tags = { zone = var.zone }\n}';
    expect(await edit({ ...files, 'modules/vpc/main.tf': tagged })).toMatch(
      /also changes tags of aws_vpc.this/,
    );
  });

  test('a local is set to null and never removed, since other locals may name it', async () => {
    const files = { 'env.hcl': ZONE, 'a/terragrunt.hcl': `${SOURCE}${ENV}inputs = local.env.locals` };
    expect(await edit(files, {}, { timeZone: null })).toEqual({ 'env.hcl': ZONE.replace('"EST"', 'null') });
  });
});

describe('an edit is held back', () => {
  const TWO = { 'env.hcl': ZONE, 'a/terragrunt.hcl': READS_ENV, 'b/terragrunt.hcl': READS_ENV };

  test('by a reader that was not scanned, or not selected', async () => {
    expect(await edit(TWO, { targets: ['a'] })).toMatch(/^b may use env.hcl:2 too, and was not scanned/);
    expect(await edit(TWO, { only: /^a/ })).toMatch(/env.hcl:2 also changes time_zone of .* in b,/);
  });

  test('by a reader in another tree, behind a chain', async () => {
    const files = {
      'live/env.hcl': ZONE,
      'live/a/terragrunt.hcl': READS_ENV,
      'far/env.hcl': 'locals {\n  zone = read_terragrunt_config("../live/env.hcl").locals.zone\n}',
      'far/b/terragrunt.hcl': READS_ENV,
    };
    expect(await edit(files, { targets: ['live'] })).toMatch(/^far\/b may use live\/env.hcl:2/);
  });

  test('by a unit that computes the path of the file that it reads', async () => {
    const unit = (name: string): string =>
      READS_ENV.replace(/find_in.*\)\)/, `"\${get_env("DIR")}/${name}")`);
    expect(await edit({ ...TWO, 'b/terragrunt.hcl': unit('env.hcl') }, { only: /^a/ })).toMatch(
      /^b\/terragrunt.hcl:5 may use env.hcl:2 too, and computes the path/,
    );
    expect(await edit({ ...TWO, 'b/terragrunt.hcl': unit('other.hcl') }, { only: /^a/ })).toEqual(inCet(TWO));
  });

  test.each([
    ['remote_state.config', 'remote_state {\n  config = { key = "${local.zone}/${get_env("X")}" }\n}'],
    ['generate.tags.contents', 'generate "tags" {\n  contents = "# ${local.zone}"\n}'],
    ['dependency.db.config_path', 'dependency "db" {\n  config_path = "../${local.zone}"\n}'],
    [
      'terraform.extra_arguments.x.env_vars',
      'terraform {\n  extra_arguments "x" {\n    env_vars = { TZ = local.zone }\n  }\n}',
    ],
  ])('where the literal also feeds %s', async (name, block) => {
    const files = {
      'root.hcl': `${ZONE}${block}\ninputs = { zone = local.zone }`,
      'a/terragrunt.hcl': include() + SOURCE,
    };
    expect(await edit(files)).toMatch(
      new RegExp(`^An edit at root.hcl:2 (may )?also changes? ${name} of root.hcl`),
    );
  });

  test('where an object that only Terragrunt knows may replace the input', async () => {
    const unit = `${SOURCE}inputs = merge({ zone = "EST" }, dependency.a.outputs)`;
    expect(await edit({ 'a/terragrunt.hcl': unit })).toMatch(
      /^a\/terragrunt.hcl:4: time_zone needs dependency/,
    );
  });

  test('and no key is added over the value that an include gives to this unit alone', async () => {
    const files = {
      'root.hcl':
        'locals {\n  n = 5\n}\nremote_state {\n  config = { n = local.n }\n}\ninputs = { plan = { up = { most = local.n } } }',
      'a/terragrunt.hcl': `${include('merge_strategy = "deep"')}${SOURCE}inputs = { plan = { up = { least = 1 } } }`,
    };
    expect(await edit(files, {}, { maxSize: 9 })).toMatch(/root.hcl:2 also changes remote_state/);
  });

  test.each([
    ['has a signature', '# Generated by Terragrunt. Sig: nIlQXj57tbuaRZEa\n', /A generate block/],
    ['has none', '', /The generate block at a\/terragrunt.hcl:1 writes this file/],
  ])('in a file that a generate block writes, and that %s', async (_, header, reason) => {
    const files = {
      'a/terragrunt.hcl': 'generate "zone" {\n  path = "zone.tf"\n}\ninputs = {}',
      'a/zone.tf': header + ZONE,
      'a/main.tf': schedule('time_zone = local.zone'),
    };
    expect(await edit(files)).toMatch(reason);
  });
});

describe("a module's literal, beside a unit whose source is computed", () => {
  const files = (source: string): Files => ({
    'modules/m/main.tf': schedule('time_zone = "EST"'),
    'a/terragrunt.hcl': `${SOURCE}inputs = {}`,
    'env.hcl': 'locals {\n  name = "m"\n}',
    'b/terragrunt.hcl': `${ENV}terraform {\n  source = ${source}\n}\ninputs = {}`,
  });

  test.each([
    '"../modules/${local.env.locals.name}"',
    'get_env("SOURCE")',
    '"../modules//${get_env("NAME")}"',
    '"${get_env("BASE")}//m"',
    'format("%s/modules/m", get_env("BASE"))',
    'get_env("CI") == "" ? "../modules/m" : "tfr:///a/b/aws?version=1.0.0"',
  ])('is held back by %s', async (source) => {
    expect(await edit(files(source), { targets: ['a'] })).toMatch(/^b may use modules\/m\/main.tf:2/);
  });

  test('is held back where only a folder search has covered that unit', async () => {
    expect(await edit(files('get_env("SOURCE")'), { targets: ['a', 'b'] })).toMatch(/^b may use/);
  });

  test.each([
    '"../modules/${local.env.locals.name}2"',
    '"git::https://example.com/modules.git//m?ref=${get_env("REF")}"',
    '"../others/${get_env("NAME")}"',
    '"${get_env("BASE")}//vpc"',
  ])('is edited beside %s', async (source) => {
    expect(await edit(files(source), { targets: ['a'] })).toEqual(inCet(files(source)));
  });
});

describe('in a stack', () => {
  const TEMPLATE = `${SOURCE}inputs = { zone = values.zone }\n`;
  const part = (name: string, values: string, source = '../catalog/unit', type = 'unit'): string =>
    `${type} "${name}" {\n  source = "${source}"\n  path   = "${name}"\n  values = { ${values} }\n}\n`;
  /** What `terragrunt stack generate` writes for a unit. */
  const generated = (dir: string, unit = TEMPLATE, values = 'zone = "EST"'): Files => ({
    [`${dir}/terragrunt.hcl`]: unit,
    [`${dir}/terragrunt.values.hcl`]: values,
    [`${dir}/.terragrunt-stack-manifest`]: '',
  });
  const [A, B] = ['live/.terragrunt-stack/a', 'live/.terragrunt-stack/b'];
  const [STACK, CATALOG] = ['live/terragrunt.stack.hcl', 'catalog/unit/terragrunt.hcl'];
  const ONE = { [CATALOG]: TEMPLATE, [STACK]: part('a', 'zone = "EST"'), ...generated(A) };
  const FIXED = `${SOURCE}inputs = { zone = "EST" }\n`;
  const REMOTE = 'git::https://me:hunter2@example.com/catalog.git//unit?ref=v1.2.0';

  test.each<[string, Files]>([
    ['its values', ONE],
    [
      'its locals, for two units',
      {
        ...ONE,
        ...generated(B),
        [STACK]: ZONE + part('a', 'zone = local.zone') + part('b', 'zone = local.zone'),
      },
    ],
    [
      'the values of one unit, while another is not generated',
      { ...ONE, [STACK]: ONE[STACK] + part('b', 'zone = "UTC"') },
    ],
    ['the values of a remote unit', { ...ONE, [STACK]: part('a', 'zone = "EST"', REMOTE) }],
    ["the catalog's unit", { [CATALOG]: FIXED, [STACK]: part('a', ''), ...generated(A, FIXED, '') }],
    [
      'the values of the stack around it',
      {
        [CATALOG]: TEMPLATE,
        'catalog/stack/terragrunt.stack.hcl': part(
          'a',
          'zone = values.at',
          '${get_repo_root()}/catalog/unit',
        ),
        [STACK]: part('inner', 'at = "EST"', '../catalog/stack', 'stack'),
        'live/.terragrunt-stack/inner/terragrunt.stack.hcl': part(
          'a',
          'zone = values.at',
          '${get_repo_root()}/catalog/unit',
        ),
        ...generated('live/.terragrunt-stack/inner/.terragrunt-stack/a'),
      },
    ],
    [
      'its autoinclude',
      {
        ...ONE,
        [STACK]: part('a', 'zone = "UTC"').replace(
          /}\n$/,
          '  autoinclude {\n    inputs = { zone = "EST" }\n  }\n}\n',
        ),
        ...generated(A, TEMPLATE, 'zone = "UTC"'),
        [`${A}/terragrunt.autoinclude.hcl`]: 'inputs = { zone = "EST" }',
      },
    ],
  ])('the literal is edited in %s', async (_, files) => {
    expect(await edit(files, { targets: ['live'] })).toEqual(inCet(files));
  });

  test('a key that the unit looks for is added to its values', async () => {
    const unit = `${SOURCE}inputs = { zone = try(values.zone, "EST") }\n`;
    const files = { [CATALOG]: unit, [STACK]: part('a', 'n = 1'), ...generated(A, unit, 'n = 1') };
    expect(await edit(files)).toEqual({ [STACK]: part('a', 'n = 1, zone = "CET"') });
  });

  test('--verify is refused before any write where the edit takes an input away, with a fake terragrunt', async () => {
    const settings = JSON.stringify({ terraform: { source: '../../../modules/m' }, inputs: { zone: 'EST' } });
    const cwd = tree({ ...MODULE, ...ONE, 'bin/terragrunt': `#!/bin/sh\necho '${settings}'\n` });
    chmodSync(join(cwd, 'bin/terragrunt'), 0o755);
    vi.stubEnv('PATH', join(cwd, 'bin') + delimiter + process.env.PATH);
    const { plan } = await planValues(cwd, { timeZone: null }, { targets: ['live'] });
    const location = { type: 'terraform-cli', tool: 'terragrunt', dir: A, workspace: 'default' };
    plan.entries[0].routes = [{ source: A, tool: 'terraform', location }];
    await expect(apply(plan, { cwd, verify: true })).rejects.toThrow(
      /nothing was written.* the input zone until "terragrunt stack generate --working-dir live"/,
    );
    expect(readFileSync(join(cwd, STACK), 'utf8')).toBe(ONE[STACK]);
  });

  test('the plan says to regenerate, and so do a scan until that is done, and a rollback', async () => {
    const cwd = tree({ ...MODULE, ...ONE });
    const notices = async () =>
      (await scan({ cwd, targets: ['live'], offline: true })).states[0].notices
        ?.map(({ message }) => message)
        .join();
    const command = 'terragrunt stack generate --working-dir live';
    expect((await notices()) ?? '').not.toContain(command);
    expect((await planValues(cwd, { timeZone: 'CET' })).plan.entries[0].steps[0].notes.join()).toContain(
      command,
    );
    await setValues(cwd, { timeZone: 'CET' });
    expect(await notices()).toContain(command);
    expect((await rollback({ cwd })).outcomes[0].notes.join()).toContain(command);
  });

  test("the catalog's unit is held back by an instance in a stack that is not generated", async () => {
    const files = { [CATALOG]: FIXED, [STACK]: part('a', ''), ...generated(A, FIXED, '') };
    expect(
      await edit({ ...files, 'test/terragrunt.stack.hcl': part('c', '') }, { targets: ['live'] }),
    ).toMatch(/^test\/.terragrunt-stack\/c may use catalog\/unit\/terragrunt.hcl:4/);
  });

  test("the catalog's unit is held back by an instance whose source is computed", async () => {
    const files = (name: string): Files => ({
      [CATALOG]: FIXED,
      [STACK]: part('a', '') + part('b', '', `\${get_env("CATALOG")}/${name}`),
      ...generated(A, FIXED, ''),
    });
    expect(await edit(files('unit'))).toMatch(/^live\/terragrunt.stack.hcl:6 may use .* computes the path/);
    expect(await edit(files('other'))).toEqual(inCet(files('other')));
  });

  test('a remote unit is held back with its source and version, and without its password', async () => {
    const reason = await edit({ [STACK]: part('a', '', REMOTE), ...generated(A, FIXED, '') });
    expect(reason).toContain('generates this file from git::https://example.com/catalog.git//unit v1.2.0');
    expect(reason).not.toContain('hunter2');
  });

  test.each([
    ['under .terragrunt-stack', generated(A)],
    ['with a manifest', generated('live/a', FIXED, '')],
  ])('a unit %s whose stack is not found is held back', async (_, files) => {
    expect(await edit(files)).toMatch(/A Terragrunt stack generates this file/);
  });
});

describe('with a fake terragrunt, which renders the same whatever the files say', () => {
  const STATE = '{"version":4,"serial":1,"lineage":"a","resources":[]}';

  async function editRendered(inputs: string, rendered: object, tags = 'null') {
    const settings = JSON.stringify({ terraform: { source: '../modules/m' }, inputs: rendered });
    const cwd = tree({
      ...MODULE,
      'modules/m/tags.tf': `resource "aws_vpc" "this" {\n  tags = ${tags}\n}`,
      'a/terragrunt.hcl': `terraform {\n  source = "../modules/m"\n}\n${ZONE}inputs = ${inputs}`,
      'bin/terragrunt': `#!/bin/sh\ncase "$*" in\n*render*) echo '${settings}' ;;\n*pull*) echo '${STATE}' ;;\nesac\n`,
    });
    chmodSync(join(cwd, 'bin/terragrunt'), 0o755);
    vi.stubEnv('PATH', join(cwd, 'bin') + delimiter + process.env.PATH);
    return setValues(cwd, { timeZone: 'CET' }, { targets: ['terragrunt:a'] });
  }

  test('a literal is edited beside a value that only Terragrunt knows', async () => {
    const inputs = 'merge(local, { plan = merge({ tag = dependency.a.outputs.tag }, {}) })';
    expect(await editRendered(inputs, { zone: 'EST', plan: { tag: 'x' } }, 'var.plan.tag')).toEqual({
      'a/terragrunt.hcl': expect.stringContaining('zone = "CET"'),
    });
  });

  test.each([
    '"${local.zone}-${get_env("A")}"',
    'run_cmd("echo", local.zone)',
    '[for name in dependency.a.outputs.names : "${name}${local.zone}"][0]',
    // The text gives "est", and Terragrunt is said to give "x".
    'lower(local.zone)',
  ])('the rendered value of %s is not taken to stay as it is', async (tag) => {
    const inputs = `{ zone = local.zone, plan = { tag = ${tag} } }`;
    expect(await editRendered(inputs, { zone: 'EST', plan: { tag: 'x' } }, 'var.plan.tag')).toMatch(
      /may also change tags of aws_vpc.this/,
    );
  });

  test('nothing is edited where the text and Terragrunt disagree', async () => {
    expect(await editRendered('{ zone = local.zone }', { zone: 'UTC' })).toMatch(/computed/);
  });
});

test('locals that double at every step, or refer to themselves, are unknown at once', async () => {
  const doubling = Array.from({ length: 60 }, (_, n) => `  n${n + 1} = "\${local.n${n}}\${local.n${n}}"`);
  const locals = `locals {\n  n0 = get_env("A")\n${doubling.join('\n')}\n  loop = local.loop\n}\n`;
  for (const name of ['n60', 'loop'])
    expect(await edit({ 'a/terragrunt.hcl': `${SOURCE}${locals}inputs = { zone = local.${name} }` })).toMatch(
      /needs what only Terragrunt can work out/,
    );
});

import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tree } from '../stores/tree.js';
import { edit, planValues, setValues } from './editing.js';
import { call, installed, schedule } from '../declared/support.js';

const START = '2020-01-01T00:00:00Z';
const SEVERAL = { startTime: null, maxSize: 10, desiredCapacity: null };

describe('in the block', () => {
  test.each(['\n', '\r\n'])('keeps comments and alignment with %j', async (newline) => {
    const file = (body) => ({ 'main.tf': schedule(body).replaceAll('\n', newline) });
    const before = file(`  max_size   = 0 # é\n  min_size   = 0 # low\n  start_time = "${START}"`);
    expect(await edit(before, SEVERAL)).toEqual(
      file('  max_size         = 10 # é\n  min_size         = 0  # low\n  desired_capacity = -1'),
    );
  });

  test("keeps a removed line's comment, and leaves an unaligned block unaligned", async () => {
    const before = schedule(`\tmax_size="0"\n\tstart_time = "${START}" # launch`);
    expect(await edit({ 'main.tf': before }, { startTime: null, maxSize: 10 })).toEqual({
      'main.tf': schedule('\tmax_size="10"\n\t# launch'),
    });
  });

  test('unfolds a one-line block', async () => {
    const files = { 'main.tf': 'resource "aws_autoscaling_schedule" "a" { min_size = 1 }\n' };
    expect(await edit(files, { desiredCapacity: null })).toEqual({
      'main.tf': schedule('  min_size         = 1\n  desired_capacity = -1'),
    });
  });

  test.each([0, 2, '\t'])('edits JSON indented by %j', async (indent) => {
    const file = (a) => ({
      'main.tf.json': JSON.stringify({ resource: { aws_autoscaling_schedule: { a } } }, null, indent),
    });
    expect(await edit(file({ max_size: 0, start_time: START }), SEVERAL)).toEqual(
      file({ max_size: 10, desired_capacity: -1 }),
    );
  });

  test('edits a nested block', async () => {
    const file = (inner, more = '') => ({
      'main.tf': `resource "aws_appautoscaling_scheduled_action" "a" {\n  schedule = "rate(1 day)"\n${more}\n  scalable_target_action {${inner}}\n}\n`,
    });
    expect(await edit(file(' min_capacity = 1 '), { minSize: 2, maxSize: 4, timeZone: 'UTC' })).toEqual(
      file('\n    min_capacity = 2\n    max_capacity = 4\n  ', '  timezone = "UTC"\n'),
    );
  });

  test.each([
    ['', '\n\n  lifecycle {\n    ignore_changes = [min_size, max_size]\n  }'],
    [
      '\n  lifecycle { prevent_destroy = true }',
      '\n  lifecycle {\n    prevent_destroy = true\n    ignore_changes  = [min_size, max_size]\n  }',
    ],
    ['\n  lifecycle { ignore_changes = [] }', '\n  lifecycle { ignore_changes = [min_size, max_size] }'],
    [
      '\n  lifecycle { ignore_changes = [max_size] }',
      '\n  lifecycle { ignore_changes = [max_size, min_size] }',
    ],
    [
      '\n  lifecycle {\n    ignore_changes = [\n      end_time, # why\n    ]\n  }',
      '\n  lifecycle {\n    ignore_changes = [\n      end_time, # why\n      min_size,\n      max_size,\n    ]\n  }',
    ],
  ])('adds to ignore_changes in %j', async (before, after) => {
    const file = (lifecycle) => ({ 'main.tf': schedule(`  count = 2${lifecycle}`) });
    expect(await edit(file(before), { ignore: ['minSize', 'maxSize'] })).toEqual(file(after));
  });

  test('adds to ignore_changes in JSON', async () => {
    const text = '{"resource": {"aws_autoscaling_schedule": {"a": {"min_size": 1}}}}';
    const edited = await edit({ 'main.tf.json': text }, { ignore: ['minSize'] });
    expect(JSON.parse(edited['main.tf.json']).resource.aws_autoscaling_schedule.a).toEqual({
      min_size: 1,
      lifecycle: { ignore_changes: ['min_size'] },
    });
  });

  test('what is declared already needs no edit', async () => {
    const files = { 'main.tf': schedule('min_size = -1\nlifecycle { ignore_changes = all }') };
    expect(await edit(files, { minSize: null, endTime: null, ignore: ['maxSize'] })).toEqual({});
  });
});

const KEYS = { start_time: 'start', max_size: 'max', desired_capacity: 'desired', time_zone: 'zone' };
const reader = (read, type = 'any') =>
  `variable "schedules" { type = ${type} }\n` +
  schedule(
    ['for_each = var.schedules', ...Object.entries(KEYS).map(([name, key]) => `${name} = ${read(key)}`)].join(
      '\n',
    ),
  );
const LOOKUP = reader((key) => `lookup(each.value, "${key}", null)`);
const ROOT = `variable "schedules" {}\n${call('  schedules = var.schedules')}`;
const varFile = (text, name = 'terraform.tfvars') => ({
  'main.tf': ROOT,
  [name]: text,
  ...installed(LOOKUP),
});

describe('where the value is written', () => {
  const night = (lines) => `schedules = {\n  night = {\n${lines}\n  }\n  day = { max = 4 }\n}\n`;
  const BEFORE = night(`    max   = 0 # low\n    start = "${START}"`);
  const AFTER = night('    max     = 10 # low\n    desired = -1');
  const only = /night/;

  test.each([
    ['lookup()', LOOKUP],
    ['try()', reader((key) => `try(each.value.${key}, null)`)],
    [
      'optional()',
      reader(
        (key) => `each.value.${key}`,
        'map(object({ start = optional(string), max = number, desired = optional(number), zone = optional(string) }))',
      ),
    ],
  ])('sets, adds and removes the keys that a downloaded module reads with %s', async (_, module) => {
    expect(await edit({ ...varFile(BEFORE), ...installed(module) }, SEVERAL, { only })).toEqual({
      'terraform.tfvars': AFTER,
    });
  });

  test.each([
    ['a module argument', (text) => call(text)],
    ['a local', (text) => `locals {\n${text}}\n${call('schedules = merge({}, local.schedules)')}`],
    [
      'a default',
      (text) => `variable "s" {\n${text.replace('schedules', 'default')}}\n${call('schedules = var.s')}`,
    ],
  ])('in %s', async (_, file) => {
    expect(await edit({ 'main.tf': file(BEFORE), ...installed(LOOKUP) }, SEVERAL, { only })).toEqual({
      'main.tf': file(AFTER),
    });
  });

  test.each([
    [`schedules = { a = { start = "${START}", max = 0 } }`, 'schedules = { a = { max = 10, desired = -1 } }'],
    [`schedules = { a = { max = 0, start = "${START}" } }`, 'schedules = { a = { max = 10, desired = -1 } }'],
    ['schedules = { a = {} }\r\n', 'schedules = { a = { max = 10, desired = -1 } }\r\n'],
    [
      '\uFEFFschedules = { a = {\r\n} }\r\n',
      '\uFEFFschedules = { a = {\r\n  max     = 10\r\n  desired = -1\r\n} }\r\n',
    ],
    [
      `schedules = { a = {\n\t"max": 0,\n\t"start": "${START}", // é\n} }`,
      'schedules = { a = {\n\t"max": 10,\n\t"desired": -1,\n\t// é\n} }',
    ],
  ])('keeps the style of %j', async (before, after) => {
    expect(await edit(varFile(before), SEVERAL)).toEqual({ 'terraform.tfvars': after });
  });

  test.each([0, 2])('in a JSON var file indented by %j', async (indent) => {
    const text = (a) => JSON.stringify({ schedules: { a } }, null, indent);
    expect(await edit(varFile(text({ start: START, max: 0 }), 'a.auto.tfvars.json'), SEVERAL)).toEqual({
      'a.auto.tfvars.json': text({ max: 10, desired: -1 }),
    });
  });

  test.each([
    ['is removed if the default is null', 'default = null', 'other = 1\n'],
    ['becomes null if the variable is required', '', 'start = null\nother = 1\n'],
    [
      'becomes null if the default is another time',
      `default = "2021-01-01T00:00:00Z"`,
      'start = null\nother = 1\n',
    ],
  ])('a value that is unset %s', async (_, body, after) => {
    const files = {
      'main.tf': `variable "start" { ${body} }\n${schedule('start_time = var.start')}`,
      'terraform.tfvars': `start = "${START}"\nother = 1\n`,
    };
    expect(await edit(files, { startTime: null })).toEqual({ 'terraform.tfvars': after });
  });

  test('in a block and a local of one file at once', async () => {
    const file = (locals, body) => ({
      'main.tf': `locals {\n  a = {${locals}\n  }\n}\n${schedule(`${body}\n  start_time = try(local.a.start, null)`)}`,
    });
    expect(
      await edit(file(`\n    start = "${START}"`, '  max_size   = 0'), { startTime: null, maxSize: 10 }),
    ).toEqual(file('', '  max_size   = 10'));
  });

  test("a downloaded module's default is overridden by a new argument", async () => {
    const module = `variable "zone" { default = "UTC" }\n${schedule('time_zone = var.zone')}`;
    expect(await edit({ 'main.tf': call(''), ...installed(module) }, { timeZone: 'Asia/Tokyo' })).toEqual({
      'main.tf': call('  zone   = "Asia/Tokyo"\n'),
    });
  });

  test('a merged default is edited for all instances, and overridden for one', async () => {
    const file = (zone, a) => ({
      'main.tf': `locals {\n  all = { zone = "${zone}" }\n  own = { a = {${a}}, b = {} }\n}\n${schedule(
        'for_each = { for k, v in local.own : k => merge(local.all, v) }\ntime_zone = each.value.zone',
      )}`,
    });
    expect(await edit(file('UTC', ''), { timeZone: 'CET' })).toEqual(file('CET', ''));
    expect(await edit(file('UTC', ''), { timeZone: 'CET' }, { only: /"a"/ })).toEqual(
      file('UTC', ' zone = "CET" '),
    );
  });
});

describe('is held back', () => {
  const LOCAL = 'locals {\n  sizes = { max = 0, other = 1 }\n}\n';
  const sharing = (text, more = {}) => ({
    'main.tf': LOCAL + schedule('max_size = local.sizes.max') + text,
    ...more,
  });
  const only = /schedule\.a$/;

  test.each([
    [
      'another schedule',
      schedule('max_size = local.sizes.max', 'b'),
      /also changes max_size of aws_autoscaling_schedule.b/,
    ],
    [
      'a resource of any type',
      'resource "aws_sqs_queue" "q" { tags = local.sizes }',
      /also changes tags of aws_sqs_queue.q/,
    ],
    ['an output', 'output "most" { value = local.sizes.max }', /value of output.most/],
    ['a data source', 'data "x" "y" {\n filter { n = local.sizes.max }\n}', /filter.n of data.x.y/],
    ['a count', 'resource "x" "y" { count = local.sizes.max }', /also changes x.y\[0\]/],
    ['a module that is not installed', call('most = local.sizes.max'), /most of module.asg/],
    [
      'part of an unknown value',
      'resource "x" "y" { n = "${data.a.b.id}-${local.sizes.max}" }',
      /may also change n of x.y/,
    ],
    ['an unknown choice', 'resource "x" "y" { n = local.sizes[data.a.b.key] }', /may also change n of x.y/],
    [
      'an unknown loop',
      'resource "x" "y" { n = [for id in data.a.b.ids : local.sizes.max] }',
      /may also change n of x.y/,
    ],
    [
      'unknown instances',
      'resource "x" "y" {\n for_each = data.a.b.ids\n n = local.sizes[each.key]\n}',
      /may also change n of x.y/,
    ],
    [
      'a dynamic block',
      'resource "x" "y" {\n dynamic "tag" {\n for_each = merge(data.a.b.tags, local.sizes)\n content { v = tag.value }\n}\n}',
      /may also change tag of x.y/,
    ],
    [
      "the resource's own argument, read by another",
      'resource "x" "y" { n = aws_autoscaling_schedule.a.max_size }',
      /n of x.y/,
    ],
  ])('when the literal feeds %s', async (_, text, reason) => {
    expect(await edit(sharing(text), { maxSize: 10 }, { only })).toMatch(reason);
  });

  test('when it feeds a module that has no schedule, or comes back from one', async () => {
    const passing = call('n = local.sizes.max', './m');
    const using = { 'm/main.tf': 'variable "n" {}\nresource "x" "y" { n = var.n }' };
    expect(await edit(sharing(passing, using), { maxSize: 10 }, { only })).toMatch(/n of module.asg.x.y/);
    const echoing = { 'm/main.tf': 'variable "n" {}\noutput "n" { value = var.n }' };
    const exported = `${passing}output "all" { value = module.asg }`;
    expect(await edit(sharing(exported, echoing), { maxSize: 10 }, { only })).toMatch(/output.all/);
    expect(await edit(sharing(passing, echoing), { maxSize: 10 }, { only })).toHaveProperty(['main.tf']);
  });

  test.each([
    'resource "x" "y" { n = "${data.a.b.id}-${local.sizes.other}" }',
    'resource "x" "y" { n = [for k, v in local.sizes : "${data.a.b.id}-${k}"] }',
    'output "arns" { value = [aws_autoscaling_schedule.a.arn, length(local.sizes)] }',
  ])('not by %s, which reads only its neighbours', async (text) => {
    expect(await edit(sharing(text), { maxSize: 10 }, { only })).toHaveProperty(['main.tf']);
  });

  test('when it breaks a validation', async () => {
    const validation = 'validation {\n condition = var.n < 5\n error_message = "No."\n}';
    const text = `variable "n" {\n default = 0\n ${validation}\n}\n${schedule('max_size = var.n')}`;
    expect(await edit({ 'main.tf': text }, { maxSize: 10 })).toMatch(/validation of var.n/);
  });

  test('for an instance that is not selected, while the other edits go ahead', async () => {
    const text = ['a', 'b', 'c'].map((name) => schedule('count = 2\nmax_size = 0', name)).join('');
    const { groups } = await planValues(tree({ 'main.tf': text }), { maxSize: 10 }, { only: /[ac]\[|b\[0/ });
    expect(groups.map(({ requests, refusal }) => [requests.length, refusal])).toEqual([
      [2, undefined],
      [2, undefined],
      [1, expect.stringMatching(/main.tf:7 also changes max_size of aws_autoscaling_schedule.b\[1\]/)],
    ]);
  });

  const SHARED = {
    'modules/m/main.tf': schedule('max_size = 0'),
    'prod/main.tf': call('', '../modules/m'),
  };

  test.each([
    [
      'is a unit whose included file names it',
      {
        'app.hcl': 'terraform { source = "../modules//m" }',
        'test/terragrunt.hcl': 'include { path = find_in_parent_folders("app.hcl") }',
      },
    ],
    ['calls it in a file that does not parse', { 'test/main.tf': `${call('', '../modules/m')}locals {` }],
    ['calls it in JSON', { 'test/main.tf.json': '{"module":{"m":{"source":"../modules/m"}}}' }],
    [
      'calls it with a comment in the way',
      { 'test/main.tf': 'module "m" {\n  source /* v2 */ = "../modules/m"\n}' },
    ],
    [
      'is a unit that generates a call to it',
      {
        'test/terragrunt.hcl': `generate "m" {\n  contents = <<EOF\n${call('', '${get_repo_root()}/modules/m')}EOF\n}`,
      },
    ],
    ['calls the module', { 'test/main.tf': call('', '../modules/m') }],
    [
      'calls it through another',
      { 'test/main.tf': call('', '../modules/n'), 'modules/n/main.tf': call('', '../m') },
    ],
    [
      'is a Terragrunt unit of it',
      { 'test/terragrunt.hcl': 'terraform { source = "${get_repo_root()}/modules//m" }' },
    ],
  ])('when a root that was not scanned %s', async (_, stranger) => {
    expect(await edit({ ...SHARED, ...stranger }, { maxSize: 10 }, { targets: ['prod'] })).toMatch(
      /^test may use modules\/m\/main.tf:2 too, and was not scanned/,
    );
  });

  test.each([
    ['a comment', 'locals {} /* source = "../modules/m" */'],
    ['a heredoc', `locals {\n  usage = <<EOF\n${call('', '../modules/m')}EOF\n}`],
  ])('not when another root names the module in %s', async (_, text) => {
    const options = [{ maxSize: 10 }, { targets: ['prod'] }];
    expect(await edit({ ...SHARED, 'test/main.tf': text }, ...options)).toEqual(
      await edit(SHARED, ...options),
    );
  });

  test('not when both roots are scanned and selected, which then share one step', async () => {
    const cwd = tree({ ...SHARED, 'test/main.tf': call('', '../modules/m') });
    const { groups } = await planValues(cwd, { maxSize: 10 });
    expect(groups).toMatchObject([
      {
        requests: [{ subject: { source: 'prod' } }, { subject: { source: 'test' } }],
        steps: [{ file: 'modules/m/main.tf' }],
      },
    ]);
    expect(await setValues(cwd, { maxSize: 10 }, { only: /^prod/ })).toMatch(
      /in test, for which no such edit/,
    );
  });

  test('when another root links to the var file', async () => {
    const text = `variable "n" {}\n${schedule('max_size = var.n')}`;
    const cwd = tree({ 'prod/main.tf': text, 'test/main.tf': text, 'common.tfvars': 'n = 0' });
    for (const root of ['prod', 'test']) symlinkSync('../common.tfvars', join(cwd, root, 'terraform.tfvars'));
    expect(await setValues(cwd, { maxSize: 10 }, { targets: ['prod'] })).toMatch(/^test may use/);
    expect(await setValues(cwd, { maxSize: 10 })).toEqual({ 'prod/terraform.tfvars': 'n = 10' });
    expect(readFileSync(join(cwd, 'common.tfvars'), 'utf8')).toBe('n = 10');
  });

  test.each([
    [/needs var.n/, { 'main.tf': schedule('max_size = var.n') }],
    [/computed/, { 'main.tf': schedule('max_size = 1 + 1') }],
    [/override/, { 'main.tf': schedule('max_size = 0'), 'override.tf': schedule('min_size = 0') }],
    [/UTF-8/, { 'main.tf': Buffer.from(schedule('max_size = 0 # é'), 'latin1') }],
    [/UTF-8/, varFile(Buffer.from('\uFEFFschedules = { a = { max = 0 } }', 'utf16le'))],
    [/downloaded/, { 'main.tf': call(''), ...installed(schedule('max_size = 0')) }],
    [/syntax error at broken.tf:1/, sharing('', { 'broken.tf': 'output "x" { value = local.sizes.max' })],
  ])('with %s', async (reason, files) => {
    expect(await edit(files, { maxSize: 10 })).toMatch(reason);
  });
});

describe('with workspaces and var files', () => {
  const STATE = '{"version":4,"serial":1,"lineage":"x","resources":[]}';
  const stateOf = (name) => `terraform.tfstate.d/${name}/terraform.tfstate`;
  const WORKSPACES = { [stateOf('prod')]: STATE, [stateOf('test')]: STATE };
  const inProd = { targets: [stateOf('prod')] };
  const BY_VARIABLE = `variable "n" { default = 0 }\n${schedule('max_size = var.n')}`;

  test('a literal that another workspace shares is edited only for both', async () => {
    const files = { 'main.tf': schedule('max_size = 0'), ...WORKSPACES };
    expect(await edit(files, { maxSize: 10 }, inProd)).toMatch(
      /in the workspace "test" of ., which was not scanned/,
    );
    expect(await edit(files, { maxSize: 10 })).toEqual({ 'main.tf': schedule('max_size = 10') });
  });

  test("a workspace's own entry is edited", async () => {
    const text = (n) =>
      `locals { n = { prod = ${n}, test = 0 } }\n${schedule('max_size = local.n[terraform.workspace]')}`;
    expect(await edit({ 'main.tf': text(0), ...WORKSPACES }, { maxSize: 10 }, inProd)).toEqual({
      'main.tf': text(10),
    });
  });

  test('a named file is edited if it is named after the workspace, and not if another may use it', async () => {
    const setIn = (file) =>
      edit(
        { 'main.tf': BY_VARIABLE, [file]: 'n = 0', ...WORKSPACES },
        { maxSize: 10 },
        { ...inProd, varFiles: [file] },
      );
    expect(await setIn('prod.tfvars')).toEqual({ 'prod.tfvars': 'n = 10' });
    expect(await setIn('common.tfvars')).toMatch(/workspace "test"/);
  });

  const RIVALS = {
    'env/a.tfvars': 'name = "a"\n',
    'env/b.tfvars': 'name = "b"\n',
    'terraform.tfstate': STATE,
  };

  test('a literal that also serves another var file is held back, named or not', async () => {
    const files = { 'main.tf': schedule('max_size = 0'), ...RIVALS };
    expect(await edit(files, { maxSize: 10 }, { varFiles: ['env/a.tfvars'] })).toMatch(
      /var file env\/b.tfvars/,
    );
    expect(await edit(files, { maxSize: 10 })).toMatch(/which was not scanned/);
  });

  test('a default that another var file leaves in use is overridden in the named one', async () => {
    expect(
      await edit({ 'main.tf': BY_VARIABLE, ...RIVALS }, { maxSize: 10 }, { varFiles: ['env/a.tfvars'] }),
    ).toEqual({
      'env/a.tfvars': 'name = "a"\nn    = 10\n',
    });
  });

  test('a var file apart from any root is held back while another root has the variable', async () => {
    const files = { 'a/main.tf': BY_VARIABLE, 'all.tfvars': 'n = 0' };
    const options = { targets: ['a'], varFiles: ['all.tfvars'] };
    expect(await edit(files, { maxSize: 10 }, options)).toEqual({ 'all.tfvars': 'n = 10' });
    expect(await edit({ ...files, 'b/main.tf': BY_VARIABLE }, { maxSize: 10 }, options)).toMatch(
      /^b may use/,
    );
  });

  test('a value from --var or from a guessed file is not edited', async () => {
    expect(await edit({ 'main.tf': BY_VARIABLE }, { maxSize: 10 }, { vars: { n: '1' } })).toMatch(/--var n/);
    expect(await edit({ 'main.tf': BY_VARIABLE, 'a.tfvars': 'n = 0' }, { maxSize: 10 })).toMatch(
      /needs var.n/,
    );
  });

  test("a Terragrunt unit's inputs are edited, and the module that other units share is not", async () => {
    const unit = (inputs) => `terraform {\n  source = "../modules/m"\n}\n\ninputs = {\n${inputs}\n}\n`;
    const files = {
      'modules/m/main.tf': `variable "n" { type = number }\nvariable "zone" { default = "UTC" }\n${schedule('max_size = var.n\ntime_zone = var.zone')}`,
      'prod/terragrunt.hcl': unit('  n = 0'),
      'test/terragrunt.hcl': unit('  n = 0'),
    };
    expect(await edit(files, { maxSize: 10, timeZone: 'CET' }, { targets: ['prod'] })).toEqual({
      'prod/terragrunt.hcl': unit('  n    = 10\n  zone = "CET"'),
    });
  });
});

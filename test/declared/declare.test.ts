import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { declare } from '../../src/declared/declare.js';
import { readState } from '../../src/state/read.js';
import { fixture } from '../support/files.js';
import { declareIn, load, schedule, stored } from './support.js';

const A = 'aws_autoscaling_schedule.a';
const addresses = (resources) => resources.map(({ address }) => address);
const state = (path) => readState(readFileSync(fixture(`terraform/${path}`)));
const configuration = (dir) => loadConfiguration(dir, { cwd: fixture('terraform') });
const minSize = async (files, resources?) => (await declareIn(files, resources))[0].declared.minSize;

describe('tool-written fixtures', () => {
  test.each(['sizes-tf0.11.14-aws2.70.0', 'sizes-tf1.15.5-aws6.46.0'])('%s', async (dir) => {
    const all = declare(state(`${dir}/terraform.tfstate`), await configuration(dir)).resources;
    const named = (name) => all.find(({ address }) => address.endsWith(`.${name}`));
    expect(named('only_min')).toMatchObject({
      stored: null,
      identity: { group: 'web', name: 'only_min' },
      parentAddress: 'aws_autoscaling_group.web',
      declared: { minSize: { value: 15 }, maxSize: 'omitted' },
      block: { file: `${dir}/main.tf`, line: 19, attributes: { minSize: { line: 23 } } },
    });
    expect(named('minus_one').declared.maxSize).toEqual({ value: null });
    expect(named('hook').declared).toMatchObject({
      onDemandBase: { value: 2 },
      hasInitialHook: { value: true },
    });
    expect(named('nodist').declared).toMatchObject({ onDemandBase: 'omitted', hasInitialHook: 'omitted' });
    expect(named('zero').identity).toEqual({ cluster: 'c', name: 'zero' });
  });

  test('the configuration alone gives the addresses, names and regions that Terraform stored', async () => {
    const dir = 'aliases-two-regions-aws5.38';
    const summary = (all) => all.map((one) => [one.address, one.identity, one.place.region]).sort();
    const alone = declare({ resources: [], unreadable: [] }, await configuration(dir)).resources;
    expect(summary(alone)).toEqual(summary(state(`${dir}/terraform.tfstate`).resources));
  });

  test('a plan wins over the files, and keeps its own values as the target', async () => {
    const dir = 'stale-start-aws6.46';
    const plan = state(`${dir}/show-plan.json`);
    const merged = declare(state(`${dir}/terraform.tfstate`), await configuration(dir), plan).resources;
    for (const { address, declared } of plan.resources) {
      expect(merged.find((one) => one.address === address).declared).toMatchObject(declared);
    }
    expect(merged.filter(({ planned }) => planned)).toEqual([]);
    const target = declare(plan, await configuration(dir)).resources;
    expect(target.map(({ declared }) => declared)).toEqual(plan.resources.map(({ declared }) => declared));
    expect(addresses(target.filter(({ ignored }) => ignored))).toEqual(['aws_autoscaling_schedule.ignored']);
  });
});

test.each([
  ['"${3}"', { value: 3 }],
  ['"1${local.two}"', { value: 12 }],
  ['null', 'omitted'],
  ['true ? 1 : false ? 2 : 3', { value: 1 }],
  ['local.two + local.map.x * 2', { value: 12 }],
  ['(local.two + 1) * -local.two + 10', { value: 4 }],
  ['try(local.map.y, null)', 'omitted'],
  ['lookup(local.map, "y", -1)', { value: null }],
  ['try(data.x.y.z, 1)', undefined],
  ['local.loop', undefined],
  ['max(1, 2)', { value: 2 }],
  ['-1 * 0', { value: 0 }],
  ['uuid()', undefined],
  ['var.secret', undefined],
  ['try(var.shaped.min, null)', { value: 7 }],
])('min_size = %s', async (expression, expected) => {
  const rest = `locals {\n two = 2\n map = { x = 5 }\n loop = local.loop\n}
    variable "secret" {\n default = 1\n sensitive = true\n}
    variable "shaped" {\n default = {}\n type = object({ min = optional(number, 7) })\n}`;
  expect(await minSize({ 'main.tf': schedule(`min_size = ${expression}`) + rest })).toEqual(expected);
});

test.each([
  ['timeadd(timestamp(), "10m")', ['startTime']],
  ['"${split("T", plantimestamp())[0]}T23:00:00Z"', ['startTime']],
  ['coalesce(null, local.times.soon)', ['startTime']],
  ['local.times.later', undefined],
  ['timeadd("2026-01-01T00:00:00Z", "10m")', undefined],
])('whether start_time = %s reads the clock, through a module', async (expression, expected) => {
  const [{ fromClock }] = await declareIn({
    'main.tf': `module "m" {\n source = "./m"\n start = ${expression}\n}
      locals {\n times = { soon = timestamp(), later = time_offset.later.rfc3339 }\n}`,
    'm/main.tf': `${schedule('start_time = var.start')}variable "start" {\n type = string\n}`,
  });
  expect(fromClock).toEqual(expected);
});

test.each([
  ['" 0 ${1} ${2} * * "', ' 0 1 2 * * '],
  ['"\\u0041\\"$${x}"', 'A"${x}'],
  ['<<-E\n    a\n     b\n  E', 'a\n b\n'],
])('recurrence = %s', async (expression, value) => {
  const [{ declared }] = await declareIn({ 'main.tf': schedule(`recurrence = ${expression}`) });
  expect(declared).toMatchObject({ schedule: { value } });
});

describe('root variables', () => {
  const main = { 'main.tf': `${schedule('min_size = var.n')}variable "n" { default = 1 }` };
  test.each([
    [{}, { value: 1 }],
    [{ 'terraform.tfvars': 'n = 2', 'a.auto.tfvars.json': '{"n": 3}' }, { value: 3 }],
    [{ 'prod.tfvars': 'other = 2' }, { value: 1 }],
    [{ 'env/prod.tfvars': 'n = 2' }, undefined],
    [{ 'terraform.tfvars': 'n = = 2' }, undefined],
    [{ 'terragrunt.hcl': 'inputs = dependency.a.outputs' }, undefined],
  ])('beside %j', async (files, expected) => {
    expect(await minSize({ ...main, ...files })).toEqual(expected);
  });

  test('one that the state contradicts is unknown everywhere', async () => {
    const files = { ...main, 'b.tf': schedule('min_size = var.n', 'b') };
    const sizes = async (n) =>
      (await declareIn(files, [stored(A, { minSize: n })])).map((r) => r.declared.minSize);
    expect(await sizes(1)).toEqual([{ value: 1 }, { value: 1 }]);
    expect(await sizes(5)).toEqual([undefined, undefined]);
  });
});

describe('files', () => {
  const one = schedule('min_size = 1');
  test.each([
    ['.tofu shadows .tf', { 'main.tf': one, 'main.tofu': schedule('min_size = 2') }],
    ['overrides win', { 'main.tf': one, 'a_override.tf': schedule('min_size = 2') }],
    ['BOM and CRLF', { 'main.tf': `\uFEFF${schedule('min_size = 2').replaceAll('\n', '\r\n')}` }],
    [
      'JSON',
      {
        'main.tf.json': JSON.stringify({
          locals: { m: { k: 2 } },
          resource: [{ aws_autoscaling_schedule: { a: { min_size: '${local.m["k"]}' } } }],
        }),
      },
    ],
  ])('%s', async (_, files) => {
    expect(await minSize(files)).toEqual({ value: 2 });
  });

  test('a folder without configuration gives null', async () => {
    expect(await load({ 'notes.txt': '' })).toBeNull();
  });

  test('a broken file is a notice, and a broken override hides its module', async () => {
    const broken = 'locals {}\n\nlocals {\n  a = = 1\n}\n';
    const { notices } = await load({ 'main.tf': one, 'bad.tf': broken });
    expect(notices).toMatchObject([{ position: { file: 'bad.tf', line: 4 } }]);
    expect(await minSize({ 'main.tf': one, 'bad.tf': broken })).toEqual({ value: 1 });
    expect(await minSize({ 'main.tf': one, 'override.tf': broken }, [stored(A)])).toBeUndefined();
  });

  test('the lock file gives the provider version', async () => {
    const lock = 'provider "registry.terraform.io/hashicorp/aws" {\n  version     = "5.38.0"\n}\n';
    const [resource] = await declareIn({ 'main.tf': one, '.terraform.lock.hcl': lock });
    expect(resource.providerVersion).toBe('5.38.0');
  });
});

describe('instances', () => {
  test.each([
    ['count = 0', []],
    ['count = length(data.x.y.ids)', []],
    ['count = 2', [`${A}[0]`, `${A}[1]`]],
    ['for_each = { for k, v in { x = 1, y = 0 } : k => v if v > 0 }', [`${A}["x"]`]],
  ])('%s', async (body, expected) => {
    expect(addresses(await declareIn({ 'main.tf': schedule(body) }))).toEqual(expected);
  });

  test('installed modules are followed with their arguments', async () => {
    const all = await declareIn({
      'main.tf': 'module "m" {\n source = "x/y/aws"\n for_each = { k = 4 }\n n = each.value\n}',
      '.terraform/modules/modules.json': '{"Modules":[{"Key":"m","Dir":".terraform/modules/m"}]}',
      '.terraform/modules/m/main.tf': `variable "n" {}\n${schedule('min_size = var.n')}`,
    });
    expect(all).toMatchObject([
      { address: `module.m["k"].${A}`, declared: { minSize: { value: 4 } }, block: { downloaded: true } },
    ]);
  });

  test('a moved resource is found once, under its stored address', async () => {
    const moved = `moved {\n from = aws_autoscaling_schedule.old\n to = ${A}\n}`;
    const files = { 'main.tf': schedule('count = 1\nmin_size = 1') + moved };
    expect(await declareIn(files, [stored('aws_autoscaling_schedule.old')])).toMatchObject([
      { address: 'aws_autoscaling_schedule.old', declared: { minSize: { value: 1 } } },
    ]);
  });

  test('an unreadable resource is not added', async () => {
    const unreadable = [{ code: 'unreadable-resource', message: '', address: A }];
    expect(declare({ resources: [], unreadable }, await load({ 'main.tf': schedule('') })).resources).toEqual(
      [],
    );
  });

  test('dynamic blocks with no for_each are unknown', async () => {
    const text =
      'resource "aws_autoscaling_group" "g" {\n dynamic "initial_lifecycle_hook" {}\n dynamic "mixed_instances_policy" {}\n}';
    const [{ declared }] = await declareIn({ 'main.tf': text });
    expect(declared).toEqual({
      minSize: 'omitted',
      maxSize: 'omitted',
      desiredCapacity: 'omitted',
      suspended: 'omitted',
      halted: 'omitted',
    });
  });
});

test.each([
  ['[start_time, tags["a"]]', 1],
  ['["start_time", "end_time"]', 2],
  ['all', 7],
  ['["*"]', 7],
])('ignore_changes = %s', async (list, count) => {
  const [{ ignored }] = await declareIn({ 'main.tf': schedule(`lifecycle { ignore_changes = ${list} }`) });
  expect(ignored).toContain('startTime');
  expect(ignored).toHaveLength(count);
});

test('a called module that has changed is read afresh', async () => {
  const minimumWith = async (size) => {
    const files = {
      'main.tf': 'module "app" { source = "./app" }',
      'app/main.tf': schedule(`min_size = ${size}`),
    };
    return (await declareIn(files))[0].declared.minSize;
  };
  expect([await minimumWith(1), await minimumWith(2)]).toEqual([{ value: 1 }, { value: 2 }]);
});

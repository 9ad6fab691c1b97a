import { describe, expect, test } from 'vitest';
import { scan } from '../../src/index.js';
import { declareIn, schedule as block } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { schedule } from './builders.js';
import { testRule } from './tester.js';

const origin = { file: 'main.tf', line: 4, slots: [], isDownloaded: false };
const misspelling = { written: 'timezone', expected: 'time_zone' };

testRule('misspelt-argument', {
  silent: { 'on a key that is read': [schedule({ origins: { timeZone: origin } })] },
  usual: { severity: 'warning', field: 'timeZone' },
  firing: {
    'on a key that is not': {
      given: [schedule({ origins: { timeZone: { ...origin, misspelling } } })],
      says: ['"timezone" is never read', 'Rename it to time_zone'],
    },
  },
});

async function misspellings(keys: string, body: string, type = 'any') {
  const [{ origins }] = await declareIn({
    'main.tf': `module "m" {\n source = "./m"\n plans = { day = {\n ${keys}\n } }\n}`,
    'm/main.tf': `variable "plans" { type = ${type} }\nvariable "timezone" { default = "UTC" }\n${block(`for_each = var.plans\n${body}`)}`,
  });
  return Object.values(origins).flatMap(({ misspelling, file, line }) =>
    misspelling ? `${file}:${line} ${misspelling.written}` : [],
  );
}

const ZONE = 'time_zone = try(each.value.time_zone, null)';
const SIZE = 'min_size = lookup(each.value, "min_size", -1)';

test.each([
  ['timezone', ZONE],
  ['TimeZone', ZONE],
  ['time_zoen', ZONE],
  ['min_capacity', SIZE],
  ['min_sze', SIZE],
  ['timezone', 'time_zone = merge({ time_zone = "UTC" }, each.value).time_zone'],
  ['timezone', 'time_zone = try(each.value.time_zone, var.timezone)'],
  ['timezone', 'time_zone = each.value.time_zone', 'map(object({ time_zone = optional(string, "UTC") }))'],
])('%s is found at its line, for %s', async (key, body, type?) => {
  expect(await misspellings(`${key} = "2"`, body, type)).toEqual([`main.tf:4 ${key}`]);
});

test.each([
  ['the right key', 'time_zone = "UTC"', ZONE],
  ['both keys', 'time_zone = "UTC", timezone = "UTC"', ZONE],
  ['a null', 'timezone = null', ZONE],
  [
    'a module that takes either',
    'timezone = "UTC"',
    'time_zone = try(each.value.time_zone, each.value.timezone)',
  ],
  [
    'a key that serves elsewhere',
    'timezone = "UTC"',
    `${ZONE}\nscheduled_action_name = each.value["timezone"]`,
  ],
  ['another size', 'max_size = 2', SIZE],
  ['a note', 'owner = "ops"', ZONE],
])('%s is no misspelling', async (_, keys, body) => {
  expect(await misspellings(keys, body)).toEqual([]);
});

describe('whole schedules', () => {
  const PLANS = '{ sleep = { recurrence = "0 20 * * *", min_size = 0 } }';
  const POOLS = `{\n big = {}\n pool = {\n schedules = ${PLANS}\n }\n}`;
  const GROUP =
    'variable "pools" { default = { x = {} } }\nresource "aws_autoscaling_group" "g" {\n for_each = var.pools\n}\n';
  const READER = `${GROUP}output "n" { value = [for pool in var.pools : try(pool.schedules, {})] }\n`;
  const call = (body, name = 'm', source = `./${name}`) =>
    `module "${name}" {\n source = "${source}"\n ${body}\n}\n`;
  const scanned = (files) =>
    scan({
      cwd: tree({ 'm/main.tf': GROUP, ...files }),
      targets: ['.'],
      offline: true,
      rules: ['misspelt-argument'],
    });
  const found = async (files) =>
    (await scanned(files)).findings.map(
      ({ address, origin, message }) => `${origin?.file}:${origin?.line} ${address}: ${message}`,
    );
  const ON_POOL =
    'module.m.aws_autoscaling_group.g["pool"]: module.m never reads the key "schedules" in pools.pool.';

  test.each([
    ['a key', { 'main.tf': call(`pools = ${POOLS}`) }, `main.tf:6 ${ON_POOL}`],
    [
      'a key in a local',
      { 'main.tf': call('pools = local.pools'), 'l.tf': `locals {\n pools = ${POOLS}\n}` },
      `l.tf:5 ${ON_POOL}`,
    ],
    [
      'a key in a var file',
      {
        'main.tf': `variable "pools" {}\n${call('pools = var.pools')}`,
        'terraform.tfvars': `pools = ${POOLS}`,
      },
      `terraform.tfvars:4 ${ON_POOL}`,
    ],
    [
      'a misspelt key',
      { 'main.tf': call(`pools = ${POOLS.replace('schedules', 'shedules')}`), 'm/main.tf': READER },
      `main.tf:6 ${ON_POOL.replace('schedules', 'shedules')}`,
    ],
    [
      'an argument that is only declared',
      {
        'main.tf': call(`scheduled_actions = ${PLANS}`),
        'm/v.tf': '# var.scheduled_actions is gone\nvariable "scheduled_actions" {}\n',
      },
      'main.tf:3 module.m.aws_autoscaling_group.g["x"]: module.m never reads the argument "scheduled_actions".',
    ],
    [
      "a Terragrunt unit's input",
      { 'main.tf': GROUP, 'm/main.tf': '', 'terragrunt.hcl': `inputs = {\n schedules = ${PLANS}\n}\n` },
      'terragrunt.hcl:2 aws_autoscaling_group.g["x"]: The root module never reads the argument "schedules".',
    ],
  ])('%s that is never read is found', async (_, files, finding) => {
    expect(await found(files)).toEqual([finding]);
  });

  test('a module with no judged resource gets a notice', async () => {
    const { states } = await scanned({
      'main.tf': call(`schedules = ${PLANS}`),
      'm/main.tf': 'variable "schedules" {}\n',
    });
    expect(states[0].notices).toMatchObject([
      { message: expect.stringContaining('module.m never reads'), position: { line: 3 } },
    ]);
  });

  const SHARED = `locals {\n pools = ${POOLS}\n}\n${call('pools = local.pools')}`;
  test.each([
    ['a key that is read', { 'main.tf': call(`pools = ${POOLS}`), 'm/main.tf': READER }],
    [
      'an argument that is read',
      {
        'main.tf': call(`schedules = ${PLANS}`),
        'm/v.tf': 'variable "schedules" {}\ndata "x" "y" {\n a = var.schedules\n}\n',
      },
    ],
    [
      'a key that a module further down reads',
      {
        'main.tf': call(`pools = ${POOLS}`),
        'm/n.tf': call('pools = var.pools', 'n'),
        'm/n/main.tf': READER,
      },
    ],
    [
      'a key that an uninstalled module may read',
      { 'main.tf': call(`pools = ${POOLS}`), 'm/n.tf': call('pools = var.pools', 'n', 'a/b/aws') },
    ],
    [
      'a key that the caller reads',
      { 'main.tf': `${SHARED}output "x" { value = local.pools.pool.schedules }\n` },
    ],
    [
      'a key that another module reads',
      { 'main.tf': SHARED + call('pools = local.pools', 'n'), 'n/main.tf': READER },
    ],
    [
      'a value that is encoded whole',
      { 'main.tf': call(`pools = ${POOLS}`), 'm/o.tf': 'output "x" { value = jsonencode(var.pools) }\n' },
    ],
    ['no schedules', { 'main.tf': call('pools = { pool = { schedules = {} } }') }],
    [
      "a backup's schedule",
      { 'main.tf': call('pools = { pool = { schedules = { daily = { cron = "0 1 * * *" } } } }') },
    ],
  ])('%s is no finding', async (_, files) => {
    const { findings, states } = await scanned(files);
    expect([findings, states[0].notices]).toEqual([[], undefined]);
  });
});

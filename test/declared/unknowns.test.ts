// What a whole scan makes of a configuration whose values are partly unknown.
import { describe, expect, test } from 'vitest';
import { declare } from '../../src/declared/declare.js';
import { scan } from '../../src/index.js';
import { coverageLines } from '../../src/report/coverage.js';
import { tree } from '../stores/tree.js';
import { declareIn, load, schedule, stored } from './support.js';

const A = 'aws_autoscaling_schedule.a';
const OPEN = 'variable "open" {}\n';
const SIZES = 'min_size = 1\nmax_size = 4\ndesired_capacity = 2';

function scanOf(files: Record<string, string>) {
  return scan({ targets: ['.'], cwd: tree(files), offline: true, now: '2026-12-26T07:00:00Z' });
}

async function found(text: string, rule: string) {
  const { findings } = await scanOf({ 'main.tf': OPEN + text });
  return findings.filter((finding) => finding.rule === rule).map(({ address }) => address.split('.')[1]);
}

async function unknownIn(files: Record<string, string>) {
  const { coverage } = await scanOf(files);
  return coverage.unknown.map(({ address, field, reason }) => [address, field, reason]);
}

describe('coverage', () => {
  test.each([
    ['count = var.open ? 1 : 0', null, 'count needs var.open'],
    ['for_each = { for k, v in var.open : k => v }', null, 'for_each needs var.open'],
    ['count = 20000', null, 'count needs a whole number up to 10,000'],
    [
      'recurrence = "0 ${data.aws_ssm_parameter.hour.value} * * *"',
      'schedule',
      'recurrence needs data.aws_ssm_parameter.hour',
    ],
    ['end_time = time_offset.end.rfc3339', 'endTime', 'end_time needs time_offset.end.rfc3339'],
    ['time_zone = { a = "UTC" }[terraform.workspace]', 'timeZone', 'time_zone needs terraform.workspace'],
    ['min_size = max(1, var.secret)', 'minSize', 'min_size needs the sensitive var.secret'],
    ['min_size = length(uuid())', 'minSize', 'min_size needs the result of uuid()'],
    [
      'start_time = "2030-01-31T09:00:00+0000"',
      'startTime',
      'start_time needs a valid time, such as 2030-01-31T09:00:00Z',
    ],
    ['min_size = "n/a"', 'minSize', 'min_size needs a valid value of its type'],
  ])('%s', async (body, field, reason) => {
    const secret =
      'variable "secret" {\n default = 7\n sensitive = true\n}\nresource "time_offset" "end" {}\n';
    expect(await unknownIn({ 'main.tf': OPEN + secret + schedule(body) })).toEqual([[A, field, reason]]);
  });

  test('the arguments that need one variable share a line', async () => {
    const { coverage } = await scanOf({
      'main.tf': OPEN + schedule('recurrence = var.open.a\nmin_size = var.open.b'),
    });
    expect(coverageLines(coverage).map(({ text }) => text)).toEqual([
      expect.stringMatching(/^recurrence and min_size need var.open: /),
    ]);
  });

  test('it leaves out what no rule needs', async () => {
    const text = `${OPEN}resource "aws_autoscaling_group" "g" {\n count = var.open\n}
      ${schedule('autoscaling_group_name = var.open\nstart_time = timeadd(timestamp(), "1h")')}`;
    expect(await unknownIn({ 'main.tf': text })).toEqual([]);
  });

  test('an ignored field counts only until the action is in state', async () => {
    const files = {
      'main.tf': OPEN + schedule('start_time = var.open\nlifecycle { ignore_changes = [start_time] }'),
    };
    expect(await unknownIn(files)).toHaveLength(1);
    expect(declare({ resources: [stored(A)], unreadable: [] }, await load(files)).unknown).toEqual([]);
  });

  test('a module of unknown count is listed only if it is given schedules', async () => {
    const files = (plans: string) => ({
      'main.tf': `${OPEN}module "m" {\n source = "./m"\n count = var.open\n plans = ${plans}\n}`,
      'm/main.tf': `variable "plans" {}\n${schedule('for_each = var.plans')}`,
    });
    expect(await unknownIn(files('{ day = 1 }'))).toEqual([[`module.m.${A}`, null, 'count needs var.open']]);
    expect(await unknownIn(files('{}'))).toEqual([]);
  });

  test('a module that is not installed and a file that does not parse are unread', async () => {
    const { coverage } = await scanOf({
      'main.tf': 'module "m" { source = "a/b/aws" }',
      'bad.tf': 'a = = 1',
    });
    expect(coverage.unread).toMatchObject([
      { name: 'module.m', command: 'terraform get' },
      { path: 'bad.tf' },
    ]);
  });
});

test('no repair guesses an omitted size beside one that is unknown', async () => {
  const { findings } = await scanOf({
    'main.tf': OPEN + schedule('min_size = var.open\nmax_size = var.open'),
  });
  expect(findings).toMatchObject([
    { rule: 'implicit-zero-size', repairs: [], advice: expect.stringContaining('min_size') },
  ]);
});

describe('one expression names one group', () => {
  const on = (group: string, name: string, body: string) =>
    schedule(`autoscaling_group_name = ${group}\nscheduled_action_name = "${name}"\n${body}`, name);
  const pair = (first: string, second: string, more = '') =>
    on(first, 'night', 'recurrence = "0 19 * * *"\nmin_size = 0\nmax_size = 0\ndesired_capacity = 0') +
    on(
      second,
      'day',
      `recurrence = "0 7 * * *"\nmin_size = -1\nmax_size = -1\ndesired_capacity = 2\n${more}`,
    ) +
    'locals {\n group = aws_eks_node_group.n.resources[0].name\n first = [for g in var.open : g][0]\n}';

  test.each([
    ['aws_eks_node_group.n.resources[0].name', 'local.group'],
    ['"${var.open}-web"', '"${var.open}-web"'],
    ['one(data.a.b.c[*].name)', 'one(data.a.b.c[*].name)'],
    ['local.first', 'local.first'],
  ])('%s is %s', async (first, second) => {
    expect(await found(pair(first, second), 'invalid-sizes')).toEqual(['day']);
  });

  test.each([
    ['aws_eks_node_group.n.resources[1].name', 'local.group', ''],
    ['"${var.open}-web"', '"${var.open}-api"', ''],
    ['uuid()', 'uuid()', ''],
    ['var.open', 'var.open', 'provider = aws.other'],
  ])('%s is not %s %s', async (first, second, more) => {
    expect(await found(pair(first, second, more), 'invalid-sizes')).toEqual([]);
  });

  test('an action finds the target that is written as it is', async () => {
    const names =
      'service_namespace = "ecs"\nresource_id = "service/${var.open}/api"\nscalable_dimension = "d"';
    const [, action] = await declareIn({
      'main.tf': `${OPEN}resource "aws_appautoscaling_target" "t" {\n${names}\n}
        resource "aws_appautoscaling_scheduled_action" "a" {\nname = "a"\n${names}\n}`,
    });
    expect(action.parentAddress).toBe('aws_appautoscaling_target.t');
  });

  test('two blocks with one name share an action before either exists', async () => {
    const block = (name: string, more = '') =>
      schedule(`autoscaling_group_name = var.open\nscheduled_action_name = "up"\n${SIZES}\n${more}`, name);
    expect(await found(block('a') + block('b'), 'shared-action')).toEqual(['a', 'b']);
    expect(await found(block('a') + block('b', 'provider = aws.other'), 'shared-action')).toEqual([]);
    expect(await found(block('a') + block('b', 'region = "eu-west-1"'), 'shared-action')).toEqual([]);
  });
});

// What a scan makes of helper modules, templates, misdeclared names and computed names.
import { describe, expect, test } from 'vitest';
import { capacity, list, scan } from '../../src/index.js';
import { coverageLines } from '../../src/report/coverage.js';
import { listSheet } from '../../src/report/tables/list.js';
import { targetTitle } from '../../src/report/timeline/wording.js';
import { setValues } from '../sources/editing.js';
import { tree } from '../stores/tree.js';
import { declareIn, schedule } from './support.js';

const optionsFor = (files) => ({
  targets: ['.'],
  cwd: tree(files),
  offline: true,
  now: '2026-12-26T07:00:00Z',
});
const HELPER = 'module "naming" {\n  source = "./naming"\n  hour = 18\n}\n';
const OUTPUTS = `variable "hour" {}
output "stage" { value = "dev" }
output "cron" { value = "0 \${var.hour} * * *" }
output "most" {
  value = 3
}
`;

async function recurrenceOf(expression: string, files = {}) {
  const [{ declared }] = await declareIn({ 'main.tf': schedule(`recurrence = ${expression}`), ...files });
  return declared['schedule']?.value;
}

describe('a module with no judged resource', () => {
  const files = { 'call.tf': HELPER, 'naming/main.tf': OUTPUTS };

  test('gives its outputs', async () => {
    expect(await recurrenceOf('module.naming.cron', files)).toBe('0 18 * * *');
    const counted = { ...files, 'main.tf': schedule('count = module.naming.stage == "dev" ? 2 : 0') };
    expect(await declareIn(counted)).toHaveLength(2);
  });

  test('is not parsed until an output is asked for', async () => {
    const broken = { 'call.tf': HELPER, 'naming/main.tf': 'output "cron" {\n' };
    const unread = async (body) =>
      (await scan(optionsFor({ ...broken, 'main.tf': schedule(body) }))).coverage.unread;
    expect(await unread('recurrence = "0 8 * * *"')).toEqual([]);
    expect(await unread('recurrence = module.naming.cron')).toMatchObject([{ path: 'naming/main.tf' }]);
  });

  test('is edited where the output is written, unless something else reads that', async () => {
    const own = { ...files, 'main.tf': schedule('max_size = module.naming.most') };
    expect(await setValues(tree(own), { maxSize: 9 })).toEqual({
      'naming/main.tf': OUTPUTS.replace('= 3', '= 9'),
    });
    const other = 'resource "aws_sqs_queue" "q" {\n  delay_seconds = module.naming.most\n}\n';
    expect(await setValues(tree({ ...own, 'q.tf': other }), { maxSize: 9 })).toContain(
      'also changes delay_seconds',
    );
    const stranger = {
      '.git/HEAD': '',
      'b/main.tf': 'module "n" {\n source = "../a/naming"\n hour = 1\n}\n',
    };
    const apart = Object.fromEntries(Object.entries(own).map(([name, text]) => [`a/${name}`, text]));
    expect(await setValues(tree({ ...apart, ...stranger }), { maxSize: 9 }, { targets: ['a'] })).toContain(
      'b may use a/naming/main.tf:5 too',
    );
  });
});

describe('templatefile', () => {
  test.each([
    ['0 ${hour} * * *', '0 18 * * *'],
    ['0 ${hour + 1} * * %{ if weekdays }1-5%{ else }*%{ endif }', '0 19 * * 1-5'],
    ['0 %{ for h in [hour, 20] ~}\n${h},%{ endfor }22 * * *', '0 18,20,22 * * *'],
    ['0 8 * * * $${hour}', '0 8 * * * ${hour}'],
    ['0 8 * * *\n', '0 8 * * *\n'],
    ['0 ${minute} * * *', undefined],
    ['%{ if weekdays }a%{ else }${minute}%{ endif }', undefined],
    ['0 ${var.hour} * * *', undefined],
    ['0 ${hour * * *', undefined],
    ['${templatefile("cron.tftpl", { hour = hour, weekdays = weekdays })}', undefined],
  ])('%j', async (template, expected) => {
    const call = 'templatefile("${path.module}/cron.tftpl", { hour = 18, weekdays = true })';
    expect(await recurrenceOf(call, { 'cron.tftpl': template })).toBe(expected);
  });

  test('reads nothing outside the repository', async () => {
    const cwd = tree({
      'cron.tftpl': '0 8 * * *',
      'repo/.git/HEAD': '',
      'repo/main.tf': schedule('recurrence = templatefile("../cron.tftpl", {})'),
    });
    const { coverage } = await scan({ cwd, targets: ['repo'], offline: true });
    expect(coverage.unknown).toMatchObject([{ field: 'schedule' }]);
  });

  test('is never shadowed by an edit', async () => {
    const main = `locals {\n  plan = merge(yamldecode(templatefile("p.tftpl", { n = 3 })), { note = "x" })\n}\n`;
    const cwd = tree({ 'main.tf': main + schedule('max_size = local.plan.most'), 'p.tftpl': 'most: ${n}\n' });
    expect(await setValues(cwd, { maxSize: 9 })).toContain('max_size is computed');
  });
});

describe('a name that Terraform would refuse', () => {
  const twice = (text) => ({ 'a.tf': text, 'b.tf': text });

  test.each([
    ['local.when', {}, 'declared nowhere', 'Declare it'],
    ['var.when', {}, 'declared nowhere', 'Declare it'],
    ['module.when', {}, 'declared nowhere', 'Declare it'],
    ['time_static.when', {}, 'declared nowhere', 'Declare it'],
    [
      'module.naming.when',
      { 'call.tf': HELPER, 'naming/main.tf': OUTPUTS },
      'declared nowhere',
      'Declare it',
    ],
    ['local.when', { 'a.tf': 'locals {\n' }, 'in a file that could not be read', 'Mend that file'],
    ['local.when', twice('locals {\n when = "x"\n}\n'), 'declared twice', 'Keep one'],
    ['var.when', twice('variable "when" {}\n'), 'declared twice', 'Keep one'],
  ])('%s beside %j is %s', async (name, files, fault, remedy) => {
    const { coverage } = await scan(optionsFor({ ...files, 'main.tf': schedule(`recurrence = ${name}`) }));
    expect(coverage.unknown).toMatchObject([
      {
        reason: expect.stringMatching(`^recurrence needs ${name}, which .*${fault}$`),
        remedy: expect.stringContaining(remedy),
      },
    ]);
  });

  test('a schedule that is declared twice is named, with both places', async () => {
    const { states } = await scan(optionsFor(twice(schedule('recurrence = "0 8 * * *"'))));
    expect(states[0].notices?.[0].message).toContain(
      'aws_autoscaling_schedule.a is declared twice, at a.tf:1 and b.tf:1',
    );
  });

  test('holds an edit back in its own name, where an override does not', async () => {
    const files = {
      'main.tf': `variable "n" { default = 3 }\n${schedule('max_size = var.n')}`,
      'a.tf':
        'locals {\n label = ["a"]\n}\ndata "aws_iam_policy_document" "x" {\n statement {\n actions = local.label\n }\n}\n',
    };
    const again = 'locals {\n label = ["b"]\n}\n';
    expect(await setValues(tree({ ...files, 'b.tf': again }), { maxSize: 9 })).toBe(
      'local.label is declared twice, at a.tf:2 and b.tf:2, which Terraform refuses. Keep one.',
    );
    expect(await setValues(tree({ ...files, 'override.tf': again }), { maxSize: 9 })).toHaveProperty([
      'main.tf',
    ]);
  });
});

test.each([
  ['schedules = { dusk = { desired_capacity = 0 } }', ''],
  ['night = "0 18 * * 1-5"', ''],
  [
    'settings = local.pool',
    'locals {\n pool = { at = var.at }\n}\nvariable "at" { default = "cron(0 8 * * ? *)" }\n',
  ],
])('an uninstalled module that is given %s comes first', async (argument, rest) => {
  const call = (name, body = '# no schedule here') =>
    `module "${name}" {\n source = "example/x/aws"\n ${body}\n}\n`;
  const main = rest + call('a') + call('b') + call('c') + call('pool', argument);
  const { coverage } = await scan(optionsFor({ 'main.tf': main }));
  expect(coverage.unread.map(({ name }) => name)).toEqual([
    'module.pool',
    'module.a',
    'module.b',
    'module.c',
  ]);
  expect(coverageLines(coverage)[0].text).toContain('module.pool');
});

describe('computed names', () => {
  const action = (name, group) =>
    schedule(
      `scheduled_action_name = ${name}\nautoscaling_group_name = ${group}\nrecurrence = "0 18 * * *"\nmax_size = 0`,
    );
  const POOL = 'variable "open" {}\nresource "aws_autoscaling_group" "pool" {\n name_prefix = "p-"\n}\n';

  test.each([
    ['"dusk"', 'aws_autoscaling_group.pool.name', 'dusk', 'aws_autoscaling_group.pool in east'],
    ['"dusk"', 'var.open', 'dusk', 'The group of aws_autoscaling_schedule.a in east'],
    ['var.open', '"web"', null, 'web'],
  ])('%s on %s', async (name, group, shown, target) => {
    const options = optionsFor({ 'east/main.tf': POOL + action(name, group) });
    const listed = await list(options);
    expect(listed.actions).toMatchObject([{ name: shown }]);
    expect(JSON.stringify(listSheet(listed).tables)).toContain(JSON.stringify(target));
    expect((await capacity(options)).capacity.map(targetTitle)).toEqual([target]);
  });
});

test('a plan gives the name of an action whose group is yet to be named', async () => {
  const type = 'aws_autoscaling_schedule';
  const after = { scheduled_action_name: 'dusk', recurrence: '0 18 * * *' };
  const change = {
    actions: ['create'],
    before: null,
    after,
    after_unknown: { autoscaling_group_name: true },
  };
  const resource_changes = [{ address: `${type}.a`, mode: 'managed', type, change }];
  const files = {
    'plan.json': JSON.stringify({ format_version: '1.2', planned_values: {}, resource_changes }),
  };
  const { actions } = await list({ ...optionsFor(files), targets: ['plan.json'] });
  expect(actions).toMatchObject([{ name: 'dusk', target: null, targetKnownBy: { address: `${type}.a` } }]);
});

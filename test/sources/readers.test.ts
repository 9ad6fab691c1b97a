import { describe, expect, test, vi } from 'vitest';
import { call, schedule } from '../declared/support.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { tree } from '../stores/tree.js';
import { setValues } from './editing.js';

const STATE = '{"version":4,"serial":1,"lineage":"x","resources":[]}';
const grow = (files, options = {}) => setValues(tree(files), { maxSize: 10 }, options);

describe('a reference to the schedule', () => {
  const SCHEDULES =
    schedule('max_size = 0', 'one') +
    schedule('count = 2\nmax_size = 0', 'some') +
    schedule('for_each = { a = 1 }\nmax_size = 0', 'all') +
    'resource "aws_appautoscaling_scheduled_action" "ecs" {\nscalable_target_action { max_capacity = 0 }\n}\n';
  const output = (value) => `output "o" { value = ${value.replaceAll('@', 'aws_autoscaling_schedule.')} }`;
  const growBeside = (text) => grow({ 'main.tf': SCHEDULES, 'reader.tf': text });

  test.each([
    ...[
      '@one',
      'jsonencode(@one)',
      '@some[*]',
      '@some[1]',
      '@some[*].max_size',
      '[for s in @all : jsonencode(s)]',
      '@all[data.a.b.key]',
      '@all[data.a.b.key].max_size',
      'merge({ name = jsonencode(@one) }, data.a.b.tags).name',
      'aws_appautoscaling_scheduled_action.ecs.scalable_target_action',
    ].map(output),
    call('watched = aws_autoscaling_schedule.one'),
    'resource "x" "y" {\nfor_each = aws_autoscaling_schedule.all\nn = jsonencode(each.value)\n}',
    'resource "x" "y" {\nlifecycle { replace_triggered_by = [aws_autoscaling_schedule.one] }\n}',
  ])('holds the edit back in %j', async (text) => {
    expect(await growBeside(text)).toMatch(/also changes? .*(output.o|module.asg|x.y)/);
  });

  test.each([
    ...[
      '[@one.arn, @one.id, @one.scheduled_action_name, @one.recurrence]',
      '@some[*].arn',
      'element(concat(@some.*.arn, [""]), 0)',
      'values(@all)[*].arn',
      '{ for k, s in @all : k => s.arn }',
      '@all[data.a.b.key].arn',
      'one(values(@all)).arn',
      'keys(@all)',
    ].map(output),
    'resource "x" "y" { depends_on = [aws_autoscaling_schedule.one] }',
    'resource "x" "y" {\nfor_each = aws_autoscaling_schedule.all\nn = each.value.arn\n}',
    'import {\nto = aws_autoscaling_schedule.one\nid = "web/up"\n}',
  ])('holds nothing back in %j', async (text) => {
    const { 'main.tf': edited } = await growBeside(text);
    expect(edited).toBe(SCHEDULES.replaceAll('= 0', '= 10'));
  });
});

describe('the one other var file', () => {
  const ROOT = {
    'main.tf': `variable "a" { default = 1 }\nvariable "b" { default = 1 }\nvariable "key" { sensitive = true }\n${schedule('max_size = 0')}`,
    'terraform.tfstate': STATE,
  };

  test.each([[undefined], [[]], [['prod.tfvars']]])(
    'holds a shared literal back beside %j',
    async (varFiles) => {
      const files = { ...ROOT, 'test.tfvars': 'b = 2', ...(varFiles?.length && { 'prod.tfvars': 'a = 2' }) };
      expect(await grow(files, { varFiles })).toMatch(/the var file test.tfvars .*not scanned/);
    },
  );

  test.each([
    ['is named', 'b = 2', ['other.tfvars']],
    ['configures the backend', 'bucket = "b"', undefined],
    ['holds only secrets', 'key = "k"', undefined],
  ])('holds nothing back if it %s', async (_, text, varFiles) => {
    expect(await grow({ ...ROOT, 'other.tfvars': text }, { varFiles })).toHaveProperty(['main.tf']);
  });
});

describe('a workspace beside the state', () => {
  const backend = (more) =>
    `terraform {\nbackend "s3" {\nbucket = "states"\nkey = "app.tfstate"\n${more}\n}\n}\n`;
  async function inBucket(keys, declared = '') {
    const aws = await fakeAws();
    vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
    for (const key of keys) aws.s3.put('states', key, STATE);
    const files = { 'root/main.tf': schedule('max_size = 0') + declared, 'copy.tfstate': STATE };
    return {
      aws,
      growFor: (target, more = {}) => grow(files, { targets: [target], configDir: 'root', ...more }),
    };
  }

  test.each([
    ['app.tfstate', 'env:/test/app.tfstate', '', 'test'],
    ['env:/test/app.tfstate', 'app.tfstate', '', 'default'],
    ['app.tfstate', 'ws/test/app.tfstate', backend('workspace_key_prefix = "ws"'), 'test'],
    ['a/ws/prod/app.tfstate', 'a/ws/test/app.tfstate', backend('workspace_key_prefix = "a/ws"'), 'test'],
  ])('%s is not edited for while there is %s', async (own, other, declared, name) => {
    const { growFor } = await inBucket([own, other], declared);
    expect(await growFor(`s3://states/${own}`)).toMatch(
      `in the workspace "${name}" of root, which was not scanned`,
    );
    expect(await growFor('s3://states/')).toHaveProperty(['root/main.tf']);

    const copied = {
      'root/main.tf': schedule('max_size = 0') + declared,
      [`b/${own}`]: STATE,
      [`b/${other}`]: STATE,
    };
    expect(await grow(copied, { targets: [`b/${own}`], configDir: 'root' })).toMatch(
      `the workspace "${name}"`,
    );
  });

  test.each(['app.tfstate', 'env:/prod/app.tfstate'])(
    "%s is alone beside another root's workspaces",
    async (own) => {
      const { growFor } = await inBucket([own, 'env:/test/db.tfstate', 'app.tfstate.tflock']);
      expect(await growFor(`s3://states/${own}`)).toHaveProperty(['root/main.tf']);
    },
  );

  test('cannot be ruled out when the listing is denied', async () => {
    const { aws, growFor } = await inBucket(['app.tfstate']);
    aws.inject('s3:ListBucket', 'deny');
    expect(await growFor('s3://states/app.tfstate')).toMatch(
      'another workspace (AWS denied s3:ListBucket on s3://states/env:/)',
    );
  });

  test("is sought in the backend's bucket for a copy of the state", async () => {
    const { aws, growFor } = await inBucket(['app.tfstate'], backend(''));
    expect(await growFor('copy.tfstate', { offline: false })).toHaveProperty(['root/main.tf']);
    aws.s3.put('states', 'env:/test/app.tfstate', STATE);
    expect(await growFor('copy.tfstate', { offline: false })).toMatch('which was not scanned');
  });
});

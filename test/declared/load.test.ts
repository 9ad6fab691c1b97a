import { afterEach, describe, expect, test, vi } from 'vitest';
import { scan } from '../../src/index.js';
import { tree } from '../stores/tree.js';
import { load, schedule } from './support.js';

const JSON_SCHEDULE = '{\n"resource": {"aws_autoscaling_schedule": {\n"a": {"min_size": 1}}}\n}';

test.each([
  ['a trailing comma', JSON_SCHEDULE.replace('1}', '1,}'), 3],
  ['a comment', JSON_SCHEDULE.replace('\n', '\n// note\n'), 2],
  ['text after the end', `${JSON_SCHEDULE}\n}`, 5],
  ['no end', JSON_SCHEDULE.slice(0, -2), 3],
])('JSON with %s gets a notice with its line', async (_, text, line) => {
  const { notices } = await load({ 'main.tf.json': text });
  expect(notices).toMatchObject([{ position: { file: 'main.tf.json', line } }]);
});

test('a key that JSON repeats, as Terraform allows, keeps every block', async () => {
  const member = (name) => `"resource": {"aws_autoscaling_schedule": {"${name}": {}}}`;
  const { root } = await load({ 'main.tf.json': `{${member('a')}, ${member('b')}}` });
  expect(root.resources.size).toBe(2);
});

describe('TF_DATA_DIR', () => {
  afterEach(() => vi.unstubAllEnvs());
  const FAULTY = schedule('recurrence = "0 8 * * *"\nstart_time = "2020-01-01T00:00:00Z"');
  const installedIn = (dataDir, dir) => ({
    'root/main.tf': 'module "m" { source = "x/y/aws" }',
    [`${dataDir}/terraform.tfstate`]: '{"version":3,"backend":{"type":"local","config":{}}}',
    [`${dataDir}/modules/modules.json`]: JSON.stringify({ Modules: [{ Key: 'm', Dir: dir }] }),
    [`${dataDir}/modules/m/main.tf`]: FAULTY,
  });

  test.each([
    ['.data', 'root/.data'],
    ['../data', 'data'],
  ])('%s holds the installed modules, and is not searched for states', async (setting, dataDir) => {
    vi.stubEnv('TF_DATA_DIR', setting);
    const cwd = tree(installedIn(dataDir, `${setting}/modules/m`));
    const { states, findings } = await scan({ targets: ['.'], cwd, offline: true });
    expect(states).toMatchObject([{ source: 'root', status: 'ok' }]);
    expect(findings).toContainEqual(expect.objectContaining({ rule: 'pinned-start-time', repairs: [] }));
  });

  test('what an earlier init left in .terraform is not taken instead', async () => {
    vi.stubEnv('TF_DATA_DIR', '.data');
    const cwd = tree(installedIn('root/.terraform', '.terraform/modules/m'));
    const { findings, coverage } = await scan({ targets: ['root'], cwd, offline: true });
    expect(findings).toEqual([]);
    expect(coverage.unread).toMatchObject([{ path: 'root', name: 'module.m' }]);
  });
});

test.each([
  ['main.tf', schedule('min_size = 1')],
  ['main.tf', `# Terraform takes all that follows for this comment\n${schedule('min_size = 1')}`],
  ['terraform.tfvars', 'a = 1\nb = 2\n'],
])('%s with line ends of CR alone, which Terraform does not read, is called unread', async (file, text) => {
  const files = { 'main.tf': `variable "a" {}\n${schedule('')}`, [file]: text.replaceAll('\n', '\r') };
  const { notices, unread } = await load(files);
  expect(notices).toEqual([{ message: expect.stringContaining('LF or CRLF'), position: { file, line: 1 } }]);
  expect(unread).toMatchObject([{ path: file }]);
});

test.each([
  ['main.tf.json', '', 'It is empty', 1],
  ['main.tf', `variable "a" {}\nvariable\u00a0"b" {}\n${schedule('')}`, 'It has a no-break space', 2],
])('%s with %j is called unread, with the cause', async (file, text, cause, line) => {
  const { notices, unread } = await load({ [file]: text });
  expect(notices).toEqual([{ message: expect.stringContaining(cause), position: { file, line } }]);
  expect(unread).toMatchObject([{ path: file }]);
});

test('JSON may have line ends of CR alone, as in Terraform', async () => {
  const { root, notices } = await load({ 'main.tf.json': JSON_SCHEDULE.replaceAll('\n', '\r') });
  expect([root.resources.size, notices]).toEqual([1, []]);
});

test.each([
  ['source = "x/y/aws"', 'a module that is not installed'],
  ['source = "./gone"', 'a module whose folder has no configuration'],
])('a call with %s is called unread', async (source, reason) => {
  const { unread } = await load({
    'main.tf': 'module "app" { source = "./app" }\nmodule "dull" { source = "./dull" }',
    'app/main.tf': `module "asg" { ${source} }`,
    'dull/main.tf': 'resource "aws_vpc" "main" {}',
  });
  expect(unread).toMatchObject([{ path: '.', name: 'module.app.module.asg', reason }]);
});

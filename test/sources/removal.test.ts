// Deleting an action from Terraform's and Terragrunt's files. `terraform fmt` and `validate` see it in test/real/removal-edits.test.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, rollback } from '../../src/index.js';
import { parsePlan } from '../../src/plan/schema.js';
import { stepsMadeIn } from '../../src/sources/edit.js';
import { keyDiff } from '../../src/steps/edit-value/index.js';
import { installed } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { groupSchedule, writeState } from '../support/states.js';
import { planValues } from './editing.js';
import { block, each, SHAPES, type Files } from './removal-shapes.js';

async function planned(given: Files | string, only = /old/, options = {}) {
  const cwd = typeof given === 'string' ? given : tree(given);
  const { plan: made, groups } = await planValues(cwd, { removes: true }, { only, ...options });
  const plan = parsePlan('plan.json', JSON.stringify({ ...made, version: 3, origin: { type: 'repair' } }));
  const read = (file = 'main.tf'): string => readFileSync(join(cwd, file), 'utf8');
  const change = (file: string, edit: (text: string) => string): void => {
    writeFileSync(join(cwd, file), edit(read(file)));
  };
  return { cwd, plan, groups, read, change };
}

async function reasonFor(files: Files, only = /old/, options = {}): Promise<string | undefined> {
  const { plan } = await planned(files, only, options);
  expect(plan.entries).toEqual([]);
  return plan.heldBack[0]?.reason;
}

const FROM_LOCAL = each('local.all');
const LOCALS = 'locals {\n  all = {\n    old = "0 1 * * *"\n    day = "0 2 * * *"\n  }\n}\n';

describe.each(Object.entries(SHAPES))('%s', (_, { files, edited, only }) => {
  test.each([
    ['as written', (text: string) => text],
    ['with CRLF and a BOM', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('goes and comes back, %s', async (_name, styled) => {
    // Terraform's jsondecode() refuses a byte order mark.
    const style = (name: string, text: string): string =>
      name in edited ? styled(text).slice(name === 's.json' && styled('') ? 1 : 0) : text;
    const given = Object.fromEntries(Object.entries(files).map(([name, text]) => [name, style(name, text)]));
    const { cwd, plan, read } = await planned(given, only);
    expect(plan.heldBack).toEqual([]);
    for (const round of ['first', 'second']) {
      expect([round, await apply(plan, { cwd })]).toMatchObject([round, { ok: true }]);
      for (const name in files) expect(read(name)).toBe(style(name, edited[name] ?? files[name]));
    }
    expect((await planned(cwd, only)).plan).toMatchObject({ entries: [], heldBack: [] });
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    for (const name in files) expect(read(name)).toBe(given[name]);
  });

  test('comes back after someone has edited the file', async () => {
    const { cwd, plan, read, change } = await planned(files, only);
    await apply(plan, { cwd });
    const touched = (name: string, text: string): string =>
      name.endsWith('.json') ? `\n${text}` : `# Checked.\n\n${text}`;
    for (const name in edited) change(name, (text) => touched(name, text));
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    for (const name in edited) expect(read(name)).toBe(touched(name, files[name]));
  });
});

describe('a removal is held back', () => {
  const ONE = block('old');
  const MAP = LOCALS + FROM_LOCAL;
  const COUNTED = `locals {\n  all = ["a", "b", "c"]\n}\n${block('s', 'count = length(local.all)', 'local.all[count.index]')}`;
  const TWO_CALLS = 'module "old" {\n  source = "./m"\n}\nmodule "kept" {\n  source = "./m"\n}\n';
  const VARIABLE = `variable "all" {}\n${each('var.all', 'each.value.cron')}`;
  const REFERS = /would delete what other.tf:\d refers to/;

  test.each<[string, Files, RegExp, RegExp?, object?]>([
    ['where count would renumber', { 'main.tf': COUNTED }, /main.tf:2 would renumber/, /\[1\]/],
    [
      'where count is a number',
      { 'main.tf': block('s', 'count = 2') },
      /main.tf:2: count makes other/,
      /\[1\]/,
    ],
    [
      'where keys hold an index',
      {
        'main.tf': `locals {\n  all = ["old", "b"]\n}\n${block('s', 'for_each = { for i, n in local.all : "${n}-${i}" => n }', 'each.key')}`,
      },
      /also changes aws_autoscaling_schedule.s\["b-1"\]/,
    ],
    [
      'in a module with another call',
      { 'main.tf': TWO_CALLS, 'm/main.tf': block('s') },
      /m\/main.tf:1 also changes module.kept/,
    ],
    [
      'in a module of another root',
      {
        '.git/HEAD': '',
        'a/main.tf': 'module "old" {\n  source = "../m"\n}\n',
        'b/main.tf': 'module "x" {\n  source = "../m"\n}\n',
        'm/main.tf': block('s'),
      },
      /b may use m\/main.tf:1 too, and was not scanned/,
      /old/,
      { targets: ['a'] },
    ],
    [
      'in a downloaded module',
      { 'main.tf': 'module "asg" {\n  source = "x/y/aws"\n}\n', ...installed(ONE) },
      /main.tf:1: The downloaded module x\/y\/aws holds the block/,
    ],
    [
      'where another var file makes a run',
      { 'main.tf': `variable "n" {}\n${ONE}`, 'prod.tfvars': 'n = 1\n', 'test.tfvars': 'n = 2\n' },
      /also changes .* the var file test.tfvars/,
      /old/,
      { varFiles: ['prod.tfvars'] },
    ],
    [
      'where the key makes another action',
      { 'main.tf': MAP + each('local.all', 'each.value', 'down') },
      /main.tf:3 also changes aws_autoscaling_schedule.down\["old"\] \(main.tf:\d+\)/,
      /\.s\["old/,
    ],
    [
      'where the key makes another resource',
      { 'main.tf': MAP, 'other.tf': 'resource "aws_sns_topic" "t" {\n  for_each = local.all\n}\n' },
      /also changes aws_sns_topic.t\["old"\] \(other.tf:2\)/,
    ],
    [
      'where a default would take its place',
      { 'main.tf': LOCALS + each('merge({ old = "0 5 * * *" }, local.all)') },
      /main.tf:3 would leave the action declared/,
    ],
    [
      'for an output',
      { 'main.tf': ONE, 'other.tf': 'output "a" {\n  value = aws_autoscaling_schedule.old.arn\n}\n' },
      REFERS,
    ],
    [
      'for an output of all instances',
      { 'main.tf': MAP, 'other.tf': 'output "a" {\n  value = keys(aws_autoscaling_schedule.s)\n}\n' },
      /output.a \(other.tf:2\)/,
    ],
    [
      'for a local',
      { 'main.tf': ONE, 'other.tf': 'locals {\n  a = aws_autoscaling_schedule.old.arn\n}\n' },
      REFERS,
    ],
    [
      'for depends_on',
      {
        'main.tf': ONE,
        'other.tf': 'resource "a_b" "c" {\n  depends_on = [aws_autoscaling_schedule.old]\n}\n',
      },
      REFERS,
    ],
    [
      'for moved',
      {
        'main.tf': ONE,
        'other.tf': 'moved {\n  from = aws_autoscaling_schedule.x\n  to = aws_autoscaling_schedule.old\n}\n',
      },
      REFERS,
    ],
    [
      'for an import of the key',
      { 'main.tf': MAP, 'other.tf': 'import {\n  to = aws_autoscaling_schedule.s["old"]\n  id = "a/b"\n}\n' },
      REFERS,
    ],
    [
      'for an import into a module',
      {
        'main.tf': 'module "m" {\n  source = "./m"\n}\n',
        'm/main.tf': ONE,
        'other.tf': 'import {\n  to = module.m.aws_autoscaling_schedule.old\n  id = "a/b"\n}\n',
      },
      REFERS,
    ],
    [
      'for a local that reads the key',
      { 'main.tf': MAP, 'other.tf': 'locals {\n  a = local.all.old\n}\n' },
      /would delete what other.tf:2 reads/,
    ],
    [
      'for a validation',
      {
        'main.tf': `variable "all" {\n  default = { old = "0 1 * * *" }\n  validation {\n    condition = length(var.all) > 0\n  }\n}\n${each('var.all')}`,
      },
      /validation of var.all/,
    ],
    [
      'for an override',
      { 'main.tf': ONE, 'override.tf': 'resource "aws_autoscaling_schedule" "old" {\n  min_size = 1\n}\n' },
      /The override at override.tf:1/,
    ],
    [
      'in a generated file',
      {
        'main.tf': each('yamldecode(file("s.yaml"))'),
        's.yaml': '# Generated by make. DO NOT EDIT.\nold: 0 1 * * *\n',
      },
      /s.yaml:\d: .*generate/,
    ],
    [
      'in a block of JSON',
      { 'main.tf.json': '{"resource":{"aws_autoscaling_schedule":{"old":{"recurrence":"0 1 * * *"}}}}' },
      /main.tf.json:1: A block in JSON/,
    ],
    [
      'for a map from a flag',
      { 'main.tf': VARIABLE.replace('{}', '{ type = map(any) }') },
      /comes from --var all/,
      /old/,
      { vars: [{ name: 'all', value: '{old={cron="0 1 * * *"}}' }] },
    ],
  ])('%s', async (_, files, reason, only, options) => {
    expect(await reasonFor(files, only, options)).toMatch(reason);
  });

  test.each([
    'hook = "hunter2"',
    'pin = "x" # hunter2',
    '# password: hunter2',
    'deep = { list = ["hunter2"] }',
  ])('where the entry holds %s', async (line) => {
    const entry = `all = {\n  old = {\n    cron = "0 1 * * *"\n    ${line.replace('"x"', '"zz"')}\n  }\n}\n`;
    const { plan } = await planned({ 'main.tf': VARIABLE, 'terraform.tfvars': entry });
    expect(plan.heldBack[0]?.reason).toMatch(/terraform.tfvars:2: The entry holds .*secret/);
    expect(JSON.stringify(plan)).not.toContain('hunter2');
  });

  test('for the item that would renumber, while the last goes', async () => {
    const { plan } = await planned({ 'main.tf': COUNTED }, /\[[02]\]/);
    expect(plan.heldBack.map(({ address }) => address)).toEqual(['aws_autoscaling_schedule.s[0]']);
    expect(plan.entries[0].steps).toMatchObject([{ before: '"c"' }]);
  });
});

describe('with a state', () => {
  const withState = (main: string): string => {
    const cwd = tree({ 'main.tf': main });
    const instances = ['old', 'day'].flatMap((key, hour) =>
      groupSchedule(key, 'web', { recurrence: `0 ${hour + 1} * * *` }).instances.map((one) => ({
        ...one,
        index_key: key,
      })),
    );
    writeState(cwd, 'terraform.tfstate', [{ ...groupSchedule('s', 'web'), instances }]);
    return cwd;
  };

  test('an action that the source lacks needs no step', async () => {
    const { groups } = await planned(withState(LOCALS.replace(/.*old.*\n/, '') + FROM_LOCAL));
    expect(groups).toMatchObject([{ steps: [] }]);
  });

  test("a variable's default loses its key and gets it back", async () => {
    const main = LOCALS.replace('locals {\n  all', 'variable "all" {\n  default') + each('var.all');
    const { cwd, plan, read } = await planned(withState(main));
    for (let round = 0; round < 2; round++) expect(await apply(plan, { cwd })).toMatchObject({ ok: true });
    expect(read()).not.toContain('old');
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(read()).toBe(main);
  });
});

describe('since the plan', () => {
  test.each<[string, (text: string) => string, RegExp]>([
    [
      'the entry has changed',
      (text) => text.replace('0 1', '0 9'),
      /all.old in main.tf has been edited since/,
    ],
    [
      'something refers to it',
      (text) => `${text}locals {\n  a = local.all.old\n}\n`,
      /would delete what main.tf:\d+ reads/,
    ],
    [
      'it makes another action',
      (text) => text + each('local.all', 'each.value', 'down'),
      /also changes .*down/,
    ],
    ['the block has a new name', (text) => text.replace('"s"', '"t"'), /also changes .*\.t\[/],
  ])('%s, so nothing is written', async (_, edit, reason) => {
    const { cwd, plan, read, change } = await planned({ 'main.tf': LOCALS + FROM_LOCAL });
    change('main.tf', edit);
    const before = read();
    expect(JSON.stringify(await apply(plan, { cwd }).catch(String))).toMatch(reason);
    expect(read()).toBe(before);
  });

  test('a block has a new name, so its action is not taken for deleted', async () => {
    const { cwd, plan, change } = await planned({ 'main.tf': block('old') });
    change('main.tf', (text) => text.replace('"old"', '"new"'));
    expect(JSON.stringify(await apply(plan, { cwd }))).toContain('would leave the action declared');
  });

  test('a list has gained an item, and the planned one still goes', async () => {
    const main = `locals {\n  all = ["old", "day"]\n}\n${each('toset(local.all)', '"0 1 * * *"')}`;
    const { cwd, plan, read, change } = await planned({ 'main.tf': main });
    change('main.tf', (text) => text.replace('["old"', '["new", "old"'));
    expect(await apply(plan, { cwd })).toMatchObject({ ok: true });
    expect(read()).toBe(main.replace('"old"', '"new"'));
  });
});

test('a value after a removed item is edited with it, and both go back', async () => {
  const items = ['old', 'day', 'eve'].map((name) => `    { name = "${name}", cron = "0 1 * * *" },\n`);
  const main = `locals {\n  all = [\n${items.join('')}  ]\n}\n${each('{ for s in local.all : s.name => s }', 'each.value.cron')}`;
  const cwd = tree({ 'main.tf': main });
  const read = (): string => readFileSync(join(cwd, 'main.tf'), 'utf8');
  const { plan } = await planValues(cwd, { schedule: '0 7 * * *', removes: /old/ }, { only: /old|day/ });
  for (let round = 0; round < 2; round++) expect(await apply(plan, { cwd })).toMatchObject({ ok: true });
  expect(read()).toBe(main.replace(items[0], '').replace('0 1', '0 7'));
  expect(await stepsMadeIn(plan.entries[0], cwd)).toEqual(['made', 'made']);
  writeFileSync(join(cwd, 'main.tf'), `${read()}# Checked.\n`);
  expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect(read()).toBe(`${main}# Checked.\n`);
});

test('the diff has every deleted line, and says that the comments go', async () => {
  const { plan } = await planned({ 'main.tf': `locals {}\n# The sale.\n${block('old')}` });
  const { title, lines } = keyDiff(plan.entries[0].steps[0]);
  expect(title).toBe('Line 2 (with the comments above it)');
  expect(lines.map(({ mark, text }) => `${mark}${text}\n`).join('')).toBe(
    `# The sale.\n${block('old')}`.replace(/^(?=.)/gm, '-'),
  );
});

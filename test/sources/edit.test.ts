import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { openEnvironment } from '../../src/environment/open.js';
import type { ConfigurationEntry } from '../../src/model/plan.js';
import { parsePlan } from '../../src/plan/schema.js';
import { editFiles, reversedEntry, stepsMadeIn, type EditedFile } from '../../src/sources/edit.js';
import { call, installed, schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { groupSchedule, writeState } from '../support/states.js';
import { planValues } from './editing.js';

const SECRET = 'hunter2-s3cret';
const EMPTY = '{"version":4,"serial":1,"lineage":"x","resources":[]}';
const stateOf = (name) => `terraform.tfstate.d/${name}/terraform.tfstate`;
const LOCAL = 'locals {\n  most = 3\n}\n';
const BY_LOCAL = LOCAL + schedule('  max_size = local.most');
const BY_VARIABLE = `variable "n" { default = 0 }\n${schedule('  max_size = var.n')}`;
const BLOCK = schedule('  min_size = 1\n  max_size = 3');

/** A checkout with a saved plan that its schedules declare `values`. */
async function planned(files, options = {}, values: object = { maxSize: 10 }) {
  const cwd = typeof files === 'string' ? files : tree(files);
  const { plan } = await planValues(cwd, values, options);
  expect(plan.heldBack).toEqual([]);
  const json = JSON.stringify(plan);
  const entries = parsePlan('plan.json', json).entries as ConfigurationEntry[];
  const read = (file = 'main.tf') => readFileSync(join(cwd, file), 'utf8');
  const write = (changed: Record<string, string | null>) => {
    for (const [file, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      if (text === null) rmSync(join(cwd, file));
      else writeFileSync(join(cwd, file), text);
    }
  };
  const edit = async (some = entries, vars = []) =>
    editFiles(some, await openEnvironment({ cwd, targets: options['targets'] }), vars);
  const save = (edited: EditedFile[]) => {
    for (const { source, content } of edited) writeFileSync(join(cwd, source), content);
    return edited;
  };
  const reverse = (edited: EditedFile[]) =>
    edited.map(({ source, made, reversal }, at) =>
      reversedEntry(source, [{ steps: made, reversal }], entries[at]),
    );
  /** Applies, applies again, undoes, and undoes again. */
  const roundTrip = async (vars = []) => {
    const edited = save(await edit(entries, vars));
    expect(edited.map(({ made }) => made)).toEqual(entries.map(({ steps }) => steps));
    expect(edited).not.toEqual([]);
    expect((await edit(entries, vars)).flatMap(({ made }) => made)).toEqual([]);
    const undone = save(await edit(reverse(edited), vars));
    expect(undone.map(({ content }) => content)).toEqual(edited.map(({ original }) => original));
    expect((await edit(reverse(edited), vars)).flatMap(({ made }) => made)).toEqual([]);
  };
  return { cwd, json, entries, read, write, edit, save, reverse, roundTrip };
}

const refusal = (message: RegExp, code = 'configuration-changed') => ({
  code,
  message: expect.stringMatching(message),
});

describe.each(['an apply', 'a rollback'])('%s is refused', (direction) => {
  const add = (text) => (main) => ({ 'main.tf': main + text });
  const inA = { targets: ['a'] };

  test.each([
    [
      'when the local feeds a backup plan, and no longer the schedule',
      { 'main.tf': BY_LOCAL },
      (main) => ({
        'main.tf': `${main.replace('local.most', '7')}resource "aws_backup_plan" "b" { n = local.most }\n`,
      }),
      /the edit of main.tf would not give the planned value to aws_autoscaling_schedule.a/,
    ],
    [
      'when the local has a new consumer',
      { 'main.tf': BY_LOCAL },
      add('resource "aws_backup_plan" "b" { n = local.most }\n'),
      /main.tf also changes n of aws_backup_plan.b/,
    ],
    [
      'when the block has a new instance',
      { 'main.tf': `locals { n = 1 }\n${schedule('count = local.n\nmax_size = 3')}` },
      (main) => ({ 'main.tf': main.replace('n = 1', 'n = 2') }),
      /also changes max_size of aws_autoscaling_schedule.a\[1\]/,
    ],
    [
      'when the block names another action',
      { 'main.tf': schedule('scheduled_action_name = "up"\nautoscaling_group_name = "web"\nmax_size = 3') },
      (main) => ({ 'main.tf': main.replace('"web"', '"api"') }),
      /main.tf would not give the planned value/,
    ],
    [
      'when a var file overrides the value',
      { 'main.tf': BY_VARIABLE, 'terraform.tfvars': 'n = 3\n' },
      () => ({ 'z.auto.tfvars': 'n = 4\n' }),
      /terraform.tfvars would not give the planned value/,
    ],
    [
      'when an override file sets the value',
      { 'main.tf': BLOCK },
      () => ({ 'override.tf': schedule('max_size = 4') }),
      /would not give the planned value/,
    ],
    [
      'when there is a new var file',
      { 'main.tf': `variable "env" {}\n${BLOCK}`, 'a.tfvars': 'env = "a"', 'terraform.tfstate': EMPTY },
      () => ({ 'b.tfvars': 'env = "b"' }),
      /in the var file b.tfvars of ., which was not scanned/,
      { varFiles: ['a.tfvars'] },
    ],
    [
      'when there is a new workspace',
      { 'main.tf': BLOCK, 'terraform.tfstate': EMPTY },
      () => ({ [stateOf('test')]: EMPTY }),
      /in the workspace "test" of ., which was not scanned/,
    ],
    [
      'when a new root calls the module',
      { 'm/main.tf': BLOCK, 'a/main.tf': call('', '../m') },
      () => ({ 'b/main.tf': call('', '../m') }),
      /the edit of m\/main.tf may also change b, which was not scanned/,
    ],
    [
      'when a new unit has the module as its source',
      { 'm/main.tf': BLOCK, 'a/main.tf': call('', '../m') },
      () => ({ 'b/terragrunt.hcl': 'terraform { source = "../m" }' }),
      /may also change b,/,
    ],
    [
      'when a new root could be given the var file',
      { 'a/main.tf': BY_VARIABLE, 'all.tfvars': 'n = 3' },
      () => ({ 'b/main.tf': BY_VARIABLE }),
      /all.tfvars may also change b,/,
      { ...inA, varFiles: ['all.tfvars'] },
    ],
    [
      'when the value is neither the old one nor the new',
      { 'main.tf': BY_LOCAL },
      (main) => ({ 'main.tf': main.replace(/most = \d+/, 'most = 4') }),
      /locals.most in main.tf has been edited since/,
    ],
    [
      'when the block has another value',
      { 'main.tf': BLOCK },
      () => ({ 'main.tf': schedule('max_size = 4') }),
      /The block of aws_autoscaling_schedule.a in main.tf has been edited since/,
    ],
    ['when the file is gone', { 'main.tf': BLOCK }, () => ({ 'main.tf': null }), /main.tf has been moved/],
  ])('%s', async (_, files, change, message, options = {}) => {
    const site = await planned(files, options);
    const entries = direction === 'an apply' ? site.entries : site.reverse(site.save(await site.edit()));
    await site.edit(entries);
    site.write(change('main.tf' in files ? site.read() : ''));
    await expect(site.edit(entries)).rejects.toMatchObject(refusal(message));
  });
});

test('a file that has every edit is refused once the schedule no longer reads it', async () => {
  const site = await planned({ 'main.tf': BY_LOCAL });
  site.save(await site.edit());
  site.write({ 'main.tf': site.read().replace('local.most', '3') });
  await expect(site.edit()).rejects.toMatchObject(refusal(/would not give the planned value/));
});

test('a value that needed no edit must still be declared, but not for a rollback', async () => {
  const site = await planned({ 'main.tf': BLOCK }, {}, { minSize: 1, maxSize: 10 });
  const back = site.reverse(site.save(await site.edit()));
  site.write({ 'main.tf': site.read().replace('min_size = 1', 'min_size = 2') });
  await expect(site.edit()).rejects.toMatchObject(refusal(/would not give the planned value/));
  site.save(await site.edit(back));
  expect(site.read()).toBe(BLOCK.replace('min_size = 1', 'min_size = 2'));
});

describe('where only the text has changed', () => {
  const commented = (text) => text.replace('{\n', '{\n  # Why\n');

  test.each([
    [{ maxSize: 10 }, '  min_size = 1\n  max_size = 10'],
    [{ desiredCapacity: null }, '  min_size         = 1\n  max_size         = 3\n  desired_capacity = -1'],
    [
      { ignore: ['minSize'] },
      '  min_size = 1\n  max_size = 3\n\n  lifecycle {\n    ignore_changes = [min_size]\n  }',
    ],
  ])('%j is made and undone around a new comment', async (values, after) => {
    const early = await planned({ 'main.tf': BLOCK }, {}, values);
    early.write({ 'main.tf': commented(BLOCK) });
    const back = early.reverse(early.save(await early.edit()));
    expect(early.read()).toBe(commented(schedule(after)));
    early.save(await early.edit(back));
    expect(early.read()).toBe(commented(BLOCK));

    const late = await planned({ 'main.tf': BLOCK }, {}, values);
    const undo = late.reverse(late.save(await late.edit()));
    late.write({ 'main.tf': commented(late.read()) });
    late.save(await late.edit(undo));
    expect(late.read().replace('\n\n}', '\n}')).toBe(commented(BLOCK));
  });

  test.each([
    ['the block', BLOCK, schedule('max_size=5+5 # by hand')],
    ['a value', BY_LOCAL, schedule('max_size = 10')],
  ])('an edit of %s that was made by hand leaves nothing to make', async (_, before, after) => {
    const site = await planned({ 'main.tf': before });
    site.write({ 'main.tf': after });
    expect(await site.edit()).toMatchObject([{ made: [], content: Buffer.from(after) }]);
  });

  test('an entry without a proof is refused', async () => {
    const site = await planned({ 'main.tf': BLOCK });
    site.write({ 'main.tf': commented(BLOCK) });
    await expect(site.edit([{ ...site.entries[0], proof: undefined }])).rejects.toMatchObject(
      refusal(/The block of .* has been edited since/),
    );
  });
});

describe('an unchanged checkout passes, both ways,', () => {
  const zoned = `variable "zone" { default = "UTC" }\n${schedule('time_zone = var.zone')}`;

  test.each([
    ['with an omitted size', { 'main.tf': BLOCK }, {}, { desiredCapacity: null }],
    ['with a size of -1', { 'main.tf': schedule('max_size = -1') }],
    ["with a module's default", { 'main.tf': call(''), ...installed(zoned) }, {}, { timeZone: 'CET' }],
    ['with ignore_changes', { 'main.tf': BLOCK }, {}, { ignore: ['minSize'], maxSize: 10 }],
    [
      'with part of ignore_changes there already',
      { 'main.tf': schedule('lifecycle { ignore_changes = [max_size] }') },
      {},
      { ignore: ['minSize', 'maxSize'] },
    ],
    ['with two workspaces', { 'main.tf': BLOCK, [stateOf('a')]: EMPTY, [stateOf('b')]: EMPTY }],
    [
      "with each workspace's var file in the settings",
      {
        'main.tf': BY_VARIABLE,
        'schedfix.yaml': "version: 1\ntargets:\n  - target: .\n    varFiles: ['{workspace}.tfvars']\n",
        'a.tfvars': 'n = 1',
        'b.tfvars': 'n = 2',
        [stateOf('a')]: EMPTY,
        [stateOf('b')]: EMPTY,
      },
      { targets: undefined },
    ],
    [
      'with --config-dir',
      { 'code/main.tf': BLOCK, 'a.tfstate': EMPTY },
      { targets: ['a.tfstate'], configDir: 'code' },
    ],
    [
      'with a scanned root that could be given the var file',
      { 'a/main.tf': BY_VARIABLE, 'b/main.tf': BY_VARIABLE, 'a.tfvars': 'n = 3' },
      { targets: [{ target: 'a', varFiles: ['a.tfvars'] }, 'b'], only: /^a / },
    ],
    [
      'with a guessed var file',
      { 'main.tf': `variable "env" {}\n${BLOCK}`, 'a.tfvars': 'env = "a"', 'b.tfvars': 'env = "b"' },
    ],
  ])('%s', async (_, files, options = {}, values = undefined) => {
    await (await planned(files, options, values)).roundTrip();
  });

  test.each([
    [
      'a moved block',
      `${BLOCK}moved {\n from = aws_autoscaling_schedule.up\n to = aws_autoscaling_schedule.a\n}\n`,
    ],
    ['an unknown for_each', schedule('for_each = data.a.b.ids\nmax_size = 3', 'up'), 'web'],
  ])('with %s, and the state gone', async (_, text, key = undefined) => {
    const cwd = tree({ 'main.tf': text });
    const resource = groupSchedule('up', 'web');
    writeState(cwd, 'terraform.tfstate', [
      { ...resource, instances: [{ ...resource.instances[0], index_key: key }] },
    ]);
    const site = await planned(cwd);
    site.write({ 'terraform.tfstate': null });
    await site.roundTrip();
  });

  test('in another folder than that of the plan', async () => {
    const cwd = tree({ 'main.tf': BY_LOCAL, 'a.tfvars': '' });
    const { entries } = await planned(cwd, { varFiles: [join(cwd, 'a.tfvars')] });
    const copy = tree({});
    cpSync(cwd, copy, { recursive: true });
    rmSync(join(cwd, 'a.tfvars'));
    expect(await editFiles(entries, await openEnvironment({ cwd: copy }), [])).toMatchObject([
      { made: [{}] },
    ]);
  });

  test("with a Terragrunt unit that is rendered under its target's env", async () => {
    const cwd = tree({
      'm/main.tf': `variable "key" {}\nvariable "zone" { default = "UTC" }\n${schedule(
        'time_zone = { up = var.zone }[var.key]',
      )}`,
      'prod/terragrunt.hcl':
        'include { path = get_env("ROOT") }\nterraform { source = "../m" }\ninputs = {\n  key = get_env("KEY")\n}\n',
      'bin/terragrunt': `#!/bin/sh
case "$*" in
  *render*) zone=$(grep -q CET terragrunt.hcl && echo ', "zone": "CET"')
    echo '{"terraform": {"source": "../m"}, "inputs": {"key": "'$KEY'", "token": "'$TOKEN'"'$zone'}}' ;;
  *pull*) echo '${EMPTY}' ;;
esac
`,
    });
    chmodSync(join(cwd, 'bin/terragrunt'), 0o755);
    vi.stubEnv('PATH', join(cwd, 'bin') + delimiter + process.env.PATH);
    const targets = [{ target: 'terragrunt:prod', env: { KEY: 'up', TOKEN: SECRET } }];
    const site = await planned(cwd, { targets }, { timeZone: 'CET' });
    expect(site.json).not.toContain(SECRET);
    await site.roundTrip();
    await expect(editFiles(site.entries, await openEnvironment({ cwd }), [])).rejects.toThrow(
      /planned value/,
    );
  });
});

describe('a variable that no plan may hold', () => {
  const KEYED = `variable "key" {}\nlocals {\n  most = { (upper("a")) = 1, up = 3 }\n}\n`;
  const vars = [{ name: 'key', value: 'up' }];

  test.each([
    ['picks the value', schedule('max_size = local.most[var.key]')],
    ['makes the instances', schedule('for_each = toset([var.key])\nmax_size = 3')],
    [
      'turns another consumer off',
      `${schedule('max_size = local.most.up')}resource "x" "y" {\n count = var.key == "up" ? 0 : 1\n n = local.most.up\n}`,
    ],
  ])('is asked for where it %s', async (_, text) => {
    const site = await planned({ 'main.tf': KEYED + text }, { vars });
    await expect(site.edit()).rejects.toMatchObject(refusal(/--var key=VALUE.* Pass it again/, 'usage'));
    await site.roundTrip(vars);
  });

  test('is not asked for where the proof does without it', async () => {
    const text = `variable "password" {}\n${BY_LOCAL}resource "x" "y" { password = var.password }\n`;
    const site = await planned({ 'main.tf': text }, { vars: { password: SECRET } });
    expect(site.json).not.toContain(SECRET);
    await site.roundTrip();
    site.write({ 'main.tf': `${text}output "most" { value = local.most }\n` });
    await expect(site.edit()).rejects.toMatchObject(refusal(/also changes value of output.most/));
  });

  test('comes from the Terraform plan while that is there, and the files give the others', async () => {
    const after = { ...groupSchedule('a', 'web').instances[0].attributes, max_size: 3 };
    const change = { actions: ['create'], before: null, after, after_unknown: {} };
    const names = {
      address: 'aws_autoscaling_schedule.a',
      mode: 'managed',
      type: 'aws_autoscaling_schedule',
      name: 'a',
    };
    const variables = { key: { value: 'up' }, most: { value: { up: 3 } }, password: { value: SECRET } };
    const expressions = { max_size: { references: ['var.most', 'var.key'] } };
    const site = await planned(
      {
        'main.tf': `${Object.keys(variables)
          .map((name) => `variable "${name}" {}\n`)
          .join('')}${schedule('max_size = var.most[var.key]')}`,
        'terraform.tfvars': 'most = { up = 3 }\n',
        'terraform.tfstate': EMPTY,
        'tf.json': JSON.stringify({
          format_version: '1.2',
          terraform_version: '1.15.5',
          variables,
          planned_values: { root_module: { resources: [{ ...names, values: after }] } },
          resource_changes: [{ ...names, change }],
          configuration: { root_module: { resources: [{ ...names, expressions }] } },
        }),
      },
      { targets: ['terraform.tfstate'], tfPlan: 'tf.json' },
    );
    expect(site.json).not.toContain(SECRET);
    await site.roundTrip();
    site.write({ 'tf.json': null });
    await expect(site.edit()).rejects.toMatchObject(refusal(/--var key=VALUE/, 'usage'));
    await site.roundTrip(vars);
  });
});

describe('an edit in two files', () => {
  const FILES = { 'main.tf': schedule('min_size = 1\nmax_size = local.most'), 'sizes.tf': LOCAL };
  const VALUES = { minSize: 2, maxSize: 10 };

  test('is finished, or undone, where only one file was written', async () => {
    const site = await planned(FILES, {}, VALUES);
    const first = site.save((await site.edit()).slice(0, 1));
    expect((await site.edit()).map(({ made }) => made.length)).toEqual([0, 1]);
    site.save(await site.edit([...site.reverse(first), reversedEntry('sizes.tf', [], site.entries[1])]));
    expect([site.read(), site.read('sizes.tf')]).toEqual(Object.values(FILES));
  });

  test('has a standing in each', async () => {
    const site = await planned(FILES, {}, VALUES);
    const standings = () => Promise.all(site.entries.map((entry) => stepsMadeIn(entry, site.cwd)));
    expect(await standings()).toEqual([['unmade'], ['unmade']]);
    site.save(await site.edit());
    expect(await standings()).toEqual([['made'], ['made']]);
    site.write({ 'main.tf': site.read().replace('{', '{ # Why'), 'sizes.tf': null });
    expect(await standings()).toEqual([['made'], ['changed']]);
    site.write({ 'main.tf': FILES['main.tf'].replace('{', '{ # Why') });
    expect(await standings()).toEqual([['unmade'], ['changed']]);
  });
});

test('steps that were announced twice are undone once', async () => {
  const text = `locals {\n  a = {\n    start = "2020-01-01T00:00:00Z"\n    z = 1\n  }\n}\n${schedule('start_time = try(local.a.start, null)')}`;
  const site = await planned({ 'main.tf': text }, {}, { startTime: null, maxSize: 10 });
  const [{ made: steps, reversal }] = site.save(await site.edit());
  const back = reversedEntry('main.tf', Array(2).fill({ steps, reversal }), site.entries[0]);
  expect(back.steps).toHaveLength(2);
  expect(await site.edit([back])).toMatchObject([{ content: Buffer.from(text) }]);
});

test('the proofs of a fleet that shares a module grow with the fleet, and not with its square', async () => {
  const sizeFor = async (roots: number) => {
    const calls = Array.from({ length: roots }, (_, n) => [`r${n}/main.tf`, call('n = 3', '../m')]);
    const module = `variable "n" {}\n${schedule('min_size = 1\nmax_size = var.n')}`;
    const site = await planned(
      { 'm/main.tf': module, ...Object.fromEntries(calls) },
      {},
      { minSize: 2, maxSize: 10 },
    );
    return site.json.length;
  };
  expect(await sizeFor(16)).toBeLessThan((await sizeFor(4)) * 4);
});

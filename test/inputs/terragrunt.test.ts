import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { declare } from '../../src/declared/declare.js';
import { tree } from '../stores/tree.js';
import { MAIN, minimumsIn, PASSED, scanIn, SECRET } from './support.js';

const SOURCE = 'terraform {\n  source = "../../modules//web"\n}\n';
const INCLUDE = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n';

function repository(unit: string, others = {}): string {
  return tree({ 'modules/web/main.tf': MAIN, 'live/prod/terragrunt.hcl': unit, ...others });
}

describe('a folder search', () => {
  test("reads a unit's literal inputs, and says that its state was not read", async () => {
    const result = await scanIn(
      repository(`${SOURCE}inputs = {\n  password = "${SECRET}"\n  start = "${PASSED}"\n}`),
    );
    expect(result.findings).toMatchObject([
      {
        rule: 'pinned-start-time',
        source: 'live/prod',
        origin: { file: 'live/prod/terragrunt.hcl', line: 6 },
      },
    ]);
    expect(result.coverage).toMatchObject({ unknown: [], unread: [{ path: 'live/prod' }] });
    expect(JSON.stringify(result)).not.toContain(SECRET);
  });

  const extra = (argument: string): string =>
    `terraform {\nsource = "../../modules/web"\nextra_arguments "a" {\ncommands = get_terraform_commands_that_need_vars()\n${argument}\n}\n}\ninputs = { size = 8 }`;

  test.each([
    ['a local', `${SOURCE}locals { n = 4 }\ninputs = { size = local.n * 2 }`, {}, [8]],
    ['an include', `${INCLUDE}inputs = {}`, { 'live/root.hcl': `${SOURCE}inputs = { size = 8 }` }, [8]],
    [
      'its own over an include',
      `${INCLUDE}${SOURCE}inputs = { size = 9 }`,
      { 'root.hcl': 'inputs = { size = 8 }' },
      [9],
    ],
    ['the last part of a merge', `${SOURCE}inputs = merge(dependency.a.outputs, { size = 8 })`, {}, [8]],
    [
      'no part that a later one may replace',
      `${SOURCE}inputs = merge({ size = 8 }, dependency.a.outputs)`,
      {},
      [],
    ],
    [
      'terraform.tfvars over inputs',
      `${SOURCE}inputs = { size = 8 }`,
      { 'live/prod/terraform.tfvars': 'size = 9' },
      [9],
    ],
    ['an extra -var over inputs', extra('arguments = ["-var", "size=9"]'), {}, [9]],
    [
      'an extra var file that exists',
      extra('optional_var_files = ["${get_terragrunt_dir()}/a.tfvars", "b.tfvars"]'),
      { 'live/prod/a.tfvars': 'size = 9' },
      [9],
    ],
    [
      'nothing under extra arguments that are computed',
      extra('required_var_files = [get_env("FILE")]'),
      {},
      [],
    ],
  ])('takes %s', async (_, unit, others, minimums) => {
    const result = await scanIn(repository(unit, others));
    expect([minimumsIn(result), result.coverage.actions]).toEqual([minimums, 1]);
  });

  test.each([
    ['v2', [8]],
    ['v1', []],
  ])('reads a downloaded module only in the version that the unit asks for: %s', async (cached, minimums) => {
    const unit =
      'terraform {\n  source = "git::https://example.com/m.git//web?ref=v2"\n}\ninputs = { size = 8 }';
    const copy = 'unit/.terragrunt-cache/a/b';
    const cwd = tree({
      'unit/terragrunt.hcl': unit,
      [`${copy}/.terragrunt-source-version`]: createHash('sha1').update(`ref=${cached}`).digest('base64url'),
      [`${copy}/web/main.tf`]: MAIN,
    });
    expect(minimumsIn(await scanIn(cwd))).toEqual(minimums);
  });
});

test('what Terragrunt renders fills in what is computed, and what is literal can still be edited', async () => {
  const text = `${SOURCE}inputs = {\n  size = dependency.a.outputs.size\n  start = "${PASSED}"\n}`;
  const rendered = { inputs: { size: 8, start: PASSED }, terraform: { source: '../../modules//web' } };
  const options = { cwd: repository(text), unit: { dir: 'live/prod', rendered } };
  const read = async (trial?: Map<string, string>) =>
    declare({ resources: [], unreadable: [] }, await loadConfiguration('live/prod', options, trial))
      .resources[0];

  expect(await read()).toMatchObject({
    declared: { minSize: { value: 8 }, startTime: { value: PASSED } },
    origins: { minSize: { line: 5, sites: [] }, startTime: { line: 6 } },
  });
  const edited = new Map([['live/prod/terragrunt.hcl', text.replace(/ +start = .*\n/, '')]]);
  expect((await read(edited)).declared.startTime).toBe('omitted');
});

test.each([
  ['the default', {}, 'omitted'],
  ['terraform.tfvars', { 'live/prod/terraform.tfvars': 'size = 9' }, 'omitted'],
  ['nothing that an auto file sets', { 'live/prod/a.auto.tfvars': 'size = 9' }, { value: 9 }],
])('a null input beats %s', async (_, others, minSize) => {
  const cwd = repository(`${SOURCE}inputs = { size = null }`, others);
  const { resources } = declare(
    { resources: [], unreadable: [] },
    await loadConfiguration('live/prod', { cwd }),
  );
  expect(resources[0].declared).toMatchObject({ minSize });
});

describe('a unit that a stack generated', () => {
  test('takes its values', async () => {
    const cwd = repository(`${SOURCE}inputs = { size = values.size }`, {
      'live/prod/terragrunt.values.hcl': 'size = 8',
    });
    expect(minimumsIn(await scanIn(cwd))).toEqual([8]);
  });

  test.each([
    ['its autoinclude', undefined, 9],
    ['what Terragrunt renders', { inputs: { size: 7 }, terraform: { source: '../../modules//web' } }, 7],
  ])('gives way to %s, and does not point at the literal that lost', async (_, rendered, value) => {
    const cwd = repository(`${SOURCE}inputs = { size = 8 }`, {
      'live/prod/terragrunt.autoinclude.hcl': 'inputs = { size = 9 }',
    });
    const configuration = await loadConfiguration('live/prod', { cwd, unit: { dir: 'live/prod', rendered } });
    expect(declare({ resources: [], unreadable: [] }, configuration).resources[0]).toMatchObject({
      declared: { minSize: { value } },
      origins: { minSize: { file: 'live/prod/terragrunt.autoinclude.hcl' } },
    });
  });
});

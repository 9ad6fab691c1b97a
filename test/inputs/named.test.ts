import { execFileSync } from 'node:child_process';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { cli } from '../support/cli.js';
import { tree } from '../stores/tree.js';
import {
  applied,
  MAIN,
  minimumsIn,
  noticesIn,
  NOW,
  PASSED,
  planIn,
  project,
  scanIn,
  SECRET,
} from './support.js';

afterEach(() => vi.unstubAllEnvs());

const run = (cwd: string, ...words: string[]) => cli(['scan', '--offline', '--now', NOW, ...words], { cwd });

describe('precedence', () => {
  const files = { 'a.tfvars': 'size = 11', 'b.tfvars.json': '{"size": 12}', 'terraform.tfvars': 'size = 13' };
  test.each([
    ['--var-file a.tfvars', 11],
    ['--var-file a.tfvars --var-file b.tfvars.json', 12],
    ['--var-file a.tfvars --var size=14', 14],
    ['--var=size=14 --var-file=a.tfvars', 11],
    ['--var size=14 --var-file a.tfvars --var size=15', 15],
  ])('%s', async (flags, size) => {
    const { json } = await run(project(files), '--format', 'json', ...flags.split(' '));
    expect(minimumsIn(json)).toEqual([size]);
  });

  test('TF_VAR_* beats a default, with a notice, and loses to terraform.tfvars', async () => {
    vi.stubEnv('TF_VAR_size', '16');
    const result = await scanIn(project({}));
    expect([minimumsIn(result), noticesIn(result)]).toEqual([[16], expect.stringContaining('TF_VAR_size')]);
    expect(minimumsIn(await scanIn(project({ 'terraform.tfvars': 'size = 13' })))).toEqual([13]);
  });

  test('a named file leaves the others out, and the defaults in', async () => {
    const result = await scanIn(project({ ...files, 'c.tfvars': 'start = "x"' }), { varFiles: ['a.tfvars'] });
    expect([minimumsIn(result), result.coverage.unknown]).toEqual([[11], []]);
  });

  test('a value for a collection is HCL, and any other is text', async () => {
    const main = MAIN.replace('{ default = 1 }', '{ type = map(number) }').replace(
      'var.size',
      'var.size.low',
    );
    const result = await scanIn(project({ 'main.tf': main }), {
      vars: { size: '{ low = 9 }', start: PASSED },
    });
    expect(result.findings.map(({ declared }) => declared)).toEqual([PASSED, 9]);
  });

  test('a named value that the state does not have yet is an edit, and is judged', async () => {
    const cwd = applied(project({ 'prod.tfvars': 'env = "prod"\nsize = 9' }), 'prod-web');
    expect(minimumsIn(await scanIn(cwd, { varFiles: ['prod.tfvars'] }))).toEqual([9]);
  });

  test.each([[{ varFiles: ['a.tfvars'] }], [{ vars: { size: '11' } }], [{}]])(
    'a sensitive variable stays unknown under %j',
    async (options) => {
      vi.stubEnv('TF_VAR_size', '11');
      const main = MAIN.replace('{ default = 1 }', '{ sensitive = true }');
      const { findings, coverage } = await scanIn(
        project({ 'main.tf': main, 'a.tfvars': 'size = 11' }),
        options,
      );
      expect([findings, coverage.unknown]).toMatchObject([
        [],
        [{ reason: expect.stringContaining('sensitive') }],
      ]);
    },
  );
});

describe('several roots', () => {
  const fleet = { 'a/main.tf': MAIN, 'b/main.tf': MAIN, 'vars/prod.tfvars': 'size = 11' };

  test('refuse the flags', async () => {
    await expect(scanIn(tree(fleet), { varFiles: ['vars/prod.tfvars'] })).rejects.toThrow(
      'for one root module',
    );
  });

  test('give them to the root that was named, and not to those below it', async () => {
    const result = await scanIn(tree({ ...fleet, 'main.tf': MAIN }), { vars: { size: '9' } });
    expect(result.findings).toMatchObject([{ source: '.', declared: 9 }]);
    expect(noticesIn(result)).toContain('not for those below it');
  });

  test('pass over TF_VAR_*, and say so', async () => {
    vi.stubEnv('TF_VAR_size', '16');
    const result = await scanIn(tree(fleet));
    expect([result.findings, noticesIn(result)]).toEqual([[], expect.stringContaining('passed over')]);
  });

  test('take varFiles from the settings, and one that is missing stops only its own state', async () => {
    const cwd = tree({
      ...fleet,
      'ci/schedfix.yaml': 'targets:\n  - target: ../a\n    varFiles: ["../vars/{workspace}.tfvars"]\n',
    });
    for (const name of ['prod', 'test'])
      applied(cwd, 'dev-web', {}, `a/terraform.tfstate.d/${name}/terraform.tfstate`);
    const result = await scanIn(cwd, { settings: 'ci/schedfix.yaml' });
    expect(minimumsIn(result)).toEqual([11]);
    expect(result.states).toMatchObject([
      { status: 'ok' },
      { status: 'error', error: { message: expect.stringContaining('vars/test.tfvars does not exist') } },
    ]);
  });
});

describe('bad input', () => {
  test.each([
    ['bad syntax', `size = 1\npassword = = "${SECRET}"`, 'prod.tfvars:2: This var file could not be parsed'],
    [
      'text without quotes',
      `\npassword = ${SECRET}`,
      'prod.tfvars:2: This var file uses a name or a function in password',
    ],
    ['a variable set twice', 'size = 1\nsize = 2', 'prod.tfvars:2: This var file sets size a second time'],
    ['a block', 'variable "size" {\n}', 'prod.tfvars:1: This var file holds a block'],
    ['JSON under another name', `{"password": "${SECRET}"}`, 'only a file named *.json'],
  ])('%s', async (_, text, message) => {
    const { code, stdout, stderr } = await run(project({ 'prod.tfvars': text }), '--var-file', 'prod.tfvars');
    expect([code, stderr.replace(/\s+/g, ' ')]).toEqual([1, expect.stringContaining(message)]);
    expect(stdout + stderr).not.toContain(SECRET);
  });

  test.each([
    ['a.tfvars', '```hcl\nsize = 1\n```\n', ':1: This var file has a Markdown fence.'],
    ['a.tfvars', 'env = "a"\nsize =\u00a01\n', ':2: This var file has a no-break space.'],
    ['a.tfvars', 'size = 1\nenv = “prod”\n', ':2: This var file has curly quotes.'],
    ['a.json', '{\n"size":\u00a01\n}', ':2: This var file has a no-break space.'],
    ['a.json', '', ':1: This var file is empty.'],
    ['a.json', '{"size": 1,}', 'no comments or trailing commas'],
    ['a.JSON', '{"size": 1}', 'ends in .json, in lower case. Rename it.'],
  ])('%s with %j is refused with its cause', async (file, text, message) => {
    await expect(scanIn(project({ [file]: text }), { varFiles: [file] })).rejects.toThrow(message);
  });

  test.each([
    [['--var-file', 'gone.tfvars'], 'gone.tfvars does not exist'],
    [['-var-file=prod.tfvars'], 'two dashes: --var-file'],
    [['--var', SECRET], 'NAME=VALUE'],
    [['--var', `pasword=${SECRET}`], 'Did you mean password?'],
  ])('%j', async (words, message) => {
    const { code, stderr } = await run(project({}), ...words);
    expect([code, stderr.replace(/\s+/g, ' ')]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).not.toContain(SECRET);
  });
});

test('a pipe is refused for several workspaces, since all but one would read nothing', async () => {
  const cwd = applied(applied(project({}), 'a'), 'b', {}, 'terraform.tfstate.d/b/terraform.tfstate');
  execFileSync('mkfifo', ['pipe'], { cwd });
  await expect(scanIn(cwd, { varFiles: ['pipe'] })).rejects.toThrow('is a pipe');
});

describe('the printed command', () => {
  const stale = (files = {}) => applied(project(files), 'prod-web', { start_time: PASSED });

  test('repeats the flags in order, but for a value that no schedule needs', async () => {
    const vars = [{ name: 'password', value: SECRET }, { name: 'env', value: 'prod' }, { file: 'a.tfvars' }];
    const result = await planIn(stale({ 'a.tfvars': `password = "${SECRET}"` }), { vars });
    expect(result.findings[0].command).toMatch(/ --offline --var env=prod --var-file a.tfvars$/);
    expect(JSON.stringify(result)).not.toContain(SECRET);
  });

  test('takes from the shell a value that holds more than the report shows', async () => {
    const main = MAIN.replace('{ default = "dev" }', '{ type = map(string) }').replace(
      'var.env',
      'var.env.name',
    );
    const result = await scanIn(stale({ 'main.tf': main }), {
      vars: { env: `{ name = "prod", key = "${SECRET}" }` },
    });
    expect(result.findings[0].command).toMatch(/ --var env="\$\{env:\?\}"$/);
  });
});

describe('terraform.workspace', () => {
  const main = {
    'main.tf': MAIN.replace('var.size', 'lookup({ default = 7, prod = 8 }, terraform.workspace, 1)'),
  };

  test('with no state is unknown, unless --workspace names it', async () => {
    const { findings, coverage } = await scanIn(project(main));
    expect([findings, coverage.unknown]).toMatchObject([
      [],
      [{ reason: 'min_size needs terraform.workspace' }],
    ]);
    expect(minimumsIn(await scanIn(project(main), { workspaces: ['prod'] }))).toEqual([8]);
  });

  test('with a state is its own', async () => {
    const cwd = applied(
      applied(project(main), 'dev-web'),
      'dev-web',
      {},
      'terraform.tfstate.d/prod/terraform.tfstate',
    );
    expect(minimumsIn(await scanIn(cwd))).toEqual([7, 8]);
    await expect(scanIn(cwd, { workspaces: ['prod'] })).rejects.toThrow('--workspace needs');
  });
});

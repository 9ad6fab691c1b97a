import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, plan, rollback } from '../../src/index.js';
import { call, installed, schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';

const PAST = '2020-01-01T08:00:00Z';
const BODY = `recurrence = "0 8 * * *"\nstart_time = "${PAST}"\nmax_size = 4\ndesired_capacity = 2`;
const planIn = async (cwd, options = {}) =>
  (await plan({ targets: ['.'], cwd, offline: true, writeConfig: true, ...options })).plan;

test('an edit is shown, and waits for --write-config', async () => {
  const { entries, heldBack } = await planIn(tree({ 'main.tf': schedule(BODY) }), { writeConfig: false });
  expect(entries).toEqual([]);
  expect(heldBack.map(({ flag }) => flag)).toEqual(['--write-config', '--write-config']);
  expect(heldBack.flatMap(({ edit }) => edit?.step.after ?? [])).toEqual([
    expect.stringContaining('min_size'),
  ]);
});

test('the repairs of several rules and instances are one edit of their block', async () => {
  const { entries } = await planIn(tree({ 'main.tf': schedule(`count = 2\n${BODY}`) }));
  expect(entries).toMatchObject([
    { type: 'configuration', source: 'main.tf', steps: [{ type: 'edit-block' }] },
  ]);
  expect(entries[0].steps[0].rules.toSorted()).toEqual(['implicit-zero-size', 'pinned-start-time']);
});

const SECRETS = ['above-hunter2', 'beside-hunter2', 'comment-hunter2', 'below-hunter2'];
const VALUES = `password = "${SECRETS[0]}"
schedules = {
  night = { token = "${SECRETS[1]}", start = "${PAST}", max = 4 } # ${SECRETS[2]}
  day = {
    start = "${PAST}" # ${SECRETS[2]}
    key   = "${SECRETS[3]}"
    max   = 4
  }
}
`;
const FILES = {
  'main.tf': `variable "schedules" {}\n${call('schedules = var.schedules')}`,
  'terraform.tfvars': VALUES,
  ...installed(
    `variable "schedules" {}\n${schedule(`for_each = var.schedules
      recurrence = "0 8 * * *"
      start_time = try(each.value.start, null)
      min_size = try(each.value.minimum, null)
      max_size = each.value.max
      desired_capacity = 2`)}`,
  ),
};
const valuesIn = (cwd) => readFileSync(join(cwd, 'terraform.tfvars'), 'utf8');

test("no output, plan or journal shows a var file's other values, and a rollback restores its bytes", async () => {
  const cwd = tree(FILES);
  const run = async (...args) => {
    const { stdout, stderr } = await cli(args, { cwd });
    return stdout + stderr;
  };
  const repair = ['repair', '.', '--offline'];
  const shown = [await run(...repair, '--dry-run')];
  for (const format of ['text', 'json', 'markdown', 'html'])
    shown.push(await run(...repair, '--write-config', '--dry-run', '--format', format));
  for (const text of shown) expect(text).toContain(PAST);

  shown.push(await run(...repair, '--write-config', '--yes'));
  expect(valuesIn(cwd)).not.toContain(PAST);
  expect(await run('scan', '.', '--offline')).toContain('No findings');
  shown.push(await run('rollback', '--yes'));
  expect(valuesIn(cwd)).toBe(VALUES);

  const stored = readdirSync(join(cwd, '.schedfix'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect(stored.join()).toContain('edit-value');
  expect([...shown, ...stored].join()).not.toContain('hunter2');
});

test('a saved edit finds its value after other edits, and so does its rollback', async () => {
  const cwd = tree(FILES);
  const saved = await planIn(cwd, { rules: ['pinned-start-time'], addresses: ['*night*'] });
  const prepend = (line) => writeFileSync(join(cwd, 'terraform.tfvars'), line + valuesIn(cwd));
  prepend('# first\n');
  expect((await apply(saved, { cwd })).ok).toBe(true);
  expect(valuesIn(cwd)).toBe(`# first\n${VALUES.replace(`start = "${PAST}", `, '')}`);

  prepend('# second\n');
  expect((await rollback({ cwd })).ok).toBe(true);
  expect(valuesIn(cwd)).toBe(
    `# second\n# first\n${VALUES.replace(`start = "${PAST}", max = 4`, `max = 4, start = "${PAST}"`)}`,
  );
});

test('a saved edit leaves a file alone whose value has changed', async () => {
  const cwd = tree(FILES);
  const saved = await planIn(cwd);
  const changed = VALUES.replace(PAST, '2099-01-01T08:00:00Z');
  writeFileSync(join(cwd, 'terraform.tfvars'), changed);
  const { outcomes } = await apply(saved, { cwd });
  expect(outcomes).toMatchObject([{ status: 'refused', error: { code: 'configuration-changed' } }]);
  expect(valuesIn(cwd)).toBe(changed);
});

test("a finding's command makes its own edit, with the resources that share the literal and no others", async () => {
  const body = (start) =>
    `recurrence = "0 8 * * *"\nstart_time = ${start}\nmin_size = 1\nmax_size = 4\ndesired_capacity = 2`;
  const main = `locals {\n  shared = "${PAST}"\n  own    = { x = "${PAST}", y = "${PAST}" }\n}\n`;
  const blocks = [schedule(body('local.shared'), 'a'), schedule(body('local.shared'), 'b')];
  const cwd = tree({
    'main.tf': main + blocks.join('') + schedule(`for_each = local.own\n${body('each.value')}`, 'c'),
  });
  const { findings } = (await cli(['scan', '.', '--offline', '--format', 'json'], { cwd })).json;
  const addresses = findings.map(({ command }) =>
    command.match(/(?<=--address '?aws_autoscaling_schedule\.)[^\s']+/g),
  );
  expect(addresses).toEqual([['a', 'b'], ['a', 'b'], ['c["x"]'], ['c["y"]']]);
});

test("a finding's command names the other roots that share its literal, and so goes ahead", async () => {
  const root = call('', '../modules/m');
  const cwd = tree({ 'a/main.tf': root, 'b/main.tf': root, 'modules/m/main.tf': schedule(BODY) });
  const scan = ['scan', '.', '--offline', '--rule', 'pinned-start-time', '--format', 'json'];
  const [{ command }] = (await cli(scan, { cwd })).json.findings;
  expect(command).toMatch(/^schedfix repair a b --rule/);
  await cli([...command.split(' ').slice(1), '--yes'], { cwd });
  expect((await cli(scan, { cwd })).json.findings).toEqual([]);
});

test('a plan can be applied again, also after its rollback, and still be undone to the byte', async () => {
  const cwd = tree(FILES);
  const saved = await planIn(cwd);
  await apply(saved, { cwd });
  const edited = valuesIn(cwd);
  expect(edited).not.toBe(VALUES);
  for (let round = 0; round < 2; round++) {
    expect((await apply(saved, { cwd })).ok).toBe(true);
    expect(valuesIn(cwd)).toBe(edited);
    expect((await rollback({ cwd })).ok).toBe(true);
    expect(valuesIn(cwd)).toBe(VALUES);
  }
});

import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, listRuns, plan, resumeCommand } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { scratch } from '../support/files.js';

const GROW = [{ set: { maxSize: 50 } }];
const UP = 'aws_autoscaling_schedule.up';

/** Pulls the root's state file, or else `other`. Its plan is the file `planned`, and fails without one. `shown` is its text. */
const TERRAFORM = `#!/bin/sh
case "$1" in
state) cat other 2>/dev/null || cat terraform.tfstate ;;
plan) if [ "$2" = -json ]; then cat planned; else cat shown; fi ;;
*) exit 1 ;;
esac
`;

const planOf = (...addresses) =>
  [
    ...addresses.map((addr) => ({
      type: 'planned_change',
      change: { action: 'update', resource: { addr } },
    })),
    { type: 'change_summary' },
  ]
    .map((message) => `${JSON.stringify(message)}\n`)
    .join('');

async function roots(files) {
  const bin = scratch();
  writeFileSync(join(bin, 'terraform'), TERRAFORM, { mode: 0o755 });
  const site = await estate(
    { a: [schedule('up', '0 13 * * *', 6)], b: [schedule('other', '0 9 * * *', 1, { group: 'api' })] },
    { 'a/planned': planOf(), ...files },
  );
  vi.stubEnv('PATH', `${bin}${delimiter}${process.env.PATH}`);
  return site;
}

test("a state that was not reached through its tool is verified by its root's", async () => {
  const { cwd, planFor } = await roots({ 'b/planned': planOf() });
  const { ok, outcomes } = await apply((await planFor(GROW)).plan, { cwd, verify: true });
  expect(ok).toBe(true);
  expect(outcomes.flatMap(({ notes }) => notes)).toEqual(Array(2).fill(expect.stringMatching(/^Verified/)));
});

describe('nothing is written, in any state, where one', () => {
  async function refusal({ aws, cwd, planFor, read }, options = {}) {
    const before = read('a/main.tf');
    const error = await apply((await planFor(GROW, options)).plan, { cwd, verify: true }).catch(
      (cause) => cause,
    );
    expect([aws.writes(), read('a/main.tf'), await listRuns({ cwd })]).toEqual([[], before, []]);
    return error.message;
  }

  test('cannot be planned', async () => {
    expect(await refusal(await roots())).toMatch(
      /^b.terraform.tfstate cannot be verified.*plan" failed in b/,
    );
  });

  test('of several cannot be planned, and each is named', async () => {
    expect(await refusal(await roots({ 'a/planned': '' }))).toMatch(/failed in a.*failed in b/);
  });

  test('has a root whose tool reads another state', async () => {
    const site = await roots({ 'b/planned': planOf() });
    site.write('b/other', JSON.stringify({ ...JSON.parse(site.read('b/terraform.tfstate')), lineage: 'x' }));
    expect(await refusal(site)).toContain('terraform in b reads another state');
  });

  test('has no known root', async () => {
    const site = await roots();
    site.write('bare/b.tfstate', site.read('b/terraform.tfstate'));
    const options = { targets: ['a', 'bare/b.tfstate'], allow: ['unedited-source'] };
    expect(await refusal(site, options)).toContain('--config-dir');
  });
});

test('a unit that is written whole, and fails --verify, is not called half done', async () => {
  const { cwd, planFor } = await roots({ 'a/planned': planOf(UP) });
  const { plan } = await planFor(GROW, { targets: ['a'] });
  expect((await apply(plan, { cwd, verify: true })).outcomes).toMatchObject([
    { error: { code: 'verification-failed' }, notes: [] },
    { source: 'a/main.tf', status: 'applied' },
  ]);
});

test('what was applied before is verified too, and the command that goes on keeps the flag', async () => {
  const { cwd, planFor, write } = await roots({ 'a/planned': planOf(UP) });
  const { plan } = await planFor(GROW, { targets: ['a'] });
  const { run } = await apply(plan, { cwd });
  const again = () => apply(plan, { cwd, verify: true });
  expect(await again()).toMatchObject({
    ok: false,
    outcomes: [{ error: { code: 'verification-failed' } }, { status: 'already-applied' }],
  });
  write('a/planned', planOf());
  const [{ status, notes }] = (await again()).outcomes;
  expect([status, notes.at(-1)]).toEqual(['already-applied', expect.stringMatching(/^Verified/)]);
  expect(resumeCommand(run, { verify: true }, 'p.json')).toBe('schedfix apply p.json --verify');
});

describe.each(['repair', 'migration'])('a %s that only makes an owed edit', (origin) => {
  async function owing(planned) {
    const { cwd, planFor, read, write } = await roots({ 'a/planned': planned });
    const [source, targets] = [read('a/main.tf'), ['a']];
    await apply((await planFor(GROW, { targets })).plan, { cwd });
    write('a/main.tf', source);
    const result = await (origin === 'repair'
      ? plan({ cwd, targets, writeConfig: true })
      : planFor(GROW, { targets }));
    expect(result.plan.entries).toMatchObject([{ type: 'configuration' }]);
    return {
      run: () => apply(result.plan, { cwd, verify: true }),
      isEdited: () => read('a/main.tf') !== source,
    };
  }

  test('is verified in its root', async () => {
    const { outcomes } = await (await owing(planOf())).run();
    expect(outcomes).toMatchObject([{ status: 'applied', notes: [expect.stringMatching(/^Verified/)] }]);
  });

  test('fails on a change that is left', async () => {
    const { outcomes } = await (await owing(planOf(UP))).run();
    expect(outcomes).toMatchObject([{ status: 'failed', error: { code: 'verification-failed' } }]);
  });

  test('is refused where its root cannot be planned', async () => {
    const { run, isEdited } = await owing('');
    await expect(run()).rejects.toThrow('cannot be verified');
    expect(isEdited()).toBe(false);
  });
});

test.each([
  [['recurrence', 'time_zone'], 'updated in-place', 'Verified'],
  [['max_size', 'recurrence'], 'updated in-place', `would still change ${UP} (max_size).`],
  [['recurrence'], 'replaced', `would still change ${UP}.`],
])('a repair of drift excuses only its own fields: %j, %s', async (names, action, said) => {
  const lines = names.map((name) => `      ~ ${name} = 1 -> 2\n`).join('');
  const { cwd, write } = await roots({
    'a/planned': planOf(UP),
    'a/shown': `  # ${UP} will be ${action}\n  ~ resource "aws_autoscaling_schedule" "up" {\n${lines}    }\n`,
  });
  // A failed apply stored the edit, and AWS never took it.
  for (const file of ['a/main.tf', 'a/terraform.tfstate'])
    write(
      file,
      readFileSync(join(cwd, file), 'utf8')
        .replace('0 13 *', '0 14 *')
        .replace(/"time_zone": ?null/, '"time_zone": "Europe/Berlin"')
        .replace('  recurrence =', '  time_zone = "Europe/Berlin"\n  recurrence ='),
    );
  const planned = await plan({ cwd, targets: ['a'], allow: ['drifted-action'] });
  const { changes, outcomes } = await apply(planned.plan, { cwd, verify: true });
  expect(changes.map(({ field, to }) => [field, to])).toEqual([
    ['schedule', '0 13 * * *'],
    ['timeZone', 'Etc/UTC'],
  ]);
  expect(outcomes[0].error?.message ?? outcomes[0].notes[0]).toContain(said);
});

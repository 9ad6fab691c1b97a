import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, listRuns, plan } from '../../src/index.js';
import { estate, schedule } from '../migrate/estate.js';
import { scratch } from '../support/files.js';

const GROW = [{ set: { maxSize: 50 } }];
const UP = 'aws_autoscaling_schedule.up';

/** Pulls the root's state file, or else `other`. Its plan is the file `planned`, and fails without one. */
const TERRAFORM = `#!/bin/sh
case "$1" in
state) cat other 2>/dev/null || cat terraform.tfstate ;;
plan) cat planned ;;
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

test('the change that a repair of drift brings to light is no failure', async () => {
  const { cwd, write } = await roots({ 'a/planned': planOf(UP) });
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
  const { ok, changes, outcomes } = await apply(planned.plan, { cwd, verify: true });
  expect(changes.map(({ field, to }) => [field, to])).toEqual([
    ['schedule', '0 13 * * *'],
    ['timeZone', 'Etc/UTC'],
  ]);
  expect([ok, outcomes[0].notes]).toEqual([true, [expect.stringContaining(`now sees the drift of ${UP}`)]]);
});

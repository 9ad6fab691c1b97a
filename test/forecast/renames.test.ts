// What the reports make of a plan that destroys an action under one address.
import { expect, test } from 'vitest';
import { cli } from '../support/cli.js';
import { scratch } from '../support/files.js';
import { writeState } from '../support/states.js';
import { writeTerraformPlan } from './plans.js';
import { OFFICE_HOURS } from './site.js';

const [morning, , , night] = OFFICE_HOURS;
const RENAME = [
  [morning, ['delete']],
  [{ ...morning, name: 'early' }, ['create']],
  [night, ['no-op']],
];
const MOVED =
  'moved {\n  from = aws_autoscaling_schedule.morning\n  to   = aws_autoscaling_schedule.early\n}';

function scanned(changes, ...args) {
  const cwd = scratch();
  writeTerraformPlan(cwd, changes);
  writeState(cwd, 'beside.json', [morning, night]);
  return cli(['scan', 'tfplan.json', '--offline', '--now', '2027-02-24T10:00:00Z', ...args], { cwd });
}

test.each([
  ['text', ' '.repeat(14)],
  ['markdown', '    '],
  ['html', ''],
])('%s gives the moved block line by line', async (format, indent) => {
  const { code, stdout } = await scanned(RENAME, '--format', format);
  expect([code, stdout]).toEqual([2, expect.stringContaining(MOVED.replaceAll('\n', `\n${indent}`))]);
});

test('the finding and the effect stand under the old address, and the new one selects the finding too', async () => {
  const { findings, effects } = JSON.parse((await scanned(RENAME, '--format', 'json')).stdout);
  expect([...findings, ...effects].map(({ address }) => address)).toEqual(
    Array(2).fill('aws_autoscaling_schedule.morning'),
  );
  expect(await scanned(RENAME, '--address', '*.early')).toMatchObject({ code: 2 });
});

test("a state that may be a new owner is said to be taken for the plan's own", async () => {
  const { stdout } = await scanned([[morning, ['delete']]], 'beside.json');
  expect(stdout).toContain('beside.json was taken to be the state of tfplan.json');
});

test('an expression that is known only after the apply is not taken for none', async () => {
  const { code, stdout } = await scanned([
    [morning, ['no-op']],
    [night, ['update'], { recurrence: undefined }],
  ]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('The configuration computes its expression')]);
});

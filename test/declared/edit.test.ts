import { expect, test } from 'vitest';
import { editBlock } from '../../src/declared/edit.js';
import { declareIn, schedule } from './support.js';

const START = '2020-01-01T00:00:00Z';
const remove = { field: 'startTime', from: START, to: null };
const add = { field: 'desiredCapacity', from: null, to: -1 };
const raise = { field: 'maxSize', from: 0, to: 10 };

async function edit(files, ...changes) {
  const [{ block }] = await declareIn(files);
  const result = editBlock(block, 'group-schedule', changes);
  return 'refusal' in result ? result.refusal : files[block.file].replace(block.text, () => result.text);
}

test.each(['\n', '\r\n'])('keeps comments and alignment with %j', async (newline) => {
  const file = (body) => schedule(body).replaceAll('\n', newline);
  const before = file(`  max_size   = 0 # é\n  min_size   = 0 # low\n  start_time = "${START}"`);
  expect(await edit({ 'main.tf': before }, remove, raise, add)).toBe(
    file('  max_size         = 10 # é\n  min_size         = 0  # low\n  desired_capacity = -1'),
  );
});

test("keeps a removed line's comment, and leaves an unaligned block unaligned", async () => {
  const before = schedule(`\tmax_size="0"\n\tstart_time = "${START}" # launch`);
  expect(await edit({ 'main.tf': before }, remove, raise)).toBe(schedule('\tmax_size="10"\n\t# launch'));
});

test('unfolds a one-line block', async () => {
  expect(await edit({ 'main.tf': 'resource "aws_autoscaling_schedule" "a" { min_size = 1 }\n' }, add)).toBe(
    schedule('  min_size         = 1\n  desired_capacity = -1'),
  );
});

test.each([0, 2, '\t'])('edits JSON indented by %j', async (indent) => {
  const file = (a) => JSON.stringify({ resource: { aws_autoscaling_schedule: { a } } }, null, indent);
  expect(await edit({ 'main.tf.json': file({ max_size: 0, start_time: START }) }, remove, add, raise)).toBe(
    file({ max_size: 10, desired_capacity: -1 }),
  );
});

test.each([
  [/computed/, { 'main.tf': schedule('max_size = var.n') }],
  [/no longer/, { 'main.tf': schedule('max_size = 3') }],
  [/override/, { 'main.tf': schedule('max_size = 0'), 'override.tf': schedule('min_size = 0') }],
  [/UTF-8/, { 'main.tf': Buffer.from(schedule('max_size = 0 # é'), 'latin1') }],
  [/UTF-8/, { 'main.tf': Buffer.from(schedule('max_size = 0'), 'utf16le') }],
  [
    /downloaded/,
    {
      'main.tf': 'module "m" { source = "x/y/aws" }',
      '.terraform/modules/modules.json': '{"Modules":[{"Key":"m","Dir":"copy"}]}',
      'copy/main.tf': schedule('max_size = 0'),
    },
  ],
])('refuses with %s', async (reason, files) => {
  expect(await edit(files, raise)).toMatch(reason);
});

import { expect, test } from 'vitest';
import { load } from './support.js';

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

import { expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { MAIN, minimumsIn, project, scanIn } from '../inputs/support.js';

const mistakesIn = async (cwd) => (await loadConfiguration('.', { cwd }, new Map()))?.mistakes;

test('a member named // is a comment in a JSON body or var file', async () => {
  const cwd = project({
    'a.tf.json': '{"//": "a", "locals": {"//": "a", "//": "b", "a": 1}}',
    'b.tf.json': '{"locals": {"//": "c", "b": 1}}',
    'prod.tfvars.json': '{"//": "a", "size": 8, "//": "b"}',
  });
  expect(await mistakesIn(cwd)).toEqual([]);
  expect(minimumsIn(await scanIn(cwd, { varFiles: ['prod.tfvars.json'] }))).toEqual([8]);
});

test('a member named // is a key in an object that is a value', async () => {
  const cwd = project({
    'main.tf': MAIN.replace('var.size', 'local.sizes["//"]'),
    'a.tf.json': '{"locals": {"sizes": {"//": 8}}}',
  });
  expect(minimumsIn(await scanIn(cwd))).toEqual([8]);
});

test.each([
  [`locals { x = "abc\n${MAIN}`, 1],
  [`locals {\r\n  x = [\r\n    "a\${1},\r\n  ]\r\n}\r\n${MAIN}`, 3],
  [`${MAIN}locals {\n  x = "abc`, 15],
])('a string that is never closed is reported at its own line: %#', async (text, line) => {
  expect(await mistakesIn(project({ 'main.tf': text }))).toEqual([
    expect.stringContaining(`main.tf:${line}.`),
  ]);
});

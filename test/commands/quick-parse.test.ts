import fc from 'fast-check';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/index.js';
import { fullParse } from '../../src/commands/shared/full-parse.js';
import { quickParse } from '../../src/commands/shared/quick-parse.js';

const PLAIN = ['a', 'a b', 'a=b', '1', '007', '1e3', '0x10', '1/2', 'scan', 'json', 'error', '-', 'x"'];
const ODD = ['', 'true', 'false', 'help', '"a"', "'a'", '-1', '--', '-y', '--no-offline', '--nope', 'a\nb'];

const word = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...PLAIN) },
  { weight: 1, arbitrary: fc.constantFrom(...ODD) },
);

const commandLine = fc.constantFrom(...COMMANDS).chain(({ name, flags }) => {
  const flag = fc.constantFrom('debug', ...Object.keys(flags));
  const part = fc
    .tuple(flag, word, fc.nat(3))
    .map(([key, value, form]) => [[value], [`--${key}`], [`--${key}`, value], [`--${key}=${value}`]][form]);
  return fc.array(part, { maxLength: 3 }).map((parts) => [name, ...parts.flat()]);
});

test('whatever it reads, yargs reads the same', async () => {
  const read = fc
    .sample(commandLine, { numRuns: 500, seed: 1 })
    .filter((words) => quickParse(COMMANDS, words));
  const distinct = [...new Map(read.map((words) => [JSON.stringify(words), words])).values()].slice(0, 30);
  expect(distinct).toHaveLength(30);
  for (const words of distinct) {
    const full = await fullParse(COMMANDS, words);
    for (const extra of ['_', '$0', 'y']) delete full.args[extra];
    expect(quickParse(COMMANDS, words), JSON.stringify(words)).toEqual(full);
  }
});

test('reads an everyday command line', () => {
  const words = 'scan a - --offline --rule x --rule=y --format json --concurrency 2 b'.split(' ');
  expect(quickParse(COMMANDS, words)).toMatchObject({
    command: { name: 'scan' },
    operands: ['a', '-', 'b'],
    args: { offline: true, rule: ['x', 'y'], format: 'json', concurrency: 2 },
  });
});

test.each([
  'scan --help',
  'scan help',
  'scan --format yaml',
  'scan --format',
  'scan --region a --region b',
  'scan --constructor a',
  'repair --yes false',
  'repair --yes=false',
  'repair --no-lock-table',
  '--debug scan',
])('leaves "%s" to yargs', (line) => {
  expect(quickParse(COMMANDS, line.split(' '))).toBeNull();
});

test.each([
  ['--verison', /no flag --verison\. Did you mean "?--version/],
  ['scan --format jsno', /--format takes text, json, .* or junit, and not "jsno"\. Did you mean "?json/],
])('yargs refuses "%s" with a suggestion', async (line, message) => {
  await expect(fullParse(COMMANDS, line.split(' '))).rejects.toThrow(message);
});

import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/main.js';
import { parseCommandLine } from '../../src/commands/shared/parse.js';

const parse = (line) => parseCommandLine(COMMANDS, line.split(' '));

test.each(['scan', '--debug scan'])('reads a command line that starts with "%s"', async (start) => {
  expect(
    await parse(`${start} a - --offline --rule x --rule=y --format json --concurrency 2 007`),
  ).toMatchObject({
    command: { name: 'scan' },
    operands: ['a', '-', '007'],
    args: { offline: true, rule: ['x', 'y'], format: 'json', concurrency: 2 },
  });
});

test.each([
  ['--verison', 'no flag --verison. Did you mean --version?'],
  ['scan --ofline', 'no flag --ofline. Did you mean --offline?'],
  ['scan --format jsno', 'markdown or junit, and not "jsno". Did you mean json?'],
  ['--debug scan --format jsno', 'markdown or junit, and not "jsno". Did you mean json?'],
])('refuses "%s" with a suggestion', async (line, message) => {
  await expect(parse(line)).rejects.toThrow(message);
});

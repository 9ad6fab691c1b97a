import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/commands/main.js';
import { parseCommandLine } from '../../src/commands/shared/parse.js';
import { cli } from '../support/cli.js';
import { ROOT } from '../support/files.js';

const FOR_FINDINGS = ['rule', 'skip-rule', 'min-severity', 'lock-table'];
const LEFT_OUT = {
  migrate: ['refresh-only', 'start-time'],
  adopt: ['offline', ...FOR_FINDINGS],
  status: FOR_FINDINGS,
  list: FOR_FINDINGS,
  capacity: FOR_FINDINGS,
  'before-up': ['lock-table'],
};

const flagsIn = (text) => [...text.matchAll(/^ {2}(?:-\w, | {4})?--([\w-]+)/gm)].map(([, name]) => name);

test.for(COMMANDS)('$name --help lists each of its flags once, the everyday ones first', async (command) => {
  const { stdout } = await cli([command.name, '--help'], { cwd: ROOT });
  const [, , first] = stdout.split('\n\n');
  expect(first).toMatch(/^Everyday flags:\n/);
  expect(flagsIn(first)).toEqual(command.everyday);
  expect(command.everyday.length).toBeLessThanOrEqual(6);

  const own = Object.keys(command.flags).filter((name) => !LEFT_OUT[command.name]?.includes(name));
  expect(flagsIn(stdout).sort()).toEqual([...own, 'debug', 'help', 'version'].sort());
  if (command.name === 'migrate') expect(stdout).toMatch(/--via +aws\|source\|pulumi:/);
});

test('a flag that the help leaves out still reaches the command', async () => {
  const { args } = await parseCommandLine(COMMANDS, ['list', '--rule', 'lost-end-time']);
  expect(args.rule).toEqual(['lost-end-time']);
});

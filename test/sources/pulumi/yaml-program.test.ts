import { expect, test } from 'vitest';
import { draft, OPEN, schedule } from './project.js';

const PROJECT = 'name: shop\nruntime: yaml\n';
const LATER = '0 14 * * MON-FRI';
const STACKS = { dev: [schedule('open', { recurrence: OPEN })] };
const resources = (recurrence: string) =>
  `resources:\n  open:\n    type: aws:autoscaling:Schedule\n    properties:\n      recurrence: ${recurrence}\n      minSize: 1\n`;

test.each([
  ['a property', 'Pulumi.yaml', { 'Pulumi.yaml': PROJECT + resources(OPEN) }],
  [
    'a variable',
    'Pulumi.yaml',
    { 'Pulumi.yaml': `${PROJECT}variables:\n  at:\n    up: ["${OPEN}"]\n${resources('${at.up[0]}')}` },
  ],
  [
    'Main.yaml',
    'Main.yaml',
    { 'Pulumi.yaml': PROJECT, 'Main.yaml': resources(OPEN).replace('open:', 'first:\n    name: open') },
  ],
  [
    'the configuration',
    'Pulumi.dev.yaml',
    {
      'Pulumi.yaml': `${PROJECT}config:\n  up:\n    type: string\n${resources('${up}')}`,
      'Pulumi.dev.yaml': `config:\n  shop:up: ${OPEN}\n`,
    },
  ],
])('an expression is edited in %s', async (_, file, files) => {
  const { edited } = await draft(files, STACKS, { open: { schedule: LATER } });
  expect(edited).toEqual({ [file]: files[file].replace(OPEN, LATER) });
});

test("a template is edited in its text and in the stack's configuration", async () => {
  const program = PROJECT + resources('"0 ${hour} * * MON-FRI"');
  const files = { 'Pulumi.yaml': program, 'Pulumi.dev.yaml': 'config:\n  shop:hour: 13\n' };
  const { edited } = await draft(files, STACKS, { open: { schedule: '30 14 * * MON-SAT' } });
  expect(edited).toEqual({
    'Pulumi.yaml': program.replace('"0 ', '"30 ').replace('FRI', 'SAT'),
    'Pulumi.dev.yaml': 'config:\n  shop:hour: 14\n',
  });
});

test('a zone is added after the expression', async () => {
  const text = `\uFEFF${PROJECT}${resources(OPEN)}`.replaceAll('\n', '\r\n');
  const { edited } = await draft({ 'Pulumi.yaml': text }, STACKS, { open: { timeZone: 'Asia/Tokyo' } });
  expect(edited['Pulumi.yaml']).toBe(text.replace(OPEN, `${OPEN}\r\n      timeZone: Asia/Tokyo`));
});

test.each([
  ['0 ${hour} * * MON-FRI', 'is computed at Pulumi.yaml:7'],
  ['${loop}', 'is computed at Pulumi.yaml:10'],
  [`{ fn::secret: ${OPEN} }`, 'is a secret, at Pulumi.yaml:7'],
])('%s is held back', async (recurrence, reason) => {
  const files = { 'Pulumi.yaml': `${PROJECT}${resources(recurrence)}variables:\n  loop: \${loop}\n` };
  const { reasons } = await draft(files, STACKS, { open: { schedule: LATER } });
  expect(reasons).toEqual([expect.stringContaining(reason)]);
});

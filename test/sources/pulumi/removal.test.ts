import { expect, test } from 'vitest';
import { CLOSE, draft, OPEN, REMOVED, schedule } from './project.js';

const STACK = [
  schedule('open', { recurrence: OPEN }, 'index.ts#2,1'),
  schedule('close', { recurrence: CLOSE }),
];
const HEAD = 'import * as aws from "@pulumi/aws";\n';
const statement = (name: string, recurrence: string): string =>
  `new aws.autoscaling.Schedule("${name}", {\n  recurrence: "${recurrence}",\n});\n`;
const entry = (name: string, recurrence: string): string =>
  `  ${name}:\n    type: aws:autoscaling:Schedule\n    properties:\n      recurrence: ${recurrence}\n`;
const [OPENS, CLOSES] = [statement('open', OPEN), statement('close', CLOSE)];

test.each([
  ['a statement', 'index.ts', HEAD, `// Mornings.\n${OPENS}`, CLOSES],
  [
    'an entry',
    'Pulumi.yaml',
    'name: shop\nruntime: yaml\nresources:\n',
    entry('open', OPEN),
    entry('close', CLOSE),
  ],
])('%s goes, with one step for two stacks', async (_, file, head, own, rest) => {
  const stacks = { dev: STACK, prod: STACK };
  const { edited, entries, reasons } = await draft({ [file]: head + own + rest }, stacks, { open: REMOVED });
  expect([reasons, edited]).toEqual([[], { [file]: head + rest }]);
  expect(entries[0].previews.wanted).toMatchObject([{ isDeclared: false }, { isDeclared: false }]);
});

test.each([
  ['has a name', `export const open = ${OPENS}`],
  ['is in a loop', `for (const name of ["open", "close"])\n  new aws.autoscaling.Schedule(name, {});\n`],
  ['is in a function', `function make() {\n${OPENS}}\nmake();\n`],
  ['has its arguments elsewhere', `const args = {};\nnew aws.autoscaling.Schedule("open", args);\n`],
  ['is not found', ''],
])('a resource that %s is held back', async (_, program) => {
  const { entries, reasons } = await draft({ 'index.ts': HEAD + program }, { dev: STACK }, { open: REMOVED });
  expect([entries, reasons]).toEqual([[], [expect.stringMatching(/^index.ts:2: .* Delete it by hand/)]]);
});

test('a statement that another stack needs is held back', async () => {
  const stacks = { dev: STACK, prod: STACK };
  const { reasons } = await draft({ 'index.ts': HEAD + OPENS + CLOSES }, stacks, { 'dev/open': REMOVED });
  expect(reasons).toEqual([expect.stringContaining('index.ts:2: It also declares open in the stack prod.')]);
});

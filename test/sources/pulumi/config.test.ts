// A program that is not parsed, so that its values are found in the configuration alone.
import { expect, test } from 'vitest';
import { CLOSE, draft, OPEN, schedule } from './project.js';

const PYTHON = { 'Pulumi.yaml': 'name: shop\nruntime: python\n' };
const AT = '__main__.py#5';
const STACK = [
  schedule('open', { recurrence: OPEN, timeZone: 'UTC', minSize: 4, maxSize: 10 }, AT),
  schedule('close', { recurrence: CLOSE, timeZone: 'UTC', minSize: 4, maxSize: 10 }, AT),
];
const CONFIG = `config:
  shop:zone: UTC # ours
  shop:token:
    secure: v1:hunter2
  shop:schedules:
    open: { cron: "${OPEN}", size: 4 }
    close: { cron: '${CLOSE}', size: 4 }
`;
const BERLIN = { timeZone: 'Europe/Berlin' };
const BOTH = { open: BERLIN, close: BERLIN };
const inDev = (config: string, wanted, files = {}) =>
  draft({ ...PYTHON, 'Pulumi.dev.yaml': config, ...files }, { dev: STACK }, wanted);

test.each([
  ['as it is', CONFIG],
  ['with a mark and CRLF', `\uFEFF${CONFIG.replaceAll('\n', '\r\n')}`],
  ['with tabs', CONFIG.replace(' # ours', '\t# ours')],
  ['without namespaces', CONFIG.replaceAll('shop:', '')],
])("a zone migration edits a stack's file %s", async (_, config) => {
  const { edited, entries } = await inDev(config, {
    open: { ...BERLIN, schedule: '0 14 * * MON-FRI' },
    close: { ...BERLIN, schedule: '0 2 * * TUE-SAT' },
  });
  const after = config.replace('UTC', 'Europe/Berlin').replace('0 13', '0 14').replace('0 1 ', '0 2 ');
  expect(edited).toEqual({ 'Pulumi.dev.yaml': after });
  expect(entries[0].steps.map(({ line }) => line)).toEqual([2, 6, 7]);
  expect(entries[0].previews.stacks).toMatchObject([{ location: { stack: 'dev' } }]);
  expect(entries[0].previews.wanted).toHaveLength(4);
  expect(JSON.stringify(entries)).not.toContain('hunter2');
});

test.each([
  ['the name in its path', 'schedules:\n    open: { size: 4 }\n    close: { size: 4 } # this'],
  ['the name in its key', 'openSize: "4"\n  closeSize: "4" # this'],
  [
    'the expression beside it',
    `all:\n    - { cron: "${OPEN}", n: 4 }\n    - { cron: "${CLOSE}", n: 4 } # this`,
  ],
  ['the name beside it', 'all:\n    - { name: open, min: 4 }\n    - { name: close, min: 4 } # this'],
  ['its key', 'close:\n    max: 4\n    weight: 4\n    min: 4 # this'],
])('a size is told from its equals by %s', async (_, settings) => {
  const config = `config:\n  shop:${settings}\n`;
  const { edited } = await inDev(config, { close: { minSize: 2 } });
  expect(edited['Pulumi.dev.yaml']).toBe(config.replace(/4(?=\W*# this)/, '2'));
});

test.each([
  [
    'is one of two alike',
    'config:\n  shop:zone: UTC\n  shop:logZone: UTC\n',
    'could come from any of 2 values, at Pulumi.dev.yaml:2 and Pulumi.dev.yaml:3',
  ],
  ['is only in a key that says nothing', 'config:\n  shop:clock: UTC\n', 'in the program, at __main__.py:5'],
  ['is a secret', 'config:\n  shop:zone:\n    secure: UTC\n', 'in the program, at __main__.py:5'],
  ['may be in an environment', 'environment:\n  - shared\n', 'ESC environment that Pulumi.dev.yaml:1 names'],
  ['is in a broken file', 'config:\n  shop:zone: UTC\n x: [\n', 'syntax error at Pulumi.dev.yaml:3'],
  ['only seems to be edited', 'config:\n  shop:zone: Europe/Berlin\n', 'in the program, at __main__.py:5'],
])('a zone that %s is held back', async (_, config, reason) => {
  expect(await inDev(config, BOTH)).toMatchObject({
    entries: [],
    reasons: [expect.stringContaining(reason)],
  });
});

test('a value is held back unless all that it feeds is planned alike', async () => {
  for (const close of [undefined, { timeZone: 'Asia/Tokyo' }])
    expect(await inDev(CONFIG, { open: BERLIN, close })).toMatchObject({
      entries: [],
      reasons: [expect.stringMatching(/Pulumi.dev.yaml:2 may also set timeZone of \w+ in the stack dev/)],
    });
});

test("each stack's file is edited by itself, under stackConfigDir", async () => {
  const files = {
    'Pulumi.yaml': 'name: shop\nruntime: go\nstackConfigDir: stacks\n',
    'stacks/Pulumi.dev.yml': CONFIG,
    'stacks/Pulumi.prod.yaml': CONFIG,
    'stacks/Pulumi.unscanned.yaml': CONFIG,
  };
  const { entries } = await draft(files, { dev: STACK, prod: STACK }, BOTH);
  expect(entries).toMatchObject([
    { source: 'stacks/Pulumi.dev.yml', previews: { stacks: [{ source: 'dev.json' }] } },
    { source: 'stacks/Pulumi.prod.yaml', previews: { stacks: [{ source: 'prod.json' }] } },
  ]);
});

test("a default of the project is overridden in the stack's file", async () => {
  const project = 'name: shop\nruntime: go\nconfig:\n  zone:\n    type: string\n    default: UTC\n';
  const { edited } = await inDev('config:\n  aws:region: eu-west-1\n', BOTH, { 'Pulumi.yaml': project });
  expect(edited).toEqual({
    'Pulumi.dev.yaml': 'config:\n  aws:region: eu-west-1\n  shop:zone: Europe/Berlin\n',
  });
});

test('an export gets no edit, but the place of each', async () => {
  const files = { ...PYTHON, 'Pulumi.dev.yaml': CONFIG };
  const { groups, reasons } = await draft(files, { dev: STACK }, BOTH, { asExports: true });
  expect(reasons).toEqual([expect.stringContaining('as the target: pulumi:.')]);
  expect([...groups[0].byHand.values()]).toEqual(
    Array(2).fill({ position: { file: 'Pulumi.dev.yaml', line: 2 } }),
  );
});

test('the line that sets an argument tells a literal from a setting, and one setting from another', async () => {
  const config = 'config:\n  shop:zone: UTC\n  shop:clock: UTC\n';
  const program = (zone: string) => ({ '__main__.py': `\n\n\n\nSchedule(name,\n    time_zone=${zone},\n)` });
  expect((await inDev(config, BOTH, program('"UTC"'))).reasons).toEqual([
    expect.stringContaining('is written at __main__.py:6'),
  ]);
  expect((await inDev(config, BOTH, program('config.require("clock")'))).entries).toMatchObject([
    { steps: [{ line: 3 }] },
  ]);
});

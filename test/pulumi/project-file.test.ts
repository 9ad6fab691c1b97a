import { expect, test } from 'vitest';
import { apply, plan, rollback, scan } from '../../src/index.js';
import { exported, nightly, site } from './stacks.js';

const RULE = 'start-will-go-stale';
const ASKED = { rules: [RULE], allow: [RULE], writeConfig: true } as const;

test.each([
  [
    'no options',
    '# Ours\nname: shop   # short\n',
    '# Ours\nname: shop   # short\noptions:\n  refresh: always\n',
  ],
  ['no last newline', 'name: shop # short', 'name: shop # short\noptions:\n  refresh: always'],
  ['a mark and CRLF', '\uFEFFname: shop\r\n', '\uFEFFname: shop\r\noptions:\r\n  refresh: always\r\n'],
  [
    'a block of text last',
    'name: shop\ndescription: |\n  Ours\n',
    'name: shop\ndescription: |\n  Ours\noptions:\n  refresh: always\n',
  ],
  [
    'other options',
    'options:\n    x: 1 # one\nname: shop\n',
    'options:\n    x: 1 # one\n    refresh: always\nname: shop\n',
  ],
  [
    'another value',
    'name: shop\noptions:\n  refresh: "never" # slow\n',
    'name: shop\noptions:\n  refresh: always # slow\n',
  ],
  ['no value', 'name: shop\noptions:\n  refresh:\n', 'name: shop\noptions:\n  refresh: always\n'],
  ['empty options', 'options: # none\nname: shop\n', 'options: { "refresh": always } # none\nname: shop\n'],
  ['braces', 'name: shop\noptions: {}\n', 'name: shop\noptions: {"refresh": always}\n'],
  ['JSON', '{\n  "name": "shop"\n}\n', '{\n  "name": "shop",\n  "options": { "refresh": "always" }\n}\n'],
])('a project file with %s is edited, and rolled back to the byte', async (what, before, after) => {
  const file = what === 'JSON' ? 'Pulumi.json' : 'Pulumi.yaml';
  const { options, read } = await site({ 'dev.json': exported(), [file]: before });
  expect(await apply((await plan({ ...options, ...ASKED })).plan, options)).toMatchObject({ ok: true });
  expect(read(file)).toBe(after);
  expect((await scan(options)).findings).toMatchObject([{ rule: 'stale-start-time', severity: 'info' }]);
  expect(await rollback(options)).toMatchObject({ ok: true });
  expect(read(file)).toBe(before);
});

test('a rollback keeps what was added to the file since', async () => {
  const { options, read, write } = await site({ 'dev.json': exported(), 'Pulumi.yaml': 'name: shop\n' });
  await apply((await plan({ ...options, ...ASKED })).plan, options);
  write('Pulumi.yaml', `# New\n${read('Pulumi.yaml')}main: src/\n`);
  expect(await rollback(options)).toMatchObject({ ok: true });
  expect(read('Pulumi.yaml')).toBe('# New\nname: shop\nmain: src/\n');
});

test('options that an alias shares are left alone', async () => {
  const { options } = await site({
    'dev.json': exported(),
    'Pulumi.yaml': 'name: shop\noptions: &o\n  x: 1\nother: *o\n',
  });
  expect((await plan({ ...options, ...ASKED })).plan).toMatchObject({
    entries: [],
    heldBack: [{ flag: null }],
  });
});

test('the repair is proposed on request alone, and points into the program', async () => {
  const resource = nightly({
    outputs: { startTime: undefined },
    sourcePosition: 'project:///src/my%20app.ts#12,5',
  });
  const { cwd } = await site({ 'shop/dev.json': exported(resource), 'shop/Pulumi.yaml': 'name: shop\n' });
  const options = { cwd, targets: ['shop/dev.json'], offline: true };
  expect(await plan({ ...options, writeConfig: true })).toMatchObject({
    findings: [
      {
        rule: RULE,
        origin: { file: 'shop/src/my app.ts', line: 12 },
        command: expect.stringContaining(`--allow ${RULE} --write-config`),
      },
    ],
    plan: { entries: [], heldBack: [] },
  });
  expect((await plan({ ...options, allow: [RULE] })).plan.heldBack).toMatchObject([
    { flag: '--write-config' },
  ]);
});

test("another project's file says nothing about a stack", async () => {
  const { options } = await site({
    'dev.json': exported(),
    'Pulumi.yaml': 'name: other\noptions:\n  refresh: always\n',
  });
  expect((await scan(options)).findings).toMatchObject([{ rule: 'stale-start-time', severity: 'error' }]);
});

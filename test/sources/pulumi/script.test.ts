import { describe, expect, test } from 'vitest';
import { ScriptFile } from '../../../src/sources/pulumi/script/file.js';
import { CLOSE, draft, OPEN, resource, schedule } from './project.js';

const HEAD = 'import * as aws from "@pulumi/aws";\nimport * as pulumi from "@pulumi/pulumi";\n';
const NEW = 'new aws.autoscaling.Schedule';
const LATER = '0 14 * * MON-FRI';
const BERLIN = { timeZone: 'Europe/Berlin' };
const open = (inputs = {}, at = 'index.ts#3,1') => schedule('open', { recurrence: OPEN, ...inputs }, at);
const close = (inputs = {}) => schedule('close', { recurrence: CLOSE, ...inputs }, 'index.ts#3,1');
const BOTH = `[{ name: "open", cron: "${OPEN}" }, { name: "close", cron: "${CLOSE}" }]`;

describe('an expression is edited', () => {
  test.each([
    ['in the arguments', `${NEW}("open", { recurrence: "${OPEN}" });`],
    ['in a template', `${NEW}("open", { recurrence: \`${OPEN}\` });`],
    ['in a const', `const recurrence: string = '${OPEN}';\n${NEW}("open", { recurrence });`],
    ['in an object', `const at = { up: "${OPEN}" } as const;\n${NEW}("open", { recurrence: at.up });`],
    ['in a spread', `const base = { recurrence: "${OPEN}" };\n${NEW}("open", { ...base });`],
    ['in a loop', `for (const s of ${BOTH}) ${NEW}(s.name, { recurrence: s.cron });`],
    ['in a map', `export const all = ${BOTH}.map(({ name, cron }) => ${NEW}(name, { recurrence: cron }));`],
    [
      'in entries',
      `const all = { close: "${CLOSE}", open: "${OPEN}" };\nObject.entries(all).forEach(([name, recurrence]) => { ${NEW}(\`\${name}\`, { recurrence }); });`,
    ],
    [
      "in a function's argument",
      `make("open", "${OPEN}");\nfunction make(name: string, recurrence: string) { return ${NEW}(name, { recurrence }); }`,
    ],
    [
      "in a component's argument",
      `class Hours extends pulumi.ComponentResource {\n constructor(name: string, args: { up: string }) { super("x:y:Hours", name); ${NEW}(name + "en", { recurrence: args.up }, { parent: this }); } }\nnew Hours("op", { up: "${OPEN}" });`,
    ],
    ['in an exported function', `export = async () => { ${NEW}("open", { recurrence: "${OPEN}" }); };`],
    ['in a later assignment', `const args: A = {};\nargs.recurrence = "${OPEN}";\n${NEW}("open", args);`],
    [
      'after an old-style import',
      `import a = require("@pulumi/aws");\nnew a.autoscaling.Schedule("open", { recurrence: "${OPEN}" });`,
    ],
    ['in a callback', `x.id.apply((id) => ${NEW}("open", { recurrence: "${OPEN}" }));`],
    [
      'under a computed name',
      `${NEW}(nameOf(1), { recurrence: "${OPEN}" });\n${NEW}(nameOf(2), { recurrence: "${CLOSE}" });`,
    ],
    [
      "in its stack's branch",
      `${NEW}("open", { recurrence: pulumi.getStack() === "dev" ? "${OPEN}" : "${OPEN}" });`,
    ],
    [
      'and not its lookalike of another type',
      `${NEW}("open", { recurrence: "${OPEN}" });\nnew aws.scheduler.Schedule("open", { recurrence: "${OPEN}" });`,
    ],
    [
      'beside a recursion',
      `const f = (n) => f(n) + f(n);\n${NEW}("open", { recurrence: "${OPEN}" });\nf(1);`,
    ],
  ])('%s', async (_, body) => {
    const { edited } = await draft(
      { 'index.ts': HEAD + body },
      { dev: [open()] },
      { open: { schedule: LATER } },
    );
    expect(edited).toEqual({ 'index.ts': HEAD + body.replace(OPEN, LATER) });
  });

  test.each([
    ['hours.ts', `export const hours = { up: "${OPEN}" };`, 'import { hours } from "./hours.js";'],
    ['hours.js', `module.exports = { up: "${OPEN}" };`, 'const hours = require("./hours");'],
    ['hours.json', `{ "up": "${OPEN}" }`, 'import hours from "./hours.json";'],
  ])('in the imported %s', async (file, text, line) => {
    const files = { 'index.ts': `${HEAD}${line}\n${NEW}("open", { recurrence: hours.up });`, [file]: text };
    const { edited } = await draft(files, { dev: [open()] }, { open: { schedule: LATER } });
    expect(edited).toEqual({ [file]: text.replace(OPEN, LATER) });
  });
});

test.each([
  ['one line', `{ recurrence: 'CRON', minSize: 1 }`, `{ recurrence: 'CRON', timeZone: 'ZONE', minSize: 1 }`],
  [
    'lines',
    `{\n  recurrence: "CRON", // early\n  minSize: 1,\n}`,
    `{\n  recurrence: "CRON", // early\n  timeZone: "ZONE",\n  minSize: 1,\n}`,
  ],
  [
    'tabs, CRLF and no last comma',
    `{\r\n\t"recurrence": "CRON" // early\r\n}`,
    `{\r\n\t"recurrence": "CRON", // early\r\n\t"timeZone": "ZONE"\r\n}`,
  ],
])('a zone is added after the expression, in a file with a mark and %s', async (_, before, after) => {
  const program = (args) =>
    `\uFEFF${HEAD}${NEW}("open", ${args.replace('CRON', OPEN).replace('ZONE', 'Europe/Berlin')}); // é`;
  const { edited } = await draft({ 'index.ts': program(before) }, { dev: [open()] }, { open: BERLIN });
  expect(edited).toEqual({ 'index.ts': program(after) });
});

test.each([
  ['{ endTime: END, minSize: 1 }', '{ minSize: 1 }'],
  ['{\n  minSize: 1,\n  endTime: END,\n}', '{\n  minSize: 1,\n}'],
  ['{\n  minSize: 1, // a\n  endTime: END,\n  // b\n}', '{\n  minSize: 1, // a\n  // b\n}'],
])('a property is removed from %j', async (before, after) => {
  const endTime = '2040-01-01T00:00:00Z';
  const program = (args) => `${HEAD}${NEW}("open", ${args.replace('END', `"${endTime}"`)});`;
  const { edited } = await draft(
    { 'index.ts': program(before) },
    { dev: [open({ endTime })] },
    { open: { endTime: null } },
  );
  expect(edited).toEqual({ 'index.ts': program(after) });
});

test("a target's nested sizes are edited and added", async () => {
  const type = 'aws:appautoscaling/scheduledAction:ScheduledAction';
  const names = {
    name: 'up',
    serviceNamespace: 'ecs',
    resourceId: 'service/a/b',
    scalableDimension: 'ecs:service:DesiredCount',
  };
  const up = resource(type, 'up', {
    ...names,
    schedule: 'rate(1 day)',
    scalableTargetAction: { minCapacity: 1 },
  });
  const program = (sizes) =>
    `import { ScheduledAction as A } from '@pulumi/aws/appautoscaling';\nnew A('up', { scalableTargetAction: { ${sizes} } });`;
  const { edited } = await draft(
    { 'index.ts': program('minCapacity: 1') },
    { dev: [up] },
    { up: { minSize: 2, maxSize: 5 } },
  );
  expect(edited).toEqual({ 'index.ts': program('minCapacity: 2, maxCapacity: 5') });
});

describe('the configuration that a program reads', () => {
  const program = (zone) => `${HEAD}const c = new pulumi.Config();
for (const [name, s] of Object.entries(c.requireObject<Record<string, S>>("hours")))
  ${NEW}(name, { recurrence: s.cron, timeZone: ${zone}, minSize: s.size, desiredCapacity: s.size });`;
  const config = `config:\n  shop:a: UTC\n  shop:zone: UTC\n  other:a: UTC\n  shop:b:\n    secure: v1:x\n  shop:hours:\n    open: { cron: "${OPEN}", size: 4 }\n`;
  const stack = { dev: [open({ timeZone: 'UTC', minSize: 4, desiredCapacity: 4 })] };
  const run = (zone, values) =>
    draft({ 'index.ts': program(zone), 'Pulumi.dev.yaml': config, 'Pulumi.prod.yaml': '' }, stack, {
      open: values,
    });

  test.each([
    ['c.require("a")', 'shop:a: UTC', 'shop:a: Europe/Berlin'],
    ['new pulumi.Config("other").get("a")', 'other:a: UTC', 'other:a: Europe/Berlin'],
    ['s.zone ?? c.require("zone")', 'shop:zone: UTC', 'shop:zone: Europe/Berlin'],
    ['c.get("tz") ?? "UTC"', '4 }\n', '4 }\n  shop:tz: Europe/Berlin\n'],
    ['s.zone ?? "UTC"', ', size', ', zone: "Europe/Berlin", size'],
  ])('is edited where %s points', async (zone, before, after) => {
    expect((await run(zone, BERLIN)).edited).toEqual({ 'Pulumi.dev.yaml': config.replace(before, after) });
  });

  test('is not edited where it is a secret', async () => {
    expect((await run('c.require("b")', BERLIN)).reasons).toEqual([
      expect.stringContaining('a secret, at Pulumi.dev.yaml:5'),
    ]);
  });

  test('changes two sizes together or not at all', async () => {
    expect((await run('"UTC"', { minSize: 2 })).reasons).toEqual([
      expect.stringContaining('also sets desiredCapacity of open'),
    ]);
    expect((await run('"UTC"', { minSize: 2, desiredCapacity: 2 })).entries).toMatchObject([
      { steps: [{ before: '4', after: '2' }] },
    ]);
  });
});

describe("a program's literal", () => {
  const files = {
    'index.ts': `${HEAD}for (const s of ${BOTH})\n  ${NEW}(s.name, { recurrence: s.cron, timeZone: "UTC" });`,
  };
  const stack = [open({ timeZone: 'UTC' }), close({ timeZone: 'UTC' })];
  const all = { open: BERLIN, close: BERLIN };

  test('is one step for all stacks, each of which is previewed', async () => {
    const { entries } = await draft(files, { dev: stack, prod: stack, empty: [] }, all);
    expect(entries).toMatchObject([{ steps: [{ line: 4 }] }]);
    expect(entries[0].previews.stacks.map(({ source }) => source)).toEqual([
      'dev.json',
      'empty.json',
      'prod.json',
    ]);
    expect(entries[0].previews.wanted).toHaveLength(4);
  });

  test('waits for a stack that was not scanned, or is not planned alike', async () => {
    expect((await draft({ ...files, 'Pulumi.prod.yaml': '' }, { dev: stack }, all)).reasons).toEqual([
      expect.stringMatching(/index.ts:4\. .* the stack prod.* --all-stacks/),
    ]);
    expect(
      (await draft(files, { dev: stack, prod: stack }, { 'dev/open': BERLIN, 'dev/close': BERLIN })).reasons,
    ).toEqual([expect.stringContaining('in the stack prod, which is not planned alike')]);
  });

  test('needs no step once it has the new value', async () => {
    const { groups } = await draft(
      { 'index.ts': files['index.ts'].replace('UTC', 'Europe/Berlin') },
      { dev: stack },
      all,
    );
    expect(groups).toMatchObject([{ steps: [] }]);
  });
});

const PLAIN = `${HEAD}${NEW}("open", { recurrence: "${OPEN}" });\n`;
const VIA = (path) => `${HEAD}import { at } from "${path}";\n${NEW}("open", { recurrence: at });`;
test.each([
  [
    'computed',
    { 'index.ts': `${HEAD}${NEW}("open", { recurrence: cronOf(13) });` },
    'is computed at index.ts:3',
  ],
  [
    'put together',
    { 'index.ts': `${HEAD}${NEW}("open", { recurrence: \`0 \${13} * * MON-FRI\` });` },
    'is computed at index.ts:3',
  ],
  [
    'changed since the update',
    { 'index.ts': PLAIN.replace('13', '9') },
    'no longer has the deployed value at index.ts:3',
  ],
  ['of a resource that is gone', { 'index.ts': PLAIN.replace('"open"', '"other"') }, 'was not found'],
  ['in a broken file', { 'index.ts': `${PLAIN}const = ;` }, 'syntax error at index.ts:4'],
  ['compiled', { 'index.ts': PLAIN, 'index.js': PLAIN }, 'Pulumi runs the generated index.js'],
  [
    'compiled into main',
    { 'package.json': '{"main": "out/a.js"}', 'tsconfig.json': '{"outDir": "./out"}', 'out/a.js': PLAIN },
    'out/a.js is generated',
  ],
  [
    'installed',
    { 'index.ts': VIA('./node_modules/x'), 'node_modules/x/index.js': `exports.at = "${OPEN}";` },
    "not one of the project's own files",
  ],
])('an expression that is %s is held back', async (_, files, reason) => {
  expect(await draft(files, { dev: [open()] }, { open: { schedule: LATER } })).toMatchObject({
    entries: [],
    reasons: [expect.stringContaining(reason)],
  });
});

test('a path outlasts unrelated edits', async () => {
  const loop = `const all = ${BOTH};\nfor (const s of all) ${NEW}(s.name, { recurrence: s.cron });\n`;
  const { entries } = await draft(
    { 'index.ts': HEAD + loop },
    { dev: [open()] },
    { open: { schedule: LATER } },
  );
  const since = `${HEAD}// New\n${NEW}("x", { recurrence: "${OPEN}" });\n${loop.replace('[', `[{ name: "y", cron: "${OPEN}" }, `)}`;
  expect(ScriptFile.of(since, 'index.ts').withValues(entries[0].steps).text).toBe(
    since.replace(`"open", cron: "${OPEN}`, `"open", cron: "${LATER}`),
  );
});

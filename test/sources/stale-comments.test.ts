import { describe, expect, test } from 'vitest';
import { linesOf, withCommentNotes } from '../../src/sources/stale-comments.js';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { planValues, setValues } from './editing.js';
import { draft, OPEN, schedule as deployed } from './pulumi/project.js';

describe('a comment that tells a time or a zone', () => {
  test.each([
    ['main.tf', 'a = 1 # 18:00\n// at 6pm\n/* one\n  Europe/Berlin */\n# owner: ops, see and/or', [1, 2, 4]],
    ['main.tf', 'a = "cron(0 18 ? * MON#2 *) UTC"\nb = "${f("#")} UTC"\nc = "*/5 /* 18:00 */"', []],
    ['a.yaml', "a: 0 18 ? * MON#2 UTC\nb: 'x # UTC'\nc: it's */5 # midnight\nd: s3://b/UTC", [3]],
    ['index.ts', "a('// UTC', `# 18:00`); this.#UTC;\nb(); // Tokyo time\n/** JST */", [2, 3]],
    ['a.json', '{ "a": "# UTC" }', []],
  ])('is found in %s: %j', (file, text, lines) => {
    expect(linesOf(file, text).flatMap(({ isTimed }, index) => (isTimed ? index + 1 : []))).toEqual(lines);
  });

  const notesOf = async (files, values) => {
    const { plan } = await planValues(tree(files), values);
    return plan.entries.flatMap(({ steps }) => steps.flatMap(({ notes }) => notes));
  };
  const placesOf = async (files, values) => (await notesOf(files, values)).join().match(/\S+:\d+/g) ?? [];
  const CRON = 'recurrence = "0 18 * * *"';

  test('gets a note that does not quote it', async () => {
    const files = { 'main.tf': schedule(`${CRON} # 18:00 UTC, hunter2`) };
    expect(await notesOf(files, { schedule: '0 3 * * *' })).toEqual([
      'The comment at main.tf:2 tells a time or a zone, and the edit leaves it as it is. Check that it still holds.',
    ]);
  });

  test.each([
    ['above the line', schedule(`# 18:00\n# daily\n${CRON}`), { schedule: '0 3 * * *' }, ['main.tf:2']],
    ['above the block', `# 18:00\n${schedule(`  ${CRON}`)}`, { schedule: '0 3 * * *' }, ['main.tf:1']],
    ['above a new zone', schedule(`${CRON} # 18:00 UTC`), { timeZone: 'CET' }, ['main.tf:2']],
    [
      'on a local',
      `locals {\n  a = 1 # UTC\n  zone = "UTC" # UTC\n}\n${schedule('time_zone = local.zone')}`,
      { timeZone: 'CET' },
      ['main.tf:3'],
    ],
    ['on a size', schedule(`max_size = 0 # 18:00\n${CRON}`), { maxSize: 1, schedule: '0 3 * * *' }, []],
    ['where only a size changes', schedule(`${CRON} # 18:00\nmax_size = 0`), { maxSize: 1 }, []],
  ])('%s', async (_, text, values, places) => {
    expect(await placesOf({ 'main.tf': text }, values)).toEqual(places);
  });
});

test.each([
  ['  recurrence = "@daily"\n@\n  depends_on = [a.b]'],
  ['  count = 1\n@\n  tags = {}'],
  ['@\n  depends_on = [a.b]'],
])('a new zone goes to the @ of %j', async (body) => {
  const file = (line) => ({ 'main.tf': schedule(body.replace(/^@$/m, line)) });
  const { 'main.tf': edited } = await setValues(tree(file('')), { timeZone: 'CET' });
  expect(edited.replace(/ +=/g, ' =')).toBe(file('  time_zone = "CET"\n')['main.tf']);
});

test.each([
  [
    'Pulumi.dev.yaml',
    `config:\n  # opens at 8am Eastern\n  shop:cron: ${OPEN}\n  shop:other: 1 # UTC\n`,
    'python',
  ],
  [
    'index.ts',
    `import * as aws from "@pulumi/aws";\n// 13:00 UTC\nnew aws.autoscaling.Schedule("open", {\n  recurrence: "${OPEN}",\n  minSize: 1, // UTC\n});\n`,
    'nodejs',
  ],
])("a comment in Pulumi's %s gets a note", async (file, text, runtime) => {
  const files = { 'Pulumi.yaml': `name: shop\nruntime: ${runtime}\n`, [file]: text };
  const stack = [
    deployed('open', { recurrence: OPEN }, runtime === 'python' ? '__main__.py#5' : 'index.ts#3,1'),
  ];
  const { groups } = await draft(files, { dev: stack }, { open: { schedule: '0 14 * * MON-FRI' } });
  expect(await withCommentNotes(groups, tree(files))).toMatchObject([
    { steps: [{ notes: [expect.stringContaining(`The comment at ${file}:2 `)] }] },
  ]);
});

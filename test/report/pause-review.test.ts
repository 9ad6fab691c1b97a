import { expect, test } from 'vitest';
import { renderPlanMarkdown } from '../../src/index.js';
import { effectText } from '../../src/report/effects.js';
import { renderHtml } from '../../src/report/html/index.js';
import { waitingLines } from '../../src/report/migration.js';
import { estate, schedule } from '../migrate/estate.js';
import { cli } from '../support/cli.js';

const GROUP = [schedule('up', '0 8 * * *', 6), schedule('down', '0 20 * * *', 2)];
const FREEZE = { from: '2031-01-29T00:00:00Z', until: '2031-02-01T00:00:00Z' };
const FREEZE_WORDS =
  'A pause is to skip 3 runs from Wed 29 Jan 2031 at 20:00 to Fri 31 Jan 2031 at 20:00. It runs again on Sat 01 Feb 2031 at 20:00.';
const select = { name: 'down' };

async function wordsFor(...steps) {
  const { effects } = await (await estate(GROUP)).planFor(steps, { allow: ['zero-capacity'] });
  return effectText(effects[0]);
}

test('a freeze ahead has an end, and a cost that does not come again', async () => {
  // 4 more instances for 12 hours on each of 3 nights.
  expect(await wordsFor({ select, pause: FREEZE })).toBe(
    `${FREEZE_WORDS} Capacity-hours at the minimum: 0 in these days, and +144 in all within the next year. Times are in UTC.`,
  );
});

test('a lasting change does not make the freeze beside it read as lasting', async () => {
  const words = await wordsFor({ select, set: { maxSize: 5 } }, { select, pause: FREEZE });
  expect(words).toContain(`The change is for good. ${FREEZE_WORDS}`);
  expect(words).not.toContain('disappears');
});

test('a pause that outlasts the listed days says where it ends', async () => {
  expect(await wordsFor({ select, pause: { until: FREEZE.until } })).toContain(
    'The last run that differs is on Fri 31 Jan 2031 at 20:00.',
  );
});

test('the text and the Markdown name every holiday', async () => {
  const { aws, cwd, saved, planFor } = await estate(GROUP);
  const file = saved([
    { select, pause: { dates: ['2031-03-26', '2031-10-31', '2031-12-25', '2031-12-26'] } },
  ]);
  const { stdout } = await cli(['migrate', file, '--dry-run'], { cwd, env: aws.env() });
  for (const review of [stdout.replace(/\s+/g, ' '), renderPlanMarkdown(await planFor(file))]) {
    expect(review).toContain(
      '3 pauses are to skip the run on Wed 26 Mar 2031 at 20:00, the run on Fri 31 Oct 2031 at 20:00 and ' +
        '2 runs from Thu 25 Dec 2031 at 20:00 to Fri 26 Dec 2031 at 20:00. ' +
        'It runs between them, and again from Sat 27 Dec 2031 at 20:00.',
    );
    expect(review).toContain('2 later pauses each need a run of their own.');
  }
});

test('pauses past the twentieth are summed up', async () => {
  const dates = Array.from({ length: 23 }, (_, week) => new Date(Date.UTC(2031, 1, 1 + 7 * week)));
  expect(await wordsFor({ select, pause: { dates } })).toContain(
    'the run on Sat 14 Jun 2031 at 20:00 and 3 more runs up to Sat 05 Jul 2031.',
  );
});

test('the earliest deadline comes first, and the page is named after the migration', async () => {
  const { saved, planFor } = await estate([...GROUP, schedule('early', '0 3 * * *', 2, { group: 'zoo' })]);
  const result = await planFor(
    saved([{ select: { name: ['down', 'early'] }, pause: FREEZE }], 'freeze.yaml'),
    { timeline: true },
  );
  const lines = waitingLines({
    ...result,
    waiting: result.waiting.toSorted((a, b) => a.address.localeCompare(b.address)),
  });
  expect(lines.slice(1).map((line) => /and (\S+), to skip/.exec(line)[1])).toEqual([
    '2031-01-29T03:00:00Z',
    '2031-01-29T20:00:00Z',
  ]);
  expect(renderHtml({ ...result, result, title: 'schedfix migrate' })).toMatch(
    /<title>schedfix migrate freeze.yaml<[^]*<h1>schedfix migrate freeze.yaml</,
  );
});

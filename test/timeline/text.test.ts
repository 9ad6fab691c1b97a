import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import stringWidth from 'string-width';
import { expect, it } from 'vitest';
import { renderTimeline } from '../../src/report/text/timeline.js';
import { groupSchedule, NOW, targetAction, timelineOf } from './builders.js';

function render(subjects, { zone = 'UTC', days = 7, color = false, now = NOW } = {}) {
  return renderTimeline(timelineOf(subjects, { now, days, zone }), {
    colors: picocolors.createColors(color),
  });
}

const lostWindow = targetAction({
  stored: { timeZone: 'Asia/Jakarta', startTime: '2027-01-06T00:00:00Z', endTime: '2027-01-09T00:00:00Z' },
  live: { startTime: null, endTime: null },
});

it('draws a lost window', () => {
  expect(render([lostWindow])).toMatchInlineSnapshot(`
    "Runs in the 7 days from 2027-01-04 00:00 UTC
    o runs   X should not run

    service/shop/web
    ecs:service:DesiredCount, 123456789012, us-east-1

      morning
        action.morning in prod.tfstate
        intended  At 08:00 every day (Asia/Jakarta), from 2027-01-06 00:00 UTC,
                  until 2027-01-09 00:00 UTC; sets min 2, max 8
        live      At 08:00 every day (Asia/Jakarta); sets min 2, max 8
        UTC       |04 Jan |05 Jan |06 Jan |07 Jan |08 Jan |09 Jan |10 Jan
        intended  ................o.......o.......o.......................
        live      X.......X.......o.......o.......o.......X.......X.......
        2 runs should not happen: past the end that AWS has lost.
        2 runs should not happen: before the start that AWS has lost.
          Asia/Jakarta         UTC
        X Mon 04 Jan 08:00     Mon 04 Jan 01:00     before lost start
        X Tue 05 Jan 08:00     Tue 05 Jan 01:00     before lost start
        o Wed 06 Jan 08:00     Wed 06 Jan 01:00
        o Thu 07 Jan 08:00     Thu 07 Jan 01:00
        o Fri 08 Jan 08:00     Fri 08 Jan 01:00
        X Sat 09 Jan 08:00     Sat 09 Jan 01:00     past lost end
        X Sun 10 Jan 08:00     Sun 10 Jan 01:00     past lost end

    1 action. 4 runs should not happen.
    "
  `);
});

it('says the same in colour', () => {
  const coloured = render([lostWindow], { color: true });
  expect(coloured).toContain('\u001b[31mX');
  expect(stripVTControlCharacters(coloured)).toBe(render([lostWindow]));
});

it.each([
  [
    { stored: { timeZone: 'Asia/Kolkata' }, live: { timeZone: null } },
    '7 runs will be 5 hours 30 minutes late',
  ],
  [{ stored: { timeZone: 'America/New_York' }, live: { timeZone: null } }, '7 runs will be 5 hours early'],
  [{ live: 'unknown' }, 'Not compared with AWS'],
  [{ live: 'missing' }, 'AWS has no such action'],
  [{ suspended: true }, '7 runs will be skipped: scheduled scaling is suspended'],
  [{ stored: { schedule: '@daily' } }, 'Its runs cannot be listed.'],
  [{ stored: { schedule: '0 0 1 6 *' } }, 'No run in this period.'],
  [{ stored: { schedule: '0 * * * *' } }, '161 more runs not listed.'],
])('explains %j', (sketch, words) => {
  expect(render([groupSchedule(sketch)])).toContain(words);
});

it('tells apart the runs that a lost zone shifts before and after a clock change', () => {
  const lostZone = groupSchedule({ stored: { timeZone: 'America/New_York' }, live: { timeZone: null } });
  expect(render([lostZone], { now: '2027-02-24T12:00:00Z', days: 30 })).toContain(
    '17 runs will be 5 hours early, and 13 runs will be 4 hours early',
  );
});

it('shows every time in the chosen zone', () => {
  const text = render([lostWindow], { zone: 'America/New_York' });
  expect(text).toContain('Runs in the 7 days from 2027-01-03 19:00 America/New_York');
  expect(text).toContain('    local      |04 Jan |05 Jan');
  expect(text).toContain(
    'Asia/Jakarta         America/New_York\n    X Mon 04 Jan 08:00     Sun 03 Jan 20:00',
  );
  expect(text).not.toContain('UTC');
});

it('calls a computed size unknown, and not unset', () => {
  const declared = { schedule: { value: 'cron(0 8 * * ? *)' }, maxSize: { value: 6 } };
  const omitted = { timeZone: 'omitted', startTime: 'omitted', endTime: 'omitted' };
  const action = {
    ...targetAction({ live: 'unknown', declared: { ...declared, ...omitted } }),
    stored: null,
  };
  expect(render([action])).toContain('sets min unknown, max 6');
});

it('is not flooded by a schedule that fires every minute', () => {
  const text = render([groupSchedule({ stored: { schedule: '* * * * *' } })]);
  expect(text).toContain('A sample of 10,080 runs.');
  expect(text).toContain(`live      ${'o'.repeat(56)}\n`);
  expect(text.split('\n').length).toBeLessThan(30);
});

it.each([1, 7, 30, 365])('keeps hostile and wide names as text within 80 columns over %i days', (days) => {
  const name = `\u001b[2J\u202e\n${'夜間'.repeat(50)}${'x'.repeat(200)}`;
  const stored = { timeZone: 'America/Argentina/Buenos_Aires', endTime: '2027-01-04T12:00:00Z' };
  const text = render(
    [groupSchedule({ name, parentName: name, stored, live: { endTime: null }, suspended: true })],
    {
      days,
      now: '2027-01-04T01:23:45Z',
      zone: 'America/North_Dakota/New_Salem',
    },
  );
  expect(text).toContain('\\u001b[2J\\u202e\\u000a');
  expect(text).not.toContain('\u001b');
  expect(Math.max(...text.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(80);
});

it('says when there is nothing to draw', () => {
  expect(render([])).toBe('No scheduled actions were found.\n');
});

import { describe, expect, it } from 'vitest';
import { DAY, HOUR } from '../../src/model/instant.js';
import { crowdsOfRuns } from '../../src/report/html/chart/crowds.js';
import { drawChart } from '../../src/report/html/chart/draw.js';
import { clockMarks, dayAfter, ticks, timeText } from '../../src/report/html/chart/time.js';
import { timesAt } from '../../src/schedule/zone.js';

const at = Date.parse;
const NEW_YORK = 'America/New_York';

describe('the axis', () => {
  const labels = (from, until, zone, step) =>
    ticks({ from: at(from), until: at(until), zone, width: 800 }, step).map((time) =>
      timeText(time, zone).slice(4),
    );

  it.each([
    [
      'a skipped hour',
      '2027-03-14T06:00Z',
      '2027-03-14T08:30Z',
      NEW_YORK,
      HOUR,
      ['14 Mar 01:00', '14 Mar 03:00', '14 Mar 04:00'],
    ],
    [
      'a repeated hour',
      '2027-11-07T05:00Z',
      '2027-11-07T07:30Z',
      NEW_YORK,
      HOUR,
      ['07 Nov 01:00', '07 Nov 01:00', '07 Nov 02:00'],
    ],
    [
      'a short day',
      '2027-03-13T12:00Z',
      '2027-03-15T12:00Z',
      NEW_YORK,
      DAY,
      ['14 Mar 00:00', '15 Mar 00:00'],
    ],
    [
      'an odd offset',
      '2027-03-14T00:00Z',
      '2027-03-14T02:00Z',
      'Asia/Kathmandu',
      HOUR,
      ['14 Mar 06:00', '14 Mar 07:00'],
    ],
    [
      'weeks, on Mondays',
      '2027-03-03T00:00Z',
      '2027-03-17T00:00Z',
      'UTC',
      7 * DAY,
      ['08 Mar 00:00', '15 Mar 00:00'],
    ],
  ])("follows the zone's clock over %s", (_, from, until, zone, step, expected) => {
    expect(labels(from, until, zone, step)).toEqual(expected);
  });

  it('knows that a local time can be skipped or repeated', () => {
    expect(timesAt(at('2027-03-14T02:30Z'), NEW_YORK)).toEqual([]);
    expect(timesAt(at('2027-11-07T01:30Z'), NEW_YORK)).toEqual([
      at('2027-11-07T05:30Z'),
      at('2027-11-07T06:30Z'),
    ]);
    expect(dayAfter(at('2027-03-13T14:00Z'), 1, NEW_YORK)).toBe(at('2027-03-14T13:00Z'));
  });

  it('finds each clock change to the minute', () => {
    const year = { from: at('2027-01-01T00:07:13Z'), until: at('2028-01-01T00:00Z') };
    expect(clockMarks(year, 'UTC')).toEqual([]);
    expect(clockMarks(year, 'Australia/Lord_Howe')).toEqual([
      {
        at: at('2027-04-03T15:00Z'),
        text: 'Australia/Lord_Howe: clocks go back from 02:00 to 01:30 on Sun 04 Apr',
      },
      {
        at: at('2027-10-02T15:30Z'),
        text: 'Australia/Lord_Howe: clocks go forward from 02:00 to 02:30 on Sun 03 Oct',
      },
    ]);
  });
});

it('leaves a gap for one skipped day among a year of daily runs', () => {
  const shares = Array.from({ length: 366 }, (_, day) => day / 366).toSpliced(100, 1);
  expect(crowdsOfRuns(shares, 800).map(({ amount }) => amount)).toEqual([100, 265]);
});

describe("a size's row", () => {
  const period = { from: 0, until: 4 * DAY };
  const draw = (levels) =>
    drawChart(
      { ...period, fields: ['minSize'], series: [{ name: 'Live', levels }], lanes: [], zones: [] },
      { ...period, zone: 'UTC', width: 800 },
    ).html;
  const level = (time, minSize, uncertain = []) => ({ at: time, minSize, uncertain });
  const lineOf = (html) => /class="line series-0" d="([^"]*)"/.exec(html)[1];

  it('numbers each level, and draws no line where the size is not known', () => {
    const html = draw([level(0, 4), level(DAY, null), level(2 * DAY, 0), level(3 * DAY, 2, ['minSize'])]);
    const labels = [...html.matchAll(/class="level[^>]*>([^<]*)/g)].map(([, text]) => text);
    expect(labels).toEqual(['4', 'not known', '0', '2?']);
    expect(lineOf(html)).toBe('M0 18V18H500M1000 64V64H1500V41H2000');
  });

  it('draws crowded steps as their range, and a pause among them as itself', () => {
    const step = (4 * DAY) / 732;
    const levels = Array.from({ length: 732 }, (_, index) =>
      level(index * step, index % 2 === 0 || (index > 300 && index < 360) ? 6 : 2),
    );
    const labels = [...draw(levels).matchAll(/class="level[^>]*>([^<]*)/g)].map(([, text]) => text);
    expect(labels).toEqual(['2 to 6', '6', '2 to 6']);
  });

  it('keeps a dip that is narrower than a pixel', () => {
    expect(lineOf(draw([level(0, 4), level(DAY, 0), level(DAY + 1000, 4)]))).toBe('M0 18V18H500V64V18H2000');
  });
});

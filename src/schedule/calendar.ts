import { createRequire } from 'node:module';
import { memo } from '../model/collections.js';
import type { Cron, DayRule } from '../model/expression.js';
import { DAY } from '../model/instant.js';

type CronParser = typeof import('cron-parser');

interface Month {
  /** Midnight on the first, in milliseconds. */
  readonly start: number;
  readonly length: number;
  readonly firstWeekday: number;
}

const require = createRequire(import.meta.url);
const picked = memo<readonly number[]>(10_000);

/** The days from `first` to `last`, counted from the epoch on the local calendar, on which a cron runs. */
export function* cronDays(cron: Cron, first: number, last: number): Generator<number> {
  const cursor = new Date(first * DAY);
  cursor.setUTCDate(1);
  while (cursor.getTime() <= last * DAY) {
    const start = cursor.getTime();
    const firstWeekday = cursor.getUTCDay();
    const year = cursor.getUTCFullYear();
    const month = cursor.getUTCMonth() + 1;
    cursor.setUTCMonth(month);
    if (!cron.months.includes(month) || (cron.years && !cron.years.includes(year))) continue;

    for (const date of datesIn(
      { start, firstWeekday, length: (cursor.getTime() - start) / DAY },
      cron.days,
    )) {
      const day = start / DAY + date - 1;
      if (day >= first && day <= last) yield day;
    }
  }
}

/** Months come in only 28 shapes, so that cron-parser is asked a bounded number of times for each rule. */
function datesIn(month: Month, rule: DayRule): readonly number[] {
  if (rule.type === 'nearest-workday')
    return nearestWorkday(month, rule.date === 'last' ? month.length : rule.date);
  const fields = dayFields(rule);
  return picked(`${month.length} ${month.firstWeekday} ${fields}`, () => {
    const dates = Array.from({ length: month.length }, (_, index) => index + 1);
    if (fields === '* * *') return dates;
    // Loaded here because it brings luxon, which costs more than a small scan.
    const { CronExpressionParser } = require('cron-parser') as CronParser;
    const midnights = CronExpressionParser.parse(`0 * ${fields}`, { tz: 'UTC' });
    return dates.filter((date) => midnights.includesDate(new Date(month.start + (date - 1) * DAY)));
  });
}

/** The day, month and weekday fields as cron-parser reads them. */
function dayFields(rule: Exclude<DayRule, { type: 'nearest-workday' }>): string {
  switch (rule.type) {
    case 'listed':
      return `${rule.dates?.join(',') ?? '*'} * ${rule.weekdays?.join(',') ?? '*'}`;
    case 'last-date':
      return 'L * *';
    case 'nth-weekday':
      return `* * ${rule.weekday}${rule.nth === 'last' ? 'L' : `#${rule.nth}`}`;
  }
}

/** cron-parser has no `W`. */
function nearestWorkday({ length, firstWeekday }: Month, date: number): number[] {
  if (date > length) return [];
  const weekday = (firstWeekday + date - 1) % 7;
  if (weekday === 6) return [date === 1 ? 3 : date - 1];
  if (weekday === 0) return [date === length ? date - 2 : date + 1];
  return [date];
}

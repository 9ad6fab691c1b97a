import type { Cron } from '../../model/expression.js';
import {
  cronFields,
  DATES,
  HOURS,
  MINUTES,
  MONTHS,
  nameWeekdays,
  parseField,
  Rejection,
  WEEKDAY_NAMES,
  type FieldSpec,
} from '../cron-field.js';
import type { Dialect, MixUp } from '../kind.js';

const WEEKDAYS: FieldSpec = { label: 'weekday', min: 0, max: 7, cycle: 7, names: WEEKDAY_NAMES };

/** EC2 Auto Scaling's recurrence: the five fields of Unix cron, with Sunday as 0 or 7. */
export const dialect: Dialect = {
  service: 'EC2 Auto Scaling',
  settlesClockChanges: false,
  maxLength: 255,
  sunday: 0,
  parse,
  findMixUp,
};

function parse(text: string): Cron {
  if (/^(?:cron|rate|at)\s*\(/i.test(text)) {
    throw new Rejection('invalid', 'A group schedule takes a bare five-field Unix cron.');
  }
  if (/^@\w+$|\|/.test(text)) {
    throw new Rejection('unknown', 'AWS documents only a single five-field cron for a group schedule.');
  }
  const fields = text.split(/\s+/).filter(Boolean);
  const [minute = '', hour = '', date = '', month = '', weekday = ''] = fields;
  if (fields.length !== 5) {
    throw new Rejection(
      'invalid',
      `A group schedule's cron has five fields (minute hour day month weekday), not ${fields.length}.`,
    );
  }
  if (text.includes('?')) throw new Rejection('invalid', `A group schedule's cron cannot hold "?".`);

  const cron: Cron = {
    type: 'cron',
    seconds: [0],
    minutes: parseField(minute, MINUTES),
    hours: parseField(hour, HOURS),
    days: {
      type: 'listed',
      dates: date === '*' ? null : parseField(date, DATES),
      weekdays: weekday === '*' ? null : parseField(weekday, WEEKDAYS),
    },
    months: parseField(month, MONTHS),
    years: null,
  };
  if (date !== '*' && weekday !== '*' && `${date}${weekday}`.includes('*')) {
    throw new Rejection(
      'unknown',
      'With a stepped "*" in one day field and a restriction in the other, crons disagree on whether both must match.',
    );
  }
  return cron;
}

function findMixUp(text: string): MixUp | null {
  const fields = cronFields(text);
  const isWrapped = /^(?:cron|rate|at)\s*\(/i.test(text);
  if (!isWrapped && !(fields && (text.includes('?') || fields.length === 6))) return null;
  return {
    diagnosis: 'This is the dialect of Application Auto Scaling, not of EC2 Auto Scaling.',
    spelling: fields && translate(fields),
  };
}

function translate(fields: readonly string[]): string | null {
  const [second, minute, hour, date, month, weekday = '', year = '*'] =
    fields.length === 7 ? fields : ['0', ...fields];
  if (second !== '0' || year !== '*') return null;
  // Six fields without a "?" may as well begin with seconds.
  const marked = fields.includes('?');
  if (fields.length > 5 && !marked) return null;
  const sunday = marked ? 1 : 0;
  return [minute, hour, date, month, nameWeekdays(weekday, sunday)].join(' ').replaceAll('?', '*');
}

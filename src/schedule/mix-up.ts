import type { ActionKind } from '../model/resource.js';
import { WEEKDAY_NAMES } from './cron-field.js';

export interface MixUp {
  /** A sentence that names the dialect which the text is written in. */
  readonly diagnosis: string;
  /** The same schedule in the right dialect, not yet checked. */
  readonly spelling: string | null;
}

/** Recognises a refused expression as one in the other service's dialect. */
export function findMixUp(kind: ActionKind, text: string): MixUp | null {
  const inner = /^cron\s*\((.*)\)$/i.exec(text)?.[1];
  const fields = (inner ?? text).trim().split(/\s+/);
  const isCron = fields.length >= 5 && fields.length <= 7;

  if (kind === 'group-schedule') {
    const wrapped = /^(?:cron|rate|at)\s*\(/i.test(text);
    if (!wrapped && !(isCron && (text.includes('?') || fields.length === 6))) return null;
    return {
      diagnosis: 'This is the dialect of Application Auto Scaling, not of EC2 Auto Scaling.',
      spelling: isCron ? toGroupCron(fields) : null,
    };
  }

  if (!isCron) return null;
  if (text.includes('?')) {
    const diagnosis = 'Only EC2 Auto Scaling takes a bare cron.';
    return inner === undefined ? { diagnosis, spelling: `cron(${fields.join(' ')})` } : null;
  }
  return {
    diagnosis: 'This is the Unix cron dialect of EC2 Auto Scaling, not that of Application Auto Scaling.',
    spelling: fields.length < 7 ? toTargetCron(fields) : null,
  };
}

function toGroupCron(fields: readonly string[]): string | null {
  const [second, minute, hour, date, month, weekday = '', year = '*'] =
    fields.length === 7 ? fields : ['0', ...fields];
  if (second !== '0' || year !== '*') return null;
  // Six fields without a "?" may as well begin with seconds.
  const marked = fields.includes('?');
  if (fields.length > 5 && !marked) return null;
  const sunday = marked ? 1 : 0;
  return [minute, hour, date, month, nameWeekdays(weekday, sunday)].join(' ').replaceAll('?', '*');
}

function toTargetCron([minute, hour, date, month, weekday = '', year]: readonly string[]): string | null {
  const spell = (...days: (string | undefined)[]): string =>
    `cron(${[minute, hour, ...days, year ?? '*'].join(' ')})`;
  if (weekday === '*') return spell(date, month, '?');
  // With a year, the author knew this dialect in part, and may have meant either numbering.
  if (date !== '*' || (year !== undefined && /\d/.test(weekday))) return null;
  return spell('?', month, weekday === '0-7' ? '*' : nameWeekdays(weekday, 0));
}

/** Names mean the same in both dialects, where numbers are a day apart. */
function nameWeekdays(field: string, sunday: number): string {
  return field.replace(
    /(?<![/#\d])[0-7](?!\d)/g,
    (digit) => WEEKDAY_NAMES[(Number(digit) - sunday) % 7] ?? digit,
  );
}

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
  if (fields.length === 5 && !text.includes('?')) {
    return {
      diagnosis: 'This is the Unix cron dialect of EC2 Auto Scaling, not that of Application Auto Scaling.',
      spelling: toTargetCron(fields),
    };
  }
  return null;
}

function toGroupCron(fields: readonly string[]): string | null {
  const [second, minute, hour, date, month, weekday = '', year = '*'] =
    fields.length === 7 ? fields : ['0', ...fields];
  if (second !== '0' || year !== '*') return null;
  // Only a "?" or a year shows that the weekday numbers start at 1.
  const sunday = fields.length > 5 || fields.includes('?') ? 1 : 0;
  return [minute, hour, date, month, nameWeekdays(weekday, sunday)].join(' ').replaceAll('?', '*');
}

function toTargetCron([minute, hour, date, month, weekday = '']: readonly string[]): string | null {
  if (weekday === '*') return `cron(${[minute, hour, date, month].join(' ')} ? *)`;
  if (date !== '*') return null;
  const names = weekday === '0-7' ? '*' : nameWeekdays(weekday, 0);
  return `cron(${[minute, hour, '?', month, names].join(' ')} *)`;
}

/** Names mean the same in both dialects, where numbers are a day apart. */
function nameWeekdays(field: string, sunday: number): string {
  return field.replace(
    /(?<![/#\d])[0-7](?!\d)/g,
    (digit) => WEEKDAY_NAMES[(Number(digit) - sunday) % 7] ?? digit,
  );
}

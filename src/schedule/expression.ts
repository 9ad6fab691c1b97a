import { createRequire } from 'node:module';
import { Rejection } from '../kinds/cron-field.js';
import { actionSpec } from '../kinds/index.js';
import type { Dialect } from '../kinds/kind.js';
import { memo } from '../model/collections.js';
import type { ScheduleExpression } from '../model/expression.js';
import type { ActionKind } from '../model/resource.js';
import { count } from '../model/text.js';
import type { Timing } from '../model/values.js';

const parsed = memo<ScheduleExpression>(4000);

/** Reads an expression in the dialect of its service. A `reason` may quote the untrusted text. */
export function parseExpression(kind: ActionKind, text: string): ScheduleExpression {
  const { dialect } = actionSpec(kind);
  if (text.length > dialect.maxLength)
    return { type: 'invalid', reason: `AWS takes at most ${dialect.maxLength} characters.` };
  return parsed(`${kind} ${text}`, () => {
    // JavaScript takes these for white space. Whether AWS does is not documented.
    if (/[^\S\t-\r ]/.test(text))
      return {
        type: 'unknown',
        reason: 'It has a no-break or other special space. Type a plain one in its place.',
      };
    const expression = parse(dialect, text.trim());
    const mixUp = expression.type === 'invalid' && dialect.findMixUp(text.trim());
    if (!mixUp) return expression;
    const { diagnosis, spelling } = mixUp;
    const advice =
      spelling !== null && parse(dialect, spelling).type === 'cron' ? ` Write "${spelling}".` : '';
    return { type: 'invalid', reason: `${expression.reason} ${diagnosis}${advice}` };
  });
}

function parse(dialect: Dialect, text: string): ScheduleExpression {
  try {
    return dialect.parse(text);
  } catch (error) {
    if (error instanceof Rejection) return { type: error.type, reason: error.message };
    throw error;
  }
}

type Cronstrue = Pick<typeof import('cronstrue').default, 'toString'>;

const require = createRequire(import.meta.url);
const described = memo<string>(2000);

/** An expression in words, such as "At 08:45, Monday through Friday". It leaves the zone to the caller. */
export function describeExpression(kind: ActionKind, text: string): string {
  const expression = parseExpression(kind, text);
  switch (expression.type) {
    case 'invalid':
      return 'An expression that AWS refuses';
    case 'unknown':
      return 'An expression that cannot be evaluated';
    case 'at':
      return `Once, on ${expression.local.replace('T', ' at ').replace(/:00$/, '')}`;
    case 'rate':
      return `Every ${expression.amount === 1 ? expression.unit : count(expression.amount, expression.unit)}`;
    case 'cron':
      return described(`${kind} ${text}`, () => describeCron(kind, text));
  }
}

function describeCron(kind: ActionKind, text: string): string {
  const written = text
    .trim()
    .replace(/^cron\(|\)$/g, '')
    .trim()
    .toUpperCase()
    .split(/\s+/);
  // cronstrue guesses what six fields mean, so it always gets all seven.
  const [second, minute, hour, date, month, weekday, year = '*'] =
    written.length === 7 ? written : ['0', ...written];
  const fields = [second, minute, hour, date, month, weekday === 'L' ? 'SAT' : weekday, year];
  const cronstrue = require('cronstrue') as Cronstrue;
  try {
    const words = cronstrue.toString(fields.join(' '), {
      use24HourTimeFormat: true,
      dayOfWeekStartIndexZero: actionSpec(kind).dialect.sunday === 0,
    });
    return /^At [\d:]+(?:,? (?:and )?[\d:]+)*$/.test(words) ? `${words} every day` : words;
  } catch {
    return `On the cron ${written.join(' ')}`;
  }
}

export function isRate(kind: ActionKind, { schedule }: Pick<Timing, 'schedule'>): boolean {
  return schedule !== null && parseExpression(kind, schedule).type === 'rate';
}

export function isOneOff(kind: ActionKind, { schedule }: Pick<Timing, 'schedule'>): boolean {
  return schedule !== null && parseExpression(kind, schedule).type === 'at';
}

/** Whether an action's start and end times have no effect, as for an `at()` in EventBridge Scheduler. */
export function ignoresWindow(kind: ActionKind, timing: Pick<Timing, 'schedule'>): boolean {
  return actionSpec(kind).window.freesOneOffs && isOneOff(kind, timing);
}

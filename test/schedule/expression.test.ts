import { describe, expect, it } from 'vitest';
import { describeExpression, parseExpression } from '../../src/schedule/expression.js';

const GROUP = 'group-schedule';
const TARGET = 'target-action';

describe.each([
  [
    GROUP,
    'cron',
    [
      '0 8 * * *',
      '0/10 * * * MON-SUN',
      '0 8 * jan-Mar 0,7',
      '0 22-2 * * FRI-MON',
      ' 0  8 * * * ',
      '0 0 30 2 *',
    ],
  ],
  [
    GROUP,
    'invalid',
    [
      '',
      '0 8 * *',
      '0 8 * * ?',
      '0 8 * * * *',
      '60 8 * * *',
      '0 24 * * *',
      '0 8 0 * *',
      '0 8 * * 8',
      '0 8 * FOO *',
      'rate(1 day)',
    ],
  ],
  [
    GROUP,
    'unknown',
    [
      '@daily',
      '0 8 L * *',
      '0 8 * * 1#2',
      '0 8 * * MONDAY',
      '*/0 * * * *',
      '0 8 */2 * MON',
      '0 8 * * *|0 9 * * *',
    ],
  ],
  [
    TARGET,
    'cron',
    [
      'cron(45 07 * * ? *)',
      'cron(0 8 * * ?)',
      'cron(30 0 8 * * ? *)',
      'cron(0 8 LW * ? 2030-2032)',
      'cron(0 8 ? * fri#3 *)',
    ],
  ],
  [TARGET, 'rate', ['rate(1 minute)', 'rate(1 hours)', 'rate(5day)']],
  [TARGET, 'at', ['at(2030-02-24T08:00:00)']],
  [
    TARGET,
    'invalid',
    [
      '0 8 * * ? *',
      'cron(0 8 * * * *)',
      'cron(0 8 ? * ? *)',
      'cron(0 8 ? * 0 *)',
      'cron(0 8 ? * 2#6 *)',
      'cron()',
      'rate(0 days)',
      'rate(5 seconds)',
      'at(2030-02-30T08:00:00)',
      'at(tomorrow)',
    ],
  ],
  [
    TARGET,
    'unknown',
    [
      'cron(0 0 8 * * ?)',
      'cron(0 8 L-2 * ? *)',
      'cron(/5 * * * ? *)',
      'at(2030-02-24T08:00:00Z)',
      'Cron(0 8 * * ? *)',
    ],
  ],
])('a %s is %s', (kind, type, texts) => {
  it.each(texts)('%j', (text) => {
    expect(parseExpression(kind, text).type).toBe(type);
  });
});

it.each([
  [GROUP, 'cron(0 8 ? * 2-6 *)', '0 8 * * MON-FRI'],
  [GROUP, '0 8 * * ? *', '0 8 * * *'],
  [GROUP, 'cron(0 8 * * 1-5)', '0 8 * * MON-FRI'],
  [TARGET, '0 8 * * 1-5', 'cron(0 8 ? * MON-FRI *)'],
  [TARGET, 'cron(0 8 1 * *)', 'cron(0 8 1 * ? *)'],
  [TARGET, 'cron(0 8 * * 0,6)', 'cron(0 8 ? * SUN,SAT *)'],
  [TARGET, 'cron(0 8 * * * *)', 'cron(0 8 * * ? *)'],
  [TARGET, 'cron(0 8 * * MON-FRI *)', 'cron(0 8 ? * MON-FRI *)'],
  [TARGET, '0 8 ? * 2 *', 'cron(0 8 ? * 2 *)'],
])('respells for a %s %j', (kind, text, spelling) => {
  const { reason } = parseExpression(kind, text);
  expect(reason).toMatch(/Auto Scaling/);
  expect(reason).toContain(`Write "${spelling}".`);
});

it.each([
  [GROUP, 'cron(0 8 L * ? *)'],
  [GROUP, 'cron(0 8 * * ? 2030)'],
  [GROUP, '0 0 8 * * *'],
  [TARGET, '0 8 1 * MON'],
])('suggests nothing for a %s where %j has no sure equivalent', (kind, text) => {
  expect(parseExpression(kind, text)).toEqual({
    type: 'invalid',
    reason: expect.not.stringContaining('Write'),
  });
});

it.each([
  [GROUP, '0 8 * * 1-5', 'At 08:00, Monday through Friday'],
  [TARGET, 'cron(0 8 ? * 1-5 *)', 'At 08:00, Sunday through Thursday'],
  [TARGET, 'cron(45 07 * * ? *)', 'At 07:45 every day'],
  [GROUP, '*/5 * * * *', 'Every 5 minutes'],
  [GROUP, '0 8 * * 7', 'At 08:00, only on Sunday'],
  [GROUP, '0 8 1 * MON', 'At 08:00, on day 1 of the month, and on Monday'],
  [TARGET, 'cron(0 8 ? * 6L 2030)', 'At 08:00, on the last Friday of the month, only in 2030'],
  [TARGET, 'rate(1 hour)', 'Every hour'],
  [TARGET, 'rate(90 minutes)', 'Every 90 minutes'],
  [TARGET, 'at(2030-02-24T08:00:00)', 'Once, on 2030-02-24 at 08:00'],
  [GROUP, '@daily', 'An expression that cannot be evaluated'],
])('describes a %s %j', (kind, text, words) => {
  expect(describeExpression(kind, text)).toBe(words);
});

it.each([
  [GROUP, '0\u00a08 * * *'],
  [GROUP, '\ufeff0 8 * * *'],
  [TARGET, 'rate(5\u202fminutes)'],
  [TARGET, 'cron(0 8 * * ? *)\u00a0'],
])('a %s with a special space is not taken for a plain one: %j', (kind, text) => {
  expect(parseExpression(kind, text)).toEqual({
    type: 'unknown',
    reason: expect.stringContaining('no-break'),
  });
});

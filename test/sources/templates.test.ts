import { expect, test } from 'vitest';
import { splitAlike } from '../../src/sources/split.js';
import { schedule } from '../declared/support.js';
import { edit } from './editing.js';

const file = (locals, recurrence) => ({
  'main.tf': `locals {\n  ${locals}\n}\n${schedule(`  recurrence = ${recurrence}`)}`,
});

test.each([
  ['0 19 * * *', ['h = 18', '"0 ${local.h} * * *"'], ['h = 19']],
  ['0 19 * * *', ['h = "18"', '"0 ${ local.h } * * *"'], ['h = "19"']],
  ['30 0 * * 2-6', ['h = 23', '"0 ${local.h} * * 1-5"'], ['h = 0', '"30 ${local.h} * * 2-6"']],
  ['0 8,20 * * *', ['h = 8', '"0 ${local.h} * * *"'], ['h = "8,20"']],
  ['0 9-17 * * *', ['h = 8', '"0 ${local.h}-16 * * *"'], ['h = 9', '"0 ${local.h}-17 * * *"']],
  [
    '30 07 * * *',
    ['h = 6', 'format("0 %02d * * *", local.h)'],
    ['h = 7', 'format("30 %02d * * *", local.h)'],
  ],
  ['30 7 * * *', ['f = "0 %d * * *"', 'format(local.f, 6)'], ['f = "30 %d * * *"', 'format(local.f, 7)']],
  ['0 7 * * *', ['t = ["0", "6"]', '"${join(" ", local.t)} * * *"'], ['t = ["0", "7"]']],
  [
    '0 7 * * *',
    ['on = true', '"0 ${local.on ? 6 : 8} * * *"'],
    ['on = true', '"0 ${local.on ? 7 : 8} * * *"'],
  ],
  ['5 8 * * *', ['h = 4 + 4', '"0 ${local.h} * * *"'], ['h = 4 + 4', '"5 ${local.h} * * *"']],
])('%s is written in the pieces of %j', async (value, before, [locals, recurrence = before[1]]) => {
  expect(await edit(file(...before), { schedule: value })).toEqual(file(locals, recurrence));
});

test.each([
  ['h = 4 + 4', '"0 ${local.h} * * *"', /main\.tf:\d.* computed/],
  ['h = 8', '"0 1${local.h} * * *"', /main\.tf:5.* does not split/],
  ['h = 8', '"${local.h} ${local.h} * * *"', /different values|planned value/],
])('with %s, %s is held back', async (locals, recurrence, reason) => {
  expect(await edit(file(locals, recurrence), { schedule: '0 9 * * *' })).toMatch(reason);
});

test('a template that two actions share changes for both, or for neither', async () => {
  const files = (minute) => ({
    'main.tf': schedule(`  for_each   = { a = 8, b = 8 }\n  recurrence = "${minute} \${each.value} * * *"`),
  });
  expect(await edit(files(0), { schedule: '30 8 * * *' })).toEqual(files(30));
  expect(await edit(files(0), { schedule: '30 8 * * *' }, { only: /"a"/ })).toMatch(
    /also changes recurrence of .*"b"/,
  );
});

test.each([
  [['cron(', '0 8', ' * * ? *)'], 'cron(30 9 ? * MON *)', ['cron(', '30 9', ' ? * MON *)']],
  [['2027-01-01', 'T08:00:00Z'], '2027-02-03T09:00:00Z', ['2027-02-03', 'T09:00:00Z']],
  [['Europe/', 'London'], 'America/New_York', ['America/', 'New_York']],
  [['', '0 8 * * *', ''], '0 9 * * *', ['', '0 9 * * *', '']],
  [['MON', '-', 'FRI'], 'SUN,MON,TUE', undefined],
  [['0 ', '8', ' * * *'], 'rate(1 day)', undefined],
])('the pieces %j take %s', (pieces, text, split) => {
  expect(splitAlike(pieces, text)).toEqual(split);
});

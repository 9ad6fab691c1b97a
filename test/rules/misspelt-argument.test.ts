import { expect, test } from 'vitest';
import { declareIn, schedule as block } from '../declared/support.js';
import { schedule } from './builders.js';
import { testRule } from './tester.js';

const origin = { file: 'main.tf', line: 4, slots: [], isDownloaded: false };
const misspelling = { written: 'timezone', expected: 'time_zone' };

testRule('misspelt-argument', {
  silent: { 'on a key that is read': [schedule({ origins: { timeZone: origin } })] },
  usual: { severity: 'warning', field: 'timeZone' },
  firing: {
    'on a key that is not': {
      given: [schedule({ origins: { timeZone: { ...origin, misspelling } } })],
      says: ['"timezone" is never read', 'Rename it to time_zone'],
    },
  },
});

async function misspellings(keys: string, body: string, type = 'any') {
  const [{ origins }] = await declareIn({
    'main.tf': `module "m" {\n source = "./m"\n plans = { day = {\n ${keys}\n } }\n}`,
    'm/main.tf': `variable "plans" { type = ${type} }\nvariable "timezone" { default = "UTC" }\n${block(`for_each = var.plans\n${body}`)}`,
  });
  return Object.values(origins).flatMap(({ misspelling, file, line }) =>
    misspelling ? `${file}:${line} ${misspelling.written}` : [],
  );
}

const ZONE = 'time_zone = try(each.value.time_zone, null)';
const SIZE = 'min_size = lookup(each.value, "min_size", -1)';

test.each([
  ['timezone', ZONE],
  ['TimeZone', ZONE],
  ['time_zoen', ZONE],
  ['min_capacity', SIZE],
  ['min_sze', SIZE],
  ['timezone', 'time_zone = merge({ time_zone = "UTC" }, each.value).time_zone'],
  ['timezone', 'time_zone = try(each.value.time_zone, var.timezone)'],
  ['timezone', 'time_zone = each.value.time_zone', 'map(object({ time_zone = optional(string, "UTC") }))'],
])('%s is found at its line, for %s', async (key, body, type?) => {
  expect(await misspellings(`${key} = "2"`, body, type)).toEqual([`main.tf:4 ${key}`]);
});

test.each([
  ['the right key', 'time_zone = "UTC"', ZONE],
  ['both keys', 'time_zone = "UTC", timezone = "UTC"', ZONE],
  ['a null', 'timezone = null', ZONE],
  [
    'a module that takes either',
    'timezone = "UTC"',
    'time_zone = try(each.value.time_zone, each.value.timezone)',
  ],
  [
    'a key that serves elsewhere',
    'timezone = "UTC"',
    `${ZONE}\nscheduled_action_name = each.value["timezone"]`,
  ],
  ['another size', 'max_size = 2', SIZE],
  ['a note', 'owner = "ops"', ZONE],
])('%s is no misspelling', async (_, keys, body) => {
  expect(await misspellings(keys, body)).toEqual([]);
});

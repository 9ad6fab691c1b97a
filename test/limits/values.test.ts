import { expect, test } from 'vitest';
import { declareIn, schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';

/** Locals `v1` to `vN`, each made of the one before, which `next` calls `_`. */
function chain(length: number, first: string, next: string) {
  const steps = Array.from({ length }, (_, at) => `v${at + 1} = ${next.replaceAll('_', `local.v${at}`)}`);
  return [`v0 = ${first}`, ...steps, `it = length(local.v${length})`].join('\n');
}

const [SIZE, STEPS, DEPTH] = ['over 2,000,000 items', 'over 20,000,000 steps', 'over 500 levels'];
const ROUNDS = 'r = range(1000)\n';
const hoard = (value: string) =>
  `${ROUNDS}${Array.from({ length: 200 }, (_, at) => `h${at} = ${value}`).join('\n')}
   it = ${Array.from({ length: 200 }, (_, at) => `length(local.h${at})`).join(' + ')}`;

test.each([
  ['doubling text', SIZE, chain(30, '"ab"', '"${_}${_}"')],
  ['doubling lists', SIZE, chain(30, '[1]', 'concat(_, _)')],
  ['doubling shared objects', SIZE, chain(40, '1', '{ a = _, b = _ }')],
  ['a product', SIZE, `${ROUNDS}it = length(setproduct(local.r, local.r, local.r))`],
  ['a wide format', SIZE, 'it = length(format("%999999999s", ""))'],
  ['squaring replacements', SIZE, chain(9, '"aa"', 'replace(_, "a", _)')],
  [
    'nested loops',
    STEPS,
    `${ROUNDS}it = length([for a in local.r : length([for b in local.r : length([for c in local.r : 1])])])`,
  ],
  ['many products', STEPS, hoard('setproduct(local.r, range(500))')],
  ['a long chain', DEPTH, chain(3000, '"a"', '_')],
])('%s is left unknown with a notice, in a 512 MB heap', async (_, limit, locals) => {
  const cwd = tree({ 'main.tf': `locals {\n${locals}\n}\n${schedule('min_size = local.it')}` });
  const env = { NODE_OPTIONS: '--max-old-space-size=512' };
  const { json } = await cli(['scan', '.', '--offline', '--format', 'json'], { cwd, env });
  expect(json.states).toMatchObject([{ notices: [{ message: expect.stringContaining(limit) }] }]);
  expect(json.coverage.unknown).toMatchObject([
    { field: 'minSize', reason: 'min_size needs more work than schedfix allows itself' },
  ]);
});

test('a thousand schedules that each look through one large map are all known', async () => {
  const plan = (at: number) =>
    `plan${at} = { cron = "0 7 * * MON-FRI", zone = "Europe/Paris", size = ${at} }`;
  const all = await declareIn({
    'main.tf': `variable "plans" { type = map(object({ cron = string, zone = string, size = number })) }
      ${schedule('count = length(var.plans)\nmin_size = values(var.plans)[count.index].size')}`,
    'terraform.tfvars': `plans = {\n${Array.from({ length: 1000 }, (_, at) => plan(at)).join('\n')}\n}`,
  });
  expect(new Set(all.map(({ declared }) => declared.minSize.value)).size).toBe(1000);
});

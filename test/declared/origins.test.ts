import { expect, test } from 'vitest';
import { loadConfiguration } from '../../src/declared/configuration.js';
import { declare } from '../../src/declared/declare.js';
import { scan } from '../../src/index.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';
import { call, declareIn, installed, schedule } from './support.js';

/** Each case marks the line that a person would edit. */
const HERE = '# here';

function marked(files) {
  const [file, text] = Object.entries<string>(files).find(([, text]) => text.includes(HERE));
  return { file, line: text.slice(0, text.indexOf(HERE)).split('\n').length };
}

const reading = (expression, type = 'any') =>
  installed(
    `variable "schedules" { type = ${type} }\n${schedule(`for_each = var.schedules\nmax_size = ${expression}`)}`,
  );
const passing = (night) => ({ 'main.tf': call(`schedules = {\nnight = ${night}\n}`) });
const GIVEN = passing(`{\nmin = 4\nmax = 4 ${HERE}\n}`);
const LEFT_OUT = passing(`{ ${HERE}\nmin = 4\n}`);
const own = (locals, body) => ({ 'main.tf': `locals {\n${locals}\n}\n${schedule(body)}` });

test.each([
  ['a literal in the block', own('', `max_size = 4 ${HERE}`)],
  ['a chain of locals', own(`a = 4 ${HERE}\nb = "\${local.a}"`, 'max_size = tonumber(local.b)')],
  ['a default', { 'main.tf': `variable "n" {\ndefault = 4 ${HERE}\n}\n${schedule('max_size = var.n')}` }],
  [
    'the var file that wins',
    {
      'main.tf': `variable "n" { default = 4 }\n${schedule('max_size = var.n')}`,
      'terraform.tfvars': 'n = 4',
      'z.auto.tfvars': `\nn = 4 ${HERE}`,
    },
  ],
  [
    'a var file in JSON',
    {
      'main.tf': `variable "n" {}\n${schedule('max_size = var.n.max')}`,
      'terraform.tfvars.json': `{"n": {"min": 4,\n"max": 4, "note": "${HERE}"}}`,
    },
  ],
  ['the branch that is taken', own(`a = 4\nb = 4 ${HERE}`, 'max_size = 1 > 2 ? local.a : local.b')],
  [
    'the last of merge()',
    own(`a = { n = 4 }\nb = { n = 4 } ${HERE}\nc = {}`, 'max_size = merge(local.a, local.b, local.c).n'),
  ],
  ['an element', own(`a = [\n4,\n4, ${HERE}\n]`, 'max_size = element(local.a, 3)')],
  [
    'a flattened list',
    own(
      `a = [[\n{ name = "x", n = 4 },\n], [\n{ name = "y", n = 4 }, ${HERE}\n]]`,
      'for_each = { for s in flatten(local.a) : s.name => s if s.name != "x" }\nmax_size = each.value.n',
    ),
  ],
  ['a computed value', own(`a = 2\nb = local.a * 2 ${HERE}`, 'max_size = local.b')],
  ['a key of a module argument', { ...GIVEN, ...reading('each.value.max') }],
  ['a key that is looked up', { ...GIVEN, ...reading('lookup(each.value, "max", null)') }],
  ['a key that is tried', { ...GIVEN, ...reading('try(each.value.most, each.value.max, 4)') }],
  ['the object that lacks a key for lookup()', { ...LEFT_OUT, ...reading('lookup(each.value, "max", 4)') }],
  ['the object that lacks a key for try()', { ...LEFT_OUT, ...reading('try(each.value.max, null)') }],
  [
    'the object that lacks an optional key',
    { ...LEFT_OUT, ...reading('each.value.max', 'map(object({ min = number, max = optional(number, 4) }))') },
  ],
  ['the item, where a downloaded module decides', { ...LEFT_OUT, ...reading('4') }],
  [
    'the call, where a downloaded module decides',
    { 'main.tf': `\n${call('').replace('{', `{ ${HERE}`)}`, ...installed(schedule('max_size = 4')) },
  ],
  [
    "a module's output",
    {
      'main.tf': call('', './m') + schedule('max_size = module.asg.most'),
      'm/main.tf': `${schedule('count = 0')}output "most" {\nvalue = 4 ${HERE}\n}`,
    },
  ],
])('the origin is %s', async (_, files) => {
  const [{ origins }] = await declareIn(files);
  expect(origins.maxSize).toMatchObject(marked(files));
});

test('locals that refer to one another have an origin too', async () => {
  const [{ origins }] = await declareIn(own('a = local.b\nb = local.a', 'max_size = local.a'));
  expect(origins.maxSize).toMatchObject({ file: 'main.tf', sites: [] });
});

const PINNED = {
  'main.tf': `variable "start" {}\n${call('start = var.start')}`,
  'terraform.tfvars': '\nstart = "2020-01-01T08:00:00Z"\n',
  ...installed(
    `variable "start" {}\n${schedule('recurrence = "0 8 * * *"\nstart_time = var.start\nmin_size = 1\nmax_size = 1\ndesired_capacity = 1')}`,
  ),
};

test('a finding has its origin beside the position of the argument', async () => {
  const { findings } = await scan({ targets: ['.'], cwd: tree(PINNED), offline: true });
  expect(findings).toMatchObject([
    { origin: { file: 'terraform.tfvars', line: 2 }, position: { file: '.terraform/modules/asg/main.tf' } },
  ]);
});

test.each(['text', 'sarif', 'html'])('%s leads with the origin', async (format) => {
  const { stdout } = await cli(['scan', '.', '--offline', '--format', format], { cwd: tree(PINNED) });
  expect(stdout).toMatch(/terraform\.tfvars(:2|"\s*\},\s*"region": \{\s*"startLine": 2)/);
  expect(stdout).not.toContain('.terraform/modules');
});

test.each([
  [4, { file: 'terraform.tfvars', line: 1 }],
  [5, { file: 'main.tf', sites: [] }],
])("a plan's variable of %i has its origin in a var file only if that gives the same", async (n, origin) => {
  const cwd = tree({
    'main.tf': `variable "n" {}\n${schedule('max_size = var.n')}`,
    'terraform.tfvars': 'n = 4',
  });
  const configuration = await loadConfiguration('.', { cwd, given: { planned: { n } } });
  const { resources } = declare({ resources: [], unreadable: [] }, configuration);
  expect(resources).toMatchObject([{ declared: { maxSize: { value: n } }, origins: { maxSize: origin } }]);
});

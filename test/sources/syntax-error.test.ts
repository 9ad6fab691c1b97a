// A file that does not parse is reported as that, at its line, and never as changed or computed.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, rollback } from '../../src/index.js';
import { syntaxErrorIn } from '../../src/sources/open.js';
import { schedule } from '../declared/support.js';
import { tree } from '../stores/tree.js';
import { groupSchedule, writeState } from '../support/states.js';
import { planValues, setValues } from './editing.js';

const BY_VARIABLE = `variable "n" { default = 0 }\n${schedule('  max_size = var.n')}`;
const BLOCK = schedule('  max_size = 3');
const BAD_OUTPUT = 'output "x" {\n  value = 1 +* 2\n}\n';

/** A root, the file to break, what breaks it, and the line of the mistake. */
const CASES: [string, Record<string, string>, string, (text: string) => string, number][] = [
  ['the edited file', { 'main.tf': BLOCK }, 'main.tf', (text) => text + BAD_OUTPUT, 5],
  [
    'the edited block',
    { 'main.tf': BLOCK },
    'main.tf',
    (text) => text.replace('}', '  min_size = 1 +* 2\n}'),
    3,
  ],
  ['another file', { 'main.tf': BLOCK, 'out.tf': '' }, 'out.tf', () => BAD_OUTPUT, 2],
  [
    'the local that holds the value',
    { 'main.tf': schedule('  max_size = local.n'), 'locals.tf': 'locals {\n  n = 3\n}\n' },
    'locals.tf',
    (text) => text.replace('n = ', 'n = * '),
    2,
  ],
  [
    'a var file',
    { 'main.tf': BY_VARIABLE, 'terraform.tfvars': 'n = 3\n' },
    'terraform.tfvars',
    (text) => `${text}m = = 1\n`,
    2,
  ],
  [
    'a JSON var file',
    { 'main.tf': BY_VARIABLE, 'terraform.tfvars.json': '{\n  "n": 3\n}\n' },
    'terraform.tfvars.json',
    (text) => text.replace('\n}', ',\n}'),
    3,
  ],
  [
    'JSON configuration',
    { 'main.tf.json': '{"resource": {"aws_autoscaling_schedule": {"a": {\n  "max_size": 3\n}}}}\n' },
    'main.tf.json',
    (text) => text.replace('\n}', ',\n}'),
    3,
  ],
  [
    'a Terragrunt file',
    { 'main.tf': BY_VARIABLE, 'terragrunt.hcl': 'inputs = {\n  n = 3\n}\n' },
    'terragrunt.hcl',
    (text) => `${text}x = = 1\n`,
    4,
  ],
];

describe.each(CASES)('a syntax error in %s', (_, files, file, spoil, line) => {
  const words = `There is a syntax error at ${file}:${line}. Mend it.`;
  const refused = [
    { status: 'refused', error: { code: 'invalid-configuration', message: expect.stringContaining(words) } },
  ];
  const checkout = () => {
    const cwd = tree(files);
    writeState(cwd, 'terraform.tfstate', [groupSchedule('a', 'web', { max_size: 3 })]);
    const path = join(cwd, file);
    const breakFile = () => writeFileSync(path, spoil(readFileSync(path, 'utf8')));
    return { cwd, breakFile };
  };
  const options = { targets: ['terraform.tfstate'] };

  test('holds the edit back', async () => {
    const { cwd, breakFile } = checkout();
    breakFile();
    expect(await setValues(cwd, { maxSize: 9 }, options)).toContain(words);
  });

  test('refuses the apply', async () => {
    const { cwd, breakFile } = checkout();
    const { plan } = await planValues(cwd, { maxSize: 9 }, options);
    breakFile();
    expect((await apply(plan, { cwd })).outcomes).toMatchObject(refused);
  });

  test('refuses the rollback', async () => {
    const { cwd, breakFile } = checkout();
    expect(await setValues(cwd, { maxSize: 9 }, options)).toBeTypeOf('object');
    breakFile();
    expect((await rollback({ cwd })).outcomes).toMatchObject(refused);
  });
});

test.each([
  ['main.tf', 'a = 1\n<<<<<<< HEAD\n', 'main.tf:2: the line has an unresolved merge conflict. Resolve it.'],
  ['Pulumi.yaml', 'name: a\nname: b\n', 'Pulumi.yaml:2. Mend it.'],
])('the words for %s', async (file, text, words) => {
  expect(await syntaxErrorIn(file, Buffer.from(text))).toBe(`There is a syntax error at ${words}`);
});

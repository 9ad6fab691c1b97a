// Pulumi and Terraform both take a CR alone for a line break in YAML.
import { expect, test } from 'vitest';
import { rollback, scan } from '../../src/index.js';
import { readProjectFile } from '../../src/stores/pulumi/settings-files.js';
import { estate, schedule } from '../migrate/estate.js';
import { tree } from '../stores/tree.js';
import { MAIN, minimumsIn, scanIn } from './support.js';

test('a Pulumi project file may end its lines with CR alone', async () => {
  const cwd = tree({ 'Pulumi.yaml': '# Ours\rname: shop\roptions:\r  refresh: always\r' });
  expect((await readProjectFile('.', cwd))?.content).toEqual({
    name: 'shop',
    options: { refresh: 'always' },
  });
});

test('so may a file for yamldecode', async () => {
  const cwd = tree({
    'main.tf': MAIN.replace('var.size', 'yamldecode(file("sizes.yaml")).min'),
    'sizes.yaml': 'max: 9\rmin: 8\r',
  });
  expect(minimumsIn(await scanIn(cwd))).toEqual([8]);
});

test('a scan of a folder says why it cannot read a terragrunt.hcl that a comment and CR alone swallow', async () => {
  const unit = '# The shop.\rterraform {\r  source = "../module"\r}\rinputs = {\r  size = 1\r}\r';
  const { cwd } = await estate({}, { 'live/terragrunt.hcl': unit, 'module/main.tf': 'variable "size" {}\n' });
  const { states } = await scan({ cwd, offline: true });
  expect(states[0].notices).toMatchObject([{ message: expect.stringContaining('CR alone') }]);
});

// Terraform and OpenTofu take a NUL in a comment, a string or a heredoc, and nowhere else.
test.for(['# a \0 b\n', '/* \0 */\n', 'locals {\n  a = "\0"\n  b = <<E\n\0\nE\n}\n'])(
  'a file with %j is edited, and keeps its NUL',
  async (text) => {
    const up = schedule('up', '0 8 * * *', 5);
    const { cwd, read, run } = await estate([up], { 'main.tf': text + up.block });
    expect(await run([{ set: { maxSize: 12 } }])).toMatchObject({ ok: true, held: {} });
    expect(read('main.tf')).toBe(text + up.block.replace('10', '12'));
    expect([(await rollback({ cwd })).ok, read('main.tf')]).toEqual([true, text + up.block]);
  },
);

test('a NUL outside them is a syntax error', async () => {
  const up = schedule('up', '0 8 * * *', 5);
  const { planFor } = await estate([up], { 'main.tf': `locals {\n  a = 1\0\n}\n${up.block}` });
  const { plan } = await planFor([{ set: { maxSize: 12 } }]);
  expect([plan.entries, JSON.stringify(plan.heldBack)]).toEqual([[], expect.stringContaining('main.tf:2')]);
});

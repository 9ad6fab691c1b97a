// Pulumi and Terraform both take a CR alone for a line break in YAML.
import { expect, test } from 'vitest';
import { readProjectFile } from '../../src/stores/pulumi/settings-files.js';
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

// What the formats make of many states with one trouble, and of the folder that a scan is run from.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gapsOf } from '../../src/report/caveats.js';
import { MAIN } from '../inputs/support.js';
import { tree } from '../stores/tree.js';
import { cli } from '../support/cli.js';

const ROOTS = Object.fromEntries(
  ['a', 'b', 'c d', 'e', 'f'].flatMap((dir) => [
    [`${dir}/main.tf`, ''],
    [
      `${dir}/.terraform/terraform.tfstate`,
      JSON.stringify({ backend: { type: 's3', config: { bucket: 'states', key: `${dir[0]}.tfstate` } } }),
    ],
  ]),
);

test.each([
  ['text', /^not read/gm],
  ['markdown', /remote-backend/g],
  ['html', /remote-backend/g],
  ['sarif', /remote-backend/g],
  ['junit', /<error /g],
])('%s has one entry for five roots that were not read', async (format, entry) => {
  const { stdout, code } = await cli(['scan', '--offline', '--format', format], { cwd: tree(ROOTS) });
  expect([code, stdout.match(entry)?.length]).toEqual([1, 1]);
  expect(stdout).toContain('The first of 5 alike errors');
});

test('different causes stay apart', () => {
  const states = ['a is locked by Ann.', 'b is locked by Bob.', 'c is locked by Bob.'].map((message) => ({
    source: `terraform:${message[0]}`,
    status: 'error' as const,
    error: { code: 'state-locked' as const, message },
  }));
  expect(gapsOf(states).map(({ sources }) => sources)).toEqual([
    ['terraform:a'],
    ['terraform:b', 'terraform:c'],
  ]);
});

test.each([
  ['repo', 'envs/prod'],
  ['repo/envs/prod', '.'],
  ['repo/envs/dev', '../prod'],
  ['.', 'repo'],
])("SARIF's paths start at the repository's root, from %s", async (folder, target) => {
  const top = tree({
    'repo/.git/HEAD': '',
    'repo/envs/dev/README': '',
    'repo/envs/prod/main.tf': MAIN.replace('var.size', '8'),
  });
  const { stdout } = await cli(['scan', target, '--offline', '--format', 'sarif'], {
    cwd: join(top, folder),
  });
  expect(JSON.parse(stdout).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toBe(
    'envs/prod/main.tf',
  );
});

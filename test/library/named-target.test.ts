// A state that the options name keeps what the settings say about it.
import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { settingsFor } from '../../src/environment/inherit.js';
import { discover } from '../../src/stores/discover.js';
import { applied, MAIN, minimumsIn, planIn, scanIn } from '../inputs/support.js';
import { tree } from '../stores/tree.js';

test.each([
  'states/a.tfstate',
  './states/../states/a.tfstate',
  'CWD/states/a.tfstate',
  'link/a.tfstate',
  'states/',
  'states/*',
])('%s keeps its configDir and var files', async (named) => {
  const cwd = tree({ 'app/main.tf': MAIN, 'prod.tfvars': 'size = 9', 'states/README': '' });
  applied(cwd, 'dev-web', { min_size: 9 }, 'states/a.tfstate');
  symlinkSync('states', join(cwd, 'link'));
  const settings = {
    targets: ['.', { target: 'states/a.tfstate', configDir: 'app', varFiles: ['prod.tfvars'] }],
  };
  expect(minimumsIn(await scanIn(cwd, { settings, targets: [named.replace('CWD', cwd)] }))).toEqual([9]);
});

const IN_BUCKET = [
  { target: 's3://states/', lockTable: 'wide' },
  { target: 's3://states/envs/{workspace}/app', configDir: 'app', varFiles: ['{workspace}.tfvars'] },
  { target: 's3://states/envs/{workspace}/web', configDir: 'web', lockTable: 'narrow' },
];

test.each([
  [
    's3://states/envs/prod/app',
    {
      configDir: 'app',
      workspace: 'prod',
      varFiles: ['{workspace}.tfvars'],
      location: { lockTable: 'wide' },
    },
  ],
  ['s3://states/web', { configDir: 'web', workspace: 'default', location: { lockTable: 'narrow' } }],
  ['s3://states/envs/prod/other', { configDir: null, location: { lockTable: 'wide' } }],
  [
    { target: 's3://states/web', configDir: 'own', lockTable: 'own' },
    { configDir: 'own', location: { lockTable: 'own' } },
  ],
])('%j takes each setting from the narrowest target that has it', async (named, expected) => {
  const cwd = tree({});
  const target = typeof named === 'string' ? { target: named } : named;
  const context = { cwd, stateAccess: () => Promise.reject(new Error('A single object is not listed.')) };
  const { found } = await discover([target], context, undefined, settingsFor({ targets: IN_BUCKET }, cwd));
  expect(found).toMatchObject([expected]);
});

test("a scan keeps a folder's workspaces, and a plan stays with the state that it names", async () => {
  const bin = tree({ terraform: '#!/bin/sh\ncat terraform.tfstate' });
  chmodSync(join(bin, 'terraform'), 0o755);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  const cwd = applied(tree({ 'app/main.tf': MAIN }), 'dev-web', {}, 'app/terraform.tfstate');
  const options = {
    settings: { targets: [{ target: 'terraform:app', workspaces: ['default', 'prod'] }] },
    targets: ['terraform:./app/'],
  };
  const sourcesOf = ({ states }) => states.map(({ source }) => source);
  expect(sourcesOf(await scanIn(cwd, options))).toEqual(['terraform:app', 'terraform:app#prod']);
  expect(sourcesOf(await planIn(cwd, options))).toEqual(['terraform:app']);
});

// A state that the options name keeps what the settings say about it.
import { chmodSync, realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { settingsFor } from '../../src/environment/inherit.js';
import { scanFleet } from '../../src/scan/scan-fleet.js';
import { discover } from '../../src/stores/discover.js';
import { applied, MAIN, minimumsIn, planIn, scanIn } from '../inputs/support.js';
import { estate, schedule } from '../migrate/estate.js';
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

test('var files are inherited only where there is a configuration', async () => {
  const cwd = tree({ 'app/main.tf': MAIN, 'prod.tfvars': 'size = 9' });
  for (const file of ['copy.json', 'app/terraform.tfstate']) applied(cwd, 'dev-web', { min_size: 9 }, file);
  const settings = { targets: [{ target: '.', varFiles: ['prod.tfvars'] }] };
  expect((await scanIn(cwd, { settings, targets: ['copy.json'] })).states).toMatchObject([{ status: 'ok' }]);
  expect(minimumsIn(await scanIn(cwd, { settings, targets: ['app/terraform.tfstate'] }))).toEqual([9]);
});

test.each([
  ['.', 'own/a.json', { configDir: 'own', varFiles: undefined }],
  ['.', 'bare/a.json', { configDir: 'app', varFiles: ['app.tfvars'] }],
  ['.', 'app/a.json', { configDir: 'app', varFiles: ['app.tfvars'] }],
  ['own/*.json', 'own/a.json', { configDir: 'app', varFiles: ['app.tfvars'] }],
])('the configDir of %s, for %s', async (owner, target, expected) => {
  const files = ['app/main.tf', 'app/a.json', 'own/main.tf', 'own/a.json', 'bare/a.json'];
  const cwd = tree(Object.fromEntries(files.map((file) => [file, '{}'])));
  const inherited = settingsFor(
    { targets: [{ target: owner, configDir: 'app', varFiles: ['app.tfvars'] }] },
    cwd,
  );
  const [{ configDir, varFiles }] = (await discover([{ target }], { cwd }, undefined, inherited)).found;
  expect({ configDir, varFiles }).toEqual(expected);
});

test('the paths that are resolved for a source do not grow with the targets', async () => {
  const targets = Array.from({ length: 50 }, (_, index) => ({ target: `roots/${index}` }));
  const inherited = settingsFor({ targets }, tree({}));
  await inherited('roots/0/a.tfstate');
  const resolving = vi.spyOn(realpathSync, 'native');
  onTestFinished(() => resolving.mockRestore());
  expect(await inherited('roots/1/a.tfstate')).toMatchObject([{ target: 'roots/1' }]);
  expect(resolving).toHaveBeenCalledOnce();
});

test("--no-lock-table beats the settings' table of a state that is named", async () => {
  const { aws, cwd, read } = await estate([schedule('up', '0 13 * * *', 6)]);
  aws.s3.createBucket('states');
  aws.s3.put('states', 'web', read('terraform.tfstate'));
  const targets = ['s3://states/web'];
  const settings = { targets: [{ target: 's3://states/web', lockTable: 'locks' }] };
  const { states } = await scanFleet({ cwd, targets, settings, lockTable: false, offline: true });
  expect(states).toMatchObject([{ location: { lockTable: false } }]);
});

test.each([
  ['s3://st/a.tfstate', 'at least 3 characters'],
  ['s3://my states/a.tfstate', 'only letters, digits'],
  ['s3:///a.tfstate', 'names no bucket'],
])('%s is refused with its cause', async (target, cause) => {
  expect((await scanIn(tree({}), { targets: [target] })).states[0].error.message).toContain(cause);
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

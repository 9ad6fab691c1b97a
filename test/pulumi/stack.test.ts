import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { openEngine } from '../../src/apply/pulumi/automation.js';
import { agreeApartFrom, restoreInputs } from '../../src/apply/pulumi/exported-stack.js';
import { checkProject, inProject } from '../../src/apply/pulumi/project.js';
import { stackTarget } from '../../src/environment/stack-target.js';
import { fixture, scratch } from '../support/files.js';

vi.mock('@pulumi/pulumi/automation/index.js', () => Promise.reject(new Error('not installed')));

const LOCATION = { type: 'pulumi-cli', dir: '.', stack: 'organization/shop/dev' } as const;
const exported = (deployment) => Buffer.from(JSON.stringify({ version: 3, deployment }, null, 4));
const stackOf = (...resources) => exported({ resources });

test('a refresh loses neither the inputs nor the errors of the targets, and other bytes stay', () => {
  const recorded = stackOf(
    { urn: 'a', delete: true, inputs: { size: 0 } },
    { urn: 'a', initErrors: ['failed'], inputs: { size: 1 }, outputs: { size: 1 } },
    { urn: 'b', inputs: { size: 1 } },
  );
  const rest = [{ urn: 'b', inputs: { size: 2 } }];
  const refreshed = stackOf({ urn: 'a', inputs: { size: 2 }, outputs: { size: 2 } }, ...rest);
  expect(JSON.parse(restoreInputs(refreshed, recorded, ['a']).toString()).deployment.resources).toEqual([
    { urn: 'a', initErrors: ['failed'], inputs: { size: 1 }, outputs: { size: 2 } },
    ...rest,
  ]);
  expect(restoreInputs(recorded, recorded, ['a'])).toEqual(recorded);
});

test('two stacks agree across a new encryption and a change of the targets, and no other change', () => {
  const stack = (ciphertext, a, b, ...more) =>
    stackOf({ urn: 'a', inputs: { a } }, { urn: 'b', inputs: { b, key: { ciphertext } } }, ...more);
  expect(agreeApartFrom(stack('x', 1, 1), stack('y', 2, 1), ['a'])).toBe(true);
  expect(agreeApartFrom(stack('x', 1, 1), stack('x', 1, 2), ['a'])).toBe(false);
  expect(agreeApartFrom(stack('x', 1, 1), stack('x', 1, 1, { urn: 'c' }), ['a'])).toBe(false);
});

describe('the project', () => {
  const stack = readFileSync(fixture('pulumi/export-v3.json'));

  test('may keep its stack settings elsewhere, and refresh always', async () => {
    const dir = scratch('pulumi');
    expect(await checkProject(LOCATION, stack, dir)).toMatchObject({ alwaysRefreshes: false });
    mkdirSync(join(dir, 'stacks'));
    renameSync(join(dir, 'Pulumi.dev.yaml'), join(dir, 'stacks/Pulumi.dev.yaml'));
    await expect(checkProject(LOCATION, stack, dir)).rejects.toThrow('Pulumi.dev.yaml is missing');
    writeFileSync(
      join(dir, 'Pulumi.yaml'),
      '\uFEFFstackConfigDir: stacks\r\noptions:\r\n  refresh: always\r\n',
    );
    expect(await checkProject(LOCATION, stack, dir)).toMatchObject({ alwaysRefreshes: true });
  });

  test.each([
    [{ type: 'passphrase', state: { salt: 'a' } }, 'encryptionsalt: b', 'encryptionsalt'],
    [
      { type: 'cloud', state: { url: 'awskms://a', encryptedkey: 'k' } },
      'secretsprovider: awskms://a',
      'encryptedkey',
    ],
    [{ type: 'service' }, 'encryptionsalt: b', 'encryptionsalt'],
  ])('must have the secrets provider %j', async (provider, settings, key) => {
    const dir = scratch('pulumi');
    writeFileSync(join(dir, 'Pulumi.dev.yaml'), settings);
    await expect(checkProject(LOCATION, exported({ secrets_providers: provider }), dir)).rejects.toThrow(
      `The ${key} in Pulumi.dev.yaml is not the stack's`,
    );
  });

  test.each(['Pulumi.yaml', 'Pulumi.dev.yaml'])('must have a %s that can be parsed', async (name) => {
    const dir = scratch('pulumi');
    writeFileSync(join(dir, name), 'name: shop\ndescription: "secret"#comment\n');
    await expect(checkProject(LOCATION, stack, dir)).rejects.toThrow(`${name} is not valid YAML at line 2,`);
  });

  test('of an inline program must be parsed too, or the update would lack its configuration', async () => {
    const workDir = scratch('pulumi');
    writeFileSync(join(workDir, 'Pulumi.dev.yaml'), 'config:\n  shop:size: "2"#comment\n');
    const owner = await stackTarget(
      { name: 'dev', workspace: { workDir, program: async () => {} } },
      workDir,
    );
    const location = { ...LOCATION, inlineProject: 'shop' };
    await expect(inProject(location, stack, { cwd: workDir, owner, stores: {} }, vi.fn())).rejects.toThrow(
      'Pulumi.dev.yaml is not valid YAML at line 2,',
    );
  });

  test('must be the folder itself', async () => {
    await expect(checkProject(LOCATION, stack, scratch())).rejects.toThrow('holds no Pulumi.yaml');
  });
});

test('a missing optional package is named, with the way around it', async () => {
  await expect(
    openEngine(LOCATION, { dir: '.', alwaysRefreshes: false }, { cwd: '.', signal: undefined, log() {} }),
  ).rejects.toMatchObject({
    code: 'tool-missing',
    message: expect.stringMatching(/@pulumi\/pulumi.*--omit=optional/),
  });
});

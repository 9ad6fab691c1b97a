// The two internals of the Automation API that schedfix replaces, moved as a new release might move them.
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { LocalWorkspace, PulumiCommand, Stack } from '@pulumi/pulumi/automation/index.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openEngine } from '../../src/apply/pulumi/automation.js';
import { PulumiTransport } from '../../src/apply/pulumi/transport.js';
import { tree } from '../stores/tree.js';

const LOCATION = { type: 'pulumi-cli', dir: '.', stack: 'dev' } as const;

function open() {
  const cwd = tree({ pulumi: '#!/bin/sh\n[ "$1" = version ] && echo v3.125.0 || : >ran\n' });
  chmodSync(join(cwd, 'pulumi'), 0o755);
  vi.stubEnv('PATH', cwd);
  const opening = openEngine(
    LOCATION,
    { dir: '.', alwaysRefreshes: false },
    { cwd, signal: undefined, log: () => undefined },
  );
  return opening.finally(() => expect(existsSync(join(cwd, 'ran'))).toBe(false));
}

test('the pinned release has both', async () => {
  await expect(open()).resolves.toHaveProperty('preview');
});

test.each([
  ['run', PulumiCommand.prototype],
  ['setupEventLog', Stack.prototype],
])('without %s, nothing runs', async (name, prototype) => {
  const original = Object.getOwnPropertyDescriptors(prototype);
  onTestFinished(() => void Object.defineProperties(prototype, original));
  Reflect.deleteProperty(prototype, name);
  await expect(open()).rejects.toThrow(`.${name}, which schedfix replaces`);
});

test('a release that has them and goes round them is refused too', async () => {
  const select = vi.spyOn(LocalWorkspace, 'selectStack').mockResolvedValue({} as Stack);
  onTestFinished(() => select.mockRestore());
  await expect(open()).rejects.toThrow('PulumiCommand.run');
  const { run } = new PulumiTransport(LOCATION, undefined);
  await expect(run(['up', '--event-log', 'log.txt'], '.', {})).rejects.toThrow('Stack.setupEventLog');
});

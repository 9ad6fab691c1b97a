import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { emptySite } from './support/site.js';
import { CONFIGURATION } from './support/states.js';

// A limit on file sizes makes the kernel cut a write short without an error, as a disk that fills up does.
test('a write that the kernel cuts short replaces no file', async () => {
  const site = await emptySite();
  const text = `${CONFIGURATION}${'# padding\r\n'.repeat(5000)}`;
  site.write('main.tf', text);
  await site.plan({ offline: true, writeConfig: true });

  const command = [process.execPath, CLI, 'apply', 'plan.json', '--yes'];
  const { status } = spawnSync('sh', ['-c', 'ulimit -f 32 && exec "$@"', 'sh', ...command], {
    cwd: site.cwd,
  });
  expect(status).not.toBe(0);
  expect(site.read('main.tf')).toBe(text);
  expect(await site.runs()).toMatchObject([{ status: 'nothing-written' }]);
  expect(site.names().filter((name) => name.endsWith('.backup'))).toEqual([]);
});

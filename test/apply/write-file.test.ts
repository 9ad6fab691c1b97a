import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, chownSync, lstatSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { writeFileSafely } from '../../src/apply/write-file.js';
import { scan } from '../../src/index.js';
import { watchDisk } from '../faults/support/disk.js';
import { CLI } from '../support/cli.js';
import { emptySite, STATE } from './support/site.js';
import { CONFIGURATION, terraformState } from './support/states.js';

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

test.each([
  ['a source', ['repair', '--write-config', '--yes']],
  ['the state of --output', ['repair', '--output', 'new.tfstate', '--yes']],
  ['a plan', ['repair', '--save-plan', 'saved.plan']],
])('git would take no copy of %s, at any step', async (_, args) => {
  const site = await emptySite();
  const git = (...words) =>
    execFileSync('git', ['-c', 'core.excludesFile=', ...words], { cwd: site.cwd, encoding: 'utf8' });
  git('init', '--quiet');
  site.write('.gitignore', '*.tf\n*.tfstate\n*.lock.info\n*.plan\n');
  site.write('main.tf', CONFIGURATION);
  site.write(STATE, terraformState());

  // The disk is watched in this process alone.
  vi.stubEnv('TEST_CLI', 'in-process');
  const [copies, taken] = [new Set<string>(), new Set<string>()];
  const stop = watchDisk(() => {
    for (const name of site.names()) if (/^\.schedfix-tmp-.*bak$/.test(name)) copies.add(name);
    for (const name of git('ls-files', '--others', '--exclude-standard').split('\n'))
      if (name && !name.endsWith('.gitignore')) taken.add(name);
  });
  await site.cli([...args, '--offline']).finally(stop);
  expect([copies.size, [...taken]]).toEqual([1, []]);
  expect(readdirSync(site.cwd).filter((name) => name.startsWith('.schedfix-tmp-'))).toEqual([]);
});

test("no search reads a kill's leftover, and the next write clears all but those of a live process", async () => {
  const site = await emptySite();
  const copies = [process.ppid, process.pid, 2 ** 30].map((pid) => `.schedfix-tmp-${pid}-0123abcd/copy.bak`);
  for (const name of [STATE, ...copies]) site.write(name, terraformState());
  const { states } = await scan({ cwd: site.cwd, targets: ['.', '**/*'], offline: true });
  expect(states.map(({ source }) => source)).toEqual([STATE]);

  await writeFileSafely('a', site.path('a'), 'new');
  expect(site.names()).toEqual([copies[0], 'a', STATE]);
});

test('a write leaves the scratch folder of another write in this process alone', async () => {
  const site = await emptySite();
  const stop = watchDisk(async ({ name }) => {
    if (name !== 'rename') return;
    stop();
    await writeFileSafely('b', site.path('b'), 'second');
  });
  await writeFileSafely('a', site.path('a'), 'first').finally(stop);
  expect(site.files()).toEqual({ a: 'first', b: 'second' });
});

test('a write through a link keeps the link, and the mode and owner of its file', async () => {
  const site = await emptySite();
  const [file, link] = [site.path('shared/prod.tfvars'), site.path('terraform.tfvars')];
  site.write('shared/prod.tfvars', 'old');
  symlinkSync(file, link);
  chmodSync(file, 0o662);
  if (process.getuid() === 0) chownSync(file, 1234, 5678);
  const { mode, uid, gid } = statSync(file);

  await writeFileSafely('terraform.tfvars', link, 'new');
  expect(site.files()).toEqual({ 'shared/prod.tfvars': 'new' });
  expect([lstatSync(link).isSymbolicLink(), statSync(file)]).toMatchObject([true, { mode, uid, gid }]);
});

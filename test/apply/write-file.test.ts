import { execFileSync, spawnSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { scratchName } from '../../src/apply/scratch.js';
import { updateSharedFile, writeFileSafely } from '../../src/apply/write-file.js';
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

const scratchOf = (pid) => scratchName().replace(/\d+/, pid);
/** Another container's, where a process has our id. */
const FOREIGN_SCRATCH = `.schedfix-tmp-${process.pid}-0123abcd-0123abcd`;
const OLD_SCRATCH = '.schedfix-tmp-1-0123abcd';
const age = (folder) => utimesSync(folder, 0, statSync(folder).mtimeMs / 1000 - 61);

test("no search reads a kill's leftover, and the next write clears all that no process may still use", async () => {
  const site = await emptySite();
  const kept = [scratchOf(process.ppid), FOREIGN_SCRATCH].map((folder) => `${folder}/copy.bak`);
  const cleared = [scratchOf(process.pid), scratchOf(2 ** 30), OLD_SCRATCH].map(
    (folder) => `${folder}/copy.bak`,
  );
  for (const name of [STATE, ...kept, ...cleared]) site.write(name, terraformState());
  age(site.path(OLD_SCRATCH));
  const { states } = await scan({ cwd: site.cwd, targets: ['.', '**/*'], offline: true });
  expect(states.map(({ source }) => source)).toEqual([STATE]);

  await writeFileSafely('a', site.path('a'), 'new');
  expect(site.names()).toEqual([...kept, 'a', STATE].sort());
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

test("a shared file waits for another container's turn until that is a minute old, and not for a killed process's", async () => {
  const site = await emptySite();
  const [foreign, dead] = [FOREIGN_SCRATCH, scratchOf(2 ** 30)].map((name) => site.path(`${name}-turn`));
  for (const folder of [foreign, dead]) mkdirSync(folder);
  const next = vi.fn(async () => 'new');
  const update = updateSharedFile('a', site.path('a'), next);
  await vi.waitFor(() => expect(existsSync(dead)).toBe(false));
  await sleep(200);
  expect([next.mock.calls, existsSync(foreign)]).toEqual([[], true]);

  age(foreign);
  await update;
  expect([readdirSync(site.cwd), site.read('a')]).toEqual([['a'], 'new']);
});

test('a process that has lost its turn writes nothing', async () => {
  const site = await emptySite();
  const update = updateSharedFile('a', site.path('a'), async () => {
    for (const name of readdirSync(site.cwd)) rmSync(site.path(name), { recursive: true });
    site.write('a', 'theirs');
    return 'ours';
  });
  await expect(update).rejects.toThrow('could not be written');
  expect(site.files()).toEqual({ a: 'theirs' });
});

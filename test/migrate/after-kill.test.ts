// A migration that was killed after it announced its first write, and before it made it.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { apply, rollback } from '../../src/index.js';
import { cli } from '../support/cli.js';
import { action, estate } from './estate.js';

const MORNING = 'cron(0 8 * * ? *)';

async function killed() {
  const site = await estate(
    ['a', 'b'].map((name) => action(name, MORNING, 4, { resourceId: `service/c/${name}` })),
  );
  const { aws, cwd, read, write } = site;
  const before = ['main.tf', 'terraform.tfstate'].map((file) => [file, read(file)]);
  const { run, plan } = await site.run(site.saved([{ shift: '-30m' }]));

  for (const [file, text] of before) write(file, text);
  for (const name of ['a', 'b']) aws.targetActions.update(name, { schedule: MORNING });
  rmSync(join(cwd, 'm.lock.json'));
  const folder = join('.schedfix', 'runs', run);
  const journal = join(
    folder,
    readdirSync(join(cwd, folder)).find((name) => name.endsWith('.jsonl')),
  );
  const lines = read(journal).replace(/"pid":\d+/, `"pid":${2 ** 30}`);
  write(journal, lines.slice(0, lines.indexOf('\n', lines.indexOf('"aws-write"')) + 1));
  vi.setSystemTime(Date.now() + 1000);
  const migrate = (...flags) => cli(['migrate', 'm.yaml', '--write-config', '--yes', ...flags], { cwd });
  return { ...site, killedRun: run, plan, migrate };
}

test('a rerun migrates every action once, and nothing then asks to finish the killed run', async () => {
  const { cwd, plan, migrate, read, statuses } = await killed();
  const { code, stdout, stderr } = await migrate();
  expect([code, read('main.tf').match(/cron\(30 7 /g).length]).toEqual([0, 2]);
  expect(await statuses('m.yaml')).toEqual(['a done', 'b done']);
  expect(stderr).toContain('was interrupted');
  expect(stdout + (await migrate()).stderr).not.toContain('interrupted');

  const { outcomes } = await apply(plan, { cwd });
  expect(outcomes).toMatchObject([
    { status: 'refused', notes: [] },
    { status: 'refused', notes: [] },
  ]);
});

test("the killed run's rollback does not ask for a later run's edit to be taken back", async () => {
  const { cwd, killedRun, migrate, statuses } = await killed();
  expect((await migrate('--address', '*.b')).code).toBe(0);
  const { ok, outcomes } = await rollback({ cwd, run: killedRun });
  expect([ok, outcomes.flatMap(({ notes }) => notes)]).toEqual([true, []]);
  expect(await statuses('m.yaml')).toEqual(['a todo', 'b done']);
});

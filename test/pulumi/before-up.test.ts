// `before-up` and `beforeUp`, on files and over a fake CLI.
import { describe, expect, test, vi } from 'vitest';
import { apply, beforeUp, migrate } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { emptySite } from '../apply/support/site.js';
import { CRON, daysOn, pulumiExport, STALE, terraformState } from '../apply/support/states.js';
import { fakePulumi } from '../faults/support/fake-pulumi.js';
import { TOOL_STORES } from '../faults/support/stores.js';
import { exported, nightly, SECRET } from './stacks.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const HALF_PAST = CRON.replace('0', '30');
const PAUSE = daysOn(10);
const later = (at, minutes) => new Date(Date.parse(at) + minutes * 60_000).toISOString().replace('.000', '');
const containing = (text) => expect.stringContaining(text);

/** A stack whose schedule has stored `startTime`, and whose program has since had `edit`. */
async function deployed(startTime, edit = {}) {
  const site = await emptySite();
  const stack = JSON.parse(pulumiExport());
  const { resources } = stack.deployment;
  const program = Object.fromEntries(resources.map(({ id, inputs }) => [id, structuredClone(inputs)]));
  Object.assign(program.nightly, edit);
  resources[1].outputs.startTime = startTime;
  const pulumi = fakePulumi(site, program);
  const calls = [];
  pulumi.watch(({ name }) => calls.push(name));
  vi.mocked(runTool).mockImplementation(pulumi.run);
  const store = TOOL_STORES['a fake pulumi'](site);
  store.put(JSON.stringify(stack));
  return {
    ...site,
    pulumi,
    program,
    target: store.target,
    calls,
    run: () => beforeUp(store.target, { cwd: site.cwd }),
    start: () => JSON.parse(store.get()).deployment.resources[1].outputs.startTime,
  };
}

describe('beforeUp', () => {
  test.each([STALE, daysOn(0)])('clears the computed start %s, and runs no program', async (start) => {
    const stack = await deployed(start, { recurrence: HALF_PAST });
    expect(await stack.run()).toMatchObject({ ok: true, heldBack: [] });
    expect(stack.start()).toBeUndefined();
    expect(stack.calls).not.toContain('before pulumi preview');
    expect(stack.puts()).toEqual([]);
  });

  test.each([
    ['is as deployed', {}, PAUSE],
    ['changes a size', { maxSize: 5 }, PAUSE],
    ['adds runs', { recurrence: CRON.replace('0', '0,30') }, PAUSE],
    ['declares a start of its own', { recurrence: HALF_PAST, startTime: daysOn(20) }, PAUSE],
    ['has a new recurrence', { recurrence: HALF_PAST }, later(PAUSE, 30)],
    ['has a new zone', { timeZone: 'Etc/GMT-1' }, later(PAUSE, 23 * 60)],
  ])('keeps a pause on a run, where the program %s', async (_, edit, expected) => {
    const stack = await deployed(PAUSE, edit);
    expect(await stack.run()).toMatchObject({ ok: true, heldBack: [] });
    expect(stack.start()).toBe(expected);
    expect(await stack.run()).toMatchObject({ ok: true, run: null });
  });

  test('has its move of a pause undone by a rollback', async () => {
    const stack = await deployed(PAUSE, { recurrence: HALF_PAST });
    await stack.run();
    expect(await stack.rollback()).toMatchObject({ ok: true });
    expect(stack.start()).toBe(PAUSE);
  });

  test('clears a start that an earlier recurrence left', async () => {
    const stack = await deployed(later(daysOn(0), 10), { maxSize: 5 });
    await stack.run();
    expect(stack.start()).toBeUndefined();
  });

  test.each([
    [{ recurrence: SECRET }, 'secret'],
    [{ recurrence: 'nightly' }, 'No run of "nightly"'],
    [{ recurrence: HALF_PAST, endTime: later(PAUSE, 10) }, 'No run of'],
  ])('says that it cannot fit a pause to %j', async (edit, reason) => {
    const stack = await deployed(PAUSE, edit);
    expect(await stack.run()).toMatchObject({ ok: false, heldBack: [{ reason: containing(reason) }] });
    expect(stack.start()).toBe(PAUSE);
  });

  test('rejects if the preview of a pause fails', async () => {
    const stack = await deployed(PAUSE);
    stack.pulumi.watch(({ name }) => {
      if (name === 'before pulumi preview') throw new Error('no');
    });
    await expect(stack.run()).rejects.toMatchObject({ code: 'tool-failed', message: containing('paused') });
  });

  test('does not advise --via aws for a preview that cannot run', async () => {
    const stack = await deployed(PAUSE);
    vi.mocked(runTool).mockImplementation(async (tool, args, options) =>
      args.includes('preview')
        ? { ok: true, stdout: Buffer.alloc(0), stderr: '' }
        : stack.pulumi.run(tool, args, options),
    );
    await expect(stack.run()).rejects.toThrow(/Upgrade it\.$/);
  });

  test('is not ok until the program has the edit of a migration', async () => {
    const { aws, cwd, target, program, run } = await deployed(daysOn(0));
    aws.seedState(JSON.parse(terraformState()));
    const steps = [{ select: { name: 'nightly' }, set: { maxSize: 9 } }];
    const { plan } = await migrate({ cwd, targets: [target], steps, allow: ['unedited-source'] });
    expect(await apply(plan, { cwd })).toMatchObject({ ok: true });
    expect(await run()).toMatchObject({
      ok: false,
      heldBack: [{ rule: 'owed-edit', summary: 'In the program, set maxSize to 9.', flag: null }],
    });
    program.nightly.maxSize = 9;
    expect(await run()).toMatchObject({ ok: true, heldBack: [] });
  });

  test('rejects a stack that cannot be read or written', async () => {
    const { cwd, write } = await emptySite();
    write('dev.json', exported(nightly(), { pending_operations: [{}] }));
    await expect(beforeUp('dev.json', { cwd })).rejects.toMatchObject({ code: 'pending-operations' });
    await expect(beforeUp('absent.json', { cwd })).rejects.toMatchObject({ code: 'not-found' });
  });
});

describe('the command', () => {
  async function withExport(startTime) {
    const site = await emptySite();
    site.write('dev.json', exported(nightly({ outputs: { startTime } })));
    return { ...site, run: (...flags) => site.cli(['before-up', 'dev.json', ...flags]) };
  }

  test('shows the plan, writes only when told to, and then has nothing to do', async () => {
    const { run, read } = await withExport(STALE);
    expect(await run('--dry-run')).toMatchObject({ code: 0, stdout: containing(STALE) });
    expect(await run()).toMatchObject({ code: 1, stderr: containing('--yes') });
    expect(read('dev.json')).toContain(STALE);
    expect(await run('--yes')).toMatchObject({ code: 0, stdout: containing('To undo: schedfix rollback') });
    expect(read('dev.json')).not.toContain(STALE);
    const again = await run('--format', 'json');
    expect([again.code, JSON.parse(again.stdout)]).toMatchObject([0, { ok: true, run: null, changes: [] }]);
  });

  test('exits 2 for a pause in a file, which shows no program', async () => {
    const { run, read } = await withExport('2090-07-01T03:00:00Z');
    const { code, stdout } = await run('--yes', '--format', 'json');
    expect([code, JSON.parse(stdout)]).toMatchObject([
      2,
      { ok: false, heldBack: [{ reason: containing('pulumi:DIR') }] },
    ]);
    expect(read('dev.json')).toContain('2090-07-01T03:00:00Z');
  });

  test('warns that a project which always refreshes brings the starts back', async () => {
    const { run, write } = await withExport(STALE);
    write('Pulumi.yaml', 'name: shop\noptions:\n  refresh: always\n');
    expect((await run('--yes')).stdout.replace(/\s+/g, ' ')).toContain('pulumi up --refresh=false');
  });

  test('leaves a Terraform state alone', async () => {
    const { cli, read, write } = await emptySite();
    write('terraform.tfstate', terraformState());
    expect(await cli(['before-up', '.', '--yes'])).toMatchObject({
      code: 1,
      stderr: containing('no Pulumi stack'),
    });
    expect(read()).toBe(terraformState());
  });
});

// What a run leaves when it is killed in the middle of writing a file, and what every later call makes of that.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { apply, plan, scan } from '../../src/index.js';
import { TOOL_STORES } from '../faults/support/stores.js';
import { emptySite, STATE, statuses } from './support/site.js';
import { groupSchedule, repaired, terraformState } from './support/states.js';

/** Above the highest process id of any system. */
const DEAD_PID = 2 ** 30;
const PADDING = '0123456789'.repeat(50);
const USER_DATA = {
  mode: 'managed',
  type: 'aws_instance',
  name: 'web',
  instances: [{ attributes: { PADDING } }],
};
const ORIGINAL = terraformState([groupSchedule(), groupSchedule('weekly'), USER_DATA]);
const isNightly = { addresses: ['*.nightly'] };

/** A run that repairs `nightly`, and dies inside another resource's value. Earlier releases left valid JSON. */
async function tornSite({ pid = DEAD_PID, dataDir = '.schedfix', isMarked = false } = {}) {
  const site = await emptySite();
  const options = { cwd: site.cwd, offline: true, dataDir };
  site.write(STATE, ORIGINAL);
  const other = (await plan({ ...options, addresses: ['*.weekly'] })).plan;
  await site.plan({ offline: true, ...isNightly });
  const { run } = await site.apply(options);

  const cut = site.read().indexOf(PADDING) + 100;
  const mixed = site.read().slice(0, cut) + ORIGINAL.slice(cut);
  expect(JSON.parse(mixed).resources[2]).not.toEqual(USER_DATA);
  const torn = isMarked ? `!${mixed.slice(1)}` : mixed;
  site.write(STATE, torn);
  const journal = site.names().find((name) => name.endsWith('.jsonl'));
  const lines = site.read(journal).replace(/"pid":\d+/, `"pid":${pid}`);
  site.write(journal, lines.slice(0, lines.indexOf('{"type":"unlock"')));
  return { ...site, options, run, torn, other };
}

/** As release 1.0 did, which never looked at another run's journal. */
async function repairOnTop({ cwd, path, options }) {
  const { run } = await apply((await plan({ cwd, offline: true, dataDir: 'other' })).plan, {
    cwd,
    dataDir: 'other',
  });
  renameSync(path(`other/runs/${run}`), path(`${options.dataDir}/runs/${run}`));
  return run;
}

const UNFINISHED = { status: 'incomplete', problems: [{ code: 'unfinished-write' }] };

test.each([true, false])(
  'a scan names the command that mends a torn state (marked: %s)',
  async (isMarked) => {
    const site = await tornSite({ dataDir: 'my data', isMarked });
    const flags = ['--offline', '--data-dir', 'my data'];
    const { code, json } = await site.cli(['scan', '--format', 'json', ...flags]);
    expect([code, json.states, json.findings]).toMatchObject([1, [UNFINISHED], []]);
    expect(json.states[0].problems[0].message).toContain(
      `schedfix rollback ${site.run} --state ${STATE} --data-dir 'my data'`,
    );
    expect([(await site.cli(['repair', '--yes', ...flags])).code, site.read()]).toEqual([1, site.torn]);

    expect(statuses(await site.rollback({ ...site.options, sources: [STATE] }))).toEqual(['rolled-back']);
    expect(site.read()).toBe(ORIGINAL);
    expect((await scan(site.options)).states).toMatchObject([{ status: 'ok' }]);
  },
);

const MARKED = {
  error: { code: 'unfinished-write', message: expect.stringMatching(/cut off.*rollback.*lost/) },
};
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  [STATE, Buffer.from(ORIGINAL)],
  ['state.json', Buffer.from(ORIGINAL)],
  ['one-line.json', Buffer.from(JSON.stringify(JSON.parse(ORIGINAL)))],
  ['bom.json', Buffer.from(`\ufeff${ORIGINAL}`)],
  ['little-endian.json', utf16(`\ufeff${ORIGINAL}`)],
  ['big-endian.json', utf16(ORIGINAL).swap16()],
  ['state.json.gz', gzipSync(ORIGINAL)],
  ['state.json.zst', Buffer.from('28b52ffd0000', 'hex')],
])('with no data folder, a search still reports the marked file %s', async (name, bytes) => {
  const site = await emptySite();
  site.write(name, Buffer.concat([Buffer.from('!'), bytes.subarray(1)]));
  site.write('other.json', '!include base.json');
  expect((await scan({ cwd: site.cwd, offline: true })).states).toMatchObject([{ source: name, ...MARKED }]);
});

test('a marked file is reported before the tool that keeps its state there is asked for it', async () => {
  const site = await tornSite({ isMarked: true });
  const { target } = TOOL_STORES['a fake terraform'](site);
  expect((await scan({ ...site.options, targets: [target] })).states).toMatchObject([MARKED]);
});

test('it is known under another name, from another folder, and when it is no JSON', async () => {
  const site = await tornSite();
  site.write('sub/.keep', '');
  symlinkSync(site.path(STATE), site.path('sub/link.tfstate'));
  const elsewhere = { cwd: site.path('sub'), dataDir: '../.schedfix', offline: true };
  expect((await scan(elsewhere)).states).toMatchObject([UNFINISHED]);
  site.write(STATE, repaired(ORIGINAL) + ORIGINAL.slice(repaired(ORIGINAL).length));
  expect((await scan(site.options)).states).toMatchObject([UNFINISHED]);
});

test('it is known behind a tool that keeps its state in that file', async () => {
  const site = await tornSite();
  const { target } = TOOL_STORES['a fake terraform'](site);
  symlinkSync(STATE, site.path('remote'));
  const options = { ...site.options, targets: [target] };
  expect((await scan(options)).states).toMatchObject([UNFINISHED]);
  const unaware = (await plan({ ...options, dataDir: 'other' })).plan;
  expect(statuses(await apply(unaware, options))).toEqual(['refused: unfinished-write']);
});

test("another run's plan mends it before its own write", async () => {
  const site = await tornSite();
  const { outcomes } = await apply(site.other, site.options);
  expect(outcomes).toMatchObject([{ status: 'applied', notes: [expect.stringContaining('restored')] }]);
  expect(JSON.parse(site.read()).resources[2]).toEqual(USER_DATA);
  // Terraform's next write is no cause for doubt.
  site.write(STATE, site.read().replace('untouched', 'changed later'));
  expect(await scan(site.options)).toMatchObject({ states: [{ status: 'ok' }], notices: [] });
});

test.each(['first', 'second'])(
  'a second run on top of it is seen, and undoing the %s mends it',
  async (which) => {
    const site = await tornSite();
    const second = await repairOnTop(site);
    expect((await scan(site.options)).states).toMatchObject([UNFINISHED]);
    expect((await site.rollback({ run: which === 'first' ? site.run : second })).ok).toBe(true);
    expect(site.read()).toBe(ORIGINAL);
  },
);

test('a run that release 1.0 called rolled back is still mended', async () => {
  const site = await tornSite();
  await repairOnTop(site);
  const journal = site.names().find((name) => name.includes(`${site.run}/journal`));
  const header = site.read(journal).split('\n')[0].replace('"apply"', '"rollback"').replace(':2,', ':1,');
  const records = [{ type: 'rolled-back', source: STATE }, { type: 'end' }].map((one) => JSON.stringify(one));
  site.write(journal.replace('0001', '0002'), `${[header, ...records].join('\n')}\n`);
  expect(statuses(await site.rollback({ run: site.run }))).toEqual(['rolled-back']);
  expect(site.read()).toBe(ORIGINAL);
  expect(statuses(await site.rollback({ run: site.run }))).toEqual(['already-rolled-back']);
});

test('damage that something else has built on is refused, until the user has dealt with it', async () => {
  const site = await tornSite();
  const second = await repairOnTop(site);
  const later = site.read().replace('untouched', 'changed later');
  site.write(STATE, later);
  expect((await scan(site.options)).states).toMatchObject([UNFINISHED]);
  expect(statuses(await site.rollback({ run: second }))).toEqual(['refused: unfinished-write']);
  expect(site.read()).toBe(later);
  rmSync(site.path(`.schedfix/runs/${site.run}`), { recursive: true });
  expect((await site.rollback({ run: second })).ok).toBe(true);
});

test('where the bytes no longer tell, nothing is called restored, and the backup is named', async () => {
  const site = await tornSite();
  site.write(STATE, site.torn.replace('untouched', 'changed later'));
  const doubt = expect.stringMatching(/no longer show .* Compare it with .*\.backup/);
  expect((await scan(site.options)).notices).toEqual([{ message: doubt }]);
  expect((await site.rollback()).outcomes[0].notes).toEqual([doubt]);
  expect(site.read()).toContain('changed later');
});

test.runIf(process.platform === 'linux')(
  'a killed run that nobody has reaped blocks no rollback',
  async () => {
    // The shell becomes `sleep`, which never waits for the child that it inherits.
    const parent = spawn('sh', ['-c', 'sleep 0.1 & echo $!; exec sleep 600']);
    onTestFinished(() => void parent.kill());
    const pid = Number(String(await once(parent.stdout, 'data')));
    await vi.waitFor(() => expect(readFileSync(`/proc/${pid}/status`, 'utf8')).toContain('zombie'), 30_000);
    const site = await tornSite({ pid });
    expect(statuses(await site.rollback())).toEqual(['rolled-back']);
  },
);

test('a run that leaves out a torn state ends with the command that finishes the interrupted run', async () => {
  const site = await tornSite();
  site.write('other.tfstate', terraformState([groupSchedule('monthly')]));
  const { code, stdout } = await site.cli(['repair', '--yes', '--offline']);
  expect(code).toBe(1);
  expect(stdout.trimEnd().split('\n').slice(-3)).toEqual([
    expect.stringContaining(
      `1 applied, but ${STATE} cannot be planned until an earlier run is finished or undone`,
    ),
    expect.stringMatching(/^To undo: /),
    expect.stringContaining(
      `To finish the interrupted run: schedfix apply .schedfix/runs/${site.run}/plan.json`,
    ),
  ]);
});

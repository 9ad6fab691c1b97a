// Sequences of relative steps, removals and pauses ahead, by both routes. The oracle knows each action's two possible values.
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { targetAction, writeState } from '../support/states.js';
import { look } from './oracle/look.js';
import { DAY, HOUR, nextRun } from './oracle/timing.js';
import { weighted } from './support/draws.js';
import { ACTIONS, SOURCES, type Name } from './support/estate.js';
import { runKillable } from './support/kill.js';
import { openSite, type Site } from './support/site.js';

const numRuns = Number(process.env.FUZZ_RUNS ?? 12);
const seed = Number(process.env.FUZZ_SEED ?? 1);

const WINDOW = { from: '2031-01-12T00:00:00Z', until: '2031-01-14T00:00:00Z' };
const MIGRATIONS = {
  shift: { select: { name: ['open', 'close'] }, shift: '-1h' },
  scale: { select: { name: ['open', 'up'] }, scale: { maxSize: 1.5 } },
  remove: { select: { ended: true }, remove: true },
  freeze: { select: { name: 'down' }, pause: WINDOW },
};
type Migration = keyof typeof MIGRATIONS;

const VALUES: [Migration, Name, 'schedule' | 'maxSize', unknown, unknown][] = [
  ['shift', 'open', 'schedule', 'cron(0 7 * * ? *)', 'cron(0 6 * * ? *)'],
  ['shift', 'close', 'schedule', 'cron(0 19 * * ? *)', 'cron(0 18 * * ? *)'],
  ['scale', 'open', 'maxSize', 8, 12],
  ['scale', 'up', 'maxSize', 8, 12],
];

const SALE = {
  service_namespace: 'ecs',
  scalable_dimension: 'ecs:service:DesiredCount',
  schedule: 'cron(0 9 * * ? *)',
  end_time: '2030-12-01T00:00:00Z',
};
const SALE_SOURCE = `resource "aws_appautoscaling_scheduled_action" "sale" {
  name = "sale"
  resource_id = "service/shop/sale"
${Object.entries(SALE)
  .map(([name, value]) => `  ${name} = "${value}"\n`)
  .join('')}  scalable_target_action {
    min_capacity = 3
  }
}
`;

const migration = fc.constantFrom(...(Object.keys(MIGRATIONS) as Migration[]));
const kill = weighted([3, fc.constant(null)], [1, fc.record({ writes: fc.nat(4), later: fc.nat(12) })]);
const steps = fc.array(
  weighted<object>(
    [6, fc.record({ migration, via: fc.constantFrom('aws', 'source'), kill })],
    [3, fc.record({ undo: fc.nat(2) })],
    [2, fc.record({ hours: fc.constantFrom(2, 24, 72) })],
    [2, fc.constant({ isPipeline: true })],
  ),
  { minLength: 3, maxLength: 10, size: 'max' },
);

/** Gives AWS and the states the source's values, as an apply would. */
function applySource(site: Site): void {
  for (const [, name, field] of VALUES) {
    const value = look(site).actions[name].source[field];
    site.changeByHand(name, { [field]: value });
    const state = JSON.parse(site.read(ACTIONS[name].stateFile));
    const { attributes } = state.resources.find((resource) => resource.name === name).instances[0];
    if (field === 'schedule') attributes.schedule = value;
    else if (ACTIONS[name].isOnGroup) attributes.max_size = value;
    else attributes.scalable_target_action[0].max_capacity = String(value);
    site.write(ACTIONS[name].stateFile, JSON.stringify({ ...state, serial: state.serial + 1 }, null, 2));
  }
}

async function checkStatus(site: Site, count: (status: string) => void): Promise<void> {
  const { actions, files } = look(site);
  const { code, json } = await site.run('status', 'migrations', '--format', 'json');
  expect([site.aws.writes(), look(site).files]).toEqual([[], files]);
  // A unit that a kill has left half done is an error, until its run is finished.
  if (code === 1) return void expect(JSON.stringify(json.states)).toMatch(/unfinished-write/);
  const said = (file, name) =>
    json.migrations
      .find((one) => one.file === `migrations/${file}.yaml`)
      .actions.find(({ address }) => address.endsWith(`.${name}`))?.status;
  const expected = (inSource, inAws) => (inSource ? (inAws ? 'done' : 'unapplied') : inAws ? 'owed' : 'todo');

  for (const [file, name, field, , after] of VALUES) {
    const { source, live } = actions[name];
    const isRecorded =
      existsSync(site.path(`migrations/${file}.lock.json`)) &&
      site.read(`migrations/${file}.lock.json`).includes(`"${name}"`);
    if (source[field] === after) expect(isRecorded, `${file} of ${name} is recorded`).toBe(true);
    if (isRecorded)
      expect(said(file, name), `${file} of ${name}`).toBe(
        expected(source[field] === after, live[field] === after),
      );
    else expect(said(file, name)).not.toBe('done');
    count(said(file, name));
  }
  const isGone = site.aws.targetActions.all().every(({ name }) => name !== 'sale');
  expect(said('remove', 'sale')).toBe(expected(!site.read('sale/main.tf').includes('"sale"'), isGone));
  const {
    now,
    actions: { down },
  } = look(site);
  if (now < Date.parse(WINDOW.from) - 5 * HOUR) {
    expect(said('freeze', 'down')).toBe('waiting');
    expect(nextRun(down.live, now) - now).toBeLessThan(DAY);
  }
}

async function play(site: Site, sequence, count): Promise<void> {
  const sale = targetAction('sale', 'service/shop/sale', {
    ...SALE,
    scalable_target_action: [{ min_capacity: '3', max_capacity: '' }],
  });
  site.write('sale/main.tf', SALE_SOURCE);
  site.aws.seedState(writeState(site.cwd, 'sale/terraform.tfstate', [sale]));
  for (const [name, step] of Object.entries(MIGRATIONS))
    site.write(`migrations/${name}.yaml`, JSON.stringify({ version: 1, steps: [step] }));
  const runs = async () =>
    (await site.run('rollback', '--list', '--format', 'json')).json.runs.map(({ run }) => run);
  const ANY_HOUR = ['--yes', '--allow', 'skipped-run', '--format', 'json'];
  let hasApplied = false;

  for (const step of sequence) {
    if (step.hours) site.wait(step.hours * HOUR);
    else if (step.isPipeline) [hasApplied] = [true, applySource(site)];
    else if (step.migration) {
      const route = step.via === 'source' ? ['--via', 'source'] : ['--write-config'];
      const args = ['migrate', `migrations/${step.migration}.yaml`, ...route, ...ANY_HOUR];
      // The kill puts back only the actions of the shared estate.
      const cut = step.kill && step.migration !== 'remove' ? await runKillable(site, args, step.kill) : null;
      const { json } = cut?.result ?? (await site.run(...args));
      expect(json.error).toBeUndefined();
      if (step.via === 'source')
        expect([site.aws.writes(), json.changes.filter(({ target }) => target !== 'configuration')]).toEqual([
          [],
          [],
        ]);
      cut?.kill?.();
      if (cut?.kill && existsSync(site.path(`.schedfix/runs/${json.run}/plan.json`)))
        expect((await site.run('apply', `.schedfix/runs/${json.run}/plan.json`, ...ANY_HOUR)).code).not.toBe(
          1,
        );
    } else {
      const run = (await runs())[step.undo];
      if (run) await site.run('rollback', run, ...ANY_HOUR);
    }

    for (const [, name, field, ...both] of VALUES)
      for (const values of Object.values(look(site).actions[name]))
        expect(both, `${field} of ${name}`).toContain(values[field]);
    await checkStatus(site, count);
  }

  if (hasApplied) return;
  for (const run of await runs()) await site.run('rollback', run, ...ANY_HOUR);
  for (const [file, text] of Object.entries({ ...SOURCES, 'sale/main.tf': SALE_SOURCE }))
    expect(site.read(file)).toBe(text);
  expect(
    Object.keys(MIGRATIONS).filter((name) => existsSync(site.path(`migrations/${name}.lock.json`))),
  ).toEqual([]);
}

test(
  'no sequence shifts or scales an action twice, and status says what each copy holds',
  { timeout: 0 },
  async () => {
    const seen = new Set();
    await fc.assert(
      fc.asyncProperty(steps, async (sequence) => {
        const site = await openSite();
        await play(site, sequence, (status) => seen.add(status)).finally(() => site.close());
      }),
      { numRuns, seed, unbiased: true, includeErrorInReport: true },
    );
    expect([...seen]).toEqual(expect.arrayContaining(['todo', 'unapplied', 'done']));
  },
);

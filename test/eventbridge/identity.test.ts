// A schedule is known by its schedule group and its name, whatever its address and whatever it resizes.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { apply, capacity, list, renderPlanMarkdown, scan } from '../../src/index.js';
import { estate } from '../migrate/estate.js';
import { calling, DATABASE, scheduler } from './resources.js';

const shifting = (shift) => [{ select: { kind: 'scheduler-schedule' }, shift }];

/** The database's stop and start, both called `reports`, in two schedule groups. */
const NAMESAKES = [
  ['stop', 20],
  ['start', 6],
].map(([verb, hour]) => {
  const call = calling(`rds:${verb}DBInstance`, { DbInstanceIdentifier: 'reports' });
  const { stored, block } = scheduler('reports', `cron(0 ${hour} * * ? *)`, { ...call, group_name: verb });
  return { stored: { ...stored, name: verb }, block: block.replace('" "reports" {', `" "${verb}" {`) };
});

test('a job whose block is renamed is not shifted again, with no data folder to say so', async () => {
  const site = await estate([scheduler('job', 'cron(0 2 * * ? *)')]);
  const file = site.saved(shifting('1h'));
  await site.run(file);
  rmSync(join(site.cwd, '.schedfix'), { recursive: true });
  const state = JSON.parse(site.read('terraform.tfstate'));
  state.resources[0].name = 'moved';
  site.write('terraform.tfstate', JSON.stringify(state));
  site.write('main.tf', site.read('main.tf').replace('" "job" {', '" "moved" {'));
  const { puts, held } = await site.planFor(file);
  expect([puts, held]).toEqual([[], {}]);
  expect(await site.statuses(file)).toEqual([expect.stringMatching(/^moved done/)]);
});

test('namesakes in two schedule groups each have an entry in the record', async () => {
  const site = await estate(NAMESAKES);
  for (const name of ['stop', 'start']) site.aws.scheduleGroups.put({ name });
  const file = site.saved(shifting('1h'));
  await site.run(file, { addresses: ['*.stop'] });
  await site.run(file);
  expect(
    site.aws.schedules
      .all()
      .map(({ schedule }) => schedule)
      .sort(),
  ).toEqual(['cron(0 21 * * ? *)', 'cron(0 7 * * ? *)']);
});

test('namesakes whose schedule groups are computed both count in the forecast', async () => {
  const { cwd, write } = await estate([]);
  const computed = ({ block }) =>
    block.replace(/group_name = "(\w+)"/, 'group_name = aws_scheduler_schedule_group.$1.id');
  write('main.tf', NAMESAKES.map(computed).join('\n'));
  const [row] = (await capacity({ cwd, offline: true, days: 3 })).capacity;
  expect([row.lowest.desiredCapacity, row.highest.desiredCapacity]).toEqual([0, 1]);
});

test('a schedule that AWS has turned into a job no longer counts for its database', async () => {
  const { cwd, aws } = await estate(DATABASE);
  const target = {
    ...aws.schedules.get('start').target,
    Arn: 'arn:aws:lambda:us-east-1:123456789012:function:x',
  };
  aws.schedules.update('start', { target });
  expect(Object.fromEntries((await list({ cwd })).actions.map(({ name, target }) => [name, target]))).toEqual(
    { start: null, stop: 'reports' },
  );
});

test('a database that runs meets any minimum, and a stopped one does not', async () => {
  const { cwd } = await estate(DATABASE);
  const rulesIn = async (during) =>
    (await scan({ cwd, settings: { expect: [{ during, minAtLeast: 2 }] } })).findings.map(({ rule }) => rule);
  expect([await rulesIn('08:00-18:00'), await rulesIn('21:00-22:00')]).toEqual([[], ['unmet-expectation']]);
});

test('a schedule that now invokes something else has drifted, and a saved removal leaves it alone', async () => {
  const site = await estate([scheduler('job', 'cron(0 2 * * ? *)')]);
  const { cwd, aws } = site;
  const { plan } = await site.planFor([{ select: { kind: 'scheduler-schedule' }, remove: true }]);
  const Arn = 'arn:aws:lambda:us-east-1:123456789012:function:other';
  aws.schedules.update('job', { target: { ...aws.schedules.get('job').target, Arn } });
  expect((await scan({ cwd })).findings).toMatchObject([
    { rule: 'drifted-action', field: 'invokes', live: Arn },
  ]);
  expect((await apply(plan, { cwd })).ok).toBe(false);
  expect(aws.schedules.all()).toHaveLength(1);
});

test('one instance of a for_each is paused, and the review shows nothing of an input', async () => {
  const both = ['orders', 'reports'].map((name) =>
    scheduler(name, 'cron(0 20 * * ? *)', calling('rds:stopDBInstance', { DbInstanceIdentifier: name })),
  );
  const site = await estate(both);
  const instances = both.map(({ stored }) => ({ index_key: stored.name, ...stored.instances[0] }));
  const state = JSON.parse(site.read('terraform.tfstate'));
  site.write(
    'terraform.tfstate',
    JSON.stringify({ ...state, resources: [{ ...both[0].stored, instances }] }),
  );
  site.write(
    'main.tf',
    both[0].block
      .replace('  name = "orders"', '  for_each = toset(["orders", "reports"])\n  name = each.key')
      .replace('\\"orders\\"', () => '\\"${each.key}\\"'),
  );
  const steps = [
    { select: { kind: 'scheduler-schedule', target: 'orders' }, pause: { until: '2031-01-20T00:00:00Z' } },
  ];
  expect(renderPlanMarkdown(await site.planFor(steps))).not.toMatch(/target\.input|desiredCapacity/);
  expect((await site.run(steps)).ok).toBe(true);
  expect(site.aws.schedules.all().map(({ startTime }) => startTime)).toEqual(['2031-01-20T19:59:00Z', null]);
});

test.for(['aws', 'source'])('a rate with no start waits for --allow skipped-run, via %s', async (via) => {
  const site = await estate([scheduler('poll', 'rate(5 minutes)')]);
  const steps = [{ select: { kind: 'scheduler-schedule' }, zone: { to: 'Asia/Tokyo', keep: 'clock' } }];
  expect((await site.planFor(steps, { via })).plan.heldBack).toMatchObject([{ flag: '--allow skipped-run' }]);
  expect((await site.run(steps, { via, allow: ['skipped-run'] })).ok).toBe(true);
  expect(site.read('main.tf')).toContain('"Asia/Tokyo"');
});

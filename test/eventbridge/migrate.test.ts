import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { apply, listRuns, plan, readPlan, rollback, savePlan, scan } from '../../src/index.js';
import { estate } from '../migrate/estate.js';
import { DATABASE, EVERY_SETTING, rule, scheduler } from './resources.js';

const NIGHTLY = 'cron(0 2 * * ? *)';
const PASSED = '2030-06-01T00:30:00Z';
const IGNORES_START = '  lifecycle {\n    ignore_changes = [start_date]\n  }\n';
const ZONE = { zone: { to: 'Asia/Tokyo', keep: 'clock' } };
const PAUSE = { pause: { until: '2031-01-20T00:00:00Z' } };
const REMOVE = { remove: true };
const STACK_FILE = '.pulumi/stacks/shop/dev.json';
const LATER = { set: { schedule: 'cron(0 3 * * ? *)' } };

const on = (operation, select = {}) => [{ select: { kind: 'scheduler-schedule', ...select }, ...operation }];
const onRules = (operation) => on(operation, { kind: 'event-rule' });
const settingsOf = ({ schedules }) => schedules.all().map((one) => ({ ...one, createdAt: 0, modifiedAt: 0 }));
const storedIn = ({ read }) => JSON.parse(read('terraform.tfstate')).resources;
const storedStart = (site) => storedIn(site)[0].instances[0].attributes.start_date || null;
const whole = (site) => [settingsOf(site.aws), site.read('main.tf'), storedIn(site)];
const findingsIn = async ({ cwd }) => (await scan({ cwd })).findings.map(({ rule }) => rule);

async function lab(values = {}) {
  const site = await estate([scheduler('job', NIGHTLY, { ...EVERY_SETTING, ...values })]);
  site.aws.scheduleGroups.put({ name: 'lab' });
  return site;
}

describe.each(['ENABLED', 'DISABLED'])('a schedule that is %s', (state) => {
  test.each([
    ['zone', ZONE, { timeZone: 'Asia/Tokyo' }, '"Asia/Tokyo"'],
    [
      'set',
      { set: { endTime: '2035-01-01T00:00:00Z' } },
      { endTime: '2035-01-01T00:00:00Z' },
      '"2035-01-01T',
    ],
    ['shift', { shift: '-30m' }, { schedule: 'cron(30 1 * * ? *)' }, '"cron(30 1 * * ? *)"'],
    ['pause', PAUSE, { startTime: '2031-01-20T01:59:00Z' }, 'ignore_changes = [start_date]'],
    ['remove', REMOVE, null, /^$/],
  ])('%s changes it once, keeps every other setting, and rolls back', async (_, operation, changed, text) => {
    const site = await lab({ state });
    const [before, file] = [whole(site), site.saved(on(operation))];
    expect(await site.statuses(file)).toEqual([expect.stringMatching(/^job todo/)]);

    expect(await site.run(file)).toMatchObject({ ok: true, held: {} });
    expect(settingsOf(site.aws)).toEqual(changed ? [{ ...before[0][0], ...changed }] : []);
    expect(site.read('main.tf')).toMatch(text);
    expect(await site.statuses(file)).toEqual([expect.stringMatching(/^job done/)]);
    expect((await site.planFor(file)).plan).toMatchObject({ entries: [], heldBack: [] });
    expect(await findingsIn(site)).not.toContain('drifted-action');

    expect(await rollback({ cwd: site.cwd })).toMatchObject({ ok: true });
    expect(whole(site)).toEqual(before);
  });
});

test.each([ZONE, PAUSE, REMOVE])(
  'a saved plan of %j applies, though each write loses its first answer',
  async (step) => {
    const site = await lab();
    const [{ aws, cwd }, before] = [site, whole(site)];
    const planned = (await site.planFor(on(step))).plan;
    await savePlan(join(cwd, 'plan.json'), planned);
    const saved = await readPlan(join(cwd, 'plan.json'));
    expect(saved).toEqual(planned);
    for (const operation of ['UpdateSchedule', 'DeleteSchedule', 'CreateSchedule'])
      aws.inject({ operation, times: 1 }, 'drop-after');
    expect(await apply(saved, { cwd })).toMatchObject({ ok: true });
    expect(settingsOf(aws)).not.toEqual(before[0]);
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(whole(site)).toEqual(before);
  },
);

test('a removal comes back as the apply found it, never over a namesake, and after a denial', async () => {
  const { aws, cwd, planFor } = await lab();
  const planned = await planFor(on(REMOVE));
  aws.schedules.update('job', { description: 'New' });
  const before = settingsOf(aws);
  expect(await apply(planned.plan, { cwd })).toMatchObject({ ok: true });

  aws.schedules.put({ ...before[0], schedule: 'rate(1 day)' });
  expect(await rollback({ cwd })).toMatchObject({ ok: false });
  aws.schedules.delete('job');
  const allow = aws.inject('iam:PassRole', 'deny');
  expect(await rollback({ cwd })).toMatchObject({ ok: false });
  allow();
  expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect(settingsOf(aws)).toEqual(before);
});

test('a setting that changes between the plan and its apply survives', async () => {
  const { aws, cwd, planFor } = await lab();
  const planned = await planFor(on(ZONE));
  aws.schedules.update('job', { description: 'New' });
  expect(await apply(planned.plan, { cwd })).toMatchObject({ ok: true });
  aws.schedules.update('job', { state: 'DISABLED' });
  expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect(aws.schedules.get('job')).toMatchObject({ description: 'New', state: 'DISABLED', timeZone: 'UTC' });
});

describe.each([
  ['Novel', () => ({ extra: { Novel: 1 } })],
  ['Target.Novel', ({ target }) => ({ target: { ...target, Novel: { On: true } } })],
])('the unknown member %s', (path, gained) => {
  test.each([ZONE, REMOVE])('stops %j, at the plan and at the apply', async (step) => {
    const site = await lab();
    const { aws, cwd, planFor } = site;
    const planned = await planFor(on(step));
    aws.schedules.update('job', gained(aws.schedules.get('job')));
    const before = whole(site);
    expect((await planFor(on(step))).held.job).toContain(path);
    const result = await apply(planned.plan, { cwd });
    expect([result.ok, JSON.stringify(result.outcomes)]).toEqual([false, expect.stringContaining(path)]);
    expect([whole(site), aws.writes()]).toEqual([before, []]);
  });

  test('stops a rollback', async () => {
    const { aws, cwd, run } = await lab();
    await run(on(ZONE));
    aws.schedules.update('job', gained(aws.schedules.get('job')));
    const result = await rollback({ cwd });
    expect([result.ok, JSON.stringify(result.outcomes)]).toEqual([false, expect.stringContaining(path)]);
    expect(aws.writes()).toHaveLength(1);
  });
});

describe.each([false, true])('where updateTakesOldStart is %s', (updateTakesOldStart) => {
  const END = { set: { endTime: '2035-01-01T00:00:00Z' } };
  const UNDECLARED = { start_date: PASSED, written: { start_date: null }, extra: IGNORES_START };
  async function siteOf(expression, values) {
    const site = await estate([scheduler('job', expression, values)]);
    site.aws.behaviour.updateTakesOldStart = updateTakesOldStart;
    return site;
  }

  test.each([
    ['a rate with no start', 'rate(5 hours)', {}, END, 'count afresh'],
    ['a pause of a rate', 'rate(5 hours)', UNDECLARED, PAUSE, /rate/],
    ['a declared start that has passed', NIGHTLY, { start_date: PASSED }, ZONE, /startTime/],
    ['a size', NIGHTLY, {}, { set: { minSize: 1 } }, 'input'],
  ])('%s is held back', async (_, expression, values, step, reason) => {
    const { held, plan } = await (await siteOf(expression, values)).planFor(on(step));
    expect([held.job, plan.entries]).toEqual([expect.stringMatching(reason), []]);
  });

  // Counted from PASSED, the rate's next run is at 16:30.
  test.each([
    ['an undeclared start of a cron', NIGHTLY, UNDECLARED, END, null],
    ['an ignored start of a cron', NIGHTLY, { start_date: PASSED, extra: IGNORES_START }, END, null],
    [
      'a declared start that the step clears',
      NIGHTLY,
      { start_date: PASSED },
      { set: { ...END.set, startTime: null } },
      null,
    ],
    ['an undeclared start of a rate', 'rate(5 hours)', UNDECLARED, END, '2031-01-08T16:30:00Z'],
  ])('%s does not fail the write or its rollback', async (_, expression, values, step, startTime) => {
    const site = await siteOf(expression, values);
    const { aws, cwd } = site;
    expect(await site.run(on(step))).toMatchObject({ ok: true, held: {} });
    expect(aws.schedules.get('job')).toMatchObject({ ...END.set, startTime });
    expect((await site.planFor(on(step))).plan).toMatchObject({ entries: [], heldBack: [] });
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(aws.schedules.get('job')).toMatchObject({ endTime: null, startTime });
    expect(storedStart(site)).toBe(startTime);
  });

  test.each([
    [NIGHTLY, null],
    ['rate(5 hours)', '2031-01-08T16:30:00Z'],
  ])('a removed %s whose start has passed comes back with the same runs', async (expression, startTime) => {
    const { aws, cwd, run } = await siteOf(expression, UNDECLARED);
    expect(await run(on(REMOVE))).toMatchObject({ ok: true, held: {} });
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(aws.schedules.get('job')).toMatchObject({ schedule: expression, startTime });
  });

  test.each([
    [{}, '2031-01-09T00:00:00Z', null],
    [{ start_date: PASSED }, '2031-01-08T16:30:00Z', '2031-01-08T16:30:00Z'],
  ])('a rate with %j changes once the step gives it a start', async (values, startTime, rolledBack) => {
    const { aws, cwd, run } = await siteOf('rate(5 hours)', values);
    expect(await run(on({ set: { ...END.set, startTime } }))).toMatchObject({ ok: true, held: {} });
    expect(aws.schedules.get('job')).toMatchObject({ ...END.set, startTime });
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(aws.schedules.get('job')).toMatchObject({ endTime: null, startTime: rolledBack });
  });

  test('a rate keeps its phase through a rollback that comes days later', async () => {
    const { aws, cwd, run } = await siteOf('rate(5 hours)', UNDECLARED);
    await run(on(END));
    vi.setSystemTime('2031-01-10T12:00:00Z');
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect(aws.schedules.get('job')).toMatchObject({ endTime: null, startTime: '2031-01-10T13:30:00Z' });
  });

  test('the start that a pause leaves behind is reported, and only a repair that names the kind clears it', async () => {
    const site = await siteOf(NIGHTLY, {});
    const { aws, cwd } = site;
    await site.run(on(PAUSE));
    vi.setSystemTime('2031-01-25T12:00:00Z');
    expect(await findingsIn(site)).toEqual(['stale-start-time']);
    const plain = await plan({ cwd });
    expect([plain.plan.entries, JSON.stringify(plain)]).toEqual([
      [],
      expect.stringContaining('--kind scheduler-schedule'),
    ]);
    const named = await plan({ cwd, kinds: ['scheduler-schedule'] });
    expect(await apply(named.plan, { cwd })).toMatchObject({ ok: true });
    expect([aws.schedules.get('job').startTime, await findingsIn(site)]).toEqual([null, []]);
  });

  test.each([
    ['in AWS too', false, null],
    ['only in state', true, PASSED],
  ])('a start that a repair cleared %s is the same in both after its rollback', async (_, offline, start) => {
    const site = await siteOf(NIGHTLY, UNDECLARED);
    const { aws, cwd } = site;
    await apply((await plan({ cwd, kinds: ['scheduler-schedule'], offline })).plan, { cwd });
    expect(storedStart(site)).toBeNull();
    const { ok, outcomes } = await rollback({ cwd });
    expect([ok, aws.schedules.get('job').startTime, storedStart(site)]).toEqual([true, start, start]);
    if (!offline) expect(outcomes[0].notes.join()).toContain('does not get back the start');
    expect(await listRuns({ cwd })).toMatchObject([{ status: 'rolled-back' }]);
  });
});

describe.each([false, true])('where schedulerTakesPastEnd is %s', (schedulerTakesPastEnd) => {
  async function siteOf(end_date) {
    const site = await estate([scheduler('job', NIGHTLY, { end_date })]);
    site.aws.behaviour.schedulerTakesPastEnd = schedulerTakesPastEnd;
    return site;
  }

  test.each([
    [PASSED, LATER],
    ['2040-01-01T00:00:00Z', { set: { endTime: PASSED } }],
  ])('with the end %s, %j is held back', async (end, step) => {
    const { held, plan } = await (await siteOf(end)).planFor(on(step));
    expect([held.job, plan.entries]).toEqual([expect.stringContaining(PASSED), []]);
  });

  test('a plan says that a passed end cannot come back, and its rollback is refused whole', async () => {
    const site = await siteOf(PASSED);
    const { ok, plan } = await site.run(on({ set: { endTime: '2040-01-01T00:00:00Z' } }));
    expect([ok, plan.entries[0].steps[0].irreversible]).toEqual([
      true,
      expect.stringContaining('no end in the past'),
    ]);
    const after = whole(site);
    expect([(await rollback({ cwd: site.cwd })).ok, whole(site)]).toEqual([false, after]);
  });

  test('an ended schedule is removed, and a rollback brings back its source alone', async () => {
    const { aws, cwd, read, run } = await siteOf(PASSED);
    const source = read('main.tf');
    expect(await run(on(REMOVE))).toMatchObject({ ok: true, held: {} });
    expect(await rollback({ cwd })).toMatchObject({ ok: true });
    expect([read('main.tf'), aws.schedules.all()]).toEqual([source, []]);
  });
});

test('a pause that lies ahead is prepared now, and made on the day', async () => {
  const site = await estate([scheduler('job', NIGHTLY)]);
  const file = site.saved(on({ pause: { from: '2031-01-15T00:00:00Z', ...PAUSE.pause } }));
  expect(await site.run(file)).toMatchObject({ ok: true, held: {} });
  expect([site.aws.writes(), site.read('main.tf')]).toEqual([[], expect.stringContaining(IGNORES_START)]);
  vi.setSystemTime('2031-01-14T12:00:00Z');
  expect(await site.run(file)).toMatchObject({ ok: true, held: {} });
  expect(site.aws.schedules.get('job').startTime).toBe('2031-01-20T01:59:00Z');
  expect((await site.planFor(file)).plan.entries).toEqual([]);
  expect(await rollback({ cwd: site.cwd })).toMatchObject({ ok: true });
  expect(site.aws.schedules.get('job').startTime).toBeNull();
});

test("the apply judges a schedule beside its partner's present values", async () => {
  const { aws, cwd, planFor } = await estate(DATABASE);
  const planned = await planFor(on({ set: { schedule: 'cron(0 21 * * ? *)' } }, { name: 'stop' }));
  expect(planned.held).toEqual({});
  aws.schedules.update('start', { schedule: 'cron(0 21 * * ? *)' });
  expect([(await apply(planned.plan, { cwd })).ok, aws.writes()]).toEqual([false, []]);
});

test("a database's stop and start are removed together, and come back together", async () => {
  const site = await estate(DATABASE);
  const before = whole(site);
  expect((await site.planFor(on(REMOVE, { name: 'start' }))).held).toHaveProperty('start');
  expect(await site.run(on(REMOVE))).toMatchObject({ ok: true, held: {} });
  expect(await rollback({ cwd: site.cwd })).toMatchObject({ ok: true });
  expect(whole(site).slice(1)).toEqual(before.slice(1));
  expect(settingsOf(site.aws)).toEqual(expect.arrayContaining(before[0]));
});

test.each([
  ['a rule', rule('job', NIGHTLY), onRules(LATER), '"cron(0 3 * * ? *)"'],
  ['a rule', rule('job', NIGHTLY), onRules(REMOVE), /^$/],
  ['a schedule', scheduler('job', NIGHTLY), on(ZONE), '"Asia/Tokyo"'],
])('--via source edits %s, and leaves AWS to the apply', async (_, resource, steps, text) => {
  const { aws, cwd, read, run } = await estate([resource]);
  expect(await run(steps, { via: 'source' })).toMatchObject({ ok: true, held: {} });
  expect(read('main.tf')).toMatch(text);
  expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect([read('main.tf'), aws.writes()]).toEqual([resource.block, []]);
});

test.each([
  [LATER, 'aws', {}, '--via source'],
  [REMOVE, 'aws', {}, '--via source'],
  [ZONE, 'aws', {}, 'Scheduler schedule has one'],
  [ZONE, 'source', {}, 'Scheduler schedule has one'],
  [PAUSE, 'aws', {}, 'Scheduler schedule has a start'],
  [PAUSE, 'source', {}, 'Scheduler schedule has a start'],
  [REMOVE, 'source', { event_pattern: '{"source":["shop"]}' }, 'pattern'],
])('%j of a rule is held back under --via %s', async (step, via, values, reason) => {
  const { plan } = await (await estate([rule('job', NIGHTLY, values)])).planFor(onRules(step), { via });
  expect([plan.entries, JSON.stringify(plan.heldBack)]).toEqual([[], expect.stringContaining(reason)]);
});

test('--via source is held back for a schedule that is disabled only in AWS', async () => {
  const { aws, planFor } = await estate([scheduler('job', NIGHTLY)]);
  aws.schedules.update('job', { state: 'DISABLED' });
  const { plan } = await planFor(on(ZONE), { via: 'source' });
  expect([plan.entries, JSON.stringify(plan.heldBack)]).toEqual([
    [],
    expect.stringContaining('switch it on'),
  ]);
});

test("a change reaches a Pulumi stack's file, and rolls back", async () => {
  const inputs = {
    name: 'job',
    scheduleExpression: NIGHTLY,
    flexibleTimeWindow: { mode: 'OFF' },
    target: { arn: 'arn:aws:sqs:us-east-1:123456789012:jobs', roleArn: 'arn:aws:iam::123456789012:role/r' },
  };
  const arn = 'arn:aws:scheduler:us-east-1:123456789012:schedule/default/job';
  const outputs = {
    ...inputs,
    arn,
    groupName: 'default',
    scheduleExpressionTimezone: 'UTC',
    state: 'ENABLED',
  };
  const type = 'aws:scheduler/schedule:Schedule';
  const resources = [
    { urn: `urn:pulumi:dev::shop::${type}::job`, custom: true, id: 'default/job', type, inputs, outputs },
  ];
  const stack = {
    version: 3,
    checkpoint: { stack: 'organization/shop/dev', latest: { manifest: {}, resources } },
  };
  const { aws, cwd, read, run } = await estate({}, { [STACK_FILE]: JSON.stringify(stack, null, 4) });
  aws.seedState(stack);
  const before = settingsOf(aws);

  const options = { targets: [STACK_FILE], allow: ['unedited-source'] };
  expect(await run(on(ZONE), options)).toMatchObject({ ok: true, held: {} });
  const zoned = { scheduleExpressionTimezone: 'Asia/Tokyo' };
  expect(JSON.parse(read(STACK_FILE)).checkpoint.latest.resources).toMatchObject([{ outputs: zoned }]);
  expect(settingsOf(aws)).toEqual([{ ...before[0], timeZone: 'Asia/Tokyo' }]);
  expect(await rollback({ cwd })).toMatchObject({ ok: true });
  expect([JSON.parse(read(STACK_FILE)), settingsOf(aws)]).toEqual([stack, before]);
});

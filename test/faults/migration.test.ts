// The drills over one unit of a migration: two states, the module that both take their schedules from, and its YAML file.
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { formatPlan, migrate } from '../../src/index.js';
import { emptySite } from '../apply/support/site.js';
import { action, NOW, schedule } from '../migrate/estate.js';
import { FAR_END, writeState } from '../support/states.js';
import { stubSyncs } from './support/disk.js';
import { bothWaysOn, LONG, remember, survive } from './support/drill.js';
import { injectAll, LOCAL_FAULTS, meanwhile, refuseEach } from './support/inject.js';

const ROOTS = ['a', 'b'];
const MODULE = 'schedules/main.tf';
const HOURS = 'schedules/hours.yaml';
const SALE_END = '2031-02-01T00:00:00Z';
const STEPS = [
  { select: { name: 'down' }, zone: { to: 'America/New_York', keep: 'instants' } },
  { select: { name: 'down' }, pause: { until: '2031-01-20T00:00:00Z' } },
  { select: { name: 'sale' }, set: { endTime: FAR_END } },
];

function resourcesOf(root: string) {
  return [
    schedule('down', '0 2 * * MON-FRI', 2, {
      group: root,
      written: {
        autoscaling_group_name: { hcl: 'var.name' },
        recurrence: { hcl: 'yamldecode(file("${path.module}/hours.yaml")).down' },
      },
    }),
    action('sale', 'cron(0 9 * * ? *)', 4, {
      resourceId: `service/c/${root}`,
      end_time: SALE_END,
      written: { resource_id: { hcl: '"service/c/${var.name}"' } },
    }),
  ];
}

async function startMigration() {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date(NOW) });
  onTestFinished(() => void vi.useRealTimers());
  onTestFinished(stubSyncs());
  const site = await emptySite({ computedStartsCollide: true });
  site.write(MODULE, ['variable "name" {}\n', ...resourcesOf('').map(({ block }) => block)].join('\n'));
  site.write(HOURS, 'down: 0 2 * * MON-FRI # after the backup\r\n');
  for (const root of ROOTS) {
    site.write(`${root}/main.tf`, `module "schedules" {\n  source = "../schedules"\n  name = "${root}"\n}\n`);
    const stored = resourcesOf(root).map((resource) => ({ module: 'module.schedules', ...resource.stored }));
    site.aws.seedState(writeState(site.cwd, `${root}/terraform.tfstate`, stored));
    site.aws.groups.update(root, { desiredCapacity: 2 });
  }
  const planNow = async () => (await migrate({ cwd: site.cwd, steps: STEPS, writeConfig: true })).plan;
  const plan = await planNow();
  expect(plan.heldBack).toEqual([]);
  expect(plan.entries.map(({ source }) => source)).toEqual([
    ...ROOTS.map((root) => `${root}/terraform.tfstate`),
    HOURS,
    MODULE,
  ]);
  expect(new Set(plan.entries.map(({ unit }) => unit ?? Symbol())).size).toBe(1);
  site.write('plan.json', formatPlan(plan));

  const live = () =>
    [...site.aws.groupSchedules.all(), ...site.aws.targetActions.all()]
      // A zone is removed by naming UTC.
      .map(
        ({ schedule, timeZone, startTime, endTime }) =>
          `${schedule} ${timeZone?.replace('Etc/', '') ?? 'UTC'} ${startTime} ${endTime}`,
      )
      .sort();
  const view = () => ({
    module: site.read(MODULE),
    hours: site.read(HOURS),
    states: ROOTS.map((root) => JSON.parse(site.read(`${root}/terraform.tfstate`)).resources),
    live: live(),
  });
  const [before, reset] = [view(), remember(site)];
  expect((await site.apply()).ok).toBe(true);
  const after = view();
  expect(after.live.filter((_, index) => index % 2)).toEqual([
    '0 21 * * SUN-THU America/New_York 2031-01-20T02:00:00Z null',
    `cron(0 9 * * ? *) UTC null ${FAR_END}`,
  ]);
  expect(after.hours).toBe('down: 0 21 * * SUN-THU # after the backup\r\n');
  expect(await planNow()).toMatchObject({ entries: [], heldBack: [] });
  reset();

  const problems = ({ outcomes }) => outcomes.filter(({ error }) => error);
  async function expectUndoable(step: string) {
    const [latest] = await site.runs();
    if (latest && latest.status !== 'nothing-written')
      expect(problems(await site.rollback()), step).toEqual([]);
    expect(view(), step).toEqual(before);
  }
  async function expectFinishable(step: string) {
    const left = live().filter((line) => !after.live.includes(line));
    site.aws.calls.length = 0;
    expect(problems(await site.apply()), step).toEqual([]);
    expect([view(), site.puts().length], step).toEqual([after, left.length]);
  }
  const { expectRecovery, expectUndoable: once } = bothWaysOn(site, { expectFinishable, expectUndoable });
  return { ...site, view, before, after, expectRecovery, expectUndoable: once };
}

describe.each(['apply', 'rollback'] as const)("a migration's %s", (command) => {
  test.each([
    ['a kill', LOCAL_FAULTS['a kill']],
    ['a refusal', refuseEach],
  ])('survives %s at each step', LONG, async (name, inject) => {
    await injectAll(await startMigration(), command, { [name]: inject });
  });

  test("keeps a rival's changes to a state and to the module, at each step", LONG, async () => {
    const drill = await startMigration();
    if (command === 'rollback') await drill.apply();
    const [state, note] = ['b/terraform.tfstate', '# A rival was here.\n'];
    const rival = () => {
      drill.write(state, drill.read(state).replace('"outputs": {}', '"outputs": { "rival": {} }'));
      drill.write(MODULE, note + drill.read(MODULE));
    };
    const expectKept = (expected, step) => {
      expect(drill.view(), step).toEqual({ ...expected, module: note + expected.module });
      expect(drill.read(state), step).toContain('rival');
    };
    const undo = async (step) => {
      if ((await drill.runs())[0].status !== 'nothing-written')
        expect(
          (await drill.rollback()).outcomes.filter(({ error }) => error),
          step,
        ).toEqual([]);
      expectKept(drill.before, step);
    };

    await meanwhile(drill, command, rival, async (step) => {
      const returnToRival = remember(drill);
      await undo(step);
      if (command === 'rollback') return;
      returnToRival();
      const { ok, outcomes } = await survive(drill.apply());
      if (ok) expectKept(drill.after, step);
      else expect(outcomes.find(({ source }) => source === state).error.code, step).toBe('state-changed');
      await undo(step);
    });
  });
});

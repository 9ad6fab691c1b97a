// Whole runs with --via pulumi, over a fake CLI.
import { describe, expect, test, vi } from 'vitest';
import { formatPlan, migrate } from '../../src/index.js';
import { renderPlanMarkdown } from '../../src/report/markdown/plan.js';
import { runTool } from '../../src/stores/run-tool.js';
import { emptySite, statuses } from '../apply/support/site.js';
import { CRON, daysOn, pulumiExport, STALE, terraformState } from '../apply/support/states.js';
import { fakePulumi } from '../faults/support/fake-pulumi.js';
import { TOOL_STORES } from '../faults/support/stores.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const EDITED = CRON.replace('0', '30');
const onNightly = (operation) => [{ select: { name: 'nightly' }, ...operation }];
const onPromo = (operation) => [{ select: { name: 'promo' }, ...operation }];

/** `damage` gets the resource `nightly` before the stack is stored. */
async function deployed(damage = () => {}) {
  const site = await emptySite();
  const stack = JSON.parse(pulumiExport());
  const { resources } = stack.deployment;
  const program = Object.fromEntries(resources.map(({ id, inputs }) => [id, structuredClone(inputs)]));
  damage(resources[1]);
  vi.mocked(runTool).mockImplementation(fakePulumi(site, program).run);
  const store = TOOL_STORES['a fake pulumi'](site);
  store.put(JSON.stringify(stack));
  site.aws.seedState(JSON.parse(terraformState()));
  const options = { cwd: site.cwd, targets: [store.target], via: 'pulumi' } as const;
  return {
    ...site,
    program,
    live: () => site.aws.groupSchedules.get('nightly'),
    stored: () => JSON.parse(store.get()).deployment.resources[1],
    planRepair: (more = {}) => site.plan({ ...options, ...more }),
    async planMigration(steps, more = {}) {
      const result = await migrate({ ...options, steps, allow: ['unedited-source'], ...more });
      site.write('plan.json', formatPlan(result.plan));
      return result;
    },
  };
}

describe('a migration', () => {
  const RETIME = onNightly({ set: { schedule: EDITED } });

  test('asks for the program to be edited first', async () => {
    const stack = await deployed();
    const { plan } = await stack.planMigration(RETIME, { allow: [] });
    expect(plan.heldBack).toMatchObject([
      {
        reason: expect.stringContaining('Pulumi deploys what the source says'),
        flag: '--allow unedited-source',
      },
    ]);
    expect(renderPlanMarkdown(await stack.planMigration(RETIME))).toContain('Edit the program first');
    const direct = await stack.planMigration(RETIME, { allow: [], via: 'aws' });
    expect(direct.plan.heldBack[0].reason).not.toContain('Terraform');
  });

  test.each([
    ['is not edited', {}],
    ['has only another edit', { minSize: 2 }],
    ['has another value', { recurrence: CRON.replace('0', '15') }],
  ])('is refused while the program %s, and goes ahead once it agrees', async (_, edits) => {
    const stack = await deployed();
    const before = [stack.stored(), stack.live()];
    await stack.planMigration(RETIME);
    Object.assign(stack.program.nightly, edits);
    expect((await stack.apply()).outcomes).toMatchObject([
      { status: 'refused', error: { message: expect.stringContaining(`recurrence to "${EDITED}"`) } },
    ]);
    expect([stack.stored(), stack.live()]).toEqual(before);

    Object.assign(stack.program.nightly, { recurrence: EDITED, minSize: 1 });
    expect(statuses(await stack.apply())).toEqual(['applied']);
    expect(stack.live().schedule).toBe(EDITED);
    expect(statuses(await stack.rollback())).toEqual(['rolled-back']);
    expect([stack.stored().outputs, stack.live()]).toEqual([before[0].outputs, before[1]]);
  });

  test.each([
    ["a group schedule's pause", onNightly({ pause: { until: daysOn(5) } })],
    ['the removal of a value', onPromo({ set: { endTime: null } })],
  ])('holds back %s, which no update would send', async (_, steps) => {
    const { plan } = await (await deployed()).planMigration(steps);
    expect(plan).toMatchObject({ entries: [], heldBack: [{ flag: expect.stringMatching(/--via aws$/) }] });
  });

  test('refuses --refresh-only, which would migrate nothing', async () => {
    await expect((await deployed()).planMigration(RETIME, { refreshOnly: true })).rejects.toMatchObject({
      code: 'usage',
    });
  });
});

describe('a paused schedule', () => {
  async function paused(edits) {
    const stack = await deployed();
    stack.aws.groupSchedules.update('nightly', { startTime: daysOn(5) });
    Object.assign(stack.program.nightly, edits);
    await stack.planRepair();
    return stack;
  }

  test('stays paused through an update', async () => {
    const stack = await paused({ note: 'edited' });
    expect(statuses(await stack.apply())).toEqual(['applied']);
    expect(stack.stored().outputs).toMatchObject({ note: 'edited', startTime: daysOn(5) });
    expect(stack.live().startTime).toBe(daysOn(5));
  });

  test('is not given a new recurrence, beside which its start would be a run of its own', async () => {
    const stack = await paused({ recurrence: EDITED });
    expect(statuses(await stack.apply())).toEqual(['refused: unsafe-preview']);
    expect(stack.live()).toMatchObject({ schedule: CRON, startTime: daysOn(5) });
  });
});

test.each([[[]], [['drifted-action']]])(
  'a rollback does not bring back what a failed update had stored, with %j allowed',
  async (allow) => {
    const stack = await deployed((nightly) => {
      nightly.outputs.recurrence = EDITED;
      nightly.initErrors = ['Given start time is in the past'];
    });
    stack.program.nightly.recurrence = EDITED;
    await stack.planRepair({ allow });
    const { outcomes } = await stack.apply();
    expect(stack.live().schedule).toBe(EDITED);

    expect(statuses(await stack.rollback())).toEqual(['rolled-back']);
    expect(stack.live().schedule).toBe(CRON);
    expect(stack.stored().outputs).toMatchObject({ recurrence: CRON, startTime: STALE });
    expect(outcomes[0].notes).toContainEqual(expect.stringContaining('recurrence that a failed update'));
  },
);

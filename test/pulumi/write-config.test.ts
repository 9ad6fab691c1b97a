// Plans that edit a Pulumi project, over a fake CLI.
import { expect, test, vi } from 'vitest';
import { apply, migrate, plan as planRepair } from '../../src/index.js';
import { planConfiguration } from '../../src/plan/configuration-entries.js';
import { runTool } from '../../src/stores/run-tool.js';
import { emptySite } from '../apply/support/site.js';
import { CRON, pulumiExport, terraformState } from '../apply/support/states.js';
import { fakePulumi } from '../faults/support/fake-pulumi.js';
import { TOOL_STORES } from '../faults/support/stores.js';

vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const EDITED = CRON.replace('0', '30');
const steps = [{ select: { name: 'nightly' }, set: { schedule: EDITED } }];

async function project(cron = CRON, program = {}) {
  const site = await emptySite();
  vi.mocked(runTool).mockReset().mockImplementation(fakePulumi(site, program).run);
  const store = TOOL_STORES['a fake pulumi'](site);
  store.put(pulumiExport());
  site.aws.seedState(JSON.parse(terraformState()));
  const name = /urn:pulumi:dev::(\w+)/.exec(pulumiExport())[1];
  site.write('Pulumi.yaml', `name: ${name}\nruntime: nodejs\n`);
  site.write('Pulumi.dev.yaml', `config:\n  ${name}:cron: ${cron}\n`);
  site.write(
    'index.ts',
    `import * as aws from "@pulumi/aws";\nimport { Config } from "@pulumi/pulumi";
new aws.autoscaling.Schedule("nightly", { recurrence: new Config().require("cron") });`,
  );
  return { site, plan: (more) => migrate({ cwd: site.cwd, targets: [store.target], steps, ...more }) };
}

test.each(['aws', 'pulumi'])('a migration --via %s plans the edit, and runs no program', async (via) => {
  const { plan, notices } = await (await project()).plan({ via, writeConfig: true });
  expect(plan.heldBack).toEqual([]);
  expect(plan.entries).toMatchObject([
    { type: 'state' },
    {
      source: 'Pulumi.dev.yaml',
      steps: [{ line: 2, after: EDITED }],
      previews: { stacks: [{ source: 'pulumi:.#dev' }] },
    },
  ]);
  expect(notices).toContainEqual({
    message: expect.stringContaining('the proof by preview is still to come'),
  });
  expect(JSON.stringify(vi.mocked(runTool).mock.calls.map((call) => call.slice(0, 2)))).not.toContain(
    '"preview"',
  );
});

test('without --write-config the edit is shown, and the flag named', async () => {
  const { plan } = await (await project()).plan({});
  expect(plan.entries).toEqual([]);
  expect(plan.heldBack).toMatchObject([
    { flag: '--write-config' },
    { valueEdits: [{ file: 'Pulumi.dev.yaml' }] },
  ]);
});

test.each([
  [
    30,
    {
      heldBack: [],
      entries: [{}, { source: 'Pulumi.dev.yaml', steps: [{ line: 2, before: '30', after: '30' }] }],
    },
  ],
  [45, { heldBack: [{ reason: expect.stringContaining('deployed value at Pulumi.dev.yaml:2') }] }],
])("a template's setting that was changed to %i by hand is named", async (minute, expected) => {
  const { site, plan } = await project(String(minute));
  const template = `\`\${new Config().require("cron")}${CRON.slice(1)}\``;
  site.write(
    'index.ts',
    site.read('index.ts').replace('new Config().require("cron")', () => template),
  );
  site.write('Pulumi.prod.yaml', 'config: {}\n');
  expect((await plan({ writeConfig: true })).plan).toMatchObject(expected);
});

test('--allow unedited-source alone leaves the edit to the user', async () => {
  const { plan } = await (await project()).plan({ allow: ['unedited-source'] });
  expect(plan).toMatchObject({
    heldBack: [],
    entries: [{ type: 'state' }],
    pendingEdits: [{ position: { file: 'Pulumi.dev.yaml', line: 2 } }],
  });
});

test('a value that was edited by hand needs no flag, and is noted for a rollback', async () => {
  const { plan } = await (await project(EDITED)).plan({});
  expect(plan).toMatchObject({
    heldBack: [],
    entries: [{ type: 'state' }, { steps: [{ before: EDITED, after: EDITED }] }],
  });
  expect(plan.entries[0].steps).toContainEqual(expect.objectContaining({ declaredAlready: ['schedule'] }));
});

test.each([
  [EDITED, true],
  [CRON, false],
])(
  'a value that the source seems to have reaches AWS only by a preview, which gives %s',
  async (recurrence, ok) => {
    const [promo, nightly] = JSON.parse(pulumiExport()).deployment.resources;
    const { site, plan } = await project(EDITED, {
      promo: promo.inputs,
      nightly: { ...nightly.inputs, recurrence },
      db: {},
    });
    const file = site.read('Pulumi.dev.yaml');
    expect(await apply((await plan({})).plan, { cwd: site.cwd })).toMatchObject({ ok });
    expect([site.aws.groupSchedules.get('nightly').schedule, site.read('Pulumi.dev.yaml')]).toEqual([
      recurrence,
      file,
    ]);
    expect((await plan({})).plan.entries).toHaveLength(ok ? 0 : 2);
    if (!ok) return;
    expect(await site.rollback()).toMatchObject({ ok });
    expect([site.aws.groupSchedules.get('nightly').schedule, site.read('Pulumi.dev.yaml')]).toEqual([
      CRON,
      file,
    ]);
  },
);

test('a value that the source seems to have is held back where no preview can show it', async () => {
  const { site, plan } = await project(EDITED);
  site.write('dev.json', pulumiExport());
  expect((await plan({ targets: ['dev.json'], via: 'aws' })).plan).toMatchObject({
    entries: [],
    heldBack: [{ reason: expect.stringContaining('seems to have its new value at Pulumi.dev.yaml:2') }],
  });
});

test("a YAML program's edit keeps its proof below an edit of the project's setting", () => {
  const request = { subject: {}, rule: null, obstacles: [] };
  const previews = { stacks: [{ source: 'pulumi:.#dev' }], wanted: [{ address: 'nightly' }] };
  const stepAt = (line) => ({ file: 'Pulumi.yaml', step: { line }, requests: [request] });
  const groups = [stepAt(3), { ...stepAt(9), previews }].map((step) => ({
    requests: [request],
    steps: [step],
  }));
  expect(planConfiguration([], groups, { writeConfig: true }).entries).toMatchObject([{ previews }]);
});

test("an export's pending edit is listed where the value is written", async () => {
  const { site, plan } = await project();
  site.write('dev.json', pulumiExport());
  const result = await plan({ targets: ['dev.json'], allow: ['unedited-source'], via: 'aws' });
  expect(result.plan.pendingEdits).toMatchObject([{ position: { file: 'Pulumi.dev.yaml', line: 2 } }]);
});

test('a repair makes the edit that a migration left owed', async () => {
  const { site, plan } = await project('0 0 1 1 *');
  const migration = await plan({ allow: ['unedited-source'] });
  const options = { cwd: site.cwd, targets: ['pulumi:.#dev'] };
  expect(await apply(migration.plan, options)).toMatchObject({ ok: true });
  site.write('Pulumi.dev.yaml', site.read('Pulumi.dev.yaml').replace('0 0 1 1 *', CRON));
  const repair = await planRepair({ ...options, rules: ['owed-edit'], writeConfig: true });
  expect(repair.plan.entries).toMatchObject([
    { source: 'Pulumi.dev.yaml', steps: [{ rules: ['owed-edit'], after: EDITED }] },
  ]);
});

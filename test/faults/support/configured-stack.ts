// A stack behind the fake CLI whose program takes a recurrence from Pulumi.dev.yaml, and a plan that changes it.
// The test file mocks `runTool`.
import { expect, vi } from 'vitest';
import { parse } from 'yaml';
import { formatPlan, migrate } from '../../../src/index.js';
import { runTool } from '../../../src/stores/run-tool.js';
import { emptySite } from '../../apply/support/site.js';
import { CRON, pulumiExport, SECRET, terraformState } from '../../apply/support/states.js';
import { fakePulumi } from './fake-pulumi.js';
import { TOOL_STORES } from './stores.js';

export const FILE = 'Pulumi.dev.yaml';
export const RETIMED = CRON.replace('0', '30');
export const configWith = (recurrence: string): string =>
  `config:\r\n  shop:password: ${SECRET}\r\n  shop:recurrence: '${recurrence}' # at night\r\n`;

export async function configuredStack(choices = {}) {
  const site = await emptySite();
  const [promo, nightly] = JSON.parse(pulumiExport()).deployment.resources;
  const recurrence = () => parse(site.read(FILE)).config['shop:recurrence'];
  const program = {
    promo: promo.inputs,
    get nightly() {
      return { ...nightly.inputs, recurrence: recurrence() };
    },
    db: {},
  };
  const pulumi = fakePulumi(site, program);
  vi.mocked(runTool).mockImplementation(pulumi.run);
  const store = TOOL_STORES['a fake pulumi'](site);
  store.put(store.original);
  site.write(FILE, configWith(CRON));
  site.aws.seedState(JSON.parse(terraformState()));

  const steps = [{ select: { name: 'nightly' }, set: { schedule: RETIMED } }];
  const options = { cwd: site.cwd, targets: [store.target] };
  const planNow = async (more = choices) =>
    (await migrate({ ...options, steps, writeConfig: true, ...more })).plan;
  const plan = await planNow();
  expect(plan.entries.map(({ source }) => source)).toEqual([store.target, FILE]);
  site.write('plan.json', formatPlan(plan));

  return {
    ...site,
    store,
    options,
    program,
    planNow,
    watchTool: pulumi.watch,
    /** Gives a second resource the recurrence too. */
    shareRecurrence: () => Object.defineProperty(program, 'db', { get: () => ({ window: recurrence() }) }),
    /** Each place that holds the recurrence. */
    view() {
      const { inputs, outputs } = JSON.parse(store.get()).deployment.resources[1];
      const { schedule } = site.aws.groupSchedules.get('nightly');
      return {
        file: site.read(FILE),
        inputs: inputs.recurrence,
        outputs: outputs.recurrence,
        live: schedule,
      };
    },
  };
}

export function everywhere(recurrence: string) {
  return { file: configWith(recurrence), inputs: recurrence, outputs: recurrence, live: recurrence };
}

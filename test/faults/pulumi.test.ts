// --via pulumi, and an edit that previews prove, with the real Automation API over a fake CLI. test/real kills it over the real one.
import { expect, onTestFinished, test, vi } from 'vitest';
import { plan, scan } from '../../src/index.js';
import { runTool } from '../../src/stores/run-tool.js';
import { emptySite, statuses } from '../apply/support/site.js';
import { CRON, END, pulumiExport, STALE, START, terraformState } from '../apply/support/states.js';
import { configuredStack, configWith, everywhere, RETIMED } from './support/configured-stack.js';
import { stubSyncs } from './support/disk.js';
import { bothWaysOn, LONG, rollBackIfBegun, survive } from './support/drill.js';
import { fakePulumi } from './support/fake-pulumi.js';
import { forEachStep, injectAll, USUAL_FAULTS } from './support/inject.js';
import { TOOL_STORES } from './support/stores.js';

vi.mock('node:timers/promises', async (real) => ({ ...(await real()), setTimeout: () => Promise.resolve() }));
vi.mock('../../src/stores/run-tool.js', async (original) => ({ ...(await original()), runTool: vi.fn() }));

const EDITED = CRON.replace('0', '30');
const toolCalls = (site, onStep) => site.watchTool(onStep);

/**
 * A refresh of this stack overwrites inputs of both schedules. `promo` has lost its window, and its maximum has drifted.
 * The update of `nightly` to another recurrence has failed over its stale start.
 */
async function startStack() {
  const site = await emptySite();
  onTestFinished(stubSyncs());
  const stack = JSON.parse(pulumiExport());
  const original = stack.deployment.resources;
  const [, nightly] = original;
  nightly.inputs.recurrence = nightly.outputs.recurrence = EDITED;
  nightly.initErrors = ['Given start time is in the past'];
  const program = Object.fromEntries(original.map(({ id, inputs }) => [id, inputs]));
  const pulumi = fakePulumi(site, program);
  vi.mocked(runTool).mockImplementation(pulumi.run);

  const store = TOOL_STORES['a fake pulumi'](site);
  store.put(JSON.stringify(stack));
  site.aws.seedState(JSON.parse(terraformState()));
  site.aws.targetActions.update('promo', { startTime: null, endTime: null, maxSize: 12 });
  await site.plan({ targets: [store.target], via: 'pulumi' });

  const resources = () => JSON.parse(store.get()).deployment.resources;
  const live = () => [site.aws.targetActions.get('promo'), site.aws.groupSchedules.get('nightly')];
  const damaged = live();
  const expectTrueInputs = (step) =>
    expect(
      resources().map(({ inputs }) => inputs),
      step,
    ).toEqual(Object.values(program));

  async function expectFinishable(step) {
    expect(statuses(await site.apply()), step).toEqual([expect.stringMatching(/^(already-)?applied$/)]);
    expect(live(), step).toMatchObject([
      { startTime: START, endTime: END, maxSize: 9 },
      { schedule: EDITED },
    ]);
    expect(resources(), step).toMatchObject(Object.values(program).map((outputs) => ({ outputs })));
    expect(store.get(), step).not.toContain('initErrors');
    expectTrueInputs(step);
  }

  async function expectUndoable(step) {
    await rollBackIfBegun(site, step);
    expect(live(), step).toEqual(damaged);
    expectTrueInputs(step);
    if (!Object.values(site.files()).some((text) => /"operation":"update".*\n/.test(text)))
      return expect(resources(), step).toEqual(original);
    // The edit must still show in the next preview.
    const outputs = { ...nightly.outputs, recurrence: CRON, startTime: STALE };
    expect(
      resources().map((resource) => resource.outputs),
      step,
    ).toEqual(original.map((resource) => (resource === nightly ? outputs : resource.outputs)));
  }

  /** A new plan must not take inputs that a refresh overwrote for the program's own. */
  async function expectNewRunSafe(step) {
    const { states, plan: fresh } = await plan({ cwd: site.cwd, targets: [store.target], via: 'pulumi' });
    if (states[0].status === 'ok') return expectTrueInputs(step);
    expect([states[0].problems, fresh.entries], step).toMatchObject([[{ code: 'unfinished-write' }], []]);
  }

  return {
    ...site,
    store,
    resources,
    watchTool: pulumi.watch,
    ...bothWaysOn(site, { expectFinishable, expectUndoable, expectNewRunSafe }),
    /** Runs `act` once, at the moment named. */
    at(moment, act) {
      const stop = pulumi.watch(({ name }) => name === moment && (stop(), act()));
    },
  };
}

/** The CLI fails from the nth of its steps on, `times` times. */
function failTool(times) {
  return (stack, command, check) =>
    forEachStep(stack, command, toolCalls, async ({ name }, nth) => {
      let seen = 0;
      const heal = stack.watchTool(() => {
        if (++seen >= nth && seen < nth + times) throw new Error('connection reset by peer');
      });
      await survive(stack[command]()).finally(heal);
      await check(`failed at step ${nth}, ${name}`);
    });
}

const FAULTS = {
  ...USUAL_FAULTS,
  'one failure of the CLI': failTool(1),
  'lasting failures of the CLI': failTool(Infinity),
};

test.each(['apply', 'rollback'])('survives every fault at each step of its %s', LONG, async (command) => {
  await injectAll(await startStack(), command, FAULTS);
});

/** Leaves the stack refreshed, as a kill would: from then on, the CLI fails. */
async function cutOffAfterRefresh(stack) {
  let isCutOff = false;
  const heal = stack.watchTool(({ name }) => {
    if (isCutOff) throw new Error('connection reset by peer');
    isCutOff = name === 'after pulumi refresh';
  });
  const { outcomes } = await stack.apply().finally(heal);
  expect(outcomes[0].error.message).toContain('the stack is left refreshed');
  expect(stack.resources()[1].inputs.recurrence).toBe(CRON);
}

test('survives a kill at each step of the attempt that resumes', LONG, async () => {
  const stack = await startStack();
  await cutOffAfterRefresh(stack);
  await FAULTS['a kill'](stack, 'apply', stack.expectRecovery);
});

test('survives a kill at each step of the rollback of a refresh', LONG, async () => {
  const stack = await startStack();
  await cutOffAfterRefresh(stack);
  await FAULTS['a kill'](stack, 'rollback', stack.expectUndoable);
});

test('a resumed attempt that is declined puts back the stack of before the first', async () => {
  const stack = await startStack();
  const before = stack.resources();
  await cutOffAfterRefresh(stack);
  expect(statuses(await stack.apply({ confirm: () => false }))).toEqual(['refused: not-confirmed']);
  expect(stack.resources()).toEqual(before);
});

test('a resource that has been deployed since the refresh is not resumed, and keeps its inputs', async () => {
  const stack = await startStack();
  const [, nightly] = stack.resources();
  await cutOffAfterRefresh(stack);
  stack.store.put(stack.store.get().replaceAll('cron(45 07', 'cron(15 08'));
  expect(statuses(await stack.apply())).toEqual(['refused: state-changed']);
  expect((await stack.rollback()).outcomes).toMatchObject([
    { status: 'rolled-back', notes: [expect.stringContaining('were put back')] },
  ]);
  expect(stack.resources()).toMatchObject([{ inputs: { schedule: 'cron(15 08 * * ? *)' } }, nightly, {}]);
});

test('an update that holds the lock at the refresh leaves nothing to undo', async () => {
  const stack = await startStack();
  stack.at('before pulumi refresh', () => {
    stack.store.put(stack.store.get().replace('untouched', 'a rival'));
    throw new Error('the stack is currently locked by 1 lock(s)');
  });
  expect(statuses(await stack.apply())).toEqual(['refused: state-locked']);
  expect(await stack.runs()).toMatchObject([{ status: 'nothing-written' }]);
});

test.each([true, false])("keeps a rival's change at each step, if the answer is %s", LONG, async (answer) => {
  const stack = await startStack();
  await forEachStep(stack, 'apply', toolCalls, async ({ name }, nth) => {
    let [seen, hasWritten] = [0, false];
    const stop = stack.watchTool((step) => {
      // An import takes no lock, so nothing guards the moment between the comparison and the write.
      if (++seen !== nth || step.name === 'before pulumi import') return;
      stack.store.put(stack.store.get().replace('untouched', 'a rival'));
      hasWritten = true;
    });
    await survive(stack.apply({ confirm: () => answer })).finally(stop);
    await rollBackIfBegun(stack, name);
    expect(stack.store.get().includes('a rival'), `step ${nth}, ${name}`).toBe(hasWritten);
    expect(stack.resources()[1].inputs.recurrence, `step ${nth}, ${name}`).toBe(EDITED);
  });
});

test('survives a second run at each step of the first', LONG, async () => {
  const stack = await startStack();
  await forEachStep(stack, 'apply', toolCalls, async ({ name }, nth) => {
    let seen = 0;
    let second;
    const stop = stack.watchTool(async () => {
      if (++seen === nth) second = await stack.apply();
    });
    const first = await stack.apply().finally(stop);
    expect([...statuses(first), ...statuses(second)], name).toEqual(['applied', 'refused: state-locked']);
    await stack.expectRecovery(`a second run at step ${nth}, ${name}`);
  });
});

async function startEdit() {
  onTestFinished(stubSyncs());
  const stack = await configuredStack();
  const [before, after] = [everywhere(CRON), everywhere(RETIMED)];
  const expectRun = async (command, expected, step) => {
    expect(
      (await stack[command]()).outcomes.filter(({ error }) => error),
      step,
    ).toEqual([]);
    expect(stack.view(), step).toEqual(expected);
  };
  async function expectUndoable(step) {
    const [latest] = await stack.runs();
    if (latest && latest.status !== 'nothing-written') await expectRun('rollback', before, step);
    else expect(stack.view(), step).toEqual(before);
  }
  /** A scan sets the stack aside, unless every place has the same recurrence. */
  async function expectNewRunSafe(step) {
    const [{ states }, view] = [await scan(stack.options), stack.view()];
    if (states[0].status === 'ok') expect([before, after], step).toContainEqual(view);
    else expect(states[0].problems, step).toMatchObject([{ code: 'unfinished-write' }]);
    expect([configWith(CRON), configWith(RETIMED)], step).toContain(view.file);
  }
  const expectFinishable = (step) => expectRun('apply', after, step);
  return { ...stack, ...bothWaysOn(stack, { expectFinishable, expectUndoable, expectNewRunSafe }) };
}

test.each(['apply', 'rollback'])(
  'an edit survives a kill and a failing CLI at each step of its %s',
  LONG,
  async (command) => {
    await injectAll(await startEdit(), command, {
      'a kill': FAULTS['a kill'],
      'one failure of the CLI': failTool(1),
    });
  },
);

// The drills over the removal of a group schedule and a target action from AWS and their state.
import { describe, expect, onTestFinished, test } from 'vitest';
import { planRemoval } from '../apply/support/removal.js';
import { emptySite } from '../apply/support/site.js';
import { groupSchedule, NEXT_RUN, targetAction, terraformState } from '../apply/support/states.js';
import { stubSyncs } from './support/disk.js';
import { bothWaysOn, LONG, remember } from './support/drill.js';
import { injectAll, LOCAL_FAULTS, refuseEach } from './support/inject.js';

async function startRemoval() {
  onTestFinished(stubSyncs());
  const site = await emptySite();
  site.deploy(terraformState([targetAction(), groupSchedule('nightly', { start_time: NEXT_RUN })]));
  site.aws.groups.update('web', { desiredCapacity: 3 });
  await planRemoval(site, /promo|nightly/);
  const view = () => ({
    state: site.read().replace(/"arn:.*"|"serial": \d+/g, ''),
    live: [...site.aws.targetActions.all(), ...site.aws.groupSchedules.all()].map(
      ({ name, schedule, startTime, endTime, minSize, maxSize }) => [
        name,
        schedule,
        startTime,
        endTime,
        minSize,
        maxSize,
      ],
    ),
  });
  const [before, reset] = [view(), remember(site)];
  expect((await site.apply()).ok).toBe(true);
  const after = view();
  expect(after.live).toEqual([]);
  reset();

  const problems = ({ outcomes }) => outcomes.filter(({ error }) => error);
  async function expectUndoable(step: string) {
    const [latest] = await site.runs();
    if (latest && latest.status !== 'nothing-written')
      expect(problems(await site.rollback()), step).toEqual([]);
    expect(view(), step).toEqual(before);
  }
  async function expectFinishable(step: string) {
    const left = view().live.length;
    site.aws.calls.length = 0;
    expect(problems(await site.apply()), step).toEqual([]);
    expect([view(), site.puts().length], step).toEqual([after, left]);
  }
  return { ...site, ...bothWaysOn(site, { expectFinishable, expectUndoable }) };
}

describe.each(['apply', 'rollback'] as const)("a removal's %s", (command) => {
  test.each([
    ['a kill', LOCAL_FAULTS['a kill']],
    ['a refusal', refuseEach],
  ])('survives %s at each step', LONG, async (name, inject) => {
    await injectAll(await startRemoval(), command, { [name]: inject });
  });
});

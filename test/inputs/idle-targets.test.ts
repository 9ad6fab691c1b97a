import { describe, expect, test } from 'vitest';
import { scanFleet } from '../../src/scan/scan-fleet.js';
import { scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

const target = (service: string, region = 'us-east-1') => ({
  mode: 'managed',
  type: 'aws_appautoscaling_target',
  name: service,
  provider: 'provider["registry.terraform.io/hashicorp/aws"]',
  instances: [
    {
      attributes: {
        arn: `arn:aws:application-autoscaling:${region}:123456789012:scalable-target/${service}`,
        service_namespace: 'ecs',
        resource_id: `service/main/${service}`,
        scalable_dimension: 'ecs:service:DesiredCount',
        min_capacity: 1,
        max_capacity: 4,
      },
    },
  ],
});

async function scanBothWays(cwd: string) {
  const options = { cwd, offline: true, now: new Date('2026-06-01T00:00:00Z') };
  const [lean, whole] = await Promise.all([scanFleet(options), scanFleet(options, { pin: true })]);
  expect(lean.result).toEqual(whole.result);
  return { ...lean.result, built: lean.states.flatMap(({ subjects }) => subjects.map(({ kind }) => kind)) };
}

describe('an offline scan of bare states', () => {
  test('counts the targets that no action resizes, and keeps none', async () => {
    const cwd = scratch();
    writeState(cwd, 'a.tfstate', [target('web'), target('api'), groupSchedule('night', 'workers')]);
    const { built, states } = await scanBothWays(cwd);
    expect(built).toEqual(['group-schedule']);
    expect(states).toMatchObject([{ resources: 3 }]);
  });

  test.each([
    ['no target', []],
    ['a namesake in another region', [target('web', 'eu-west-1')]],
  ])('judges an action against a target in another state, where its own has %s', async (_, own) => {
    const cwd = scratch();
    writeState(cwd, 'platform.tfstate', [target('web')]);
    writeState(cwd, 'team.tfstate', [
      ...own,
      targetAction('peak', 'service/main/web', {
        scalable_target_action: [{ min_capacity: '9', max_capacity: '' }],
      }),
    ]);
    const { findings } = await scanBothWays(cwd);
    expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([
      { source: 'team.tfstate', message: expect.stringMatching(/9.*4/) },
    ]);
  });

  test('reports a damaged target, though no action resizes it', async () => {
    const cwd = scratch();
    writeState(cwd, 'a.tfstate', [{ ...target('web'), instances: [{ attributes: { resource_id: null } }] }]);
    writeState(cwd, 'b.tfstate', [target('web'), target('web')]);
    const { states } = await scanBothWays(cwd);
    expect(states.map(({ status }) => status)).toEqual(['incomplete', 'incomplete']);
  });

  test('places an action that has no ARN by a target beside it', async () => {
    const cwd = scratch();
    writeState(cwd, 'a.tfstate', [target('web'), groupSchedule('night', 'workers', { arn: null })]);
    writeState(cwd, 'b.tfstate', [groupSchedule('night', 'workers')]);
    const { findings } = await scanBothWays(cwd);
    expect(findings.map(({ rule }) => rule)).toEqual(['shared-action', 'shared-action']);
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { plan, scan } from '../../src/index.js';
import { LIVE_KINDS, liveSpec, SPECS } from '../../src/kinds/index.js';
import { awsStep } from '../../src/plan/schema.js';
import { fakeAws } from '../fake-aws/for-test.js';
import { scratch } from '../support/files.js';
import { groupSchedule, targetAction, writeState } from '../support/states.js';

const now = '2026-12-26T07:00:00Z';

async function findingsIn(cwd, options = {}) {
  const { states, findings } = await scan({ cwd, now, offline: true, ...options });
  expect(states.map(({ status }) => status)).toEqual(['ok']);
  return findings.map(({ rule }) => rule);
}

function folderWith(name, content) {
  const cwd = scratch();
  writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
  return cwd;
}

function stack(provider, ...resources) {
  const urn = (type) => `urn:pulumi:dev::shop::${type}::it`;
  const type = `pulumi:providers:${provider}`;
  return folderWith('stack.json', {
    version: 3,
    deployment: {
      resources: [
        { urn: urn(type), type, id: '1', inputs: { region: 'eu-west-1' } },
        ...resources.map(([own, values]) => ({
          urn: urn(own),
          type: own,
          provider: `${urn(type)}::1`,
          inputs: values,
          outputs: values,
        })),
      ],
    },
  });
}

const stored = (type, attributes) => ({ mode: 'managed', type, name: 'it', instances: [{ attributes }] });

test.for(LIVE_KINDS)('a journal can hold a write of a %s, and no step of another type for it', (kind) => {
  const all = (members, value) => Object.fromEntries(Object.keys(members).map((member) => [member, value]));
  const step = {
    address: 'a',
    rules: [],
    notes: [],
    ref: {
      kind,
      identity: all(SPECS[kind].identity, 'x'),
      scope: { partition: 'aws', account: '1', region: 'r' },
    },
    before: all(SPECS[kind].fields, null),
    changes: liveSpec(kind).editable.map((field) => ({ field, from: null, to: 1 })),
  };
  const accepted = ['put-action', 'update-service'].filter(
    (type) => awsStep.safeParse({ ...step, type }).success,
  );
  expect(accepted).toEqual([liveSpec(kind).step]);
});

describe('a scalable target', () => {
  const keys = {
    service_namespace: 'ecs',
    resource_id: 'service/c/s',
    scalable_dimension: 'ecs:service:DesiredCount',
  };
  const stateWith = (target, capacities) => {
    const cwd = scratch();
    const action = targetAction('up', keys.resource_id, { ...keys, scalable_target_action: [capacities] });
    writeState(cwd, 'a.tfstate', [
      stored('aws_appautoscaling_target', { ...keys, min_capacity: 1, max_capacity: 4, ...target }),
      action,
    ]);
    return cwd;
  };

  test.for([
    [{}, '3', []],
    [{}, '9', ['invalid-sizes']],
    [{ suspended_state: [{ scheduled_scaling_suspended: false }] }, '3', []],
    [{ suspended_state: [{ scheduled_scaling_suspended: true }] }, '3', ['suspended-schedule']],
  ])('with %j bounds an action whose minimum is %s', async ([target, minimum, rules]) => {
    const cwd = stateWith(target, { min_capacity: minimum, max_capacity: '' });
    expect(await findingsIn(cwd, { minSeverity: 'warning' })).toEqual(rules);
  });

  test('is read from a Pulumi stack', async () => {
    const names = {
      serviceNamespace: 'ecs',
      resourceId: 'service/c/s',
      scalableDimension: keys.scalable_dimension,
    };
    const cwd = stack(
      'aws',
      ['aws:appautoscaling/target:Target', { ...names, minCapacity: 1, maxCapacity: 4 }],
      [
        'aws:appautoscaling/scheduledAction:ScheduledAction',
        { ...names, name: 'up', schedule: 'cron(0 8 * * ? *)', scalableTargetAction: { minCapacity: 9 } },
      ],
    );
    expect(await findingsIn(cwd, { minSeverity: 'warning' })).toEqual(['invalid-sizes']);
  });
});

describe('a group schedule through Cloud Control', () => {
  const block = (body) =>
    `resource "awscc_autoscaling_scheduled_action" "it" {\n  auto_scaling_group_name = "web"\n${body}\n}\n`;

  test.for([
    ['an omitted size, which it leaves alone', 'recurrence = "0 8 * * *"\nmax_size = 5', []],
    ['sizes out of order', 'recurrence = "0 8 * * *"\nmin_size = 9\nmax_size = 5', ['invalid-sizes']],
    ['a refused expression', 'recurrence = "0 8 * * ?"\nmax_size = 5', ['invalid-schedule']],
    [
      'a passed start',
      'recurrence = "0 8 * * *"\nmax_size = 5\nstart_time = "2026-01-01T08:00:00Z"',
      ['pinned-start-time'],
    ],
  ])('is judged in configuration: %s', async ([, body, rules]) => {
    expect(await findingsIn(folderWith('main.tf', block(body)), { minSeverity: 'warning' })).toEqual(rules);
  });

  test("is judged in a stack, in its own provider's region, and has no stale start", async () => {
    const values = {
      autoScalingGroupName: 'web',
      scheduledActionName: 'n',
      recurrence: '0 8 * * *',
      minSize: 9,
      maxSize: 6,
    };
    const cwd = stack('aws-native', [
      'aws-native:autoscaling:ScheduledAction',
      { ...values, startTime: '2026-12-01T08:00:00Z' },
    ]);
    const { findings } = await scan({ cwd, now, offline: true, minSeverity: 'warning' });
    expect(findings).toMatchObject([{ rule: 'invalid-sizes', kind: 'group-schedule', region: 'eu-west-1' }]);
  });

  test('that has lost its end has drifted, and gets no write', async () => {
    const [aws, cwd] = [await fakeAws(), scratch()];
    vi.stubEnv('AWS_ENDPOINT_URL', aws.url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const twin = groupSchedule('n', 'web');
    aws.seedState(writeState(scratch(), 'live.tfstate', [twin]));
    const { recurrence, time_zone, min_size, max_size, desired_capacity } = twin.instances[0].attributes;
    const attributes = {
      auto_scaling_group_name: 'web',
      scheduled_action_name: 'n',
      recurrence,
      time_zone,
      min_size,
      max_size,
      desired_capacity,
    };
    writeState(cwd, 'a.tfstate', [
      stored('awscc_autoscaling_scheduled_action', { ...attributes, end_time: '2099-01-01T00:00:00Z' }),
    ]);

    const planned = await plan({
      cwd,
      region: 'us-east-1',
      allow: ['drifted-action'],
      minSeverity: 'warning',
    });
    expect(planned.findings).toMatchObject([{ rule: 'drifted-action', field: 'endTime', repairs: [] }]);
    expect(planned.plan).toMatchObject({ entries: [], heldBack: [] });
  });
});

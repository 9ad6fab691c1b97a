import { describe, expect, test } from 'vitest';
import { apply, plan as planRepairs, scan } from '../../src/index.js';
import { tree } from '../stores/tree.js';
import { action, group, nodeGroup, PAST, planOf, schedule, service, sizes, target } from './builders.js';
import { testRule } from './tester.js';

const FIXED = sizes(2, 6, 2);
const block = { file: 'main.tf', line: 1, end: 9, downloaded: false, attributes: {} };
const web = (rest = {}) => group({ name: 'web', block, declared: FIXED, ...rest });
const night = (values = {}, rest = {}) =>
  schedule({ name: 'night', both: { ...sizes(0, 0, 0), ...values }, ...rest });
const ALONE = { planned: 'none', live: 'unknown' };
const plan = (before, after) => [...planOf(group, before, after, { name: 'web' }), night({}, ALONE)];
const EDIT = ['configuration '];
const tasks = (rest = {}) => service({ name: 'web', block, declared: { desiredCapacity: 1 }, ...rest });
const off = (rest = {}) => action({ name: 'off', both: sizes(0, 0), ...rest });
const nodes = (rest = {}) => nodeGroup({ block, declared: FIXED, ...rest });

testRule('apply-resets-capacity', {
  silent: {
    'when every size is ignored': [web({ ignored: ['minSize', 'maxSize', 'desiredCapacity'] }), night()],
    'when the schedule sets the same sizes': [web(), night(FIXED)],
    'when the schedule sets only an omitted size': [
      web({ declared: { ...FIXED, desiredCapacity: 'omitted' } }),
      night(sizes(null, null, 4)),
    ],
    'when the schedule has ended': [web(), night({ endTime: PAST })],
    'with no schedule': web(),
    'with no configuration': [web({ block: undefined, declared: {} }), night()],
    "on a plan that makes the author's own change": plan(FIXED, { maxSize: 8 }),
    'on a plan that changes neither': [web(ALONE), night({}, ALONE)],
    'on a service whose count is ignored': [tasks({ ignored: ['desiredCapacity'] }), off()],
    'on a service whose count fits every scheduled bound': [tasks(), action()],
    'on a service beside the one that is scheduled': [tasks({ name: 'api' }), off()],
    "on a plan that gives a service the author's own count": [
      ...planOf(service, { desiredCapacity: 2 }, { desiredCapacity: 3 }, { name: 'web' }),
      off(ALONE),
    ],
    'on a node group whose sizes are ignored': [
      nodes({ ignored: ['minSize', 'maxSize', 'desiredCapacity'] }),
      night(),
    ],
    'on a node group with another group': [nodes({ both: { group: 'eks-other' } }), night()],
  },
  usual: { severity: 'info', field: 'minSize', repairs: EDIT },
  firing: {
    'on fixed sizes': {
      given: [web(), night()],
      says: [
        'the minimum at 2, maximum at 6 and desired capacity at 2',
        'Add min_size, max_size and desired_capacity',
      ],
    },
    'on the size that ignore_changes misses': {
      given: [web({ ignored: ['minSize', 'desiredCapacity'] }), night()],
      field: 'maxSize',
      says: 'Add max_size to',
    },
    'on a desired capacity that a new minimum pushes up': {
      given: [web({ ignored: ['minSize'] }), night(sizes(4, null))],
      field: 'desiredCapacity',
      says: 'Add desired_capacity to',
    },
    'with a cure that covers a computed size': {
      given: [web({ declared: { minSize: 2, desiredCapacity: 'omitted' } }), night()],
      says: 'Add min_size and max_size to',
    },
    'on a service': {
      given: [tasks(), off()],
      field: 'desiredCapacity',
      says: ['Add desired_count to', 'when the service is created'],
    },
    'on a plan that starts a stopped service': {
      given: [
        ...planOf(service, { desiredCapacity: 0 }, { desiredCapacity: 1 }, { name: 'web' }),
        off(ALONE),
      ],
      severity: 'warning',
      field: 'desiredCapacity',
      repairs: [],
      says: ['undoes what "off" set', 'from 0 to 1'],
    },
    'on a node group': {
      given: [nodes({ ignored: ['desiredCapacity'] }), night()],
      says: 'Add scaling_config[0].min_size and scaling_config[0].max_size to',
    },
    'on a target': {
      given: [target({ block, declared: { minSize: 2, maxSize: 9 } }), action()],
      says: 'Add min_capacity to',
    },
    'with advice in a downloaded module': {
      given: [web({ block: { ...block, downloaded: true } }), night()],
      repairs: [],
      says: 'downloaded module',
    },
    'with advice for Pulumi': {
      given: [web({ tool: 'pulumi', block: undefined }), night()],
      repairs: [],
      says: 'Add minSize, maxSize and desiredCapacity to ignoreChanges',
    },
    'on a plan that undoes the night': {
      given: plan(sizes(0, 0, 0), FIXED),
      severity: 'warning',
      repairs: [],
      says: ['undoes what "night" set', 'maximum from 0 to 6'],
    },
    'on a plan that adds the schedule': {
      given: [
        web(ALONE),
        night({}, { stored: null, planned: 'create', declared: { minSize: 0, schedule: '0 8 * * *' } }),
      ],
      says: 'Add min_size to',
    },
  },
});

describe('from files', () => {
  const options = { offline: true, now: '2027-01-06T03:16:00Z', rules: ['apply-resets-capacity' as const] };
  const scanned = (files, targets = ['.']) => scan({ ...options, cwd: tree(files), targets });
  const SERVICE = (cluster) => `variable "open" {}
resource "aws_ecs_service" "app" {
  name          = "cart"
  cluster       = ${cluster}
  desired_count = 1
}
resource "aws_appautoscaling_target" "app" {
  service_namespace  = "ecs"
  scalable_dimension = "ecs:service:DesiredCount"
  resource_id        = "service/\${${cluster}}/\${aws_ecs_service.app.name}"
  min_capacity       = 1
  max_capacity       = 1
}
resource "aws_appautoscaling_scheduled_action" "off" {
  name               = "off"
  service_namespace  = "ecs"
  scalable_dimension = aws_appautoscaling_target.app.scalable_dimension
  resource_id        = aws_appautoscaling_target.app.resource_id
  schedule           = "cron(0 21 ? * * *)"
  scalable_target_action {
    min_capacity = 0
    max_capacity = 0
  }
}
`;
  const NODES = `resource "aws_eks_node_group" "pool" {
  cluster_name = "lab"
  scaling_config {
    min_size     = 2
    max_size     = 6
    desired_size = 2
  }
  lifecycle {
    ignore_changes = [scaling_config[0].desired_size]
  }
}
resource "aws_autoscaling_schedule" "night" {
  scheduled_action_name  = "night"
  autoscaling_group_name = aws_eks_node_group.pool.resources[0].autoscaling_groups[0].name
  recurrence             = "0 20 * * *"
}
`;
  const BOTH = ['aws_appautoscaling_target.app', 'aws_ecs_service.app'];

  test.each([
    ['a service and its target', SERVICE('"lab"'), BOTH],
    ['a service whose cluster is computed', SERVICE('var.open'), BOTH],
    ['a node group', NODES, ['aws_eks_node_group.pool']],
  ])('the repair mends %s', async (_, main, addresses) => {
    const own = { ...options, now: undefined, cwd: tree({ 'main.tf': main }), targets: ['.'] };
    const { findings, plan } = await planRepairs({
      ...own,
      allow: ['apply-resets-capacity'],
      writeConfig: true,
    });
    expect(findings.map(({ address }) => address)).toEqual(addresses);
    expect((await apply(plan, { cwd: own.cwd })).ok).toBe(true);
    expect((await scan(own)).findings).toEqual([]);
  });

  const UNDONE = [
    {
      severity: 'warning',
      kind: 'node-group',
      message: expect.stringContaining('moves the minimum from 0 to 2.'),
    },
  ];
  const arn = (service) => `arn:aws:${service}:us-east-1:123456789012:x`;

  test("a Terraform plan that raises a node group's minimum at night", async () => {
    const pool = (min_size) => ({
      ...{ arn: arn('eks'), cluster_name: 'lab', node_group_name: 'pool' },
      scaling_config: [{ min_size, max_size: 6, desired_size: 2 }],
      resources: [{ autoscaling_groups: [{ name: 'eks-pool' }] }],
    });
    const night = {
      ...{ arn: arn('autoscaling'), autoscaling_group_name: 'eks-pool', scheduled_action_name: 'night' },
      ...{ recurrence: '0 20 * * *', min_size: 0, max_size: -1, desired_capacity: -1 },
    };
    const change = (type, action, before, after) => ({
      address: `${type}.a`,
      mode: 'managed',
      type,
      change: { actions: [action], before, after },
    });
    const resource_changes = [
      change('aws_eks_node_group', 'update', pool(0), pool(2)),
      change('aws_autoscaling_schedule', 'no-op', night, night),
    ];
    const text = JSON.stringify({ format_version: '1.2', planned_values: {}, resource_changes });
    expect((await scanned({ 'plan.json': text }, ['plan.json'])).findings).toMatchObject(UNDONE);
  });

  test('a Pulumi preview that does so, while it ignores the desired size', async () => {
    const inputs = (minSize) => ({
      clusterName: 'lab',
      nodeGroupName: 'pool',
      scalingConfig: { minSize, maxSize: 6, desiredSize: 2 },
    });
    const outputs = {
      ...inputs(0),
      arn: arn('eks'),
      resources: [{ autoscalingGroups: [{ name: 'eks-pool' }] }],
    };
    const night = {
      ...{ autoscalingGroupName: 'eks-pool', scheduledActionName: 'night' },
      ...{ recurrence: '0 20 * * *', minSize: 0, maxSize: -1, desiredCapacity: -1 },
    };
    const step = (type, op, old, newState) => ({
      op,
      urn: `urn:pulumi:dev::lab::${type}::a`,
      oldState: { outputs: old },
      newState,
    });
    const steps = [
      step('aws:eks/nodeGroup:NodeGroup', 'update', outputs, {
        inputs: inputs(2),
        ignoreChanges: ['scalingConfig.desiredSize'],
      }),
      step(
        'aws:autoscaling/schedule:Schedule',
        'same',
        { ...night, arn: arn('autoscaling') },
        { inputs: night },
      ),
    ];
    expect(
      (await scanned({ 'preview.json': JSON.stringify({ steps }) }, ['preview.json'])).findings,
    ).toMatchObject(UNDONE);
  });
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readState } from '../../src/state/read.js';
import { json, load, refusal, SCHEDULE } from './builders.js';

const real = readState(load('terraform/stale-start-aws6.46/show-plan.json'));
const named = (name) => real.resources.find(({ address }) => address === `aws_autoscaling_schedule.${name}`);
const START = '2026-12-12T10:00:00Z';

test('an update holds the values that will be sent', () => {
  expect(named('Test')).toMatchObject({
    planned: 'update',
    stored: { schedule: '*/10 * * * *', startTime: '2026-12-25T11:35:00Z' },
    declared: { startTime: 'omitted', minSize: { value: 0 } },
    parentAddress: 'aws_autoscaling_group.app',
    place: { account: '123456789012', region: 'us-east-1' },
    providerVersion: '6.46.0',
  });
});

test('a create has no stored values', () => {
  expect(named('one_off')).toMatchObject({
    planned: 'create',
    stored: null,
    identity: { group: 'app', name: 'one_off' },
    declared: { startTime: { value: START }, schedule: 'omitted' },
    place: { account: null, region: 'us-east-1' },
  });
});

test('a constant that will not be sent is ignored', () => {
  expect(named('ignored')).toMatchObject({
    planned: 'none',
    ignored: ['startTime'],
    declared: { startTime: { value: START } },
  });
  expect(named('explicit').ignored).toBeUndefined();
});

/** A plan of one schedule in `module.app["a"]`, whose attribute is `var.it`, passed down from the root. */
function planned(attribute, variable, change) {
  const reference = { references: ['var.it'] };
  const resources = [{ address: 'aws_autoscaling_schedule.up', expressions: { [attribute]: reference } }];
  const complete = (values) => values && { ...SCHEDULE, ...values };
  return readState(
    json({
      format_version: '1.2',
      variables: { it: { value: variable } },
      resource_changes: [
        {
          address: 'module.app["a"].aws_autoscaling_schedule.up[0]',
          type: 'aws_autoscaling_schedule',
          change: {
            actions: [change.before ? 'update' : 'create'],
            ...change,
            before: complete(change.before),
            after: complete(change.after),
          },
        },
      ],
      configuration: {
        root_module: { module_calls: { app: { expressions: { it: reference }, module: { resources } } } },
      },
    }),
  ).resources[0];
}

test.each([
  ['a new 0', 0, { after: { min_size: 0 } }, { value: 0 }],
  ['a null at creation', null, { after: {}, after_unknown: { min_size: true } }, 'omitted'],
  [
    'a value known only after the apply',
    undefined,
    { after: {}, after_unknown: { min_size: true } },
    undefined,
  ],
  ['a kept 0 that may stand for null', null, { before: { min_size: 0 }, after: { min_size: 0 } }, undefined],
  [
    'a kept 0 that the variable confirms',
    0,
    { before: { min_size: 0 }, after: { min_size: 0 } },
    { value: 0 },
  ],
  ['-1', -1, { after: { min_size: -1 } }, { value: null }],
  ['a sensitive value', 3, { after: { min_size: 3 }, after_sensitive: { min_size: true } }, undefined],
])('declared size: %s', (_, variable, change, declared) => {
  expect(planned('min_size', variable, change).declared.minSize).toEqual(declared);
});

test('a size that an item of for_each lacks is omitted, through a module that has for_each too', () => {
  const item = (name) => ({ references: [`each.value.${name}`, 'each.value'] });
  const declaredUnder = (variable) => {
    const resource = {
      address: 'aws_autoscaling_schedule.this',
      for_each_expression: { references: ['local.create', 'var.schedules'] },
      expressions: { min_size: item('min_size'), max_size: item('max_size') },
    };
    const app = {
      for_each_expression: { references: ['var.fleets'] },
      expressions: { schedules: item('schedules') },
      module: { resources: [resource] },
    };
    const change = {
      actions: ['create'],
      after: { ...SCHEDULE, min_size: 15 },
      after_unknown: { max_size: true },
    };
    const address = 'module.app["a.b"].aws_autoscaling_schedule.this["up"]';
    const plan = {
      format_version: '1.2',
      variables: { fleets: { value: { 'a.b': { schedules: { up: { min_size: 15 } } } } } },
      resource_changes: [{ address, type: 'aws_autoscaling_schedule', change }],
      configuration: { root_module: { module_calls: { app }, variables: { fleets: variable } } },
    };
    return readState(json(plan)).resources[0].declared;
  };
  expect(declaredUnder({})).toMatchObject({ minSize: { value: 15 }, maxSize: 'omitted' });
  expect(declaredUnder({ sensitive: true }).maxSize).toBeUndefined();
});

test('a kept start is declared only where the variable says so', () => {
  const change = { before: { start_time: START }, after: { start_time: START } };
  expect(planned('start_time', null, change).declared.startTime).toBeUndefined();
  expect(planned('start_time', START, change).declared.startTime).toEqual({ value: START });
});

test('a replacement is a create, a delete is left out, and computed names give no identity', () => {
  const change = { before: {}, after: {}, after_unknown: { autoscaling_group_name: true } };
  expect(planned('min_size', 0, { ...change, actions: ['delete', 'create'] })).toMatchObject({
    planned: 'create',
    stored: null,
    identity: null,
  });
  expect(planned('min_size', 0, { ...change, actions: ['delete'] })).toBeUndefined();
});

test('a plan that stopped on an error is not called clean', () => {
  const plan = json({ format_version: '1.2', planned_values: {}, errored: true });
  expect(refusal(() => readState(plan)).message).toContain('stopped on an error');
});

test('resolves a module with for_each, null variables and a dynamic block, as Terraform 1.15 plans it', () => {
  const { resources } = readState(readFileSync(new URL('module-plan/plan.json', import.meta.url)));
  const byKind = Object.fromEntries(resources.map((resource) => [resource.kind, resource]));
  expect(byKind.group).toMatchObject({
    address: 'module.app["a\\"$${b}é\\u001b"].aws_autoscaling_group.g[0]',
    identity: null,
    place: { region: 'eu-west-1' },
    declared: { onDemandBase: { value: 2 }, hasInitialHook: { value: true } },
  });
  expect(byKind['group-schedule'].parentAddress).toBe(byKind.group.address);
  // The zone is sensitive, and the start comes from `timestamp()`.
  expect(byKind['group-schedule'].declared).toEqual({
    schedule: { value: '0 9 * * *' },
    endTime: 'omitted',
    minSize: { value: 15 },
    maxSize: 'omitted',
    desiredCapacity: 'omitted',
  });
  expect(byKind['target-action'].declared).toMatchObject({ minSize: { value: 0 }, maxSize: 'omitted' });
  expect(byKind['ecs-service'].declared).toMatchObject({
    minimumPercent: 'omitted',
    maximumPercent: { value: 100 },
  });
});

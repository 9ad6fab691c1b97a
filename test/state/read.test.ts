import { describe, expect, test } from 'vitest';
import { attributeName } from '../../src/state/attributes.js';
import { decode } from '../../src/state/encoding.js';
import { readState } from '../../src/state/read.js';
import {
  ENCODINGS,
  json,
  load,
  OUTPUTS,
  pulumiState,
  reverseKeys,
  SCHEDULE,
  secret,
  terraformState,
  URN,
  withoutLines,
} from './builders.js';

const STALE = 'terraform/stale-start-aws6.46/terraform.tfstate';
const find = (path, address) =>
  readState(load(path)).resources.find((each) => each.address.endsWith(address));
const read = (state) => readState(json(state));
const UNKNOWN = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';

describe('Terraform', () => {
  test('reads a group schedule', () => {
    expect(find(STALE, '.Test')).toEqual({
      kind: 'group-schedule',
      tool: 'terraform',
      address: 'aws_autoscaling_schedule.Test',
      identity: { group: 'app', name: 'Test' },
      place: { partition: 'aws', account: '123456789012', region: 'us-east-1' },
      stored: {
        schedule: '*/5 * * * *',
        timeZone: 'Europe/Berlin',
        startTime: '2026-12-10T00:05:00Z',
        endTime: null,
        minSize: 0,
        maxSize: 27,
        desiredCapacity: 27,
      },
      declared: {},
      stateLine: 102,
    });
  });

  test('`show -json` gives the same resources, read-only', () => {
    const shown = readState(load('terraform/stale-start-aws6.46/show-state.json'));
    expect(shown.resources).toEqual(withoutLines(readState(load(STALE)).resources));
    expect(shown).toMatchObject({ format: 'terraform-show', readOnly: { code: 'read-only-state' } });
  });

  test.each(['0.11.14-aws2.70.0', '0.12.31-aws2.70.0', '1.15.5-aws4.67.0', '1.15.5-aws6.46.0'])(
    'reads sizes, groups and services of %s',
    (version) => {
      const path = `terraform/sizes-tf${version}/terraform.tfstate`;
      expect(find(path, '.minus_one').stored).toMatchObject({
        minSize: 15,
        maxSize: null,
        desiredCapacity: null,
      });
      expect(find(path, '.base0').stored).toEqual({
        minSize: 0,
        maxSize: 4,
        desiredCapacity: 0,
        onDemandBase: 0,
        hasInitialHook: false,
        suspended: false,
        halted: null,
      });
      expect(find(path, '.daemon')).toMatchObject({
        identity: { cluster: 'c', name: 'daemon' },
        place: { account: '123456789012' },
        stored: { minimumPercent: 0, maximumPercent: 100, strategy: 'DAEMON', controller: 'ECS' },
      });
    },
  );

  test.each(['0.11.14', '0.12.31'])("provider 2's capacity of 0 is unset under Terraform %s", (version) => {
    const { stored } = find(`terraform/sizes-tf${version}-aws2.70.0/terraform.tfstate`, '.promo');
    expect(stored).toMatchObject({ minSize: 2, maxSize: null, desiredCapacity: null, timeZone: null });
  });

  test('gives module and instance addresses, and the region in each ARN', () => {
    const { resources } = readState(load('terraform/aliases-two-regions-aws5.38/terraform.tfstate'));
    expect(resources.slice(3).map(({ address }) => address)).toEqual([
      'module.eu.aws_appautoscaling_scheduled_action.n[0]',
      'module.eu.aws_appautoscaling_scheduled_action.n[1]',
      'module.eu.aws_autoscaling_schedule.each["down"]',
      'module.eu.aws_autoscaling_schedule.each["up"]',
      'module.eu.module.inner.aws_autoscaling_schedule.nested',
    ]);
    expect(new Set(resources.map(({ place }) => place.region)).size).toBe(2);
  });

  test('quotes a key as HCL does', () => {
    const [{ address }] = read(
      terraformState(SCHEDULE, { index_key: 'a"\\\n${b}%{c}$<é😀\u001b\u00a0\u{e0001}' }),
    ).resources;
    expect(address).toBe(
      'aws_autoscaling_schedule.up["a\\"\\\\\\n$${b}%%{c}$<é😀\\u001b\\u00a0\\U000e0001"]',
    );
  });

  test('reads flat attributes, with their hashed sets', () => {
    const flat = {
      name: 'web',
      'initial_lifecycle_hook.#': '1',
      'initial_lifecycle_hook.77.name': 'wait',
      'suspended_processes.#': '1',
      'suspended_processes.42': 'ScheduledActions',
    };
    const state = read(terraformState(undefined, { type: 'aws_autoscaling_group', attributes_flat: flat }));
    expect(state.resources[0].stored).toMatchObject({ hasInitialHook: true, suspended: true });
  });

  test('reads the modules and counts of format 3, though it names a backend', () => {
    const resource = { primary: { attributes: SCHEDULE } };
    const resources = {
      'aws_autoscaling_schedule.up.1': resource,
      'data.aws_autoscaling_group.web': resource,
    };
    const state = read({
      version: 3,
      serial: 1,
      backend: {},
      modules: [{ path: ['root', 'a', 'b'], resources }],
    });
    expect(state.resources.map(({ address }) => address)).toEqual([
      'module.a.module.b.aws_autoscaling_schedule.up[1]',
    ]);
  });

  test('reads an EventBridge schedule', () => {
    const attributes = {
      name: 'up',
      schedule_expression: 'rate(1 day)',
      start_date: '2030-01-31T09:00:00+01:00',
    };
    const [{ stored }] = read(terraformState(attributes, { type: 'aws_scheduler_schedule' })).resources;
    expect(stored).toMatchObject({ schedule: 'rate(1 day)', startTime: '2030-01-31T08:00:00Z' });
  });

  test('passes over data sources and deposed objects', () => {
    const data = terraformState(SCHEDULE);
    data.resources[0].mode = 'data';
    expect(read(data).resources).toEqual([]);
    expect(read(terraformState(SCHEDULE, { deposed: 'f52c7a51' })).resources).toEqual([]);
  });

  test.each([
    ['start_time', 'hunter2'],
    ['end_time', '2030-02-30T00:00:00Z'],
    ['min_size', 1.5],
    ['recurrence', ['hunter2']],
    ['scheduled_action_name', null],
    ['arn', { hunter2: 1 }],
  ])('a wrong %s makes the resource unreadable, unquoted', (name, value) => {
    const { resources, unreadable } = read(terraformState({ ...SCHEDULE, [name]: value }));
    expect(resources).toEqual([]);
    expect(unreadable).toEqual([
      {
        code: 'unreadable-resource',
        address: 'aws_autoscaling_schedule.up',
        message: expect.stringContaining(name),
      },
    ]);
    expect(unreadable[0].message).not.toContain('hunter2');
  });

  test('an address that occurs twice is unreadable', () => {
    const state = terraformState(SCHEDULE);
    state.resources.push(state.resources[0]);
    expect(read(state)).toMatchObject({
      resources: [],
      unreadable: [{ address: 'aws_autoscaling_schedule.up' }],
    });
  });

  test('of duplicate keys the last wins, however it is spelled', () => {
    const text = JSON.stringify(terraformState(SCHEDULE))
      .replace('"mode"', '"type":"other","mode"')
      .replace('"type":"aws', '"t\\u0079pe":"\\u0061ws');
    expect(readState(Buffer.from(text)).resources).toHaveLength(1);
  });

  test('a file of no bytes is an empty state', () => {
    expect(readState(Buffer.alloc(0))).toMatchObject({ format: 'empty', resources: [], unreadable: [] });
  });
});

describe('Pulumi', () => {
  test.each(['checkpoint-v3.json', 'checkpoint-v3.json.gz', 'checkpoint-v3-legacy.json', 'export-v3.json'])(
    'reads %s',
    (name) => {
      expect(readState(load(`pulumi/${name}`))).toMatchObject({
        lineage: 'shop/dev',
        serial: null,
        readOnly: null,
      });
      expect(find(`pulumi/${name}`, '::promo')).toMatchObject({
        place: { partition: 'aws', account: '123456789012', region: 'ap-southeast-1' },
        stored: { endTime: '2030-02-24T16:59:59Z', timeZone: 'Asia/Jakarta', minSize: 1, maxSize: null },
        declared: { endTime: { value: '2030-02-24T16:59:59Z' }, minSize: { value: 1 }, maxSize: 'omitted' },
        providerVersion: '7.48.0',
      });
      expect(find(`pulumi/${name}`, '::nightly').place).toEqual({
        partition: null,
        account: null,
        region: 'eu-central-1',
      });
    },
  );

  test("keeps a failed update's errors", () => {
    expect(find('pulumi/export-v3-after-failed-up.json', '::nightly').initErrors).toEqual([
      'ValidationError: Given start time is in the past',
    ]);
  });

  test('tells declared, omitted and unknown inputs apart', () => {
    const inputs = { __defaults: ['maxSize'], maxSize: 0, minSize: -1, startTime: UNKNOWN, timeZone: '' };
    const [resource] = read(
      pulumiState({ inputs, ignoreChanges: ['["endTime"]', 'tags.minSize'] }),
    ).resources;
    expect(resource.declared).toEqual({
      schedule: 'omitted',
      timeZone: 'omitted',
      endTime: 'omitted',
      minSize: { value: null },
      maxSize: 'omitted',
      desiredCapacity: 'omitted',
    });
    expect(resource.ignored).toEqual(['endTime']);
    expect(read(pulumiState({})).resources[0].declared).toEqual({});
  });

  test.each(['delete', 'external', 'pendingReplacement'])('passes over a resource marked %s', (flag) => {
    expect(read(pulumiState({ [flag]: true })).resources).toEqual([]);
  });

  test.each([
    ['endTime', { outputs: { ...OUTPUTS, endTime: secret({ ciphertext: 'hunter2' }) } }],
    ['timeZone', { outputs: { ...OUTPUTS, timeZone: secret({ plaintext: '"hunter2"' }) } }],
    ['schedule', { inputs: { recurrence: secret({ ciphertext: 'hunter2' }) } }],
  ])('a secret %s is unknown, and the rest is read', (field, resource) => {
    const { resources } = read(pulumiState(resource));
    expect(resources).toMatchObject([
      { secret: [field], stored: { [field]: null }, identity: { name: 'up' } },
    ]);
    expect(resources[0].declared).not.toHaveProperty(field);
    expect(JSON.stringify(resources)).not.toContain('hunter2');
  });

  test.each([
    { outputs: secret({ ciphertext: 'hunter2' }) },
    { outputs: { ...OUTPUTS, scheduledActionName: secret({ ciphertext: 'hunter2' }) } },
    { provider: 'aws::1' },
  ])('a secret name or region makes the resource unreadable: %#', (resource) => {
    const provider = { urn: 'aws', id: '1', type: 'pulumi:providers:aws', inputs: { region: secret({}) } };
    const { resources, unreadable } = read(pulumiState(resource, provider));
    expect(resources).toEqual([]);
    expect(unreadable).toEqual([
      { code: 'unreadable-resource', address: URN, message: expect.stringContaining('secret') },
    ]);
    expect(unreadable[0].message).not.toContain('hunter2');
  });

  test('a null deployment is an empty stack', () => {
    expect(read({ version: 3, deployment: null })).toMatchObject({ format: 'pulumi-export', resources: [] });
  });

  test('only an unknown feature makes format 4 read-only', () => {
    const withFeature = (feature) => read({ ...pulumiState({}), version: 4, features: [feature] }).readOnly;
    expect(withFeature('refreshBeforeUpdate')).toBeNull();
    expect(withFeature('teleport')).toMatchObject({
      code: 'read-only-state',
      message: expect.stringContaining('teleport'),
    });
  });
});

describe.each([
  STALE,
  'terraform/sizes-tf0.11.14-aws2.70.0/terraform.tfstate',
  'terraform/stale-start-aws6.46/show-plan.json',
  'pulumi/checkpoint-v3.json',
])('%s reads the same', (path) => {
  const byAddress = ({ resources, ...rest }) => ({
    ...rest,
    resources: new Map(withoutLines(resources).map((each) => [each.address, each])),
  });
  const text = String(load(path));

  test.each(Object.entries(ENCODINGS))('in %s with CRLF', (_, [encode]) => {
    expect(readState(encode(text.replaceAll('\n', '\r\n')))).toEqual(readState(load(path)));
    expect(String(decode(encode(text)).utf8)).toBe(text);
  });

  test('with tabs and reversed keys', () => {
    expect(byAddress(readState(json(reverseKeys(JSON.parse(text)), '\t')))).toEqual(
      byAddress(readState(load(path))),
    );
  });
});

test('names attributes as each tool does', () => {
  expect(attributeName('terraform', 'target-action', 'minSize')).toBe('scalable_target_action.min_capacity');
  expect(attributeName('pulumi', 'target-action', 'timeZone')).toBe('timezone');
  expect(attributeName('pulumi', 'group-schedule', 'timeZone')).toBe('timeZone');
});

test.each([
  'terraform/mixed-large-aws6.46/terraform.tfstate',
  'terraform/sizes-tf0.11.14-aws2.70.0/terraform.tfstate',
  'pulumi/checkpoint-v3.json',
])('each resource of %s has the line on which its own object opens', (path) => {
  const lines = String(load(path)).split('\n');
  const { resources } = readState(load(path));
  expect(new Set(resources.map(({ stateLine }) => stateLine)).size).toBe(resources.length);
  for (const { stateLine, identity } of resources) {
    const [indent] = /^ */.exec(lines[stateLine - 1]);
    const end = lines.findIndex((line, index) => index >= stateLine && line.startsWith(`${indent}}`));
    const object = JSON.parse(`{${lines.slice(stateLine, end).join('')}}`);
    expect(Object.values(object.attributes ?? object.outputs ?? object.primary.attributes)).toContain(
      identity.name ?? identity.resourceId,
    );
  }
});

test('every resource of a one-line state is on line 1', () => {
  const { resources } = readState(json(JSON.parse(load(STALE)), 0));
  expect(new Set(resources.map(({ stateLine }) => stateLine))).toEqual(new Set([1]));
});

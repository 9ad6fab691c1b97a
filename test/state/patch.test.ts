import { describe, expect, test } from 'vitest';
import { patchState } from '../../src/state/patch.js';
import {
  ENCODINGS,
  json,
  load,
  OUTPUTS,
  pulumiState,
  refusal,
  SCHEDULE,
  secret,
  terraformState,
  URN,
} from './builders.js';

const START = '2026-12-10T00:05:00Z';
const END = '2030-01-01T00:00:00Z';
const UP = 'aws_autoscaling_schedule.up';
const STALE = load('terraform/stale-start-aws6.46/terraform.tfstate');
const CLEAR = { address: 'aws_autoscaling_schedule.Test', field: 'startTime', from: START, to: null };
const bump = (text, by = 1) =>
  String(text).replace(/(?<="serial": ?)\d+/, (serial) => String(Number(serial) + by));
const outputsOf = (bytes) => JSON.parse(bytes).deployment.resources[0].outputs;

test.each(Object.entries(ENCODINGS))('changes the value and the serial alone, in %s', (_, [encode]) => {
  const text = String(STALE)
    .replace('"outputs"', '"é😀": 12345678901234567890, "outputs"')
    .replaceAll('\n', '\r\n');
  const { bytes } = patchState(encode(text), [CLEAR]);
  expect(bytes.equals(encode(bump(text).replace(`"${START}"`, 'null')))).toBe(true);
});

test('inserts a missing key in order, in the style of the file', () => {
  const edit = { address: UP, field: 'endTime', from: null, to: END };
  const { autoscaling_group_name, ...rest } = SCHEDULE;
  for (const indent of [0, 4, '\t']) {
    const { bytes } = patchState(json(terraformState(SCHEDULE), indent), [edit]);
    expect(String(bytes)).toBe(
      bump(json(terraformState({ autoscaling_group_name, end_time: END, ...rest }), indent)),
    );
  }
});

test.each([
  ['1.15.5-aws6.46.0', 'aws_autoscaling_schedule.minus_one', 15, null, '"min_size": 15', '"min_size": -1'],
  [
    '0.11.14-aws2.70.0',
    'aws_autoscaling_schedule.minus_one',
    15,
    null,
    '"min_size": "15"',
    '"min_size": "-1"',
  ],
  [
    '0.12.31-aws2.70.0',
    'aws_appautoscaling_scheduled_action.promo',
    2,
    null,
    '"min_capacity": 2',
    '"min_capacity": 0',
  ],
  [
    '0.11.14-aws2.70.0',
    'aws_appautoscaling_scheduled_action.promo',
    2,
    3,
    'min_capacity": "2"',
    'min_capacity": "3"',
  ],
])('spells a size as the provider does: %s %s', (version, address, from, to, before, after) => {
  const state = load(`terraform/sizes-tf${version}/terraform.tfstate`);
  const { bytes } = patchState(state, [{ address, field: 'minSize', from, to }]);
  expect(String(bytes)).toBe(bump(state).replace(before, after));
});

test("a target action's unset capacity is an empty string, and a missing block is added", () => {
  const action = {
    name: 'up',
    resource_id: 'r',
    scalable_dimension: 'd',
    scalable_target_action: [],
    service_namespace: 'ecs',
  };
  const state = (block) =>
    json(
      terraformState(
        { ...action, scalable_target_action: block },
        { type: 'aws_appautoscaling_scheduled_action' },
      ),
    );
  const edit = { address: 'aws_appautoscaling_scheduled_action.up', field: 'minSize' };
  const added = patchState(state([]), [{ ...edit, from: null, to: 0 }]);
  expect(String(added.bytes)).toBe(bump(state([{ min_capacity: '0' }])));
  expect(String(patchState(added.bytes, added.undo).bytes)).toBe(bump(state([]), 2));
  expect(String(patchState(added.bytes, [{ ...edit, from: 0, to: null }]).bytes)).toBe(
    bump(state([{ min_capacity: '' }]), 2),
  );
});

test('undo restores the original spelling, and keeps later changes', () => {
  const state = json(terraformState({ ...SCHEDULE, start_time: '2026-12-10T01:05:00+01:00' }));
  const { bytes, undo } = patchState(state, [{ ...CLEAR, address: UP }]);
  const change = (text) => String(text).replace('0 9 * * *', '30 19 * * MON');
  expect(String(patchState(Buffer.from(change(bytes)), undo).bytes)).toBe(bump(change(state), 2));
});

test('removing a key removes its duplicates too', () => {
  const text = String(json(pulumiState({ outputs: { ...OUTPUTS, startTime: START } }))).replace(
    '"recurrence"',
    `"startTime": "${END}", "recurrence"`,
  );
  expect(outputsOf(patchState(Buffer.from(text), [{ ...CLEAR, address: URN }]).bytes)).toEqual(OUTPUTS);
});

describe("Pulumi's raw state delta", () => {
  const stateWith = (delta) =>
    json(pulumiState({ outputs: { __pulumi_raw_state_delta: delta, ...OUTPUTS, startTime: START } }));
  const clear = [{ ...CLEAR, address: URN }];

  test.each([
    [
      { obj: { ps: { startTime: { replace: { raw: START } }, tags: { map: {} } } } },
      { obj: { ps: { tags: { map: {} } } } },
    ],
    [{ obj: { ps: { startTime: {} } } }, { obj: { ps: {} } }],
    [{ replace: { raw: {} } }, undefined],
    [secret({ ciphertext: 'v1:abc' }), undefined],
  ])('loses what would override the patch, until the undo: %#', (delta, left) => {
    const { bytes, undo } = patchState(stateWith(delta), clear);
    expect(outputsOf(bytes)).toEqual({ ...OUTPUTS, __pulumi_raw_state_delta: left });
    expect(String(patchState(bytes, undo).bytes)).toBe(String(stateWith(delta)));
  });

  test('goes when it has no Terraform name for a new output', () => {
    const state = stateWith({ obj: { renamed: { startTime: 'start_time' } } });
    const { bytes } = patchState(state, [{ address: URN, field: 'endTime', from: null, to: END }]);
    expect(outputsOf(bytes)).toEqual({ ...OUTPUTS, startTime: START, endTime: END });
  });

  test('never enters the undo as plaintext', () => {
    const { undo } = patchState(stateWith(secret({ plaintext: '"hunter2"' })), clear);
    expect(JSON.stringify(undo)).not.toContain('hunter2');
  });
});

test('a changed value is refused with both values', () => {
  const { code, message } = refusal(() => patchState(STALE, [{ ...CLEAR, from: END }]));
  expect(code).toBe('state-changed');
  expect(message).toMatch(new RegExp(`${START}.*${END}`));
});

const pending = pulumiState({});
pending.deployment.pending_operations = [{ type: 'updating' }];

test.each([
  ['a resource that is gone', STALE, { address: UP }, 'state-changed'],
  [
    'a field that is not editable',
    STALE,
    { address: 'aws_autoscaling_group.app', field: 'maxSize', to: 1 },
    'invalid-plan',
  ],
  ['a value of the wrong type', STALE, { to: 'soon' }, 'invalid-plan'],
  ['original text that is not JSON', STALE, { original: 'null, "x": 1' }, 'invalid-journal'],
  [
    'an undo that changes another field',
    STALE,
    {
      original: '[{"parent":[],"key":"min_size","text":"9"},{"parent":[],"key":"start_time","text":"null"}]',
    },
    'verification-failed',
  ],
  ['`show -json` output', load('terraform/stale-start-aws6.46/show-state.json'), {}, 'read-only-state'],
  ['pending operations', json(pending), { address: URN }, 'pending-operations'],
])('refuses %s', (_, bytes, edit, code) => {
  expect(refusal(() => patchState(bytes, [{ ...CLEAR, ...edit }])).code).toBe(code);
});

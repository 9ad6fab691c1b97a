import picocolors from 'picocolors';
import { describe, expect, test, vi } from 'vitest';
import { patchedOutputs } from '../../src/apply/pulumi/outputs.js';
import { checkReach } from '../../src/apply/pulumi/reach.js';
import { confirmUpdate } from '../../src/commands/shared/applying.js';
import { SchedfixError } from '../../src/model/errors.js';

const END = '2030-06-01T00:00:00Z';
const START = '2030-01-01T08:00:00Z';
const LIVE = { schedule: '0 8 * * *', timeZone: null, startTime: START, endTime: null };
const RESTORES_END = { rules: ['lost-end-time'], changes: [{ field: 'endTime', from: null, to: END }] };

function target(kind, stored, { inStack = {}, ...more } = {}) {
  return {
    address: 'urn',
    ref: { kind },
    inStack: { kind, stored: { ...LIVE, ...stored }, declared: {}, ...inStack },
    live: LIVE,
    patch: [],
    effect: null,
    ...more,
  };
}
const sending = (newInputs) => ({ op: 'update', urn: 'urn', differing: [], oldOutputs: {}, newInputs });

describe.each(['group-schedule', 'target-action'])('an update of a %s that has lost its end', (kind) => {
  const planned = target(kind, { endTime: END }, { effect: RESTORES_END });

  test('must send the end, if its repair is planned', () => {
    expect(() => checkReach(planned, sending({ endTime: END }))).not.toThrow();
    expect(() => checkReach(planned, sending({}))).toThrow('would not restore the endTime');
    expect(() => checkReach(planned, undefined)).toThrow('would not restore the endTime');
  });

  test('must not send it, if its repair is held back', () => {
    const heldBack = target(kind, { endTime: END });
    expect(() => checkReach(heldBack, sending({ endTime: END }))).toThrow('also put the lost endTime');
    expect(() => checkReach(heldBack, undefined)).not.toThrow();
  });

  test('may send an end that is a pending edit', () => {
    const failed = target(kind, { endTime: END }, { inStack: { initErrors: ['refused'] } });
    expect(() => checkReach(failed, sending({ endTime: END }))).not.toThrow();
    expect(() => checkReach(target(kind, {}), sending({ endTime: END }))).not.toThrow();
  });
});

test("only a group schedule's stored end is sent when the program omits it", () => {
  expect(() => checkReach(target('group-schedule', { endTime: END }), sending({}))).toThrow('lost endTime');
  expect(() => checkReach(target('target-action', { endTime: END }), sending({}))).not.toThrow();
});

describe('the patch of refreshed outputs', () => {
  const refreshed = new Map([['urn', { stored: { ...LIVE, endTime: END } }]]);

  test('clears the start that the refresh copied back, unless it is declared', () => {
    expect(patchedOutputs(target('group-schedule', {}), refreshed, true).startTime).toBeNull();
    const declared = target('group-schedule', {}, { inStack: { declared: { startTime: { value: START } } } });
    expect(patchedOutputs(declared, refreshed, true).startTime).toBe(START);
  });

  test("resets a failed update's unapplied end, which a refresh keeps", () => {
    const failed = target('target-action', {}, { inStack: { initErrors: ['refused'] } });
    expect(patchedOutputs(failed, refreshed, true)).toEqual(LIVE);
    expect(patchedOutputs(target('target-action', {}), refreshed, true).endTime).toBe(END);
  });

  test('refuses a resource that the refresh dropped', () => {
    expect(() => patchedOutputs(target('target-action', {}), new Map(), true)).toThrow('did not find urn');
  });
});

describe('the question before an update', () => {
  const changes = [{ name: 'recurrence', from: null, to: '"\u001B[2J"' }];
  const preview = { source: 'pulumi:.#dev', resources: [{ address: 'urn', changes }] };
  const terminal = (confirm) => ({
    tell: vi.fn(),
    style: async () => ({ colors: picocolors.createColors(false) }),
    confirm: vi.fn(confirm),
  });

  test('follows the changes, which stay text, and can be declined', async () => {
    const user = terminal(() => {
      expect(user.tell.mock.calls.join()).toContain('recurrence: (unset) -> "\\u001b[2J"');
      throw new SchedfixError('not-confirmed', 'No.');
    });
    expect(await confirmUpdate(user)(preview)).toBe(false);
    expect(await confirmUpdate(terminal(() => undefined))(preview)).toBe(true);
  });

  test('is left out under --yes, though the changes are shown', async () => {
    const user = terminal(() => undefined);
    expect(await confirmUpdate(user, true)(preview)).toBe(true);
    expect(user.tell).toHaveBeenCalledOnce();
    expect(user.confirm).not.toHaveBeenCalled();
  });
});

import { expect, test } from 'vitest';
import { plan, scan } from '../../src/index.js';
import { INPUTS, nightly, site, URN } from './stacks.js';

const NOW = '2030-01-01T00:00:00Z';
const UNKNOWN = '04da6b54-80e4-46f7-96ec-b56ff0331ba9';
const DAILY = nightly({
  inputs: { recurrence: '0 3 * * *' },
  outputs: { startTime: '2030-01-01T03:00:00Z' },
});

function step(op: string, inputs: object | null, oldState: object | null = DAILY) {
  const provider = 'urn:pulumi:dev::shop::pulumi:providers:aws::default_7_48_0::id';
  return {
    op,
    urn: URN,
    provider,
    oldState,
    newState: inputs && { urn: URN, inputs: { ...DAILY.inputs, ...inputs } },
  };
}

async function check(preview: object, call = scan) {
  const { cwd } = await site({
    'preview.json': JSON.stringify({ config: { 'aws:region': 'eu-west-1' }, ...preview }),
  });
  return call({ cwd, targets: ['preview.json'], offline: true, now: NOW });
}

test('a new recurrence that keeps the old start is found, with the runs that it moves', async () => {
  const { findings, effects } = await check({ steps: [step('update', { recurrence: '0 5 * * *' })] });
  expect(findings).toMatchObject([{ rule: 'off-cron-start', stored: '2030-01-01T03:00:00Z' }]);
  expect(effects).toMatchObject([{ address: URN }]);
  expect(effects[0].added[0]).toBe('2030-01-01T05:00:00Z');
  // The old start stays a run.
  expect(effects[0].removed[0]).toBe('2030-01-02T03:00:00Z');
});

test.each([
  ['an update with a passed start', [step('update', INPUTS, nightly())], ['stale-start-time']],
  ['the same, left alone', [step('same', INPUTS, nightly())], []],
  [
    'the same, replaced by deleting first',
    [step('replace', INPUTS, { ...nightly(), pendingReplacement: true })],
    [],
  ],
  [
    'the same, replaced by creating first',
    ['create-replacement', 'replace', 'delete-replaced'].map((op) => step(op, INPUTS, nightly())),
    ['move-deletes-action'],
  ],
  [
    'a new name for a resource whose old copy is retained',
    [
      { ...step('create', INPUTS, null), urn: `${URN}2` },
      step('delete', null, { ...nightly(), retainOnDelete: true }),
    ],
    [],
  ],
  ['a secret size', [step('update', { ...INPUTS, maxSize: '[secret]' }, nightly())], ['stale-start-time']],
  ['a start that is not computed yet', [step('update', { ...INPUTS, startTime: UNKNOWN }, nightly())], []],
  [
    'a new schedule on a new group',
    [step('create', { autoscalingGroupName: UNKNOWN, minSize: 5 }, null)],
    ['invalid-sizes'],
  ],
])('%s', async (_, steps, rules) => {
  const { findings, states } = await check({ steps });
  expect(states).toMatchObject([{ status: 'ok', format: 'pulumi-preview' }]);
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});

test('a deleted schedule loses its runs', async () => {
  expect((await check({ steps: [step('delete', null)] })).effects[0].removed).toHaveLength(14);
});

test('a preview that failed is an error that quotes nothing, and one without its unchanged resources says so', async () => {
  const failed = await check({ diagnostics: [{ severity: 'error', message: 'hunter2' }] });
  expect(failed.states).toMatchObject([
    { status: 'error', error: { message: expect.stringContaining('preview that failed') } },
  ]);
  expect(JSON.stringify(failed)).not.toContain('hunter2');
  const partial = await check({ steps: [step('update', {})], changeSummary: { same: 3, update: 1 } });
  expect(JSON.stringify(partial.states)).toContain('--show-sames');
});

test('an unknown operation on a schedule is an error, and a read is passed over', async () => {
  const unknown = await check({ steps: [step('Update', INPUTS, nightly())] });
  expect(unknown.states).toMatchObject([
    { status: 'error', error: { message: expect.stringContaining(`operation "Update" on ${URN}`) } },
  ]);
  const read = await check({ steps: [step('read', INPUTS, nightly())] });
  expect(read.states).toMatchObject([{ status: 'ok', resources: 0 }]);
});

test('a preview is never repaired', async () => {
  expect(await check({ steps: [step('update', INPUTS, nightly())] }, plan)).toMatchObject({
    plan: { entries: [] },
  });
});

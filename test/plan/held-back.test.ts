import { describe, expect, test } from 'vitest';
import { action, BERLIN, END, PAST, schedule } from '../rules/builders.js';
import { planFor } from './planner.js';

const stored = { endTime: END };
const lost = action({ stored });
const PUT = `put-action a endTime=${END}`;
const earlier = [{ source: 'old.tfstate', values: stored }];

test('an opt-in repair waits for its own rule to be allowed', () => {
  const overdue = action({ stored: { endTime: PAST } });
  expect(planFor(overdue, { allow: ['lost-end-time'] })).toMatchObject({
    does: [],
    holds: ['overdue-action: --allow overdue-action'],
  });
  expect(planFor(overdue, { allow: ['overdue-action'] })).toMatchObject({
    does: [`put-action a endTime=${PAST}`],
    holds: [],
  });
});

test.for(['aws', 'state'])('an allowed repair says once why it was opt-in, via %s', (via) => {
  const overdue = action({ stored: { endTime: PAST }, declared: { endTime: PAST } });
  const { steps } = planFor(overdue, { allow: ['overdue-action'], via });
  expect(steps.flatMap(({ notes }) => notes.filter((note) => note.startsWith('Opt-in')))).toEqual([
    'Opt-in: It ends a running action for good.',
  ]);
});

test('the safe half of a finding goes ahead of the opt-in half', () => {
  expect(planFor(schedule({ both: { startTime: PAST } }))).toMatchObject({
    does: ['patch-state a startTime=null'],
    holds: ['stale-start-time: --allow stale-start-time'],
  });
});

test.for([
  ['standard input', { state: { location: { type: 'stdin' } } }],
  ['a Pulumi export', { state: { format: 'pulumi-export' } }],
  ['--output', { output: 'new.tfstate' }],
])('an AWS write from %s waits for --via aws', ([, choices]) => {
  expect(planFor(lost, choices)).toMatchObject({ does: [], holds: ['lost-end-time: --via aws'] });
  expect(planFor(lost, { ...choices, via: 'aws' })).toMatchObject({ does: [PUT], holds: [] });
});

test.for([
  ['in an assumed account', action({ stored, accountAssumed: true }), {}, '--account 123456789012'],
  [
    'with several obstacles',
    action({ earlier, accountAssumed: true }),
    { output: 'new.tfstate' },
    '--allow lost-end-time --via aws --account 123456789012',
  ],
  ['from a recording', lost, { liveMode: 'recording' }, null],
  ['from a read-only state', lost, { state: { readOnly: { message: 'It is show output.' } } }, null],
  ['via Pulumi on a file', lost, { via: 'pulumi' }, '--via aws'],
  ['via state of an ignored value', action({ stored, ignored: ['endTime'] }), { via: 'state' }, '--via aws'],
  [
    'via state of an earlier value',
    action({ earlier }),
    { via: 'state', allow: ['lost-end-time'] },
    '--via aws',
  ],
  ['whose twin intends another value', [lost, action({ address: 'b' })], {}, null],
])('a repair %s is held back', ([, given, choices, flag]) => {
  expect(planFor(given, choices)).toMatchObject({ does: [], holds: [`lost-end-time: ${flag}`] });
});

describe('an old provider, whose every edit erases what is left of a window', () => {
  const old = { providerVersion: '5.38.0' };
  const zone = { ...old, stored: { timeZone: BERLIN }, both: { endTime: END } };
  const half = { ...old, stored, both: { startTime: PAST } };
  const viaPulumi = { via: 'pulumi', state: { location: { type: 'pulumi-cli', dir: '.', stack: 'dev' } } };

  test.for([
    ['a zone via state', zone, { via: 'state' }, 'lost-timezone'],
    ['half a window via state, whose refresh stores the other half', half, { via: 'state' }, 'lost-end-time'],
    ['a zone via Pulumi', { ...zone, tool: 'pulumi' }, viaPulumi, 'lost-timezone'],
  ])('is not left to restore %s', ([, given, choices, rule]) => {
    expect(planFor(action(given), choices)).toMatchObject({ does: [], holds: [`${rule}: --via aws`] });
  });

  test.for([
    ['a zone with no window', { ...zone, both: {} }, { via: 'state' }],
    ['a whole window', { ...old, stored }, { via: 'state' }],
    ['half a window via Pulumi', { ...half, tool: 'pulumi' }, viaPulumi],
    ['a zone once it is upgraded', { ...zone, providerVersion: '5.42.0' }, { via: 'state' }],
  ])('may restore %s', ([, given, choices]) => {
    expect(planFor(action(given), choices)).toMatchObject({ does: [expect.any(String)], holds: [] });
  });
});

test('no patch of state moves a stuck start', () => {
  expect(planFor(schedule({ both: { startTime: PAST }, tool: 'pulumi' }), { via: 'state' })).toMatchObject({
    does: ['patch-state a startTime=null'],
    holds: ['stale-start-time: --via aws'],
  });
});

test('copying a drifted schedule does not release what the drift holds back', () => {
  const halfApplied = action({ stored: { ...stored, schedule: 'cron(0 9 * * ? *)' } });
  expect(planFor(halfApplied, { allow: ['drifted-action'] })).toMatchObject({
    does: [],
    holds: ['lost-end-time: --allow lost-end-time', 'drifted-action: --allow lost-end-time'],
  });
  expect(planFor(halfApplied, { allow: ['drifted-action', 'lost-end-time'] }).does).toEqual([
    PUT,
    'patch-state a schedule=cron(0 8 * * ? *)',
  ]);
});

test('a drift that the refresh of --via pulumi overwrites is not listed as held back', () => {
  const state = { location: { type: 'pulumi-cli', dir: '.', stack: 'dev' } };
  const drifted = (both) => schedule({ tool: 'pulumi', both, live: { maxSize: 99 } });
  expect(planFor(drifted({ startTime: PAST }), { state, via: 'pulumi' }).holds).toEqual([]);
  expect(planFor(drifted({}), { state, via: 'pulumi' }).holds).toEqual([
    'drifted-action: --allow drifted-action',
  ]);
  expect(planFor(drifted({ startTime: PAST }), { state }).holds).toEqual([
    'drifted-action: --allow drifted-action',
  ]);
});

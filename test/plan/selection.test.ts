import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { plan } from '../../src/index.js';
import { startFakeAws } from '../fake-aws/index.js';
import { scratch } from '../support/files.js';
import { FAR_END, groupSchedule, targetAction, writeState } from '../support/states.js';

const RULES = [
  'drifted-action',
  'lost-end-time',
  'lost-timezone',
  'overdue-action',
  'stale-start-time',
  'shared-action',
];

let aws;
beforeAll(async () => vi.stubEnv('AWS_ENDPOINT_URL', (aws = await startFakeAws()).url));
afterAll(() => aws.close());

/** Each fault here has a repair that something else in the fleet makes unsafe. */
function estate() {
  const cwd = scratch();
  const noArn = (end_time) => groupSchedule('bare', 'bare', { end_time, arn: null });
  const states = {
    'failed-apply.tfstate': [targetAction('half', 'service/c/half', { timezone: 'Asia/Tokyo' })],
    'plain.tfstate': [
      targetAction('plain', 'service/c/plain'),
      targetAction('over', 'service/c/over', { end_time: '2020-01-01T00:00:00Z' }),
    ],
    'no-arn-1.tfstate': [noArn(FAR_END)],
    'no-arn-2.tfstate': [{ ...noArn('2098-01-01T00:00:00Z'), name: 'other' }],
    ...Object.fromEntries(
      [1, 2, 3, 4].map((n) => [
        `twin-${n}.tfstate`,
        [targetAction('twin', 'service/c/twin', { end_time: `209${n}-01-01T00:00:00Z` })],
      ]),
    ),
  };
  for (const [name, resources] of Object.entries(states)) aws.seedState(writeState(cwd, name, resources));
  aws.targetActions.update('half', { endTime: null, timeZone: null, schedule: 'cron(5 5 * * ? *)' });
  for (const name of ['plain', 'over', 'twin']) aws.targetActions.update(name, { endTime: null });
  aws.groupSchedules.update('bare', { endTime: null });
  return cwd;
}

async function changes(options) {
  const { entries } = (await plan({ account: '123456789012', ...options })).plan;
  return entries.flatMap(({ source, steps }) =>
    steps.flatMap((step) =>
      step.changes.map(({ field, to }) => `${source} ${step.type} ${step.address} ${field}=${to}`),
    ),
  );
}

test('no selection lets a change into a plan that is held back without it', async () => {
  const cwd = estate();
  const everything = new Map();
  const selection = fc.record(
    {
      rules: fc.subarray(RULES, { minLength: 1 }),
      skipRules: fc.subarray(RULES, { maxLength: 2 }),
      addresses: fc.subarray(['*.half', '*.twin', '*.bare', '*.plain'], { minLength: 1 }),
      minSeverity: fc.constantFrom('warning', 'error'),
      shard: fc.integer({ min: 1, max: 5 }).map((index) => ({ index, count: 5 })),
      settings: fc.constantFrom(
        { rules: { 'lost-end-time': 'off', 'lost-timezone': 'off' } },
        { rules: { 'lost-end-time': 'info', 'lost-timezone': 'info' } },
        {
          ignore: ['lost-end-time', 'lost-timezone'].map((rule) => ({
            rule,
            address: '*',
            reason: 'Known.',
          })),
        },
      ),
    },
    { requiredKeys: [] },
  );
  const allowed = fc.constantFrom([], ['drifted-action'], ['drifted-action', 'lost-end-time']);
  const examples = [
    [{ rules: ['drifted-action'] }, ['drifted-action']],
    [{ addresses: ['*.bare'] }, ['drifted-action', 'lost-end-time']],
    ...[1, 2, 3, 4, 5].map((index) => [{ shard: { index, count: 5 } }, []]),
  ];

  await fc.assert(
    fc.asyncProperty(selection, allowed, async (selected, allow) => {
      if (!everything.has(String(allow))) everything.set(String(allow), await changes({ cwd, allow }));
      expect(everything.get(String(allow))).toEqual(
        expect.arrayContaining(await changes({ cwd, allow, ...selected })),
      );
    }),
    { seed: 11, numRuns: 40, examples },
  );
  expect(everything.get('drifted-action')).toEqual([
    `plain.tfstate put-action aws_appautoscaling_scheduled_action.plain endTime=${FAR_END}`,
  ]);
});

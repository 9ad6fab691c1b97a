import { expect, test } from 'vitest';
import { RULE_IDS } from '../../src/model/finding.js';
import { action, BERLIN, END, NEXT, PAST, schedule, START } from '../rules/builders.js';
import { afterSteps, planFor } from './planner.js';

/** Every object that takes one of the listed values for each key. `undefined` leaves the key out. */
function combinations(options) {
  return Object.entries(options).reduce(
    (all, [key, values]) =>
      all.flatMap((rest) => values.map((value) => (value === undefined ? rest : { ...rest, [key]: value }))),
    [{}],
  );
}

function damaged(build, startTime, drifted) {
  const sides = { startTime, endTime: [null, END], timeZone: [null, BERLIN] };
  return combinations({
    tool: ['terraform', 'pulumi'],
    stored: combinations({ ...sides, endTime: [null, END, PAST], schedule: [undefined, drifted] }),
    live: combinations(sides),
    declared: [{}, { startTime: build === action ? START : 'omitted', endTime: END, timeZone: BERLIN }],
  }).map(build);
}

const SUBJECTS = [
  ...damaged(action, [null, START], 'cron(0 9 * * ? *)'),
  ...damaged(schedule, [PAST, NEXT, '2026-12-26T10:00:00Z'], '0 9 * * *'),
];

test.for([
  ['no flags', {}],
  ['every opt-in', { allow: RULE_IDS }],
  ['--allow drifted-action', { allow: ['drifted-action'] }],
  ['--via state', { via: 'state' }],
  ['--via state and every opt-in', { via: 'state', allow: RULE_IDS }],
])('a second repair with %s plans nothing', ([, choices]) => {
  const repaired = SUBJECTS.map((subject) => ({ subject, first: planFor(subject, choices) })).filter(
    ({ first }) => first.steps.length > 0,
  );
  expect(repaired.length).toBeGreaterThan(SUBJECTS.length / 2);
  const unsettled = repaired
    .map(({ subject, first }) => ({
      subject,
      first: first.does,
      second: planFor(afterSteps(subject, first.steps), choices).does,
    }))
    .find(({ second }) => second.length > 0);
  expect(unsettled).toBeUndefined();
});

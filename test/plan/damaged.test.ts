import { expect, test } from 'vitest';
import { readFileSync } from 'node:fs';
import { parsePlan } from '../../src/plan/schema.js';
import { fixture } from '../support/files.js';

const SAVED = readFileSync(fixture('stored-v3/terraform/before/plan.json'), 'utf8');

function messageAfter(damage) {
  const plan = JSON.parse(SAVED);
  damage(plan);
  try {
    parsePlan('plan.json', JSON.stringify(plan));
  } catch (error) {
    return error.message;
  }
  return null;
}

const putIn = ({ entries }) =>
  entries.flatMap(({ steps }) => steps).find(({ type }) => type === 'put-action');

test.for([
  [(plan) => delete plan.entries, '(entries: It is missing)'],
  [(plan) => (plan.entries = {}), '(entries: It must be a list)'],
  [(plan) => (plan.entries[0].hunch = 1), '(entries[0]: It has the unknown key "hunch")'],
  [(plan) => (putIn(plan).before.minSize = 'six'), '.before.minSize: It must be a number)'],
  [(plan) => delete putIn(plan).ref.scope, '.ref.scope: It is missing)'],
  [(plan) => (putIn(plan).type = 'put'), '.type: It has a value that schedfix never writes there)'],
])('a damaged plan is refused with the place, the cause and the way forward: %#', ([damage, words]) => {
  const message = messageAfter(damage);
  expect(message).toContain(words);
  expect(message).toMatch(/\)\. It has been edited or damaged\. Make a new one with the --save-plan/);
});

function pathsIn(value, path = []) {
  const members = value && typeof value === 'object' ? Object.entries(value) : [];
  return members.flatMap(([key, inner]) => [[...path, key], ...pathsIn(inner, [...path, key])]);
}

test.for([undefined, true, 1.5, 'hunter2'])(
  "no value that becomes %j gets the validator's words",
  (value) => {
    const messages = pathsIn(JSON.parse(SAVED)).map((path) =>
      messageAfter((plan) => (path.slice(0, -1).reduce((part, key) => part[key], plan)[path.at(-1)] = value)),
    );
    expect(messages.filter(Boolean).length).toBeGreaterThan(100);
    expect(messages.filter((message) => /Invalid|expected|Too |hunter2/.test(message))).toEqual([]);
  },
);

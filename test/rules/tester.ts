import { describe, expect, test } from 'vitest';
import { indexFleet } from '../../src/rules/fleet.js';
import { RULES } from '../../src/rules/index.js';
import { judge } from '../../src/rules/judge.js';
import { NOW } from './builders.js';

/** One rule's findings on the first subject. The others are the rest of the fleet, or what a plan displaces. */
export function findingsOf(id, subjects, now = NOW, expectations = []) {
  const rules = RULES.filter((rule) => rule.id === id);
  expect(rules).toHaveLength(1);
  const [present, prior] = [false, true].map((wanted) =>
    subjects.filter(({ isPriorOnly = false }) => isPriorOnly === wanted),
  );
  return judge(subjects[0], rules, { now, expectations, fleet: indexFleet(present, now, prior) });
}

async function subjectsOf(given) {
  return [typeof given === 'function' ? await given() : given].flat();
}

/** A repair as `aws endTime: null -> 2030-...`, with `(opt-in)` where it waits for --allow. */
function spell({ target, changes, optIn, removes }) {
  if (removes) return `${target} removed`;
  const edits = changes.map(({ field, from, to }) => `${field}: ${from} -> ${to}`);
  return `${target} ${edits.join(', ')}${optIn ? ' (opt-in)' : ''}`;
}

function wordsOf({ message, consequence, advice, repairs }) {
  const ofRepairs = repairs.flatMap(({ summary, optIn, notes = [] }) => [summary, optIn, ...notes]);
  return [message, consequence, advice, ...ofRepairs].join('\n');
}

/**
 * A case is `given` a subject, a fleet that starts with it, or a function that makes either.
 * A firing case expects exactly one finding, and takes from `usual` what it does not say itself.
 */
export function testRule(id, { silent, usual, firing, expectations }) {
  describe(`${id} is silent`, () => {
    test.for(Object.keys(silent))('%s', async (name) => {
      expect(findingsOf(id, await subjectsOf(silent[name]), NOW, expectations)).toEqual([]);
    });
  });
  describe(`${id} fires`, () => {
    test.for(Object.keys(firing))('%s', async (name) => {
      const { given, now, severity, field, says, repairs = [] } = { ...usual, ...firing[name] };
      const found = findingsOf(id, await subjectsOf(given), now, expectations);
      expect(found).toMatchObject([{ severity, field }]);
      expect(found[0].repairs.map(spell)).toEqual(repairs);
      for (const words of [says].flat()) expect(wordsOf(found[0])).toContain(words);
      if (repairs.length === 0) expect(found[0].advice).toBeTruthy();
    });
  });
}

import fc from 'fast-check';
import { expect, test } from 'vitest';
import { play, sequences } from './support/sequence.js';
import { EVENTS } from './support/session.js';

const numRuns = Number(process.env.FUZZ_RUNS ?? 35);
const seed = Number(process.env.FUZZ_SEED ?? 1);

/** A short run can miss a kind of event by chance. That of `npm test` has a fixed seed, and misses only the rarest. */
const isQuick = !process.env.FUZZ_RUNS && !process.env.FUZZ_SEED;
const expected = EVENTS.filter((event) => numRuns >= 1000 || (isQuick && event !== 'denial in a unit'));

// Shrinking a failure takes far longer than a clean run, so there is no time limit.
test('no sequence of commands, kills, waits and edits breaks a promise', { timeout: 0 }, async () => {
  const counts = Object.fromEntries(EVENTS.map((event) => [event, 0]));
  await fc.assert(
    fc.asyncProperty(sequences, (steps) => play(steps, (event) => counts[event]++)),
    // Unbiased, since fast-check would else keep the first sequences short.
    { numRuns, seed, unbiased: true, includeErrorInReport: true },
  );
  if (!isQuick) console.log(`${numRuns} sequences from the seed ${seed}:`, counts);
  expect(expected.filter((event) => counts[event] === 0)).toEqual([]);
});

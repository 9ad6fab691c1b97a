// The arguments that steps draw. There are few of each, so that the steps of a sequence meet on the same values.
import fc from 'fast-check';
import { DAY, instant, ZONES } from '../oracle/timing.js';
import { ACTIONS, daily, NAMES, UNITS, type Name } from './estate.js';
import type { MigrationStep, Values } from '../oracle/types.js';
import type { Cutting } from './kill.js';

/** Shrinks towards the first choice. */
export const weighted = <T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> =>
  fc.oneof({ withCrossShrink: true }, ...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));

const sometimes = <T>(odds: number, arbitrary: fc.Arbitrary<T>) =>
  weighted<T | null>([odds - 1, fc.constant(null)], [1, arbitrary]);

export const name = fc.constantFrom<Name>('up', 'up', ...NAMES);
export const zone = fc.constantFrom(...Object.keys(ZONES));

/** An action with one of the hours near its own. */
export const hour = fc
  .tuple(name, fc.constantFrom(2, -1, 0, 2))
  .map(([name, later]) => ({ name, hour: (['up', 'open'].includes(name) ? 7 : 19) + later }));

/** Which run or saved plan, counted back from the latest. */
export const back = fc.constantFrom(0, 0, 0, 1, 1, 2);

export const allow = weighted<string[]>(
  [4, fc.constant([])],
  [1, fc.subarray(['skipped-run', 'zero-capacity'], { minLength: 1 })],
);

const kill = fc.record({
  writes: weighted([3, fc.nat(4)], [1, fc.nat(16)]),
  later: weighted([3, fc.nat(4)], [1, fc.nat(40)]),
});
export const cut = sometimes(
  4,
  weighted<Cutting>([6, fc.record({ kill })], [2, fc.record({ deny: fc.constantFrom(2, 2, 1) })]),
);

const names = fc.constantFrom<Name[]>(UNITS.web, UNITS.web, UNITS.api, ['up'], ['down'], ['open'], NAMES);
const sizes = fc.constantFrom<Partial<Values>>(
  { minSize: 1 },
  { maxSize: 2 },
  { maxSize: 12 },
  { minSize: 5, maxSize: 6 },
);
const end = fc.constantFrom('2031-12-01T12:30:00Z', '2031-12-20T23:30:00Z', null);

/** A migration's only step, but for a pause, which has its length in days. */
type DrawnStep = Pick<MigrationStep, 'set' | 'zone'> & { names: Name[]; days?: number };

export const change = weighted<DrawnStep>(
  [5, hour.map(({ name, hour }) => ({ names: [name], set: { schedule: daily(name, hour) } }))],
  [3, fc.record({ names, days: fc.constantFrom(15, 3) })],
  [3, fc.record({ names, zone: fc.record({ to: zone, keep: fc.constantFrom('instants', 'clock') }) })],
  [
    3,
    fc.record({ names: fc.constantFrom<Name[]>(['open'], ['open'], ['up'], UNITS.api, NAMES), set: sizes }),
  ],
  [1, fc.record({ names, set: fc.record({ endTime: end }) })],
);

export function stepOf({ names, days, ...operation }: DrawnStep): MigrationStep {
  const pause = days ? { until: instant((Math.floor(Date.now() / DAY) + days) * DAY) } : null;
  return { select: { name: names }, ...operation, ...(pause && { pause }) };
}

/** A change to one action, as someone might make in the console. */
export const byHand: fc.Arbitrary<{ name: Name; values: Partial<Values> }> = fc.oneof(
  hour.map(({ name, hour }) => ({ name, values: { schedule: daily(name, hour) } })),
  fc.record({ name, values: fc.record({ timeZone: zone }) }),
  fc.record({ name, values: fc.constantFrom({ maxSize: 20 }, { minSize: 0 }) }),
  fc.record({
    name: fc.constantFrom(...NAMES.filter((each) => !ACTIONS[each].isOnGroup)),
    values: fc.constant({ endTime: null }),
  }),
);

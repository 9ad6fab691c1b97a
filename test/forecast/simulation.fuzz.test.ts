import fc from 'fast-check';
import moment from 'moment-timezone';
import { expect, it } from 'vitest';
import { isUncertain } from '../../src/forecast/bounds.js';
import { scheduledAction, simulate } from '../../src/forecast/simulation.js';
import { toInstant } from '../../src/model/instant.js';

const numRuns = Number(process.env.FUZZ_RUNS ?? 250);
const settings = { numRuns, seed: Number(process.env.FUZZ_SEED ?? 20270314) };
const timeout = Math.max(60_000, numRuns * 200);

const MINUTE = 60_000;
const MINUTES = 2 * 1440;
const FIELDS = ['minSize', 'maxSize', 'desiredCapacity'];
const ZONES = ['UTC', 'America/New_York', 'Europe/Berlin', 'Australia/Lord_Howe'];
/** Shortly before each zone's clocks go forward and back, and before one block of the simulation ends. */
const STARTS = ['03-13', '11-06', '03-27', '10-30', '10-02', '04-03', '01-13'].map((day) =>
  Date.parse(`2027-${day}T00:00:00Z`),
);

// The oracle looks at the clock once a minute. It parses no expression, and shares no code with the forecast.
const clocks = new Map();

/** The local time in each minute from `start` on, in minutes since the epoch. */
function localClock(timeZone, start) {
  const key = `${timeZone} ${start}`;
  if (!clocks.has(key)) {
    const read = (minute) =>
      start / MINUTE + minute + moment.tz(start + minute * MINUTE, timeZone).utcOffset();
    const halfHours = Array.from({ length: MINUTES / 30 + 4 }, (_, index) => read(index * 30));
    clocks.set(key, (minute) => halfHours[Math.floor(minute / 30)] + (minute % 30));
  }
  return clocks.get(key);
}

/** `run`, `clock-change` for a run that AWS may or may not make, `start` for a start that may be one, or `null`. */
function dueAt(action, isGroup, start, minute) {
  const { from, to, cron, zone } = action;
  // Every generated time and every zone's offset is a whole number of quarter hours.
  if (minute % 15 !== 0 || minute < (from ?? 0) || minute > (to ?? Infinity)) return null;
  if (minute === from && isGroup) return 'run';
  if (!cron) return null;

  const clock = localClock(zone, start);
  const matches = (local) =>
    cron.minutes.includes(local % 60) &&
    (cron.hours?.includes(Math.floor(local / 60) % 24) ?? true) &&
    (cron.weekdays?.includes((Math.floor(local / 1440) + 4) % 7) ?? true);
  const local = clock(minute);
  if (matches(local)) {
    const recurs = (sign) =>
      [30, 60].some((gap) => minute + sign * gap >= 0 && clock(minute + sign * gap) === local);
    if (!recurs(-1)) return recurs(1) ? 'clock-change' : 'run';
    if (!cron.hours) return 'clock-change';
  }
  for (let skipped = clock(minute - 1) + 1; skipped < local; skipped++)
    if (matches(skipped)) return 'clock-change';
  return minute === from ? 'start' : null;
}

/** The sizes after each minute. `aws` decides what AWS does not document. */
function oracle({ actions, isGroup, start, own, base, suspended }, aws) {
  let sizes = { ...own, desiredCapacity: null };
  let isInDoubt = false;
  return Array.from({ length: MINUTES + 1 }, (_, minute) => {
    if (minute === 0 || suspended) return { sizes, isInDoubt };
    const due = actions
      .map((action) => ({ action, how: dueAt(action, isGroup, start, minute) }))
      .filter(({ how }) => how !== null);
    isInDoubt ||= due.length > 1 || due.some(({ how }) => how !== 'run');
    for (const { action } of aws.order(due).filter(({ how }) => how === 'run' || aws.makes(how))) {
      const min = action.sizes.minSize ?? sizes.minSize;
      const max = action.sizes.maxSize ?? sizes.maxSize;
      const wanted = action.sizes.desiredCapacity;
      const fails =
        min > max ||
        (wanted !== null && (wanted < min || wanted > max)) ||
        (action.sizes.maxSize ?? base) < base;
      if (fails) continue;
      const desired = wanted ?? sizes.desiredCapacity;
      sizes = {
        minSize: min,
        maxSize: max,
        desiredCapacity: desired === null ? null : Math.min(max, Math.max(min, desired)),
      };
    }
    return { sizes, isInDoubt };
  });
}

const upTo = (max) => fc.integer({ min: 0, max });
const some = (...values) => fc.subarray(values, { minLength: 1 });
const often = (arbitrary) => fc.option(arbitrary, { freq: 3 });
const seldom = (arbitrary) => fc.oneof(fc.constant(null), fc.constant(null), arbitrary);
const quarterHour = fc.integer({ min: 1, max: MINUTES / 15 }).map((quarter) => quarter * 15);

const scenarios = fc.boolean().chain((isGroup) =>
  fc.record({
    isGroup: fc.constant(isGroup),
    start: fc.constantFrom(...STARTS),
    own: fc.record({ minSize: upTo(3), maxSize: fc.integer({ min: 3, max: 9 }) }),
    base: isGroup ? fc.constantFrom(0, 0, 3) : fc.constant(0),
    suspended: upTo(15).map((draw) => draw === 7),
    actions: fc.array(
      fc
        .record({
          cron: fc.option(
            fc.record({
              minutes: some(0, 15, 30),
              hours: fc.option(some(0, 1, 2, 3, 8, 23)),
              weekdays: seldom(some(0, 1, 3, 6)),
            }),
            { freq: 8 },
          ),
          zone: fc.constantFrom(...ZONES),
          from: seldom(quarterHour),
          to: seldom(quarterHour),
          sizes: fc.record({
            minSize: often(upTo(6)),
            maxSize: often(upTo(9)),
            desiredCapacity: isGroup ? seldom(upTo(7)) : fc.constant(null),
          }),
        })
        .filter(({ cron, from }) => cron !== null || (isGroup && from !== null)),
      { minLength: 2, maxLength: 5 },
    ),
  }),
);

function simulationOf({ actions, isGroup, start, own, base, suspended }) {
  const instant = (minute) => (minute === null ? null : toInstant(start + minute * MINUTE));
  const spell = ({ minutes, hours, weekdays }) =>
    isGroup
      ? `${minutes} ${hours ?? '*'} * * ${weekdays ?? '*'}`
      : `cron(${minutes} ${hours ?? '*'} ? * ${weekdays?.map((day) => day + 1) ?? '*'} *)`;
  return simulate({
    ...own,
    now: instant(0),

    readAt: instant(0),
    onDemandBase: base,
    suspended,
    actions: actions.map(({ cron, zone, from, to, sizes }, index) =>
      scheduledAction(
        { kind: isGroup ? 'group-schedule' : 'target-action', name: `a${index}` },
        {
          ...sizes,
          schedule: cron && spell(cron),
          timeZone: zone,
          startTime: instant(from),
          endTime: instant(to),
          isNew: true,
        },
      ),
    ),
  });
}

/** The forecast's bounds after each minute. */
function forecastOf(scenario) {
  const simulation = simulationOf(scenario);
  const until = toInstant(scenario.start + MINUTES * MINUTE);
  const moments = new Map(Array.from(simulation.moments(until), ({ at, after }) => [Date.parse(at), after]));
  let bounds = simulation.start;
  const all = Array.from(
    { length: MINUTES + 1 },
    (_, minute) => (bounds = moments.get(scenario.start + minute * MINUTE) ?? bounds),
  );
  expect(simulation.boundsAt(until)).toBe(bounds);
  return all;
}

it('gives the sizes of a minute-by-minute oracle, and doubts none without a cause', { timeout }, () => {
  const documented = { order: (due) => due, makes: (how) => how === 'clock-change' };
  fc.assert(
    fc.property(scenarios, (scenario) => {
      const forecast = forecastOf(scenario);
      const wrong = oracle(scenario, documented).findIndex(({ sizes, isInDoubt }, minute) =>
        FIELDS.some((field) => {
          const level = forecast[minute][field];
          return level.value !== sizes[field] || (isUncertain(level) && !isInDoubt);
        }),
      );
      expect(wrong).toBe(-1);
    }),
    settings,
  );
});

it('gives ranges that hold whatever AWS does with ties, clock changes and starts', { timeout }, () => {
  fc.assert(
    fc.property(scenarios, fc.infiniteStream(fc.noBias(upTo(99))), (scenario, dice) => {
      const roll = () => dice.next().value;
      const order = (due) =>
        due
          .map((run) => [roll(), run])
          .sort(([a], [b]) => a - b)
          .map(([, run]) => run);
      const forecast = forecastOf(scenario);
      const wrong = oracle(scenario, { order, makes: () => roll() < 50 }).findIndex(({ sizes }, minute) =>
        FIELDS.some((field) => {
          const { lowest, highest } = forecast[minute][field];
          return sizes[field] !== null && (sizes[field] < lowest || sizes[field] > highest);
        }),
      );
      expect(wrong).toBe(-1);
    }),
    settings,
  );
});

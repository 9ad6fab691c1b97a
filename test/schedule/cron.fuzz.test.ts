import fc from 'fast-check';
import moment from 'moment-timezone';
import { expect, it } from 'vitest';
import { toInstant } from '../../src/model/instant.js';
import { describeExpression, parseExpression } from '../../src/schedule/expression.js';
import {
  countOccurrences,
  isOccurrence,
  nextOccurrence,
  occurrences,
} from '../../src/schedule/occurrences.js';
import { findZone } from '../../src/schedule/zone.js';

const numRuns = Number(process.env.FUZZ_RUNS ?? 100);
const settings = { numRuns, seed: Number(process.env.FUZZ_SEED ?? 20270101) };
const timeout = Math.max(60_000, numRuns * 200);

const MINUTE = 60_000;
const DAY = 1440 * MINUTE;
const WEEKDAYS = 'SUN MON TUE WED THU FRI SAT'.split(' ');
const MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');
const between = (min, max) => fc.integer({ min, max });

// The oracle: each generated field carries its own test of a value, so nothing here parses an expression.
const ANY = { text: '*', has: () => true };

function field(min, max, names = []) {
  const value = fc.tuple(between(min, max), between(0, 3)).map(([number, style]) => {
    const name = names[number - min];
    const spellings = [`${number}`, `${number}`.padStart(2, '0'), name, name?.toLowerCase()];
    return { number, text: spellings[style] ?? `${number}` };
  });
  const size = max - min + 1;
  const distance = (from, to) => (to - from + size) % size;
  const item = fc.oneof(
    value.map(({ number, text }) => ({ text, has: (n) => n === number })),
    fc.tuple(value, value, between(1, 3)).map(([a, b, step]) => ({
      text: `${a.text}-${b.text}${step > 1 ? `/${step}` : ''}`,
      has: (n) => distance(a.number, n) <= distance(a.number, b.number) && distance(a.number, n) % step === 0,
    })),
  );
  return fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => ({
    text: items.map(({ text }) => text).join(','),
    has: (n) => items.some(({ has }) => has(n)),
  }));
}

function clockField(max) {
  const stepped = fc.tuple(between(0, max), between(1, max)).map(([from, step]) => ({
    text: `${from || '*'}/${step}`,
    has: (n) => n >= from && (n - from) % step === 0,
  }));
  return fc.oneof(fc.constant(ANY), field(0, max), stepped);
}

const orAny = (arbitrary) => fc.oneof(fc.constant(ANY), arbitrary);
const monthOf = (day) =>
  Array.from(
    { length: 31 },
    (_, index) => new Date(Date.UTC(day.getUTCFullYear(), day.getUTCMonth(), index + 1)),
  ).filter((other) => other.getUTCMonth() === day.getUTCMonth());
const workdaysOf = (day) =>
  monthOf(day)
    .filter((other) => other.getUTCDay() % 6 !== 0)
    .map((other) => other.getUTCDate());

const groupDays = fc
  .tuple(
    orAny(field(1, 31)),
    orAny(
      fc.oneof(
        field(0, 6, WEEKDAYS),
        between(1, 7).map((from) => ({ text: `${from}-7`, has: (n) => (n || 7) >= from })),
      ),
    ),
  )
  .map(([date, weekday]) => ({
    date: date.text,
    weekday: weekday.text,
    has(day) {
      const matches = [date.has(day.getUTCDate()), weekday.has(day.getUTCDay())];
      return date === ANY || weekday === ANY ? matches.every(Boolean) : matches.some(Boolean);
    },
  }));

const byDate = (date, has) => ({ date, weekday: '?', has });
const byWeekday = (weekday, has) => ({ date: '?', weekday, has });
const targetDays = fc.oneof(
  orAny(field(1, 31)).map(({ text, has }) => byDate(text, (day) => has(day.getUTCDate()))),
  orAny(field(1, 7, WEEKDAYS)).map(({ text, has }) => byWeekday(text, (day) => has(day.getUTCDay() + 1))),
  fc.constantFrom(
    byDate('L', (day) => day.getUTCDate() === monthOf(day).length),
    byDate('LW', (day) => day.getUTCDate() === workdaysOf(day).at(-1)),
  ),
  between(1, 31).map((date) =>
    byDate(`${date}W`, (day) => {
      const [nearest] = workdaysOf(day).sort((a, b) => Math.abs(a - date) - Math.abs(b - date));
      return date <= monthOf(day).length && day.getUTCDate() === nearest;
    }),
  ),
  fc.tuple(between(1, 7), between(0, 5)).map(([weekday, nth]) =>
    byWeekday(nth ? `${weekday}#${nth}` : `${weekday}L`, (day) => {
      const alike = monthOf(day).filter((other) => other.getUTCDay() + 1 === weekday);
      return alike.at(nth - 1)?.getUTCDate() === day.getUTCDate();
    }),
  ),
);

function crons(kind, { minute, hour, month }) {
  const isGroup = kind === 'group-schedule';
  const year = isGroup
    ? fc.constant(ANY)
    : orAny(
        between(2026, 2029).map((from) => ({
          text: `${from}-${from + 1}`,
          has: (n) => n === from || n === from + 1,
        })),
      );
  return fc.record({ minute, hour, month, year, days: isGroup ? groupDays : targetDays }).map((cron) => {
    const text = [cron.minute.text, cron.hour.text, cron.days.date, cron.month.text, cron.days.weekday].join(
      ' ',
    );
    return {
      schedule: isGroup ? text : `cron(${text} ${cron.year.text})`,
      has: (clock) =>
        cron.minute.has(clock.getUTCMinutes()) &&
        cron.hour.has(clock.getUTCHours()) &&
        cron.month.has(clock.getUTCMonth() + 1) &&
        cron.year.has(clock.getUTCFullYear()) &&
        cron.days.has(clock),
    };
  });
}

const KINDS = ['group-schedule', 'target-action'];

it.each(KINDS)(
  'picks the days of a %s as a walk through the calendar does',
  (kind) => {
    const zero = fc.constant({ text: '0', has: (n) => n === 0 });
    const daily = crons(kind, { minute: zero, hour: zero, month: orAny(field(1, 12, MONTHS)) });
    fc.assert(
      fc.property(daily, between(0, 1000), ({ schedule, has }, offset) => {
        const start = Date.UTC(2026, 0, 1) + offset * DAY;
        const days = Array.from({ length: 200 }, (_, index) => new Date(start + (index + 1) * DAY));
        const runs = occurrences(
          kind,
          { schedule, timeZone: null, startTime: null },
          toInstant(start),
          toInstant(days.at(-1)),
        );
        expect([...runs].map(({ at }) => at)).toEqual(days.filter(has).map(toInstant));
      }),
      settings,
    );
  },
  timeout,
);

/** Three days of a zone's clock, minute by minute, read through moment-timezone's own code. */
function clockOf(timeZone, from) {
  const minutes = Array.from({ length: 3 * 1440 }, (_, index) => {
    const time = Date.parse(from) + (index + 1) * MINUTE;
    return { at: toInstant(time), clock: moment.tz(time, timeZone).utc(true).toDate() };
  });
  const passes = new Map();
  for (const { clock } of minutes) passes.set(+clock, (passes.get(+clock) ?? 0) + 1);
  return {
    timeZone,
    from,
    minutes: minutes.map((minute) => ({ ...minute, repeated: passes.get(+minute.clock) > 1 })),
    toString: () => `${timeZone} ${from}`,
  };
}

const CLOCKS = [
  ['UTC', '2028-02-28'],
  ['Asia/Kathmandu', '2027-12-30'],
  ['Pacific/Kiritimati', '2027-05-30'],
  ['Europe/Berlin', '2027-03-27'],
  ['Europe/Berlin', '2027-10-30'],
  ['Australia/Lord_Howe', '2027-04-02'],
  ['America/Santiago', '2027-09-04'],
  ['America/Havana', '2027-11-06'],
  ['America/Nuuk', '2027-03-27'],
  ['America/Vancouver', '2027-03-13'],
].map(([zone, day]) => clockOf(zone, `${day}T00:00:00Z`));

it.each(KINDS)(
  'runs a %s when the local clock matches, across clock changes',
  (kind) => {
    const timed = crons(kind, { minute: clockField(59), hour: clockField(23), month: fc.constant(ANY) });
    fc.assert(
      fc.property(
        timed,
        fc.nat(CLOCKS.length - 1),
        fc.nat(3 * 1440 - 1),
        ({ schedule, has }, place, probe) => {
          const { timeZone, from, minutes } = CLOCKS[place];
          const recurrence = { schedule, timeZone, startTime: null };
          const until = minutes.at(-1).at;
          const runs = [...occurrences(kind, recurrence, from, until)];
          const instants = runs.map(({ at }) => at);

          const certain = minutes
            .filter(({ clock, repeated }) => !repeated && has(clock))
            .map(({ at }) => at);
          expect(runs.filter(({ uncertain }) => !uncertain).map(({ at }) => at)).toEqual(certain);
          expect(instants).toEqual([...new Set(instants)].sort());
          expect(countOccurrences(kind, recurrence, from, until)).toBe(runs.length);
          if (runs.length > 0) expect(nextOccurrence(kind, recurrence, from)).toBe(instants[0]);
          expect([null, certain.includes(minutes[probe].at)]).toContain(
            isOccurrence(kind, recurrence, minutes[probe].at),
          );
        },
      ),
      settings,
    );
  },
  timeout,
);

it(
  'answers any text without a crash or a hang',
  () => {
    const token = fc.constantFrom(
      ...'* * * ? ? , - / # L W 0 1 5 7 31 59 2030 99999999999999999999 MON dec ( ) $&'.split(' '),
    );
    const fields = fc.array(
      fc.array(token, { minLength: 1, maxLength: 3 }).map((tokens) => tokens.join('')),
      { minLength: 4, maxLength: 8 },
    );
    const oneOdd = fc
      .tuple(fields, fc.nat(5), fc.constantFrom('0 8 * * *', '0 8 ? * * *', '0 8 * * ? *'))
      .map(([[odd], index, sound]) => sound.split(' ').toSpliced(index, 1, odd));
    const body = fc.oneof(fields, oneOdd).map((parts) => parts.join(' '));
    const text = fc.oneof(
      fc.string({ unit: 'binary' }),
      body,
      fc
        .tuple(fc.constantFrom('cron', 'cron', 'rate', 'at'), body)
        .map(([form, inner]) => `${form}(${inner})`),
    );
    const zone = fc.oneof(fc.constantFrom(null, 'Europe/Berlin', '+23:59', '-99'), fc.string());

    fc.assert(
      fc.property(fc.constantFrom(...KINDS), text, zone, (kind, schedule, timeZone) => {
        const { type, reason } = parseExpression(kind, schedule);
        const now = '2027-01-01T00:00:00Z';
        const next = nextOccurrence(kind, { schedule, timeZone, startTime: now }, now);
        expect(describeExpression(kind, schedule)).not.toMatch(/^$|undefined|NaN/);
        if (reason !== undefined || (!findZone(timeZone) && type !== 'rate')) expect(next).toBeNull();
        else expect(next === null || next > now).toBe(true);
      }),
      { ...settings, numRuns: numRuns * 20 },
    );
  },
  timeout,
);

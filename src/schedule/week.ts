// A cheap proof that two actions never run together, which spares most groups a simulation.
import { memo, unique } from '../model/collections.js';
import { DAY, HOUR, MINUTE, toMillis } from '../model/instant.js';
import type { ActionKind } from '../model/resource.js';
import type { Instant, Timing } from '../model/values.js';
import { parseExpression } from './expression.js';
import { clockChanges, findZone } from './zone.js';

const WEEK = 7 * DAY;
const EVERY_DAY = [0, 1, 2, 3, 4, 5, 6];
/** 1 January 1970 was a Thursday. */
const FIRST_SUNDAY = 3 * DAY;
/** A little over a year. */
const AHEAD = 54 * WEEK;

const known = memo<readonly number[] | null>(4000);

function minuteOfWeek(time: number): number {
  return Math.floor((((time % WEEK) + WEEK) % WEEK) / MINUTE);
}

function ofExpression(
  kind: ActionKind,
  schedule: string,
  timeZone: string | null,
  now: Instant,
): number[] | null {
  const [expression, zone] = [parseExpression(kind, schedule), findZone(timeZone)];
  if (!zone || (expression.type !== 'cron' && expression.type !== 'at')) return null;
  let times: number[];
  if (expression.type === 'at') times = [toMillis(`${expression.local}Z`)];
  else {
    const { days, hours, minutes } = expression;
    const weekdays = (days.type === 'listed' && days.dates === null ? days.weekdays : null) ?? EVERY_DAY;
    times = weekdays.flatMap((day) =>
      hours.flatMap((hour) =>
        minutes.map((minute) => FIRST_SUNDAY + day * DAY + hour * HOUR + minute * MINUTE),
      ),
    );
  }
  const changes = clockChanges(zone, toMillis(now), toMillis(now) + AHEAD);
  const offsets = unique([zone.offsetAt(toMillis(now)), ...changes.map(({ after }) => after)]);
  return offsets.flatMap((offset) => times.map((time) => minuteOfWeek(time - offset)));
}

/** Every minute of the UTC week in which an action can run in the coming year, and maybe more. `null` for any. */
export function minutesOfWeek(kind: ActionKind, timing: Timing, now: Instant): readonly number[] | null {
  const { schedule, timeZone, startTime } = timing;
  const recurring =
    schedule === null
      ? []
      : known(JSON.stringify([kind, schedule, timeZone, now]), () =>
          ofExpression(kind, schedule, timeZone, now),
        );
  return recurring && startTime !== null && startTime > now
    ? [...recurring, minuteOfWeek(toMillis(startTime))]
    : recurring;
}

import { memo } from './memo.js';
import { firstIndex } from './search.js';
import { DAY, SECOND } from './units.js';
import type { Zone } from './zone.js';

/** The moment at which a zone's offset changes. All in milliseconds. */
export interface ClockChange {
  readonly at: number;
  readonly before: number;
  readonly after: number;
}

const changes = memo<number>(4000);

/** The change, if any, that can touch a day since the epoch, whether that day is local or UTC. */
export function clockChangeNear(zone: Zone, day: number): ClockChange | null {
  const before = zone.offsetOnDay(day - 1);
  const after = zone.offsetOnDay(day + 2);
  if (before === after) return null;

  let changeDay = day - 1;
  while (zone.offsetOnDay(changeDay + 1) === before) changeDay++;
  const start = changeDay * DAY;
  const at = changes(`${zone.id} ${changeDay}`, () => {
    const seconds = firstIndex(DAY / SECOND, (second) => zone.offsetAt(start + second * SECOND) !== before);
    return start + seconds * SECOND;
  });
  return { at, before, after };
}

import { firstIndex, groupBy, unique } from '../../model/collections.js';
import { DAY, HOUR, toMillis } from '../../model/instant.js';
import type { Instant } from '../../model/values.js';
import { zoneNames, zoneRules } from '../../schedule/iana.js';
import type { Span } from '../../timeline/types.js';
import type { PageZones } from './chart/types.js';

/** A chart's ticks and its typed time look a little past its ends. */
const MARGIN = 7 * DAY;

/**
 * Every zone's offsets over a report's span, and on the days of the other times that it names, for its script:
 * a browser's own rules may be older or newer.
 */
export function pageZones(span: Span, named: readonly Instant[]): PageZones {
  const [from, until] = [toMillis(span.from) - MARGIN, toMillis(span.until) + MARGIN];
  const days = unique(named.map((at) => Math.floor(toMillis(at) / DAY) * DAY));
  // An hour to each side tells whether a clock shows a time twice.
  const outside = days
    .flatMap((day) => [day - HOUR, day + DAY + HOUR])
    .filter((at) => at < from || at > until);
  const last = Math.max(until, ...outside);
  const zones = zoneNames().flatMap((name) => {
    const rules = zoneRules(name, last);
    if (!rules) return [];
    const { changes, offsets } = rules;
    const periodAt = (at: number): number =>
      firstIndex(changes.length, (index) => (changes[index] ?? 0) > at);
    const inSpan = changes.filter((at) => at > from && at <= until);
    const periods = unique([from, ...inSpan, ...outside].map(periodAt)).sort((a, b) => a - b);
    const clock = {
      changes: periods.slice(1).flatMap((period) => changes[period - 1] ?? []),
      offsets: periods.flatMap((period) => offsets[period] ?? []),
    };
    return { name, clock };
  });
  return Array.from(groupBy(zones, ({ clock }) => JSON.stringify(clock)).values(), (alike) => ({
    names: alike.map(({ name }) => name),
    ...alike[0].clock,
  }));
}

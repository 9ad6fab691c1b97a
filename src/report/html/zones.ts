import { groupBy } from '../../model/collections.js';
import { DAY, toMillis } from '../../model/instant.js';
import { zoneNames, zoneRules } from '../../schedule/iana.js';
import type { Span } from '../../timeline/types.js';
import type { PageZones } from './chart/types.js';

/** A chart's ticks and its typed time look a little past its ends. */
const MARGIN = 7 * DAY;

/** Every zone's offsets over a report's span, for its script: a browser's own rules may be older or newer. */
export function pageZones(span: Span): PageZones {
  const [from, until] = [toMillis(span.from) - MARGIN, toMillis(span.until) + MARGIN];
  const zones = zoneNames().flatMap((name) => {
    const rules = zoneRules(name, until);
    if (!rules) return [];
    const changes = rules.changes.filter((at) => at > from);
    return { name, clock: { changes, offsets: rules.offsets.slice(-changes.length - 1) } };
  });
  return Array.from(groupBy(zones, ({ clock }) => JSON.stringify(clock)).values(), (alike) => ({
    names: alike.map(({ name }) => name),
    ...alike[0].clock,
  }));
}

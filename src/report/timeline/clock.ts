import { MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { Instant } from '../../model/values.js';
import { DAY } from '../../schedule/units.js';
import { offsetMinutes } from '../../schedule/zone.js';
import type { Span } from '../../timeline/types.js';

/** `Sun 24 Feb 08:45` on a zone's clock, with seconds only where there are some. */
export function clockText(at: Instant, zone: string | null = null): string {
  const local = toInstant(toMillis(at) + offsetMinutes(zone, at) * MINUTE);
  return `${dayText(local)} ${timeOfDay(local)}`;
}

/** `Sun 24 Feb` in UTC. */
export function dayText(at: Instant): string {
  return new Date(at).toUTCString().slice(0, 11).replace(',', '');
}

/** `2030-02-24 01:45 UTC`. */
export function utcText(at: Instant): string {
  return `${at.slice(0, 10)} ${timeOfDay(at)} UTC`;
}

/** UTC midnights in a span, evenly spaced so that there are at most `most`. */
export function midnights(span: Span, most: number): Instant[] {
  const first = Math.ceil(toMillis(span.from) / DAY);
  const days = Math.ceil(toMillis(span.until) / DAY) - first;
  const step = Math.max(1, Math.ceil(days / most));
  return Array.from({ length: Math.ceil(days / step) }, (_, index) =>
    toInstant((first + index * step) * DAY),
  );
}

function timeOfDay(at: Instant): string {
  return at.slice(11, 19).replace(/:00$/, '');
}

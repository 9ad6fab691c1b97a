import { DAY, HOUR, MINUTE, toInstant, toMillis } from '../../model/instant.js';
import type { Instant } from '../../model/values.js';
import { offsetMinutes, offsetText } from '../../schedule/zone.js';
import type { Span } from '../../timeline/types.js';

/** What a zone's clock shows at an instant, spelled as if it were UTC. */
export function onClock(at: Instant, zone: string | null): Instant {
  return toInstant(toMillis(at) + offsetMinutes(zone, at) * MINUTE);
}

/** `Sun 24 Feb 08:45` on a zone's clock. */
export function clockText(at: Instant, zone: string | null = null): string {
  return `${dayText(at, zone)} ${timeOfDay(at, zone)}`;
}

/** `Sun 24 Feb`. */
export function dayText(at: Instant, zone: string | null = null): string {
  return new Date(onClock(at, zone)).toUTCString().slice(0, 11).replace(',', '');
}

/** `08:45`, with seconds only where there are some. */
export function timeOfDay(at: Instant, zone: string | null): string {
  return onClock(at, zone).slice(11, 19).replace(/:00$/, '');
}

/** `2030-02-24 01:45`, with its offset where the clock shows that time twice. */
export function dateTimeText(at: Instant, zone: string | null): string {
  const local = onClock(at, zone);
  const isRepeated = [-HOUR, HOUR].some((gap) => onClock(toInstant(toMillis(at) + gap), zone) === local);
  const offset = isRepeated ? offsetText(offsetMinutes(zone, at) * MINUTE) : '';
  return `${local.slice(0, 10)} ${timeOfDay(at, zone)}${offset}`;
}

/** `2030-02-24 08:45 Asia/Jakarta`. */
export function zonedText(at: Instant, zone: string): string {
  return `${dateTimeText(at, zone)} ${zone}`;
}

/** `2030-02-24T08:45:00+07:00`, or with `Z` for no offset. */
export function isoText(at: Instant, zone: string): string {
  const offset = offsetMinutes(zone, at) * MINUTE;
  return offset === 0 ? at : onClock(at, zone).replace('Z', offsetText(offset));
}

/** A zone's midnights in a span, evenly spaced so that there are at most `most`. */
export function midnights(span: Span, most: number, zone: string | null = null): Instant[] {
  const first = Math.ceil(toMillis(onClock(span.from, zone)) / DAY);
  const days = Math.ceil(toMillis(onClock(span.until, zone)) / DAY) - first;
  const step = Math.max(1, Math.ceil(days / most));
  return Array.from({ length: Math.ceil(days / step) }, (_, index) => {
    const local = (first + index * step) * DAY;
    const roughly = local - offsetMinutes(zone, toInstant(local)) * MINUTE;
    return toInstant(local - offsetMinutes(zone, toInstant(roughly)) * MINUTE);
  });
}

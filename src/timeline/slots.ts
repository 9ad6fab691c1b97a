import { SECOND, toInstant, toMillis } from '../model/instant.js';
import type { Instant } from '../model/values.js';
import { SLOTS, type Span } from './types.js';

/** The last instant of each slot. Slots are a whole number of seconds apart, give or take one. */
export function slotEnds(span: Span): Instant[] {
  const from = toMillis(span.from);
  const length = toMillis(span.until) - from;
  // A slot stops just short of the next one's start, so that a run at midnight falls under its own day.
  return Array.from({ length: SLOTS }, (_, slot) =>
    slot === SLOTS - 1
      ? span.until
      : toInstant(from + Math.ceil((length * (slot + 1)) / SLOTS / SECOND) * SECOND - SECOND),
  );
}

export function slotOf(span: Span, at: Instant): number {
  const from = toMillis(span.from);
  return Math.min(SLOTS - 1, Math.floor(((toMillis(at) - from) * SLOTS) / (toMillis(span.until) - from)));
}

// Times that follow the zone which the reader chooses. `browser/schedule.ts` rewrites them.
import type { Instant } from '../../model/values.js';
import { zonedText } from '../timeline/clock.js';
import { markup, type Content, type Markup } from './markup.js';

/** An instant in a sentence. An instant in quotes, or within a name, is a value to copy, and stays as it is. */
const INSTANT = /(?<=^|\s)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)(?=[.,;:)]?(?:\s|$))/;

/** Such as `2027-03-15 08:00 America/New_York`. */
export function timeTag(at: Instant, zone: string): Markup {
  return markup`<time datetime="${at}">${zonedText(at, zone)}</time>`;
}

export function withTimes(text: string, zone: string): Content {
  return text
    .split(INSTANT)
    .map((part, index) => (index % 2 === 1 && !isNaN(Date.parse(part)) ? timeTag(part, zone) : part));
}

/** The instants in a page's `<time>` tags. Users' text is escaped, so only `timeTag` can have written such a tag. */
export function instantsIn({ html }: Markup): Instant[] {
  return Array.from(html.matchAll(/<time datetime="([^"]+)"/g), ([, at = '']) => at);
}

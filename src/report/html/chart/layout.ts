// Where things go in a chart's rows.
import { markup, type Content } from '../markup.js';
import type { ChartPeriod } from './types.js';

/** The room, in pixels, for a label of the axis, for a line of text, and for one digit. */
export const ROOM = { tick: 46, line: 16, digit: 7 };

/** How far across the view a time is, from 0 to 1. */
export function shareOf(time: number, { from, until }: ChartPeriod): number {
  return Math.min(1, Math.max(0, (time - from) / (until - from)));
}

export function percent(share: number): string {
  return `${Number((share * 100).toFixed(2))}%`;
}

export function band(style: string, left: number, right: number): Content {
  return (
    right > left &&
    markup`<rect class="${style}" x="${percent(left)}" width="${percent(right - left)}" y="2" height="90%"/>`
  );
}

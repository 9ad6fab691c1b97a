import { toMillis } from '../../model/instant.js';
import type { Instant } from '../../model/values.js';
import type { Span } from '../../timeline/types.js';
import { dayText, midnights } from '../timeline/clock.js';
import { markup, type Content, type Markup } from './markup.js';

/** Every row of a chart is an SVG of this width, so that all share one time axis. */
export const PLOT_WIDTH = 800;
const DAY_LABELS = 8;
const LABEL_ROOM = 76;

export function xOf(span: Span, at: Instant): number {
  const share = (toMillis(at) - toMillis(span.from)) / (toMillis(span.until) - toMillis(span.from));
  return Math.round(Math.min(1, Math.max(0, share)) * PLOT_WIDTH);
}

/** A row's drawing over the day lines. `label` is what a screen reader says in its place. */
export function plot(
  span: Span,
  { height, label }: { height: number; label: string },
  drawing: Content,
): Markup {
  const grid = midnights(span, DAY_LABELS).map((at) => `M${xOf(span, at)} 0v${height}`);
  return markup`<svg viewBox="0 0 ${PLOT_WIDTH} ${height}" role="img" aria-label="${label}"><path class="grid" d="${grid}"/>${drawing}</svg>`;
}

export function axisRow(span: Span): Markup {
  const labels = midnights(span, DAY_LABELS)
    .filter((at) => xOf(span, at) < PLOT_WIDTH - LABEL_ROOM)
    .map((at) => markup`<text x="${xOf(span, at) + 6}" y="16">${dayText(at)}</text>`);
  return markup`<div class="row"><span class="quiet">UTC</span>${plot(span, { height: 24, label: 'Days' }, labels)}</div>`;
}

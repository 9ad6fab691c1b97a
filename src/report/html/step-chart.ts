import { SIZE_FIELDS, type SizeField } from '../../model/values.js';
import { sizeSteps, type SizeStep } from '../../timeline/steps.js';
import type { Span, TargetTimeline } from '../../timeline/types.js';
import { markup, type Content, type Markup } from './markup.js';
import { plot, PLOT_WIDTH, xOf } from './plot.js';

const HEIGHT = 72;
const MARGIN = 14;
const NAMES: Record<SizeField, string> = {
  minSize: 'Minimum',
  maxSize: 'Maximum',
  desiredCapacity: 'Desired',
};

/** A step chart for each size that an action sets, with the live line over the intended one. */
export function stepRows(span: Span, target: TargetTimeline): Content {
  return SIZE_FIELDS.map((field) => {
    if (target.actions.every(({ intended, live }) => (intended[field] ?? live?.[field] ?? null) === null))
      return null;
    const intended = sizeSteps(target, 'intended', field, span.from);
    const live = sizeSteps(target, 'live', field, span.from);
    return intended.length + live.length > 0 && stepRow(span, NAMES[field], { intended, live });
  });
}

function stepRow(span: Span, name: string, sides: Record<'intended' | 'live', readonly SizeStep[]>): Markup {
  const sizes = [...new Set([...sides.intended, ...sides.live].map(({ size }) => size))].sort(
    (a, b) => a - b,
  );
  const [low = 0] = sizes;
  const high = sizes.at(-1) ?? low;
  const yOf = (size: number): number =>
    Math.round(
      high === low ? HEIGHT / 2 : HEIGHT - MARGIN - ((size - low) / (high - low)) * (HEIGHT - 2 * MARGIN),
    );

  const lines = Object.entries(sides).map(([side, steps]) => {
    const moves = steps.map(({ at, size }, index) =>
      index === 0 ? `M${xOf(span, at)} ${yOf(size)}` : `H${xOf(span, at)}V${yOf(size)}`,
    );
    return steps.length > 0 && markup`<path class="line ${side}" d="${moves}H${PLOT_WIDTH}"/>`;
  });
  const scale = [...new Set([low, high])].map(
    (size) => markup`<text class="size" x="-8" y="${yOf(size) + 4}">${size}</text>`,
  );
  const label = `${name} over time, from ${low} to ${high}`;
  return markup`<div class="row"><span>${name} <span class="quiet">size</span></span>${plot(span, { height: HEIGHT, label }, [lines, scale])}</div>`;
}

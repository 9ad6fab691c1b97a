import { UNWANTED, type ActionTimeline, type Run, type Span } from '../../timeline/types.js';
import { notesOf } from '../timeline/wording.js';
import { markup, type Content, type Markup } from './markup.js';
import { plot, PLOT_WIDTH, xOf } from './plot.js';

const HEIGHT = 26;
const MIDDLE = HEIGHT / 2;

const circle = (radius: number): string =>
  `m${-radius} 0a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** Each differs in shape as well as in colour, for print and for colour-blind readers. */
const SYMBOLS = {
  ring: { meaning: 'Intended run', path: circle(6.5) },
  dot: { meaning: 'Live run', path: circle(3) },
  cross: { meaning: 'Should not happen', path: 'm-4.5 -4.5l9 9m0 -9l-9 9' },
  diamond: { meaning: 'Shifted, or other sizes', path: 'm0 -5l5 5l-5 5l-5 -5z' },
  triangle: { meaning: 'Will fail, or suspended', path: 'm0 -5l5 9h-10z' },
  square: { meaning: 'Clock change', path: 'm-9 -9h18v18h-18z' },
};
type SymbolName = keyof typeof SYMBOLS;

/** One action's runs on the chart's time axis, over its intended window. */
export function laneRow(span: Span, action: ActionTimeline): Markup {
  const places = new Map<SymbolName, Set<number>>();
  for (const run of action.runs) {
    for (const name of symbolsOf(run))
      places.set(name, (places.get(name) ?? new Set()).add(xOf(span, run.at)));
  }
  const symbols = [...places].map(
    ([name, xs]) =>
      markup`<path class="${name}" d="${[...xs].map((x) => `M${x} ${MIDDLE}${SYMBOLS[name].path}`).join('')}"/>`,
  );
  const remark = emptyRemark(action);
  const label =
    notesOf(action)
      .map(({ text }) => text)
      .join(' ') || 'Runs as intended.';
  const drawing = [
    windowBand(span, action),
    symbols,
    remark && markup`<text x="6" y="${MIDDLE + 4}">${remark}</text>`,
  ];
  return markup`<div class="row lane"><code title="${action.address}">${action.name}</code>${plot(span, { height: HEIGHT, label }, drawing)}</div>`;
}

/** The key to the symbols and lines that these actions' chart uses. */
export function legend(actions: readonly ActionTimeline[]): Markup {
  const used = new Set<string>(actions.flatMap(({ runs }) => runs.flatMap(symbolsOf)));
  const key = (drawing: Markup, meaning: string): Markup =>
    markup`<li><svg viewBox="-10 -10 20 20" aria-hidden="true">${drawing}</svg>${meaning}</li>`;
  return markup`<ul class="legend">
    ${key(markup`<path class="line intended" d="M-9 0h18"/>`, 'Intended size')}
    ${actions.some(({ comparison }) => comparison !== 'not-compared') && key(markup`<path class="line live" d="M-9 0h18"/>`, 'Live size')}
    ${actions.some(hasWindow) && key(markup`<path class="window" d="M-9 -7h18v14h-18z"/>`, 'Intended window')}
    ${Object.entries(SYMBOLS).map(([name, { meaning, path }]) => used.has(name) && key(markup`<path class="${name}" d="M0 0${path}"/>`, meaning))}
  </ul>`;
}

function symbolsOf({ intended, live, marks }: Run): SymbolName[] {
  const names: SymbolName[] = intended ? ['ring'] : [];
  if (marks.some((mark) => UNWANTED.includes(mark))) names.push('cross');
  else if (marks.includes('will-fail') || marks.includes('suspended')) names.push('triangle');
  else if (marks.includes('shifted') || marks.includes('other-sizes')) names.push('diamond');
  else if (live) names.push('dot');
  return marks.includes('daylight-saving') ? [...names, 'square'] : names;
}

function hasWindow({ intended: { schedule, startTime, endTime } }: ActionTimeline): boolean {
  return schedule !== null && (startTime !== null || endTime !== null);
}

function windowBand(span: Span, action: ActionTimeline): Content {
  const { startTime, endTime } = action.intended;
  const left = startTime === null ? 0 : xOf(span, startTime);
  const right = endTime === null ? PLOT_WIDTH : xOf(span, endTime);
  return (
    hasWindow(action) &&
    right > left &&
    markup`<path class="window" d="M${left} 2H${right}V${HEIGHT - 2}H${left}z"/>`
  );
}

function emptyRemark({ runs, intended, live }: ActionTimeline): string | null {
  if (runs.length > 0) return null;
  return intended.runCount === null || live?.runCount === null
    ? 'Cannot be evaluated'
    : 'No run in this period';
}

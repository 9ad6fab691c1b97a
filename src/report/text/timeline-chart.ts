import { slotOf } from '../../timeline/slots.js';
import { MARKS, SLOTS, type Mark, type Run, type Span } from '../../timeline/types.js';
import { dayText, midnights } from '../timeline/clock.js';
import type { TextStyle } from './style.js';

export type Colors = TextStyle['colors'];

interface Glyph {
  readonly sign: string;
  readonly color: 'red' | 'yellow' | 'green';
  readonly meaning: string;
}

const RUN: Glyph = { sign: 'o', color: 'green', meaning: 'runs' };
const UNWANTED: Glyph = { sign: 'X', color: 'red', meaning: 'should not run' };
const GLYPHS: Record<Mark, Glyph> = {
  'past-lost-end': UNWANTED,
  'before-lost-start': UNWANTED,
  'off-cron': UNWANTED,
  'not-intended': UNWANTED,
  shifted: { sign: '~', color: 'red', meaning: 'shifted' },
  'will-fail': { sign: '!', color: 'red', meaning: 'will fail' },
  suspended: { sign: 's', color: 'yellow', meaning: 'suspended' },
  'other-sizes': { sign: '#', color: 'yellow', meaning: 'other sizes' },
  missed: { sign: '_', color: 'yellow', meaning: 'will not run' },
  'daylight-saving': { sign: '?', color: 'yellow', meaning: 'clock change' },
};

export function signOf(mark: Mark | null, colors: Colors): string {
  const { sign, color } = mark === null ? RUN : GLYPHS[mark];
  return colors[color](sign);
}

/** The signs in use, each with its meaning. */
export function legend(marks: ReadonlySet<Mark>): string[] {
  const glyphs = new Set([RUN, ...MARKS.filter((mark) => marks.has(mark)).map((mark) => GLYPHS[mark])]);
  return [...glyphs].map(({ sign, meaning }) => `${sign} ${meaning}`);
}

/** Day labels, each starting in the slot of its midnight. */
export function axis(span: Span, zone: string): string {
  let line = '';
  for (const midnight of midnights(span, 7, zone)) {
    const slot = slotOf(span, midnight);
    if (slot >= line.length) line = `${line.padEnd(slot)}|${dayText(midnight, zone).slice(4)}`;
  }
  return line;
}

/** One character a slot, showing its most alarming run. */
export function lane(span: Span, runs: readonly Pick<Run, 'at' | 'marks'>[], colors: Colors): string {
  const ranks = new Array<number>(SLOTS).fill(Infinity);
  for (const { at, marks } of runs) {
    const slot = slotOf(span, at);
    ranks[slot] = Math.min(
      ranks[slot] ?? Infinity,
      MARKS.length,
      ...marks.map((mark) => MARKS.indexOf(mark)),
    );
  }
  const cells = ranks.map((rank) => (rank === Infinity ? '.' : signOf(MARKS[rank] ?? null, colors)));
  return cells.join('').replace(/\.+/g, (dots) => colors.dim(dots));
}

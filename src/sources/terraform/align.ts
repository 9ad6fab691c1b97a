import type { Replacement, TextRange } from '../../model/block.js';
import { LINE_COMMENT, type Outline } from './outline.js';

/** The spaces before a line's `=` or trailing comment, and the width of what stands before them. */
interface Padding extends TextRange {
  column: number;
}

interface AlignedLine {
  readonly assignment?: Padding;
  readonly comment?: Padding;
}

/** The replacements that line up `=` and trailing comments on adjacent lines, as `terraform fmt` does. */
export function align({ text, mask }: Outline, region: TextRange): Replacement[] {
  let offset = region.start;
  const lines = mask
    .slice(region.start, region.end)
    .split('\n')
    .map((masked) => {
      const line = gapsOf(text, masked, offset);
      offset += masked.length + 1;
      return line;
    });

  const replacements: Replacement[] = [];
  for (const cell of ['assignment', 'comment'] as const) {
    for (const run of runsOf(lines, cell)) {
      const widest = run.reduce((most, [gap]) => Math.max(most, gap.column), 0);
      for (const [{ start, end, column }, { comment }] of run) {
        const spaces = ' '.repeat(widest + 1 - column);
        if (cell === 'assignment' && comment) comment.column += spaces.length - (end - start);
        if (text.slice(start, end) !== spaces) replacements.push({ start, end, text: spaces });
      }
    }
  }
  return replacements;
}

function gapsOf(text: string, masked: string, offset: number): AlignedLine {
  const code = masked.split(LINE_COMMENT, 1)[0] ?? '';
  const gapBefore = (end: number): Padding => {
    const start = offset + code.slice(0, end).trimEnd().length;
    return { start, end: offset + end, column: columns(text.slice(offset, start)) };
  };
  const equals = code.search(/(?<![=!<>])=(?![=>])/);
  return {
    // A value that goes on over several lines is not aligned.
    ...(equals > 0 && bracketBalance(code.slice(equals)) === 0 && { assignment: gapBefore(equals) }),
    ...(code.length < masked.length && code.trim() !== '' && { comment: gapBefore(code.length) }),
  };
}

function bracketBalance(code: string): number {
  return code.replace(/[^([{]/g, '').length - code.replace(/[^)\]}]/g, '').length;
}

function runsOf(lines: readonly AlignedLine[], cell: keyof AlignedLine): [Padding, AlignedLine][][] {
  const runs: [Padding, AlignedLine][][] = [[]];
  for (const line of lines) {
    const gap = line[cell];
    if (gap) runs.at(-1)?.push([gap, line]);
    else runs.push([]);
  }
  return runs;
}

/** HCL counts one column for each grapheme, however wide it is drawn. */
function columns(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...new Intl.Segmenter().segment(text)].length;
}

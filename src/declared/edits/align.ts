import type { Draft } from './draft.js';
import { LINE_COMMENT } from './mask.js';

/** A line in the three cells that `terraform fmt` aligns. A cell that the line lacks is empty. */
interface Line {
  lead: string;
  assignment: string;
  comment: string;
}

/** The text with `=` and trailing comments lined up down each run of adjacent lines, as `terraform fmt` does. */
export function align({ text, mask }: Draft): string {
  let offset = 0;
  const lines = mask.split('\n').map((masked) => {
    const line = toCells(text.slice(offset, offset + masked.length), masked);
    offset += masked.length + 1;
    return line;
  });

  for (const run of runsOf(lines, 'assignment')) padRun(run, 'assignment', (line) => line.lead);
  for (const run of runsOf(lines, 'comment')) padRun(run, 'comment', (line) => line.lead + line.assignment);
  return lines.map(({ lead, assignment, comment }) => lead + assignment + comment).join('\n');
}

function toCells(text: string, mask: string): Line {
  const code = mask.split(LINE_COMMENT, 1)[0] ?? '';
  const hasComment = code.length < mask.length && code.trim() !== '';
  const codeEnd = hasComment ? code.trimEnd().length : text.length;

  const equals = code.search(/(?<![=!<>])=(?![=>])/);
  // A value that goes on over several lines is not aligned.
  const isAssignment = equals > 0 && bracketBalance(code.slice(equals)) === 0;
  const leadEnd = isAssignment ? code.slice(0, equals).trimEnd().length : codeEnd;
  return {
    lead: text.slice(0, leadEnd),
    assignment: isAssignment ? text.slice(equals, codeEnd) : '',
    comment: hasComment ? text.slice(code.length) : '',
  };
}

function bracketBalance(code: string): number {
  return code.replace(/[^([{]/g, '').length - code.replace(/[^)\]}]/g, '').length;
}

function runsOf(lines: readonly Line[], cell: keyof Line): Line[][] {
  const runs: Line[][] = [[]];
  for (const line of lines) {
    if (line[cell]) runs.at(-1)?.push(line);
    else runs.push([]);
  }
  return runs;
}

function padRun(run: readonly Line[], cell: keyof Line, before: (line: Line) => string): void {
  const column = Math.max(...run.map((line) => columns(before(line)))) + 1;
  for (const line of run) line[cell] = ' '.repeat(column - columns(before(line))) + line[cell];
}

/** HCL counts one column for each grapheme, however wide it is drawn. */
function columns(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...new Intl.Segmenter().segment(text)].length;
}

// What the commands that print tables share.
import { isComplete, type ScanResult } from '../../model/results.js';
import { renderJson } from '../../report/json.js';
import type { Sheet } from '../../report/tables/sheet.js';
import { caveatSections } from '../../report/text/sections.js';
import { sections } from '../../report/text/style.js';
import { oneOf, READ_FLAGS, text, type Args } from './flags.js';
import type { Terminal } from './terminal.js';

export const ZONE_FLAG = { zone: text('ZONE', 'the time zone that times are read and shown in', 'UTC') };

export const SHEET_FLAGS = {
  ...ZONE_FLAG,
  format: oneOf(['text', 'json', 'csv', 'markdown'], 'the format of the report', 'text'),
  ...READ_FLAGS,
};

/** Prints a result in the format asked for, and gives the exit code. */
export async function printSheet<Result extends ScanResult>(
  result: Result,
  views: { sheet: (result: Result) => Sheet; csv: (result: Result) => string },
  format: Args<typeof SHEET_FLAGS>['format'],
  terminal: Terminal,
): Promise<number> {
  const { sheetMarkdown, sheetText } = await import('../../report/tables/sheet.js');
  if (format === 'json') terminal.print(renderJson(result));
  else if (format === 'markdown') terminal.print(sheetMarkdown(views.sheet(result), result));
  else if (format === 'csv') {
    terminal.print(views.csv(result));
    // CSV has no place for what was not checked.
    const caveats = sections(caveatSections(result, await terminal.style('stderr')));
    if (caveats.trim() !== '') terminal.tell(caveats);
  } else terminal.print(sheetText(views.sheet(result), result, await terminal.style()));
  return isComplete(result) ? 0 : 1;
}

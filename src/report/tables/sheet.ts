// A report that is a few tables, and how text, Markdown and CSV show one.
import { stringify } from 'csv-stringify/sync';
import stringWidth from 'string-width';
import type { ScanResult } from '../../model/results.js';
import { printable } from '../../model/text.js';
import { uncheckedText } from '../caveats.js';
import { noActionsText } from '../left-out.js';
import { code, prose } from '../markdown/escape.js';
import { coverageItems, gapItems, noticeItems } from '../markdown/items.js';
import { caveatSections } from '../text/sections.js';
import { paragraph, sections, type TextStyle } from '../text/style.js';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => string | null;
  /** The column's cells are the user's own text, such as names, which Markdown shows as code. */
  readonly isLiteral?: boolean;
  /** The column is left out when every row has the same value. */
  readonly isOptional?: boolean;
}

export interface Table {
  readonly title: string;
  readonly columns: readonly { title: string; isLiteral: boolean; cells: readonly string[] }[];
}

export type CsvCell = string | number | boolean | null;

export interface Sheet {
  /** None where no action was found. */
  readonly tables: readonly Table[];
  /** What to say where there is no table, if not that no action was found. */
  readonly whenEmpty?: string;
  /** Sentences that follow the tables. */
  readonly remarks: readonly string[];
}

/** A column with nothing in it is left out. */
export function table<Row>(title: string, rows: readonly Row[], all: readonly Column<Row>[]): Table {
  const columns = all.flatMap(({ title, cell, isLiteral = false, isOptional }) => {
    const cells = rows.map((row) => cell(row) ?? '');
    const isIdle = cells.every((text) => text === (isOptional ? cells[0] : ''));
    return isIdle ? [] : [{ title, isLiteral, cells }];
  });
  return { title, columns };
}

/** The lines of a table, from its columns. */
function across(columns: readonly (readonly string[])[], join: (cells: string[]) => string): string[] {
  return (columns[0] ?? []).map((_, line) => join(columns.map((cells) => cells[line] ?? '')));
}

function closing({ tables, remarks, whenEmpty }: Sheet, result: ScanResult): string[] {
  if (tables.length === 0) return [noActionsText(result, whenEmpty)];
  const unchecked = uncheckedText(result.states);
  return unchecked === null ? [...remarks] : [...remarks, `${unchecked}.`];
}

export function sheetText(sheet: Sheet, result: ScanResult, style: TextStyle): string {
  const { bold, dim } = style.colors;
  const tables = sheet.tables.map(({ title, columns }) => {
    const padded = columns.map((column) => {
      const cells = [column.title, ...column.cells]
        .map(printable)
        .map((text) => [text, stringWidth(text)] as const);
      const widest = cells.reduce((most, [, width]) => Math.max(most, width), 0);
      return cells.map(([text, width]) => text + ' '.repeat(widest - width));
    });
    const lines = across(padded, (cells) => cells.join('  ').trimEnd());
    return [bold(printable(title)), ...lines.map((line, index) => (index === 0 ? dim(line) : line))];
  });
  const remarks = closing(sheet, result).flatMap((remark) => paragraph(style, 0, remark));
  return sections([...tables, ...caveatSections(result, style), remarks]);
}

export function sheetMarkdown(sheet: Sheet, result: ScanResult): string {
  // A pipe ends a cell even inside a code span.
  const literal = (text: string): string => text && code(text).replaceAll('|', '\\|');
  const tables = sheet.tables.flatMap(({ title, columns }) => [
    [`### ${prose(title)}`],
    across(
      columns.map(({ title, isLiteral, cells }) => [
        title,
        '---',
        ...(isLiteral ? cells.map(literal) : cells),
      ]),
      (cells) => `| ${cells.join(' | ')} |`,
    ),
  ]);
  const style = { prose, literal: code };
  return sections([
    ...tables,
    closing(sheet, result).map(prose),
    [...gapItems(result.states, style), ...coverageItems(result, style), ...noticeItems(result, style)],
  ]);
}

/** A spreadsheet takes a cell that begins with `=`, `+`, `-` or `@` for a formula, so it gets a leading apostrophe. */
export function csv<Key extends string>(
  columns: readonly Key[],
  rows: readonly Record<Key, CsvCell>[],
): string {
  return stringify([columns, ...rows.map((row) => columns.map((key) => row[key]))], {
    escape_formulas: true,
    cast: { string: printable, boolean: String },
  });
}

import type picocolors from 'picocolors';
import type { Severity } from '../../model/finding.js';
import { printable } from '../../model/text.js';
import type { Value } from '../../model/values.js';

export interface TextStyle {
  readonly colors: ReturnType<typeof picocolors.createColors>;
  /** Breaks prose to fit beside `margin` columns. A pipe gets long lines, which are easier to search. */
  readonly wrap: (text: string, margin: number) => string[];
}

/** Untrusted prose under a hanging `label`. */
export function paragraph({ wrap, colors }: TextStyle, indent: number, text: string, label = ''): string[] {
  const margin = indent + label.length;
  return wrap(printable(text), margin).map(
    (line, index) =>
      (index === 0 ? ' '.repeat(indent) + (label && colors.dim(label)) : ' '.repeat(margin)) + line,
  );
}

/** Untrusted text that must stay on one line, such as a command to copy. */
export function unbroken({ colors }: TextStyle, indent: number, text: string, label = ''): string {
  return ' '.repeat(indent) + (label && colors.dim(label)) + printable(text);
}

export function paint({ colors }: TextStyle, severity: Severity, text: string = severity): string {
  return { error: colors.red, warning: colors.yellow, info: colors.cyan }[severity](text);
}

export function valueText(value: Value): string {
  return value === null ? '(unset)' : String(value);
}

/** Joins sections with a blank line, leaving out the empty ones. */
export function sections(parts: readonly (readonly string[])[]): string {
  return `${parts
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

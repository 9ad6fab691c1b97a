// Mistakes that pasting and merging leave in a file. A parser's own error for these names only a symptom.

export interface Slip {
  /** Worded to follow "It". */
  readonly trouble: string;
  readonly remedy: string;
}

const SLIPS: readonly [RegExp, Slip][] = [
  [/^\s*```/, { trouble: 'has a Markdown fence', remedy: 'Remove the lines that start with ```.' }],
  [/^(<{7} |={7}\s*$|>{7} )/, { trouble: 'has an unresolved merge conflict', remedy: 'Resolve it.' }],
  [/[\u00a0\u202f]/, { trouble: 'has a no-break space', remedy: 'Type a plain space in its place.' }],
  [/\u200b/, { trouble: 'has a zero-width space', remedy: 'Type the line again.' }],
  [/[‘“”]/, { trouble: 'has curly quotes', remedy: 'Type straight ones in their place.' }],
];

/**
 * Strings and comments, where any character is allowed. The closing quote is optional, or an
 * unclosed string would be searched again from each `\"`.
 */
const STRING_OR_COMMENT = /"[^"\\]*(?:\\.[^"\\]*)*"?|(?:^| )(?:#|\/\/).*/g;

/** The pasting or merging mistake in a line of HCL, JSON or YAML, if there is one. */
export function slipIn(line = ''): Slip | undefined {
  const code = line.replace(STRING_OR_COMMENT, '');
  return SLIPS.find(([pattern]) => pattern.test(code))?.[1];
}

/** Why a file that does not parse holds an edit back, with the way forward. */
export function syntaxErrorAt(
  { file, text }: Readonly<Record<'file' | 'text', string>>,
  errorLine: number,
): string {
  const lines = text.split('\n');
  // The parser takes a conflict's marker for a heredoc, and stumbles only further on.
  const line = lines.findIndex((one) => one.startsWith('<<<<<<< ')) + 1 || errorLine;
  const slip = slipIn(lines[line - 1]);
  const cause = slip ? `: the line ${slip.trouble}. ${slip.remedy}` : '. Mend it.';
  return `There is a syntax error at ${file}:${line}${cause}`;
}

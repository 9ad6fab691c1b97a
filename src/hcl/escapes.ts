const SHORT_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/** Undoes `$${` and `%%{`, the only escapes of a heredoc. */
export function unescapeTemplate(text: string): string {
  return text.replace(/([$%])\1\{/g, '$1{');
}

/** The value of the text between a quoted string's quotes. */
export function unescapeQuoted(text: string): string {
  return unescapeTemplate(text).replace(
    /\\(?:u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|["\\nrt])/g,
    (escape) =>
      escape.length > 2
        ? String.fromCodePoint(Number.parseInt(escape.slice(2), 16))
        : (SHORT_ESCAPES[escape.charAt(1)] ?? escape.charAt(1)),
  );
}

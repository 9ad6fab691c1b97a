/** Matches a literal `*`. A backslash cannot be the escape, since the keys in addresses already contain backslashes. */
const STAR = '{*}';
const WILDCARD = /(?<!\{)\*|\*(?!\})/;

/** The glob that matches `text` and nothing else. */
export function escapeGlob(text: string): string {
  return text.replaceAll('*', STAR);
}

/**
 * Matches addresses and sources. Only `*` is special, and it crosses dots and slashes:
 * addresses are full of brackets and quotes that must match as they are typed.
 */
export function matchesGlob(glob: string, text: string): boolean {
  const [head = '', ...rest] = glob.split(WILDCARD).map((part) => part.replaceAll(STAR, '*'));
  const tail = rest.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;

  let position = head.length;
  for (const part of rest) {
    const found = text.indexOf(part, position);
    if (found === -1) return false;
    position = found + part.length;
  }
  return text.length - tail.length >= position && text.endsWith(tail);
}

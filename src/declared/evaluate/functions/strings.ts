import { posix } from 'node:path';
import { asInteger, asText } from '../convert.js';
import { undecided } from '../interruptions.js';
import { itemsOfTextList, onText, textList, type Functions, type Implementation } from './define.js';

let segmenter: Intl.Segmenter | undefined;

/** Beyond this, Node's segmenter takes minutes. */
const MAX_SEGMENTED = 10_000;

/** Terraform counts and cuts text by grapheme clusters. */
export function graphemes(text: string): string[] {
  if (/^[ -~\n\t]*$/.test(text)) return text.split('');
  if (text.length > MAX_SEGMENTED) undecided();
  return Array.from((segmenter ??= new Intl.Segmenter('en')).segment(text), ({ segment }) => segment);
}

function trim(text: string, isCut: (char: string) => boolean, sides: 'both' | 'end' = 'both'): string {
  const chars = Array.from(text);
  const start = sides === 'both' ? chars.findIndex((char) => !isCut(char)) : 0;
  return chars.slice(start, chars.findLastIndex((char) => !isCut(char)) + 1).join('');
}

/** Terraform maps one character to one. JavaScript turns ß into SS, so such text is left undecided. */
function recase(change: (char: string) => string): Implementation {
  return onText((text) =>
    Array.from(text, (char) => (change(char).length === char.length ? change(char) : undecided())).join(''),
  );
}

function onTexts(operate: (text: string, other: string) => string | boolean): Implementation {
  return (text, other) => operate(asText(text), asText(other));
}

export const STRING_FUNCTIONS: Functions = {
  basename: onText((path) => posix.basename(path) || (path ? '/' : '.')),
  chomp: onText((text) => trim(text, (char) => '\r\n'.includes(char), 'end')),
  dirname: onText((path) => posix.join(path.slice(0, path.lastIndexOf('/') + 1)).replace(/(?<=.)\/$/s, '')),
  endswith: onTexts((text, suffix) => text.endsWith(suffix)),
  indent(spaces, value) {
    const [width, lines] = [asInteger(spaces), asText(value).split('\n')];
    this.budget.allow(width * lines.length);
    return width < 0 ? undecided() : lines.join(`\n${' '.repeat(width)}`);
  },
  join(separator, first, ...others) {
    const [glue, items] = [asText(separator), [first, ...others].flatMap(itemsOfTextList)];
    this.budget.allow(glue.length * items.length);
    return items.map(asText).join(glue);
  },
  lower: recase((char) => char.toLowerCase()),
  split(separator, value) {
    const [cut, text] = [asText(separator), asText(value)];
    return textList(cut ? text.split(cut) : Array.from(text));
  },
  startswith: onTexts((text, prefix) => text.startsWith(prefix)),
  strcontains: onTexts((text, part) => text.includes(part)),
  strrev: onText((text) => graphemes(text).reverse().join('')),
  substr(value, from, count) {
    const [text, offset, length] = [asText(value), asInteger(from), asInteger(count)];
    if (offset < 0 && length === 0) undecided();
    const rest = graphemes(text).slice(offset);
    return (length < 0 ? rest : rest.slice(0, length)).join('');
  },
  title: onText((text) =>
    /[^\0-~]/.test(text) ? undecided() : text.replace(/\b[a-z]/g, (c) => c.toUpperCase()),
  ),
  trim: onTexts((text, cutset) => {
    const cut = new Set(cutset);
    return trim(text, (char) => cut.has(char));
  }),
  trimprefix: onTexts((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimspace: onText((text) => trim(text, (char) => /\p{White_Space}/u.test(char))),
  trimsuffix: onTexts((text, suffix) =>
    suffix && text.endsWith(suffix) ? text.slice(0, -suffix.length) : text,
  ),
  upper: recase((char) => char.toUpperCase()),
};

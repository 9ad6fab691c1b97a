import stringWidth from 'string-width';
import { printable } from '../../model/text.js';

const ASCII = /^[ -~]*$/;

/** Untrusted text as lines of at most `width` columns, broken at spaces where it has any. */
export function wrap(text: string, width: number): string[] {
  const lines = [];
  let line = '';
  for (const word of printable(text)
    .split(' ')
    .flatMap((long) => split(long, width))) {
    if (line !== '' && stringWidth(`${line} ${word}`) > width) {
      lines.push(line);
      line = word;
    } else line = line === '' ? word : `${line} ${word}`;
  }
  return [...lines, line];
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - stringWidth(text)));
}

function split(word: string, width: number): string[] {
  if (stringWidth(word) <= width) return [word];
  const characters = ASCII.test(word)
    ? word
    : Array.from(new Intl.Segmenter().segment(word), ({ segment }) => segment);
  const parts = [];
  let part = '';
  let used = 0;
  for (const character of characters) {
    const size = stringWidth(character);
    if (used + size > width) {
      parts.push(part);
      part = '';
      used = 0;
    }
    part += character;
    used += size;
  }
  return [...parts, part];
}

import { printable } from '../model/text.js';

/** JSON leaves some characters raw that can steer a terminal. Their escapes parse to the same text. */
export function renderJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/[^\n -~]+/g, printable)}\n`;
}

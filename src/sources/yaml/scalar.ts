import { isCollection, isScalar, parseDocument } from 'yaml';
import type { Value } from '../../model/values.js';

const INSTANT = /^\d{4}-\d\d-\d\dT[\d:]{8}Z$/;

/** Whether the text, unquoted, is that same string in YAML 1.1 and 1.2. In a flow list, `0 8,20 * * *` would be two items. */
function readsAsText(text: string, isInFlow: boolean): boolean {
  return (['1.1', '1.2'] as const).every((version) => {
    const document = parseDocument(isInFlow ? `[${text}]` : `- ${text}`, { version, logLevel: 'silent' });
    return document.errors.length === 0 && document.get(0) === text;
  });
}

/** Formats a value like `model`, the old or a neighbouring scalar. `before` is the old value's text. */
export function scalarLike(value: Value, model: unknown, container: unknown, before: string): string {
  const { type = 'PLAIN', source = '' } = isScalar(model) ? model : {};
  const text = String(value);
  // A number that was written in quotes stays in quotes.
  if (value === null || (typeof value === 'number' && !/^["']/.test(before))) return text;
  if (type === 'QUOTE_SINGLE') return `'${text.replaceAll("'", "''")}'`;
  const body = before.lastIndexOf(source.trim());
  if (type.startsWith('BLOCK') && body > 0)
    return before.slice(0, body) + text + before.slice(body + source.trim().length);
  const isInFlow = isCollection(container) && container.flow === true;
  const isPlain = readsAsText(text, isInFlow) || (INSTANT.test(text) && INSTANT.test(before));
  return type === 'PLAIN' && isPlain ? text : JSON.stringify(text);
}

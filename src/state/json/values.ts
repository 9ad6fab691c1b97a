import { isObject, type Fields } from '../../model/fields.js';

export { isObject, type Fields };

/** What lies at a path in a parsed value, or `undefined` where the path leads nowhere. */
export function dig(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((at, key) => (isObject(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

export function listOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function stringsOf(value: unknown): string[] {
  return listOf(value).filter((item) => typeof item === 'string');
}

/** The value, if it is a string with something in it. */
export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** The fields of an object. Anything else has none. */
export function fieldsOf(value: unknown): Fields {
  return typeof value === 'object' && value !== null ? (value as Fields) : {};
}

/** For the small records that tools keep beside a state. One that is damaged says nothing. */
export function parseFields(text: string): Fields {
  try {
    return text === '' ? {} : fieldsOf(JSON.parse(text));
  } catch {
    return {};
  }
}

export type Fields = Readonly<Record<string, unknown>>;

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

const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '"': '\\"',
  '\\': '\\\\',
  $: '$$',
  '%': '%%',
};
/** Quotes, backslashes, the start of a template, and whatever Go does not count as printable. */
const NEEDS_ESCAPE = /["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;
const INSTANCE_KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/** What follows a resource's name in the address of one of its instances. */
export function instanceSuffix(key: unknown): string {
  if (typeof key === 'number') return `[${key}]`;
  return typeof key === 'string' ? `["${key.replace(NEEDS_ESCAPE, escape)}"]` : '';
}

export function inModule(module: string | undefined, address: string): string {
  return module ? `${module}.${address}` : address;
}

/** The address of the block behind an instance. */
export function withoutKeys(address: string): string {
  return address.replace(INSTANCE_KEY, '');
}

function escape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return (
    SHORT_ESCAPES[character] ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`)
  );
}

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
const NEEDS_ESCAPE = String.raw`["\\]|[$%](?=\{)|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]`;
/** Most keys are such, and never pay the milliseconds that compiling those Unicode classes takes. */
const PLAIN_KEY = /^[\w ./:-]*$/;
const INSTANCE_KEY = /\[(?:\d+|"(?:[^"\\]|\\.)*")\]/g;

/** What follows a resource's name in the address of one of its instances. */
export function instanceSuffix(key: unknown): string {
  if (typeof key === 'number') return `[${key}]`;
  if (typeof key !== 'string') return '';
  return `["${PLAIN_KEY.test(key) ? key : key.replace(new RegExp(NEEDS_ESCAPE, 'gu'), escape)}"]`;
}

export function inModule(module: string | undefined, address: string): string {
  return module ? `${module}.${address}` : address;
}

/** The address of the block behind an instance. */
export function withoutKeys(address: string): string {
  return address.replace(INSTANCE_KEY, '');
}

/** For each module call in an address and then its resource, the key that `for_each` gave it. */
export function instanceKeys(address: string): (string | undefined)[] {
  const steps = address.matchAll(/[^.[\]]+\.[^.[\]]+(?:\[(?:\d+|"((?:[^"\\]|\\.)*)")\])?/g);
  return Array.from(steps, ([, key]) => key?.replace(/\\(["\\])/g, '$1'));
}

/** The glob for every instance of an instance's block. */
export function withAnyKeys(address: string): string {
  return address.replace(INSTANCE_KEY, '[*]');
}

function escape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return (
    SHORT_ESCAPES[character] ?? (hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`)
  );
}

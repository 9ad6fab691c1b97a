import { unescapeQuoted } from './syntax/escapes.js';

/** A `count` index, a `for_each` key, or neither. */
export type Key = string | number | undefined;

export interface Step {
  /** `module.NAME` or `TYPE.NAME`. */
  readonly name: string;
  readonly key: Key;
}

/** The module calls down to a resource, then the resource. */
export type Address = readonly Step[];

const STEP = /([^.[\]]+\.[^.[\]]+)(?:\[(?:(\d+)|"((?:[^"\\]|\\.)*)")\])?(?:\.|$)/gsy;
const SHORT_ESCAPES: Readonly<Record<string, string>> = {
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '"': '"',
  '\\': '\\',
};

/** Gives no steps for text that is not an address. */
export function parseAddress(text: string): Address {
  const matches = [...text.matchAll(STEP)];
  if (matches.map(([step]) => step).join('') !== text) return [];
  return matches.map(([, name = '', index, key]) => ({
    name,
    key: index === undefined ? key && unescapeQuoted(key) : Number(index),
  }));
}

/** As `terraform state list` prints it. */
export function formatAddress(address: Address): string {
  return address
    .map(({ name, key }) => {
      if (key === undefined) return name;
      return `${name}[${typeof key === 'number' ? key : quote(key)}]`;
    })
    .join('.');
}

function quote(key: string): string {
  const escaped = key.replace(/([$%])\{/g, '$1$1{').replace(/["\\]|(?! )[\p{C}\p{Z}]/gu, (char) => {
    const hex = (char.codePointAt(0) ?? 0).toString(16);
    return `\\${SHORT_ESCAPES[char] ?? (hex.length > 4 ? `U${hex.padStart(8, '0')}` : `u${hex.padStart(4, '0')}`)}`;
  });
  return `"${escaped}"`;
}

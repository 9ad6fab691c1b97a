import { instanceSuffix } from '../state/formats/address.js';
import { unescapeQuoted } from '../hcl/escapes.js';

/** A `count` index, a `for_each` key, or neither. */
export type Key = string | number | undefined;

export interface Segment {
  /** `module.NAME` or `TYPE.NAME`. */
  readonly name: string;
  readonly key: Key;
}

/** The module calls down to a resource, then the resource. */
export type Address = readonly Segment[];

const STEP = /([^.[\]]+\.[^.[\]]+)(?:\[(?:(\d+)|"((?:[^"\\]|\\.)*)")\])?(?:\.|$)/sy;

/** Empty for text that is not an address. */
export function parseAddress(text: string): Address {
  const steps: Segment[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const [, name, index, key] = STEP.exec(text) ?? [];
    if (name === undefined) return [];
    steps.push({ name, key: index === undefined ? key && unescapeQuoted(key) : Number(index) });
  }
  return steps;
}

/** As `terraform state list` prints it. */
export function formatAddress(address: Address): string {
  return address.map(({ name, key }) => name + instanceSuffix(key)).join('.');
}

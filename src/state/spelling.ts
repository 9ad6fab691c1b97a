import { actionSpec, isActionKind } from '../kinds/index.js';
import type { Attribute } from '../kinds/kind.js';
import type { Value } from '../model/values.js';
import { formatMemberValue, nodeAt, type JsonMemberEdit, type JsonPath } from './json/edit.js';
import type { JsonNode } from './json/node.js';
import { dig } from './json/values.js';
import { flatKey, rawValue, toolOf, zeroMeansUnset, type Attributes } from './notations.js';

/** Where an attribute is, within the object that holds a resource's stored values. */
export function memberOf({ notation }: Attributes, attribute: Attribute): { parent: JsonPath; key: string } {
  if (notation === 'flat') return { parent: [], key: flatKey(attribute) };
  const path = attribute[toolOf(notation)];
  const blocks = path.slice(0, -1);
  return {
    parent: notation === 'pulumi' ? blocks : blocks.flatMap((block): JsonPath => [block, 0]),
    key: path.at(-1) ?? '',
  };
}

/** The edits that store a value as the provider itself would. `node` holds `attributes`. */
export function storeValue(
  node: JsonNode,
  attributes: Attributes,
  attribute: Attribute,
  value: Value,
): JsonMemberEdit[] {
  const { notation } = attributes;
  const { parent, key } = memberOf(attributes, attribute);
  const raw = spell(attributes, attribute, value);
  const edit = { parent, key, text: raw === undefined ? null : toJson(raw) };
  const [block, nested] = attribute[toolOf(notation)];
  if (block === undefined || nested === undefined || raw === undefined) return [edit];

  if (notation === 'flat') {
    const hasBlock = dig(attributes.data, `${block}.#`) === '1';
    return hasBlock ? [edit] : [{ parent, key: `${block}.#`, text: '"1"' }, edit];
  }
  if (nodeAt(node, parent)?.isObject) return [edit];
  const newBlock = notation === 'pulumi' ? { [key]: raw } : [{ [key]: raw }];
  return [{ parent: [], key: block, text: formatMemberValue(node, newBlock) }];
}

/** The JSON value that stands for `value`, or `undefined` where the key is left out. */
function spell(attributes: Attributes, attribute: Attribute, value: Value): Value | undefined {
  const { kind, notation } = attributes;
  const current = rawValue(attributes, attribute);
  const unset = notation === 'terraform' ? null : undefined;
  if (attribute.type !== 'size' && attribute.type !== 'number') return value ?? unset;

  const unsetSize = isActionKind(kind) ? actionSpec(kind).unsetSize : null;
  const isCapacity = unsetSize === '';
  const inString =
    notation === 'flat' ||
    typeof current === 'string' ||
    (isCapacity && notation === 'terraform' && typeof current !== 'number');
  const typed = (number: Value): Value => (inString ? String(number) : number);

  if (value !== null) return typed(value);
  if (unsetSize === -1) return typed(-1);
  if (zeroMeansUnset(attributes, current)) return typed(0);
  return isCapacity && inString ? '' : unset;
}

/** JSON as Go writes it, so that the tool's next write changes nothing more. */
function toJson(value: Value): string {
  return JSON.stringify(value).replace(
    /[<>&\u2028\u2029]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

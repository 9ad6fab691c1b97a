import { parseJson, type JsonNode, type JsonMember } from './node.js';

/** Keys, and `0` for the one item of a list. */
export type JsonPath = readonly (string | 0)[];

/** Sets or removes one member of an object. */
export interface JsonMemberEdit {
  /** The way to the object. */
  readonly parent: JsonPath;
  readonly key: string;
  /** The value's JSON text, or `null` to remove the member. */
  readonly text: string | null;
  /** The key that a new member goes in front of, or `null` for last. Without it, keys stay sorted. */
  readonly before?: string | null;
}

export interface Edited {
  readonly bytes: Buffer;
  /** `null` if nothing changed. */
  readonly inverse: JsonMemberEdit | null;
}

/** The white space and punctuation around an object's members. */
interface MemberLayout {
  readonly opening: string;
  readonly colon: string;
  readonly comma: string;
  readonly closing: string;
}

export function nodeAt(root: JsonNode, path: JsonPath): JsonNode | undefined {
  return path.reduce<JsonNode | undefined>(
    (node, step) => (step === 0 ? node?.items().next().value : node?.get(step)),
    root,
  );
}

/** Makes one edit in the bytes of an object, in that object's own layout. A missing parent is left so. */
export function editMember(bytes: Buffer, { parent, key, text, before }: JsonMemberEdit): Edited {
  const root = parseJson(bytes);
  const object = nodeAt(root, parent);
  if (!object?.isObject) return { bytes, inverse: null };
  const members = object.members();
  const index = members.findLastIndex((member) => member.key.is(key));
  const current = members[index];
  const splice = (start: number, end: number, inserted: string): Buffer =>
    Buffer.concat([bytes.subarray(0, start), Buffer.from(inserted), bytes.subarray(end)]);

  if (text !== null && current) {
    const { value } = current;
    return { bytes: splice(value.start, value.end, text), inverse: { parent, key, text: value.text() } };
  }

  if (text !== null) {
    const { opening, colon, comma, closing } = layoutOf(root, object, parent.length);
    const member = JSON.stringify(key) + colon + text;
    const inverse = { parent, key, text: null };
    const next = successor(members, key, before);
    const last = members.at(-1);
    if (next) return { bytes: splice(next.key.start, next.key.start, member + comma), inverse };
    if (last) return { bytes: splice(last.value.end, last.value.end, comma + member), inverse };
    return { bytes: splice(object.start + 1, object.end - 1, opening + member + closing), inverse };
  }

  if (!current) return { bytes, inverse: null };
  const next = members[index + 1];
  const previous = members[index - 1];
  const [start, end] = next
    ? [current.key.start, next.key.start]
    : previous
      ? [previous.value.end, current.value.end]
      : [object.start + 1, object.end - 1];
  return {
    // Again, or an earlier duplicate of the key would come into force.
    bytes: editMember(splice(start, end, ''), { parent, key, text }).bytes,
    inverse: { parent, key, text: current.value.text(), before: next?.key.string() ?? null },
  };
}

/** A value as it would be written as a member of `object`. */
export function formatMemberValue(object: JsonNode, value: unknown): string {
  const { opening, closing } = layoutOf(object, object, 0);
  return JSON.stringify(value, null, indentStep(opening, closing)).replaceAll('\n', opening);
}

function successor(
  members: readonly JsonMember[],
  key: string,
  before: JsonMemberEdit['before'],
): JsonMember | undefined {
  if (before === null) return undefined;
  return (
    members.find((member) => member.key.string() === before) ??
    members.find((member) => (member.key.string() ?? '') > key)
  );
}

function layoutOf(root: JsonNode, object: JsonNode, depth: number): MemberLayout {
  const between = (start: number, end: number): string =>
    root.bytes().toString('latin1', start - root.start, end - root.start);
  const members = object.members();
  const [first, second] = members;
  const last = members.at(-1);
  const outer =
    object === root ? { opening: '', colon: ':', comma: ',', closing: '' } : layoutOf(root, root, 0);
  const deeper = indentStep(outer.opening, outer.closing).repeat(depth);

  const opening = first ? between(object.start + 1, first.key.start) : outer.opening + deeper;
  return {
    opening,
    colon: first ? between(first.key.end, first.value.start) : outer.colon,
    comma:
      first && second ? between(first.value.end, second.key.start) : opening ? `,${opening}` : outer.comma,
    closing: last ? between(last.value.end, object.end - 1) : outer.closing + deeper,
  };
}

function indentStep(opening: string, closing: string): string {
  return opening.includes('\n') ? opening.slice(closing.length) : '';
}

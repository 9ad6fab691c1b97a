// The parts of an exported stack that lie outside the stored values.
import { isDeepStrictEqual } from 'node:util';
import type { Wanted } from '../../model/proof.js';
import type { Kind } from '../../model/resource.js';
import type { FieldChange } from '../../model/values.js';
import { attributeOf } from '../../state/attributes.js';
import { editMember } from '../../state/json/edit.js';
import { parseJson, type JsonNode } from '../../state/json/node.js';
import { dig, stringsOf } from '../../state/json/values.js';
import { isSecret, rawValue } from '../../state/notations.js';
import { memberOf, storeValue } from '../../state/spelling.js';

/** A refresh overwrites `inputs` with live values, and drops `initErrors`, which make Pulumi retry a failed update. */
const LOST_IN_A_REFRESH = ['inputs', 'initErrors'];

export function secretsProviderOf(exported: Buffer): unknown {
  return parseJson(exported).get('deployment')?.get('secrets_providers')?.value();
}

/** By URN, in the order written. An older copy that awaits deletion is left out. */
function resourcesOf(exported: Buffer): Map<string, JsonNode> {
  const all = parseJson(exported).get('deployment')?.get('resources')?.items() ?? [];
  const current = [...all].filter((resource) => resource.get('delete')?.text() !== 'true');
  return new Map(current.map((resource) => [resource.get('urn')?.string() ?? '', resource]));
}

/** Replaces the text of each resource for which `rewrite` gives one, and keeps every other byte. */
function withResources(
  exported: Buffer,
  rewrite: (urn: string, resource: JsonNode) => Buffer | undefined,
): Buffer {
  const pieces: Buffer[] = [];
  let copied = 0;
  for (const [urn, resource] of resourcesOf(exported)) {
    const rewritten = rewrite(urn, resource);
    if (!rewritten) continue;
    pieces.push(exported.subarray(copied, resource.start), rewritten);
    copied = resource.end;
  }
  return Buffer.concat([...pieces, exported.subarray(copied)]);
}

function withMember(object: Buffer, key: string, text: string | null): Buffer {
  return editMember(object, { parent: [], key, text }).bytes;
}

/** Copies the inputs and errors of the resources `urns` from `recorded` into `refreshed`. Secrets stay ciphertext. */
export function restoreInputs(refreshed: Buffer, recorded: Buffer, urns: readonly string[]): Buffer {
  const originals = resourcesOf(recorded);
  return withResources(refreshed, (urn, resource) => {
    const original = originals.get(urn);
    if (!original || !urns.includes(urn)) return undefined;
    return LOST_IN_A_REFRESH.reduce(
      (bytes, key) => withMember(bytes, key, original.get(key)?.text() ?? null),
      resource.bytes(),
    );
  });
}

function withInput(inputs: Buffer, kind: Kind, { field, to }: FieldChange): Buffer {
  const [node, attribute] = [parseJson(inputs), attributeOf(kind, field)];
  const attributes = { kind, notation: 'pulumi', data: node.value() } as const;
  if (!attribute || isSecret(rawValue(attributes, attribute))) return inputs;
  const member = memberOf(attributes, attribute);
  const edits = to === null ? [{ ...member, text: null }] : storeValue(node, attributes, attribute, to);
  // The provider lists the inputs that it filled in itself, and those count as omitted.
  const defaults = stringsOf(dig(attributes.data, ...member.parent.map(String), '__defaults'));
  if (defaults.includes(member.key))
    edits.push({
      ...member,
      key: '__defaults',
      text: JSON.stringify(defaults.filter((key) => key !== member.key)),
    });
  return edits.reduce((bytes, edit) => editMember(bytes, edit).bytes, inputs);
}

/** Stores what the edited program gives as inputs, as its next update would. A scan reads a stack's declared values there. */
export function withEditedInputs(exported: Buffer, edited: readonly Wanted[]): Buffer {
  if (edited.length === 0) return exported;
  return withResources(exported, (urn, resource) => {
    const [own, inputs] = [edited.filter(({ address }) => address === urn), resource.get('inputs')];
    if (!own[0] || !inputs) return undefined;
    const { kind } = own[0];
    const changes = own.flatMap((wanted) => wanted.changes);
    const text = changes.reduce((bytes, change) => withInput(bytes, kind, change), inputs.bytes()).toString();
    return withMember(resource.bytes(), 'inputs', text);
  });
}

/** One member of every resource but `urns`. */
function outline(exported: Buffer, urns: readonly string[], member: string): Map<string, unknown> {
  // Each write of a stack may encrypt its secrets afresh.
  const blind = (key: string, value: unknown): unknown => (key === 'ciphertext' ? undefined : value);
  return new Map(
    [...resourcesOf(exported)]
      .filter(([urn]) => !urns.includes(urn))
      .map(([urn, resource]) => [urn, JSON.parse(resource.get(member)?.text() ?? '{}', blind)]),
  );
}

/** Whether two exports hold the same resources with the same `members`, apart from the resources `urns`. */
export function agreeApartFrom(
  one: Buffer,
  other: Buffer,
  urns: readonly string[],
  members: readonly ('inputs' | 'outputs')[] = ['inputs'],
): boolean {
  return members.every((member) =>
    isDeepStrictEqual(outline(one, urns, member), outline(other, urns, member)),
  );
}

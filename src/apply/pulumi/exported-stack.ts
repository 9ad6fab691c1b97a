// The parts of an exported stack that lie outside the stored values.
import { isDeepStrictEqual } from 'node:util';
import { editMember } from '../../state/json/edit.js';
import { parseJson, type JsonNode } from '../../state/json/node.js';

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

/** Copies the inputs and errors of the resources `urns` from `recorded` into `refreshed`. Secrets stay ciphertext. */
export function restoreInputs(refreshed: Buffer, recorded: Buffer, urns: readonly string[]): Buffer {
  const originals = resourcesOf(recorded);
  const pieces: Buffer[] = [];
  let copied = 0;
  for (const [urn, resource] of resourcesOf(refreshed)) {
    const original = originals.get(urn);
    if (!original || !urns.includes(urn)) continue;
    const restored = LOST_IN_A_REFRESH.reduce(
      (bytes, key) => editMember(bytes, { parent: [], key, text: original.get(key)?.text() ?? null }).bytes,
      resource.bytes(),
    );
    pieces.push(refreshed.subarray(copied, resource.start), restored);
    copied = resource.end;
  }
  return Buffer.concat([...pieces, refreshed.subarray(copied)]);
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

import type { Attribute } from '../kinds/kind.js';
import type { JsonMemberEdit } from './json/edit.js';
import { dig } from './json/values.js';
import { isSecret } from './notations.js';

/** Pulumi's notes on turning outputs back into Terraform's state. It can do without them. */
const DELTA = '__pulumi_raw_state_delta';

/** The edits to one output, led by the one that keeps those notes from overriding it. */
export function withDeltaKeptTrue(
  outputs: unknown,
  attribute: Attribute,
  edits: readonly JsonMemberEdit[],
): JsonMemberEdit[] {
  // An undo must not put old notes over those that Pulumi has written since.
  const hasDelta = dig(outputs, DELTA) !== undefined;
  return [dropDelta(outputs, attribute), ...edits.filter(({ key }) => !(hasDelta && key === DELTA))];
}

function dropDelta(outputs: unknown, attribute: Attribute): JsonMemberEdit {
  // The note on a block says that it is a list in Terraform, so only the note on the value may go.
  const path = attribute.pulumi.flatMap((name, depth) => [
    ...(depth > 0 ? ['plu', 'i'] : []),
    'obj',
    'ps',
    name,
  ]);
  const parent = [DELTA, ...path.slice(0, -1)];
  const isOpaque = parent.some((_, index) => {
    const note = dig(outputs, ...parent.slice(0, index + 1));
    return isSecret(note) || dig(note, 'replace') !== undefined;
  });
  const key = path.at(-1) ?? '';
  // An output that the notes give no Terraform name would reach the provider under its Pulumi name.
  const renamed = dig(outputs, ...parent.slice(0, -1), 'renamed');
  const isUnnamed =
    renamed !== undefined && dig(renamed, key) === undefined && key !== attribute.terraform.at(-1);
  const isNew = dig(outputs, ...attribute.pulumi) === undefined;
  return isOpaque || (isNew && isUnnamed)
    ? { parent: [], key: DELTA, text: null }
    : { parent, key, text: null };
}

/** Whether an edit would carry a decrypted secret into the journal. */
export function holdsPlaintext({ parent, key, text }: JsonMemberEdit): boolean {
  return (parent[0] ?? key) === DELTA && /"plaintext"\s*:/.test(text ?? '');
}

import type { Attribute } from './attributes.js';
import { isSecret } from './dialects.js';
import type { MemberEdit } from './json/edit.js';
import { dig } from './json/values.js';

/** Pulumi's notes on turning outputs back into Terraform's state. It can do without them. */
export const DELTA = '__pulumi_raw_state_delta';

/** The edit that keeps those notes from overriding a patched output. */
export function dropDelta(outputs: unknown, attribute: Attribute): MemberEdit {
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
  return isOpaque ? { parent: [], key: DELTA, text: null } : { parent, key: path.at(-1) ?? '', text: null };
}

/** Whether an edit would carry a decrypted secret into the journal. */
export function holdsPlaintext({ parent, key, text }: MemberEdit): boolean {
  return (parent[0] ?? key) === DELTA && /"plaintext"\s*:/.test(text ?? '');
}

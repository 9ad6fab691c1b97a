import { isDeepStrictEqual } from 'node:util';
import { isLiveKind } from '../kinds/index.js';
import { groupBy } from '../model/collections.js';
import { SchedfixError } from '../model/errors.js';
import type { State, StateEdit } from '../model/state.js';
import { withChanges } from '../model/values.js';
import { encodeSpliced, type Splice } from './encoding.js';
import type { JsonNode } from './json/node.js';
import { patchResource, type ValuesObject } from './patch-resource.js';
import { parseState, type ParsedState } from './read.js';

interface Patched {
  readonly bytes: Buffer;
  readonly undo: StateEdit[];
  readonly lineage: string | null;
}

/**
 * Changes the named values, adds one to the serial, and keeps every other byte.
 * Patching the result with `undo` restores the values as they were written.
 */
export function patchState(bytes: Buffer, edits: readonly StateEdit[]): Patched {
  const edited = new Set(edits.map(({ address }) => address));
  // The bytes are held all the while, so nothing is built for the resources that no patch can change.
  const parse = (text: Buffer): ParsedState =>
    parseState(text, (kind, address) => isLiveKind(kind) || edited.has(address));
  const parsed = parse(bytes);
  const { readOnly, lineage } = parsed.state;
  if (edits.length === 0) return { bytes, undo: [], lineage };
  if (readOnly) throw new SchedfixError(readOnly.code, readOnly.message);

  const objects = new Map<string, ValuesObject & Splice>();
  const reverses: StateEdit[] = [];
  for (const edit of edits) {
    const object = objects.get(edit.address) ?? storedObject(parsed, edit.address);
    const patched = patchResource(object, edit);
    objects.set(edit.address, { ...object, bytes: patched.bytes });
    reverses.push(patched.undo);
  }

  const serial = parsed.serial ? [nextSerial(parsed.serial)] : [];
  const patched = encodeSpliced(parsed.file, [...objects.values(), ...serial]);
  verify(parsed.state, parse(patched).state, reverses);
  return { bytes: patched, undo: reverses.toReversed(), lineage };
}

export function storedObject({ instances }: ParsedState, address: string): ValuesObject & Splice {
  const { outcome, storage } = instances.get(address) ?? {};
  if (outcome && 'code' in outcome) {
    throw new SchedfixError('state-changed', `${address} can no longer be read. ${outcome.message}`);
  }
  if (!outcome || !storage) {
    throw new SchedfixError(
      'state-changed',
      `${address} is no longer in the state. Scan it again, and make a new plan.`,
    );
  }
  const { notation, node } = storage;
  return { kind: outcome.kind, notation, bytes: node.bytes(), start: node.start, end: node.end };
}

export function nextSerial(serial: JsonNode): Splice {
  return { start: serial.start, end: serial.end, bytes: Buffer.from(String(BigInt(serial.text()) + 1n)) };
}

/** The patched bytes must read as the old state with these changes, and no others. */
function verify(before: State, after: State, reverses: readonly StateEdit[]): void {
  const undoOf = groupBy(reverses, ({ address }) => address);
  const expected = {
    ...before,
    serial: before.serial === null ? null : before.serial + 1,
    resources: before.resources.map((resource) => {
      const made = undoOf
        .get(resource.address)
        ?.map(({ field, from, to }) => ({ field, from: to, to: from }));
      return made ? { ...resource, stored: withChanges({ ...resource.stored }, made) } : resource;
    }),
  };
  if (!isDeepStrictEqual(withoutLines(after), withoutLines(expected))) {
    throw new SchedfixError(
      'verification-failed',
      'The patched state did not read back as planned, so it was not stored. Scan it again, and make a new plan.',
    );
  }
}

/** A member that is added or removed moves all that follows it. */
function withoutLines(state: { readonly resources: readonly object[] }): object {
  return { ...state, resources: state.resources.map((resource) => ({ ...resource, stateLine: 0 })) };
}

import { isLiveKind, liveSpec } from '../kinds/index.js';
import type { Attribute } from '../kinds/kind.js';
import { SchedfixError } from '../model/errors.js';
import type { Kind } from '../model/resource.js';
import type { StateEdit } from '../model/state.js';
import type { Value } from '../model/values.js';
import { attributeName, attributeOf, toValue } from './attributes.js';
import { editMember, type JsonMemberEdit } from './json/edit.js';
import { parseJson } from './json/node.js';
import { isObject } from './json/values.js';
import {
  isSecret,
  modelValue,
  rawValue,
  toolOf,
  zeroMeansUnset,
  type Attributes,
  type Notation,
} from './notations.js';
import { holdsPlaintext, withDeltaKeptTrue } from './pulumi-delta.js';
import { memberOf, storeValue } from './spelling.js';

/** The bytes of the object that holds one resource's stored values. */
export interface ValuesObject {
  readonly kind: Kind;
  readonly notation: Notation;
  readonly bytes: Buffer;
}

/** Makes one edit, and gives its reverse. */
export function patchResource(object: ValuesObject, edit: StateEdit): { bytes: Buffer; undo: StateEdit } {
  const { address, field } = edit;
  const attribute = editableAttribute(object.kind, edit);
  const node = parseJson(object.bytes);
  const attributes: Attributes = { ...object, data: node.value() };
  if (isSecret(rawValue(attributes, attribute)))
    throw new SchedfixError(
      'state-changed',
      `The ${field} of ${address} is a Pulumi secret, which schedfix never changes.`,
    );
  const current = modelValue(attributes, attribute) ?? null;
  if (current !== edit.from) {
    const name = attributeName(toolOf(object.notation), object.kind, field);
    throw new SchedfixError(
      'state-changed',
      `The ${name} of ${address} is now ${show(current)}, not ${show(edit.from)} as expected. Scan it again, and make a new plan.`,
    );
  }

  const member = memberOf(attributes, attribute);
  const make = (steps: readonly JsonMemberEdit[]): { bytes: Buffer; undo: StateEdit } => {
    const allSteps =
      object.notation === 'pulumi' ? withDeltaKeptTrue(attributes.data, attribute, steps) : steps;
    const { bytes, inverses } = applyAll(object.bytes, allSteps);
    const from = modelValue({ ...object, data: parseJson(bytes).value() }, attribute) ?? null;
    return { bytes, undo: { address, field, from, to: current, original: toOriginal(inverses, member) } };
  };

  if (edit.original !== undefined) {
    const restored = make(fromOriginal(edit.original, member));
    // If not, the tool has since rewritten the resource in a shape that the old text does not fit.
    if (restored.undo.from === edit.to) return restored;
  }
  const patched = make(storeValue(node, attributes, attribute, edit.to));
  const isZeroAsUnset = edit.to === 0 && zeroMeansUnset(attributes, rawValue(attributes, attribute));
  if (patched.undo.from === (isZeroAsUnset ? null : edit.to)) return patched;
  throw new SchedfixError(
    'verification-failed',
    `The patched ${field} of ${address} did not read back as ${show(edit.to)}, so nothing was stored.`,
  );
}

function editableAttribute(kind: Kind, { address, field, to }: StateEdit): Attribute {
  const attribute = attributeOf(kind, field);
  const isEditable = isLiveKind(kind) && liveSpec(kind).editable.includes(field);
  if (attribute && isEditable && toValue(attribute.type, to) === to) return attribute;
  throw new SchedfixError(
    'invalid-plan',
    `The ${field} of ${address} cannot be set to ${show(to)}. Make a new plan.`,
  );
}

function applyAll(
  start: Buffer,
  steps: readonly JsonMemberEdit[],
): { bytes: Buffer; inverses: JsonMemberEdit[] } {
  let bytes = start;
  const inverses: JsonMemberEdit[] = [];
  for (const step of steps) {
    const edited = editMember(bytes, step);
    bytes = edited.bytes;
    if (edited.inverse && !holdsPlaintext(edited.inverse)) inverses.unshift(edited.inverse);
  }
  return { bytes, inverses };
}

function show(value: Value): string {
  return value === null ? 'unset' : JSON.stringify(value);
}

/*
 * The `original` of a reverse edit. It is the old value's text where that is enough. Where members
 * were taken out, it is the list of member edits that puts each of them back in its place.
 */

type MemberKey = Pick<JsonMemberEdit, 'parent' | 'key'>;

function toOriginal(inverses: readonly JsonMemberEdit[], { parent, key }: MemberKey): string | null {
  const [only, ...others] = inverses;
  const isPlain = only?.key === key && only.parent.length === parent.length && only.before === undefined;
  return isPlain && others.length === 0 ? only.text : JSON.stringify(inverses);
}

function fromOriginal(original: string | null, member: MemberKey): JsonMemberEdit[] {
  const parsed = parse(original ?? 'null');
  if (!Array.isArray(parsed)) return [{ ...member, text: original }];
  if (!parsed.every(isMemberEdit)) throw damaged();
  return parsed;
}

function isMemberEdit(step: unknown): step is JsonMemberEdit {
  if (!isObject(step) || typeof step.key !== 'string' || !Array.isArray(step.parent)) return false;
  if (!step.parent.every((name) => name === 0 || typeof name === 'string')) return false;
  return step.text === null || (typeof step.text === 'string' && parse(step.text) !== undefined);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damaged();
  }
}

function damaged(): SchedfixError {
  return new SchedfixError(
    'invalid-journal',
    "The record of a value's original text is damaged. Restore the state from the run's backup.",
  );
}

import { SchedfixError } from '../model/errors.js';
import type { Kind } from '../model/resource.js';
import type { StateEdit } from '../model/state.js';
import type { Value } from '../model/values.js';
import { attributeName, attributeOf, toValue, type Attribute } from './attributes.js';
import { modelValue, toolOf, type Attributes, type Dialect } from './dialects.js';
import { editMember, type MemberEdit } from './json/edit.js';
import { parseJson } from './json/node.js';
import { dig, isObject, listOf } from './json/values.js';
import { DELTA, dropDelta, holdsPlaintext } from './pulumi-delta.js';
import { memberOf, storeValue } from './spelling.js';

/** The bytes of the object that holds one resource's stored values. */
export interface StoredObject {
  readonly kind: Kind;
  readonly dialect: Dialect;
  readonly bytes: Buffer;
}

/**
 * Makes one edit, and gives its reverse. The reverse's `original` is the old value's text where that
 * is enough. Where members were taken out, it is the list of member edits that puts them back in place.
 */
export function patchResource(object: StoredObject, edit: StateEdit): { bytes: Buffer; undo: StateEdit } {
  const { address, field } = edit;
  const attribute = editableAttribute(object.kind, edit);
  const node = parseJson(object.bytes);
  const attributes: Attributes = { ...object, data: node.value() };
  const current = modelValue(attributes, attribute) ?? null;
  if (current !== edit.from) {
    const name = attributeName(toolOf(object.dialect), object.kind, field);
    throw new SchedfixError(
      'state-changed',
      `The ${name} of ${address} is now ${show(current)}, not ${show(edit.from)} as expected. Scan it again, and make a new plan.`,
    );
  }

  const member = memberOf(attributes, attribute);
  const spelled = storeValue(node, attributes, attribute, edit.to);
  const steps = edit.original === undefined ? spelled : restoring(edit.original, member, attributes);
  if (object.dialect === 'pulumi') steps.unshift(dropDelta(attributes.data, attribute));
  const { bytes, inverses } = applyAll(object.bytes, steps);

  const valueIn = (patched: Buffer): Value | undefined =>
    modelValue({ ...object, data: parseJson(patched).value() }, attribute);
  const stored = valueIn(bytes);
  // Provider 2 cannot tell a capacity of 0 from none.
  if (
    stored !== edit.to &&
    !(edit.to === 0 && stored === null && stored === valueIn(applyAll(object.bytes, spelled).bytes))
  ) {
    if (edit.original === undefined)
      throw new SchedfixError('internal', `Could not store the ${field} of ${address}.`);
    // The tool has rewritten the resource in another shape, which the old text no longer fits.
    return patchResource(object, { ...edit, original: undefined });
  }
  const original = describeInverses(inverses, member);
  return { bytes, undo: { address, field, from: stored ?? null, to: current, original } };
}

function editableAttribute(kind: Kind, { address, field, to }: StateEdit): Attribute {
  const attribute = attributeOf(kind, field);
  const isEditable =
    kind === 'ecs-service'
      ? attribute?.type === 'number'
      : kind === 'group-schedule' || kind === 'target-action';
  if (attribute && isEditable && toValue(attribute.type, to) === to) return attribute;
  throw new SchedfixError(
    'invalid-plan',
    `The ${field} of ${address} cannot be set to ${show(to)}. Make a new plan.`,
  );
}

function applyAll(start: Buffer, steps: readonly MemberEdit[]): { bytes: Buffer; inverses: MemberEdit[] } {
  let bytes = start;
  const inverses: MemberEdit[] = [];
  for (const step of steps) {
    const edited = editMember(bytes, step);
    bytes = edited.bytes;
    if (edited.inverse && !holdsPlaintext(edited.inverse)) inverses.unshift(edited.inverse);
  }
  return { bytes, inverses };
}

function describeInverses(inverses: readonly MemberEdit[], member: Pick<MemberEdit, 'key'>): string | null {
  const [only, ...others] = inverses;
  const isPlain = only?.key === member.key && only.parent[0] !== DELTA && only.before === undefined;
  return isPlain && others.length === 0 ? only.text : JSON.stringify(inverses);
}

function restoring(
  original: string | null,
  member: Omit<MemberEdit, 'text'>,
  attributes: Attributes,
): MemberEdit[] {
  const parsed = parseOriginal(original ?? 'null');
  if (!Array.isArray(parsed)) return [{ ...member, text: original }];
  const steps = listOf(parsed).filter(isMemberEdit);
  if (steps.length < parsed.length) throw damagedJournal();
  // Notes that Pulumi has written since are newer than the ones that were taken out.
  const hasNewDelta = dig(attributes.data, DELTA) !== undefined;
  return steps.filter(({ key, text }) => !(key === DELTA && text !== null && hasNewDelta));
}

function isMemberEdit(step: unknown): step is MemberEdit {
  if (!isObject(step) || typeof step.key !== 'string' || !Array.isArray(step.parent)) return false;
  if (!step.parent.every((name) => name === 0 || typeof name === 'string')) return false;
  return step.text === null || (typeof step.text === 'string' && parseOriginal(step.text) !== undefined);
}

function parseOriginal(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw damagedJournal();
  }
}

function damagedJournal(): SchedfixError {
  return new SchedfixError(
    'invalid-journal',
    "The record of a value's original text is damaged. Restore the state from the run's backup.",
  );
}

function show(value: Value): string {
  return value === null ? 'unset' : JSON.stringify(value);
}

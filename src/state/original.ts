/*
 * The `original` of a reverse edit. It is the old value's text where that is enough. Where members
 * were taken out, it is the list of member edits that puts each of them back in its place.
 */
import { SchedfixError } from '../model/errors.js';
import type { MemberEdit } from './json/edit.js';
import { isObject } from './json/values.js';

type Member = Pick<MemberEdit, 'parent' | 'key'>;

export function toOriginal(inverses: readonly MemberEdit[], { parent, key }: Member): string | null {
  const [only, ...others] = inverses;
  const isPlain = only?.key === key && only.parent.length === parent.length && only.before === undefined;
  return isPlain && others.length === 0 ? only.text : JSON.stringify(inverses);
}

export function fromOriginal(original: string | null, member: Member): MemberEdit[] {
  const parsed = parse(original ?? 'null');
  if (!Array.isArray(parsed)) return [{ ...member, text: original }];
  if (!parsed.every(isMemberEdit)) throw damaged();
  return parsed;
}

function isMemberEdit(step: unknown): step is MemberEdit {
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

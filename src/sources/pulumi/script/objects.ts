// The objects and lists that a program creates, and so may mutate later.
import type { Position } from '../../../model/block.js';
import {
  computed,
  type TracedCollection,
  type ValueLocation,
  type Traced,
  type Untraced,
} from '../traced.js';

export interface OwnObject extends TracedCollection {
  readonly isOwn: true;
  readonly members: Map<string, Traced>;
  readonly spreads: TracedCollection[];
  rest?: Untraced;
}

/** A list that doubles in a loop stops here. */
const MAX_ITEMS = 10_000;

export function ownObject(
  place: { at: Position; home?: ValueLocation },
  members = new Map<string, Traced>(),
): OwnObject {
  return { ...place, type: 'collection', isOwn: true, members, spreads: [] };
}

export function isOwn(value: Traced | undefined): value is OwnObject {
  return value !== undefined && 'isOwn' in value;
}

export function tracedList(at: Position, items: readonly Traced[]): OwnObject {
  const kept = items.length > MAX_ITEMS ? [computed(at)] : items;
  return { ...ownObject({ at }, new Map(kept.map((item, index) => [String(index), item]))), isList: true };
}

/** Like a spread or `Object.assign`. A source that is not fully known may overwrite any member of `target`. */
export function merge(target: OwnObject, source: Traced): void {
  if (source.type === 'literal') return;
  const rest = source.type === 'collection' ? source.rest : source;
  if (rest) {
    const { at, reason, isComputed } = rest;
    target.rest = { type: 'untraced', at, reason, isComputed };
    for (const [key, member] of target.members) {
      const candidates =
        member.type === 'literal' ? [member] : member.type === 'untraced' ? member.candidates : [];
      target.members.set(key, { ...target.rest, candidates });
    }
  }
  if (source.type !== 'collection') return;
  target.spreads.push(source);
  for (const [key, value] of source.members) target.members.set(key, value);
}

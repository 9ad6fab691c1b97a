// Where a trail allows a value to be written.
import type { Slot } from '../../model/block.js';
import { isUnsetLiteral, slotOf, type Opening, type Trail } from './follow.js';
import type { Lead } from './frame.js';

/**
 * The best first. A literal is edited where it stands, unless it only stands in for a key that could be given. A key
 * that is added on the way hides the value behind it, so that value must be a default.
 */
export function slotsOf({ end, openings }: Trail): Slot[] {
  const literal = end && slotOf(end);
  const own = literal ? [literal] : [];
  // An object in a loop, as in `merge(item, { name = key })`, serves every item alike.
  const forOne = openings.find(({ frame }) => frame.bound.size === 0);
  if (!end || end.isFallback) {
    const opening = forOne ?? openings[0];
    return opening ? [opening.slot, ...own] : own;
  }
  if (!forOne) return own;
  if (!isDefaultFor(end, forOne)) return literal ? [literal, { ...forOne.slot, isOverride: true }] : [];
  return isUnsetLiteral(end) ? [forOne.slot, ...own] : [...own, forOne.slot];
}

/** The default of the variable that is not set, or a module's own value for a key that its caller could give. */
function isDefaultFor(end: Lead, { frame, defaultEnd }: Opening): boolean {
  const isInCalledModule = frame.scope.address.length < end.frame.scope.address.length;
  return end === defaultEnd || (isInCalledModule && !end.expression.at?.file);
}

// The places along a value's trail at which an edit could set the value.
import type { EditSite } from '../../model/block.js';
import { isUnsetLiteral, siteOf, type Opening, type Trail } from './follow.js';
import type { Lead } from './frame.js';

/**
 * The best first. A literal is edited in place, unless it is only the fallback for a missing key. Adding a key earlier
 * on the trail hides the literal, so that counts as an override unless the literal is a default.
 */
export function sitesOf({ end, openings }: Trail): EditSite[] {
  const literal = end && siteOf(end);
  const own = literal ? [literal] : [];
  // An object in a loop, as in `merge(item, { name = key })`, is shared by every item, so a place outside loops is preferred.
  const forOne = openings.find(({ frame }) => frame.bound.size === 0);
  if (!end || end.isFallback) {
    const opening = forOne ?? openings[0];
    return opening ? [opening.site, ...own] : own;
  }
  if (!forOne) return own;
  if (!isDefaultFor(end, forOne)) return literal ? [literal, { ...forOne.site, isOverride: true }] : [];
  return isUnsetLiteral(end) ? [forOne.site, ...own] : [...own, forOne.site];
}

/** Whether `end` is an unset variable's default, or a module's own value for a key that its caller could pass. */
function isDefaultFor(end: Lead, { frame, defaultEnd }: Opening): boolean {
  const isInCalledModule = frame.scope.address.length < end.frame.scope.address.length;
  return end === defaultEnd || (isInCalledModule && !end.expression.at?.file);
}

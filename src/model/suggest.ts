import { closest, distance } from 'fastest-levenshtein';

/** ` Did you mean X?` for the candidate that `typed` most likely meant, or nothing when none is near. */
export function didYouMean(typed: string, candidates: readonly string[]): string {
  if (candidates.length === 0) return '';
  const nearest = closest(typed, candidates);
  const near = distance(typed, nearest) <= Math.max(2, typed.length / 3);
  const meant = near
    ? nearest
    : candidates.find((candidate) => typed.length > 3 && candidate.includes(typed));
  return meant === undefined ? '' : ` Did you mean ${meant}?`;
}

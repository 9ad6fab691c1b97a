import { cached } from '../model/collections.js';

/** A cache that forgets everything once it holds `limit` keys: cheap, bounded, and enough for a fleet's few values. */
export function memo<V>(limit: number): (key: string | number, compute: () => V) => V {
  const known = new Map<string | number, V>();
  return (key, compute) => {
    if (known.size >= limit && !known.has(key)) known.clear();
    return cached(known, key, compute);
  };
}

/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, [T, ...T[]]> {
  const groups = new Map<K, [T, ...T[]]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) =>
    items.slice(i * size, (i + 1) * size),
  );
}

/** The value under `key`, made on first use. */
export function cached<K, V>(
  cache: Pick<Map<K, V>, 'has' | 'get'> & { set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  const known = cache.get(key);
  if (known !== undefined || cache.has(key)) return known as V;
  const made = make();
  cache.set(key, made);
  return made;
}

/** A function that makes its value on the first call. */
export function once<V>(make: () => V): () => V {
  let made: { value: V } | undefined;
  return () => (made ??= { value: make() }).value;
}

/** A cache that forgets everything once it holds `limit` keys: cheap, bounded, and enough for a fleet's few values. */
export function memo<V>(limit: number): (key: string | number, compute: () => V) => V {
  const known = new Map<string | number, V>();
  return (key, compute) => {
    if (known.size >= limit && !known.has(key)) known.clear();
    return cached(known, key, compute);
  };
}

/** Groups items that share a key, directly or through others. Both the groups and their items keep their order. */
export function connected<T>(items: readonly T[], keysOf: (item: T) => Iterable<unknown>): T[][] {
  const leaders = items.map((_, index) => index);
  const leaderOf = (index: number): number => {
    let leader = index;
    while (leaders[leader] !== leader) leader = leaders[leader] ?? leader;
    return (leaders[index] = leader);
  };
  const firstWith = new Map<unknown, number>();
  for (const [index, item] of items.entries())
    for (const key of keysOf(item)) leaders[leaderOf(index)] = leaderOf(cached(firstWith, key, () => index));
  const groups = groupBy(items.entries(), ([index]) => leaderOf(index));
  return Array.from(groups.values(), (group) => group.map(([, item]) => item));
}

/** The first index below `length` that passes a test which, once true, stays true. `length` if none does. */
export function firstIndex(length: number, passes: (index: number) => boolean): number {
  let low = 0;
  let high = length;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (passes(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

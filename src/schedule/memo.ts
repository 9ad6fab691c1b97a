/** A cache that forgets everything once it holds `limit` keys: cheap, bounded, and enough for a fleet's few values. */
export function memo<V>(limit: number): (key: string | number, compute: () => V) => V {
  const known = new Map<string | number, { readonly value: V }>();
  return (key, compute) => {
    let entry = known.get(key);
    if (!entry) {
      if (known.size >= limit) known.clear();
      entry = { value: compute() };
      known.set(key, entry);
    }
    return entry.value;
  };
}

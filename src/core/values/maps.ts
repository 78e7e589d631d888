/** As `Map.prototype.getOrInsertComputed`, which Node.js 20 lacks. It takes a WeakMap or a cache too. */
export function getOrInsert<Key, T>(
  map: { get(key: Key): T | undefined; set(key: Key, value: NoInfer<T>): unknown },
  key: Key,
  compute: (key: Key) => NoInfer<T>,
): T {
  const known = map.get(key);
  if (known !== undefined) return known;
  const value = compute(key);
  map.set(key, value);
  return value;
}

/** As `Map.groupBy`, which it lacks too. */
export function groupBy<T, Key>(values: Iterable<T>, keyOf: (value: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const value of values) getOrInsert(groups, keyOf(value), () => []).push(value);
  return groups;
}

/** Sets `key` to `value`, and evicts the least recently set entry if `entries` then exceeds `maxSize`. */
export function setLruEntry<Key, Value>(entries: Map<Key, Value>, key: Key, value: Value, maxSize: number): void {
  entries.delete(key);
  entries.set(key, value);
  if (entries.size > maxSize) entries.delete(entries.keys().next().value!);
}

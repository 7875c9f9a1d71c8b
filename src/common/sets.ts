/** Adds `item` to `set`, and returns false if it was already there. */
export function addIfAbsent<T>(set: Set<T>, item: T): boolean {
  return set.size < set.add(item).size;
}

/** Past this many arguments, results are computed again, so that the memory does not grow with the input. */
const MAX_CACHE_SIZE = 4096;

/** Caches a pure function of a field name or label key, which the objects of an input repeat. */
export function memoizeByKey<T>(compute: (key: string) => T): (key: string) => T {
  const cache = new Map<string, { readonly result: T }>();
  return (key) => {
    const cached = cache.get(key);
    if (cached) return cached.result;
    const result = compute(key);
    if (cache.size < MAX_CACHE_SIZE) cache.set(key, { result });
    return result;
  };
}

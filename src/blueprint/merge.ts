// How blueprints build on each other: a later value replaces an earlier one, lists add up, and named entries merge by name.
import { InputErrors, Origin, Located } from './origin';
import { isObject, quote } from '../common/values';

type ItemOf<T, Key extends keyof T> = NonNullable<T[Key]> extends readonly (infer Item)[] ? Item : never;

/** The entries of one name, merged. */
export interface MergedEntry<T> {
  readonly value: T;
  /** From the first blueprint that has the name to the last. */
  readonly parts: readonly Located<T>[];
}

/** The last value of a key. */
export function getLastValue<T, Key extends keyof T & string>(layers: readonly Located<T>[], key: Key): Located<NonNullable<T[Key]>> | undefined {
  const layer = layers.filter(({ value }) => value[key] !== undefined).at(-1);
  return layer && { value: layer.value[key]!, origin: layer.origin.appendPath(key) };
}

/** The items of all lists of a key. */
export function concatLists<T, Key extends keyof T & string>(layers: readonly Located<T>[], key: Key): Located<ItemOf<T, Key>>[] {
  return layers.flatMap(({ value, origin }) => {
    return (value[key] as ItemOf<T, Key>[] ?? []).map((item, index) => ({ value: item, origin: origin.appendPath(key, index) }));
  });
}

/** The items of all lists of a key, with those of one name merged. */
export function mergeByName<T, Key extends keyof T & string>(layers: readonly Located<T>[], key: Key): MergedEntry<ItemOf<T, Key>>[] {
  const entries = new Map<string, Located<ItemOf<T, Key>>[]>();
  for (const entry of concatLists(layers, key)) {
    const { name } = entry.value as { name: string };
    const parts = entries.get(name) ?? [];
    if (parts.at(-1)?.origin.file === entry.origin.file) {
      throw new InputErrors([entry.origin.createError(`${key} has the name ${quote(name)} twice, first at ${parts.at(-1)!.origin}; merge the two, or rename one`)]);
    }
    entries.set(name, [...parts, entry]);
  }
  return [...entries.values()].map((parts) => ({ value: parts.map(({ value }) => value).reduce(mergeValues), parts }));
}

/** A map inside an entry, such as a relying party's settings, is merged key by key too. */
function mergeValues<T>(earlier: T, later: T): T {
  if (!isObject(earlier) || !isObject(later)) return later;
  return { ...earlier, ...Object.fromEntries(Object.entries(later).map(([key, value]) => [key, mergeValues(earlier[key], value)])) };
}

/** Where the value of a key in a merged entry comes from, or else where the entry starts. */
export function getOrigin<T>({ parts }: MergedEntry<T>, [key, ...rest]: readonly (string | number)[] = []): Origin {
  return getLastValue(parts, key as keyof T & string)?.origin.appendPath(...rest) ?? parts[0].origin;
}

import { isDeepStrictEqual } from 'node:util';
import { Located } from './origin';
import { applyDefaultNamespace, LoadedObject } from './plan';
import { JsonObject } from '../common/values';
import { getObjectKey } from '../kubernetes/object-index';
import { describeObject, getObjectName } from '../kubernetes/workload';

/**
 * The objects that a blueprint generates, without those that an earlier run has put among the loaded ones.
 *
 * @param createError makes the error for a loaded object that has only the name of a generated one
 */
export function omitLoadedObjects<T extends LoadedObject>(
  generated: readonly Located<JsonObject>[], loaded: readonly T[], namespace: string | undefined, createError: (object: T, message: string) => Error,
): Located<JsonObject>[] {
  if (generated.length === 0) return [];
  const getKey = (manifest: JsonObject): string => {
    return getObjectKey(manifest.kind, applyDefaultNamespace(manifest, namespace).metadata?.namespace, getObjectName(manifest));
  };
  const loadedByKey = new Map(loaded.map((object) => [getKey(object.original), object]));
  const generatedKeys = new Set<string>();
  return generated.filter(({ value, origin }) => {
    const key = getKey(value);
    if (generatedKeys.has(key)) throw origin.createError(`this generates ${describeObject(value)}, and so does another entry; rename one`);
    generatedKeys.add(key);
    const existing = loadedByKey.get(key);
    if (existing && !isDeepStrictEqual(existing.original, value)) {
      throw createError(existing, `${describeObject(value)} differs from the one that ${origin} generates; remove it from the resources, or rename one`);
    }
    return !existing;
  });
}

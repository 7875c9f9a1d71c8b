// A list index changes when items are inserted or reordered. An item's name does not.
import { FieldPath, JsonObject, readObject, readString } from './values';

/** What identifies a list item: a mount's path, a container's or volume's name, or that of the object in a projection source. */
export function getItemKey(item: unknown): string | undefined {
  const readKey = ({ mountPath, name, path }: JsonObject): string | undefined => readString(mountPath) ?? readString(name) ?? readString(path);
  return readKey(readObject(item)) ?? readKey(readObject(Object.values(readObject(item))[0]));
}

/** `fieldPath` with item keys instead of indexes, such as `spec.containers[app].env[TOKEN_FILE]`. */
export function formatStablePath(root: unknown, fieldPath: FieldPath): string {
  let value = root as JsonObject | undefined;
  return fieldPath.map((key, depth) => {
    value = value?.[key];
    return typeof key === 'number' ? `[${getItemKey(value) ?? ''}]` : `${depth > 0 ? '.' : ''}${key}`;
  }).join('');
}

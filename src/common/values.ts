// Manifests come from anywhere, so any field can hold any type. These readers turn a wrong type into an empty value.

/** A JSON object that has not been validated. */
export type JsonObject = Record<string, any>;

/** The keys and indexes that lead from an object's root to one of its fields. */
export type FieldPath = readonly (string | number)[];

const EMPTY_OBJECT: JsonObject = Object.freeze({});
const EMPTY_ARRAY: readonly JsonObject[] = Object.freeze([]);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function readObject(value: unknown): JsonObject {
  return isObject(value) ? value : EMPTY_OBJECT;
}

/** The maps of a list, each at its own index. */
export function readObjectArray(value: unknown): readonly JsonObject[] {
  if (!Array.isArray(value)) return EMPTY_ARRAY;
  return value.every(isObject) ? value : value.map(readObject);
}

/** Kubernetes reads an empty string as an absent one. */
export function readString(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function readInteger(value: unknown): number | undefined {
  return Number.isInteger(value) ? value as number : undefined;
}

/** The map without its undefined values, which a YAML writer would reject or print as null. */
export function omitUndefined<T extends object>(fields: T): T {
  const kept: JsonObject = {};
  for (const key in fields) {
    if (fields[key] !== undefined) kept[key] = fields[key];
  }
  return kept as T;
}

/** A user's value as it appears in a message: quoted, on one line. */
export function quote(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  return typeof value === 'object' ? JSON.stringify(value, (_, part) => typeof part === 'bigint' ? String(part) : part) : String(value);
}

export function formatOctal(mode: number): string {
  return `0${mode.toString(8).padStart(3, '0')}`;
}

export function formatFieldPath(path: FieldPath): string {
  return path.map((key, index) => typeof key === 'number' ? `[${key}]` : `${index > 0 ? '.' : ''}${key}`).join('');
}

/** The items by one of their fields. Of two with one value, the later wins. */
export function indexBy<T, Key extends keyof T>(items: readonly T[], key: Key): Map<T[Key], T> {
  const index = new Map<T[Key], T>();
  items.forEach((item) => index.set(item[key], item));
  return index;
}

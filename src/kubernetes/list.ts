import { isObject } from '../common/values';

/** Whether a value is a `List`, or a typed list such as `PodList`. */
export function isList(value: unknown): boolean {
  return isObject(value) && typeof value.kind === 'string' && value.kind.endsWith('List') && (Array.isArray(value.items) || value.items === null);
}

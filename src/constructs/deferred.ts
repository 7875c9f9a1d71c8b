// Props can hold values that are not known yet: cdk8s's Lazy, and the string tokens of the AWS CDK and CDKTF.
import { Lazy } from 'cdk8s';
import { isPlaceholder } from '../common/placeholder';
import { JsonObject } from '../common/values';

/** Replaces a lazy value that cannot be produced yet. It has the form of a token, so that validation skips it. */
export const LAZY_PLACEHOLDER = '${Token[Lazy]}';

function isLazy(value: unknown): boolean {
  return value instanceof Lazy || typeof (value as JsonObject)?.resolve === 'function';
}

function isPlain(value: unknown): value is JsonObject {
  return Array.isArray(value) || (value as JsonObject)?.constructor === Object;
}

function hasLeaf(value: unknown, predicate: (leaf: unknown) => boolean): boolean {
  if (!isPlain(value)) return predicate(value);
  for (const key in value) {
    if (hasLeaf(value[key], predicate)) return true;
  }
  return false;
}

function isDeferredLeaf(leaf: unknown): boolean {
  return typeof leaf === 'string' ? isPlaceholder(leaf) : isLazy(leaf);
}

export function isDeferred(value: unknown): boolean {
  return hasLeaf(value, isDeferredLeaf);
}

export function hasLazyValue(value: unknown): boolean {
  return hasLeaf(value, isLazy);
}

function evaluateLazy(lazy: JsonObject): unknown {
  return lazy instanceof Lazy ? lazy.produce() : lazy.resolve();
}

function mapLazyValues(value: any, replace: (lazy: JsonObject) => unknown): any {
  if (Array.isArray(value)) return value.map((item) => mapLazyValues(item, replace));
  if (isPlain(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLazyValues(item, replace)]));
  return isLazy(value) ? replace(value) : value;
}

export function replaceLazyValues<T>(value: T): T {
  return mapLazyValues(value, () => LAZY_PLACEHOLDER);
}

/** A deep copy that shares only the lazy values. */
export function cloneProps<T>(value: T): T {
  return mapLazyValues(value, (lazy) => lazy);
}

/**
 * A copy with the lazy values as they are now, and with tokens left for the tool that they belong to.
 *
 * A lazy value may depend on the value being computed, as a role's ARN depends on its trust policy.
 * So one that throws becomes a placeholder here, and reports its own error when it is rendered.
 */
export function resolveLazyValues<T>(value: T): T {
  return mapLazyValues(value, (lazy) => {
    try {
      return resolveLazyValues(evaluateLazy(lazy)) ?? LAZY_PLACEHOLDER;
    } catch {
      return LAZY_PLACEHOLDER;
    }
  });
}

/** A copy with the final lazy values, for use during a synthesis. One that throws fails it. */
export function produceLazyValues<T>(value: T): T {
  return mapLazyValues(value, (lazy) => produceLazyValues(evaluateLazy(lazy)));
}

/** A string that contains a placeholder becomes a lazy value itself. */
export function deferIfUnresolved(text: string, produce: () => string): string {
  return typeof text === 'string' && text.includes(LAZY_PLACEHOLDER) ? Lazy.any({ produce }) : text;
}

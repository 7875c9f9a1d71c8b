import picomatch from 'picomatch';
import { getObjectName } from './workload';
import { JsonObject, readObject, readString } from '../common/values';

/** Selects objects. Every key that is given must match. */
export interface Selector {
  readonly kind?: string;
  /** A name or a glob. */
  readonly name?: string;
  /** A name or a glob. An object with no namespace matches none. */
  readonly namespace?: string;
  /** The object's own labels, not those of its pods. */
  readonly labels?: Readonly<Record<string, string>>;
  /** An object that matches one of these is not selected. */
  readonly exclude?: readonly Selector[];
}

export function matchesSelector(selector: Selector, object: JsonObject): boolean {
  const metadata = readObject(object.metadata);
  return (selector.kind === undefined || selector.kind === object.kind)
    && (selector.name === undefined || matchesPattern(selector.name, getObjectName(object)))
    && (selector.namespace === undefined || matchesPattern(selector.namespace, readString(metadata.namespace)))
    && Object.entries(selector.labels ?? {}).every(([key, value]) => readObject(metadata.labels)[key] === value)
    && !selector.exclude?.some((excluded) => matchesSelector(excluded, object));
}

/** No workload or namespace has these characters in its name. */
export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

const globMatchers = new Map<string, picomatch.Matcher>();

function matchesPattern(pattern: string, name: string | undefined): boolean {
  if (pattern === name) return true;
  return name !== undefined && isGlob(pattern)
    && globMatchers.getOrInsertComputed(pattern, () => picomatch(pattern, { dot: true, nonegate: true, posix: true }))(name);
}

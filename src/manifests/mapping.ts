// Plain objects as YAML mappings. JavaScript moves keys such as "8080" to the front, so their written order is stored separately.

export type Mapping = Record<string, any>;

const writtenOrder = new WeakMap<Mapping, string[]>();

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Fills a new mapping, one key at a time. A later value replaces an earlier one. */
export class MappingBuilder {
  public readonly mapping: Mapping = {};
  private order?: string[];

  public set(key: string, value: unknown): void {
    const first = key.charCodeAt(0);
    if (first >= 48 && first <= 57 && !this.order) writtenOrder.set(this.mapping, this.order = Object.keys(this.mapping));
    this.order?.push(key);
    if (first === 95 && key === '__proto__') Object.defineProperty(this.mapping, key, { value, enumerable: true, writable: true, configurable: true });
    else this.mapping[key] = value;
  }
}

/** The keys in the order that they were written, then those added since. */
export function listOrderedKeys(mapping: Mapping): string[] {
  const keys = Object.keys(mapping);
  const order = keys.length > 1 && keys[0].charCodeAt(0) <= 57 ? writtenOrder.get(mapping) : undefined;
  return order ? [...new Set([...order.filter((key) => Object.hasOwn(mapping, key)), ...keys])] : keys;
}

export function getOwn(mapping: Mapping, key: string): unknown {
  return Object.hasOwn(mapping, key) ? mapping[key] : undefined;
}

/** Deep equality, in which a key whose value is undefined is absent. */
export function isEqualValue(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, index) => isEqualValue(item, b[index]));
  return isMapping(a) && isMapping(b)
    && Object.keys(a).every((key) => isEqualValue(a[key], getOwn(b, key)))
    && Object.keys(b).every((key) => b[key] === undefined || Object.hasOwn(a, key));
}

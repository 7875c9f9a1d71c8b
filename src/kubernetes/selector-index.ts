import { isGlob, Selector, matchesSelector } from './selector';
import { getObjectName } from './workload';
import { JsonObject, readObject } from '../common/values';

/** Finds the selectors that match an object without trying them all, so that thousands of each stay fast. */
export class SelectorIndex<T extends { readonly selector: Selector }> {
  /** Each item is indexed by the one of its conditions that the fewest selectors share. */
  private readonly byCondition = new Map<string, { item: T; order: number }[]>();

  constructor(items: readonly T[]) {
    const conditions = items.map(({ selector }) => {
      return listConditions({ ...selector, name: omitGlob(selector.name), namespace: omitGlob(selector.namespace) });
    });
    const counts = new Map<string, number>();
    for (const condition of conditions.flat()) counts.set(condition, (counts.get(condition) ?? 0) + 1);
    items.forEach((item, order) => {
      const [rarest = ANY] = conditions[order].sort((a, b) => counts.get(a)! - counts.get(b)!);
      this.byCondition.getOrInsert(rarest, []).push({ item, order });
    });
  }

  /** The matching items, in the order that they were given. */
  public findMatches(object: JsonObject): T[] {
    const { namespace, labels } = readObject(object.metadata);
    const matches: { item: T; order: number }[] = [];
    for (const condition of [ANY, ...listConditions({ kind: object.kind, name: getObjectName(object), namespace, labels })]) {
      for (const candidate of this.byCondition.get(condition) ?? []) {
        if (matchesSelector(candidate.item.selector, object)) matches.push(candidate);
      }
    }
    return matches.sort((a, b) => a.order - b.order).map(({ item }) => item);
  }
}

const ANY = '';

function omitGlob(pattern: string | undefined): string | undefined {
  return pattern === undefined || isGlob(pattern) ? undefined : pattern;
}

function listConditions({ kind, name, namespace, labels }: Selector): string[] {
  const conditions: string[] = [];
  const addCondition = (field: string, value: unknown): void => {
    if (typeof value === 'string') conditions.push(`${field}=${value}`);
  };
  addCondition('name', name);
  for (const key in readObject(labels)) addCondition(`labels.${key}`, labels![key]);
  addCondition('namespace', namespace);
  addCondition('kind', kind);
  return conditions;
}

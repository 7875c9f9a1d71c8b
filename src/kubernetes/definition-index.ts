import { dirname } from 'node:path';
import { ReferencedKind, ReferencedObject } from './referenced-objects';

interface Definition {
  readonly summary: ReferencedObject;
  /** The file or chart. */
  readonly group: string;
}

/** The directory of a file, or the parent of a chart. Objects in one directory are assumed to be deployed together. */
export function getGroupDirectory(group: string): string {
  return `${dirname(group)}/`;
}

/** The definitions of one object. Overlays can define it several times. */
export class Definitions {
  private readonly definitions: Definition[];
  /** The last definition in each group and in each directory, once a query has needed it. */
  private scopes?: Map<string, ReferencedObject>;

  constructor(first: Definition) {
    this.definitions = [first];
  }

  add(definition: Definition): void {
    this.definitions.push(definition);
    if (this.scopes) addToScopes(this.scopes, definition);
  }

  /** The definition that is nearest to `group`. */
  findNearest(group: string): ReferencedObject {
    return (this.definitions.length > 1 ? this.findNearby(group) : undefined) ?? this.definitions.at(-1)!.summary;
  }

  /** The definition in `group`, or else in its directory. */
  findNearby(group: string): ReferencedObject | undefined {
    this.scopes ??= this.definitions.reduce(addToScopes, new Map());
    return this.scopes.get(group) ?? this.scopes.get(getGroupDirectory(group));
  }

  list(): ReferencedObject[] {
    return this.definitions.map(({ summary }) => summary);
  }
}

/** The ServiceAccounts, Secrets and ConfigMaps of the input. One with no namespace is in `default`. */
export class DefinitionIndex {
  /** Whether the input gives the keys of any Secret or ConfigMap. */
  hasKeys = false;
  /** By kind, namespace and name. */
  private readonly tables: Record<ReferencedKind, Map<string, Map<string, Definitions>>> = {
    ServiceAccount: new Map(), Secret: new Map(), ConfigMap: new Map(),
  };

  add(kind: ReferencedKind, namespace: string | undefined, name: string, definition: Definition): void {
    const table = this.tables[kind].getOrInsertComputed(namespace ?? 'default', () => new Map());
    const existing = table.get(name);
    if (existing) existing.add(definition);
    else table.set(name, new Definitions(definition));
    this.hasKeys ||= definition.summary.keys !== undefined;
  }

  get(kind: ReferencedKind, namespace: string | undefined, name: string): Definitions | undefined {
    return this.tables[kind].get(namespace ?? 'default')?.get(name);
  }
}

function addToScopes(scopes: Map<string, ReferencedObject>, { summary, group }: Definition): Map<string, ReferencedObject> {
  return scopes.set(group, summary).set(getGroupDirectory(group), summary);
}

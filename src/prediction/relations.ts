import { JsonObject, quote, readString } from '../common/values';
import { getApiGroup } from '../kubernetes/api-group';
import { RBAC_GROUP } from '../kubernetes/checked-kinds';
import { IndexedObject, IndexedReference, listIndexedReferences, ObjectIndex } from '../kubernetes/object-index';
import { hasPodFormatAdapter } from '../kubernetes/pod-formats';
import { ReferencedKind } from '../kubernetes/referenced-objects';
import { getObjectName, getServiceAccountName, isBuiltInObject, Workload } from '../kubernetes/workload';

export interface IndexedWorkload<Ref> {
  readonly indexedObject: IndexedObject<Ref>;
  readonly workload: Workload;
}

function isPodOrBindingReference({ referrer, fieldPath }: IndexedReference): boolean {
  const isPodField = fieldPath.at(-1) === 'serviceAccountName' || fieldPath.at(-1) === 'serviceAccount';
  const hasPods = (isBuiltInObject(referrer) && referrer.kind !== 'ConfigMap') || hasPodFormatAdapter(referrer) || fieldPath.at(-3) === 'template';
  return getApiGroup(referrer) === RBAC_GROUP || (isPodField && hasPods && !fieldPath.includes('executor'));
}

/** A Kustomization selects the objects that it patches, and does not use them. */
function isOverlaySelector({ referrer, fieldPath }: IndexedReference): boolean {
  return ['Kustomization', 'Component'].includes(referrer.kind) && fieldPath.some((key) => /^(targets?|source)$/.test(String(key)));
}

/** Queries across the objects of a complete index. Each table is built on first use, so an input that needs none costs nothing. */
export class ObjectRelations<Ref = unknown> {
  private readonly results = new Map<string, unknown>();

  constructor(readonly objectIndex: ObjectIndex<Ref>) {}

  /** Computes the result for `cacheKey` once, so that a query which every pod repeats stays linear in the input. */
  memoize<T>(cacheKey: string, compute: () => T): T {
    return this.results.getOrInsertComputed(cacheKey, compute) as T;
  }

  /** The ServiceAccounts called `name`, in any namespace. */
  listServiceAccounts(name: string): readonly IndexedObject<Ref>[] {
    return this.memoize('serviceAccounts', () => {
      return Map.groupBy(this.objectIndex.indexedObjects.filter(({ header }) => header.kind === 'ServiceAccount'), ({ header }) => getObjectName(header));
    }).get(name) ?? [];
  }

  /** The workloads that run as the ServiceAccount `name` in `namespace`. An undefined `namespace` selects those that declare none. */
  listWorkloads(name: string, namespace: string | undefined): readonly IndexedWorkload<Ref>[] {
    return this.getWorkloadsByServiceAccount().get(name)?.get(namespace) ?? [];
  }

  /** Whether a workload runs as the ServiceAccount. An absent namespace, on either side, matches any. */
  isServiceAccountInUse(name: string, namespace: string | undefined): boolean {
    const byNamespace = this.getWorkloadsByServiceAccount().get(name);
    return byNamespace !== undefined && (namespace === undefined || byNamespace.has(namespace) || byNamespace.has(undefined));
  }

  /** The fields, in any object and namespace, that name a `kind` called `name`. */
  listReferences(kind: ReferencedKind, name: string): readonly IndexedReference[] {
    return this.memoize('references', () => {
      const { indexedObjects, references } = this.objectIndex;
      const remaining = indexedObjects.flatMap(({ header }) => listIndexedReferences(header));
      return Map.groupBy([...references, ...remaining], (reference) => `${reference.kind}/${reference.name}`);
    }).get(`${kind}/${name}`) ?? [];
  }

  /** An object that names the ServiceAccount other than as its pod's or in RBAC, as a SecretStore or a token Secret does. */
  findServiceAccountConsumer(name: string, namespace: string | undefined): JsonObject | undefined {
    const consumers = this.memoize(`consumers/${name}`, () => {
      const references = this.listReferences('ServiceAccount', name)
        .filter((reference) => !isPodOrBindingReference(reference) && !isOverlaySelector(reference));
      return new Map(references.map(({ referrer, namespace: target }) => [target ?? readString(referrer.metadata.namespace), referrer]));
    });
    return namespace === undefined ? consumers.values().next().value : consumers.get(namespace) ?? consumers.get(undefined);
  }

  /** Why objects may be applied to another namespace than the one that they declare. */
  getNamespaceOverlayReason(): string | undefined {
    return this.memoize('namespaceOverlay', () => {
      return this.objectIndex.overlays.some((text) => /^(namespace|targetNamespace):/.test(text)) ? 'a Kustomize overlay in the input sets the namespace' : undefined;
    });
  }

  /** Why `field`, a field name or a label key, may have another value once the overlays of the input are applied. */
  getOverlayReason(field: string): string | undefined {
    return this.memoize(`overlay/${field}`, () => {
      const patches = this.objectIndex.indexedObjects.flatMap(({ workloads }) => workloads).filter(({ isPatch }) => isPatch);
      const texts = [...this.objectIndex.overlays, ...patches.map(({ metadata, spec }) => quote([metadata.labels, metadata.annotations, spec]))];
      // A JSON patch escapes the slash of a key.
      const isMentioned = texts.some((text) => text.includes(field) || text.includes(field.replace('/', '~1')));
      return isMentioned ? `a Kustomize overlay in the input sets ${field}` : undefined;
    });
  }

  /** Why the ServiceAccount may have the annotation `key` although the definition nearest to the pod lacks it. */
  getAnnotationOverlayReason(name: string, namespace: string | undefined, key: string): string | undefined {
    const namespaces = this.memoize(`annotated/${key}/${name}`, () => {
      const annotated = this.listServiceAccounts(name).filter(({ header }) => header.metadata.annotations?.[key]);
      return new Set(annotated.map(({ header }) => readString(header.metadata.namespace)));
    });
    const isAnnotated = namespace === undefined ? namespaces.size > 0 : namespaces.has(namespace) || namespaces.has(undefined);
    return isAnnotated ? `another definition of the ServiceAccount ${quote(name)} has that annotation` : this.getOverlayReason(key);
  }

  private getWorkloadsByServiceAccount(): Map<string, Map<string | undefined, IndexedWorkload<Ref>[]>> {
    return this.memoize('workloads', () => {
      const table = new Map<string, Map<string | undefined, IndexedWorkload<Ref>[]>>();
      for (const indexedObject of this.objectIndex.indexedObjects) {
        for (const workload of indexedObject.workloads) {
          const byNamespace = table.getOrInsertComputed(getServiceAccountName(workload.spec), () => new Map());
          byNamespace.getOrInsert(workload.namespace, []).push({ indexedObject, workload });
        }
      }
      return table;
    });
  }
}

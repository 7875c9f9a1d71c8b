import { ObjectRelations } from './relations';
import { addIfAbsent } from '../common/sets';
import { JsonObject, formatFieldPath, readObjectArray, readObject, quote, readString } from '../common/values';
import { ObjectIndex, IndexedObject, getObjectKey } from '../kubernetes/object-index';
import { listContainers, describeObject, getObjectName } from '../kubernetes/workload';

/** One use of a Secret. */
export interface SecretUse {
  readonly object: string;
  /** Absent for a reference in any other field. */
  readonly container?: string;
  /** Such as `mounts it at /etc/token`. */
  readonly how: string;
}

/** A token Secret that never expires, and the objects that depend on it. */
export interface StaticToken<Ref> {
  readonly indexedObject: IndexedObject<Ref>;
  readonly serviceAccountName?: string;
  /** The date, where the cluster recorded it. */
  readonly lastUsed?: string;
  /** The date from which the cluster rejects it as unused. */
  readonly invalidSince?: string;
  /** Secrets of one name and namespace share this array. */
  readonly uses: SecretUse[];
}

export function findStaticTokens<Ref>(
  objectIndex: ObjectIndex<Ref>, relations: ObjectRelations<Ref> = new ObjectRelations(objectIndex),
): StaticToken<Ref>[] {
  const usesByKey = new Map<string, SecretUse[]>();
  const tokens = objectIndex.indexedObjects.filter(({ isStaticToken }) => isStaticToken).map((indexedObject): StaticToken<Ref> => {
    const { namespace, labels, annotations } = indexedObject.header.metadata;
    return {
      indexedObject,
      serviceAccountName: readString(annotations?.['kubernetes.io/service-account.name']),
      lastUsed: readString(labels?.['kubernetes.io/legacy-token-last-used']),
      invalidSince: readString(labels?.['kubernetes.io/legacy-token-invalid-since']),
      uses: usesByKey.getOrInsert(getObjectKey('Secret', namespace, getObjectName(indexedObject.header)), []),
    };
  });
  if (tokens.length === 0) return tokens;

  const reportedUsers = new Set<string>();
  const reportedUses = new Set<string>();
  for (const { header, workloads } of objectIndex.indexedObjects) {
    for (const { spec, namespace } of workloads) {
      forEachSecretUse(spec, (secretName, container, how) => {
        const [key, object] = [getObjectKey('Secret', namespace, readString(secretName) ?? ''), describeObject(header)];
        // The revisions of a live workload repeat a use.
        if (addIfAbsent(reportedUses, `${key} ${object} ${container} ${how}`)) usesByKey.get(key)?.push({ object, container, how });
        reportedUsers.add(`${key} ${object}`);
      });
    }
  }
  for (const name of new Set(tokens.map(({ indexedObject }) => getObjectName(indexedObject.header)))) {
    for (const { referrer, namespace, fieldPath } of relations.listReferences('Secret', name)) {
      const [key, object] = [getObjectKey('Secret', namespace ?? referrer.metadata.namespace, name), describeObject(referrer)];
      if (referrer.kind !== 'Secret' && !reportedUsers.has(`${key} ${object}`)) usesByKey.get(key)?.push({ object, how: `refers to it in ${formatFieldPath(fieldPath)}` });
      reportedUsers.add(`${key} ${object}`);
    }
  }
  return tokens;
}

function forEachSecretUse(spec: JsonObject, visit: (secretName: unknown, container: string, how: string) => void): void {
  const secretsByVolume = new Map(readObjectArray(spec.volumes).map((volume) => {
    return [volume.name, [volume.secret?.secretName, ...readObjectArray(volume.projected?.sources).map((source) => source.secret?.name)]];
  }));
  for (const { fields } of listContainers(spec)) {
    const container = readString(fields.name) ?? '';
    for (const { name, mountPath } of readObjectArray(fields.volumeMounts)) {
      secretsByVolume.get(name)?.forEach((secretName) => secretName && visit(secretName, container, `mounts it at ${quote(mountPath)}`));
    }
    for (const { name, valueFrom } of readObjectArray(fields.env)) {
      if (valueFrom?.secretKeyRef) visit(valueFrom.secretKeyRef.name, container, `reads it into ${quote(name)}`);
    }
    for (const { secretRef } of readObjectArray(fields.envFrom)) {
      if (secretRef) visit(readObject(secretRef).name, container, 'reads it into variables through envFrom');
    }
  }
}

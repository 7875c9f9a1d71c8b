import { FieldPath, quote, readObjectArray, readString } from '../../common/values';
import { getObjectKey } from '../../kubernetes/object-index';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { describeObject, isBuiltInObject } from '../../kubernetes/workload';
import { PredictedPod } from '../../prediction/pod';
import { ObjectRelations } from '../../prediction/relations';
import { PredictedVolume } from '../../prediction/volumes';
import { describeContainer, formatList } from '../messages';
import { Rule } from '../rule';

interface KeyRequirement {
  readonly kind: 'Secret' | 'ConfigMap';
  readonly name: unknown;
  readonly key: unknown;
  /** The subject of the finding's sentence. */
  readonly user: string;
  readonly fieldPath: FieldPath;
  /** A subPath that names no key does not stop the container. */
  readonly isSubPath?: boolean;
}

const MAX_LISTED_KEYS = 10;

/** The kinds whose controllers write to a Secret or ConfigMap that they name. */
const WRITER_KIND = /Secret|Certificate|Bundle|Kustomization|Component|Password|Role$/;

function* listKeyRequirements(pod: PredictedPod): Generator<KeyRequirement> {
  // The kubelet sets up only the volumes that a container mounts.
  const volumes = new Set<PredictedVolume>();
  for (const { mounts } of pod.containers) for (const { volume } of mounts) if (volume && !volume.addedBy) volumes.add(volume);
  for (const volume of volumes) {
    for (const { kind, fields, fieldPath } of volume.sources) {
      if ((kind !== 'secret' && kind !== 'configMap') || fields.optional === true) continue;
      for (const [index, { key }] of readObjectArray(fields.items).entries()) {
        yield { kind: toObjectKind(kind), name: fields.name ?? fields.secretName, key, user: `volume ${quote(volume.name)}`, fieldPath: [...fieldPath, 'items', index, 'key'] };
      }
    }
  }
  for (const container of pod.containers) {
    for (const [index, { name, valueFrom }] of readObjectArray(container.fields.env).entries()) {
      const field = valueFrom?.secretKeyRef ? 'secretKeyRef' : 'configMapKeyRef';
      const selector = valueFrom?.[field];
      if (!selector || selector.optional === true) continue;
      const fieldPath = [...container.fieldPath, 'env', index, 'valueFrom', field, 'key'];
      yield { kind: toObjectKind(field), name: selector.name, key: selector.key, user: `${quote(name)} in ${describeContainer(container)}`, fieldPath };
    }
    for (const { volume, subPath, fieldPath } of container.mounts) {
      if (!subPath || subPath.startsWith('..') || (volume?.type !== 'secret' && volume?.type !== 'configMap')) continue;
      const { name, secretName, items, optional } = volume.fields[volume.type];
      if (optional === true || readObjectArray(items).length > 0) continue;
      const user = `a subPath in ${describeContainer(container)}`;
      yield { kind: toObjectKind(volume.type), name: name ?? secretName, key: subPath, user, fieldPath: [...fieldPath, 'subPath'], isSubPath: true };
    }
  }
}

function toObjectKind(field: string): KeyRequirement['kind'] {
  return field.startsWith('secret') ? 'Secret' : 'ConfigMap';
}

function findWriter(kind: KeyRequirement['kind'], name: string, relations: ObjectRelations): string | undefined {
  return relations.memoize(`writer/${kind}/${name}`, () => {
    const writer = relations.listReferences(kind, name).find(({ referrer, fieldPath }) => {
      // A Role's resourceNames show that a program uses the API to reach the object.
      return WRITER_KIND.test(referrer.kind) && !isBuiltInObject(referrer) && fieldPath[0] !== 'metadata';
    })?.referrer ?? relations.objectIndex.generatorsByName.get(name);
    return writer && describeObject(writer);
  });
}

export const keyMissing: Rule = {
  id: 'key-missing',
  severity: 'error',
  summary: 'A pod requires a key that its Secret or ConfigMap lacks',
  pod(pod, report, { relations, group }) {
    // Only the whole input shows whether a controller adds keys.
    if (!relations?.objectIndex.definitions.hasKeys || pod.workload.isTerminated) return;
    const { namespace } = pod.workload;
    for (const requirement of listKeyRequirements(pod)) {
      const { kind, user, fieldPath, isSubPath } = requirement;
      const [name, key] = [readString(requirement.name), readString(requirement.key)];
      if (!name || !key || hasTemplateExpression(key)) continue;
      const { keys, isControllerManaged } = pod.volumeContext.lookup(kind, name) ?? {};
      if (!keys || keys.has(key) || isControllerManaged) continue;

      const definitions = relations.objectIndex.definitions.get(kind, namespace, name);
      const allKeys = relations.memoize(`keys/${getObjectKey(kind, namespace, name)}`, () => {
        return new Set(definitions?.list().flatMap((definition) => [...definition.keys ?? []]));
      });
      const writer = findWriter(kind, name, relations);
      const isUnrelated = namespace === undefined && allKeys.size > 0 && !definitions?.findNearby(group);
      let uncertaintyReason = writer && `${writer} may add the key`;
      if (allKeys.has(key)) uncertaintyReason = `another definition of that ${kind} has the key`;
      if (isUnrelated) uncertaintyReason = `that ${kind} is in another directory and has no namespace`;
      const sampleKeys = keys.values().take(MAX_LISTED_KEYS + 1).toArray();
      report({
        message: `${user} requires the key ${quote(key)}, which ${kind} ${quote(name)} lacks, so ${isSubPath ? 'the container gets an empty directory in place of the file' : 'the container cannot start'}`,
        fix: `add the key${isSubPath ? '' : ', set optional: true,'} or use ${sampleKeys.length > MAX_LISTED_KEYS ? 'an existing one' : `one of ${formatList(sampleKeys, MAX_LISTED_KEYS, quote)}`}`,
        fieldPath,
        severity: isSubPath ? 'warning' : undefined,
        uncertaintyReason,
      });
    }
  },
};

import { quote, readString } from '../../common/values';
import { getGroupDirectory } from '../../kubernetes/definition-index';
import { findCloudRoleKey } from '../../kubernetes/identity-keys';
import { IndexedObject } from '../../kubernetes/object-index';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { describeObject, getObjectName } from '../../kubernetes/workload';
import { IndexedWorkload, ObjectRelations } from '../../prediction/relations';
import { formatList } from '../messages';
import { Rule } from '../rule';

/** The complete workloads in `directory` that run as the `default` ServiceAccount of `namespace`. */
function listDefaultWorkloads<Ref>(namespace: string | undefined, directory: string, relations: ObjectRelations<Ref>): IndexedWorkload<Ref>[] {
  return relations.memoize(`defaultWorkloads/${namespace}`, () => {
    const complete = relations.listWorkloads('default', namespace).filter(({ workload }) => !workload.uncertaintyReason);
    return Map.groupBy(complete, ({ indexedObject }) => getGroupDirectory(indexedObject.group));
  }).get(directory) ?? [];
}

interface UnusedServiceAccount<Ref> {
  readonly indexedObject: IndexedObject<Ref>;
  readonly roleKey: string;
  /** Shared by the ServiceAccounts of one namespace and directory. */
  readonly workloads: readonly IndexedWorkload<Ref>[];
}

function findUnused<Ref>(indexedObject: IndexedObject<Ref>, relations: ObjectRelations<Ref>): UnusedServiceAccount<Ref> | undefined {
  const { header, group } = indexedObject;
  const roleKey = header.kind === 'ServiceAccount' ? findCloudRoleKey(header.metadata.annotations) : undefined;
  if (!roleKey) return undefined;
  const [name, namespace] = [getObjectName(header), readString(header.metadata.namespace)];
  if (name === 'default' || hasTemplateExpression(name) || relations.isServiceAccountInUse(name, namespace)) return undefined;
  // A chart often leaves the namespace out of some of its templates.
  const workloads = [namespace, undefined]
    .map((candidate) => listDefaultWorkloads(candidate, getGroupDirectory(group), relations))
    .find((candidates) => candidates.length > 0);
  if (!workloads || findCloudRoleKey(relations.objectIndex.lookup(namespace, group)('ServiceAccount', 'default')?.annotations)) return undefined;
  return relations.findServiceAccountConsumer(name, namespace) ? undefined : { indexedObject, roleKey, workloads };
}

function getUncertaintyReason({ header, group, inputKind }: IndexedObject<unknown>, { objectIndex }: ObjectRelations): string | undefined {
  const grant = objectIndex.rbac.findGrant(readString(header.metadata.namespace), getObjectName(header));
  if (grant) return `${grant.binding} refers to it, so a pod that is created at run time may use it`;
  if (objectIndex.releaseDirectories.has(getGroupDirectory(group))) return 'a release whose chart is not in the input may use it';
  return inputKind === 'cluster' ? 'a custom resource, or a pod that is not running now, may use it' : undefined;
}

export const serviceAccountUnused: Rule = {
  id: 'service-account-unused',
  severity: 'warning',
  summary: 'Nothing uses a ServiceAccount that has a cloud role, and a workload beside it runs as default',
  objects(relations, report) {
    const unused = relations.objectIndex.indexedObjects.flatMap((indexedObject) => findUnused(indexedObject, relations) ?? []);
    for (const [workloads, siblings] of Map.groupBy(unused, (item) => item.workloads)) {
      const workloadsByName = Map.groupBy(workloads, ({ indexedObject }) => getObjectName(indexedObject.header));
      for (const { indexedObject, roleKey } of siblings) {
        const name = getObjectName(indexedObject.header);
        const namesakes = workloadsByName.get(name) ?? workloadsByName.get(name.replace(/-(sa|service-?account)$/, ''));
        const candidates = namesakes ?? workloads;
        const names = formatList(candidates, 3, (workload) => describeObject(workload.indexedObject.header));
        // A CI system's namespace has a ServiceAccount for each kind of job.
        const isPool = !namesakes && siblings.length > 1;
        report(indexedObject, {
          message: `this ServiceAccount has ${roleKey} but no workload uses it, while ${names} ${candidates.length > 1 ? 'run' : 'runs'} as "default"`,
          fix: `set serviceAccountName: ${quote(name)} in the pod spec that needs the role`,
          fieldPath: ['metadata', 'name'],
          uncertaintyReason: getUncertaintyReason(indexedObject, relations)
            ?? (isPool ? 'it is one of several, which may be meant for pods that are created at run time' : undefined),
        });
      }
    }
  },
};

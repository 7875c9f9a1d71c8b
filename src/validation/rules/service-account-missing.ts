import { resolve } from 'node:path';
import { quote, readString } from '../../common/values';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { ObjectRelations } from '../../prediction/relations';
import { formatList } from '../messages';
import { Rule } from '../rule';

interface Candidates {
  readonly namespaces: readonly string[];
  readonly uncertaintyReason?: string;
}

/** The namespaces that have a ServiceAccount called `name`; none if one can be applied to any namespace. */
function findCandidates(name: string, relations: ObjectRelations): Candidates {
  const declared = [...new Set(relations.listServiceAccounts(name).map(({ header }) => readString(header.metadata.namespace)))];
  const namespaces = declared.filter((namespace): namespace is string => namespace !== undefined && !hasTemplateExpression(namespace));
  if (namespaces.length < declared.length) return { namespaces: [] };
  const unused = namespaces.filter((namespace) => relations.listWorkloads(name, namespace).length === 0);
  return unused.length > 0 ? { namespaces: unused } : { namespaces, uncertaintyReason: 'that one has its own workload, so another may be created elsewhere' };
}

/** Whether a ServiceAccount called `name` is in the directory of `group`, or in its parent, a child or a sibling. */
function isDefinedNearby(name: string, group: string, relations: ObjectRelations): boolean {
  const listDirectories = (path: string): string[] => [resolve(path, '..'), resolve(path, '../..')];
  const directories = relations.memoize(`directories/${name}`, () => {
    return new Set(relations.listServiceAccounts(name).flatMap((serviceAccount) => listDirectories(serviceAccount.group)));
  });
  return listDirectories(group).some((directory) => directories.has(directory));
}

export const serviceAccountMissing: Rule = {
  id: 'service-account-missing',
  severity: 'warning',
  summary: "A pod's ServiceAccount is in the input only in another namespace",
  pod({ workload: { namespace, live }, serviceAccount, serviceAccountName, fieldPath }, report, { relations, group }) {
    if (serviceAccount || live || !relations || hasTemplateExpression(namespace)) return;
    const { namespaces, uncertaintyReason } = relations.memoize(`candidates/${serviceAccountName}`, () => findCandidates(serviceAccountName, relations));
    if (namespaces.length === 0) return;
    report({
      message: `the ServiceAccount ${quote(serviceAccountName)} is in namespace ${formatList(namespaces, 3, quote)} but not in ${quote(namespace ?? 'default')}, so admission rejects the pod`,
      fix: 'put the workload and the ServiceAccount in one namespace',
      fieldPath: [...fieldPath, 'serviceAccountName'],
      uncertaintyReason: namespace === undefined
        ? 'the workload declares no namespace, so the tool that applies it chooses one'
        : uncertaintyReason ?? relations.getNamespaceOverlayReason()
          ?? (isDefinedNearby(serviceAccountName, group, relations) ? undefined : 'that one is in a distant directory, so it may belong to another application'),
    });
  },
};

// The rotator's permissions. Every rule names its objects.
import { listOtherNamespaces, RotatorConfig } from './config';
import { CREDENTIAL_LABEL, EVENT_REASONS, getEventName, getMarkerName, getRotatorName, getStateSecretName, getStatusName } from './names';
import { getKindGroup, getResourceName, ObjectKind, ObjectRef } from './object-ref';
import { listOutputs } from './outputs';
import { ClusterRole, ClusterRoleBinding, PolicyRule, Role, RoleBinding } from '../../imports/k8s';
import { omitUndefined } from '../common/values';

const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** With `resourceNames`, `create` allows a server-side apply of those names, and no ordinary create. */
const OWNER_VERBS = ['get', 'create', 'patch'];

export type RbacObject = Role | RoleBinding | ClusterRole | ClusterRoleBinding;

const toRefs = (kind: ObjectKind, names: readonly string[]): ObjectRef[] => names.map((name) => ({ kind, name }));

/** One rule for each kind. No `refs` give no rule, as an empty `resourceNames` would match every name. */
function createRules(refs: readonly ObjectRef[], verbs: readonly string[]): PolicyRule[] {
  return [...Map.groupBy(refs, ({ kind }) => kind)].map(([kind, group]) => {
    return { apiGroups: [getKindGroup(kind)], resources: [getResourceName(kind)], resourceNames: group.map(({ name }) => name), verbs: [...verbs] };
  });
}

/** The roles and bindings in the credential's `namespace`, in each other namespace, and at cluster scope. */
export function createRbacObjects(config: RotatorConfig, namespace: string | undefined, setupJobName: string): RbacObject[] {
  const { name: credential, importFrom, caBundleTargets = [] } = config;
  const rotatorName = getRotatorName(credential);
  const createGrant = (kind: 'Role' | 'ClusterRole', name: string, roleNamespace: string | undefined, rules: PolicyRule[]): RbacObject[] => {
    const createHeader = (objectKind: string): RbacObject => {
      return { apiVersion: `${RBAC_GROUP}/v1`, kind: objectKind, metadata: omitUndefined({ name, namespace: roleNamespace, labels: { [CREDENTIAL_LABEL]: credential } }) };
    };
    // A subject without a namespace is in the binding's.
    const subjects = [omitUndefined({ kind: 'ServiceAccount', name: rotatorName, namespace })];
    return rules.length === 0 ? [] : [{ ...createHeader(kind), rules }, { ...createHeader(`${kind}Binding`), roleRef: { apiGroup: RBAC_GROUP, kind, name }, subjects }];
  };
  const secrets = Map.groupBy([...toRefs('Secret', [getStateSecretName(credential)]), ...listOutputs(config)], (ref) => ref.namespace);
  const rollouts = Map.groupBy(config.rollouts, (ref) => ref.namespace);
  const createDeliveryRules = (target?: string): PolicyRule[] => {
    return [...createRules(secrets.get(target) ?? [], OWNER_VERBS), ...createRules(rollouts.get(target) ?? [], ['get', 'patch'])];
  };

  const otherNamespaces = listOtherNamespaces(config);
  // Credentials in two namespaces can have the same name.
  const qualifiedName = `${rotatorName}.${namespace}`;
  return [
    ...createGrant('Role', rotatorName, namespace, [
      ...createDeliveryRules(),
      ...createRules(toRefs('Secret', importFrom === undefined ? [] : [importFrom]), ['get']),
      ...createRules(toRefs('ConfigMap', [getStatusName(credential)]), OWNER_VERBS),
      ...createRules(toRefs('ConfigMap', [getMarkerName(credential)]), ['get']),
      ...createRules(toRefs('Event', EVENT_REASONS.map((reason) => getEventName(credential, reason))), ['create', 'patch']),
      ...createRules(toRefs('Job', [setupJobName]), ['get', 'delete']),
    ]),
    // With a file for each resource, cdk8s names the file by kind and name alone, so each namespace's Role has its own name.
    ...otherNamespaces.flatMap((other) => createGrant('Role', `${qualifiedName}.${other}`, other, createDeliveryRules(other))),
    // A request in a namespace that does not exist gets a 403, so only the Namespace shows that it is missing.
    ...createGrant('ClusterRole', qualifiedName, undefined, [
      ...createRules(toRefs('Namespace', otherNamespaces), ['get']),
      ...createRules(caBundleTargets, ['get', 'patch']),
    ]),
  ];
}

import { getApiGroup } from './api-group';
import { JsonObject, readString } from '../common/values';

export interface ResourceKind {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** The plural name in the API. */
  readonly resource: string;
}

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

const KINDS_BY_GROUP = {
  '': ['Pod', 'PodTemplate', 'ReplicationController', 'ServiceAccount', 'Secret', 'ConfigMap'],
  'apps': ['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet'],
  'batch': ['Job', 'CronJob'],
  [RBAC_GROUP]: ['Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding'],
};

/** The built-in kinds that the rules read. `POD_FORMAT_KINDS` lists the custom ones. */
export const CHECKED_KINDS: readonly ResourceKind[] = Object.entries(KINDS_BY_GROUP).flatMap(([group, kinds]) => {
  return kinds.map((kind) => ({ group, kind, resource: `${kind.toLowerCase()}s` }));
});

const KIND_NAMES = new Set(CHECKED_KINDS.map(({ kind }) => kind));
const KIND_BY_RESOURCE = new Map(CHECKED_KINDS.map((entry) => [entry.resource, entry]));

/** The built-in kind from which the `kind` of `object` differs only in case. */
export function findMisspelledKind(object: JsonObject): string | undefined {
  if (KIND_NAMES.has(object.kind)) return undefined;
  const entry = KIND_BY_RESOURCE.get(`${readString(object.kind)?.toLowerCase()}s`);
  return entry?.group === getApiGroup(object) ? entry.kind : undefined;
}

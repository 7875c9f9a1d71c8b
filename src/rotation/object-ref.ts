// The kinds that the rotator accesses. Its RBAC rules and its request paths both come from this table.

const API_VERSIONS = {
  ConfigMap: 'v1',
  Event: 'v1',
  Namespace: 'v1',
  Secret: 'v1',
  DaemonSet: 'apps/v1',
  Deployment: 'apps/v1',
  StatefulSet: 'apps/v1',
  Job: 'batch/v1',
  ValidatingWebhookConfiguration: 'admissionregistration.k8s.io/v1',
  MutatingWebhookConfiguration: 'admissionregistration.k8s.io/v1',
  APIService: 'apiregistration.k8s.io/v1',
  CustomResourceDefinition: 'apiextensions.k8s.io/v1',
} as const;

export type ObjectKind = keyof typeof API_VERSIONS;

export const CA_BUNDLE_KINDS = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration', 'APIService', 'CustomResourceDefinition'] as const;

export interface ObjectRef<Kind extends ObjectKind = ObjectKind> {
  readonly kind: Kind;
  readonly name: string;
  /** Absent for the credential's own namespace, and for a cluster-scoped kind. */
  readonly namespace?: string;
}

export const getApiVersion = (kind: ObjectKind): string => API_VERSIONS[kind];

export const getKindGroup = (kind: ObjectKind): string => API_VERSIONS[kind].replace(/\/?v1$/, '');

export const getResourceName = (kind: ObjectKind): string => `${kind.toLowerCase()}s`;

export const isClusterScoped = (kind: ObjectKind): boolean => [...CA_BUNDLE_KINDS, 'Namespace'].includes(kind);

/** Such as `Secret "client"` or `Secret "west/client"`. It is unique among a credential's objects. */
export function describeRef({ kind, name, namespace }: ObjectRef): string {
  return `${kind} "${namespace === undefined ? '' : `${namespace}/`}${name}"`;
}

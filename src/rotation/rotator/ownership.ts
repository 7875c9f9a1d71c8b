// What an object's metadata says about the tool that manages it.
import { FIELD_MANAGER } from './api';
import { ObjectMeta } from '../../../imports/k8s';
import { CREDENTIAL_LABEL, CREDENTIAL_NAMESPACE_LABEL, REQUEST_ANNOTATION } from '../names';

/**
 * The metadata by which deployment tools select the objects to prune or delete.
 *
 * Annotations that prevent pruning, such as `helm.sh/resource-policy`, are not listed: Helm and Flux also keep their own
 * inventory, and an upgrade that failed and is retried still compares against it.
 */
const APPLIER_ANNOTATIONS = [
  'kubectl.kubernetes.io/last-applied-configuration',
  'meta.helm.sh/release-name',
  'meta.helm.sh/release-namespace',
  'argocd.argoproj.io/tracking-id',
  'argocd.argoproj.io/installation-id',
  'config.k8s.io/owning-inventory',
];
const APPLIER_LABELS = [
  'app.kubernetes.io/managed-by',
  'app.kubernetes.io/instance',
  'applyset.kubernetes.io/part-of',
  'argocd.argoproj.io/instance',
  'kustomize.toolkit.fluxcd.io/name',
  'kustomize.toolkit.fluxcd.io/namespace',
  'helm.toolkit.fluxcd.io/name',
  'helm.toolkit.fluxcd.io/namespace',
];

const IMPERATIVE_MANAGERS = ['kubectl-annotate', 'kubectl-patch', 'kubectl-edit', FIELD_MANAGER];

export function createOwnerLabels(credential: string, namespace: string): Record<string, string> {
  return { [CREDENTIAL_LABEL]: credential, [CREDENTIAL_NAMESPACE_LABEL]: namespace };
}

/** The credential that the labels name, as `NAMESPACE/NAME`. */
export function getOwner({ labels }: ObjectMeta): string | undefined {
  return labels?.[CREDENTIAL_NAMESPACE_LABEL] && `${labels[CREDENTIAL_NAMESPACE_LABEL]}/${labels[CREDENTIAL_LABEL]}`;
}

/** The merge patch of `metadata` that removes every deployment tool's claim and sets `ownerLabels`, if that changes anything. */
export function createAdoptionPatch({ labels = {}, annotations = {} }: ObjectMeta, ownerLabels: Record<string, string>): object | undefined {
  const labelChanges = [
    ...APPLIER_LABELS.filter((key) => key in labels).map((key) => [key, null]),
    ...Object.entries(ownerLabels).filter(([key, value]) => labels[key] !== value),
  ];
  const annotationChanges = APPLIER_ANNOTATIONS.filter((key) => key in annotations).map((key) => [key, null]);
  if (labelChanges.length + annotationChanges.length === 0) return undefined;
  return { labels: Object.fromEntries(labelChanges), annotations: Object.fromEntries(annotationChanges) };
}

function listManagers({ managedFields = [] }: ObjectMeta, fieldName: string): string[] {
  return managedFields.filter(({ fieldsV1 }) => JSON.stringify(fieldsV1 ?? {}).includes(`"f:${fieldName}"`)).map(({ manager }) => manager ?? '');
}

/** Whether the request annotation was set by applying a manifest, and not by a command that runs once. */
export function isRequestDeclared(metadata: ObjectMeta): boolean {
  const managers = listManagers(metadata, REQUEST_ANNOTATION);
  return managers.length > 0 && !managers.some((manager) => IMPERATIVE_MANAGERS.includes(manager));
}

export function isAppliedByKubectl(metadata: ObjectMeta): boolean {
  return listManagers(metadata, 'spec').some((manager) => manager.startsWith('kubectl'));
}

// Keeps each dedicated ServiceAccount in step with its workload, whatever the app has done to that workload.
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { findPlusWorkload, getOwner } from './private-members';
import { Registry } from './registry';
import { throwValidationError } from '../../common/errors';
import { JsonObject, omitUndefined, quote, readObject } from '../../common/values';
import { getObjectKey } from '../../kubernetes/object-index';
import { findTemplatePaths, getWorkload } from '../../kubernetes/workload';
import { isInScope, isInTree, isServiceAccount, listApiObjects } from '../api-objects';
import { withConstructPath } from '../errors';
import { getClusterSettings } from '../settings';

const HELM_HOOK = 'helm.sh/hook';
const HELM_HOOK_WEIGHT = 'helm.sh/hook-weight';

/** The annotations that decide when a deployment tool creates an object. */
const ORDERING_ANNOTATIONS = [HELM_HOOK, 'helm.sh/hook-delete-policy', 'argocd.argoproj.io/hook', 'argocd.argoproj.io/sync-wave'];

/** The workloads in the app that run as a dedicated ServiceAccount: its own, and those that were given it as a prop. */
export function listUsers(serviceAccount: ApiObject, workload: ApiObject): ApiObject[] {
  return listApiObjects(serviceAccount.node.root).filter(
    (object) => object === workload || findPlusWorkload(object)?.serviceAccount === serviceAccount,
  );
}

/** Removes the ServiceAccounts of removed workloads, and gives the others their workloads' position in the dependency order. */
export function updateConstructTree({ workloadsByServiceAccount }: Registry, constructs: readonly IConstruct[]): void {
  const dependencyTargets = new Set(constructs.flatMap(({ node }) => node.dependencies));
  for (const [serviceAccount, workload] of workloadsByServiceAccount) {
    if (!isInTree(serviceAccount)) continue;
    if (!isInTree(workload)) {
      if (listUsers(serviceAccount, workload).length === 0) serviceAccount.node.scope!.node.tryRemoveChild(serviceAccount.node.id);
    } else if (dependencyTargets.size > 0) {
      const owner = getOwner(workload);
      const dependencies = [...owner.node.dependencies, ...workload.node.dependencies];
      serviceAccount.addDependency(...dependencies.filter((dependency) => !isInScope(dependency, owner) && !dependsOn(dependency, serviceAccount)));
      if (dependencyTargets.has(owner) || dependencyTargets.has(workload)) workload.addDependency(serviceAccount);
    }
  }
}

function dependsOn(source: IConstruct, target: IConstruct): boolean {
  const reachable = new Set(source.node.findAll());
  for (const { node } of reachable) {
    for (const construct of node.dependencies.flatMap((dependency) => dependency.node.findAll())) reachable.add(construct);
  }
  return reachable.has(target);
}

/** Gives the rendered ServiceAccount the namespace and the hook annotations of its rendered workload. */
export function followWorkload(serviceAccount: JsonObject, { metadata }: JsonObject): void {
  if (serviceAccount.metadata.namespace !== metadata?.namespace) {
    serviceAccount.metadata = omitUndefined({ ...serviceAccount.metadata, namespace: metadata?.namespace });
  }
  const annotations = readObject(metadata?.annotations);
  const copied = ORDERING_ANNOTATIONS.filter((key) => key in annotations).map((key) => [key, annotations[key]]);
  // Helm runs hooks of one weight in order of name.
  if (HELM_HOOK in annotations) copied.push([HELM_HOOK_WEIGHT, String((Number(annotations[HELM_HOOK_WEIGHT]) || 0) - 1)]);
  if (copied.length > 0) serviceAccount.metadata.annotations = { ...Object.fromEntries(copied), ...serviceAccount.metadata.annotations };
}

/** Names the ServiceAccount in each pod template of a rendered workload that names none. */
export function setDedicatedServiceAccount(workload: JsonObject, name: string): void {
  for (const path of findTemplatePaths(workload)) {
    const { spec } = getWorkload(workload, path);
    if (!spec.serviceAccountName && !spec.serviceAccount) spec.serviceAccountName = name;
  }
}

/** Throws if a dedicated ServiceAccount has the name of another in its namespace and cluster. Charts with different issuers are different clusters. */
export function assertUniqueServiceAccounts({ workloadsByServiceAccount }: Registry, manifests: ReadonlyMap<ApiObject, JsonObject>): void {
  const firstByKey = new Map<string, ApiObject>();
  for (const [object, { metadata }] of manifests) {
    if (!isServiceAccount(object)) continue;
    const first = firstByKey.getOrInsert(`${getClusterSettings(object).issuer} ${getObjectKey(object.kind, metadata?.namespace, metadata?.name)}`, object);
    const [dedicated, other] = workloadsByServiceAccount.has(object) ? [object, first] : [first, object];
    const workload = workloadsByServiceAccount.get(dedicated);
    if (first === object || !workload) continue;
    const otherWorkload = workloadsByServiceAccount.get(other);
    const otherPath = getOwner(otherWorkload ?? other).node.path;
    const clusterFix = dedicated.chart === other.chart ? '' : '; if the charts are for different clusters, set the issuer of each with ClusterProfile.set';
    withConstructPath(getOwner(workload), () => throwValidationError(
      otherWorkload
        ? `this workload and ${otherPath} are both named ${quote(metadata.name)}, so they would share one ServiceAccount and its identities`
        : `this workload gets a ServiceAccount named ${quote(metadata.name)}, which ${otherPath} also defines`,
      `rename one, or give the workload a serviceAccount${clusterFix}`,
    ));
  }
}

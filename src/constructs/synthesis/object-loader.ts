// Chooses and renders the objects of one synthesis. Each is rendered at most once.
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { followWorkload, setDedicatedServiceAccount } from './dedicated-service-accounts';
import { getOwner, listPatches, toPatchOperation } from './private-members';
import { Registry } from './registry';
import { renderOriginal } from './to-json';
import { throwValidationError } from '../../common/errors';
import { JsonObject, readObjectArray } from '../../common/values';
import { findWorkloads, getServiceAccountName, listDeclaredContainers, Workload } from '../../kubernetes/workload';
import { isApiObject, isInScope, isInTree, isServiceAccount, listApiObjects } from '../api-objects';
import { resolveLazyValues } from '../deferred';
import { withConstructPath } from '../errors';

const REFERENCED_KINDS = ['ServiceAccount', 'Secret', 'ConfigMap'];

export class ObjectLoader {
  public readonly manifests = new Map<ApiObject, JsonObject>();

  /** @param scope the app, the chart or the single object that is being synthesized */
  constructor(private readonly registry: Registry, private readonly scope: IConstruct) {}

  /** Renders the objects that may be edited or checked, and those that they refer to. */
  public load(blueprintCharts: ReadonlySet<IConstruct>, loadsAll: boolean): void {
    const { registry, scope } = this;
    // Any object may run as a ServiceAccount that has an identity of its own.
    loadsAll ||= !isApiObject(scope) && registry.workloads.keys().some(isServiceAccount);
    // Of single objects, only a ServiceAccount is edited because of others.
    if (isApiObject(scope) && !isServiceAccount(scope)) {
      this.render(scope);
    } else {
      for (const object of listApiObjects(scope.node.root)) {
        const isRequested = registry.workloads.has(object) || registry.manifestChecks.has(object) || registry.caBundleTargets.has(object)
          || isServiceAccount(object);
        const isNeeded = loadsAll
          || (isRequested && isInScope(object, scope))
          || (blueprintCharts.size > 0 && object.node.scopes.some((ancestor) => blueprintCharts.has(ancestor)))
          || registry.workloads.get(object)?.attachments.some(({ identity }) => identity.annotatesServiceAccounts || identity.projectsTrust);
        if (isNeeded) this.render(object);
      }
    }
    if (!loadsAll) this.loadReferencedObjects();
  }

  private render(object: ApiObject): JsonObject {
    let manifest = this.manifests.get(object);
    if (manifest) return manifest;
    const requests = this.registry.workloads.get(object);
    manifest = requests ? renderWorkload(object) : renderOriginal(object);
    this.manifests.set(object, manifest);

    const workload = this.registry.workloadsByServiceAccount.get(object);
    if (workload && isInTree(workload)) followWorkload(manifest, this.render(workload));
    if (requests?.dedicatedServiceAccount) setDedicatedServiceAccount(manifest, this.render(requests.dedicatedServiceAccount).metadata.name);
    for (const { identity } of requests?.attachments ?? []) identity.projectedObjects.forEach((projected) => this.render(projected));
    return manifest;
  }

  /** Renders the objects that a loaded workload refers to, and the ServiceAccounts with the name of a loaded one. */
  private loadReferencedObjects(): void {
    const keys = new Set([...this.manifests].flatMap(([object, manifest]) => {
      return isServiceAccount(object) ? `ServiceAccount/${manifest.metadata.name}` : findWorkloads(manifest).flatMap(listReferences);
    }));
    // One object is rendered without a walk of the app if it already has all that it refers to.
    if (isApiObject(this.scope)) for (const { kind, metadata } of this.manifests.values()) keys.delete(`${kind}/${metadata?.name}`);
    for (const object of keys.size > 0 ? listApiObjects(this.scope.node.root) : []) {
      if (REFERENCED_KINDS.includes(object.kind) && keys.has(`${object.kind}/${resolveLazyValues(object.name)}`)) this.render(object);
    }
  }
}

/** The ServiceAccount, and the objects that may set a variable which overrides an identity, as `Kind/name`. */
function listReferences({ spec }: Workload): string[] {
  const sources = listDeclaredContainers(spec).flatMap(({ envFrom }) => readObjectArray(envFrom));
  return [
    `ServiceAccount/${getServiceAccountName(spec)}`,
    ...sources.map(({ configMapRef, secretRef }) => configMapRef ? `ConfigMap/${configMapRef.name}` : `Secret/${secretRef?.name}`),
  ];
}

/** A patch cannot reach an identity's mount, which is added after it. One that tries to add a subPath there gets the real cause. */
function renderWorkload(object: ApiObject): JsonObject {
  try {
    return renderOriginal(object);
  } catch (error) {
    const patch = listPatches(object).map(toPatchOperation).find(({ path }) => /\/volumeMounts\/\d+\/subPath(Expr)?$/.test(path));
    if (!patch) throw error;
    return withConstructPath(getOwner(object), () => throwValidationError(
      `the JSON patch of ${patch.path} adds a subPath to a mount that patches cannot reach; if it is an identity's, the container would never see a renewed token (${(error as Error).message})`,
      'remove the patch and mount the whole volume at a directory of its own',
    ));
  }
}

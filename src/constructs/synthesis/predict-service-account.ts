// A trust document may be requested before its workload can be rendered, for example by a lazy value in that workload.
// So the ServiceAccount is read from props and patches here, and ServiceAccountBindings verifies that at synthesis.
import { ApiObject, JsonPatch } from 'cdk8s';
import { setDedicatedServiceAccount } from './dedicated-service-accounts';
import { findPlusWorkload, getProps, listPatches, toPatchOperation } from './private-members';
import { findRegistry } from './registry';
import { throwValidationError } from '../../common/errors';
import { isWithin } from '../../common/paths';
import { JsonObject } from '../../common/values';
import { findTemplatePaths, getWorkload } from '../../kubernetes/workload';
import { resolveLazyValues } from '../deferred';

const NAMESPACE_POINTER = '/metadata/namespace';

/**
 * A partial manifest in which the namespace and the ServiceAccount of each pod template are as they will be rendered.
 *
 * @throws ValidationError
 */
export function predictServiceAccounts(workload: ApiObject): JsonObject {
  const outline = createOutline(workload);
  const specPointers = findTemplatePaths(outline).map((path) => `/${[...path, 'spec'].join('/')}`);
  const pointers = [NAMESPACE_POINTER, ...specPointers.flatMap((spec) => [`${spec}/serviceAccountName`, `${spec}/serviceAccount`])];
  const patched = applyPatches(outline, workload, pointers);
  const dedicated = findRegistry(workload)?.workloads.get(workload)?.dedicatedServiceAccount;
  if (dedicated) setDedicatedServiceAccount(patched, resolveLazyValues(dedicated.name));
  return patched;
}

/** The workload's namespace after its JSON patches. It may be a lazy value. */
export function predictNamespace(workload: ApiObject): string | undefined {
  return applyPatches({ metadata: { namespace: workload.metadata.namespace } }, workload, [NAMESPACE_POINTER]).metadata?.namespace;
}

/** The object's name after its JSON patches. It may be a lazy value. */
export function predictName(object: ApiObject): string {
  return applyPatches({ metadata: { name: object.name } }, object, ['/metadata/name']).metadata?.name;
}

/** Whether the workload's props name a ServiceAccount. */
export function namesServiceAccount(workload: ApiObject): boolean {
  const plusWorkload = findPlusWorkload(workload);
  if (plusWorkload) return plusWorkload.serviceAccount !== undefined;
  const outline = createOutline(workload);
  const templates = findTemplatePaths(outline).map((path) => getWorkload(outline, path));
  return templates.length > 0 && templates.every(({ spec }) => spec.serviceAccountName || spec.serviceAccount);
}

/** The part of the manifest that decides the ServiceAccounts. */
function createOutline(workload: ApiObject): JsonObject {
  const { apiVersion, kind, metadata: { namespace } } = workload;
  const plusWorkload = findPlusWorkload(workload);
  const pod = { serviceAccountName: plusWorkload?.serviceAccount?.name };
  // The spec of a cdk8s-plus workload is one lazy value. The outline has the name at every path where a kind keeps its pod spec.
  const content = plusWorkload ? {
    spec: { ...pod, template: { spec: pod }, jobTemplate: { spec: { template: { spec: pod } } } },
  } : getProps(workload);
  const outline = resolveLazyValues({ ...content, apiVersion, kind, metadata: { namespace } });
  if (findTemplatePaths(outline).length > 0) return outline;
  // In Python and Go, a patch is the only way to give a raw ApiObject its spec.
  return JsonPatch.apply(outline, ...listPatches(workload).filter((patch) => isWithin(toPatchOperation(patch).path, '/spec')));
}

/** Applies the patches that can change a field at one of `pointers`. */
function applyPatches(outline: JsonObject, workload: ApiObject, pointers: readonly string[]): JsonObject {
  const isRelevant = (path: string): boolean => pointers.some((pointer) => isWithin(pointer, path));
  const patches = listPatches(workload).filter((patch) => {
    const { op, path, from } = toPatchOperation(patch);
    if (from !== undefined && (isRelevant(path) || (op === 'move' && isRelevant(from)))) {
      throwValidationError(`the JSON patch that would ${op} ${from} to ${path} hides the workload's ServiceAccount until it is rendered`, 'write the value with an add or replace patch');
    }
    return op !== 'test' && isRelevant(path);
  });
  return patches.length > 0 ? JsonPatch.apply(outline, ...patches) : outline;
}

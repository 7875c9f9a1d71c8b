import { getApiGroup, isKustomization, isPatternObject } from './api-group';
import { hasPodFormatAdapter } from './pod-formats';
import { findWorkloads, isBuiltInObject, Workload } from './workload';
import { JsonObject, isObject } from '../common/values';

const HELM_RELEASE = 'its controller renders the chart; check the output of `helm template`';
const ARGO_APPLICATION = 'Argo CD renders its source; check the output of `argocd app manifests`';

/** Objects that deploy manifests which are not in the input. */
const RELEASE_KINDS = new Map([
  ['helm.toolkit.fluxcd.io/HelmRelease', HELM_RELEASE],
  ['helm.fluxcd.io/HelmRelease', HELM_RELEASE],
  ['helm.cattle.io/HelmChart', HELM_RELEASE],
  ['helm.crossplane.io/Release', HELM_RELEASE],
  ['argoproj.io/Application', ARGO_APPLICATION],
  ['argoproj.io/ApplicationSet', ARGO_APPLICATION],
]);

const POD_FIELD = /^(containers|initContainers|volumeMounts|podTemplate|podSpec|image|imageName)$/;
/** A policy writes a key with an anchor, such as `=(initContainers)`. */
const PATTERN_FIELD = /containers\)?$/i;

export function isRelease(object: JsonObject): boolean {
  return RELEASE_KINDS.has(`${getApiGroup(object)}/${object.kind}`);
}

/**
 * Why the workloads that `object` defines or resembles are not checked; undefined if they are, or if it has none.
 *
 * @param workloads those of `object`, if the caller has already found them
 */
export function getSkipReason(object: JsonObject, workloads: readonly Workload[] = findWorkloads(object)): string | undefined {
  if (isBuiltInObject(object)) {
    if (workloads.length === 0 && containsKey(object.spec, /^containers$/)) return 'it has containers outside a pod template; correct its kind or its indentation';
    return workloads.some(({ isPatch }) => isPatch) ? 'it is a patch, so only the fields that it sets are checked; check the output of `kustomize build`' : undefined;
  }
  if (isRelease(object)) return RELEASE_KINDS.get(`${getApiGroup(object)}/${object.kind}`);
  if (object.kind === 'CustomResourceDefinition' || isKustomization(object) || hasPodFormatAdapter(object)) return undefined;
  if (isPatternObject(object)) return containsKey(object.spec, PATTERN_FIELD) ? 'it holds a pattern or a patch, which is not a pod' : undefined;
  return workloads.length === 0 && containsKey(object.spec, POD_FIELD) ? 'its pod format is unknown; check the pods that its controller creates' : undefined;
}

function containsKey(value: unknown, pattern: RegExp): boolean {
  if (Array.isArray(value)) return value.some((item) => containsKey(item, pattern));
  return isObject(value) && Object.keys(value).some((key) => pattern.test(key) || containsKey(value[key], pattern));
}

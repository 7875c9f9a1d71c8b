import { JsonObject, readString } from '../common/values';

/** The group in the `apiVersion` of `object`; empty for the core group. */
export function getApiGroup(object: JsonObject): string {
  const apiVersion = readString(object.apiVersion) ?? '';
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

/** Groups whose objects hold patterns or patches that look like pod templates. */
const PATTERN_GROUP = /(^|\.)(kyverno\.io|gatekeeper\.sh|kubewarden\.io|fluxcd\.io)$|^(admissionregistration\.k8s\.io|policy\.open-cluster-management\.io)$/;

export function isPatternObject(object: JsonObject): boolean {
  return PATTERN_GROUP.test(getApiGroup(object));
}

export function isKustomization(object: JsonObject): boolean {
  return getApiGroup(object) === 'kustomize.config.k8s.io';
}

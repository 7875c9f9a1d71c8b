import { createMutatingPolicy } from './mutating-policy';
import { PolicySettings } from './options';
import { createValidatingPolicy } from './validating-policy';
import { JsonObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';

export { resolvePolicyOptions } from './options';

/**
 * Each policy, followed by its binding.
 *
 * @throws ValidationError if `cluster` does not serve one of them
 */
export function createAdmissionPolicies(settings: PolicySettings, cluster: ClusterSettings): JsonObject[] {
  return [
    ...settings.rules.length > 0 ? createValidatingPolicy(settings, cluster) : [],
    ...settings.shortenApiToken ? createMutatingPolicy(settings, cluster) : [],
  ];
}

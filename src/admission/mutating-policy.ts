import { selectApiVersion } from './api-versions';
import { formatExpression, hasSuppression, toVariables } from './expressions';
import { PolicySettings } from './options';
import { MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding } from '../../imports/k8s';
import { ClusterSettings } from '../kubernetes/cluster';
import { API_TOKEN_PATH } from '../kubernetes/identity';
import { getGracePeriod, getLifetimeForGracePeriod, LIFETIME } from '../kubernetes/token';
import { ADMISSION_VOLUME_PREFIX } from '../prediction/admission';
import { tokenAutomounted } from '../validation/rules/token-automounted';

/** See `getDefaultLifetime`. The grace period is limited first, so that the product cannot overflow. */
function computeLifetime(): string {
  const graceSeconds = `[dyn(object).spec.?terminationGracePeriodSeconds.orValue(${getGracePeriod({})}), dyn(${LIFETIME.day})].map(seconds, int(seconds)).min()`;
  return `[[${graceSeconds} * ${getLifetimeForGracePeriod(1)}, ${LIFETIME.default}].max(), ${LIFETIME.day}].min()`;
}

/** It finds indexes with `indexOf`, as Kubernetes 1.32 does not accept a comprehension with two variables. */
function createPatch(): string {
  const isExtended = `has(source.serviceAccountToken) && source.serviceAccountToken.path == '${API_TOKEN_PATH}' && source.serviceAccountToken.expirationSeconds == ${LIFETIME.extended}`;
  const sourceIndex = `volume.projected.sources.map(source, ${isExtended}).indexOf(true)`;
  return `variables.volumes
    .filter(volume, volume.name.startsWith('${ADMISSION_VOLUME_PREFIX}') && dyn(volume.?projected.?sources.orValue(null)) != null && ${sourceIndex} >= 0)
    .map(volume, JSONPatch{
      op: 'replace',
      path: '/spec/volumes/' + string(variables.volumes.map(other, string(other.name)).indexOf(string(volume.name)))
        + '/projected/sources/' + string(${sourceIndex}) + '/serviceAccountToken/expirationSeconds',
      value: variables.lifetime
    })`;
}

/** Replaces the 3607 s of the token that the ServiceAccount plugin injects; see `shortenApiToken`. */
export function createMutatingPolicy(
  { name, namespaceSelector, allowSuppressions }: PolicySettings, cluster: ClusterSettings,
): [MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding] {
  const apiVersion = selectApiVersion('MutatingAdmissionPolicy', cluster);
  return [
    {
      apiVersion,
      kind: 'MutatingAdmissionPolicy',
      metadata: { name },
      spec: {
        failurePolicy: 'Ignore',
        // The plugin adds its volume in the second pass if only an injected sidecar needs it. The server reinvokes
        // only a policy that matched in the first pass, so no match condition may require that volume.
        reinvocationPolicy: 'IfNeeded',
        matchConstraints: { namespaceSelector, resourceRules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }] },
        ...allowSuppressions && { matchConditions: [{ name: 'not-suppressed', expression: `!(${hasSuppression('dyn(object)', tokenAutomounted.id)})` }] },
        variables: toVariables({ volumes: 'dyn(object).spec.?volumes.orValue([])', lifetime: computeLifetime() }),
        mutations: [{ patchType: 'JSONPatch', jsonPatch: { expression: formatExpression(createPatch()) } }],
      },
    },
    { apiVersion, kind: 'MutatingAdmissionPolicyBinding', metadata: { name }, spec: { policyName: name } },
  ];
}

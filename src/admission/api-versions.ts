import { throwValidationError } from '../common/errors';
import { ClusterSettings, getDeclaredGateState, getMinorVersion } from '../kubernetes/cluster';

const ADMISSION_GROUP = 'admissionregistration.k8s.io';

/**
 * The API versions of each kind, newest first, with the first minor version that serves each. All but `v1` need the
 * feature gate that has the kind's name. 1.28 serves the validating `v1beta1` too, but without CEL's optional types.
 */
const API_VERSIONS = {
  ValidatingAdmissionPolicy: [{ version: 'v1', since: 30 }, { version: 'v1beta1', since: 29 }],
  MutatingAdmissionPolicy: [{ version: 'v1', since: 36 }, { version: 'v1beta1', since: 34 }, { version: 'v1alpha1', since: 32 }],
} as const;

/**
 * The `apiVersion` of `kind` and of its binding; `v1` if `cluster` declares neither a version nor the gate.
 *
 * @throws ValidationError if `cluster` serves none
 */
export function selectApiVersion(kind: keyof typeof API_VERSIONS, cluster: ClusterSettings): string {
  const versions = API_VERSIONS[kind];
  const minor = getMinorVersion(cluster);
  const gateState = getDeclaredGateState(cluster, kind);
  if (minor === undefined && gateState !== undefined) {
    throwValidationError(`the API version of ${kind} depends on the Kubernetes version, and only its feature gate is declared`, 'declare the Kubernetes version too');
  }
  const alternative = `upgrade to 1.${versions[0].since} or later${kind === 'MutatingAdmissionPolicy' ? ', or do not shorten the API token at admission' : ''}`;
  const { version } = versions.find(({ since }) => (minor ?? Infinity) >= since)
    ?? throwValidationError(`Kubernetes ${cluster.kubernetesVersion} serves no ${kind} that can run this policy`, alternative);
  const isStable = version === 'v1';
  if (!(gateState ?? isStable)) {
    throwValidationError(
      `Kubernetes ${cluster.kubernetesVersion} serves no ${kind} while the feature gate ${kind} is off`,
      isStable ? 'turn the gate on' : `turn on the gate and --runtime-config=${ADMISSION_GROUP}/${version}=true in the API server and declare the gate, or ${alternative}`,
    );
  }
  return `${ADMISSION_GROUP}/${version}`;
}

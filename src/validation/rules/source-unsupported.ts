import { FieldPath, quote, readObjectArray } from '../../common/values';
import { ClusterSettings, FeatureGate, GATED_SOURCES, getDeclaredGateState, getMinorVersion, isFeatureEnabled, USER_FIELDS_GATE } from '../../kubernetes/cluster';
import { PredictedVolume, SourceKind } from '../../prediction/volumes';
import { Rule, RuleProblem } from '../rule';

/** Why the cluster may not deliver a source, as the end of a sentence about it. */
export function validateSourceSupport(kind: SourceKind, cluster: ClusterSettings): RuleProblem | undefined {
  return kind === 'clusterTrustBundle' || kind === 'podCertificate' ? validateFeature(GATED_SOURCES[kind], 'source', cluster) : undefined;
}

function validateFeature(feature: FeatureGate, subject: 'source' | 'field', cluster: ClusterSettings): RuleProblem | undefined {
  if (isFeatureEnabled(cluster, feature)) return undefined;
  const { gate, since, onByDefault } = feature;
  const { kubernetesVersion } = cluster;
  const minor = getMinorVersion(cluster);
  if (minor !== undefined && minor < since) {
    return { message: `does not exist in Kubernetes ${kubernetesVersion}`, fix: `remove the ${subject}, or move to 1.${since} or later with the feature gate ${gate}` };
  }
  if (getDeclaredGateState(cluster, gate) === false) {
    return { message: `is silently dropped, as the feature gate ${gate} is off`, fix: `turn the gate on, or remove the ${subject}` };
  }
  return {
    message: `is silently dropped by ${minor === undefined ? `an API server before 1.${onByDefault}` : `Kubernetes ${kubernetesVersion}`} unless the feature gate ${gate} is on`,
    fix: `declare the cluster's Kubernetes version, and ${gate} among its feature gates if it is on; otherwise remove the ${subject}`,
    uncertaintyReason: minor === undefined ? 'no Kubernetes version is declared' : undefined,
  };
}

/** The path of the volume's first `defaultUser` or `user`. */
function findUserField({ fields, fieldPath, type, sources, isKubeletManaged }: PredictedVolume): FieldPath | undefined {
  if (isKubeletManaged && fields[type].defaultUser !== undefined) return [...fieldPath, type, 'defaultUser'];
  for (const source of sources) {
    if (source.fields.user !== undefined) return [...source.fieldPath, 'user'];
    const index = readObjectArray(source.fields.items).findIndex(({ user }) => user !== undefined);
    if (index >= 0) return [...source.fieldPath, 'items', index, 'user'];
  }
  return undefined;
}

export const sourceUnsupported: Rule = {
  id: 'source-unsupported',
  severity: 'error',
  summary: "The declared Kubernetes version or feature gates drop a source or a file's owner",
  pod(pod, report) {
    // The API server has already accepted the sources of a live pod.
    for (const volume of pod.workload.live ? [] : pod.volumes) {
      for (const { kind, fieldPath } of volume.sources) {
        const problem = validateSourceSupport(kind, pod.cluster);
        if (problem) report({ ...problem, message: `the ${kind} source of volume ${quote(volume.name)} ${problem.message}`, fieldPath });
      }
      const fieldPath = pod.volumeContext.ignoresUserFields ? findUserField(volume) : undefined;
      const problem = fieldPath && validateFeature(USER_FIELDS_GATE, 'field', pod.cluster);
      if (problem) report({ ...problem, message: `${fieldPath.at(-1)} in volume ${quote(volume.name)} ${problem.message}`, fieldPath });
    }
  },
};

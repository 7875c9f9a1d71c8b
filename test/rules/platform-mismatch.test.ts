import { testRule } from './cases';

const UID = { securityContext: { runAsUser: 1000 } };
const OPENSHIFT = { platform: 'openshift' };
const WINDOWS_TERM = { matchExpressions: [{ key: 'kubernetes.io/os', operator: 'In', values: ['windows'] }] };
const withScc = (name: string) => ({ annotations: { 'openshift.io/required-scc': name } });

testRule('platform-mismatch', [
  ['a shared UID on a Windows node', { spec: { ...UID, nodeSelector: { 'kubernetes.io/os': 'windows' } } }],
  ['the same before the kubelet skips the chown', { spec: { ...UID, nodeSelector: { 'kubernetes.io/os': 'windows' } } }, /^info securityContext.runAsUser: .*never starts/, { kubernetesVersion: '1.30' }],
  ['the same by affinity', { spec: { ...UID, affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [WINDOWS_TERM] } } } } }, /^info/, { kubernetesVersion: '1.30' }],
  ['the same by declaration', { spec: UID }, /^info/, { platform: 'windows', kubernetesVersion: '1.30' }],
  ["the pod's runAsGroup without runAsUser", { spec: { securityContext: { runAsGroup: 3000 } }, container: UID }, /^error securityContext.runAsGroup: .*sandbox/],
  ["the pod's runAsGroup with runAsUser 0", { spec: { securityContext: { runAsGroup: 3000, runAsUser: 0 } } }],
  ["a container's runAsGroup without runAsUser", { container: { securityContext: { runAsGroup: 3000 } } }],
  ['a Linux field, even false, with os.name', { spec: { os: { name: 'windows' } }, container: { securityContext: { privileged: false } } }, /^error .*rejects it; remove privileged/],
  ['a UID on OpenShift', { spec: UID }, /^error .*namespace's range/, OPENSHIFT],
  ['a UID with the restricted SCC', { spec: UID, podMetadata: withScc('restricted-v2') }, /^error/],
  ['an id that may be in range', { spec: { securityContext: { fsGroup: 1_000_650_000 } } }, /^info/, OPENSHIFT],
  ['a UID with an SCC that allows it', { spec: UID, podMetadata: withScc('nonroot-v2') }, undefined, OPENSHIFT],
  ['a UID on a Windows node with no token', { sources: [], spec: { ...UID, nodeSelector: { 'kubernetes.io/os': 'windows' } } }, undefined, { kubernetesVersion: '1.30' }],
  ['a Linux pod in a Windows cluster', { spec: { ...UID, nodeSelector: { 'kubernetes.io/os': 'linux' } } }, undefined, { platform: 'windows', kubernetesVersion: '1.30' }],
  ['a UID on plain Kubernetes', { spec: UID }],
]);

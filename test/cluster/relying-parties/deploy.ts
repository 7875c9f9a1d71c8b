import { App } from 'cdk8s';
import { findWorkloads } from '../../../src/kubernetes/workload';
import { synthExample } from '../../constructs/relying-parties/support';
import { apply, IMAGES, kubectl, waitForPods } from '../cluster';

export const getClusterKeys = () => JSON.parse(kubectl(['get', '--raw', '/openid/v1/jwks']));

/** Names of the pods that `deploy` adds for a workload. */
export const toOtherServiceAccountPod = (name: string) => `${name}-other-account`;
export const toOtherAudiencePod = (name: string) => `${name}-other-audience`;

/**
 * Runs an example in its namespace, each workload as one pod of the same name on an image that the cluster has.
 * Two more pods differ from it only in their ServiceAccount, and only in the audience of their token.
 */
export function deploy(namespace: string, build: (app: App) => unknown) {
  const { manifests, ...trust } = synthExample(build);
  apply(namespace, manifests.flatMap((object) => {
    const [workload] = findWorkloads(object);
    if (!workload) return [object];
    const pod = (name: string, change: (spec: any) => void = () => {}) => {
      const spec = structuredClone(workload.spec);
      for (const container of spec.containers) Object.assign(container, { image: IMAGES.node, imagePullPolicy: 'Never', args: undefined, resources: undefined });
      change(spec);
      return { apiVersion: 'v1', kind: 'Pod', metadata: { name, annotations: workload.metadata.annotations }, spec };
    };
    const { name } = object.metadata;
    return [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: toOtherServiceAccountPod(name) } },
      pod(name),
      pod(toOtherServiceAccountPod(name), (spec) => spec.serviceAccountName = toOtherServiceAccountPod(name)),
      pod(toOtherAudiencePod(name), (spec) => spec.volumes[0].projected.sources[0].serviceAccountToken.audience = 'another-service'),
    ];
  }));
  return { ...trust, ready: () => waitForPods(namespace) };
}

/** Runs a program in a pod's first container, and reads the JSON that it prints. */
export function runInPod(namespace: string, pod: string, program: string) {
  return JSON.parse(kubectl(['exec', '-i', '-n', namespace, pod, '--', 'node', '-'], program));
}

export const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };

import { DaemonSet, Deployment, StatefulSet } from '../../../imports/k8s';
import { RolloutTarget } from '../config';
import { Output } from '../outputs';
import { WorkloadSnapshot } from '../state-machine/snapshot';

export type Workload = Deployment | StatefulSet | DaemonSet;

/** Stricter than `kubectl rollout status`, which ignores the pods below a partition. */
function isRolledOut(kind: RolloutTarget['kind'], workload: Workload): boolean {
  if ((workload.status?.observedGeneration ?? 0) < (workload.metadata?.generation ?? 0)) return false;
  if (kind === 'DaemonSet') {
    const { status } = workload as DaemonSet;
    return [status?.updatedNumberScheduled, status?.numberAvailable].every((count = 0) => count === (status?.desiredNumberScheduled ?? 0));
  }
  const { spec, status } = workload as Deployment | StatefulSet;
  return [status?.replicas, status?.updatedReplicas, status?.availableReplicas].every((count = 0) => count === (spec?.replicas ?? 1));
}

/** Every string in a pod spec, so that a Secret is found whether a volume or a variable references it. */
function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(listStrings) : [];
}

export function toWorkloadSnapshot(target: RolloutTarget, workload: Workload, checksumKey: string, outputs: readonly Output[]): WorkloadSnapshot {
  const template = workload.spec?.template;
  const strings = new Set(listStrings(template?.spec));
  return {
    outputs: outputs.filter(({ name, namespace }) => namespace === target.namespace && strings.has(name)).sort((a, b) => a.name < b.name ? -1 : 1),
    checksum: template?.metadata?.annotations?.[checksumKey],
    rolledOut: isRolledOut(target.kind, workload),
  };
}

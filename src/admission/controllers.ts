// Recognizes the objects that a controller creates for an existing workload. Denying one would keep that workload from scaling or restarting.
import { MatchCondition } from '../../imports/k8s';
import { toCelLiteral } from '../validation/cel';

/** The kind that each built-in controller creates, by the owner's `apiVersion` and `kind`. */
const CHILD_KINDS = {
  'apps/v1/Deployment': 'ReplicaSet',
  'apps/v1/ReplicaSet': 'Pod',
  'apps/v1/StatefulSet': 'Pod',
  'apps/v1/DaemonSet': 'Pod',
  'batch/v1/CronJob': 'Job',
  'batch/v1/Job': 'Pod',
  'v1/ReplicationController': 'Pod',
};

/** The controller manager, with or without a ServiceAccount for each controller, and a kubelet, which creates mirror pods. */
const CONTROL_PLANE_USER = '^system:(kube-controller-manager$|serviceaccount:kube-system:|node:)';

function hasController(condition = 'true'): string {
  return `object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false) && ${condition})`;
}

/** Skips what the control plane derives from a workload. The policy checks that workload, which may also hold the suppression. */
export function skipBuiltInControllers(): MatchCondition {
  return { name: 'not-from-a-built-in-controller', expression: `!(request.userInfo.username.matches('${CONTROL_PLANE_USER}') && ${hasController()})` };
}

/**
 * Skips the workloads that an operator controls, whose custom resource may be older than the policy.
 * An owner reference counts only from a ServiceAccount, and not if it is one that a built-in controller would write.
 */
export function skipOperators(): MatchCondition {
  const builtInRelations = toCelLiteral(Object.entries(CHILD_KINDS).map((relation) => relation.join('/')));
  const isOperatorOwned = hasController(`!(owner.apiVersion + '/' + owner.kind + '/' + request.kind.kind in ${builtInRelations})`);
  return {
    name: 'not-from-an-operator',
    expression: `!(request.kind.kind != 'Secret' && request.userInfo.username.startsWith('system:serviceaccount:') && ${isOperatorOwned})`,
  };
}

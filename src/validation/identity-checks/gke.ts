import { quote, readString } from '../../common/values';
import { GOOGLE_KEYS } from '../../kubernetes/identity-keys';
import { GOOGLE } from '../../kubernetes/vendors';
import { hasExplicitIdentity } from '../../prediction/identities';
import { PredictedPod } from '../../prediction/pod';
import { ReportProblem } from '../rule';

export function checkGkeIdentity(pod: PredictedPod, report: ReportProblem): void {
  if (pod.workload.spec.hostNetwork !== true || !readString(pod.serviceAccount?.annotations[GOOGLE_KEYS.gkeServiceAccount])) return;
  if (hasExplicitIdentity(pod, GOOGLE)) return;
  report({
    message: `the pod has hostNetwork, so it bypasses GKE's metadata server and acts as the node, not as the ${GOOGLE_KEYS.gkeServiceAccount} of the ServiceAccount ${quote(pod.serviceAccountName)}`,
    fix: 'remove hostNetwork, or use Workload Identity Federation with a projected token',
    fieldPath: [...pod.fieldPath, 'hostNetwork'],
  });
}

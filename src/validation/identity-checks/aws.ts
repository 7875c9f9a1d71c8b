import { quote, readObject, readString } from '../../common/values';
import { AWS_KEYS } from '../../kubernetes/identity-keys';
import { AWS_IRSA, AWS_ROLE_VARIABLE, EKS_AGENT, readSkippedContainers } from '../../kubernetes/vendors';
import { PredictedPod } from '../../prediction/pod';
import { describeContainer } from '../messages';
import { ReportProblem } from '../rule';

export function checkAwsIdentity(pod: PredictedPod, report: ReportProblem): void {
  if (!readString(pod.serviceAccount?.annotations[AWS_KEYS.roleArn])) return;
  if (pod.workload.live) checkLivePod(pod, report);
  for (const container of pod.webhooks.find(({ relyingParty }) => relyingParty === AWS_IRSA)?.containers ?? []) {
    const tokenVariable = container.env.get(AWS_IRSA.tokenVariable);
    if (!tokenVariable || tokenVariable.addedBy || tokenVariable.fieldPath.at(-2) !== 'env' || container.env.has(AWS_ROLE_VARIABLE)) continue;
    report({
      message: `${describeContainer(container)} sets ${AWS_IRSA.tokenVariable}, so the AWS webhook does not set ${AWS_ROLE_VARIABLE} and the SDK has no role to assume`,
      fix: `remove ${AWS_IRSA.tokenVariable}, or set ${AWS_ROLE_VARIABLE} too`,
      fieldPath: tokenVariable.fieldPath,
      severity: 'warning',
      uncertaintyReason: container.fields.envFrom ? 'envFrom may set it' : pod.uncertaintyReason,
    });
  }
}

function checkLivePod({ workload, containers, serviceAccountName, fieldPath }: PredictedPod, report: ReportProblem): void {
  const { metadata, isTerminated } = workload;
  if (isTerminated || AWS_KEYS.skipPod in readObject(metadata.labels)) return;
  const skipped = readSkippedContainers(AWS_IRSA.skipList, metadata.annotations);
  const isMutated = containers.some(({ env }) => [AWS_IRSA.tokenVariable, AWS_ROLE_VARIABLE, EKS_AGENT.variable].some((name) => env.has(name)));
  if (isMutated || containers.every(({ name }) => skipped.has(name))) return;
  report({
    message: `the ServiceAccount ${quote(serviceAccountName)} has ${AWS_KEYS.roleArn}, but the AWS webhook did not mutate this pod, so its SDK falls back on the node's role`,
    fix: 'recreate the pod, as the webhook acts only at creation; if the new pod has no token either, check that the webhook is running',
    fieldPath: [...fieldPath, 'serviceAccountName'],
  });
}

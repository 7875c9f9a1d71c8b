import { quote, readObjectArray, readString } from '../../common/values';
import { findCredentialOverrides } from '../../kubernetes/credential-precedence';
import { AWS_KEYS, AZURE_KEYS, findCloudRoleKey } from '../../kubernetes/identity-keys';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { AWS_IRSA, AWS_ROLE_VARIABLE, AZURE, AZURE_CLIENT_VARIABLE, EKS_POD_IDENTITY } from '../../kubernetes/vendors';
import { PredictedContainer, Variable } from '../../prediction/containers';
import { listIdentities } from '../../prediction/identities';
import { PredictedPod } from '../../prediction/pod';
import { describeContainer } from '../messages';
import { ReportProblem, Rule } from '../rule';

/** The ServiceAccount annotations that a webhook copies to a variable, unless the container sets that variable. */
const ANNOTATION_VARIABLES = [[AWS_KEYS.roleArn, AWS_ROLE_VARIABLE, AWS_IRSA], [AZURE_KEYS.clientId, AZURE_CLIENT_VARIABLE, AZURE]] as const;

/** AWS variables whose precedence differs between the SDKs, or depends on the content of a file. */
const SDK_DEPENDENT_VARIABLES = ['AWS_ACCESS_KEY', 'AWS_PROFILE', 'AWS_SHARED_CREDENTIALS_FILE'];

function checkSdkDependentVariables(container: PredictedContainer, report: ReportProblem): void {
  for (const name of SDK_DEPENDENT_VARIABLES) {
    const variable = container.env.get(name);
    if (!variable || !(variable.value || isFromSource(container, variable))) continue;
    report({
      message: `${describeContainer(container)} sets ${name}, which can select other credentials than the pod's identity`,
      fix: `remove ${name}, unless it leads to that identity`,
      fieldPath: variable.fieldPath,
      uncertaintyReason: 'the precedence depends on the SDK and on its configuration files',
    });
  }
}

function isFromSource({ fields }: PredictedContainer, { fieldPath }: Variable): boolean {
  return Boolean(readObjectArray(fields.env)[fieldPath.at(-1) as number]?.valueFrom);
}

function checkAnnotationVariables(pod: PredictedPod, report: ReportProblem): void {
  for (const [key, name, relyingParty] of ANNOTATION_VARIABLES) {
    const annotation = readString(pod.serviceAccount?.annotations[key]);
    if (!annotation || hasTemplateExpression(annotation)) continue;
    const containers = pod.containers.filter((container) => listIdentities(pod, container).includes(relyingParty));
    // Containers can have different roles on purpose, so the annotation is overridden only if none has its value.
    const isOverridden = containers.every((container) => {
      const variable = container.env.get(name);
      if (!variable || isFromSource(container, variable)) return false;
      return !hasTemplateExpression(variable.value) && !(variable.value ?? '').toLowerCase().endsWith(annotation.toLowerCase());
    });
    if (containers.length === 0 || !isOverridden) continue;
    const { value, fieldPath } = containers[0].env.get(name)!;
    report({
      message: `${describeContainer(containers[0])} has ${name} ${quote(value ?? '')}, which the SDK uses instead of the ${key} of the ServiceAccount ${quote(pod.serviceAccountName)}`,
      fix: pod.workload.live ? `recreate the pod if the annotation has changed; otherwise remove ${name} from its manifest` : `remove ${name}, so that the webhook sets it`,
      fieldPath,
    });
  }
}

export const identityOverridden: Rule = {
  id: 'identity-overridden',
  severity: 'warning',
  summary: "A variable makes the cloud's SDK ignore the pod's identity",
  pod(pod, report, { inputKind }) {
    if (pod.containers.every(({ readers }) => readers.length === 0) && !findCloudRoleKey(pod.serviceAccount?.annotations)) return;
    for (const container of pod.containers) {
      if (!container.fields.env && !container.fields.envFrom) continue;
      const reportedVariables = new Set<string>();
      const identities = listIdentities(pod, container);
      if (identities.includes(AWS_IRSA) || identities.includes(EKS_POD_IDENTITY)) checkSdkDependentVariables(container, report);
      for (const relyingParty of identities) {
        for (const { variable, fieldPath, uncertaintyReason } of findCredentialOverrides(relyingParty, container.fields, pod.volumeContext.lookup)) {
          if (reportedVariables.has(variable)) continue;
          reportedVariables.add(variable);
          report({
            message: `${describeContainer(container)} sets ${variable}, which the SDK prefers to the pod's identity for ${relyingParty.title}`,
            fix: `remove ${variable}${inputKind === 'helm' ? " through the chart's values" : ''}, and revoke the credential once nothing uses it`,
            fieldPath: [...container.fieldPath, ...fieldPath],
            uncertaintyReason,
          });
        }
      }
    }
    checkAnnotationVariables(pod, report);
  },
};

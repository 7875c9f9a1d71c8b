import { describeAudience } from '../messages';
import { Rule } from '../rule';

export const defaultAccount: Rule = {
  id: 'default-account',
  severity: 'info',
  summary: "An identity belongs to the namespace's default ServiceAccount",
  pod(pod, report) {
    if (pod.serviceAccountName !== 'default' || pod.uncertaintyReason) return;
    const token = pod.volumes.flatMap(({ files }) => files).find((file) => file.token && !file.token.isApiToken)?.token;
    if (!token) return;
    report({
      message: `the token for ${describeAudience(token)} names the ServiceAccount "default", which every pod in the namespace shares unless it names another`,
      fix: 'give the workload a ServiceAccount of its own, and trust only that',
      fieldPath: [...pod.fieldPath, 'serviceAccountName'],
    });
  },
};

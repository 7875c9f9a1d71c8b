// After ShouldInject and Validate in hashicorp/vault-k8s, agent-inject/agent/agent.go.
import { quote, readObject } from '../../common/values';
import { VAULT_KEYS } from '../../kubernetes/identity-keys';
import { findInjectedAgents, VAULT_AGENT } from '../../kubernetes/injected-agents';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { PredictedPod } from '../../prediction/pod';
import { ReportProblem } from '../rule';

/** What Go's `strconv.ParseBool` accepts; the injector reads an empty value as false. */
const GO_BOOLEAN = /^([01tTfF]|[Tt]rue|TRUE|[Ff]alse|FALSE|)$/;
const SYSTEM_NAMESPACES = ['kube-system', 'kube-public'];

export function checkVaultInjection({ workload, containers, uncertaintyReason }: PredictedPod, report: ReportProblem): void {
  const { metadata, namespace, live, isTerminated } = workload;
  const annotations = readObject(metadata.annotations);
  const value = annotations[VAULT_KEYS.inject];
  const annotationsPath = [...workload.fieldPath, 'metadata', 'annotations'];
  if (value === undefined) {
    const secretKey = Object.keys(annotations).find((key) => key.startsWith(VAULT_KEYS.secretPrefix));
    if (!secretKey) return;
    report({
      message: `the pod has ${quote(secretKey)} but no ${VAULT_KEYS.inject}, so no agent is injected`,
      fix: `add the annotation ${VAULT_KEYS.inject}: "true"`,
      fieldPath: [...annotationsPath, secretKey],
      severity: 'warning',
      uncertaintyReason,
    });
    return;
  }

  const fieldPath = [...annotationsPath, VAULT_KEYS.inject];
  if (typeof value === 'string' && !GO_BOOLEAN.test(value) && !hasTemplateExpression(value)) {
    report({ message: `${VAULT_KEYS.inject} is ${quote(value)}, which is not a boolean, so the injector rejects the pod`, fix: 'write "true"', fieldPath });
    return;
  }
  if (!findInjectedAgents(metadata).includes(VAULT_AGENT) || containers.some(({ name }) => name.startsWith('vault-agent'))) return;
  if (live) {
    if (isTerminated) return;
    report({ message: `the pod has ${VAULT_KEYS.inject}, but the injector added no agent`, fix: 'check that the injector is running, then recreate the pod', fieldPath });
  } else if (annotations[VAULT_KEYS.status] === 'injected') {
    report({ message: `${VAULT_KEYS.status} is "injected", so the injector adds no agent`, fix: 'remove that annotation', fieldPath: [...annotationsPath, VAULT_KEYS.status] });
  } else if (SYSTEM_NAMESPACES.includes(namespace ?? '')) {
    report({ message: `Vault's injector adds no agent in the namespace ${namespace}`, fix: 'move the workload to another namespace', fieldPath });
  } else if (!(annotations[VAULT_KEYS.role] || annotations[VAULT_KEYS.authConfigRole] || annotations[VAULT_KEYS.configMap]) && (annotations[VAULT_KEYS.authType] ?? 'kubernetes') === 'kubernetes') {
    report({
      message: `the pod has ${VAULT_KEYS.inject} but no ${VAULT_KEYS.role}, which the injector requires for the kubernetes auth method`,
      fix: `add the annotation ${VAULT_KEYS.role}`,
      fieldPath,
      severity: 'warning',
      uncertaintyReason,
    });
  }
}

import { addMount, PredictedContainer } from './containers';
import { PredictedPod, RequestedExpiration, Webhook } from './pod';
import { predictVolume } from './volumes';
import { readObject, readString } from '../common/values';
import { AWS_KEYS, AZURE_KEYS } from '../kubernetes/identity-keys';
import { LIFETIME } from '../kubernetes/token';
import { AWS_IRSA, AWS_ROLE_VARIABLE, AZURE, EKS_AGENT, EKS_POD_IDENTITY, isEksAgent, SkipList, readSkippedContainers } from '../kubernetes/vendors';

/** An association takes precedence over the ServiceAccount's annotation. No manifest shows one, but a pod that calls the agent must have one. */
function findAwsWebhook(pod: PredictedPod): Webhook | undefined {
  const annotations = pod.serviceAccount?.annotations;
  const isAssociated = pod.containers.some(({ env }) => isEksAgent(env.get(EKS_AGENT.variable)?.value));
  if (!(isAssociated || annotations?.[AWS_KEYS.roleArn]) || AWS_KEYS.skipPod in readObject(pod.workload.metadata.labels)) return undefined;
  const relyingParty = isAssociated ? EKS_POD_IDENTITY : AWS_IRSA;
  const groupedVariables = [isAssociated ? EKS_AGENT.variable : AWS_ROLE_VARIABLE, relyingParty.tokenVariable];
  const injectedVariableGroups = [groupedVariables, ['AWS_REGION', 'AWS_DEFAULT_REGION'], ['AWS_STS_REGIONAL_ENDPOINTS']];
  const { layout } = relyingParty;
  const requestedExpirations = listRequestedExpirations(pod, AWS_KEYS.expiration);
  const requestedSeconds = requestedExpirations.find(({ seconds }) => seconds !== undefined)?.seconds;
  return {
    name: 'the AWS webhook',
    relyingParty,
    layout: {
      ...layout,
      audience: (isAssociated ? undefined : readString(annotations![AWS_KEYS.audience])) ?? layout.audience,
      expirationSeconds: Math.max(LIFETIME.minimum, requestedSeconds ?? layout.expirationSeconds),
    },
    containers: listUnskippedContainers(pod, relyingParty.skipList).filter(
      ({ env }) => !injectedVariableGroups.every((names) => names.some((name) => env.has(name))),
    ),
    reusedVolume: pod.volumes.find(({ name }) => name === layout.volumeName),
    groupedVariables,
    requestedExpiration: requestedExpirations[0],
    fieldPath: [...pod.fieldPath, 'serviceAccountName'],
  };
}

function findAzureWebhook(pod: PredictedPod): Webhook | undefined {
  if (pod.workload.metadata.labels?.[AZURE_KEYS.use] !== 'true') return undefined;
  const { layout } = AZURE;
  const [requestedExpiration] = listRequestedExpirations(pod, AZURE_KEYS.expiration);
  return {
    name: 'the Azure webhook',
    relyingParty: AZURE,
    layout: { ...layout, expirationSeconds: requestedExpiration?.seconds ?? layout.expirationSeconds },
    containers: listUnskippedContainers(pod, AZURE.skipList),
    reusedVolume: pod.volumes.find((volume) => volume.files.some((file) => file.token && file.declaredPath === layout.tokenPath)),
    groupedVariables: [AZURE.tokenVariable],
    uncertaintyReason: 'this holds only for the Azure webhook before 1.6.0',
    requestedExpiration,
    fieldPath: [...pod.workload.fieldPath, 'metadata', 'labels', AZURE_KEYS.use],
  };
}

/** The pod's annotation overrides the ServiceAccount's. */
function listRequestedExpirations(pod: PredictedPod, key: string): RequestedExpiration[] {
  return [pod.workload.metadata.annotations, pod.serviceAccount?.annotations].flatMap((annotations, index) => {
    const text = readString(annotations?.[key]);
    return text ? { key, text, seconds: /^[+-]?\d+$/.test(text) ? Number(text) : undefined, isOnServiceAccount: index === 1 } : [];
  });
}

function listUnskippedContainers(pod: PredictedPod, list: SkipList): PredictedContainer[] {
  const skipped = readSkippedContainers(list, pod.workload.metadata.annotations);
  return pod.containers.filter(({ name }) => !skipped.has(name));
}

/** Adds what the clouds' webhooks will add. Both match an existing mount by its volume name, not by its path. */
export function applyWebhooks(pod: PredictedPod): void {
  for (const webhook of [findAwsWebhook(pod), findAzureWebhook(pod)]) {
    if (!webhook) continue;
    pod.webhooks.push(webhook);
    const { name: addedBy, layout: { volumeName, mountPath, tokenPath, audience, expirationSeconds }, fieldPath, uncertaintyReason } = webhook;
    let volume = webhook.reusedVolume;
    if (!volume) {
      const sources = [{ serviceAccountToken: { audience, expirationSeconds, path: tokenPath } }];
      volume = predictVolume({ name: volumeName, projected: { sources } }, fieldPath, pod.volumeContext, addedBy);
      pod.volumes.push(volume);
    }
    for (const container of webhook.containers) {
      if (!container.mounts.some(({ name }) => name === volumeName)) {
        addMount(container, { name: volumeName, mountPath }, fieldPath, volume, { addedBy, uncertaintyReason });
      }
      if (!webhook.groupedVariables.some((name) => container.env.has(name))) {
        container.env.set(webhook.relyingParty.tokenVariable!, { value: `${mountPath}/${tokenPath}`, fieldPath, addedBy, uncertaintyReason });
      }
    }
  }
}

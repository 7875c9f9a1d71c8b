// The cloud role that a pod assumes, as far as its manifests name it. Those of EKS Pod Identity and Vault are not in any manifest.
import { PredictedContainer, resolvePath, TokenReader } from './containers';
import { PredictedPod } from './pod';
import { PredictedFile } from './volumes';
import { readString } from '../common/values';
import { AWS_KEYS, AZURE_KEYS, GOOGLE_KEYS } from '../kubernetes/identity-keys';
import { AWS_IRSA, AWS_ROLE_VARIABLE, AZURE, AZURE_CLIENT_VARIABLE, GOOGLE, GOOGLE_CREDENTIALS_VARIABLE } from '../kubernetes/vendors';

/** The IAM role, Azure client or Google service account that `container` exchanges `token` for. */
export function findCloudRole(pod: PredictedPod, container: PredictedContainer, token: PredictedFile['token']): string | undefined {
  return container.readers.filter(({ target }) => target.file?.token === token).map((reader) => findReaderRole(pod, container, reader)).find(Boolean);
}

function findReaderRole(pod: PredictedPod, container: PredictedContainer, { relyingParty, addedBy }: TokenReader): string | undefined {
  const { env } = container;
  const annotations = pod.serviceAccount?.annotations;
  switch (relyingParty) {
    case AWS_IRSA:
      // The webhook sets both variables or neither.
      return addedBy ? readString(annotations?.[AWS_KEYS.roleArn]) : env.get(AWS_ROLE_VARIABLE)?.value;
    case AZURE: {
      const isMutated = pod.webhooks.some((webhook) => webhook.relyingParty === AZURE && webhook.containers.includes(container));
      return isMutated && !env.has(AZURE_CLIENT_VARIABLE) ? readString(annotations?.[AZURE_KEYS.clientId]) : env.get(AZURE_CLIENT_VARIABLE)?.value;
    }
    case GOOGLE:
      return resolvePath(container, env.get(GOOGLE_CREDENTIALS_VARIABLE)!.value!).file?.externalAccount?.serviceAccount;
    default:
      return undefined;
  }
}

/** A pod on the host's network acts as its node instead. */
export function findGkeRole({ serviceAccount, workload }: PredictedPod): string | undefined {
  return workload.spec.hostNetwork === true ? undefined : readString(serviceAccount?.annotations[GOOGLE_KEYS.gkeServiceAccount]);
}

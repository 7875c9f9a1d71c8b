import { BoundServiceAccount, IdentityBinding } from './bindings';
import { Plan, ProjectedCredential } from './plan';
import { throwValidationError } from '../common/errors';
import { JsonObject, quote, readString } from '../common/values';

/** The hooks that a deployment tool runs to completion before it creates the rotator. */
const EARLY_HOOKS = [
  { annotation: 'helm.sh/hook', phase: 'pre-install', laterPhase: 'post-install' },
  { annotation: 'argocd.argoproj.io/hook', phase: 'PreSync', laterPhase: 'PostSync' },
];

/** Throws a ValidationError if the workload would wait forever for the Secret of a rotating credential. */
export function validateProjectedCredentials({ metadata }: JsonObject, { attachments }: Plan): void {
  const namespace = readString(metadata?.namespace);
  for (const credential of attachments.flatMap(({ identity }) => identity.credentials)) {
    const secretNamespaces = [credential.namespace, ...credential.otherNamespaces ?? []];
    if (namespace && credential.namespace && !credential.isPublic && !secretNamespaces.includes(namespace)) {
      throwValidationError(
        `the pod cannot mount the Secret ${quote(credential.secretName)} of the credential ${quote(credential.name)}, which is not in its namespace`,
        `set the namespace of that certificate or credential to ${quote(namespace)}; only a trust bundle and public keys are copied to other namespaces`,
        ['metadata'],
      );
    }
    for (const { annotation, phase, laterPhase } of EARLY_HOOKS) {
      if (!readString(metadata?.annotations?.[annotation])?.split(',').some((listed) => listed.trim().toLowerCase() === phase.toLowerCase())) continue;
      throwValidationError(
        `this ${phase} hook would mount the credential ${quote(credential.name)}, whose rotator is created only after the hook has finished, so the first install would deadlock`,
        `make it a ${laterPhase} hook, do not attach the identity to it, or install the credential in a separate release and project the Secret ${quote(credential.secretName)} by name`,
        ['metadata', 'annotations', annotation],
      );
    }
  }
}

/** The workloads in other namespaces that project the trust Secret of the credential that `isCredential` selects. */
export function listTrustConsumers(
  bindings: readonly IdentityBinding[], isCredential: (credential: ProjectedCredential) => boolean,
): (BoundServiceAccount & { namespace: string })[] {
  return bindings.flatMap(({ identity, serviceAccounts }) => {
    const ownNamespace = identity.credentials.find((credential) => credential.isPublic && isCredential(credential))?.namespace;
    if (ownNamespace === undefined) return [];
    return serviceAccounts.flatMap(({ namespace, ...rest }) => namespace && namespace !== ownNamespace ? { ...rest, namespace } : []);
  });
}

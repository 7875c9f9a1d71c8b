import { findCredentialOverrides, GKE_METADATA_SERVER } from '../../kubernetes/credential-precedence';
import { AWS_IRSA, AZURE, EKS_POD_IDENTITY, GOOGLE_CREDENTIALS_VARIABLE, RelyingParty, VAULT } from '../../kubernetes/vendors';
import { PredictedContainer } from '../../prediction/containers';
import { listIdentities } from '../../prediction/identities';
import { describeContainer } from '../messages';
import { Rule } from '../rule';

interface StaticCredential {
  /** The identities that the credential overrides; `identity-overridden` reports it beside one of them. */
  readonly relyingParties: readonly RelyingParty[];
  readonly title: string;
  readonly construct: string;
  readonly blueprintKey: string;
  /** Whether the container's other settings show that an identity cannot replace the credential. */
  readonly isExempt?: (container: PredictedContainer) => boolean;
}

const CREDENTIALS: readonly StaticCredential[] = [
  {
    relyingParties: [AWS_IRSA, EKS_POD_IDENTITY],
    title: 'AWS',
    construct: 'an AwsIdentity',
    blueprintKey: 'aws',
    // A custom endpoint is an S3-compatible store, such as MinIO.
    isExempt: ({ env }) => env.keys().some((name) => /^(AWS|S3)_.*ENDPOINT(_URL.*)?$/.test(name)),
  },
  { relyingParties: [AZURE], title: 'Azure', construct: 'an AzureIdentity', blueprintKey: 'azure' },
  {
    relyingParties: [GKE_METADATA_SERVER],
    title: 'Google Cloud',
    construct: 'a GkeIdentity or GcpIdentity',
    blueprintKey: 'gke or gcp',
    // A key is in a Secret. The credential file for federation is not secret.
    isExempt: ({ readers }) => !readers.some(({ origin, target }) => origin === GOOGLE_CREDENTIALS_VARIABLE && target.mount?.volume?.type === 'secret'),
  },
  { relyingParties: [VAULT], title: 'Vault', construct: 'a VaultIdentity', blueprintKey: 'vault' },
];

export const staticCredential: Rule = {
  id: 'static-credential',
  severity: 'info',
  summary: 'A container has a long-lived cloud or Vault credential that an identity could replace',
  pod(pod, report, { inputKind }) {
    for (const container of pod.containers) {
      if (!container.fields.envFrom && !container.env.keys().some((name) => /^(AWS|AZURE|GOOGLE|VAULT)_/.test(name))) continue;
      for (const { relyingParties, title, construct, blueprintKey, isExempt } of CREDENTIALS) {
        const override = findCredentialOverrides(relyingParties[0], container.fields, pod.volumeContext.lookup)
          .find(({ uncertaintyReason }) => !uncertaintyReason);
        if (!override || isExempt?.(container) || listIdentities(pod, container).some((identity) => relyingParties.includes(identity))) continue;
        report({
          message: `${describeContainer(container)} has a long-lived credential for ${title} in ${override.variable}`,
          fix: `attach ${inputKind === 'construct' ? construct : `an identity with a blueprint (${blueprintKey})`}, then remove the variable and revoke the credential`,
          fieldPath: [...container.fieldPath, ...override.fieldPath],
        });
      }
    }
  },
};

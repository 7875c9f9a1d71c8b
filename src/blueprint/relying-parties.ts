// The relying parties of a blueprint: the key of each, its schema, and its factory.
import * as v from 'valibot';
import { choice, fields, flag, list, number, optional, required, text } from './fields';
import { TokenOptions } from '../kubernetes/identity';
import { defineAwsIdentity } from '../relying-parties/aws';
import { defineAzureIdentity, AZURE_CLOUDS } from '../relying-parties/azure';
import { IdentityFactory } from '../relying-parties/definition';
import { defineEksPodIdentity } from '../relying-parties/eks-pod-identity';
import { defineGcpIdentity } from '../relying-parties/gcp';
import { defineGkeIdentity } from '../relying-parties/gke';
import { defineVaultIdentity, VAULT_AUTH_METHODS } from '../relying-parties/vault';

const roleArn = required(text, 'The IAM role that the pod assumes.');
const region = optional(text, 'The region for the SDKs. Default: none is set.');
const trustPolicyQuota = optional(number, 'The AWS account\'s quota for the length of a trust policy. Default: 2048.');
const serviceAccountEmail = optional(text, 'The Google service account to impersonate. Default: the pod acts as its own principal.');

export const RELYING_PARTY_SCHEMAS = {
  aws: optional(fields({
    roleArn,
    region,
    trustPolicyQuota,
    sessionName: optional(text, 'The role session\'s name. Default: the SDK makes one.'),
    oidcProviderArn: optional(text, 'Default: the provider for the cluster\'s issuer in the role\'s account.'),
  }), 'An IAM role, assumed with the pod\'s token (IRSA).'),
  eksPodIdentity: optional(fields({
    roleArn,
    clusterName: optional(text, 'The EKS cluster. Only the trust documents need it.'),
    region,
    trustPolicyQuota,
    ipv6: optional(flag, 'Whether the agent is reached over IPv6. Default: false.'),
  }), 'An IAM role that the node\'s Pod Identity agent fetches.'),
  azure: optional(fields({
    clientId: required(text, 'The client id of the application or managed identity.'),
    tenantId: required(text, 'The tenant\'s id or domain name.'),
    cloud: optional(choice(AZURE_CLOUDS), 'Default: public.'),
    authorityHost: optional(text, 'Default: that of the cloud.'),
    managedIdentityId: optional(text, 'The resource ID of a managed identity, for Terraform. Default: the client is an application.'),
  }), 'An Entra ID application or managed identity.'),
  gcp: optional(fields({
    provider: required(text, 'The full name of the workload identity provider.'),
    serviceAccountEmail,
    projectId: optional(text, 'The project for the SDKs. Default: none is set.'),
  }), 'Google\'s workload identity federation.'),
  gke: optional(fields({
    projectId: required(text, 'The cluster\'s project.'),
    serviceAccountEmail,
    projectNumber: optional(text, 'The project\'s number, in quotes. Only the trust document needs it.'),
    workloadPool: optional(text, 'The cluster\'s workload pool. Default: PROJECT_ID.svc.id.goog.'),
  }), 'GKE\'s own workload identity, which needs no volume.'),
  vault: optional(fields({
    role: required(text, 'The role that the pod logs in with.'),
    policies: optional(list(text), 'The role\'s policies. Default: only Vault\'s default policy.'),
    authMethod: optional(choice(VAULT_AUTH_METHODS), 'Default: a role for each method.'),
    authPath: optional(text, 'Where authMethod is mounted, for Terraform. Default: a variable of the module.'),
  }), 'A Vault or OpenBao role.'),
};

export type RelyingPartyKey = keyof typeof RELYING_PARTY_SCHEMAS;
export const VOLUME_KEYS = ['audience', 'expiration', 'mountPath', 'tokenPath', 'tokenEnv', 'volumeName', 'mode', 'sources'] as const;

interface RelyingPartyEntry<Key extends RelyingPartyKey> {
  readonly define: IdentityFactory<Partial<TokenOptions> & NonNullable<v.InferOutput<typeof RELYING_PARTY_SCHEMAS[Key]>>>;
  /** The keys of an identity whose values the relying party fixes. */
  readonly fixedKeys: readonly typeof VOLUME_KEYS[number][];
}

export const RELYING_PARTY_FACTORIES: { readonly [Key in RelyingPartyKey]: RelyingPartyEntry<Key> } = {
  aws: { define: defineAwsIdentity, fixedKeys: ['tokenPath'] },
  eksPodIdentity: { define: defineEksPodIdentity, fixedKeys: ['audience', 'tokenPath'] },
  azure: { define: defineAzureIdentity, fixedKeys: ['tokenPath'] },
  gcp: { define: defineGcpIdentity, fixedKeys: ['tokenPath'] },
  gke: { define: defineGkeIdentity, fixedKeys: VOLUME_KEYS },
  vault: { define: defineVaultIdentity, fixedKeys: [] },
};

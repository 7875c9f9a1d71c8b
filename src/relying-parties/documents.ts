// The trust documents, typed. `type` selects the shape of `value`, and is also part of the file name.
import { ClusterRole, ClusterRoleBinding } from '../../imports/k8s';

export interface IamStatement {
  readonly Effect: 'Allow';
  readonly Principal: { readonly Federated: string } | { readonly Service: string };
  readonly Action: string | readonly string[];
  readonly Condition: { readonly StringEquals: Readonly<Record<string, string | readonly string[]>> };
}

export interface IamPolicy {
  readonly Version: string;
  readonly Statement: readonly IamStatement[];
}

/** `serviceAccount` and `role` are set only with impersonation. */
export interface GoogleIamBinding {
  readonly serviceAccount?: string;
  readonly role?: string;
  readonly members: string[];
}

export interface VaultKubernetesRole {
  readonly bound_service_account_names: string[];
  readonly bound_service_account_namespaces: string[];
  readonly audience: string;
  readonly token_policies: string[];
}

export interface VaultJwtRole {
  readonly role_type: 'jwt';
  readonly user_claim: string;
  readonly bound_audiences: string[];
  readonly bound_subject: string;
  readonly bound_claims_type: 'string';
  readonly bound_claims: { readonly sub: string[] };
  readonly token_policies: string[];
}

/** The value of each type of document. */
export interface TrustDocumentValues {
  'aws-trust-policy': IamPolicy;
  'eks-trust-policy': IamPolicy;
  'eks-association': { clusterName: string; namespace: string; serviceAccount: string; roleArn: string };
  'azure-federated-credential': { name: string; issuer: string; subject: string; audiences: string[] };
  'gcp-binding': GoogleIamBinding;
  'gke-binding': GoogleIamBinding;
  'vault-kubernetes-role': VaultKubernetesRole;
  'vault-jwt-role': VaultJwtRole;
  'oidc-receiver': { issuer: string; audience: string; subjects: string[] };
  'token-review-receiver': { audience: string; subjects: string[] };
  'token-review-rbac': { apiVersion: 'v1'; kind: 'List'; items: [ClusterRole, ClusterRoleBinding] };
}

export type TrustDocumentType = keyof TrustDocumentValues;

interface TypedTrustDocument<Type extends TrustDocumentType> {
  readonly type: Type;
  /** A file name that starts with the identity's name, such as `uploads.aws-trust-policy.json`. */
  readonly file: string;
  readonly value: TrustDocumentValues[Type];
  /** What installing it overwrites, such as a role. Two different documents for one such resource would undo each other. */
  readonly replaces?: string;
}

/** A document to install on the relying party's side. */
export type TrustDocument<Type extends TrustDocumentType = TrustDocumentType> = { [Key in Type]: TypedTrustDocument<Key> }[Type];

/** The role, client or service that an identity's documents grant. */
export interface TrustedRole {
  readonly relyingParty: 'aws' | 'azure' | 'google' | 'vault' | 'service';
  /** A role ARN, a client ID, a Google service account or pool, a Vault role, or a service's audience. */
  readonly name: string;
  /** Azure: the resource ID, if the client is a managed identity. */
  readonly managedIdentityId?: string;
  /** Vault: where the auth method is mounted, if the identity says so. */
  readonly authPath?: string;
}

/** A cloud's record of a cluster, which lists the audiences that it accepts. All identities of that cluster share it. */
export interface OidcProvider {
  readonly relyingParty: 'aws' | 'google';
  /** The ARN of an IAM OIDC provider, or the full name of a Google provider. */
  readonly name: string;
  readonly issuer?: string;
  readonly audiences: readonly string[];
}

export interface TrustDocumentOptions {
  /** The parts of the file name that tell this document from the identity's others of its type. */
  readonly qualifiers?: readonly string[];
  readonly replaces?: string;
}

/** Terraform would load a document whose name ends in one of these and `.json`, as for a role named `tf`. */
const TERRAFORM_EXTENSION = /\.(tf|tofu|tftest|tofutest|tfvars)$/;

export function createTrustDocument<Type extends TrustDocumentType>(
  identityName: string, type: Type, value: TrustDocumentValues[Type], { qualifiers = [], replaces }: TrustDocumentOptions = {},
): TrustDocument<Type> {
  const stem = [identityName, type, ...qualifiers].map(sanitizeFileName).join('.').replace(TERRAFORM_EXTENSION, '_$1');
  return { type, file: `${stem}.json`, value, replaces };
}

/** The values of the documents of one type. */
export function selectValues<Type extends TrustDocumentType>(documents: readonly TrustDocument[], type: Type): TrustDocumentValues[Type][] {
  return documents.filter((document) => document.type === type).map(({ value }) => value as TrustDocumentValues[Type]);
}

/** Replaces the characters that are unsafe in a file name. */
export function sanitizeFileName(text: string): string {
  return text.replace(/[^\w.-]+|^[.-]/g, '_');
}

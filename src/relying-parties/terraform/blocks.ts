// The Terraform blocks that install each trust document. A block's label depends only on the remote object that it manages.
import { createLabel, Expression } from './syntax';
import { GoogleIamBinding, TrustDocument, TrustDocumentValues, TrustedRole } from '../documents';
import { VaultAuthMethodName } from '../vault';

export interface Block {
  readonly mode: 'resource' | 'data';
  readonly type: string;
  readonly label: string;
  readonly attributes: object;
}

export function getVaultPathVariable(method: VaultAuthMethodName): string {
  return `vault_${method}_auth_path`;
}

/** None for a document that is a part of the user's own resources. */
export function createBlocks({ type, value }: TrustDocument, role: TrustedRole): Block[] {
  switch (type) {
    case 'eks-association':
      return [createEksAssociation(value)];
    case 'azure-federated-credential':
      if (role.managedIdentityId) return [createManagedIdentityCredential(value, role.managedIdentityId)];
      return createApplicationCredential(value, role.name);
    case 'gcp-binding':
    case 'gke-binding':
      return createGoogleMembers(value);
    case 'vault-kubernetes-role':
      return [createVaultRole('kubernetes', role, value)];
    case 'vault-jwt-role': {
      // The provider splits a claim's value at commas, and Terraform manages the whole role, so bound_subject adds nothing.
      const { bound_subject: _, bound_claims: { sub }, ...attributes } = value;
      return [createVaultRole('jwt', role, { ...attributes, bound_claims: { sub: sub.join(',') } })];
    }
    default:
      return [];
  }
}

function createResource(type: string, label: string, attributes: object): Block {
  return { mode: 'resource', type, label, attributes };
}

/** A ServiceAccount has at most one association, so a new role is an update. */
function createEksAssociation({ clusterName, namespace, serviceAccount, roleArn }: TrustDocumentValues['eks-association']): Block {
  const key = [clusterName, namespace, serviceAccount];
  return createResource('aws_eks_pod_identity_association', createLabel(key, key), {
    cluster_name: clusterName, namespace, service_account: serviceAccount, role_arn: roleArn,
  });
}

type FederatedCredential = TrustDocumentValues['azure-federated-credential'];

function createCredentialLabel({ issuer, subject }: FederatedCredential, client: string): string {
  return createLabel(subject.split(':').slice(2), [client, issuer, subject]);
}

function createApplicationCredential(credential: FederatedCredential, clientId: string): Block[] {
  const { name, issuer, subject, audiences } = credential;
  const application: Block = { mode: 'data', type: 'azuread_application', label: `client_${clientId}`, attributes: { client_id: clientId } };
  return [application, createResource('azuread_application_federated_identity_credential', createCredentialLabel(credential, clientId), {
    application_id: new Expression(`data.${application.type}.${application.label}.id`), display_name: name, issuer, subject, audiences,
  })];
}

function createManagedIdentityCredential(credential: FederatedCredential, managedIdentityId: string): Block {
  const { name, issuer, subject, audiences } = credential;
  // The provider requires this case. Azure's CLI prints "resourcegroups".
  const [, , subscription, , group, , , , identity] = managedIdentityId.split('/');
  const id = `/subscriptions/${subscription}/resourceGroups/${group}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/${identity}`;
  return createResource('azurerm_federated_identity_credential', createCredentialLabel(credential, id.toLowerCase()), {
    user_assigned_identity_id: id, name, issuer, subject, audience: audiences,
  });
}

/** Unlike a binding, a member resource leaves the role's other members alone. */
function createGoogleMembers({ serviceAccount, role, members }: GoogleIamBinding): Block[] {
  if (!serviceAccount) return [];
  return members.map((member) => {
    const [namespace, name] = member.split(/[:/[\]]/).filter(Boolean).slice(-2);
    return createResource('google_service_account_iam_member', createLabel([namespace, name], [serviceAccount, member]), {
      service_account_id: `projects/${getServiceAccountProject(serviceAccount)}/serviceAccounts/${serviceAccount}`, role, member,
    });
  });
}

/** The ID or number of the project in a service account's email address. The provider does not accept the wildcard project `-`. */
function getServiceAccountProject(email: string): string {
  const [, project, domain] = /@([^.]+)\.(?:(.+)\.)?iam\.gserviceaccount\.com$/.exec(email) ?? [];
  if (project) return domain ? `${domain}:${project}` : project;
  // The default service accounts: PROJECT_NUMBER-compute@developer and PROJECT_ID@appspot.
  return email.replace(/-compute@developer\..*|@.*/, '');
}

function createVaultRole<Role extends { token_policies: string[] }>(
  method: VaultAuthMethodName, { name, authPath }: TrustedRole, attributes: Role,
): Block {
  return createResource(`vault_${method}_auth_backend_role`, createLabel([name], [authPath ?? method, name]), {
    backend: authPath ?? new Expression(`var.${getVaultPathVariable(method)}`),
    role_name: name,
    ...attributes,
    // Vault lower-cases them, so any other case would be a change in every plan.
    token_policies: attributes.token_policies.map((policy) => policy.toLowerCase()),
  });
}

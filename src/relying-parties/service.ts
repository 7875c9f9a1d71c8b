import { ServiceAccountRef, VolumeIdentityDefinition } from './definition';
import { createTrustDocument, TrustDocument, TrustDocumentValues } from './documents';
import { requireIssuer } from './issuer';
import { listUnappliedOptions, requireProjectedToken } from './pod-requirements';
import { requireSingleCluster, toTrustedServiceAccount } from './service-accounts';
import { ClusterRole, ClusterRoleBinding } from '../../imports/k8s';
import { TokenOptions, createWorkloadIdentity } from '../kubernetes/identity';

export interface ServiceOptions extends TokenOptions {
  /** The service verifies tokens itself, with the cluster's keys. */
  readonly oidcReceiver?: boolean;
  /** The ServiceAccount of a service that asks the API server with a TokenReview. */
  readonly tokenReviewer?: { readonly namespace: string; readonly name: string };
}

const RBAC = 'rbac.authorization.k8s.io';

/** The user's own service. It has documents only for the kinds of receiver that its options name. */
export function defineServiceIdentity(name: string, options: ServiceOptions): VolumeIdentityDefinition {
  const { audience, oidcReceiver, tokenReviewer } = options;
  const rbac = tokenReviewer && createTokenReviewRbac(tokenReviewer);
  return {
    identity: createWorkloadIdentity(name, options),
    describeTrust: () => ({ identityName: name, role: { relyingParty: 'service', name: audience } }),
    getServiceAccountSetup: () => ({ podRequirements: [requireProjectedToken(audience), ...listUnappliedOptions(options, [])] }),
    createTrustDocuments(serviceAccounts) {
      const documents: TrustDocument[] = [];
      if (oidcReceiver) documents.push(createTrustDocument(name, 'oidc-receiver', createOidcChecks(audience, serviceAccounts)));
      if (rbac) {
        documents.push(
          createTrustDocument(name, 'token-review-receiver', { audience, subjects: listSubjects(serviceAccounts) }),
          createTrustDocument(name, 'token-review-rbac', { apiVersion: 'v1', kind: 'List', items: rbac }),
        );
      }
      return documents;
    },
  };
}

export function listSubjects(serviceAccounts: readonly ServiceAccountRef[]): string[] {
  return requireSingleCluster(serviceAccounts).map(({ subject }) => subject);
}

export function createOidcChecks(audience: string, serviceAccounts: readonly ServiceAccountRef[]): TrustDocumentValues['oidc-receiver'] {
  const subjects = listSubjects(serviceAccounts);
  return { issuer: requireIssuer(serviceAccounts[0].issuer, 'an OIDC receiver'), audience, subjects };
}

/** A ClusterRole and its binding. The built-in `system:auth-delegator` would also let the receiver probe everyone's permissions. */
export function createTokenReviewRbac(reviewer: ServiceAccountRef): [ClusterRole, ClusterRoleBinding] {
  const { namespace, name } = toTrustedServiceAccount(reviewer);
  const role = `token-reviewer:${namespace}:${name}`;
  const apiVersion = `${RBAC}/v1`;
  return [
    { apiVersion, kind: 'ClusterRole', metadata: { name: role }, rules: [{ apiGroups: ['authentication.k8s.io'], resources: ['tokenreviews'], verbs: ['create'] }] },
    {
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata: { name: role },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
      subjects: [{ kind: 'ServiceAccount', namespace, name }],
    },
  ];
}

import { IdentityDefinition } from './definition';
import { createTrustDocument } from './documents';
import { createBinding, formatPrincipal, PROJECT_ID, SERVICE_ACCOUNT_EMAIL } from './google-iam';
import { StringFormat, validateOptionalString, requireString } from './options';
import { requireClusterFeature } from './pod-requirements';
import { toTrustedServiceAccounts } from './service-accounts';
import { assertNoProblems, throwValidationError } from '../common/errors';
import { GOOGLE_KEYS } from '../kubernetes/identity-keys';
import { Workload } from '../kubernetes/workload';
import { findOverriddenGkeIdentity } from '../mutation/overridden-identity';

export interface GkeOptions {
  /** The cluster's project. */
  readonly projectId: string;
  /** The Google service account to impersonate. Absent: the pod acts as its own principal. */
  readonly serviceAccountEmail?: string;
  /** Only the trust document needs it, and only without impersonation. */
  readonly projectNumber?: string;
  /** Absent: `PROJECT_ID.svc.id.goog`. A project whose id has a domain must give it. */
  readonly workloadPool?: string;
}

const WORKLOAD_POOL: StringFormat = { pattern: /^([a-z0-9-]+\.)+svc\.id\.goog$/, description: "the cluster's workload pool", example: 'my-project.svc.id.goog' };
const PROJECT_NUMBER: StringFormat = { pattern: /^\d+$/, description: "a project's number, as a string", example: '123456789012' };

/** GKE's own workload identity, which the node's metadata server supplies. Its one document lists the members to bind. */
export function defineGkeIdentity(name: string, options: GkeOptions): IdentityDefinition {
  const projectId = requireString('projectId', options.projectId, PROJECT_ID);
  const pool = requireString('workloadPool', options.workloadPool ?? (projectId.includes(':') ? undefined : `${projectId}.svc.id.goog`), WORKLOAD_POOL);
  const serviceAccount = validateOptionalString('serviceAccountEmail', options.serviceAccountEmail, SERVICE_ACCOUNT_EMAIL);
  const projectNumber = validateOptionalString('projectNumber', options.projectNumber, PROJECT_NUMBER);
  const annotations = serviceAccount ? { [GOOGLE_KEYS.gkeServiceAccount]: serviceAccount } : undefined;
  return {
    serviceAccountAnnotations: annotations,
    describeTrust: () => ({ identityName: name, role: { relyingParty: 'google', name: serviceAccount ?? pool } }),
    getServiceAccountSetup: () => ({ annotations, podRequirements: [requireClusterFeature("a node pool with GKE's metadata server, and no hostNetwork")] }),
    validateWorkload(workload, lookup) {
      assertNoHostNetwork(workload);
      assertNoProblems(findOverriddenGkeIdentity(workload, lookup));
    },
    createTrustDocuments(serviceAccounts) {
      const members = toTrustedServiceAccounts(serviceAccounts).map(({ namespace, name: serviceAccountName }) => {
        if (serviceAccount) return `serviceAccount:${pool}[${namespace}/${serviceAccountName}]`;
        if (!projectNumber) throwValidationError("the principal of a GKE workload contains its project's number", 'set projectNumber, or serviceAccountEmail to impersonate a service account');
        return formatPrincipal(`projects/${projectNumber}/locations/global/workloadIdentityPools/${pool}`, `ns/${namespace}/sa/${serviceAccountName}`);
      });
      return [createTrustDocument(name, 'gke-binding', createBinding([...new Set(members)], serviceAccount))];
    },
  };
}

function assertNoHostNetwork({ spec, fieldPath }: Workload): void {
  if (spec.hostNetwork === true) {
    throwValidationError("a pod on the host's network bypasses GKE's metadata server and acts as its node", 'turn hostNetwork off, or use workload identity federation with a projected token', [...fieldPath, 'spec', 'hostNetwork']);
  }
}

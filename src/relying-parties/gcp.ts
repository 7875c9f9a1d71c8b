import { VolumeIdentityDefinition } from './definition';
import { createTrustDocument } from './documents';
import { createBinding, GOOGLE_IAM, formatPrincipal, PROJECT_ID, SERVICE_ACCOUNT_EMAIL } from './google-iam';
import { validateIssuerSpelling } from './issuer';
import { StringFormat, addRelyingParty, validateAudienceLength, validateOptionalString, RelyingPartyOptions, requireString } from './options';
import { listUnappliedOptions, requireProjectedToken } from './pod-requirements';
import { requireSingleCluster } from './service-accounts';
import { throwValidationError } from '../common/errors';
import { joinPath } from '../common/paths';
import { isPlaceholder } from '../common/placeholder';
import { quote } from '../common/values';
import { writeExternalAccount } from '../kubernetes/google-credentials';
import { getTokenFile, createWorkloadIdentity } from '../kubernetes/identity';
import { GOOGLE, GOOGLE_CREDENTIALS_VARIABLE } from '../kubernetes/vendors';

export interface GcpOptions extends RelyingPartyOptions {
  readonly provider: string;
  /** The Google service account to impersonate. Absent: the pod acts as the federated principal itself. */
  readonly serviceAccountEmail?: string;
  readonly projectId?: string;
}

const PROVIDER: StringFormat = {
  pattern: /^projects\/\d+\/locations\/global\/workloadIdentityPools\/(?!gcp-)[a-z0-9-]{4,32}\/providers\/(?!gcp-)[a-z0-9-]{4,32}$/,
  description: "a workload identity provider's full name, with the project's number and ids of 4 to 32 characters",
  example: 'projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production',
};
const LIMITS = { audience: 256, subject: 127 } as const;

export const GOOGLE_CREDENTIALS_PATH = 'credentials.json';

/** Google's workload identity federation. Its one document lists the principals to bind. */
export function defineGcpIdentity(name: string, options: GcpOptions): VolumeIdentityDefinition {
  // Google's tools print the name with either prefix.
  const declaredProvider: unknown = options.provider;
  const provider = requireString('provider', typeof declaredProvider === 'string' ? declaredProvider.replace(/^(https:)?\/\/iam\.googleapis\.com\//, '') : declaredProvider, PROVIDER);
  const serviceAccount = validateOptionalString('serviceAccountEmail', options.serviceAccountEmail, SERVICE_ACCOUNT_EMAIL);
  validateAudienceLength(options.audience, LIMITS.audience, GOOGLE);
  const resource = `${GOOGLE_IAM}/${provider}`;
  const audience = options.audience ?? `https:${resource}`;
  const token = createWorkloadIdentity(name, { ...options, audience, tokenPath: undefined });
  // The file contains no secret. As an annotation it needs no ConfigMap in each namespace, and a change rolls the pods.
  const annotation = `gcp.cdk8s-workload-identity/${token.volumeName}`;
  const identity = addRelyingParty({
    ...token,
    sources: [{ downwardAPI: { items: [{ path: GOOGLE_CREDENTIALS_PATH, fieldRef: { fieldPath: `metadata.annotations['${annotation}']` } }] } }, ...token.sources],
    stockSources: 1,
    podAnnotations: { [annotation]: writeExternalAccount({ tokenFile: getTokenFile(token), audience: resource, serviceAccount }) },
  }, GOOGLE, {
    [GOOGLE_CREDENTIALS_VARIABLE]: joinPath(token.mountPath, GOOGLE_CREDENTIALS_PATH),
    GOOGLE_CLOUD_PROJECT: validateOptionalString('projectId', options.projectId, PROJECT_ID),
  });
  return {
    identity,
    // Google has no webhook for federation, and so no annotation.
    getServiceAccountSetup: () => ({
      podRequirements: [
        requireProjectedToken(audience, `, and ${GOOGLE_CREDENTIALS_VARIABLE} set to an external_account file that names it`),
        ...listUnappliedOptions(options, []),
      ],
    }),
    describeTrust: ([{ issuer }]) => ({
      identityName: name,
      role: { relyingParty: 'google', name: serviceAccount ?? getPoolName(provider) },
      oidcProviders: [{ relyingParty: 'google', name: provider, issuer, audiences: [audience] }],
    }),
    createTrustDocuments(serviceAccounts) {
      const pool = getPoolName(provider);
      const members = requireSingleCluster(serviceAccounts).map(({ subject, issuer }) => {
        // Google can be given the cluster's keys, so the issuer need not be public.
        if (issuer) validateIssuerSpelling(issuer);
        if (subject.length > LIMITS.subject && !isPlaceholder(subject)) {
          throwValidationError(`the subject ${quote(subject)} has ${subject.length} characters, and Google accepts ${LIMITS.subject}`, 'shorten the name of the ServiceAccount or its namespace');
        }
        return formatPrincipal(pool, subject);
      });
      return [createTrustDocument(name, 'gcp-binding', createBinding(members, serviceAccount))];
    },
  };
}

function getPoolName(provider: string): string {
  return /^(.*)\/providers\//.exec(provider)?.[1]
    ?? throwValidationError('provider is not known yet, so a principal cannot name its pool', 'write the name out, with tokens only for its parts');
}

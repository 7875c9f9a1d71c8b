import { createHash } from 'node:crypto';
import { VolumeIdentityDefinition } from './definition';
import { createTrustDocument } from './documents';
import { IssuerRules, requireIssuer } from './issuer';
import { StringFormat, validateAudienceLength, requireOneOf, validateOptionalString, RelyingPartyOptions, requireString, createWebhookIdentity } from './options';
import { listUnappliedOptions, requirePodLabel, requireClusterFeature } from './pod-requirements';
import { TrustedServiceAccount, toTrustedServiceAccounts } from './service-accounts';
import { throwValidationError } from '../common/errors';
import { omitUndefined, quote } from '../common/values';
import { AZURE_KEYS } from '../kubernetes/identity-keys';
import { AZURE } from '../kubernetes/vendors';

const CLOUDS = {
  'public': { authorityHost: 'https://login.microsoftonline.com/', audience: AZURE.layout.audience },
  'us-government': { authorityHost: 'https://login.microsoftonline.us/', audience: `${AZURE.layout.audience}USGov` },
  'china': { authorityHost: 'https://login.chinacloudapi.cn/', audience: `${AZURE.layout.audience}China` },
} as const;

export type AzureCloudName = keyof typeof CLOUDS;
export const AZURE_CLOUDS = Object.keys(CLOUDS) as AzureCloudName[];

export interface AzureOptions extends RelyingPartyOptions {
  readonly clientId: string;
  readonly tenantId: string;
  /** Absent: `public`. */
  readonly cloud?: AzureCloudName;
  /** Absent: the cloud's. */
  readonly authorityHost?: string;
  /** Absent: the client is an application. */
  readonly managedIdentityId?: string;
}

const GUID = '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}';
const CLIENT_ID: StringFormat = { pattern: new RegExp(`^${GUID}$`, 'i'), description: 'a GUID', example: '00001111-aaaa-2222-bbbb-3333cccc4444' };
const TENANT_ID: StringFormat = { pattern: new RegExp(`^(${GUID}|([a-z0-9-]+\\.)+[a-z]{2,})$`, 'i'), description: "a GUID or the tenant's domain name", example: 'aaaabbbb-0000-cccc-1111-dddd2222eeee' };
const AUTHORITY_HOST: StringFormat = { pattern: /^https:\/\/[\w.:[\]-]+\/?$/, description: 'an https URL with no path', example: CLOUDS.public.authorityHost };
const MANAGED_IDENTITY_ID: StringFormat = {
  pattern: new RegExp(`^/subscriptions/${GUID}/resourceGroups/[^/\\s]+/providers/Microsoft\\.ManagedIdentity/userAssignedIdentities/[\\w-]+$`, 'i'),
  description: 'the resource ID of a user-assigned managed identity',
  example: '/subscriptions/aaaa0a0a-bb1b-cc2c-dd3d-eeeeee4e4e4e/resourceGroups/billing/providers/Microsoft.ManagedIdentity/userAssignedIdentities/invoicer',
};
const LIMITS = { audience: 600, name: 120 } as const;
const MAX_CREDENTIAL_COUNT = 20;
const ISSUER_RULES: IssuerRules = { title: 'Entra ID', maxLength: 600 };

/** An Entra ID application or managed identity. Its documents are a federated credential for each ServiceAccount. */
export function defineAzureIdentity(name: string, options: AzureOptions): VolumeIdentityDefinition {
  const cloud = CLOUDS[requireOneOf('cloud', options.cloud ?? 'public', AZURE_CLOUDS)];
  const { audience = cloud.audience, expiration } = options;
  const minExpiration = AZURE.layout.expirationSeconds;
  validateAudienceLength(audience, LIMITS.audience, AZURE);
  if (expiration !== undefined && expiration < minExpiration) {
    throwValidationError(`the expiration is ${expiration} s, which Azure's webhook rejects and its SDKs, which cache the file, can outlast`, `use at least ${minExpiration} s (1 hour)`, ['expiration']);
  }
  const clientId = requireString('clientId', options.clientId, CLIENT_ID);
  const tenantId = requireString('tenantId', options.tenantId, TENANT_ID);
  const managedIdentityId = validateOptionalString('managedIdentityId', options.managedIdentityId, MANAGED_IDENTITY_ID);
  return {
    identity: createWebhookIdentity(name, AZURE, { ...options, audience }, {
      AZURE_CLIENT_ID: clientId,
      AZURE_TENANT_ID: tenantId,
      AZURE_AUTHORITY_HOST: validateOptionalString('authorityHost', options.authorityHost, AUTHORITY_HOST) ?? cloud.authorityHost,
    }),
    describeTrust: () => ({ identityName: name, role: { relyingParty: 'azure', name: clientId.toLowerCase(), managedIdentityId } }),
    getServiceAccountSetup: () => ({
      annotations: omitUndefined({
        [AZURE_KEYS.clientId]: clientId,
        'azure.workload.identity/tenant-id': tenantId,
        [AZURE_KEYS.expiration]: expiration?.toString(),
      }) as Record<string, string>,
      podRequirements: [
        requirePodLabel(AZURE_KEYS.use, 'true'),
        requireClusterFeature(`Azure's workload identity webhook, with the audience ${quote(audience)}`),
        ...listUnappliedOptions(options, ['authorityHost']),
      ],
    }),
    createTrustDocuments(serviceAccounts) {
      const trusted = toTrustedServiceAccounts(serviceAccounts);
      validateCredentialCount(clientId, trusted.length);
      return trusted.map((serviceAccount) => {
        const issuer = requireIssuer(serviceAccount.issuer, 'the federated credential', ISSUER_RULES);
        const value = { name: getCredentialName(serviceAccount), issuer, subject: serviceAccount.subject, audiences: [audience] };
        return createTrustDocument(name, 'azure-federated-credential', value, { qualifiers: [value.name] });
      });
    },
  };
}

export function validateCredentialCount(clientId: string, count: number): void {
  if (count <= MAX_CREDENTIAL_COUNT) return;
  throwValidationError(
    `${count} ServiceAccounts need a federated credential each for the client ${clientId}, and Entra ID allows a client ${MAX_CREDENTIAL_COUNT}`,
    'spread the workloads over several clients, or let them share ServiceAccounts',
  );
}

/** The hash distinguishes `a-b/c` from `a/b-c`, and ServiceAccounts of one name in two clusters. */
function getCredentialName({ namespace, name, issuer, subject }: TrustedServiceAccount): string {
  const suffix = `-${createHash('sha256').update(`${issuer} ${subject}`).digest('hex').slice(0, 8)}`;
  return `${namespace}-${name}`.replace(/[^\w-]/g, '-').replace(/^-+/, '').slice(0, LIMITS.name - suffix.length) + suffix;
}

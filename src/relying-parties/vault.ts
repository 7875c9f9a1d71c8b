import { VolumeIdentityDefinition } from './definition';
import { createTrustDocument, VaultJwtRole, VaultKubernetesRole } from './documents';
import { StringFormat, requireOneOf, RelyingPartyOptions, requireString, validateOptionalString } from './options';
import { listUnappliedOptions, requireProjectedToken } from './pod-requirements';
import { requireSingleCluster, listDistinct, TrustedServiceAccount } from './service-accounts';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';
import { createWorkloadIdentity } from '../kubernetes/identity';
import { VAULT } from '../kubernetes/vendors';

export const VAULT_AUTH_METHODS = ['kubernetes', 'jwt'] as const;
export type VaultAuthMethodName = typeof VAULT_AUTH_METHODS[number];

export interface VaultOptions extends RelyingPartyOptions {
  readonly role: string;
  /** Absent: only Vault's `default` policy. */
  readonly policies?: readonly string[];
  /** Absent: a role for each method. */
  readonly authMethod?: VaultAuthMethodName;
  /** Where `authMethod` is mounted. Only the Terraform module needs it. */
  readonly authPath?: string;
  readonly tokenPath?: string;
}

const ROLE: StringFormat = { pattern: /^\w([\w.-]*\w)?$/, description: 'the name of a Vault role', example: 'checkout' };
const AUTH_PATH: StringFormat = { pattern: /^(?!auth\/)\w[\w.-]*(\/\w[\w.-]*)*$/, description: 'the path of an auth method below auth/', example: 'kubernetes-production' };
const POLICY: StringFormat = { pattern: /^[^\s,]([^,\n]*[^\s,])?$/, description: 'the name of one Vault policy', example: 'checkout-read' };

/** A Vault or OpenBao role. Its documents are that role for the kubernetes auth method and for the jwt one. */
export function defineVaultIdentity(name: string, options: VaultOptions): VolumeIdentityDefinition {
  const role = requireString('role', options.role, ROLE);
  const { audience = 'vault', policies = [], authMethod } = options;
  if (!Array.isArray(policies)) throwValidationError(`policies is ${quote(policies)}, which is not a list`, 'list the policies by name', ['policies']);
  policies.forEach((policy, index) => requireString('a policy', policy, POLICY, ['policies', index]));
  const methods = authMethod === undefined ? VAULT_AUTH_METHODS : [requireOneOf('authMethod', authMethod, VAULT_AUTH_METHODS)];
  const authPath = validateOptionalString('authPath', options.authPath, AUTH_PATH);
  if (authPath && !authMethod) throwValidationError('authPath is set without authMethod, and one path has one method', 'set authMethod too', ['authPath']);
  return {
    identity: { ...createWorkloadIdentity(name, { ...options, audience }), relyingParty: VAULT },
    // Vault lower-cases a role's name.
    describeTrust: () => ({ identityName: name, role: { relyingParty: 'vault', name: role.toLowerCase(), authPath } }),
    getServiceAccountSetup: () => ({ podRequirements: [requireProjectedToken(audience), ...listUnappliedOptions(options, [])] }),
    createTrustDocuments(serviceAccounts) {
      const trusted = requireSingleCluster(serviceAccounts);
      // Each cluster has an auth mount of its own.
      const mount = authPath ? `auth/${authPath}` : trusted[0].issuer;
      return methods.map((method) => {
        const documentOptions = { qualifiers: [role], replaces: `the ${method} role ${quote(role.toLowerCase())} in Vault${mount ? ` for ${mount}` : ''}` };
        return method === 'jwt'
          ? createTrustDocument(name, 'vault-jwt-role', createJwtRole(trusted, audience, policies), documentOptions)
          : createTrustDocument(name, 'vault-kubernetes-role', createKubernetesRole(trusted, audience, policies), documentOptions);
      });
    },
  };
}

/** Without its audience, such a role would accept a token meant for anyone. */
function createKubernetesRole(serviceAccounts: readonly TrustedServiceAccount[], audience: string, policies: readonly string[]): VaultKubernetesRole {
  const names = listDistinct(serviceAccounts, ({ name }) => name).sort();
  const namespaces = listDistinct(serviceAccounts, ({ namespace }) => namespace);
  if (names.length * namespaces.length > serviceAccounts.length) {
    const boundNames = new Set(serviceAccounts.map(({ namespace, name }) => `${namespace}/${name}`));
    const findUnboundName = (namespace: string): string | undefined => names.find((name) => !boundNames.has(`${namespace}/${name}`));
    const namespace = namespaces.find(findUnboundName)!;
    throwValidationError(
      `a role of Vault's kubernetes method accepts each of its names in each of its namespaces, so it would also trust ${quote(`${namespace}/${findUnboundName(namespace)}`)}, which is not bound to the identity`,
      'declare an identity and a role for each namespace, or set authMethod to jwt',
    );
  }
  return { bound_service_account_names: names, bound_service_account_namespaces: namespaces, audience, token_policies: [...policies] };
}

/** Vault keeps the fields that an update leaves out, so one form serves any number of ServiceAccounts and clears what would widen or block it. */
function createJwtRole(serviceAccounts: readonly TrustedServiceAccount[], audience: string, policies: readonly string[]): VaultJwtRole {
  const subjects = serviceAccounts.map(({ subject }) => subject);
  return {
    role_type: 'jwt',
    user_claim: 'sub',
    bound_audiences: [audience],
    bound_subject: subjects.length === 1 ? subjects[0] : '',
    bound_claims_type: 'string',
    bound_claims: { sub: subjects },
    token_policies: [...policies],
  };
}

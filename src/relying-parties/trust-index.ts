// index.json: who can assume each role, and which audiences each OIDC provider must accept.
import { ServiceAccountRef } from './definition';
import { OidcProvider, TrustedRole } from './documents';
import { TrustRecord } from './trust-record';
import { throwValidationError } from '../common/errors';
import { quote } from '../common/values';

/** The most client IDs of an IAM OIDC provider, and the most allowed audiences of a Google provider. */
const MAX_AUDIENCE_COUNTS = { aws: 100, google: 10 } as const;

interface RoleEntry {
  readonly relyingParty: TrustedRole['relyingParty'];
  readonly identities: string[];
  readonly documents: string[];
  readonly serviceAccounts: ServiceAccountRef[];
  readonly workloads: string[];
  readonly podRequirements?: string[];
}

export interface TrustIndex {
  readonly version: 1;
  readonly roles: Record<string, RoleEntry>;
  readonly oidcProviders: Record<string, Omit<OidcProvider, 'name'>>;
}

/** @throws ValidationError */
export function createTrustIndex(records: readonly TrustRecord[]): TrustIndex {
  return {
    version: 1,
    roles: mapGroups(records, ({ role }) => getRoleKey(role), createRoleEntry),
    oidcProviders: mapGroups(mergeOidcProviders(records), ({ name }) => name, ([{ name: _, ...provider }]) => provider),
  };
}

/** A cloud's identifiers are unambiguous. A Vault role and an audience are free text, so they get a prefix. */
function getRoleKey({ relyingParty, name }: TrustedRole): string {
  return relyingParty === 'vault' || relyingParty === 'service' ? `${relyingParty}:${name}` : name;
}

function createRoleEntry(records: readonly TrustRecord[]): RoleEntry {
  const podRequirements = sortDistinct(records.flatMap((record) => record.podRequirements));
  const getKey = ({ namespace, name, issuer }: ServiceAccountRef): string => `${namespace}/${name} ${issuer}`;
  return {
    relyingParty: records[0].role.relyingParty,
    identities: sortDistinct(records.map(({ path }) => path)),
    documents: sortDistinct(records.flatMap(({ documents }) => documents.map(({ file }) => file))),
    serviceAccounts: Object.values(mapGroups(records.flatMap(({ serviceAccounts }) => serviceAccounts), getKey, ([first]) => first)),
    workloads: sortDistinct(records.flatMap(({ workloads }) => workloads)),
    podRequirements: podRequirements.length > 0 ? podRequirements : undefined,
  };
}

/**
 * Each provider with the audiences of all its identities. A list of audiences replaces the provider's default, so it includes that too if it is used.
 *
 * @throws ValidationError
 */
export function mergeOidcProviders(records: readonly TrustRecord[]): OidcProvider[] {
  return Object.values(mapGroups(records.flatMap(({ oidcProviders }) => oidcProviders), ({ name }) => name, (providers) => {
    const [{ relyingParty, name }] = providers;
    const [issuer, otherIssuer] = sortDistinct(providers.flatMap((provider) => provider.issuer ?? []));
    if (otherIssuer) {
      throwValidationError(`the provider ${name} is used with the issuers ${quote(issuer)} and ${quote(otherIssuer)}, and can have only one`, 'use a provider for each cluster');
    }
    const audiences = sortDistinct(providers.flatMap((provider) => provider.audiences));
    if (audiences.length > MAX_AUDIENCE_COUNTS[relyingParty]) {
      throwValidationError(`the provider ${name} would need ${audiences.length} audiences, and can have ${MAX_AUDIENCE_COUNTS[relyingParty]}`, 'let its identities share an audience');
    }
    return { relyingParty, name, issuer, audiences };
  }));
}

/** Groups `items` and transforms each group. The keys are sorted, so the result does not depend on the order of `items`. */
export function mapGroups<T, Result>(items: readonly T[], getKey: (item: T) => string, transform: (group: T[]) => Result): Record<string, Result> {
  const groups = Map.groupBy(items, getKey);
  return Object.fromEntries([...groups.keys()].sort().map((key) => [key, transform(groups.get(key)!)]));
}

export function sortDistinct(values: readonly string[]): string[] {
  return [...new Set(values)].sort();
}

import { ServiceAccountRef } from './definition';
import { DNS_LABEL } from '../common/dns-label';
import { throwValidationError } from '../common/errors';
import { isPlaceholder } from '../common/placeholder';
import { JsonObject, readObject, readString, quote } from '../common/values';
import { getObjectName, getServiceAccountName, Workload } from '../kubernetes/workload';

/** A ServiceAccount that a trust document can name. */
export interface TrustedServiceAccount extends ServiceAccountRef {
  readonly namespace: string;
  /** The token's `sub` claim. */
  readonly subject: string;
}

const SERVICE_ACCOUNT_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

export function getServiceAccountRef({ namespace, spec }: Workload, issuer?: string): ServiceAccountRef {
  return { namespace, name: getServiceAccountName(spec), issuer };
}

export function toServiceAccountRef(serviceAccount: JsonObject, issuer?: string): ServiceAccountRef {
  return { namespace: readString(serviceAccount.metadata?.namespace), name: getObjectName(serviceAccount), issuer };
}

/** Throws a ValidationError for a ServiceAccount that a trust document must not name. No valid name contains a wildcard. */
export function toTrustedServiceAccount({ namespace, name, issuer }: ServiceAccountRef): TrustedServiceAccount {
  if (name === 'default') {
    throwValidationError('a trust document would name the "default" ServiceAccount, and so trust every pod of the namespace that names no other', 'give the workload a ServiceAccount of its own');
  }
  if (!namespace) {
    throwValidationError(`a trust document must name the namespace of the ServiceAccount ${quote(name)}, which is unknown`, 'set the namespace on the workload, its chart or its blueprint');
  }
  for (const [value, pattern] of [[namespace, DNS_LABEL], [name, SERVICE_ACCOUNT_NAME]] as const) {
    if (typeof value !== 'string' || !(pattern.test(value) || isPlaceholder(value))) {
      throwValidationError(`a trust document would name the ServiceAccount ${quote(`${namespace}/${name}`)}, which cannot exist`, 'use lower-case letters, digits and inner dashes');
    }
  }
  return { namespace, name, issuer, subject: `system:serviceaccount:${namespace}:${name}` };
}

/** The ServiceAccounts, validated, sorted and deduplicated. There is at least one, as some relying parties read an empty list as "anyone". */
export function toTrustedServiceAccounts(serviceAccounts: readonly ServiceAccountRef[]): TrustedServiceAccount[] {
  if (serviceAccounts.length === 0) throwValidationError('the identity is attached to no workload, so there is no ServiceAccount to trust', 'attach it before asking for its trust document');
  const byKey = new Map(serviceAccounts.map(toTrustedServiceAccount).map((serviceAccount) => [`${serviceAccount.subject} ${serviceAccount.issuer}`, serviceAccount]));
  return [...byKey.keys()].sort().map((key) => byKey.get(key)!);
}

/** For a document that cannot distinguish ServiceAccounts of one name in two clusters. */
export function requireSingleCluster(serviceAccounts: readonly ServiceAccountRef[]): TrustedServiceAccount[] {
  const trusted = toTrustedServiceAccounts(serviceAccounts);
  const issuers = listDistinct(trusted, ({ issuer }) => issuer);
  if (issuers.length > 1) {
    throwValidationError(`the identity is used in clusters with different issuers (${issuers.map(quote).join(', ')}), which one trust document cannot tell apart`, 'declare an identity for each cluster');
  }
  return trusted;
}

export function listDistinct<T>(serviceAccounts: readonly TrustedServiceAccount[], getField: (serviceAccount: TrustedServiceAccount) => T): T[] {
  return [...new Set(serviceAccounts.map(getField))];
}

/** A copy of a ServiceAccount with an identity's annotations. */
export function annotateServiceAccount(serviceAccount: JsonObject, annotations: Readonly<Record<string, string>>): JsonObject {
  const existing = readObject(serviceAccount.metadata?.annotations);
  for (const [key, value] of Object.entries(annotations)) {
    if ((existing[key] ?? value) !== value) {
      throwValidationError(
        `the ServiceAccount ${quote(serviceAccount.metadata.name)} is to be annotated with ${key}: ${quote(value)}, but already has ${quote(existing[key])}`,
        'give each identity a ServiceAccount of its own, or remove the annotation',
      );
    }
  }
  return { ...serviceAccount, metadata: { ...serviceAccount.metadata, annotations: { ...existing, ...annotations } } };
}

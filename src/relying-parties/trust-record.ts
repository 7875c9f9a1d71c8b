// Everything that a trust directory holds is derived from the records of the blueprints and apps that write to it.
import { validateCredentialCount } from './azure';
import { ServiceAccountRef } from './definition';
import { OidcProvider, selectValues, TrustDocument, TrustedRole } from './documents';
import { throwValidationError } from '../common/errors';
import { isPlaceholder } from '../common/placeholder';

export const TRUST_FORMATS = ['json', 'terraform'] as const;
export type TrustFormatName = typeof TRUST_FORMATS[number];

/** The relying party's side of one identity. It is stored in the trust directory, so later releases must read it. */
export interface TrustRecord {
  /** The identity's name after the directory of its documents, such as `shop/uploads`. */
  readonly path: string;
  readonly role: TrustedRole;
  readonly documents: readonly TrustDocument[];
  readonly oidcProviders: readonly OidcProvider[];
  readonly serviceAccounts: readonly ServiceAccountRef[];
  /** Such as `Deployment/shop/checkout`. */
  readonly workloads: readonly string[];
  /** What the pods need besides, if the identity is attached to a ServiceAccount alone. */
  readonly podRequirements: readonly string[];
  /** Whether a placeholder was removed from the role or the providers. */
  readonly isIncomplete?: boolean;
}

/** A document can be complete while its role is not known yet, as before the stack that creates the role is deployed. */
export function omitPlaceholders(record: TrustRecord): TrustRecord {
  const { path, role, oidcProviders, serviceAccounts, workloads, podRequirements } = record;
  const isResolved = (value: unknown): boolean => !isPlaceholder(JSON.stringify(value));
  const omitIssuer = <T extends { issuer?: string }>(value: T): T => isResolved(value) ? value : { ...value, issuer: undefined };
  const providers = oidcProviders.map(omitIssuer);
  return {
    ...record,
    role: isResolved(role) ? role : { relyingParty: role.relyingParty, name: `unresolved:${path}` },
    oidcProviders: providers.filter(isResolved),
    serviceAccounts: serviceAccounts.map(omitIssuer),
    workloads: workloads.filter(isResolved),
    podRequirements: podRequirements.filter(isResolved),
    isIncomplete: isResolved([role, providers]) ? undefined : true,
  };
}

export function throwPlaceholderError(subject: string): never {
  return throwValidationError(
    `${subject} would contain a token that only the AWS CDK or CDKTF can resolve`,
    'pass the document to that tool as a value, and leave this identity out of the trust directory',
  );
}

export function formatJsonFile(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** The text of each document by its file, which may be in a subdirectory. */
export function serializeTrustDocuments(records: readonly TrustRecord[]): Map<string, string> {
  const files = new Map<string, string>();
  // Some file systems are case-insensitive.
  const lowerCaseFiles = new Set<string>();
  for (const { file, value } of records.flatMap(({ documents }) => documents)) {
    const text = formatJsonFile(value);
    if (isPlaceholder(text)) throwPlaceholderError(file);
    if (lowerCaseFiles.has(file.toLowerCase())) throwValidationError(`two identities would both write ${file}`, 'rename one');
    lowerCaseFiles.add(file.toLowerCase());
    files.set(file, text);
  }
  return files;
}

/** Throws a ValidationError if the documents cannot all be installed. */
export function assertInstallable(records: readonly TrustRecord[]): void {
  const documentsByTarget = new Map<string, TrustDocument>();
  const credentialsByClient = new Map<string, Set<string>>();
  for (const { role, documents } of records) {
    for (const document of documents.filter(({ replaces }) => replaces)) {
      const first = documentsByTarget.getOrInsert(document.replaces!, document);
      if (first === document || JSON.stringify(first.value) === JSON.stringify(document.value)) continue;
      throwValidationError(
        `${first.file} and ${document.file} each replace ${document.replaces}, so installing one would undo the other`,
        'attach one identity to all the workloads that share it',
      );
    }
    for (const { name } of selectValues(documents, 'azure-federated-credential')) credentialsByClient.getOrInsert(role.name, new Set()).add(name);
  }
  for (const [clientId, { size }] of credentialsByClient) validateCredentialCount(clientId, size);
}

// Identity labels and annotations that are misspelled, misplaced or of the wrong type.
import { FieldPath, JsonObject, formatFieldPath, quote, readObject } from '../../common/values';
import { AWS_KEYS, AZURE_KEYS, findIdentityKeys, GOOGLE_KEYS, IdentityKey, IdentityKeyOccurrence, VENDOR_KEY } from '../../kubernetes/identity-keys';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { AWS_IRSA, AZURE, EKS_POD_IDENTITY, GOOGLE, RelyingParty, VAULT } from '../../kubernetes/vendors';
import { getField, isBuiltInObject, listAncestorPaths } from '../../kubernetes/workload';
import { hasExplicitIdentity } from '../../prediction/identities';
import { PredictedPod } from '../../prediction/pod';
import { PodContext, ReportProblem, RuleProblem } from '../rule';

/** The identities with which a pod does not depend on the keys of a domain. */
const ALTERNATIVES: Record<string, readonly RelyingParty[]> = {
  'eks.amazonaws.com': [AWS_IRSA, EKS_POD_IDENTITY],
  'azure.workload.identity': [AZURE],
  'iam.gke.io': [GOOGLE],
  'vault.hashicorp.com': [VAULT],
};

function describeKeyLocation({ owner, field }: IdentityKey): string {
  return `metadata.${field} of the ${owner === 'pod' ? 'pod template' : owner}`;
}

function createKeyProblem({ identityKey, isExact, fieldPath }: IdentityKeyOccurrence): RuleProblem {
  const { key, reader } = identityKey;
  const location = formatFieldPath(fieldPath.slice(0, -1));
  return isExact
    ? { message: `${key} is in ${location}, but ${reader} reads it only in ${describeKeyLocation(identityKey)}`, fix: `move it to ${describeKeyLocation(identityKey)}`, fieldPath }
    : { message: `${quote(fieldPath.at(-1))} in ${location} is not the key ${key}, so ${reader} ignores it`, fix: `write ${key} as one key in ${describeKeyLocation(identityKey)}`, fieldPath };
}

function isDeclared({ key, field }: IdentityKey, metadata: JsonObject | undefined): boolean {
  return readObject(metadata?.[field])[key] !== undefined;
}

/** Reports each key once, at its first occurrence. */
function selectFirstOccurrences(occurrences: readonly IdentityKeyOccurrence[]): IdentityKeyOccurrence[] {
  return [...Map.groupBy(occurrences, ({ identityKey }) => identityKey).values()].map(([first]) => first);
}

function checkValueTypes(metadata: JsonObject, metadataPath: FieldPath, report: ReportProblem): void {
  for (const field of ['labels', 'annotations']) {
    const entries = readObject(metadata[field]);
    for (const key in entries) {
      const value = entries[key];
      if (typeof value === 'string' || value === null || value === undefined || !VENDOR_KEY.test(key)) continue;
      report({
        message: `the value of ${key} is not a string, so the API server rejects the object`,
        fix: 'put the value in quotes',
        fieldPath: [...metadataPath, field, key],
        repair: typeof value === 'object' ? undefined : { type: 'quoteValue' },
      });
    }
  }
}

/** Why `value` cannot name an identity. A value that may be a placeholder passes. */
function validateKeyValue(key: string, value: string): RuleProblem | undefined {
  if (key === AWS_KEYS.roleArn) {
    const fix = 'write the ARN of an IAM role, such as arn:aws:iam::111122223333:role/name';
    if (/^arn:[\w-]+:(iam|sts)::[^:]*:(policy|user|group|instance-profile|oidc-provider|assumed-role)\//.test(value)) return { message: 'is not the ARN of a role', fix };
    // Helm prints an unquoted account ID in scientific notation.
    if (/^arn:[\w-]+:iam(::(\d\.\d+e\+\d+)?|:\d+|:[a-z0-9-]+:\d+):role\//.test(value)) return { message: 'is malformed before ":role/"', fix };
    if (/^["'\s]+arn:|^arn:\S*["'\s]$/.test(value)) return { message: 'has quotes or white space in it', fix };
  }
  if (key === AZURE_KEYS.clientId && /^\/subscriptions\//i.test(value)) return { message: 'is a resource ID', fix: "write the managed identity's client ID, which is a GUID" };
  if (key === GOOGLE_KEYS.gkeServiceAccount && /^serviceAccount:|^projects\/|\.svc\.id\.goog|@\.iam\./.test(value)) {
    return { message: 'is not an email address', fix: 'write the IAM service account as NAME@PROJECT.iam.gserviceaccount.com' };
  }
  return undefined;
}

export function checkServiceAccountKeys(serviceAccount: JsonObject, report: ReportProblem): void {
  const { metadata } = serviceAccount;
  checkValueTypes(metadata, ['metadata'], report);
  const occurrences = findIdentityKeys(serviceAccount, []);
  if (serviceAccount.spec) occurrences.push(...findIdentityKeys(readObject(serviceAccount.spec), ['spec']));
  if (occurrences.length === 0) return;
  for (const occurrence of selectFirstOccurrences(occurrences)) {
    const { identityKey } = occurrence;
    if (identityKey.owner !== 'ServiceAccount') continue;
    if (!isDeclared(identityKey, metadata)) {
      report(createKeyProblem(occurrence));
      continue;
    }
    const { key, reader } = identityKey;
    const value = metadata.annotations[key] ?? '';
    const fieldPath = ['metadata', 'annotations', key];
    const problem = typeof value === 'string' && !hasTemplateExpression(value) ? validateKeyValue(key, value) : undefined;
    if (problem) report({ ...problem, message: `${key} ${quote(value)} ${problem.message}, so the token exchange fails`, fieldPath });
    if (value === '') report({ message: `${key} is empty, so ${reader} applies no identity`, fix: 'give it a value, or remove it', fieldPath, severity: 'warning' });
  }
}

/** @returns the keys that it reported */
export function checkWorkloadKeys(pod: PredictedPod, report: ReportProblem, { object, relations }: PodContext): IdentityKey[] {
  const { workload, serviceAccount, serviceAccountName } = pod;
  const { metadata, spec, fieldPath: templatePath } = workload;
  checkValueTypes(metadata, [...templatePath, 'metadata'], report);

  const occurrences = findIdentityKeys(spec, pod.fieldPath);
  if (templatePath.length === 0 || !isBuiltInObject(object)) {
    // An operator may copy the metadata of a custom resource to its pods, so only the template's own is searched.
    occurrences.push(...findIdentityKeys({ metadata }, templatePath));
  } else {
    for (const parentPath of listAncestorPaths(templatePath).toReversed()) {
      occurrences.push(...findIdentityKeys(getField(object, parentPath), parentPath));
    }
  }
  if (occurrences.length === 0) return [];

  return selectFirstOccurrences(occurrences).flatMap((occurrence) => {
    const { identityKey } = occurrence;
    const { key, owner } = identityKey;
    if (isDeclared(identityKey, owner === 'pod' ? metadata : serviceAccount) || isTurnedOff(occurrence)) return [];
    if (ALTERNATIVES[key.split('/')[0]].some((relyingParty) => hasExplicitIdentity(pod, relyingParty))) return [];
    let uncertaintyReason: string | undefined;
    if (owner === 'ServiceAccount') {
      uncertaintyReason = serviceAccount
        ? relations?.getAnnotationOverlayReason(serviceAccountName, workload.namespace, key)
        : `the ServiceAccount ${quote(serviceAccountName)}, which may have it too, is not in the input`;
    }
    report({ ...createKeyProblem(occurrence), uncertaintyReason: uncertaintyReason ?? (occurrence.isExact ? pod.uncertaintyReason : undefined) });
    return [identityKey];
  });
}

/** A key whose value is empty or false asks for nothing, wherever it is. */
function isTurnedOff({ value }: IdentityKeyOccurrence): boolean {
  return value === false || value === '' || value === 'false';
}

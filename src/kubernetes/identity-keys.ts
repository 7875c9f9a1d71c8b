// The labels and annotations that turn a vendor's identity on, and a search for them that tolerates typos and wrong indentation.
import { distance } from 'fastest-levenshtein';
import { memoizeByKey } from '../common/memoize';
import { FieldPath, JsonObject, isObject, readString } from '../common/values';

export const AWS_KEYS = {
  roleArn: 'eks.amazonaws.com/role-arn',
  audience: 'eks.amazonaws.com/audience',
  expiration: 'eks.amazonaws.com/token-expiration',
  skipPod: 'eks.amazonaws.com/skip-pod-identity-webhook',
} as const;

export const AZURE_KEYS = {
  use: 'azure.workload.identity/use',
  clientId: 'azure.workload.identity/client-id',
  expiration: 'azure.workload.identity/service-account-token-expiration',
  proxySidecar: 'azure.workload.identity/inject-proxy-sidecar',
} as const;

export const GOOGLE_KEYS = {
  gkeServiceAccount: 'iam.gke.io/gcp-service-account',
  /** Read by pfnet-research's webhook for Workload Identity Federation. */
  provider: 'cloud.google.com/workload-identity-provider',
} as const;

export const VAULT_KEYS = {
  inject: 'vault.hashicorp.com/agent-inject',
  status: 'vault.hashicorp.com/agent-inject-status',
  secretPrefix: 'vault.hashicorp.com/agent-inject-secret-',
  role: 'vault.hashicorp.com/role',
  authConfigRole: 'vault.hashicorp.com/auth-config-role',
  authType: 'vault.hashicorp.com/auth-type',
  configMap: 'vault.hashicorp.com/agent-configmap',
  tokenVolume: 'vault.hashicorp.com/agent-service-account-token-volume-name',
} as const;

const CLOUD_ROLE_KEYS = [AWS_KEYS.roleArn, AZURE_KEYS.clientId, GOOGLE_KEYS.gkeServiceAccount, GOOGLE_KEYS.provider];

/** The annotation that gives a ServiceAccount a cloud role, if it has one. */
export function findCloudRoleKey(annotations: JsonObject | undefined): string | undefined {
  return CLOUD_ROLE_KEYS.find((key) => readString(annotations?.[key]));
}

/** A key without which an identity has no effect. */
export interface IdentityKey {
  readonly key: string;
  /** The component that reads it. */
  readonly reader: string;
  /** Where that component reads it. */
  readonly owner: 'ServiceAccount' | 'pod';
  readonly field: 'labels' | 'annotations';
  /** Matches the variants of the key that edit distance misses, in lower case and with no punctuation after the slash. */
  readonly variants: RegExp;
}

export const IDENTITY_KEYS: readonly IdentityKey[] = [
  {
    key: AWS_KEYS.roleArn,
    reader: 'the AWS webhook',
    owner: 'ServiceAccount',
    field: 'annotations',
    // iam.amazonaws.com/role belongs to kube2iam and kiam.
    variants: /^(?!iam\.amazonaws\.com\/role$)(eks\b|.*amazon).*\/((iam)?role(arn)?|arn(role)?)$/,
  },
  { key: AZURE_KEYS.clientId, reader: 'the Azure webhook', owner: 'ServiceAccount', field: 'annotations', variants: /^azure.*(workload|identity).*\/client(id)?$/ },
  { key: AZURE_KEYS.use, reader: 'the Azure webhook', owner: 'pod', field: 'labels', variants: /^azure.*workload.*\/(use|enabled?|inject)$/ },
  {
    key: GOOGLE_KEYS.gkeServiceAccount,
    reader: "GKE's metadata server",
    owner: 'ServiceAccount',
    field: 'annotations',
    variants: /^(iam\.(gke|gcp|google)|gke)\b.*\/(gcp|gke|google)?serviceaccount(name|email)?$/,
  },
  { key: VAULT_KEYS.inject, reader: "Vault's agent injector", owner: 'pod', field: 'annotations', variants: /^vault\.hashi.*\/(agent)?inject(or|ion|agent)?$/ },
];

/** Any key in the domain of one of `IDENTITY_KEYS`. */
export const VENDOR_KEY = /^(eks\.amazonaws\.com|azure\.workload\.identity|iam\.gke\.io|vault\.hashicorp\.com)\//;

export function hasVendorKey({ labels, annotations }: JsonObject): boolean {
  const hasKey = (entries: unknown): boolean => isObject(entries) && Object.keys(entries).some((key) => VENDOR_KEY.test(key));
  return hasKey(labels) || hasKey(annotations);
}

export interface IdentityKeyOccurrence {
  readonly identityKey: IdentityKey;
  /** Whether the key is spelled correctly and is an entry of a mapping. */
  readonly isExact: boolean;
  readonly value?: unknown;
  readonly fieldPath: FieldPath;
}

const CANDIDATE_KEY = /amaz|eks|azure|workload.?id|gke|gcp|iam\.|vault|hashi/i;
const MAX_KEY_LENGTH = 100;
const MAX_EDIT_DISTANCE = 2;
const MAX_SEARCH_DEPTH = 5;
const SEARCHED_FIELDS = ['metadata', 'annotations', 'labels'];
const MAP_FIELD = /^(annotation|label)s?$/i;

/** The identity keys in the metadata of `parent`, and in labels or annotations that are misplaced beside that metadata. */
export function findIdentityKeys(parent: JsonObject, parentPath: FieldPath): IdentityKeyOccurrence[] {
  const occurrences: IdentityKeyOccurrence[] = [];
  for (const field of SEARCHED_FIELDS) {
    if (parent[field]) searchKeys(parent[field], [...parentPath, field], '', 0, occurrences);
  }
  return occurrences;
}

/** `helm --set` splits a key at each unescaped dot, so `prefix` joins the keys of nested mappings again. */
function searchKeys(value: unknown, path: (string | number)[], prefix: string, depth: number, occurrences: IdentityKeyOccurrence[]): void {
  if (typeof value === 'string' && prefix === '') {
    const identityKey = IDENTITY_KEYS.find(({ key }) => value.startsWith(key));
    if (identityKey) occurrences.push({ identityKey, isExact: false, fieldPath: [...path] });
  }
  if (typeof value !== 'object' || value === null || depth > MAX_SEARCH_DEPTH) return;
  const isList = Array.isArray(value);
  for (const key in value) {
    const child = (value as JsonObject)[key];
    if (!isList && prefix === '' && typeof child !== 'object' && isUnrelatedKey(key)) continue;
    path.push(isList ? Number(key) : key);
    const identityKey = isList ? undefined : matchIdentityKey(prefix + key);
    if (identityKey) occurrences.push({ identityKey, isExact: identityKey.key === key, value: child, fieldPath: [...path] });
    else if (isList || MAP_FIELD.test(key)) searchKeys(child, path, '', depth + 1, occurrences);
    else if (typeof child === 'object') searchKeys(child, path, `${prefix}${key}.`, depth + 1, occurrences);
    path.pop();
  }
}

const isUnrelatedKey = memoizeByKey((key) => !MAP_FIELD.test(key) && !matchIdentityKey(key));

function matchIdentityKey(candidate: string): IdentityKey | undefined {
  if (candidate.length > MAX_KEY_LENGTH || !CANDIDATE_KEY.test(candidate)) return undefined;
  const variant = candidate.toLowerCase().replace(/\/.*/, (name) => `/${removePunctuation(name)}`);
  const letters = removePunctuation(variant);
  return IDENTITY_KEYS.find(({ key, variants }) => variants.test(variant) || distance(letters, removePunctuation(key)) <= MAX_EDIT_DISTANCE);
}

function removePunctuation(text: string): string {
  return text.replace(/[^a-z0-9]/g, '');
}

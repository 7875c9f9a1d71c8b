import { ExternalAccount, readExternalAccount } from './google-credentials';
import { hasVendorKey } from './identity-keys';
import { findTokenVariables } from './token-variables';
import { JsonObject, isObject, readObject, readString } from '../common/values';

export const ROOT_CA = { configMap: 'kube-root-ca.crt', key: 'ca.crt' } as const;
export const STATIC_TOKEN_TYPE = 'kubernetes.io/service-account-token';

export type ReferencedKind = 'ServiceAccount' | 'Secret' | 'ConfigMap';

/** What the prediction needs of an object that a pod refers to. It holds no value of a Secret. */
export interface ReferencedObject {
  readonly annotations: JsonObject;
  /** Of a ServiceAccount. */
  readonly labels?: JsonObject;
  readonly automount?: boolean;
  /** Whether a label or annotation belongs to a cloud or to Vault. */
  readonly hasVendorKey?: boolean;
  /** Of a Secret. */
  readonly type?: string;
  readonly immutable?: boolean;
  /** Absent for an object without data, which a controller populates. */
  readonly keys?: ReadonlySet<string>;
  /** Whether the object's metadata asks a controller to add keys. */
  readonly isControllerManaged?: boolean;
  /** The keys whose value is empty. */
  readonly emptyKeys?: ReadonlySet<string>;
  /** The keys of a ConfigMap that hold a Google credential file. */
  readonly externalAccounts?: ReadonlyMap<string, ExternalAccount>;
  /** The entries of a ConfigMap that, as variables, name a token. */
  readonly tokenVariables?: ReadonlyMap<string, string>;
}

/** Finds an object in the pod's namespace, if the input has it. */
export type ObjectLookup = (kind: ReferencedKind, name: string) => ReferencedObject | undefined;

export const EMPTY_LOOKUP: ObjectLookup = () => undefined;

/** Every namespace has these two, whether or not the input does. */
export function addBuiltInObjects(lookup: ObjectLookup): ObjectLookup {
  return (kind, name) => {
    const found = lookup(kind, name);
    if (found) return found;
    if (kind === 'ServiceAccount' && name === 'default') return { annotations: {} };
    return kind === 'ConfigMap' && name === ROOT_CA.configMap ? { annotations: {}, keys: new Set([ROOT_CA.key]) } : undefined;
  };
}

/** The summary of a ServiceAccount, Secret or ConfigMap; nothing for any other object. */
export function summarizeObject(object: JsonObject): ReferencedObject | undefined {
  if (object.apiVersion !== 'v1') return undefined;
  switch (object.kind) {
    case 'ServiceAccount':
      return {
        annotations: readObject(object.metadata?.annotations),
        labels: readObject(object.metadata?.labels),
        automount: object.automountServiceAccountToken !== false,
        hasVendorKey: hasVendorKey(readObject(object.metadata)),
      };
    case 'Secret':
      return {
        annotations: {},
        type: readString(object.type),
        immutable: object.immutable === true,
        isControllerManaged: isControllerManaged(object),
        keys: object.type === STATIC_TOKEN_TYPE ? undefined : listDataKeys(object.data, object.stringData),
        emptyKeys: listEmptyKeys({ ...readObject(object.data), ...readObject(object.stringData) }),
      };
    case 'ConfigMap':
      return {
        annotations: {},
        immutable: object.immutable === true,
        isControllerManaged: isControllerManaged(object),
        keys: listDataKeys(object.data, object.binaryData),
        emptyKeys: listEmptyKeys(readObject(object.data)),
        externalAccounts: findExternalAccounts(readObject(object.data)),
        tokenVariables: findTokenVariables(readObject(object.data)),
      };
    default:
      return undefined;
  }
}

function listDataKeys(...maps: unknown[]): Set<string> | undefined {
  const keys = new Set(maps.filter(isObject).flatMap(Object.keys));
  return keys.size > 0 ? keys : undefined;
}

function listEmptyKeys(data: JsonObject): Set<string> {
  return new Set(Object.keys(data).filter((key) => (data[key] ?? '') === ''));
}

/** Labels and annotations of cert-manager, OpenShift's service CA, replicators, secret generators, Sealed Secrets and the like. */
const CONTROLLER_KEY = /cert-manager|inject|reflect|replicat|generat|sealedsecrets|external-secrets|kubed|kustomize\.config\.k8s\.io\/behavior/;

function isControllerManaged({ metadata }: JsonObject): boolean {
  return [metadata?.labels, metadata?.annotations].some((map) => Object.keys(readObject(map)).some((key) => CONTROLLER_KEY.test(key)));
}

function findExternalAccounts(data: JsonObject): Map<string, ExternalAccount> | undefined {
  let credentialFiles: Map<string, ExternalAccount> | undefined;
  for (const key in data) {
    const credentialFile = readExternalAccount(data[key]);
    if (credentialFile) (credentialFiles ??= new Map()).set(key, credentialFile);
  }
  return credentialFiles;
}

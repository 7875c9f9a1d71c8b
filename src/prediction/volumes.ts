import { cleanPath } from '../common/paths';
import { FieldPath, JsonObject, indexBy, readInteger, isObject, readObjectArray, readObject, readString } from '../common/values';
import { ExternalAccount, readExternalAccount } from '../kubernetes/google-credentials';
import { ObjectLookup } from '../kubernetes/referenced-objects';
import { predictToken, Token } from '../kubernetes/token';

export const SOURCE_KINDS = ['secret', 'configMap', 'downwardAPI', 'serviceAccountToken', 'clusterTrustBundle', 'podCertificate'] as const;
export type SourceKind = typeof SOURCE_KINDS[number];

/** The volume types whose files the kubelet writes. They are always mounted read-only. */
export const KUBELET_MANAGED_TYPES = ['projected', 'secret', 'configMap', 'downwardAPI'] as const;
export const POD_CERTIFICATE_PATHS = ['credentialBundlePath', 'keyPath', 'certificateChainPath'];
export const DEFAULT_MODE = 0o644;
/** An object with more keys becomes one wildcard, so that the cost of a pod does not grow with the objects that it mounts. */
const MAX_EXPANDED_KEYS = 100;

/** A UID or GID; `assigned` is one that OpenShift picks from the namespace's range. */
export type Id = number | 'assigned';

/** The UID and GID that decide who owns a pod's files. */
export interface Ownership {
  /** The UID that all containers share. */
  readonly fsUser?: Id;
  readonly fsGroup?: Id;
}

export interface PredictedFile {
  readonly source: SourceKind;
  /** The clean path within the volume. Absent in a wildcard, which stands for all keys of an object that is very large or not in the input. */
  readonly path?: string;
  /** Of a wildcard for an object in the input. */
  readonly keys?: ReadonlySet<string>;
  readonly externalAccounts?: ReadonlyMap<string, ExternalAccount>;
  /** The path as the manifest gives it. */
  readonly declaredPath?: unknown;
  readonly fieldPath: FieldPath;
  readonly owner: Id;
  readonly group: Id;
  readonly mode: number;
  /** The mode that the manifest gives, before the kubelet adjusts it. */
  readonly requestedMode: number;
  readonly token?: Token;
  /** The Secret or ConfigMap, and the key in it. */
  readonly objectName?: string;
  readonly key?: string;
  readonly externalAccount?: ExternalAccount;
}

/** One source of a projected volume, or the only one of a Secret, ConfigMap or downward API volume. */
export interface PredictedSource {
  readonly kind: SourceKind;
  readonly fields: JsonObject;
  readonly fieldPath: FieldPath;
}

export interface PredictedVolume {
  readonly name: string;
  /** The key that gives the volume its type, such as `projected` or `emptyDir`. */
  readonly type: string;
  readonly fields: JsonObject;
  readonly fieldPath: FieldPath;
  /** The component that adds the volume to the pod; absent for one that the author wrote. */
  readonly addedBy?: string;
  /** Whether the kubelet writes the files, so that they can be predicted. */
  readonly isKubeletManaged: boolean;
  readonly sources: readonly PredictedSource[];
  /** In the order of writing: of two with one path, the later stays. */
  readonly files: readonly PredictedFile[];
  readonly filesByPath: ReadonlyMap<string | undefined, PredictedFile>;
  readonly wildcards: readonly PredictedFile[];
}

export interface VolumeContext extends Ownership {
  readonly lookup: ObjectLookup;
  /** The pod's, for downward API files. */
  readonly annotations?: JsonObject;
  /** The cluster's issuer, which is an audience of the API server. */
  readonly issuer?: string;
  /** Whether the API server drops `defaultUser` and `user`. */
  readonly ignoresUserFields?: boolean;
}

export function predictVolume(fields: JsonObject, fieldPath: FieldPath, context: VolumeContext, addedBy?: string): PredictedVolume {
  const managedType = KUBELET_MANAGED_TYPES.find((key) => isObject(fields[key]));
  const type = managedType ?? Object.keys(fields).find((key) => key !== 'name' && isObject(fields[key])) ?? 'emptyDir';
  const sources = managedType ? listSources(managedType, fields[type], [...fieldPath, type]) : [];
  const files = sources.flatMap((source) => predictFiles(source, fields[type], context));
  return {
    name: readString(fields.name) ?? '',
    type,
    fields,
    fieldPath,
    addedBy,
    isKubeletManaged: managedType !== undefined,
    sources,
    files,
    filesByPath: indexBy(files, 'path'),
    wildcards: files.filter(({ path }) => path === undefined),
  };
}

/** The file that `wildcard` has for `key`. */
export function expandWildcard(wildcard: PredictedFile, key: string): PredictedFile {
  return { ...wildcard, path: key, declaredPath: key, key, externalAccount: wildcard.externalAccounts?.get(key) };
}

/** The file at the clean `path` within `volume`, if it is known to exist. */
export function findFile(volume: PredictedVolume, path: string): PredictedFile | undefined {
  const wildcard = volume.wildcards.findLast(({ keys }) => keys?.has(path));
  return volume.filesByPath.get(path) ?? (wildcard && expandWildcard(wildcard, path));
}

/** Whether `volume` is of a type that holds credentials. */
export function isCredentialVolume(volume: PredictedVolume | undefined): volume is PredictedVolume & { type: 'projected' | 'secret' } {
  return volume?.type === 'projected' || volume?.type === 'secret';
}

/** Whether the input names every file of `volume`. */
export function areAllFilesKnown(volume: PredictedVolume): boolean {
  return volume.isKubeletManaged && volume.wildcards.every(({ keys }) => keys);
}

function listSources(type: typeof KUBELET_MANAGED_TYPES[number], fields: JsonObject, fieldPath: FieldPath): PredictedSource[] {
  if (type !== 'projected') return [{ kind: type, fields, fieldPath }];
  const sources: PredictedSource[] = [];
  readObjectArray(fields.sources).forEach((entry, index) => {
    const kind = SOURCE_KINDS.find((key) => isObject(entry[key]));
    if (kind) sources.push({ kind, fields: entry[kind], fieldPath: [...fieldPath, 'sources', index, kind] });
  });
  return sources;
}

/** @param defaults the volume's `defaultMode` and `defaultUser` */
function predictFiles({ kind, fields, fieldPath }: PredictedSource, defaults: JsonObject, context: VolumeContext): PredictedFile[] {
  const createFile = (declaredPath: unknown, filePath: FieldPath, item: JsonObject, details?: Partial<PredictedFile>): PredictedFile => {
    const requestedMode = readInteger(item.mode) ?? readInteger(defaults.defaultMode) ?? DEFAULT_MODE;
    const user = context.ignoresUserFields ? undefined : readInteger(item.user) ?? readInteger(defaults.defaultUser);
    const path = declaredPath === undefined ? undefined : cleanPath(readString(declaredPath) ?? '');
    const { owner, group, mode } = predictPermissions(kind, requestedMode, user, context);
    return { source: kind, path, declaredPath, fieldPath: filePath, owner, group, mode, requestedMode, ...details };
  };
  const createIssuedFile = (field: string, details?: Partial<PredictedFile>): PredictedFile => {
    return createFile(fields[field] ?? '', [...fieldPath, field], { user: fields.user }, details);
  };
  switch (kind) {
    case 'serviceAccountToken':
      return [createIssuedFile('path', { token: predictToken(fields, context.issuer) })];
    case 'clusterTrustBundle':
      return [createIssuedFile('path')];
    case 'podCertificate':
      return POD_CERTIFICATE_PATHS.filter((field) => fields[field]).map((field) => createIssuedFile(field));
    case 'downwardAPI':
      return readObjectArray(fields.items).map((item, index) => {
        const annotation = /^metadata\.annotations\['(.+)'\]$/.exec(readString(item.fieldRef?.fieldPath) ?? '')?.[1];
        const externalAccount = annotation ? readExternalAccount(readObject(context.annotations)[annotation]) : undefined;
        return createFile(item.path ?? '', [...fieldPath, 'items', index, 'path'], item, { externalAccount });
      });
    default: {
      const objectName = readString(fields.name) ?? readString(fields.secretName) ?? '';
      const { keys, externalAccounts } = context.lookup(kind === 'secret' ? 'Secret' : 'ConfigMap', objectName) ?? {};
      const getDetails = (key?: string): Partial<PredictedFile> => ({ objectName, key, externalAccount: externalAccounts?.get(key ?? '') });
      const items = readObjectArray(fields.items);
      if (items.length > 0) {
        const files = items.map((item, index) => createFile(item.path ?? '', [...fieldPath, 'items', index, 'path'], item, getDetails(readString(item.key))));
        return fields.optional === true && keys ? files.filter(({ key }) => keys.has(key!)) : files;
      }
      if (!keys || keys.size > MAX_EXPANDED_KEYS) return [createFile(undefined, fieldPath, {}, { objectName, keys, externalAccounts })];
      return [...keys].map((key) => createFile(key, fieldPath, {}, getDetails(key)));
    }
  }
}

/** The kubelet's arithmetic for one file: `collectData` in its projected plugin, then the fsGroup pass. */
function predictPermissions(
  source: SourceKind, requestedMode: number, user: number | undefined, { fsUser, fsGroup }: Ownership,
): Pick<PredictedFile, 'owner' | 'group' | 'mode'> {
  const isIssued = source === 'serviceAccountToken' || source === 'clusterTrustBundle' || source === 'podCertificate';
  const owner = user ?? (isIssued ? fsUser : undefined);
  const mode = isIssued && (owner !== undefined || fsGroup !== undefined) ? 0o600 : requestedMode;
  return { owner: owner ?? 0, group: fsGroup ?? 0, mode: fsGroup === undefined ? mode : mode | 0o440 };
}

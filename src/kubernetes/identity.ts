import { ROOT_CA } from './referenced-objects';
import { API_ACCESS_DIRECTORY } from './token';
import { RelyingParty } from './vendors';
import { ProjectedVolumeSource, Volume, VolumeProjection } from '../../imports/k8s';
import { DNS_LABEL } from '../common/dns-label';
import { joinPath } from '../common/paths';
import { omitUndefined } from '../common/values';

/** A projected volume that can be attached to any pod, with the token and variables that go with it. */
export interface Identity {
  readonly volumeName: string;
  readonly mountPath: string;
  /** Absent in a plain projected volume. */
  readonly token?: {
    /** Absent for the API server's own. */
    readonly audience?: string;
    readonly path: string;
    /** Absent: an hour, or longer in a pod with a long termination grace period. */
    readonly expirationSeconds?: number;
  };
  readonly sources: readonly VolumeProjection[];
  /** The number of leading `sources` that the identity type adds, before the user's own. */
  readonly stockSources?: number;
  /** Absent: 0440 where the pod can have an fsGroup, else 0444. */
  readonly mode?: number;
  readonly env?: Readonly<Record<string, string>>;
  readonly podAnnotations?: Readonly<Record<string, string>>;
  /** The relying party whose layout this is. Only then may it use the volume name of that relying party's webhook. */
  readonly relyingParty?: RelyingParty;
}

// The options below are the constructs' props and the blueprints' keys as plain data, with durations in seconds.

export interface VolumeOptions {
  readonly volumeName?: string;
  readonly mountPath?: string;
  readonly sources?: readonly VolumeProjection[];
  readonly mode?: number;
}

export interface ApiAccessOptions extends Omit<VolumeOptions, 'mountPath'> {
  readonly expiration?: number;
  readonly tokenEnv?: string;
}

export interface TokenOptions extends VolumeOptions, ApiAccessOptions {
  readonly audience: string;
  readonly tokenPath?: string;
}

export const API_TOKEN_PATH = 'token';

/** The sources of the API access directory other than its token. */
function createApiAccessSources(): VolumeProjection[] {
  return [
    { configMap: { name: ROOT_CA.configMap, items: [{ key: ROOT_CA.key, path: ROOT_CA.key }] } },
    { downwardAPI: { items: [{ path: 'namespace', fieldRef: { fieldPath: 'metadata.namespace' } }] } },
  ];
}

/** The volume that admission adds, with another token lifetime. */
export function createApiAccessProjection(expirationSeconds: number): ProjectedVolumeSource {
  return { sources: [{ serviceAccountToken: { expirationSeconds, path: API_TOKEN_PATH } }, ...createApiAccessSources()] };
}

export const MAX_VOLUME_NAME = 63;

/** Converts a construct's id to a DNS label. */
export function toDnsLabel(name: string): string {
  if (DNS_LABEL.test(name)) return name;
  return name.normalize().replace(/([a-z0-9])([A-Z])/g, '$1-$2').toLowerCase().replace(/[^a-z0-9-]+/g, '-').slice(0, MAX_VOLUME_NAME).replace(/^-+|-+$/g, '');
}

/** @param name the construct's id, or the name in a blueprint */
export function createProjectedVolume(name: string, options: VolumeOptions): Identity {
  return createIdentity(name, options);
}

export function createWorkloadIdentity(name: string, options: TokenOptions): Identity {
  // An absent audience would be the API server's; an empty one fails validation.
  return createIdentity(name, options, { audience: options.audience ?? '', path: options.tokenPath ?? 'token', expirationSeconds: options.expiration });
}

export function createApiAccess(name: string, options: ApiAccessOptions = {}): Identity {
  const stockSources = createApiAccessSources();
  const sources = [...stockSources, ...options.sources ?? []];
  const token = { audience: undefined, path: API_TOKEN_PATH, expirationSeconds: options.expiration };
  return { ...createIdentity(name, { ...options, sources, mountPath: API_ACCESS_DIRECTORY }, token), stockSources: stockSources.length };
}

function createIdentity(name: string, options: VolumeOptions & ApiAccessOptions, token?: Identity['token']): Identity {
  const volumeName = options.volumeName ?? toDnsLabel(name);
  const mountPath = options.mountPath ?? `/var/run/secrets/identities/${volumeName}`;
  const env = token && options.tokenEnv !== undefined ? { [options.tokenEnv]: joinPath(mountPath, token.path) } : undefined;
  return { volumeName, mountPath, token, sources: options.sources ?? [], mode: options.mode, env };
}

/** The token's absolute path in a container. */
export function getTokenFile({ mountPath, token }: Identity): string {
  return joinPath(mountPath, token!.path);
}

/** The identity as an entry of `volumes` that shares no object with any other. */
export function toVolume(identity: Identity, defaultMode: number, defaultSeconds: number): Volume {
  const { token } = identity;
  const sources = identity.sources.map(cloneDefined);
  if (token) {
    const { audience, expirationSeconds = defaultSeconds, path } = token;
    sources.unshift({ serviceAccountToken: omitUndefined({ audience, expirationSeconds, path }) });
  }
  for (const { serviceAccountToken } of sources) {
    if (serviceAccountToken) serviceAccountToken.expirationSeconds ??= defaultSeconds;
  }
  return { name: identity.volumeName, projected: { defaultMode: identity.mode ?? defaultMode, sources } };
}

function cloneDefined<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(cloneDefined) as T;
  const fields = omitUndefined(value);
  for (const key in fields) fields[key] = cloneDefined(fields[key]);
  return fields;
}

import { Workload } from './workload';
import { throwValidationError } from '../common/errors';
import { isPlaceholder } from '../common/placeholder';
import { JsonObject, readObjectArray, readObject, quote, readString } from '../common/values';

export const PLATFORMS = ['kubernetes', 'openshift', 'windows'] as const;
export type PlatformName = typeof PLATFORMS[number];

/** What the user has declared about the cluster that the manifests are for. */
export interface ClusterSettings {
  readonly platform?: PlatformName;
  /** Such as `1.34`. */
  readonly kubernetesVersion?: string;
  /** Entries of the form `Name`, `Name=true` or `Name=false`. Of two for one gate, the later applies. */
  readonly featureGates?: readonly string[];
  /** The exact `iss` of the cluster's tokens. */
  readonly issuer?: string;
}

/** A feature gate, with the first minor version that has it and the first that enables it by default. */
export interface FeatureGate {
  readonly gate: string;
  readonly since: number;
  readonly onByDefault: number;
}

/** The gate of a volume's `defaultUser` and an item's `user`. */
export const USER_FIELDS_GATE: FeatureGate = { gate: 'AtomicWriteVolumeUserFields', since: 37, onByDefault: 38 };

/** The projection sources behind a feature gate. */
export const GATED_SOURCES = {
  clusterTrustBundle: { gate: 'ClusterTrustBundleProjection', since: 29, onByDefault: 37 },
  podCertificate: { gate: 'PodCertificateRequest', since: 34, onByDefault: 37 },
} as const;

export const SHOW_ISSUER_COMMAND = '`kubectl get --raw /.well-known/openid-configuration`';

export const OS_LABEL = 'kubernetes.io/os';
export const BETA_OS_LABEL = 'beta.kubernetes.io/os';
export const REQUIRED_SCC_ANNOTATION = 'openshift.io/required-scc';

/** Fields that the API server rejects in a pod whose `os.name` is `windows`, even when they are `false`. */
export const LINUX_ONLY = {
  pod: [
    'runAsUser', 'runAsGroup', 'fsGroup', 'fsGroupChangePolicy', 'supplementalGroups', 'supplementalGroupsPolicy',
    'seLinuxOptions', 'seLinuxChangePolicy', 'seccompProfile', 'appArmorProfile', 'sysctls',
  ],
  container: [
    'runAsUser', 'runAsGroup', 'privileged', 'allowPrivilegeEscalation', 'capabilities', 'readOnlyRootFilesystem',
    'procMount', 'seLinuxOptions', 'seccompProfile', 'appArmorProfile',
  ],
} as const;

export function parseMinorVersion(version: string): number {
  const minor = /^v?1\.(\d+)(\.\d+([-+].*)?)?$/.exec(version)?.[1];
  return minor ? Number(minor) : throwValidationError(`the Kubernetes version ${quote(version)} is not a version`, 'write it like "1.34"');
}

export function getMinorVersion({ kubernetesVersion }: ClusterSettings): number | undefined {
  return kubernetesVersion === undefined ? undefined : parseMinorVersion(kubernetesVersion);
}

/** The state that `featureGates` gives to `gate`; undefined if it has no entry for it. */
export function getDeclaredGateState({ featureGates }: ClusterSettings, gate: string): boolean | undefined {
  const entry = featureGates?.findLast((candidate) => candidate.split('=')[0] === gate);
  return entry === undefined ? undefined : !entry.endsWith('=false');
}

/** Undefined if neither the gate nor the version is declared. */
export function isFeatureEnabled(cluster: ClusterSettings, { gate, since, onByDefault }: FeatureGate): boolean | undefined {
  const minor = getMinorVersion(cluster);
  if (minor !== undefined && minor < since) return false;
  return getDeclaredGateState(cluster, gate) ?? (minor === undefined ? undefined : minor >= onByDefault);
}

/** @throws ValidationError for a setting that would be misread */
export function validateClusterSettings({ platform, kubernetesVersion, featureGates, issuer }: ClusterSettings): void {
  if (issuer !== undefined && (typeof issuer !== 'string' || !(/^https:\/\/[\w.:[\]-]+(\/[^\s?#*$]*)?$/.test(issuer) || isPlaceholder(issuer)))) {
    throwValidationError(`the issuer ${quote(issuer)} is not an https URL without a query, so no one can fetch its keys`, `use the one that ${SHOW_ISSUER_COMMAND} prints`);
  }
  if (platform !== undefined && !PLATFORMS.includes(platform)) {
    throwValidationError(`the platform ${quote(platform)} is unknown`, `use one of ${PLATFORMS.join(', ')}`);
  }
  // YAML reads 1.30 as the number 1.3.
  if (typeof kubernetesVersion === 'number') throwValidationError('the Kubernetes version is a number, which loses a trailing zero', 'put it in quotes');
  if (kubernetesVersion !== undefined) parseMinorVersion(kubernetesVersion);
  if (featureGates !== undefined && !Array.isArray(featureGates)) throwValidationError('the feature gates are not a list', 'list the gates that are on by name');
  const malformed = featureGates?.find((gate) => !/^[A-Z][A-Za-z0-9]*(=(true|false))?$/.test(gate));
  if (malformed !== undefined) {
    throwValidationError(`${quote(malformed)} is not the name of a feature gate`, `write Name, Name=true or Name=false, like ${GATED_SOURCES.clusterTrustBundle.gate}`);
  }
}

/** Each setting of `overrides` replaces that of `base`, except that the feature gates add up. */
export function overrideClusterSettings(base: ClusterSettings, overrides: ClusterSettings): ClusterSettings {
  const merged = { ...base, ...overrides };
  return base.featureGates && overrides.featureGates ? { ...merged, featureGates: [...base.featureGates, ...overrides.featureGates] } : merged;
}

/** The platform of one pod. The pod's own fields take precedence, as a cluster can mix Linux and Windows nodes. */
export function detectPlatform({ spec, metadata, live }: Workload, cluster: ClusterSettings): PlatformName {
  const os = detectOperatingSystem(spec);
  if (os === 'windows' || (os === undefined && cluster.platform === 'windows')) return 'windows';
  // A live pod already holds the UID and GID that OpenShift assigned, and only the restricted SCCs assign any.
  if (live) return 'kubernetes';
  const scc = readString(metadata.annotations?.[REQUIRED_SCC_ANNOTATION]);
  return (scc ? scc.startsWith('restricted') : cluster.platform === 'openshift') ? 'openshift' : 'kubernetes';
}

function detectOperatingSystem(spec: JsonObject): string | undefined {
  const selector = readObject(spec.nodeSelector);
  const declared = readString(spec.os?.name) ?? readString(selector[OS_LABEL]) ?? readString(selector[BETA_OS_LABEL]);
  if (declared) return declared;
  const terms = readObjectArray(spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms);
  if (terms.length === 0) return undefined;
  const systems = new Set(terms.flatMap((term) => {
    return readObjectArray(term.matchExpressions).find(({ key, operator }) => key === OS_LABEL && operator === 'In')?.values;
  }));
  return systems.size === 1 ? readString([...systems][0]) : undefined;
}

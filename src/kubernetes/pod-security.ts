// Pod Security `restricted`, as kubernetes/pod-security-admission defines it up to Kubernetes 1.38.
import { ClusterSettings, parseMinorVersion } from './cluster';
import { Workload } from './workload';
import { Problem } from '../common/errors';
import { FieldPath, JsonObject, isObject, readObjectArray, readObject, quote, formatFieldPath } from '../common/values';

/** The minor version that applies when `kubernetesVersion` is not declared. */
const DEFAULT_MINOR_VERSION = 34;
const LATEST_MINOR_VERSION = 38;
const ROOT_IN_USER_NAMESPACE_SINCE = 35;
const HANDLER_HOST_FORBIDDEN_SINCE = 34;

const VOLUME_TYPES = ['configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim', 'projected', 'secret'];
const PROFILE_TYPES = ['RuntimeDefault', 'Localhost'];
const APPARMOR_ANNOTATION = 'container.apparmor.security.beta.kubernetes.io/';

/** Each value, with the minor version that first allows it. */
type VersionedValues = Readonly<Record<string, number>>;

const SELINUX_TYPES: VersionedValues = { container_t: 0, container_init_t: 0, container_kvm_t: 0, container_engine_t: 31 };
const SAFE_SYSCTLS: VersionedValues = {
  'kernel.shm_rmid_forced': 0,
  'net.ipv4.ip_local_port_range': 0,
  'net.ipv4.ip_unprivileged_port_start': 0,
  'net.ipv4.ping_group_range': 0,
  'net.ipv4.tcp_syncookies': 0,
  'net.ipv4.ip_local_reserved_ports': 27,
  'net.ipv4.tcp_fin_timeout': 29,
  'net.ipv4.tcp_keepalive_intvl': 29,
  'net.ipv4.tcp_keepalive_probes': 29,
  'net.ipv4.tcp_keepalive_time': 29,
  'net.ipv4.tcp_rmem': 32,
  'net.ipv4.tcp_wmem': 32,
  'net.ipv4.tcp_notsent_lowat': 37,
  'net.ipv4.tcp_slow_start_after_idle': 37,
};

interface PolicyContext {
  readonly minorVersion: number;
  readonly spec: JsonObject;
}

type Predicate = (value: unknown, context: PolicyContext) => boolean;

/** A field that is set must satisfy its predicate. The policy of a list applies to each item. */
interface Policy {
  readonly [field: string]: Policy | Predicate;
}

function allowValues(...allowed: unknown[]): Predicate {
  return (value) => allowed.includes(value);
}

function allowVersionedValues(values: VersionedValues): Predicate {
  return (value, { minorVersion }) => minorVersion >= values[String(value)];
}

const SECURITY_CONTEXT: Policy = {
  runAsUser: (uid, context) => uid !== 0 || allowsRoot(context),
  runAsNonRoot: (value, context) => value === true || allowsRoot(context),
  privileged: allowValues(false),
  allowPrivilegeEscalation: allowValues(false),
  procMount: allowValues('Default'),
  cgroupOptions: { mountMode: allowValues('ReadOnly') },
  windowsOptions: { hostProcess: allowValues(false) },
  seccompProfile: { type: allowValues(...PROFILE_TYPES) },
  appArmorProfile: { type: allowValues(...PROFILE_TYPES) },
  seLinuxOptions: { type: allowVersionedValues(SELINUX_TYPES), user: allowValues(), role: allowValues() },
  sysctls: { name: allowVersionedValues(SAFE_SYSCTLS) },
  capabilities: { add: allowValues('NET_BIND_SERVICE') },
};

const ACTION: Policy = { host: (_host, { minorVersion }) => minorVersion < HANDLER_HOST_FORBIDDEN_SINCE };
const HANDLER: Policy = { httpGet: ACTION, tcpSocket: ACTION };

const CONTAINER: Policy = {
  securityContext: SECURITY_CONTEXT,
  hostCgroupNamespace: allowValues(false),
  ports: { hostPort: allowValues(0) },
  livenessProbe: HANDLER,
  readinessProbe: HANDLER,
  startupProbe: HANDLER,
  lifecycle: { postStart: HANDLER, preStop: HANDLER },
};

const POD: Policy = {
  hostNetwork: allowValues(false),
  hostPID: allowValues(false),
  hostIPC: allowValues(false),
  securityContext: SECURITY_CONTEXT,
  initContainers: CONTAINER,
  containers: CONTAINER,
  ephemeralContainers: CONTAINER,
};

function createPolicyContext(spec: JsonObject, { kubernetesVersion }: ClusterSettings): PolicyContext {
  return { spec, minorVersion: kubernetesVersion === undefined ? DEFAULT_MINOR_VERSION : parseMinorVersion(kubernetesVersion) };
}

function allowsRoot({ spec, minorVersion }: PolicyContext): boolean {
  return spec.hostUsers === false && minorVersion >= ROOT_IN_USER_NAMESPACE_SINCE;
}

/** Whether `restricted` lets the pod run as root, because it has its own user namespace. */
export function isRootAllowed(spec: JsonObject, cluster: ClusterSettings): boolean {
  return allowsRoot(createPolicyContext(spec, cluster));
}

function createViolation(fieldPath: FieldPath, description: string, firstMinorVersion?: number): Problem {
  const versionHint = firstMinorVersion ? `declare a kubernetesVersion of 1.${firstMinorVersion} or later, which allows it; or ` : '';
  return {
    fieldPath,
    message: `${formatFieldPath(fieldPath)} ${description}, which Pod Security "restricted" forbids`,
    fix: `${versionHint}remove it, or attach the identities without securing this workload`,
  };
}

function findViolations(value: unknown, policy: Policy | Predicate, fieldPath: FieldPath, context: PolicyContext): Problem[] {
  if (value === undefined || value === null || value === '') return [];
  if (Array.isArray(value)) return value.flatMap((item, index) => findViolations(item, policy, [...fieldPath, index], context));
  if (typeof policy === 'function') {
    return policy(value, context) ? [] : [createViolation(fieldPath, `is ${quote(value)}`, findFirstAllowingVersion(value, policy, context))];
  }
  return Object.keys(readObject(value)).filter((key) => Object.hasOwn(policy, key)).flatMap((key) => {
    return findViolations((value as JsonObject)[key], policy[key], [...fieldPath, key], context);
  });
}

function findFirstAllowingVersion(value: unknown, predicate: Predicate, context: PolicyContext): number | undefined {
  for (let minorVersion = context.minorVersion + 1; minorVersion <= LATEST_MINOR_VERSION; minorVersion++) {
    if (predicate(value, { ...context, minorVersion })) return minorVersion;
  }
  return undefined;
}

/** The fields of a pod that `restricted` forbids in the cluster's version. Required fields that the pod omits are not listed. */
export function findRestrictedViolations({ fieldPath, metadata, spec }: Workload, cluster: ClusterSettings = {}): Problem[] {
  const context = createPolicyContext(spec, cluster);
  const volumeViolations = readObjectArray(spec.volumes).flatMap((volume, index) => {
    const type = Object.keys(volume).find((key) => isObject(volume[key]) && !VOLUME_TYPES.includes(key));
    return type ? createViolation([...fieldPath, 'spec', 'volumes', index, type], 'is a volume type') : [];
  });
  const annotationViolations = Object.entries(readObject(metadata.annotations)).flatMap(([key, profile]) => {
    return key.startsWith(APPARMOR_ANNOTATION) ? findViolations(profile, isConfinedProfile, [...fieldPath, 'metadata', 'annotations', key], context) : [];
  });
  return [...findViolations(spec, POD, [...fieldPath, 'spec'], context), ...volumeViolations, ...annotationViolations];
}

function isConfinedProfile(profile: unknown): boolean {
  return typeof profile === 'string' && (profile === 'runtime/default' || profile.startsWith('localhost/'));
}

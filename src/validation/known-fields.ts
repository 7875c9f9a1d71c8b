import * as k8s from '../../imports/k8s';

/** The fields of one type. A field that holds an object, or a list of objects, has the shape of that object. */
export interface Shape {
  readonly title: string;
  readonly fields: ReadonlyMap<string, Shape | true>;
}

/** The compiler checks each list against the generated types; `Newer` adds fields of later Kubernetes versions. */
function defineShape<T, Newer extends string = never>(title: string, fields: Record<keyof T | Newer, Shape | true>): Shape {
  return { title, fields: new Map(Object.entries(fields)) };
}

const ITEM = defineShape<k8s.KeyToPath, 'user'>('an item', { key: true, mode: true, path: true, user: true });

const DOWNWARD_ITEM = defineShape<k8s.DownwardAPIVolumeFile, 'user'>('a downward API item', {
  fieldRef: defineShape<k8s.ObjectFieldSelector>('fieldRef', { apiVersion: true, fieldPath: true }),
  resourceFieldRef: defineShape<k8s.ResourceFieldSelector>('resourceFieldRef', { containerName: true, divisor: true, resource: true }),
  mode: true,
  path: true,
  user: true,
});

const SOURCE = defineShape<k8s.VolumeProjection>('an entry of sources', {
  serviceAccountToken: defineShape<k8s.ServiceAccountTokenProjection, 'user'>('serviceAccountToken', { audience: true, expirationSeconds: true, path: true, user: true }),
  secret: defineShape<k8s.SecretProjection>('a secret source', { items: ITEM, name: true, optional: true }),
  configMap: defineShape<k8s.ConfigMapProjection>('a configMap source', { items: ITEM, name: true, optional: true }),
  downwardAPI: defineShape<k8s.DownwardAPIProjection>('a downwardAPI source', { items: DOWNWARD_ITEM }),
  clusterTrustBundle: defineShape<k8s.ClusterTrustBundleProjection, 'user'>('clusterTrustBundle', {
    labelSelector: defineShape<k8s.LabelSelector>('labelSelector', { matchExpressions: true, matchLabels: true }),
    name: true,
    optional: true,
    path: true,
    signerName: true,
    user: true,
  }),
  podCertificate: defineShape<k8s.PodCertificateProjection, 'userAnnotations' | 'user'>('podCertificate', {
    certificateChainPath: true,
    credentialBundlePath: true,
    keyPath: true,
    keyType: true,
    maxExpirationSeconds: true,
    signerName: true,
    userAnnotations: true,
    user: true,
  }),
});

export const PROJECTED = defineShape<k8s.ProjectedVolumeSource, 'defaultUser'>('projected', { defaultMode: true, sources: SOURCE, defaultUser: true });

export const MOUNT = defineShape<k8s.VolumeMount, 'bindMountOptions'>('a volume mount', {
  mountPath: true,
  mountPropagation: true,
  name: true,
  readOnly: true,
  recursiveReadOnly: true,
  subPath: true,
  subPathExpr: true,
  bindMountOptions: true,
});

const COMMON_CONTEXT_FIELDS = {
  appArmorProfile: defineShape<k8s.AppArmorProfile>('appArmorProfile', { localhostProfile: true, type: true }),
  runAsGroup: true,
  runAsNonRoot: true,
  runAsUser: true,
  seLinuxOptions: defineShape<k8s.SELinuxOptions>('seLinuxOptions', { level: true, role: true, type: true, user: true }),
  seccompProfile: defineShape<k8s.SeccompProfile, 'oci'>('seccompProfile', { localhostProfile: true, type: true, oci: true }),
  windowsOptions: defineShape<k8s.WindowsSecurityContextOptions>('windowsOptions', {
    gmsaCredentialSpec: true, gmsaCredentialSpecName: true, hostProcess: true, runAsUserName: true,
  }),
} as const;

export const POD_CONTEXT = defineShape<k8s.PodSecurityContext>("the pod's securityContext", {
  ...COMMON_CONTEXT_FIELDS,
  fsGroup: true,
  fsGroupChangePolicy: true,
  seLinuxChangePolicy: true,
  supplementalGroups: true,
  supplementalGroupsPolicy: true,
  sysctls: true,
});

export const CONTAINER_CONTEXT = defineShape<k8s.SecurityContext, 'cgroupOptions'>("a container's securityContext", {
  ...COMMON_CONTEXT_FIELDS,
  allowPrivilegeEscalation: true,
  capabilities: defineShape<k8s.Capabilities>('capabilities', { add: true, drop: true }),
  cgroupOptions: true,
  privileged: true,
  procMount: true,
  readOnlyRootFilesystem: true,
});

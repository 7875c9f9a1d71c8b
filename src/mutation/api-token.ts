import { MutableWorkload } from './mutable-workload';
import { Volume, VolumeMount, VolumeProjection } from '../../imports/k8s';
import { ClusterSettings, REQUIRED_SCC_ANNOTATION } from '../kubernetes/cluster';
import { API_TOKEN_PATH, createApiAccessProjection } from '../kubernetes/identity';
import { getDefaultLifetime, LIFETIME } from '../kubernetes/token';
import { ADMISSION_VOLUME_PREFIX } from '../prediction/admission';

export const SHORT_LIVED_VOLUME_NAME = `${ADMISSION_VOLUME_PREFIX}short-lived`;

/** Knative Serving rejects a volume that no container mounts. This mount satisfies it, and exposes no token. */
const KNATIVE_MOUNT: VolumeMount = { name: SHORT_LIVED_VOLUME_NAME, mountPath: '/var/run/pod-namespace', subPath: 'namespace', readOnly: true };

/** OpenShift's admission plugin adds this fourth file. It is optional, so that the pod also starts on another distribution. */
function createOpenShiftServiceCaSource(): VolumeProjection {
  return { configMap: { name: 'openshift-service-ca.crt', items: [{ key: 'service-ca.crt', path: 'service-ca.crt' }], optional: true } };
}

/**
 * Replaces the automounted token, which is valid for a year, with a short-lived one.
 *
 * It does not mount the token. Admission mounts the first `kube-api-access-*` volume exactly where it would have mounted its
 * own, which depends on the ServiceAccount and includes injected sidecars.
 */
export function shortenApiToken({ apiVersion, spec, template }: MutableWorkload, cluster: ClusterSettings): void {
  if (spec.automountServiceAccountToken === false) return;
  const expirationSeconds = getDefaultLifetime(spec);
  const volumes = spec.volumes ?? [];
  const index = volumes.findIndex(({ name }) => String(name).startsWith(ADMISSION_VOLUME_PREFIX));
  if (index >= 0) {
    spec.volumes = volumes.with(index, replaceExtendedLifetime(volumes[index], expirationSeconds));
    return;
  }
  const projected = createApiAccessProjection(expirationSeconds);
  const isOpenShift = cluster.platform === 'openshift' || template.metadata?.annotations?.[REQUIRED_SCC_ANNOTATION];
  if (isOpenShift) projected.sources!.push(createOpenShiftServiceCaSource());
  spec.volumes = [...volumes, { name: SHORT_LIVED_VOLUME_NAME, projected }];
  const container = apiVersion.startsWith('serving.knative.dev/') && spec.containers[0];
  if (container) container.volumeMounts = [...container.volumeMounts ?? [], { ...KNATIVE_MOUNT }];
}

/** A manifest exported from a cluster already has admission's volume. Any other lifetime is the author's choice. */
function replaceExtendedLifetime(volume: Volume, expirationSeconds: number): Volume {
  const sources = volume.projected?.sources;
  const index = Array.isArray(sources) ? sources.findIndex(isExtendedToken) : -1;
  if (index < 0) return volume;
  const serviceAccountToken = { ...sources![index].serviceAccountToken!, expirationSeconds };
  return { ...volume, projected: { ...volume.projected, sources: sources!.with(index, { serviceAccountToken }) } };
}

function isExtendedToken(source: VolumeProjection | null): boolean {
  return source?.serviceAccountToken?.path === API_TOKEN_PATH && source.serviceAccountToken.expirationSeconds === LIFETIME.extended;
}

/** Turns automounting off, and removes the volume of an earlier `shortenApiToken` unless a container mounts it explicitly. */
export function disableAutomount({ spec, containers }: MutableWorkload): void {
  spec.automountServiceAccountToken = false;
  for (const container of containers) {
    const index = container.volumeMounts?.findIndex(isKnativeMount) ?? -1;
    if (index >= 0) container.volumeMounts = container.volumeMounts!.toSpliced(index, 1);
  }
  const isShortLived = ({ name }: { name: string }): boolean => name === SHORT_LIVED_VOLUME_NAME;
  if (!spec.volumes?.some(isShortLived) || containers.some(({ volumeMounts }) => volumeMounts?.some(isShortLived))) return;
  spec.volumes = spec.volumes.filter((volume) => !isShortLived(volume));
  if (spec.volumes.length === 0) delete spec.volumes;
}

function isKnativeMount({ name, mountPath }: VolumeMount): boolean {
  return name === KNATIVE_MOUNT.name && mountPath === KNATIVE_MOUNT.mountPath;
}

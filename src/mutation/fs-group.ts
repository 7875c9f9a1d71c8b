import { MutableWorkload } from './mutable-workload';
import { JsonObject, quote, readInteger, readObjectArray } from '../common/values';
import { PlatformName } from '../kubernetes/cluster';
import { EMPTY_LOOKUP } from '../kubernetes/referenced-objects';
import { claimsVolumes, listDeclaredContainers, Workload } from '../kubernetes/workload';
import { predictProcess, Process } from '../prediction/process';
import { PredictedVolume, predictVolume } from '../prediction/volumes';

/** The UID and GID of distroless images, and of Secure workloads. */
export const DEFAULT_ID = 65532;

export const GROUP_READABLE_MODE = 0o440;
export const WORLD_READABLE_MODE = 0o444;

/** The mode with which every container can read an identity's files. OpenShift assigns an fsGroup, and Windows ignores modes. */
export function getDefaultMode({ spec }: MutableWorkload, platform: PlatformName): number {
  return platform !== 'kubernetes' || hasFsGroup(spec) ? GROUP_READABLE_MODE : WORLD_READABLE_MODE;
}

/** Gives an existing workload an fsGroup, unless that would change access to anything but the volumes in `identityVolumeNames`. */
export function addFsGroupIfSafe({ spec, workload }: MutableWorkload, identityVolumeNames: ReadonlySet<string>): void {
  if (hasFsGroup(spec) || findFsGroupConflict(workload, identityVolumeNames)) return;
  spec.securityContext = { ...spec.securityContext, fsGroup: selectFsGroup(spec) };
}

export function hasFsGroup(spec: JsonObject): boolean {
  return readInteger(spec.securityContext?.fsGroup) !== undefined;
}

/** Never GID 0, which would grant access to every file of the root group. */
export function selectFsGroup(spec: JsonObject): number {
  return readInteger(spec.securityContext?.runAsGroup) || DEFAULT_ID;
}

/** Whether the pod has a volume whose content may predate it, and whose ownership an fsGroup may therefore change. */
export function hasPersistentVolume(workload: Workload): boolean {
  return claimsVolumes(workload)
    || predictVolumes(workload.spec).some(({ isKubeletManaged, type }) => !isKubeletManaged && type !== 'emptyDir' && type !== 'image');
}

/**
 * Why adding an fsGroup could change what a container can read or write, as a clause; nothing if it cannot.
 *
 * @param ignoredVolumeNames the volumes to which access is meant to change
 */
export function findFsGroupConflict(workload: Workload, ignoredVolumeNames: ReadonlySet<string>): string | undefined {
  const { spec } = workload;
  const describeChange = (subject: string): string => `an fsGroup would change access to ${subject}`;
  if (claimsVolumes(workload)) return describeChange('the persistent volumes that its controller adds');
  const volumes = predictVolumes(spec).filter(({ name }) => !ignoredVolumeNames.has(name));
  const containers = listDeclaredContainers(spec);
  const sharedVolumeNames = findVolumesSharedByUsers(containers, spec);
  // The kubelet changes the group of a persistent volume. In a hostPath or image volume, the processes gain the files of that group.
  const affected = volumes.find(({ isKubeletManaged, type }) => !isKubeletManaged && type !== 'emptyDir')
    ?? volumes.find(({ files }) => files.some(({ requestedMode }) => (requestedMode & WORLD_READABLE_MODE) !== WORLD_READABLE_MODE))
    // New files in an emptyDir inherit the fsGroup, so one user could read the 0640 files of another.
    ?? volumes.find(({ type, name }) => type === 'emptyDir' && sharedVolumeNames.has(name));
  if (affected) return describeChange(`the ${affected.type} volume ${quote(affected.name)}`);

  const rootContainer = containers.find((container) => !predictUser(container, spec).nonRoot);
  if (rootContainer) return `container ${quote(rootContainer.name)} is not declared non-root, and a process that switches user loses the fsGroup`;
  const declaredNames = new Set(readObjectArray(spec.volumes).map(({ name }) => name)).union(ignoredVolumeNames);
  const isFragment = containers
    .some(({ image, volumeMounts }) => !image || readObjectArray(volumeMounts).some(({ name }) => !declaredNames.has(name)));
  return isFragment ? describeChange('any volumes that an operator or a patch adds to this partial pod spec') : undefined;
}

/** The names of the volumes that are mounted by containers with different users. Without a UID, the image determines the user. */
function findVolumesSharedByUsers(containers: readonly JsonObject[], spec: JsonObject): Set<string> {
  const firstUserByVolume = new Map<string, unknown>();
  const sharedNames = new Set<string>();
  for (const container of containers) {
    const user = predictUser(container, spec).uid ?? container.image;
    for (const { name } of readObjectArray(container.volumeMounts)) {
      if (firstUserByVolume.getOrInsert(name, user) !== user) sharedNames.add(name);
    }
  }
  return sharedNames;
}

export function predictUser(container: JsonObject, spec: JsonObject): Process {
  return predictProcess(container, spec, 'kubernetes', {});
}

function predictVolumes(spec: JsonObject): PredictedVolume[] {
  return readObjectArray(spec.volumes).map((volume) => predictVolume(volume, [], { lookup: EMPTY_LOOKUP }));
}

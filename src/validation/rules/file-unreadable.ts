import { formatOctal, quote } from '../../common/values';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { findFsGroupConflict, hasFsGroup } from '../../mutation/fs-group';
import { listMountedFiles, MountedFile, PredictedContainer, PredictedMount } from '../../prediction/containers';
import { canRead, Process } from '../../prediction/process';
import { isCredentialVolume, PredictedFile } from '../../prediction/volumes';
import { bindVariable, celString, flattenStrings, listMounts, resolveSubPath, selectMountedFiles, toCelRecord } from '../cel';
import { formatList, describeContainer } from '../messages';
import { Rule } from '../rule';

function describeUser({ uid, nonRoot }: Process): string {
  if (uid === undefined) return nonRoot ? 'a non-root user' : "its image's user";
  return uid === 0 ? 'root without CAP_DAC_OVERRIDE' : `UID ${uid}`;
}

/** Why the image may make all of `files` readable after all. */
function getImageDependency({ uid, hasPrimaryGroup }: Process, files: readonly MountedFile[]): string | undefined {
  if (uid === undefined && files.every(({ file }) => file.owner !== 0)) return "the image's user may be the owner";
  // Charts rely on group 0 for Secret volumes, as images that are built for OpenShift have it.
  const isReadableByGroupZero = files.every(({ file, mount }) => mount.volume!.type === 'secret' && file.group === 0 && (file.mode & 0o040) !== 0);
  return isReadableByGroupZero && !hasPrimaryGroup ? 'runAsGroup is not set, so the image may give the process group 0' : undefined;
}

function listUnreadableMounts(container: PredictedContainer): { container: PredictedContainer; mount: PredictedMount; unreadable: MountedFile[] }[] {
  const isReadable = (file: PredictedFile): boolean => canRead(container.process, file) === 'yes';
  return container.mounts
    .filter(({ volume }) => isCredentialVolume(volume) && !volume.files.every(isReadable))
    .map((mount) => ({ container, mount, unreadable: listMountedFiles(mount).filter(({ file }) => !isReadable(file)) }))
    .filter(({ unreadable }) => unreadable.length > 0);
}

/** Whether `volume` chooses the owner of a file, in which case admission does not check it. */
const HAS_USER_FIELD = `(has(volume.fields.defaultUser) || volume.sources.exists(source,
  [?source.?serviceAccountToken, ?source.?clusterTrustBundle, ?source.?podCertificate, ?source.?secret, ?source.?configMap, ?source.?downwardAPI]
    .exists(fields, has(fields.user) || fields.?items.orValue([]).exists(item, has(item.user)))))`;

/** `predictProcess` in CEL, for `container`. An ID that the image chooses is -1. */
function predictCelProcess(): string {
  const getSetting = (key: string, fallback: string): string => `container.?securityContext.?${key}.orValue(variables.spec.?securityContext.?${key}.orValue(${fallback}))`;
  const hasCapability = (list: string, pattern: string): string => `container.?securityContext.?capabilities.?${list}.orValue([]).exists(name, name.matches('(?i)${pattern}'))`;
  const [uid, gid] = [getSetting('runAsUser', '-1'), getSetting('runAsGroup', '-1')];
  return toCelRecord({
    container: 'container',
    uid,
    mayBeRoot: `${uid} == 0 || ${uid} < 0 && !${getSetting('runAsNonRoot', 'false')}`,
    hasPrimaryGroup: `${gid} >= 0`,
    isInRootGroup: `${gid} == 0 || 0 in variables.spec.?securityContext.?supplementalGroups.orValue([])`,
    canOverrideModes: `container.?securityContext.?privileged.orValue(false) || ${hasCapability('add', 'DAC_(OVERRIDE|READ_SEARCH)$')} || !${hasCapability('drop', '^ALL$|DAC_OVERRIDE$')}`,
  });
}

export const fileUnreadable: Rule = {
  id: 'file-unreadable',
  severity: 'error',
  summary: "A container's user cannot read a file of a projected or Secret volume",
  pod(pod, report) {
    if (pod.platform === 'windows' || hasTemplateExpression(pod.workload.spec.securityContext?.fsGroup)) return;
    const unreadableMounts = pod.containers.flatMap(listUnreadableMounts);
    if (unreadableMounts.length === 0) return;
    const volumeNames = new Set(unreadableMounts.map(({ mount }) => mount.name));
    const conflict = hasFsGroup(pod.workload.spec) ? undefined : findFsGroupConflict(pod.workload, volumeNames);
    for (const { container, mount, unreadable } of unreadableMounts) {
      const { process } = container;
      const { fieldPath, type } = mount.volume!;
      const certain = unreadable.filter(({ file }) => canRead(process, file) === 'no');
      const files = formatList(certain.length > 0 ? certain : unreadable, 3, ({ file, path }) => `${quote(path)} (${file.owner}:${file.group} ${formatOctal(file.mode)})`);
      report({
        message: `${describeContainer(container)} runs as ${describeUser(process)} and cannot read ${files}${conflict ? `; the pod has no fsGroup, and ${conflict}` : ''}`,
        fix: "set fsGroup in the pod's securityContext, or make the mode 0444",
        fieldPath: mount.addedBy ? fieldPath : [...fieldPath, type, 'defaultMode'],
        uncertaintyReason: certain.length === 0 ? "the image's user may be root" : mount.uncertaintyReason ?? pod.uncertaintyReason ?? getImageDependency(process, certain),
      });
    }
  },
  admission() {
    const hasModeBit = (bit: number): string => `file.mode / ${bit} % 2 == 1`;
    // Without an fsGroup, a file belongs to root:root, unless it is an issued one and all containers share a UID.
    const isReadable = `variables.hasSharedUid && file.source in ['serviceAccountToken', 'clusterTrustBundle', 'podCertificate']
      || process.mayBeRoot && (process.canOverrideModes || ${hasModeBit(0o400)})
      || process.uid != 0 && (process.isInRootGroup ? ${hasModeBit(0o040)} : ${hasModeBit(0o004)})
      || volume.type == 'secret' && !process.hasPrimaryGroup && ${hasModeBit(0o040)}`;
    const hasUnreadableFile = bindVariable('volume', 'variables.restrictedVolumes[variables.restrictedVolumeNames.indexOf(mount.name)]', bindVariable(
      'subPath',
      resolveSubPath('process.container', 'mount'),
      `${selectMountedFiles('volume', 'subPath')}.exists(file, !(${isReadable}))`,
    ));
    const message = celString`the user of container "${'process.container.name'}" cannot read a file of volume "${'mount.name'}"`;
    return {
      variables: {
        restrictedVolumes: `variables.volumeContents.filter(volume, volume.type in ['projected', 'secret']
          && volume.files.exists(file, !(${[0o400, 0o040, 0o004].map(hasModeBit).join(' && ')})) && !${HAS_USER_FIELD})`,
        restrictedVolumeNames: 'dyn(variables.restrictedVolumes.map(volume, volume.name))',
        processes: `variables.containers.map(container, ${predictCelProcess()})`,
        hasSharedUid: 'variables.processes.all(process, process.uid >= 0 && process.uid == variables.processes[0].uid)',
      },
      violations: `variables.spec.?securityContext.?fsGroup.hasValue() || variables.restrictedVolumes.size() == 0 || variables.platform != 'kubernetes' ? []
        : ${flattenStrings(`variables.processes.map(process, ${listMounts('process.container')}
          .map(mount, mount.name in variables.restrictedVolumeNames && ${hasUnreadableFile}, ${message}))`)}`,
      fix: "set fsGroup in the pod's securityContext, or make the mode 0444",
    };
  },
};

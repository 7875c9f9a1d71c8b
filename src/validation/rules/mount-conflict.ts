import { cleanPath, isWithin, listParentPaths, resolveRealPath } from '../../common/paths';
import { FieldPath, quote } from '../../common/values';
import { API_TOKEN_PATH } from '../../kubernetes/identity';
import { ROOT_CA } from '../../kubernetes/referenced-objects';
import { API_ACCESS_DIRECTORY } from '../../kubernetes/token';
import { AZURE, AZURE_DIRECTORY, AZURE_RESERVED, findRelyingPartyByAudience } from '../../kubernetes/vendors';
import { ADMISSION, ADMISSION_VOLUME_PREFIX, isTokenAutomounted } from '../../prediction/admission';
import { findParentMount, listMountedFiles, PredictedContainer, PredictedMount } from '../../prediction/containers';
import { PredictedPod, Webhook } from '../../prediction/pod';
import { isCredentialVolume, PredictedFile, PredictedVolume } from '../../prediction/volumes';
import { describeAudience, describeContainer, describeMount, describeSource } from '../messages';
import { ReportProblem, Rule } from '../rule';

function mountsCredentials({ volume }: PredictedMount): boolean {
  return isCredentialVolume(volume);
}

/** The field path of the mount that the author can change. */
function getEditableMountPath(preferred: PredictedMount, other: PredictedMount): FieldPath {
  return [...(preferred.addedBy ? other : preferred).fieldPath, 'mountPath'];
}

function checkSamePath(container: PredictedContainer, mount: PredictedMount, visibleMount: PredictedMount, report: ReportProblem): void {
  let fix = 'mount one of them elsewhere';
  if (visibleMount.addedBy === ADMISSION) fix = `write the path exactly as ${API_ACCESS_DIRECTORY}, or set automountServiceAccountToken: false`;
  else if (visibleMount.addedBy) fix = `name the volume ${quote(visibleMount.name)}, so that ${visibleMount.addedBy} reuses it, or mount it elsewhere`;
  report({
    message: `in ${describeContainer(container)}, ${describeMount(visibleMount)} ${visibleMount.path === mount.path ? 'has the same path as' : 'hides'} ${describeMount(mount)}${visibleMount.path === mount.path ? ', so the pod is rejected' : ''}`,
    fix,
    fieldPath: getEditableMountPath(visibleMount, mount),
    uncertaintyReason: visibleMount.uncertaintyReason,
  });
}

const coveredPathCache = new WeakMap<PredictedMount, Map<string, PredictedFile>>();

/** Each real path at which another mount would cover a file of this one. A token is named before any other file. */
function getCoveredPaths(mount: PredictedMount): Map<string, PredictedFile> {
  let filesByPath = coveredPathCache.get(mount);
  if (!filesByPath) {
    coveredPathCache.set(mount, filesByPath = new Map());
    for (const { file, path } of listMountedFiles(mount)) {
      const real = resolveRealPath(path);
      for (const coveredPath of [real, ...listParentPaths(real)]) {
        if (!filesByPath.get(coveredPath)?.token) filesByPath.set(coveredPath, file);
      }
    }
  }
  return filesByPath;
}

/** What goes wrong with a mount that is nested in another, if anything does. */
function findNestingConflict(
  inner: PredictedMount, outer: PredictedMount, pod: PredictedPod,
): { description: string; uncertaintyReason?: string } | undefined {
  const covered = getCoveredPaths(outer).get(inner.realPath);
  if (covered?.token) return { description: `hides ${describeSource(covered)} of ${describeMount(outer)}` };

  const describeFailure = (cause: string): string => `is nested in ${describeMount(outer)}, ${cause}, so the container never starts`;
  if (outer.volume?.isKubeletManaged) {
    // The kubelet makes mount points in the volumes that it writes, but only directories, and only where the paths nest as written.
    if (!isWithin(cleanPath(inner.path), cleanPath(outer.path))) {
      return covered ? undefined : { description: describeFailure('which is read-only, and as /var/run links to /run the kubelet makes no mount point') };
    }
    const isFile = inner.subPath !== undefined && listMountedFiles(inner).some(({ path }) => resolveRealPath(path) === inner.realPath);
    // The mount point is made before the files are written, so it replaces a key of the same name.
    return isFile ? { description: describeFailure('where the kubelet makes a directory as the mount point for this file') } : undefined;
  }
  if (outer.fields.readOnly !== true) return undefined;
  const isAlwaysEmpty = outer.volume?.type === 'emptyDir' && !getWritableVolumes(pod).has(outer.name);
  return {
    description: describeFailure('which is read-only, so that no mount point can be made'),
    uncertaintyReason: isAlwaysEmpty ? undefined : 'the mount point may already exist in that volume',
  };
}

const writableVolumeCache = new WeakMap<PredictedPod, Set<string>>();

function getWritableVolumes(pod: PredictedPod): Set<string> {
  return writableVolumeCache.getOrInsertComputed(pod, () => {
    return new Set(pod.containers.flatMap(({ mounts }) => mounts).filter(({ fields }) => fields.readOnly !== true).map(({ name }) => name));
  });
}

function checkMounts(container: PredictedContainer, pod: PredictedPod, report: ReportProblem): void {
  for (const mount of container.mounts) {
    const visibleMount = container.mountsByPath.get(mount.realPath)!;
    if (visibleMount !== mount) {
      if (mountsCredentials(mount) || mountsCredentials(visibleMount)) checkSamePath(container, mount, visibleMount, report);
      continue;
    }
    const outer = findParentMount(container, mount.realPath);
    const conflict = outer && (mountsCredentials(mount) || mountsCredentials(outer)) && findNestingConflict(mount, outer, pod);
    if (conflict) {
      report({
        message: `in ${describeContainer(container)}, ${describeMount(mount)} ${conflict.description}`,
        fix: 'mount the two volumes side by side, or make both sources of one projected volume',
        fieldPath: mountsCredentials(outer) ? getEditableMountPath(mount, outer) : getEditableMountPath(outer, mount),
        uncertaintyReason: mount.uncertaintyReason ?? outer.uncertaintyReason ?? conflict.uncertaintyReason,
      });
    }
  }
}

function checkNames({ volumes }: PredictedPod, report: ReportProblem): void {
  const first = new Map<string, PredictedVolume>();
  for (const volume of volumes) {
    const other = first.get(volume.name);
    if (!other) {
      first.set(volume.name, volume);
    } else if (!volume.addedBy && (isCredentialVolume(volume) || isCredentialVolume(other))) {
      report({ message: `two volumes are named ${quote(volume.name)}, so the pod is rejected`, fix: 'give each its own name', fieldPath: [...volume.fieldPath, 'name'] });
    }
  }
}

function checkAdmissionVolume(pod: PredictedPod, report: ReportProblem): void {
  const isReused = ({ addedBy, volume, path }: PredictedMount): boolean => {
    if (!volume || volume.addedBy) return false;
    if (!pod.workload.live) return addedBy === ADMISSION;
    return path === API_ACCESS_DIRECTORY && volume.name.startsWith(ADMISSION_VOLUME_PREFIX) && volume.type === 'projected';
  };
  const mount = pod.containers.flatMap(({ mounts }) => mounts).find(isReused);
  if (!mount) return;
  const { name, files, filesByPath, fieldPath } = mount.volume!;
  const apiToken = filesByPath.get(API_TOKEN_PATH)?.token;
  const otherToken = files.find(({ token }) => token && !token.isApiToken)?.token;
  if (apiToken && !otherToken) return;
  const effect = otherToken ? `which exposes its token for ${describeAudience(otherToken)}` : 'in place of an API token';
  // A token beside the cluster's CA may name one of the --api-audiences.
  const mayBeApiAudience = apiToken && apiToken === otherToken && filesByPath.has(ROOT_CA.key) && !findRelyingPartyByAudience(apiToken.audience);
  report({
    message: `admission reuses volume ${quote(name)} and mounts it at ${API_ACCESS_DIRECTORY} in every container, ${effect}`,
    fix: `give the volume a name that does not start with ${ADMISSION_VOLUME_PREFIX}`,
    fieldPath: [...fieldPath, 'name'],
    uncertaintyReason: mount.uncertaintyReason ?? (mayBeApiAudience && !pod.cluster.issuer ? 'the API server may accept that audience' : undefined),
  });
}

function checkWebhook(webhook: Webhook, pod: PredictedPod, report: ReportProblem): void {
  const { name, relyingParty, layout, reusedVolume, containers, uncertaintyReason } = webhook;
  if (containers.length === 0) return;
  const named = pod.volumes.find((volume) => volume.name === layout.volumeName && !volume.addedBy);
  // With its variable set by hand, a container finds a token under any file name.
  const hasWebhookToken = relyingParty === AZURE ? named === reusedVolume : named?.files.some((file) => file.token);
  if (named && !hasWebhookToken) {
    report({
      message: `volume ${quote(named.name)} has the name that ${name} uses but does not hold its token, so ${reusedVolume ? 'none is added' : 'the pod is rejected'}`,
      fix: 'give the volume another name',
      fieldPath: [...named.fieldPath, 'name'],
      uncertaintyReason,
    });
  } else if (reusedVolume && !named) {
    report({
      message: `${name} reuses the token in volume ${quote(reusedVolume.name)} and mounts ${quote(layout.volumeName)}, which does not exist, so the pod is rejected`,
      fix: `name the volume ${quote(layout.volumeName)}`,
      fieldPath: [...reusedVolume.fieldPath, 'name'],
      uncertaintyReason,
    });
  }
  for (const container of relyingParty === AZURE ? containers : []) {
    const mount = container.mounts
      .find((candidate) => isWithin(candidate.realPath, AZURE_DIRECTORY) && !candidate.name.startsWith(AZURE_RESERVED.volumePrefix));
    if (!mount) continue;
    report({
      message: `in ${describeContainer(container)}, ${describeMount(mount)} collides with the directory that ${name} mounts from version 1.6.0 on`,
      fix: `mount it outside ${AZURE_RESERVED.mountPath}`,
      fieldPath: [...mount.fieldPath, 'mountPath'],
    });
  }
}

export const mountConflict: Rule = {
  id: 'mount-conflict',
  severity: 'error',
  summary: 'A mount hides a token, blocks its mount point, or collides with one that admission or a webhook adds',
  pod(pod, report) {
    for (const container of pod.containers) checkMounts(container, pod, report);
    if (pod.volumes.length > 1) checkNames(pod, report);
    if (isTokenAutomounted(pod.workload.spec, pod.serviceAccount)) checkAdmissionVolume(pod, report);
    for (const webhook of pod.webhooks) checkWebhook(webhook, pod, report);
  },
};

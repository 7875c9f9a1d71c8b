import { applyEdit, Edit, EditedTemplate } from './edit';
import { hasFsGroup, predictUser } from './fs-group';
import { Problem } from '../common/errors';
import { JsonObject, formatOctal, quote } from '../common/values';
import { ClusterSettings, detectPlatform } from '../kubernetes/cluster';
import { Identity } from '../kubernetes/identity';
import { isRootAllowed } from '../kubernetes/pod-security';
import { findWorkloads, listDeclaredContainers, Workload } from '../kubernetes/workload';

/**
 * The ways in which the edit may break a workload, depending on its images, which are not in the input.
 *
 * @param object the object before the edit
 * @throws ValidationError where `editWorkload` does
 */
export function listEditWarnings(object: JsonObject, edit: Edit, cluster: ClusterSettings = {}): Problem[] {
  const warnings = edit.secure === 'existing' ? findWorkloads(object).flatMap((workload) => listRootWarnings(workload, cluster)) : [];
  if (!edit.attachments.some(({ identity }) => hasRestrictedMode(identity))) return warnings;
  return warnings.concat(applyEdit(object, edit, cluster).templates.flatMap((template) => listModeWarnings(template, cluster)));
}

function hasRestrictedMode({ mode }: Identity): boolean {
  return mode !== undefined && (mode & 0o004) === 0;
}

function listRootWarnings(workload: Workload, cluster: ClusterSettings): Problem[] {
  const { spec } = workload;
  const platform = detectPlatform(workload, cluster);
  // OpenShift assigns a UID. A container that was already `runAsNonRoot` is unaffected.
  const containers = platform === 'openshift' ? [] : listDeclaredContainers(spec).filter((container) => {
    return platform === 'windows' ? !isWindowsUserDeclared(container, spec) : !predictUser(container, spec).nonRoot;
  });
  if (containers.length === 0) return [];
  const subject = describeContainers(containers);
  const fieldPath = [...workload.fieldPath, 'spec'];
  if (platform === 'windows') {
    return [{
      message: `secure sets runAsNonRoot, and no user is declared for ${subject}, so an image that runs as ContainerAdministrator will not start`,
      fix: 'set windowsOptions.runAsUserName, or set runAsNonRoot yourself to confirm that the image has another user',
      fieldPath,
    }];
  }
  if (isRootAllowed(spec, cluster)) {
    return containers.every((container) => !predictUser(container, spec).canOverrideModes) ? [] : [{
      message: `secure drops all capabilities of ${subject}, so a process that runs as root can no longer switch user or bypass file modes`,
      fix: 'set runAsUser to a non-root UID, or drop ALL capabilities yourself to confirm that the image needs none',
      fieldPath,
    }];
  }
  return [{
    message: `secure sets runAsNonRoot, and no UID is declared for ${subject}, so an image whose user is root or not numeric will not start`,
    fix: "set runAsUser to the image's UID, or set runAsNonRoot yourself to confirm that the image has a numeric non-root user",
    fieldPath,
  }];
}

function isWindowsUserDeclared(container: JsonObject, spec: JsonObject): boolean {
  return [container, spec].some(({ securityContext }) => securityContext?.runAsNonRoot === true || securityContext?.windowsOptions?.runAsUserName);
}

/** With a declared user, `file-unreadable` decides. */
function listModeWarnings({ workload, attachments }: EditedTemplate, cluster: ClusterSettings): Problem[] {
  const { spec } = workload;
  if (hasFsGroup(spec) || detectPlatform(workload, cluster) !== 'kubernetes') return [];
  const restricted = attachments.filter(({ identity }) => hasRestrictedMode(identity));
  return restricted.flatMap(({ identity: { volumeName, mode }, containers: mountingContainers }) => {
    const containers = mountingContainers.filter((container) => {
      const { uid, nonRoot } = predictUser(container, spec);
      return uid === undefined && !nonRoot;
    });
    return containers.length === 0 ? [] : {
      message: `only root can read ${quote(volumeName)}: its mode is ${formatOctal(mode!)}, and no fsGroup is added because no user is declared for ${describeContainers(containers)}`,
      fix: 'remove mode, or set runAsUser, runAsNonRoot or fsGroup',
      fieldPath: [...workload.fieldPath, 'spec'],
    };
  });
}

function describeContainers(containers: readonly JsonObject[]): string {
  return `container${containers.length > 1 ? 's' : ''} ${containers.map(({ name }) => quote(name)).join(', ')}`;
}

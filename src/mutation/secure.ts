import { disableAutomount } from './api-token';
import { DEFAULT_ID, hasFsGroup, hasPersistentVolume, predictUser, selectFsGroup } from './fs-group';
import { MutableWorkload } from './mutable-workload';
import { Container } from '../../imports/k8s';
import { throwValidationError, assertNoProblems } from '../common/errors';
import { ClusterSettings, LINUX_ONLY, OS_LABEL, PlatformName } from '../kubernetes/cluster';
import { findRestrictedViolations, isRootAllowed } from '../kubernetes/pod-security';

/** cdk8s-plus sets these in every pod. Any other Linux-only field of a new workload is the user's, and `platform-mismatch` reports it. */
const CDK8S_PLUS_LINUX_DEFAULTS = { pod: ['fsGroupChangePolicy'], container: ['privileged', 'allowPrivilegeEscalation', 'readOnlyRootFilesystem'] } as const;

/** Applies Pod Security `restricted` to a workload that may already run. Its ServiceAccount, UIDs and GIDs are kept. */
export function secureExistingWorkload(workload: MutableWorkload, platform: PlatformName, cluster: ClusterSettings): void {
  applyRestrictedProfile(workload, platform, cluster);
  if (platform === 'windows') removeSecurityContextFields(workload, LINUX_ONLY);
}

/** Applies Pod Security `restricted` to a workload that the library creates, with a default UID, GID and fsGroup. */
export function secureNewWorkload(
  workload: MutableWorkload, platform: PlatformName, cluster: ClusterSettings, keepFsGroupChangePolicy: boolean,
): void {
  if (workload.spec.automountServiceAccountToken === true) {
    throwValidationError(
      'automountServiceAccountToken is true, which would mount an API token that is valid for a year',
      'remove it, and list an ApiAccessVolume among the identities',
      [...workload.specPath, 'automountServiceAccountToken'],
    );
  }
  disableAutomount(workload);
  applyRestrictedProfile(workload, platform, cluster);
  if (platform === 'windows') removeSecurityContextFields(workload, CDK8S_PLUS_LINUX_DEFAULTS);
  if (platform === 'kubernetes') applyDefaultIds(workload, keepFsGroupChangePolicy);
}

function applyDefaultIds({ spec, containers, workload }: MutableWorkload, keepFsGroupChangePolicy: boolean): void {
  const usesDefaultUid = containers.some((container) => predictUser(container, spec).uid === undefined);
  const context = spec.securityContext = { ...spec.securityContext };
  context.runAsUser ??= DEFAULT_ID;
  context.runAsGroup ??= DEFAULT_ID;
  if (hasFsGroup(spec)) return;
  // The default UID can write a new persistent volume only through an fsGroup. The user's own UID may already own the data.
  const isPersistent = hasPersistentVolume(workload);
  if (isPersistent && !usesDefaultUid) return;
  context.fsGroup = selectFsGroup(spec);
  // `Always` changes the ownership of every file at each pod start.
  if (isPersistent && !(keepFsGroupChangePolicy && context.fsGroupChangePolicy)) context.fsGroupChangePolicy = 'OnRootMismatch';
}

function applyRestrictedProfile(mutable: MutableWorkload, platform: PlatformName, cluster: ClusterSettings): void {
  const { spec, containers, workload } = mutable;
  if (platform === 'windows') markAsWindows(mutable);
  assertNoProblems(findRestrictedViolations(workload, cluster));
  if (!isRootAllowed(spec, cluster)) spec.securityContext = { ...spec.securityContext, runAsNonRoot: true };
  if (platform === 'windows') return;
  spec.securityContext = { ...spec.securityContext, seccompProfile: spec.securityContext?.seccompProfile ?? { type: 'RuntimeDefault' } };
  containers.forEach(dropPrivileges);
}

function dropPrivileges(container: Container): void {
  const capabilities = { ...container.securityContext?.capabilities, drop: ['ALL'] };
  container.securityContext = { ...container.securityContext, allowPrivilegeEscalation: false, capabilities };
}

/** Pod Security reads only `os.name`; the scheduler and the AWS webhook only the node selector. */
function markAsWindows({ spec, specPath }: MutableWorkload): void {
  if (spec.resources) {
    throwValidationError('the pod sets pod-level resources, which the API server rejects when os.name is windows', 'set resources on the containers', [...specPath, 'resources']);
  }
  spec.os = { name: 'windows' };
  spec.nodeSelector = { ...spec.nodeSelector, [OS_LABEL]: 'windows' };
  // Windows supports neither, and with os.name the API server rejects them whatever their value.
  delete spec.shareProcessNamespace;
  delete spec.hostUsers;
}

/** Windows ignores Linux-only fields, and with `os.name` the API server rejects them. */
function removeSecurityContextFields({ spec, containers }: MutableWorkload, fields: Record<'pod' | 'container', readonly string[]>): void {
  spec.securityContext &&= omitKeys(spec.securityContext, fields.pod);
  for (const container of containers) container.securityContext &&= omitKeys(container.securityContext, fields.container);
}

function omitKeys<T extends object>(object: T, keys: readonly string[]): T {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key))) as T;
}

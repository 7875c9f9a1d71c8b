import { Id, Ownership, PredictedFile } from './volumes';
import { JsonObject, readInteger, readObject } from '../common/values';
import { PlatformName } from '../kubernetes/cluster';
import { ContainerEntry } from '../kubernetes/workload';

/** The credentials of a container's process, as far as the manifest declares them. */
export interface Process {
  /** Absent when the image chooses. */
  readonly uid?: Id;
  /** Whether the manifest rules out root. */
  readonly nonRoot: boolean;
  /** Only the groups that the manifest gives. */
  readonly groups: readonly Id[];
  /** Whether the manifest sets the primary group. Otherwise the image's /etc/passwd does, and a UID that it lacks gets group 0. */
  readonly hasPrimaryGroup: boolean;
  /** Whether it may be root, and then has the capability to read any file. */
  readonly canOverrideModes: boolean;
}

/** `if-root`: only where the image's user is root, which the manifest does not say. */
export type Readability = 'yes' | 'no' | 'if-root';

function getUid(container: JsonObject, podContext: JsonObject, platform: PlatformName): Id | undefined {
  return readInteger(container.securityContext?.runAsUser) ?? readInteger(podContext.runAsUser) ?? (platform === 'openshift' ? 'assigned' : undefined);
}

export function predictOwnership(spec: JsonObject, containers: readonly ContainerEntry[], platform: PlatformName): Ownership {
  const podContext = readObject(spec.securityContext);
  const uids = containers.map(({ fields }) => getUid(fields, podContext, platform));
  return {
    fsUser: uids.every((uid) => uid === uids[0]) ? uids[0] : undefined,
    fsGroup: readInteger(podContext.fsGroup) ?? (platform === 'openshift' ? 'assigned' : undefined),
  };
}

export function predictProcess(container: JsonObject, spec: JsonObject, platform: PlatformName, { fsGroup }: Ownership): Process {
  const pod = readObject(spec.securityContext);
  const context = readObject(container.securityContext);
  const uid = getUid(container, pod, platform);
  const nonRoot = uid === undefined ? (context.runAsNonRoot ?? pod.runAsNonRoot) === true : uid !== 0;
  const hasPrimaryGroup = readInteger(context.runAsGroup ?? pod.runAsGroup) !== undefined;
  return { uid, nonRoot, groups: listGroups(context, pod, fsGroup), hasPrimaryGroup, canOverrideModes: !nonRoot && canRootOverrideModes(context) };
}

function listGroups(context: JsonObject, pod: JsonObject, fsGroup: Id | undefined): Id[] {
  const groups = [readInteger(context.runAsGroup) ?? readInteger(pod.runAsGroup), fsGroup].filter((group) => group !== undefined);
  return Array.isArray(pod.supplementalGroups) ? groups.concat(pod.supplementalGroups.filter(Number.isInteger)) : groups;
}

function canRootOverrideModes({ privileged, capabilities }: JsonObject): boolean {
  const { add, drop } = readObject(capabilities);
  return privileged === true || hasCapability(add, /DAC_(OVERRIDE|READ_SEARCH)$/i) || !hasCapability(drop, /^ALL$|DAC_OVERRIDE$/i);
}

function hasCapability(capabilities: unknown, name: RegExp): boolean {
  return Array.isArray(capabilities) && capabilities.some((capability) => typeof capability === 'string' && name.test(capability));
}

export function canRead(process: Process, file: PredictedFile): Readability {
  const canReadAs = (uid?: Id): boolean => {
    if (uid === 0 && process.canOverrideModes) return true;
    if (uid === file.owner) return (file.mode & 0o400) !== 0;
    return (file.mode & (process.groups.includes(file.group) ? 0o040 : 0o004)) !== 0;
  };
  if (canReadAs(process.uid)) return 'yes';
  return process.uid === undefined && !process.nonRoot && canReadAs(0) ? 'if-root' : 'no';
}

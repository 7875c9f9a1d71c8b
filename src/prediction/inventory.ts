import { findCloudRole, findGkeRole } from './cloud-roles';
import { listMountedFiles, PredictedContainer, resolvePath } from './containers';
import { PredictedPod } from './pod';
import { predictIndexedObject } from './predict';
import { canRead, Readability } from './process';
import { findStaticTokens, SecretUse } from './static-tokens';
import { Id, SourceKind } from './volumes';
import { addIfAbsent } from '../common/sets';
import { formatOctal } from '../common/values';
import { ObjectIndex } from '../kubernetes/object-index';
import { describeObject } from '../kubernetes/workload';

export interface InventoryFile {
  /** It ends in `*` where the keys of a Secret or ConfigMap are not in the input, or are too many to list. */
  readonly path: string;
  readonly volume: string;
  readonly source: SourceKind;
  /** Windows has no owners or modes. */
  readonly owner?: Id;
  readonly group?: Id;
  readonly mode?: string;
  readonly readable: Readability;
}

export interface MountedToken {
  readonly path: string;
  /** Null for the API server's own. */
  readonly audience: string | null;
  /** The cloud role that the token is exchanged for, if the input names it. */
  readonly role?: string;
  readonly askedSeconds: number;
  readonly trueSeconds: number;
  /** False under a subPath. */
  readonly renewed: boolean;
  readonly addedBy?: string;
  /** What its presence depends on that is not in the input. */
  readonly unsure?: string;
}

export interface ContainerInventory {
  readonly name: string;
  readonly tokens: readonly MountedToken[];
  readonly files: readonly InventoryFile[];
}

export interface WorkloadInventory {
  readonly object: string;
  /** The kubectl context, for an object of a cluster. */
  readonly context?: string;
  readonly serviceAccount: string;
  /** The Google service account that GKE's metadata server gives to every container, with no token. */
  readonly role?: string;
  readonly containers: readonly ContainerInventory[];
}

export interface StaticTokenInventory {
  readonly object: string;
  /** The kubectl context, for an object of a cluster. */
  readonly context?: string;
  readonly serviceAccount?: string;
  readonly lastUsed?: string;
  readonly invalidSince?: string;
  readonly holders: readonly SecretUse[];
}

/** The tokens and files of each container, one workload at a time. Patches are omitted. */
export function* listWorkloadInventories<Ref>(objectIndex: ObjectIndex<Ref>, context?: string): Generator<WorkloadInventory> {
  const liveInventories = new Set<string>();
  for (const indexedObject of objectIndex.indexedObjects) {
    for (const pod of predictIndexedObject(objectIndex, indexedObject)) {
      if (pod.workload.isPatch) continue;
      const containers = pod.containers.map((container) => getContainerInventory(container, pod));
      const object = describeObject(indexedObject.header);
      const inventory = { object, context, serviceAccount: pod.serviceAccountName, role: findGkeRole(pod), containers };
      // The pods of one owner can differ in fields that the inventory does not show.
      if (pod.workload.live && indexedObject.header.kind !== 'Pod' && !addIfAbsent(liveInventories, JSON.stringify(inventory))) continue;
      yield inventory;
    }
  }
}

export function getContainerInventory(container: PredictedContainer, pod: PredictedPod): ContainerInventory {
  const visibleFiles = container.mounts.flatMap(listMountedFiles).filter(({ mount, path }) => resolvePath(container, path).mount === mount);
  const tokens = visibleFiles.flatMap(({ mount, file: { token }, path }): MountedToken[] => token ? [{
    path,
    audience: token.isApiToken ? null : token.audience!,
    role: findCloudRole(pod, container, token),
    askedSeconds: token.askedSeconds,
    trueSeconds: token.trueSeconds,
    renewed: mount.subPath === undefined,
    addedBy: mount.volume!.addedBy,
    unsure: mount.uncertaintyReason,
  }] : []);
  const files = visibleFiles.map(({ mount, file, path }): InventoryFile => {
    const { source, owner, group, mode } = file;
    return pod.platform === 'windows'
      ? { path, volume: mount.name, source, readable: 'yes' }
      : { path, volume: mount.name, source, owner, group, mode: formatOctal(mode), readable: canRead(container.process, file) };
  });
  return { name: container.name, tokens, files };
}

/** Of several Secrets with one name and namespace, only the first lists the users, so that the size is linear in the input. */
export function listStaticTokenInventories<Ref>(objectIndex: ObjectIndex<Ref>, context?: string): StaticTokenInventory[] {
  const listedUses = new Set<readonly SecretUse[]>();
  return findStaticTokens(objectIndex).map(({ indexedObject, serviceAccountName, lastUsed, invalidSince, uses }) => {
    const holders = addIfAbsent(listedUses, uses) ? uses : [];
    return { object: describeObject(indexedObject.header), context, serviceAccount: serviceAccountName, lastUsed, invalidSince, holders };
  });
}

// Groups the pods of a cluster under the workloads that own them.
import { getApiGroup } from './api-group';
import { AZURE_RESERVED } from './vendors';
import { findWorkloads, listContainers } from './workload';
import { JsonObject, readInteger, readObject, readObjectArray, readString } from '../common/values';

export interface OwnedPods {
  /** A pod without a controller is its own owner. */
  readonly owner: JsonObject;
  /** One pod for each distinct spec, and the owner itself unless a pod is known to come from its current template. */
  readonly representatives: readonly JsonObject[];
}

const ROLLOUT_KINDS = ['Deployment', 'StatefulSet', 'DaemonSet'];
/** An operator can own many of these, so their pods are reported under them and not under its custom resource. */
const TOP_LEVEL_KINDS = [...ROLLOUT_KINDS, 'CronJob'];
const REPLICA_FIELDS = new Set(['nodeName', 'hostname', 'claimName', 'matchFields']);
const MAX_OWNER_DEPTH = 10;
/** Volume names with a suffix that differs between replicas. */
const GENERATED_VOLUME_NAME = new RegExp(`^(?:(kube-api-access-)[a-z0-9]{5}|(${AZURE_RESERVED.volumePrefix}).+)$`);

/** The reference to the workload or custom resource that controls `object`. A Node, as the owner of a static pod, is neither. */
export function getControllerReference(object: JsonObject): JsonObject | undefined {
  if (TOP_LEVEL_KINDS.includes(object.kind)) return undefined;
  const reference = readObjectArray(object.metadata?.ownerReferences).find(({ controller }) => controller === true);
  return reference && (getApiGroup(reference) !== '' || ['Pod', 'ReplicationController'].includes(reference.kind)) ? reference : undefined;
}

/**
 * It replaces the generated suffixes of volume names in the owned pods.
 *
 * @param objects live pods, controllers and custom resources
 * @param includeAbsentOwners whether an owner that is not among `objects` is represented by its kind and name, or ignored
 */
export function groupPodsByOwner(objects: readonly JsonObject[], includeAbsentOwners: boolean): OwnedPods[] {
  const objectsByUid = new Map(objects.map((object) => [object.metadata.uid, object]));
  const findTopOwner = (object: JsonObject, depth: number = 0): JsonObject => {
    const reference = getControllerReference(object);
    if (!reference || depth === MAX_OWNER_DEPTH || !(includeAbsentOwners || objectsByUid.has(reference.uid))) return object;
    const { apiVersion, kind, name, uid } = reference;
    const owner = objectsByUid.getOrInsert(uid, { apiVersion, kind, metadata: { name, namespace: object.metadata.namespace, uid } });
    return findTopOwner(owner, depth + 1);
  };

  return Array.from(Map.groupBy(objects, (object) => findTopOwner(object)), ([owner, members]) => {
    if (members.length === 1 && members[0] === owner) return { owner, representatives: members };
    const hasTemplate = owner.kind !== 'Pod' && findWorkloads(owner).length > 0;
    // A finished pod may predate the current template.
    const pods = members.filter((object) => object.kind === 'Pod' && !(hasTemplate && isFinished(object)));
    pods.forEach(normalizeVolumeNames);
    const distinctPods = [...Map.groupBy(pods, getSpecKey).values()].map(selectRepresentative);
    return { owner, representatives: distinctPods.length === 0 || mayHaveUnusedTemplate(owner) ? [...distinctPods, owner] : distinctPods };
  });
}

/** The fields of a live object's status that the grouping reads. */
export function summarizeStatus({ status }: JsonObject): JsonObject {
  const { phase, observedGeneration, updatedReplicas, updatedNumberScheduled } = readObject(status);
  return { phase, observedGeneration, updatedReplicas, updatedNumberScheduled };
}

/**
 * Whether all pods may predate the template, as when admission rejects the new ones, a rollout is paused or the strategy
 * is `OnDelete`. A CronJob's status does not say.
 */
function mayHaveUnusedTemplate({ kind, metadata, status }: JsonObject): boolean {
  const observedGeneration = readInteger(status?.observedGeneration);
  if (!ROLLOUT_KINDS.includes(kind) || observedGeneration === undefined) return kind === 'CronJob';
  return observedGeneration < (readInteger(metadata.generation) ?? 0) || !(status.updatedReplicas ?? status.updatedNumberScheduled);
}

/** A Pending pod may be waiting for a missing key, and some rules ignore a finished one. */
function selectRepresentative(equalPods: readonly JsonObject[]): JsonObject {
  return equalPods.find(isPending) ?? equalPods.find((pod) => !isFinished(pod)) ?? equalPods[0];
}

export function isPending({ status }: JsonObject): boolean {
  return status?.phase === 'Pending';
}

function isFinished({ metadata, status }: JsonObject): boolean {
  return Boolean(metadata.deletionTimestamp) || ['Succeeded', 'Failed'].includes(status?.phase);
}

function normalizeVolumeNames({ spec }: JsonObject): void {
  const mounts = listContainers(spec).flatMap(({ fields }) => readObjectArray(fields.volumeMounts));
  for (const item of [...readObjectArray(spec.volumes), ...mounts]) {
    if (readString(item.name)) item.name = item.name.replace(GENERATED_VOLUME_NAME, '$1$2xxxxx');
  }
}

/** The spec without the fields that differ between the replicas of one template. */
function getSpecKey({ spec }: JsonObject): string {
  return JSON.stringify(spec, (key, value) => REPLICA_FIELDS.has(key) || typeof value === 'bigint' ? undefined : value);
}

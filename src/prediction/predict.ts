import { ADMISSION, applyServiceAccountAdmission, isAddedByAdmission } from './admission';
import { predictContainer, PredictedContainer } from './containers';
import { addEnvFrom } from './env-from';
import { PredictedPod } from './pod';
import { predictOwnership, predictProcess } from './process';
import { addTokenReaders } from './token-readers';
import { Ownership, PredictedVolume, predictVolume, VolumeContext } from './volumes';
import { applyWebhooks } from './webhooks';
import { FieldPath, indexBy, readObjectArray } from '../common/values';
import { ClusterSettings, PlatformName, detectPlatform, isFeatureEnabled, USER_FIELDS_GATE } from '../kubernetes/cluster';
import { IndexedObject, ObjectIndex } from '../kubernetes/object-index';
import { ObjectLookup, EMPTY_LOOKUP, addBuiltInObjects } from '../kubernetes/referenced-objects';
import { getServiceAccountName, ContainerEntry, listContainers, Workload } from '../kubernetes/workload';

export function predictPod(workload: Workload, cluster: ClusterSettings = {}, lookup: ObjectLookup = EMPTY_LOOKUP): PredictedPod {
  const pod = predictDeclaredPod(workload, cluster, addBuiltInObjects(lookup));
  if (!workload.live) {
    applyServiceAccountAdmission(pod);
    applyWebhooks(pod);
  }
  pod.containers.forEach((container) => {
    if (container.fields.envFrom) addEnvFrom(container, pod.volumeContext.lookup);
    addTokenReaders(container);
  });
  return pod;
}

export function predictIndexedObject<Ref>(objectIndex: ObjectIndex<Ref>, { workloads, cluster, group }: IndexedObject<Ref>): PredictedPod[] {
  return workloads.map((workload) => predictPod(workload, cluster, objectIndex.lookup(workload.namespace, group)));
}

function predictDeclaredPod(workload: Workload, cluster: ClusterSettings, lookup: ObjectLookup): PredictedPod {
  const { spec, metadata, uncertaintyReason } = workload;
  const fieldPath = [...workload.fieldPath, 'spec'];
  const platform = detectPlatform(workload, cluster);
  const entries = listContainers(spec);
  const { fsUser, fsGroup } = predictOwnership(spec, entries, platform);
  const ignoresUserFields = !workload.live && isFeatureEnabled(cluster, USER_FIELDS_GATE) === false;
  const volumeContext: VolumeContext = { fsUser, fsGroup, lookup, annotations: metadata.annotations, issuer: cluster.issuer, ignoresUserFields };
  const volumes = predictVolumes(workload, fieldPath, volumeContext);
  const containers = predictContainers(entries, workload, platform, volumeContext, volumes);
  const serviceAccountName = getServiceAccountName(spec);
  const serviceAccount = lookup('ServiceAccount', serviceAccountName);
  return {
    workload, fieldPath, cluster, platform, serviceAccountName, serviceAccount, volumeContext, volumes, containers, webhooks: [], uncertaintyReason,
  };
}

function predictVolumes(workload: Workload, fieldPath: FieldPath, context: VolumeContext): PredictedVolume[] {
  return readObjectArray(workload.spec.volumes).map((volume, index) => {
    return predictVolume(volume, [...fieldPath, 'volumes', index], context, isAddedByAdmission(workload, volume) ? ADMISSION : undefined);
  });
}

function predictContainers(
  entries: readonly ContainerEntry[], { spec, fieldPath }: Workload,
  platform: PlatformName, ownership: Ownership, volumes: readonly PredictedVolume[],
): PredictedContainer[] {
  const volumesByName = indexBy(volumes, 'name');
  return entries.map(({ list, index, fields }) => {
    return predictContainer(fields, [...fieldPath, 'spec', list, index], predictProcess(fields, spec, platform, ownership), volumesByName);
  });
}

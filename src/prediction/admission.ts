import { addMount } from './containers';
import { PredictedPod } from './pod';
import { predictVolume } from './volumes';
import { JsonObject, quote, readObjectArray, readString } from '../common/values';
import { createApiAccessProjection } from '../kubernetes/identity';
import { ReferencedObject } from '../kubernetes/referenced-objects';
import { API_ACCESS_DIRECTORY, LIFETIME } from '../kubernetes/token';
import { Workload } from '../kubernetes/workload';

export const ADMISSION = 'admission';

/** Admission uses the first volume with this prefix instead of adding one. */
export const ADMISSION_VOLUME_PREFIX = 'kube-api-access-';

const GENERATED_VOLUME_NAME = new RegExp(`^${ADMISSION_VOLUME_PREFIX}[a-z0-9]{5}$`);

const ADMISSION_VOLUME: JsonObject = {
  name: `${ADMISSION_VOLUME_PREFIX}xxxxx`,
  projected: createApiAccessProjection(LIFETIME.extended),
};

/** Whether admission mounts an API token. The pod's field overrides the ServiceAccount's, which defaults to true. */
export function isTokenAutomounted(spec: JsonObject, serviceAccount: ReferencedObject | undefined): boolean {
  return typeof spec.automountServiceAccountToken === 'boolean' ? spec.automountServiceAccountToken : serviceAccount?.automount !== false;
}

/** Whether a volume of a Pod is one that admission has already added. */
export function isAddedByAdmission({ fieldPath, spec }: Workload, volume: JsonObject): boolean {
  if (fieldPath.length > 0 || spec.automountServiceAccountToken === false || !GENERATED_VOLUME_NAME.test(readString(volume.name) ?? '')) return false;
  // An author's suffix can have five characters too, as in kube-api-access-vault.
  const tokens = readObjectArray(volume.projected?.sources).map(({ serviceAccountToken }) => serviceAccountToken).filter(Boolean);
  return tokens.length > 0 && tokens.every(({ audience }) => !audience);
}

/** Adds what the ServiceAccount admission plugin will add. */
export function applyServiceAccountAdmission(pod: PredictedPod): void {
  const { spec } = pod.workload;
  if (!isTokenAutomounted(spec, pod.serviceAccount)) return;
  // The comparison is textual: a trailing slash, or /run for /var/run, is another path to admission.
  const unmountedContainers = pod.containers.filter((container) => !container.mounts.some((mount) => mount.path === API_ACCESS_DIRECTORY));
  if (unmountedContainers.length === 0) return;

  const isExplicit = spec.automountServiceAccountToken === true;
  const fieldPath = isExplicit ? [...pod.fieldPath, 'automountServiceAccountToken'] : pod.fieldPath;
  const uncertaintyReason = isExplicit ? undefined : pod.uncertaintyReason ?? (pod.serviceAccount ? undefined : `the ServiceAccount ${quote(pod.serviceAccountName)} is not in the input`);
  let volume = pod.volumes.find(({ name }) => name.startsWith(ADMISSION_VOLUME_PREFIX));
  if (!volume) {
    volume = predictVolume(ADMISSION_VOLUME, fieldPath, pod.volumeContext, ADMISSION);
    pod.volumes.push(volume);
  }
  for (const container of unmountedContainers) {
    addMount(container, { name: volume.name, mountPath: API_ACCESS_DIRECTORY }, fieldPath, volume, { addedBy: ADMISSION, uncertaintyReason });
  }
}

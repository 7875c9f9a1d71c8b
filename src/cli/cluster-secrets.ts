// Which Secrets of a cluster the rules need, and what is kept of them.
import { JsonObject, readObject, readObjectArray } from '../common/values';
import { IGNORE_ANNOTATION } from '../kubernetes/ignore-annotation';
import { isPending } from '../kubernetes/pod-owners';
import { isTokenVariable } from '../kubernetes/token-variables';
import { findWorkloads, listContainers } from '../kubernetes/workload';

const SERVICE_ACCOUNT_ANNOTATION = 'kubernetes.io/service-account.name';
const SECRET_NAME = /^[a-z0-9][a-z0-9.-]*$/;

/** A copy without values. Annotations can contain them too, as kubectl's last applied configuration does. */
export function redactSecret({ apiVersion, kind, type, immutable, metadata, data }: JsonObject): JsonObject {
  const { name, namespace, labels } = metadata;
  const redactValues = (map: unknown, isKept: (key: string) => boolean): JsonObject => {
    return Object.fromEntries(Object.entries(readObject(map)).map(([key, value]) => [key, isKept(key) || !value ? value : 'redacted']));
  };
  const annotations = redactValues(metadata.annotations, (key) => key === SERVICE_ACCOUNT_ANNOTATION || key.startsWith(IGNORE_ANNOTATION));
  return { apiVersion, kind, type, immutable, metadata: { name, namespace, labels, annotations }, data: redactValues(data, () => false) };
}

/** The names of the Secrets whose keys or `immutable` field can change a finding for `object`, a pod or a controller. */
export function listRequiredSecrets(object: JsonObject): string[] {
  // A pod that has started has found its required keys.
  const checksKeys = object.kind !== 'Pod' || isPending(object);
  return findWorkloads(object).flatMap(({ spec }) => {
    const containers = listContainers(spec).map(({ fields }) => fields);
    const subPathVolumes = new Set(containers.flatMap(({ volumeMounts }) => readObjectArray(volumeMounts))
      .filter(({ subPath, subPathExpr }) => subPath || subPathExpr).map(({ name }) => name));

    const volumeSources = readObjectArray(spec.volumes).flatMap(({ name, secret, projected }) => {
      return [secret, ...readObjectArray(projected?.sources).map((source) => source.secret)]
        .filter((source) => source && (subPathVolumes.has(name) || (checksKeys && source.items && !source.optional)));
    });
    const variableSources = containers.flatMap(({ env, envFrom }) => [
      ...readObjectArray(env).map(({ valueFrom }) => valueFrom?.secretKeyRef).filter((source) => source && checksKeys && !source.optional),
      // Such a Secret can have a credential that overrides the container's identity.
      ...readObjectArray(env).some(({ name }) => isTokenVariable(name)) ? readObjectArray(envFrom).map(({ secretRef }) => secretRef) : [],
    ]);
    return [...volumeSources, ...variableSources].map((source) => source?.secretName ?? source?.name);
  }).filter((name) => typeof name === 'string' && SECRET_NAME.test(name));
}

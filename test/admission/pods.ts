// Inputs for the admission tests and the latency benchmark.
import { createToken, createWorkload, Parts } from '../rules/cases';

export const WORKLOAD_KINDS = ['Pod', 'PodTemplate', 'ReplicationController', 'Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'Job', 'CronJob'];

/** An object of `kind` around a pod template. */
export function wrapTemplate(kind: string, { metadata: podMetadata, spec }: any, objectMetadata: any = {}): any {
  const metadata = { name: 'web', ...objectMetadata };
  const matchLabels = { app: metadata.name };
  const template = { metadata: { ...podMetadata, labels: { ...podMetadata?.labels, ...matchLabels } }, spec };
  const jobSpec = { template: { ...template, spec: { ...spec, restartPolicy: 'Never' } } };
  switch (kind) {
    case 'Pod': return { apiVersion: 'v1', kind, metadata: { ...template.metadata, ...metadata }, spec };
    case 'PodTemplate': return { apiVersion: 'v1', kind, metadata, template };
    case 'ReplicationController': return { apiVersion: 'v1', kind, metadata, spec: { template } };
    case 'Job': return { apiVersion: 'batch/v1', kind, metadata, spec: jobSpec };
    case 'CronJob': return { apiVersion: 'batch/v1', kind, metadata, spec: { schedule: '0 0 1 1 *', jobTemplate: { spec: jobSpec } } };
    default: return { apiVersion: 'apps/v1', kind, metadata, spec: { selector: { matchLabels }, template } };
  }
}

export function createObject(kind: string, parts: Parts = {}) {
  return wrapTemplate(kind, createWorkload({ ...parts, spec: { serviceAccountName: 'default', ...parts.spec } }).spec.template, parts.metadata);
}

export const createPod = (parts?: Parts) => createObject('Pod', parts);

/** 50 containers that each mount 200 volumes. */
export function createLargePod(volume: object = { projected: { sources: [createToken()] } }, mount: object = {}) {
  const names = Array.from({ length: 200 }, (_, index) => `volume-${index}`);
  return wrapTemplate('Pod', {
    spec: {
      volumes: names.map((name) => ({ name, ...volume })),
      containers: Array.from({ length: 50 }, (_, index) => ({ name: `app-${index}`, image: 'app', volumeMounts: names.map((name) => ({ name, mountPath: `/${name}`, ...mount })) })),
    },
  });
}

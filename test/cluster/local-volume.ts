import { chmodSync } from 'node:fs';

/** A PersistentVolume for `directory`, reserved for one claim. Unlike a hostPath one, the kubelet applies an fsGroup to it. */
export function createLocalVolume(namespace: string, claimName: string, directory: string) {
  chmodSync(directory, 0o755);
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: `${namespace}-${claimName}` },
    spec: {
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      claimRef: { namespace, name: claimName },
      local: { path: directory },
      nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'Exists' }] }] } },
    },
  };
}

export function createClaim(name: string) {
  return { apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata: { name }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } } };
}

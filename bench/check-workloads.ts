// Workloads for the checker's benchmarks.
import { createWorkload } from './fleet';

/** Every workload has a projected token. One in ten has a finding, or all if `allMisconfigured` is set. */
export function createTokenWorkload(index: number, allMisconfigured = false): Record<string, any>[] {
  const [serviceAccount, deployment] = createWorkload(index);
  const { spec } = deployment.spec.template;
  const isMisconfigured = allMisconfigured || index % 10 === 0;
  spec.automountServiceAccountToken = false;
  spec.securityContext = { runAsNonRoot: true, fsGroup: 2000 };
  spec.containers[0].volumeMounts = [{ name: 'identity', mountPath: '/var/run/identity', readOnly: true, subPath: isMisconfigured ? 'token' : undefined }];
  const sources = [{ serviceAccountToken: { audience: 'store', expirationSeconds: 3600, path: 'token' } }, { configMap: { name: 'settings' } }];
  spec.volumes = [{ name: 'identity', projected: { defaultMode: 0o440, sources } }];
  return [serviceAccount, deployment];
}

/** A workload with the objects that a chart puts beside it. Its API token is a finding, and the first has a token Secret too. */
export function createChartWorkload(index: number): Record<string, any>[] {
  const [serviceAccount, deployment] = createWorkload(index);
  const { metadata, spec: { selector, template } } = deployment;
  const { name, namespace } = metadata;
  template.spec.containers[0].envFrom = [{ configMapRef: { name } }];
  const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata };
  const tokenMetadata = { name, namespace, annotations: { 'kubernetes.io/service-account.name': name } };
  return [
    serviceAccount,
    deployment,
    { apiVersion: 'v1', kind: 'Service', metadata, spec: { selector: selector.matchLabels, ports: [{ name: 'http', port: 80, targetPort: 'http' }] } },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { LOG_LEVEL: 'info', UPSTREAM: `https://${name}.example.com` } },
    { ...rbac, kind: 'Role', rules: [{ apiGroups: [''], resources: ['configmaps', 'endpoints'], verbs: ['get', 'list', 'watch'] }] },
    { ...rbac, kind: 'RoleBinding', roleRef: { kind: 'Role', name }, subjects: [{ kind: 'ServiceAccount', name, namespace }] },
    ...index === 0 ? [{ apiVersion: 'v1', kind: 'Secret', metadata: tokenMetadata, type: 'kubernetes.io/service-account-token' }] : [],
  ];
}

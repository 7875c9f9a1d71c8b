import { formatFieldPath } from '../../src/common/values';
import { APP, createDeployment, getFindings } from '../support';

export const API = '/var/run/secrets/kubernetes.io/serviceaccount';

export const createToken = (fields: object = {}) => ({ serviceAccountToken: { audience: 'store', path: 'token', ...fields } });
export const createApiToken = (fields: object = {}) => createToken({ audience: undefined, ...fields });
export const createServiceAccount = (fields: object = {}, metadata: object = {}) => ({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', ...metadata }, ...fields });
export const createDataObject = (kind: string, name: string, ...keys: string[]) => ({ apiVersion: 'v1', kind, metadata: { name }, data: Object.fromEntries(keys.map((key) => [key, ''])) });

export interface Parts {
  sources?: unknown[];
  projected?: object;
  mount?: object;
  mounts?: object[];
  volumes?: object[];
  container?: object;
  spec?: object;
  metadata?: object;
  podMetadata?: object;
}

/** A Deployment with one token at /id/token and no finding, with some parts changed. */
export function createWorkload(parts: Parts = {}) {
  const { sources = [createToken()], projected, mount, mounts = [], volumes = [], container, spec, metadata, podMetadata } = parts;
  return createDeployment({
    serviceAccountName: 'web',
    automountServiceAccountToken: false,
    containers: [{ ...APP, volumeMounts: [{ name: 'id', mountPath: '/id', ...mount }, ...mounts], ...container }],
    volumes: [{ name: 'id', projected: { sources, ...projected } }, ...volumes],
    ...spec,
  }, metadata, podMetadata);
}

export const withEnv = (variables: Record<string, string>, parts: Parts = {}): Parts => {
  return { container: { env: Object.entries(variables).map(([name, value]) => ({ name, value })) }, ...parts };
};

export const withAnnotations = (annotations: object, metadata: object = {}) => createServiceAccount({}, { annotations, ...metadata });

/** The workload's pod, as read from a cluster. */
export function createLivePod(parts: Parts = {}, phase = 'Running') {
  const { metadata, spec } = createWorkload(parts).spec.template;
  return { apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, name: 'web', uid: '1' }, spec, status: { phase } };
}

export const createPatch = (spec: object, metadata: object = {}) => {
  return { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'web' }, spec: { template: { metadata, spec: { containers: [APP], ...spec } } } };
};

export const createCustomResource = (type: string, spec: object, metadata: object = {}) => {
  const [group, kind] = type.split('/');
  return { apiVersion: `${group}/v1`, kind, metadata: { name: 'custom', ...metadata }, spec };
};

export const createKustomization = (fields: object) => ({ apiVersion: 'kustomize.config.k8s.io/v1beta1', kind: 'Kustomization', ...fields });

/** A Role, and its binding to the ServiceAccount `web`. */
export function createRbac(rule: object = { resources: ['pods'], verbs: ['get'] }, subject: object = {}, roleRef: object = {}) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  return [
    { apiVersion, kind: 'Role', metadata: { name: 'reader' }, rules: [rule] },
    { apiVersion, kind: 'RoleBinding', metadata: { name: 'reader' }, roleRef: { kind: 'Role', name: 'reader', ...roleRef }, subjects: [{ kind: 'ServiceAccount', name: 'web', ...subject }] },
  ];
}

export const ROLE_ARN = 'arn:aws:iam::111122223333:role/web';
export const AWS_ROLE = { 'eks.amazonaws.com/role-arn': ROLE_ARN };
export const AZURE_CLIENT = { 'azure.workload.identity/client-id': '00000000-0000-0000-0000-000000000001' };
export const AZURE_USE = { 'azure.workload.identity/use': 'true' };
export const GKE_ROLE = { 'iam.gke.io/gcp-service-account': 'web@shop.iam.gserviceaccount.com' };
export const VAULT_INJECT = { 'vault.hashicorp.com/agent-inject': 'true', 'vault.hashicorp.com/role': 'web' };

/** A title, the input, and what the rule's one finding must match as `severity field: message; fix`. Without that, it must find nothing. */
type Case = [title: string, input: Parts | object[], expected?: RegExp, cluster?: object];

export function testRule(rule: string, cases: Case[]) {
  test.each(cases.map(([title, input, expected, cluster]) => ({ title, input, expected, cluster })))('$title', ({ input, expected, cluster }) => {
    const found = getFindings(Array.isArray(input) ? input : [createWorkload(input)], cluster).filter((finding) => finding.rule === rule);
    const lines = found.map(({ severity, fieldPath, message, fix }) => `${severity} ${formatFieldPath(fieldPath).replace('spec.template.spec.', '')}: ${message}; ${fix}`);
    expect(lines).toEqual(expected ? [expect.stringMatching(expected)] : []);
  });
}

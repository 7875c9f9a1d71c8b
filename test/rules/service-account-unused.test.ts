import {
  AWS_ROLE, AZURE_CLIENT, createCustomResource, createKustomization, createPatch, createRbac, createServiceAccount, createWorkload, GKE_ROLE,
  testRule, withAnnotations,
} from './cases';
import { getFindings } from '../support';

const AS_DEFAULT = createWorkload({ spec: { serviceAccountName: undefined } });
const UNUSED = [withAnnotations(AWS_ROLE), AS_DEFAULT];

testRule('service-account-unused', [
  ...[AWS_ROLE, AZURE_CLIENT, GKE_ROLE].map((annotations): any => [
    Object.keys(annotations)[0], [withAnnotations(annotations), AS_DEFAULT], /^warning metadata.name: .*Deployment\/web runs as "default"; set serviceAccountName: "web"/,
  ]),
  ['no role', [createServiceAccount(), AS_DEFAULT]],
  ['no workload', [withAnnotations(AWS_ROLE)]],
  ['a workload in another namespace', [withAnnotations(AWS_ROLE, { namespace: 'a' }), { ...AS_DEFAULT, metadata: { name: 'web', namespace: 'b' } }]],
  ['another workload uses it', [...UNUSED, createWorkload()]],
  ['a patch names it', [...UNUSED, createPatch({ serviceAccountName: 'web' })]],
  ['the default ServiceAccount has a role', [...UNUSED, withAnnotations(AWS_ROLE, { name: 'default' })]],
  ['a SecretStore names it', [...UNUSED, createCustomResource('external-secrets.io/SecretStore', { auth: { jwt: { serviceAccountRef: { name: 'web' } } } })]],
  ['a custom resource runs as it', [...UNUSED, createCustomResource('sparkoperator.k8s.io/SparkApplication', { driver: { serviceAccount: 'web' } })]],
  ["a HelmRelease's values name it", [...UNUSED, createCustomResource('helm.toolkit.fluxcd.io/HelmRelease', { values: { serviceAccount: { name: 'web' } } })]],
  ['a configuration file names it', [...UNUSED, { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'c' }, data: { 'config.toml': 'service_account = "web"' } }]],
  ['a flag names it', [withAnnotations(AWS_ROLE), createWorkload({ spec: { serviceAccountName: undefined }, container: { args: ['--job-service-account=web'] } })]],
  ['a JSON patch names it', [...UNUSED, createKustomization({ patches: [{ patch: '- op: add\n  path: /spec/template/spec/serviceAccountName\n  value: web' }] })]],
  ['a patch selects it', [...UNUSED, createKustomization({ patches: [{ path: 'role.yaml', target: { kind: 'ServiceAccount', name: 'web' } }] })], /^warning/],
  ['a RoleBinding names it', [...UNUSED, ...createRbac()], /^info .*RoleBinding/],
  ['a HelmRelease beside it', [...UNUSED, createCustomResource('helm.toolkit.fluxcd.io/HelmRelease', {})], /^info/],
]);

test('of several unused ServiceAccounts, only one that is named after a workload is a warning', () => {
  const serviceAccounts = ['web-sa', 'release-jobs', 'test-jobs'].map((name) => withAnnotations(AWS_ROLE, { name }));
  const findings = getFindings([...serviceAccounts, AS_DEFAULT]).filter(({ rule }) => rule === 'service-account-unused');
  expect(findings.map(({ severity }) => severity)).toEqual(['warning', 'info', 'info']);
});

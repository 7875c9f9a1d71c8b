import { API, createApiToken, createLivePod, createPatch, createRbac, createServiceAccount, createWorkload, testRule, VAULT_INJECT, withEnv } from './cases';

const RULE = 'api-token-missing';
const ON = { automountServiceAccountToken: true };

describe('API permissions', () => testRule(RULE, [
  ['automounting off on the pod', [...createRbac(), createWorkload()], /^warning automountServiceAccountToken: RoleBinding\/reader gives/],
  ['automounting off on the ServiceAccount', [
    ...createRbac(), createServiceAccount({ automountServiceAccountToken: false }),
    createWorkload({ spec: { automountServiceAccountToken: undefined } }),
  ], /^warning serviceAccountName/],
  ['a live pod', [...createRbac(), createLivePod()], /^warning/],
  ['a built-in ClusterRole', [...createRbac(undefined, {}, { kind: 'ClusterRole', name: 'view' }), createWorkload()], /^warning/],
  ['a role that is not in the input', [...createRbac(undefined, {}, { name: 'other' }), createWorkload()], /^info/],
  ['another workload of the ServiceAccount has a token', [...createRbac(), createWorkload(), createWorkload({ spec: ON, metadata: { name: 'api' } })], /^info .*Deployment\/api/],
  ['automounting on', [...createRbac(), createWorkload({ spec: ON })]],
  ['a projected API token at any path', [...createRbac(), createWorkload({ sources: [createApiToken()] })]],
  ['a kubeconfig', [...createRbac(), createWorkload(withEnv({ KUBECONFIG: '/config' }))]],
  ['a role that only allows an SCC', [...createRbac({ resources: ['securitycontextconstraints'], verbs: ['use'] }), createWorkload()]],
  ['a subject in another namespace', [...createRbac(undefined, { namespace: 'other' }), createWorkload({ metadata: { namespace: 'shop' } })]],
  ['a subject with a namespace, and a workload without', [...createRbac(undefined, { namespace: 'shop' }), createWorkload()], /^warning/],
  ['a patch', [...createRbac(), createPatch({ serviceAccountName: 'web', automountServiceAccountToken: false })]],
  ['an argument that names the token', { container: { args: [`--token-file=${API}/token`] } }, /^warning .*the command of container "app"/],
  ['the fix for a chart', [...createRbac(), createWorkload({ metadata: { labels: { 'helm.sh/chart': 'web-1' } } })], /in the chart's values.*replaceAutomount/],
]));

describe('injected agents', () => {
  const withVault = (volumeName?: string) => ({ podMetadata: { annotations: { ...VAULT_INJECT, 'vault.hashicorp.com/agent-service-account-token-volume-name': volumeName } } });
  const SHADOWING = { volumes: [{ name: 'data', emptyDir: {} }], mounts: [{ name: 'data', mountPath: '/opt/serviceaccount' }] };

  testRule(RULE, [
    ['Vault with automounting off', withVault(), /^warning .*Vault's agent logs in/],
    ['Vault with automounting on', { ...withVault(), spec: ON }],
    ['Vault with a named token volume', withVault('id')],
    ['Vault with a named volume that does not exist', withVault('di'), /^warning .*does not exist/],
    ['Vault with a named volume that has no token', { ...withVault('data'), ...SHADOWING }, /^warning .*has no projected token/],
    ["Vault with a mount that it mistakes for the token's", { ...withVault(), ...SHADOWING, spec: ON }, /^warning .*"\/opt\/serviceaccount", which has no file "token"/],
    ['Vault turned off', { podMetadata: { annotations: { 'vault.hashicorp.com/agent-inject': 'false' } } }],
    ['Kuma', { podMetadata: { labels: { 'kuma.io/sidecar-injection': 'enabled' } } }, /^warning .*kuma.io\/service-account-token-volume/],
    ['Consul', { podMetadata: { annotations: { 'consul.hashicorp.com/connect-inject': 'true' } } }, /^info .*ACLs/],
  ]);
});

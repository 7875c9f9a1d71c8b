import { createServiceAccount, API, createApiToken, testRule, createWorkload, createPatch, createRbac } from './cases';

const UNSET = { automountServiceAccountToken: undefined };

const createAdmittedPod = (volumes: any[]) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'web', uid: '1' },
  spec: { containers: [{ name: 'app', image: 'x', volumeMounts: volumes.map(({ name }) => ({ name, mountPath: API })) }], volumes },
});

testRule('token-automounted', [
  ['asked for by the pod', { spec: { automountServiceAccountToken: true } }, /^warning automountServiceAccountToken: admission will mount/],
  ['asked for by the pod against its ServiceAccount', [createServiceAccount({ automountServiceAccountToken: false }), createWorkload({ spec: { automountServiceAccountToken: true } })], /^warning/],
  ['left on by its ServiceAccount, which comes later', [createWorkload({ spec: UNSET }), createServiceAccount()], /^warning/],
  ['left on by the default ServiceAccount', { spec: { ...UNSET, serviceAccountName: undefined } }, /^warning/],
  ['a ServiceAccount that is not in the input', { spec: UNSET }, /^info .*"web" is not in the input/],
  ['a ServiceAccount of that name in another namespace', [createServiceAccount({}, { namespace: 'other' }), createWorkload({ spec: UNSET })], /^info/],
  ['a Kustomize patch', [createServiceAccount(), createWorkload({ spec: UNSET, container: { image: undefined } })]],
  ['a live pod that has it', [createAdmittedPod([{ name: 'kube-api-access-x7k2p', projected: { sources: [createApiToken({ expirationSeconds: 3607 })] } }])], /^warning spec.volumes\[0\]: admission has mounted/],
  ['a live pod that has none, such as a static one', [createAdmittedPod([])]],
  ['turned off by its ServiceAccount', [createServiceAccount({ automountServiceAccountToken: false }), createWorkload({ spec: UNSET })]],
  ['turned off on the default ServiceAccount', [createServiceAccount({ automountServiceAccountToken: false }, { name: 'default' }), createWorkload({ spec: { ...UNSET, serviceAccountName: undefined } })]],
  ['a container with its own mount there', { sources: [createApiToken()], mount: { mountPath: API }, spec: { automountServiceAccountToken: true } }],
  ['a patch that sets an image', [createServiceAccount(), createPatch({ serviceAccountName: 'web' })]],
  ['the fix for a manifest', { spec: { automountServiceAccountToken: true } }, /run `cdk8s-workload-identity fix`.*automountServiceAccountToken: false instead$/],
  ['the fix for a chart', { spec: { automountServiceAccountToken: true }, metadata: { labels: { 'helm.sh/chart': 'web-1' } } }, /hour, select it in a blueprint's replaceAutomount, .*Helm post-renderer/],
  ['the fix for a live pod, whose template may be repaired already', [createAdmittedPod([{ name: 'kube-api-access-x7k2p', projected: { sources: [createApiToken({ expirationSeconds: 3607 })] } }])], /an existing pod keeps its token until it is replaced/],
  ['the fix for a pod with API permissions', [...createRbac(), createWorkload({ spec: { automountServiceAccountToken: true } })], /replaceAutomount$/],
]);

import { testRule, createRbac, createWorkload, createDataObject, createCustomResource } from './cases';

const createTokenSecret = (metadata: object = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  type: 'kubernetes.io/service-account-token',
  metadata: { name: 'robot-token', namespace: 'ci', annotations: { 'kubernetes.io/service-account.name': 'robot' }, ...metadata },
});
const createConsumer = (parts: object) => createWorkload({ ...parts, metadata: { namespace: 'ci' } });

testRule('static-token', [
  ['an unused one', [createTokenSecret()], /^error type: .*"robot" that never expires; no object.*no last use.*`kubectl delete secret --namespace=ci robot-token`/],
  ['one that is mounted', [createConsumer({ sources: [{ secret: { name: 'robot-token' } }] }), createTokenSecret()], /container "app" of Deployment\/ci\/web mounts it at "\/id"/],
  ['one in a variable', [createTokenSecret(), createConsumer({ container: { env: [{ name: 'T', valueFrom: { secretKeyRef: { name: 'robot-token', key: 'token' } } }] } })], /reads it into "T"/],
  ['one in envFrom', [createTokenSecret(), createConsumer({ container: { envFrom: [{ secretRef: { name: 'robot-token' } }] } })], /through envFrom/],
  ['a user of that name in another namespace', [createTokenSecret(), createWorkload({ sources: [{ secret: { name: 'robot-token' } }] })], /no object/],
  ['one whose use is recorded', [createTokenSecret({ labels: { 'kubernetes.io/legacy-token-last-used': '2026-03-01' } })], /last used on "2026-03-01"/],
  ['a name that a shell would expand', [createTokenSecret({ name: "a'$(id)" })], /--namespace=ci 'a'\\''\$\(id\)'`/],
  ['an opaque Secret', [createDataObject('Secret', 'robot-token', 'token')]],
  ['a name that looks like an option', [createTokenSecret({ name: '--all' })], /delete secret --namespace=ci -- '--all'`/],
  ['a ServiceAccount name that looks like an option', [createTokenSecret({ annotations: { 'kubernetes.io/service-account.name': '-h' } })], /create token --namespace=ci -- '-h'`/],
  ...[
    { endpoints: [{ authorization: { credentials: { name: 'robot-token', key: 'token' } } }] },
    { bearer: { name: 'robot-token', key: 'token' } },
    { secretName: 'robot-token' },
    { secrets: ['robot-token'] },
    { source: { kind: 'Secret', name: 'robot-token' } },
    { values: { auth: { existingSecret: 'robot-token' } } },
  ].map((spec): any => [
    `a custom resource with ${JSON.stringify(spec)}`, [createCustomResource('example.com/Monitor', spec, { namespace: 'ci' }), createTokenSecret()], /Monitor\/ci\/custom refers to it in spec\..*; configure the controller/,
  ]),
  [
    'a ServiceMonitor, which has no pod',
    [createTokenSecret(), createCustomResource('monitoring.coreos.com/ServiceMonitor', { credentials: { name: 'robot-token', key: 'token' } }, { namespace: 'ci' })],
    /; move each monitor to a scrape class/,
  ],
  [
    'a Role that names it through a variable',
    [createTokenSecret({ name: '${NAME}', namespace: undefined }), ...createRbac({ resources: ['secrets'], resourceNames: ['${NAME}'], verbs: ['get'] })],
    /Role\/reader refers to it.*; move the subjects/,
  ],
  ['the name that Argo Workflows looks up', [createTokenSecret({ name: 'robot.service-account-token' })], /; if Argo Workflows reads it by its name, suppress/],
  ['a reference that names the namespace', [createTokenSecret(), createCustomResource('example.com/Store', { secretRef: { name: 'robot-token', namespace: 'ci' } })], /Store\/custom refers/],
  ['a reference in another namespace', [createTokenSecret(), createCustomResource('example.com/Store', { secretName: 'robot-token' }, { namespace: 'qa' })], /no object/],
  ['the same name for another kind', [createTokenSecret(), createCustomResource('example.com/Store', { serviceAccountName: 'robot-token' }, { namespace: 'ci' })], /no object/],
  ["a pod's annotation", [createTokenSecret(), createConsumer({ podMetadata: { annotations: { 'vault.hashicorp.com/agent-extra-secret': 'robot-token' } } })], /Deployment\/ci\/web refers/],
  ['an OpenShift Template', [{ apiVersion: 'template.openshift.io/v1', kind: 'Template', objects: [null, createTokenSecret()] }], /^error objects\[1\].type/],
]);

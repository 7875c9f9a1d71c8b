// Pods under their owners, in the output of `kubectl get`. test/cluster/check-context.test.ts covers --context.
import { getJsonReport } from './check-fixtures';
import { runCommand } from './program';
import { redactSecret } from '../../src/cli/cluster-secrets';

const API_VERSIONS: Record<string, string> = { Pod: 'v1', Job: 'batch/v1', CronJob: 'batch/v1' };
const TEMPLATE = { spec: { containers: [{ name: 'template', image: 'app' }] } };
const CONTROLLER = { spec: { selector: {}, template: TEMPLATE } };

function createObject(kind: string, name: string, owner: any, fields: object, annotations?: object) {
  const ownerReferences = owner && [{ apiVersion: owner.apiVersion, kind: owner.kind, uid: owner.metadata.uid, controller: true }];
  return { apiVersion: API_VERSIONS[kind] ?? 'apps/v1', kind, metadata: { name, uid: `${kind}-${name}`, ownerReferences, annotations }, ...fields };
}

function createPod(suffix: string, owner: object, { phase = 'Running', image = 'app', subPath = undefined as string | undefined } = {}) {
  const name = `kube-api-access-${suffix}`;
  const volumes = [{ name, projected: { sources: [{ serviceAccountToken: { expirationSeconds: 3607, path: 'token' } }] } }];
  const containers = [{ name: 'live', image, volumeMounts: [{ name, mountPath: '/var/run/secrets/kubernetes.io/serviceaccount', subPath }] }];
  return createObject('Pod', `pod-${suffix}`, owner, { spec: { nodeName: suffix, containers, volumes }, status: { phase } });
}

const toList = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 1);
const checkObjects = (items: object[]) => getJsonReport({ 'dump.json': toList(items) });
const describeFindings = (findings: any[]) => findings.map(({ rule, object }) => `${rule} ${object}`);

const deployment = createObject('Deployment', 'web', undefined, CONTROLLER);
const replicaSet = createObject('ReplicaSet', 'web-1', deployment, CONTROLLER);

test('a finding of all replicas and revisions is reported once, and a finding of one revision is kept', () => {
  const pods = [createPod('aaaaa', replicaSet), createPod('bbbbb', replicaSet), createPod('ccccc', replicaSet, { image: 'next' })];
  const { findings, checked } = checkObjects([...pods, replicaSet, deployment]);
  expect([describeFindings(findings), checked]).toEqual([['token-automounted Deployment/web'], { workloads: 1, objects: 5 }]);
  expect(JSON.parse(runCommand(['inventory', '--format=json'], { input: toList([...pods, replicaSet, deployment]) }).stdout).workloads).toHaveLength(1);

  const withSubPath = checkObjects([...pods, createPod('ddddd', replicaSet, { subPath: 'token' }), replicaSet, deployment]);
  expect(describeFindings(withSubPath.findings)).toContain('token-subpath Deployment/web');
});

test("the owner's annotation suppresses the findings of its pods", () => {
  const annotated = createObject('Deployment', 'web', undefined, CONTROLLER, { 'cdk8s-workload-identity/ignore-token-automounted': 'accepted' });
  expect(checkObjects([createPod('aaaaa', replicaSet), replicaSet, annotated])).toMatchObject({ findings: [], suppressed: [{ object: 'Deployment/web' }], unusedSuppressions: [] });
});

test('an owner with only finished pods is checked by its template', () => {
  const cronJob = createObject('CronJob', 'nightly', undefined, { spec: { schedule: '@daily', jobTemplate: CONTROLLER } });
  const job = createObject('Job', 'nightly-1', cronJob, CONTROLLER);
  expect(checkObjects([createPod('aaaaa', job, { phase: 'Succeeded' }), job, cronJob]).findings)
    .toMatchObject([{ object: 'CronJob/nightly', message: expect.stringContaining('container "template"') }]);
});

test.each([
  ['Deployment', { observedGeneration: 2 }, true],
  ['Deployment', { observedGeneration: 1, updatedReplicas: 1 }, true],
  ['Deployment', { observedGeneration: 2, updatedReplicas: 1 }, false],
  ['Deployment', { observedGeneration: { toString: 1 } }, false],
  ['StatefulSet', { observedGeneration: 2, updatedReplicas: 0 }, true],
  ['DaemonSet', { observedGeneration: 2 }, true],
  ['DaemonSet', { observedGeneration: 2, updatedNumberScheduled: 1 }, false],
])('the template of a %s with the status %j is checked beside its pods: %s', (kind, status, isChecked) => {
  const volumes = [{ name: 'id', projected: { sources: [{ serviceAccountToken: { expirationSeconds: 60, path: 'token' } }] } }];
  const owner = createObject(kind, 'web', undefined, { spec: { selector: {}, template: { spec: { ...TEMPLATE.spec, volumes } } }, status });
  Object.assign(owner.metadata, { generation: 2 });
  const { findings, checked } = checkObjects([createPod('aaaaa', owner), owner]);
  expect([describeFindings(findings), checked.workloads]).toEqual([[`token-automounted ${kind}/web`, ...isChecked ? [`token-lifetime ${kind}/web`] : []], 1]);
});

test("a CronJob's template is checked while an earlier Job runs", () => {
  const template = { spec: { ...TEMPLATE.spec, runAsUser: 1 } };
  const cronJob = createObject('CronJob', 'nightly', undefined, { spec: { schedule: '@daily', jobTemplate: { spec: { template } } } });
  const job = createObject('Job', 'nightly-1', cronJob, CONTROLLER);
  expect(describeFindings(checkObjects([createPod('aaaaa', job), job, cronJob]).findings)).toEqual(['token-automounted CronJob/nightly', 'unknown-field CronJob/nightly']);
});

test('a pod and a template keep different errors in one field, and share their use of a static token and an unused annotation', () => {
  const createSpec = (key: string) => {
    const env = [['KEY', 'settings', key], ['TOKEN', 'robot', 'token']].map(([name, secret, item]) => ({ name, valueFrom: { secretKeyRef: { name: secret, key: item } } }));
    return { automountServiceAccountToken: false, containers: [{ name: 'app', image: 'app', env }] };
  };
  const fields = { spec: { selector: {}, template: { spec: createSpec('new') } }, status: { observedGeneration: 1 } };
  const owner = createObject('StatefulSet', 'db', undefined, fields, { 'cdk8s-workload-identity/ignore-token-subpath': 'accepted' });
  const { findings, unusedSuppressions } = checkObjects([
    createObject('Pod', 'db-0', owner, { spec: createSpec('old'), status: { phase: 'Pending' } }),
    owner,
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'settings' }, data: { other: '' } },
    { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name: 'robot' } },
  ]);
  expect(findings.map(({ message }: any) => message)).toEqual([
    expect.stringContaining('the key "old"'), expect.stringContaining('the key "new"'), expect.stringContaining('expires; container "app" of StatefulSet/db reads it into "TOKEN"; no'),
  ]);
  expect(unusedSuppressions).toHaveLength(1);
});

test('a pod whose owner is not in the file keeps its name', () => {
  expect(describeFindings(checkObjects([createPod('aaaaa', replicaSet)]).findings)).toEqual(['token-automounted Pod/pod-aaaaa']);
});

test('a Secret of a cluster keeps its key names and no value', () => {
  const annotations = { 'kubernetes.io/service-account.name': 'robot', 'openshift.io/token-secret.value': 'hunter2' };
  expect(redactSecret({ kind: 'Secret', metadata: { name: 'robot', annotations }, data: { token: 'hunter2', empty: '' } })).toEqual({
    kind: 'Secret',
    metadata: { name: 'robot', annotations: { ...annotations, 'openshift.io/token-secret.value': 'redacted' } },
    data: { token: 'redacted', empty: '' },
  });
});

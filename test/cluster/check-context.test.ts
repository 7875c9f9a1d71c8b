// `check` and `inventory` with --context, through the real kubectl.
import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { AddressInfo, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { apply, getObject, IMAGES, ISSUER, kubectl, useNamespace, waitUntil } from './cluster';
import { CLI } from '../cli/program';
import { createTempDirectory } from '../temp-directory';

const NAMESPACE = useNamespace('check-context');
const PASSWORD = 'hunter2-value';
const directory = createTempDirectory();
const [KUBECONFIG, CALL_LOG] = [join(directory, 'kubeconfig'), join(directory, 'calls')];

/** The pods are never scheduled: admission has already given them their token volume. */
function createTemplate(name: string, container: object = {}, spec: object = {}) {
  const containers = [{ name: 'app', image: IMAGES.root, imagePullPolicy: 'Never', ...container }];
  return { metadata: { labels: { app: name } }, spec: { nodeSelector: { absent: 'true' }, containers, ...spec } };
}

function createController(kind: string, name: string, template: object, replicas: number, annotations: object = {}) {
  // The schema of Kubernetes 1.29 requires serviceName.
  const spec = { replicas, selector: { matchLabels: { app: name } }, template, ...kind === 'StatefulSet' && { serviceName: name } };
  return { apiVersion: 'apps/v1', kind, metadata: { name, annotations }, spec };
}

const createSecret = (name: string) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: { password: PASSWORD } });
const readSecretKey = (name: string, key: string) => ({ env: [{ name: 'VALUE', valueFrom: { secretKeyRef: { name, key } } }] });

function runWithContexts(...args: string[]) {
  const env = { ...process.env, KUBECONFIG, PATH: [directory, process.env.PATH].join(delimiter) };
  return new Promise<any>((resolve) => execFile(process.execPath, [CLI, ...args, '--format=json'], { env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
    resolve({ status: error?.code ?? 0, stderr, output: stdout + stderr, ...stdout && JSON.parse(stdout) });
  }));
}

const listFindings = (findings: any[]) => findings.filter(({ severity }) => severity !== 'info').map(({ rule, object }) => `${rule} ${object.replace(`${NAMESPACE}/`, '')}`).sort();

beforeAll(async () => {
  const issuerVolume = { name: 'token', projected: { sources: [{ serviceAccountToken: { audience: ISSUER, expirationSeconds: 3607, path: 'token' } }] } };
  const noAutomount = { automountServiceAccountToken: false };
  apply(NAMESPACE, [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'robot' } },
    { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name: 'robot', annotations: { 'kubernetes.io/service-account.name': 'robot' } } },
    createSecret('database'),
    createSecret('unrelated'),
    createController('Deployment', 'web', createTemplate('web', readSecretKey('robot', 'token')), 3),
    createController('StatefulSet', 'accepted', createTemplate('accepted'), 1, { 'cdk8s-workload-identity/ignore-token-automounted': 'legacy client' }),
    createController('Deployment', 'missing-key', createTemplate('missing-key', readSecretKey('database', 'user'), noAutomount), 2),
    createController('Deployment', 'idle', createTemplate('idle', { volumeMounts: [{ name: 'token', mountPath: '/token' }] }, { ...noAutomount, volumes: [issuerVolume] }), 0),
    { apiVersion: 'v1', kind: 'Pod', spec: createTemplate('bare').spec, metadata: { name: 'bare' } },
    {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name: 'no-secrets' },
      rules: [
        { apiGroups: [''], resources: ['pods', 'podtemplates', 'replicationcontrollers', 'serviceaccounts', 'configmaps'], verbs: ['list'] },
        { apiGroups: ['apps', 'batch', 'rbac.authorization.k8s.io'], resources: ['*'], verbs: ['list'] },
      ],
    },
  ]);
  kubectl(['create', 'rolebinding', 'no-secrets', '-n', NAMESPACE, '--role=no-secrets', '--user=auditor']);

  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const closedPort = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  const { clusters: [cluster], users: [user] } = JSON.parse(kubectl(['config', 'view', '--minify', '--flatten', '-o', 'json']));
  const createContext = (name: string, clusterName: string, userName: string) => ({ name, context: { cluster: clusterName, user: userName } });
  writeFileSync(KUBECONFIG, JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [cluster, { name: 'closed', cluster: { server: `http://127.0.0.1:${closedPort}` } }],
    users: [user, { name: 'auditor', user: { ...user.user, as: 'auditor' } }, { name: 'anonymous', user: {} }],
    contexts: [
      createContext('admin', cluster.name, user.name), createContext('--admin', cluster.name, user.name),
      createContext('auditor', cluster.name, 'auditor'), createContext('closed', 'closed', 'anonymous'),
    ],
  }));

  const realKubectl = execFileSync('which', ['kubectl'], { encoding: 'utf8' }).trim();
  writeFileSync(join(directory, 'kubectl'), `#!/bin/sh\necho "$*" >>'${CALL_LOG}'\nexec '${realKubectl}' "$@"\n`);
  chmodSync(join(directory, 'kubectl'), 0o755);
  await waitUntil(() => expect([getObject(NAMESPACE, 'pods').items.length, getObject(NAMESPACE, 'secret/robot').data?.token]).toEqual([7, expect.any(String)]));
});

const WORKLOAD_FINDINGS = ['token-automounted Deployment/web', 'token-automounted Pod/bare', 'token-extended-lifetime Deployment/idle'];

test('check reports each owner once, applies its suppressions, and requests only the Secrets that it needs', async () => {
  const { status, output, findings, suppressed, unusedSuppressions, errors, skipped, checked } = await runWithContexts('check', '--context=admin', '-n', NAMESPACE);
  expect([status, errors, skipped, unusedSuppressions, checked.workloads]).toEqual([1, [], [], [], 5]);
  expect(listFindings(findings)).toEqual(['key-missing Deployment/missing-key', 'static-token Secret/robot', ...WORKLOAD_FINDINGS]);
  expect(suppressed).toMatchObject([{ object: `StatefulSet/${NAMESPACE}/accepted`, context: 'admin', file: '<context admin>', reason: 'legacy client' }]);

  const { token } = getObject(NAMESPACE, 'secret/robot').data;
  for (const value of [PASSWORD, btoa(PASSWORD), token, atob(token)]) expect(output).not.toContain(value);
  expect(readFileSync(CALL_LOG, 'utf8').split('\n').filter((call) => call.includes(' secrets'))).toEqual([
    expect.stringContaining('--field-selector=type=kubernetes.io/service-account-token'), expect.stringMatching(/-- secrets database$/),
  ]);
});

describe('pods of a custom resource', () => {
  const namespace = useNamespace('check-context-custom');
  afterAll(() => void kubectl(['delete', 'customresourcedefinition', 'workerpools.example.com', '--wait=false']));

  test('are reported once under it, with its suppressions, and a terminal shows the progress', async () => {
    const names = { kind: 'WorkerPool', plural: 'workerpools' };
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    apply(namespace, [{
      apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', metadata: { name: 'workerpools.example.com' }, spec: { group: 'example.com', scope: 'Namespaced', names, versions },
    }]);
    const type = { apiVersion: 'example.com/v1', kind: names.kind };
    await waitUntil(() => apply(namespace, [{ ...type, metadata: { name: 'pool', annotations: { 'cdk8s-workload-identity/ignore-token-automounted': 'accepted' } } }]));
    const ownerReferences = [{ ...type, name: 'pool', uid: getObject(namespace, 'workerpool/pool').metadata.uid, controller: true }];
    apply(namespace, ['a', 'b'].map((name) => ({ apiVersion: 'v1', kind: 'Pod', metadata: { name, ownerReferences }, spec: createTemplate(name, { args: [name] }).spec })));

    const { status, findings, suppressed, checked } = await runWithContexts('check', '--context=admin', '-n', namespace);
    expect([status, findings, checked.workloads]).toEqual([0, [], 1]);
    expect(suppressed).toMatchObject([{ object: `WorkerPool/${namespace}/pool` }]);

    const terminalOutput = execFileSync('script', ['--quiet', '--command', `"$NODE" "$CLI" check --context=admin -n ${namespace}`, '/dev/null'], {
      encoding: 'utf8', env: { ...process.env, KUBECONFIG, CLI, NODE: process.execPath },
    });
    expect(terminalOutput).toMatch(/Running kubectl: 0 of 1\r[^]*\r\x1b\[K0 errors, 0 warnings/);
  });
});

describe('a template that no pod comes from', () => {
  const namespace = useNamespace('check-context-template');

  test('is checked beside the old pods', async () => {
    const createStatefulSet = (template: object) => {
      const statefulSet = createController('StatefulSet', 'db', template, 1);
      return { ...statefulSet, spec: { ...statefulSet.spec, updateStrategy: { type: 'OnDelete' } } };
    };
    apply(namespace, [createSecret('database'), createStatefulSet(createTemplate('db'))]);
    await waitUntil(() => expect(getObject(namespace, 'statefulset/db').status.updatedReplicas).toBe(1));
    apply(namespace, [createStatefulSet(createTemplate('db', readSecretKey('database', 'user')))]);
    await waitUntil(() => expect(getObject(namespace, 'statefulset/db').status.observedGeneration).toBe(2));

    const { findings, checked } = await runWithContexts('check', '--context=admin', '-n', namespace);
    expect([listFindings(findings), checked.workloads]).toEqual([[`key-missing StatefulSet/${namespace}/db`, `token-automounted StatefulSet/${namespace}/db`], 1]);
  });
});

test('inventory lists each owner once in all namespaces, for a context whose name resembles an option', async () => {
  const { status, workloads, staticTokens } = await runWithContexts('inventory', '--context=--admin');
  const isInNamespace = ({ object }: any) => object.includes(`/${NAMESPACE}/`);
  expect([status, workloads.filter(isInNamespace).length]).toEqual([0, 5]);
  expect(staticTokens.filter(isInNamespace)).toMatchObject([{ context: '--admin', holders: [{ object: `Deployment/${NAMESPACE}/web` }] }]);
});

test('a forbidden resource and an unreachable or unknown context are named, and the rest is reported', async () => {
  const { status, stderr, findings, errors, skipped } = await runWithContexts('check', '--context=closed', '--context=auditor', '--context=unknown', '-n', NAMESPACE, '--issuer', ISSUER);
  expect([status, listFindings(findings)]).toEqual([2, WORKLOAD_FINDINGS]);
  expect(errors).toEqual([
    { file: '<context closed>', message: expect.stringMatching(/cannot be reached.*refused/) },
    { file: '<context auditor>', message: expect.stringMatching(/cannot read secrets.*Forbidden/) },
    { file: '<context unknown>', message: expect.stringMatching(/cannot be reached.*unknown/) },
  ]);
  expect(stderr.trimEnd().split('\n')).toHaveLength(3);
  expect(skipped.map(({ reason }: any) => reason.split('.')[0])).toEqual(['cannot read clusterrolebindings', 'cannot read clusterroles']);
});

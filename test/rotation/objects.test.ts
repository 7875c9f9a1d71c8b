import { brotliDecompressSync } from 'node:zlib';
import { CA, SHARED_SECRET, SIGNING_KEY } from './fixture';
import { JsonObject } from '../../src/common/values';
import { ClusterSettings } from '../../src/kubernetes/cluster';
import { DAY, HOUR, MINUTE } from '../../src/rotation/config';
import { CredentialDeclaration } from '../../src/rotation/declaration';
import { isRotatorObject } from '../../src/rotation/names';
import { createCredentialObjects } from '../../src/rotation/objects';

function findObject(kind: string, changes: Partial<CredentialDeclaration> = {}, cluster: ClusterSettings = {}): JsonObject {
  return createCredentialObjects({ ...CA, ...changes }, cluster).find((object) => object.kind === kind)!;
}

test.each([CA, SIGNING_KEY, SHARED_SECRET])('a $kind declares no Secret, and its Job comes last', (declaration) => {
  const objects = createCredentialObjects(declaration);
  expect(objects.map(({ kind }) => kind)).toEqual(['ServiceAccount', 'Role', 'RoleBinding', 'ConfigMap', 'ConfigMap', 'CronJob', 'Job']);
  expect(objects.every(isRotatorObject)).toBe(true);
  expect(createCredentialObjects(declaration)).toStrictEqual(objects);
});

test('every RBAC rule names its objects, in each namespace', () => {
  const objects: JsonObject[] = createCredentialObjects({
    ...CA,
    namespace: 'shop',
    importFrom: 'root',
    certificates: [{ name: 'server' }, { name: 'client', namespace: 'west' }],
    trustNamespaces: ['east', 'shop'],
    rollouts: [{ kind: 'Deployment', name: 'api' }, { kind: 'DaemonSet', name: 'agent', namespace: 'west' }, { kind: 'Deployment', name: 'api', namespace: 'shop' }],
    caBundleTargets: [{ kind: 'APIService', name: 'v1.example.com' }],
  });
  const rules = objects.flatMap((role) => (role.rules ?? []).map(({ verbs, apiGroups, resources, resourceNames }: JsonObject) => {
    return `${role.metadata.namespace ?? 'cluster'}: ${verbs} ${resources}.${apiGroups} ${resourceNames}`;
  }));
  expect(rules).toEqual([
    'shop: get,create,patch secrets. shop-state,shop-trust,server',
    'shop: get,patch deployments.apps api',
    'shop: get secrets. root',
    'shop: get,create,patch configmaps. shop-status',
    'shop: get configmaps. shop-created',
    expect.stringMatching(/^shop: create,patch events\. (shop-status\.\w+,?){8}$/),
    `shop: get,delete jobs.batch ${objects.at(-1)!.metadata.name}`,
    'east: get,create,patch secrets. shop-trust',
    'west: get,create,patch secrets. client',
    'west: get,patch daemonsets.apps agent',
    'cluster: get namespaces. east,west',
    'cluster: get,patch apiservices.apiregistration.k8s.io v1.example.com',
  ]);
  expect(objects.flatMap(({ subjects }) => subjects ?? [])).toEqual(Array(4).fill({ kind: 'ServiceAccount', name: 'shop-rotator', namespace: 'shop' }));
});

test("the Job's name changes with anything that it runs with, as a Job is immutable", () => {
  const changes = [{}, { image: 'node:26' }, { certificates: [] }, { manual: true }, { imagePullSecrets: ['mirror'] }, { podLabels: { a: 'b' } }];
  expect(new Set(changes.map((change) => findObject('Job', change).metadata.name)).size).toBe(changes.length);
});

test.each([[MINUTE, '*/1 * * * *'], [15 * MINUTE, '*/15 * * * *'], [HOUR, '0 */1 * * *'], [6 * HOUR, '0 */6 * * *'], [DAY, '0 0 * * *']])('an interval of %i s is %s', (interval, schedule) => {
  expect(findObject('CronJob', { interval }).spec.schedule).toBe(schedule);
});

test('the pod options reach the pods of the CronJob and the Job', () => {
  const options = {
    podLabels: { 'sidecar.istio.io/inject': 'false' },
    podAnnotations: { 'linkerd.io/inject': 'disabled' },
    nodeSelector: { pool: 'system' },
    tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' as const }],
  };
  for (const { template } of [findObject('Job', options).spec, findObject('CronJob', options).spec.jobTemplate.spec]) {
    expect(template).toMatchObject({
      metadata: { labels: options.podLabels, annotations: options.podAnnotations },
      spec: { nodeSelector: { 'pool': 'system', 'kubernetes.io/os': 'linux' }, tolerations: options.tolerations },
    });
  }
});

test('the rotator leaves its UID to OpenShift, and runs on Linux in a Windows cluster', () => {
  const getPodSpec = (platform: 'openshift' | 'windows'): JsonObject => findObject('Job', {}, { platform }).spec.template.spec;
  expect(getPodSpec('openshift').securityContext).toEqual({ runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } });
  expect(getPodSpec('windows')).toMatchObject({ nodeSelector: { 'kubernetes.io/os': 'linux' }, securityContext: { runAsUser: 65532 } });
});

test('the ConfigMap holds the bundle with its licences, and fits the annotation of kubectl apply', () => {
  const program = findObject('ConfigMap');
  expect(brotliDecompressSync(Buffer.from(program.binaryData['rotator.js.br'], 'base64')).toString()).toMatch(/@peculiar\/x509 [\d.]+\n\nMIT License/);
  expect(JSON.stringify(program).length).toBeLessThan(256 * 1024);
});

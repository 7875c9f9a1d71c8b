// The prediction against the kubelet: predicted owner, group, mode and readability beside `stat` and `cat`.
import { apply, decodeClaims, getObject, IMAGES, waitForPods, runShell, useNamespace } from './cluster';
import { ObjectIndex } from '../../src/kubernetes/object-index';
import { listWorkloadInventories } from '../../src/prediction/inventory';

const namespace = useNamespace('model');

// Every UID here is in the image's /etc/passwd or has a runAsGroup, so that none falls into group 0 by accident.
const USERS: Record<string, { image: string; pod?: object; container?: object }> = {
  'image-root': { image: IMAGES.root },
  'image-user': { image: IMAGES.user },
  'non-root': { image: IMAGES.user, pod: { runAsNonRoot: true } },
  'uid-only': { image: IMAGES.user, pod: { runAsUser: 10001 } },
  'uid-gid': { image: IMAGES.root, pod: { runAsUser: 1000, runAsGroup: 3000 } },
  'gid-zero': { image: IMAGES.root, container: { runAsUser: 1000, runAsGroup: 0 } },
  'supplemental': { image: IMAGES.root, pod: { runAsUser: 1000, runAsGroup: 3000, supplementalGroups: [0] } },
  'root-no-caps': { image: IMAGES.user, pod: { runAsUser: 0, runAsGroup: 0 }, container: { capabilities: { drop: ['ALL'] } } },
};
const INITS: Record<string, object | undefined> = { 'no-init': undefined, 'inherits': {}, 'other-uid': { runAsUser: 2222, runAsGroup: 2222 } };
const MODES = [undefined, 0, 0o004, 0o040, 0o400, 0o440, 0o444, 0o600];

const RELATED = [
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { 'app.conf': 'x' } },
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: { key: 'x' } },
];
const VOLUMES = [
  ...MODES.map((defaultMode, index) => ({
    name: `projected-${index}`,
    projected: {
      defaultMode,
      sources: [
        { serviceAccountToken: { audience: 'store', path: 'token' } },
        { configMap: { name: 'settings' } },
        { secret: { name: 'keys', items: [{ key: 'key', path: 'nested/key' }, { key: 'key', path: 'own-mode', mode: 0o400 }] } },
        { downwardAPI: { items: [{ path: 'name', fieldRef: { fieldPath: 'metadata.name' } }] } },
      ],
    },
  })),
  { name: 'secret', secret: { secretName: 'keys', defaultMode: 0o400 } },
  { name: 'config', configMap: { name: 'settings' } },
];

function createPod(name: string, spec: object, container: object = {}, volumes: { name: string }[] = VOLUMES) {
  const volumeMounts = volumes.map((volume) => ({ name: volume.name, mountPath: `/mnt/${volume.name}` }));
  const containers = [{ name: 'app', image: IMAGES.user, imagePullPolicy: 'Never', volumeMounts, ...container }];
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec: { containers, volumes, ...spec } };
}

const MATRIX = Object.entries(USERS).flatMap(([user, { image, pod: podContext, container }]) => {
  return [undefined, 2000].flatMap((fsGroup) => Object.entries(INITS).map(([init, securityContext]) => {
    const initContainers = securityContext && [{ name: 'init', image, imagePullPolicy: 'Never', command: ['true'], securityContext }];
    return createPod(`${user}-${fsGroup ?? 'none'}-${init}`, { securityContext: { ...podContext, fsGroup }, initContainers }, { image, securityContext: container });
  }));
});

function predictInventory(object: object) {
  const objectIndex = new ObjectIndex();
  for (const each of [...RELATED, object]) objectIndex.add(each, undefined);
  return [...listWorkloadInventories(objectIndex)][0].containers.find(({ name }) => name === 'app')!;
}

const LIFETIMES = createPod('lifetimes', {}, {}, [
  [undefined, undefined], [undefined, 3607], ['https://kubernetes.default.svc.cluster.local', 3607], ['store', 3607], ['store', 600], ['store', 31_536_000],
].map(([audience, expirationSeconds], index) => ({ name: `token-${index}`, projected: { sources: [{ serviceAccountToken: { audience, expirationSeconds, path: 'token' } }] } })));

beforeAll(async () => {
  apply(namespace, [...RELATED, ...MATRIX, LIFETIMES]);
  await waitForPods(namespace);
});

test.each(MATRIX.map((object) => [object.metadata.name, object] as const))('%s', (name, object) => {
  const [uid, ...lines] = runShell(namespace, name, `id -u
    for file in $(find -L /mnt /var/run/secrets -type f ! -path '*/..*'); do
      echo "$file $(stat -L -c '%u:%g %04a' $file) $(cat $file >/dev/null 2>&1 && echo yes || echo no)"
    done`, 'app').trim().split('\n');
  const expected = predictInventory(object).files.map(({ path, owner, group, mode, readable }) => {
    return `${path} ${owner}:${group} ${mode} ${readable === 'yes' || (readable === 'if-root' && uid === '0') ? 'yes' : 'no'}`;
  });
  expect(expected).toHaveLength(45);
  expect(lines.sort()).toEqual(expected.sort());
});

test('a pod read back from the cluster has the prediction of its manifest', () => {
  const object = MATRIX.at(-1)!;
  const listFiles = (version: object) => predictInventory(version).files.map(({ volume: _, ...file }) => file);
  const live = getObject(namespace, 'pod', object.metadata.name);
  delete live.metadata.namespace;
  expect(listFiles(live)).toEqual(listFiles(object));
});

test("each token's true lifetime is the predicted one, the automounted one included", () => {
  const { tokens } = predictInventory(LIFETIMES);
  const actual = tokens.map(({ path }) => decodeClaims(runShell(namespace, 'lifetimes', `cat ${path}`))).map(({ exp, iat }) => exp - iat);
  expect(actual).toEqual([3600, 31_536_000, 31_536_000, 3607, 600, 31_536_000, 31_536_000]);
  expect(tokens.map(({ trueSeconds }) => trueSeconds)).toEqual(actual);
});

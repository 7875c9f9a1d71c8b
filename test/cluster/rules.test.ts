// Each misconfiguration that shows on a Linux kubelet: the rule reports it, and the cluster does what the rule says.
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { apply, toListJson, decodeClaims, runClusterScript, waitUntil, getObject, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace } from './cluster';
import { API_ACCESS_DIRECTORY as API } from '../../src/kubernetes/token';
import type { Parts } from '../rules/cases';
import { getFindings } from '../support';

const namespace = useNamespace('rules');
const LINKED_IMAGE = 'fixture.local/var-run-link:1';

const RELATED = [
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { token: 'not a token' } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'right' }, data: { TOKEN_FILE: '/id/token' } },
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'wrong' }, data: { TOKEN_FILE: '/id/jwt' } },
  { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'tls' }, stringData: { 'tls.crt': 'old' } },
];
const createToken = (fields: object = {}) => ({ serviceAccountToken: { audience: 'store', path: 'token', ...fields } });
const createEnvFrom = (...names: string[]) => names.map((name) => ({ prefix: 'STORE_', configMapRef: { name } }));
const SECRET = { name: 'other', secret: { secretName: 'tls' } };

const mountGroupReadableSecret = (securityContext: object): Parts => ({
  mounts: [{ name: 'other', mountPath: '/tls' }], volumes: [{ name: 'other', secret: { secretName: 'tls', defaultMode: 0o640 } }], spec: { securityContext },
});
const mountFileInSecret = (fileName: string): Parts => ({
  mounts: [{ name: 'other', mountPath: '/tls' }, { name: 'settings', mountPath: `/tls/${fileName}`, subPath: 'token' }],
  volumes: [SECRET, { name: 'settings', configMap: { name: 'settings' } }],
});

function createPod(name: string, { sources = [createToken()], projected, mount, mounts = [], volumes = [], container, spec }: Parts) {
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name },
    spec: {
      automountServiceAccountToken: false,
      containers: [{ name: 'app', image: IMAGES.user, imagePullPolicy: 'Never', volumeMounts: [{ name: 'id', mountPath: '/id', ...mount }, ...mounts], ...container }],
      volumes: [{ name: 'id', projected: { sources, ...projected } }, ...volumes],
      ...spec,
    },
  };
}

const listRules = (object: object) => getFindings([...RELATED, object]).filter(({ severity }) => severity !== 'info').map(({ rule }) => rule);
const tryCreate = (object: object, ...flags: string[]) => tryKubectl(['create', '-n', namespace, '-f', '-', ...flags], toListJson([object]));
const readClaims = (name: string, path = '/id/token') => decodeClaims(runShell(namespace, name, `cat ${path}`));
const readLifetime = (name: string, path?: string) => readClaims(name, path).exp - readClaims(name, path).iat;
const captureOutput = (name: string, script: string) => runShell(namespace, name, `(${script}) 2>&1 || true`);
const readEvents = (name: string) => getObject(namespace, 'events', `--field-selector=involvedObject.name=${name}`).items.map(({ message }: any) => message).join('\n');
const isAuthenticated = (jwt: string) => JSON.parse(kubectl(
  ['create', '-f', '-', '-o', 'json'], JSON.stringify({ apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec: { token: jwt } }),
)).status.authenticated === true;

type Case = [rule: string | undefined, pod: ReturnType<typeof createPod>, assertBehavior: (name: string) => unknown];

const RUNNING: Case[] = [
  ['token-extended-lifetime', createPod('extended', { sources: [createToken({ audience: undefined, expirationSeconds: 3607 })], mount: { mountPath: API } }),
    (name) => expect(readLifetime(name, `${API}/token`)).toBe(31_536_000)],
  ['token-automounted', createPod('automounted', { spec: { automountServiceAccountToken: undefined } }), (name) => {
    expect(readLifetime(name, `${API}/token`)).toBe(31_536_000);
    expect(listRules(getObject(namespace, 'pod', name))).toEqual(['token-automounted']);
  }],
  ['token-lifetime', createPod('month', { sources: [createToken({ expirationSeconds: 2_592_000 })] }), (name) => expect(readLifetime(name)).toBe(2_592_000)],
  ['token-audience-missing', createPod('no-audience', { sources: [createToken({ audience: undefined })] }),
    (name) => expect(isAuthenticated(runShell(namespace, name, 'cat /id/token'))).toBe(true)],
  ['token-audience-mismatch', createPod('other-audience', { sources: [createToken({ audience: 'sts.amazonaws.com' })], mount: { mountPath: API } }),
    (name) => expect(isAuthenticated(runShell(namespace, name, `cat ${API}/token`))).toBe(false)],
  ['token-file-missing', createPod('wrong-file', { container: { env: [{ name: 'DIR', value: '/id' }, { name: 'STORE_TOKEN_FILE', value: '$(DIR)/jwt' }] } }),
    (name) => expect(captureOutput(name, 'cat $STORE_TOKEN_FILE')).toMatch(/id\/jwt.*No such file/)],
  ['token-file-missing', createPod('later-map', { container: { envFrom: createEnvFrom('right', 'wrong') } }),
    (name) => expect(captureOutput(name, 'cat $STORE_TOKEN_FILE')).toMatch(/id\/jwt.*No such file/)],
  [undefined, createPod('env-over-map', { container: { envFrom: createEnvFrom('wrong'), env: [{ name: 'STORE_TOKEN_FILE', value: '/id/token' }] } }),
    (name) => expect(readClaims(name, '$STORE_TOKEN_FILE').aud).toEqual(['store'])],
  ['file-unreadable', createPod('unreadable', { projected: { defaultMode: 0o440 }, spec: { securityContext: { runAsNonRoot: true } } }),
    (name) => expect(captureOutput(name, 'cat /id/token')).toContain('Permission denied')],
  ['mode-invalid', createPod('decimal', { projected: { defaultMode: 444 } }), (name) => expect(runShell(namespace, name, 'stat -L -c %a /id/token')).toBe('674\n')],
  ['path-conflict', createPod('overwritten', { sources: [createToken(), { configMap: { name: 'settings' } }] }),
    (name) => expect(runShell(namespace, name, 'cat /id/token')).toBe('not a token')],
  ['mount-conflict', createPod('trailing-slash', { sources: [createToken({ audience: undefined })], mount: { mountPath: `${API}/` }, spec: { automountServiceAccountToken: true } }),
    (name) => expect(readLifetime(name, `${API}/token`)).toBe(31_536_000)],
  ['mount-conflict', createPod('covered', { sources: [createToken({ path: 'sub/token' })], mounts: [{ name: 'other', mountPath: '/id/sub' }], volumes: [{ name: 'other', emptyDir: {} }] }),
    (name) => expect(captureOutput(name, 'cat /id/sub/token')).toContain('No such file')],
  ['mount-conflict', createPod('taken-name', { volumes: [{ name: 'kube-api-access-mine', emptyDir: {} }], spec: { automountServiceAccountToken: true } }),
    (name) => expect(runShell(namespace, name, `ls ${API}`)).toBe('')],
  [undefined, createPod('nested', { mount: { mountPath: '/var/run/secrets/id' }, mounts: [{ name: 'other', mountPath: '/var/run/secrets' }], volumes: [SECRET], container: { image: LINKED_IMAGE } }),
    (name) => expect(readClaims(name, '/var/run/secrets/id/token').aud).toEqual(['store'])],
  ['mount-conflict', createPod('exposed-token', { volumes: [{ name: 'kube-api-access-store', projected: { sources: [createToken()] } }], spec: { automountServiceAccountToken: true } }), (name) => {
    expect(readClaims(name, `${API}/token`).aud).toEqual(['store']);
    expect(listRules(getObject(namespace, 'pod', name))).toContain('mount-conflict');
  }],
  ['file-unreadable', createPod('secret-mode', mountGroupReadableSecret({ runAsUser: 1000, runAsGroup: 1000 })),
    (name) => expect(captureOutput(name, 'cat /tls/tls.crt')).toContain('Permission denied')],
  [undefined, createPod('secret-group-zero', mountGroupReadableSecret({ runAsUser: 1000 })), (name) => expect(captureOutput(name, 'cat /tls/tls.crt')).toMatch(/^(old|new)$/)],
  [undefined, createPod('same-source', { sources: [{ configMap: { name: 'settings' } }, { configMap: { name: 'settings' } }] }),
    (name) => expect(runShell(namespace, name, 'cat /id/token')).toBe('not a token')],
  ['key-missing', createPod('absent-subpath', { mounts: [{ name: 'other', mountPath: '/key', subPath: 'absent' }], volumes: [SECRET] }),
    (name) => expect(runShell(namespace, name, 'stat -c %F /key; ls /key')).toBe('directory\n')],
  [undefined, createPod('unmounted-item', { volumes: [{ name: 'other', secret: { secretName: 'tls', items: [{ key: 'absent', path: 'absent' }] } }] }),
    (name) => expect(readClaims(name).aud).toEqual(['store'])],
];

const STUCK: Case[] = [
  ['path-conflict', createPod('file-and-directory', { sources: [createToken(), { configMap: { name: 'settings', items: [{ key: 'token', path: 'token/inner' }] } }] }),
    (name) => expect(readEvents(name)).toContain('MountVolume.SetUp failed')],
  ['mount-conflict', createPod('linked-parent', { mount: { mountPath: '/var/run/secrets/id' }, mounts: [{ name: 'other', mountPath: '/run/secrets' }], volumes: [SECRET], container: { image: LINKED_IMAGE } }),
    (name) => expect(readEvents(name)).toContain('read-only file system')],
  ['mount-conflict', createPod('read-only-parent', { mount: { mountPath: '/data/id' }, mounts: [{ name: 'other', mountPath: '/data', readOnly: true }], volumes: [{ name: 'other', emptyDir: {} }] }),
    (name) => expect(readEvents(name)).toContain('read-only file system')],
  ['mount-conflict', createPod('file-inside', { mounts: [{ name: 'other', mountPath: '/id/extra', subPath: 'token' }], volumes: [{ name: 'other', configMap: { name: 'settings' } }] }),
    (name) => expect(readEvents(name)).toContain('not a directory')],
  ['mount-conflict', createPod('file-in-secret', mountFileInSecret('extra')), (name) => expect(readEvents(name)).toContain('not a directory')],
  ['mount-conflict', createPod('over-secret-key', mountFileInSecret('tls.crt')), (name) => expect(readEvents(name)).toContain('not a directory')],
  ['key-missing', createPod('absent-item', { sources: [{ secret: { name: 'tls', items: [{ key: 'absent', path: 'absent' }] } }] }),
    (name) => expect(readEvents(name)).toContain('non-existent secret key')],
  ['key-missing', createPod('absent-variable', { container: { env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key: 'absent' } } }] } }),
    (name) => expect(readEvents(name)).toContain("couldn't find key absent")],
  ['platform-mismatch', createPod('group-only', { spec: { securityContext: { runAsGroup: 3000 } }, container: { securityContext: { runAsUser: 1000 } } }),
    (name) => expect(readEvents(name)).toContain('is specified without user')],
];

const PINNED = createPod('pinned', {
  mounts: [{ name: 'id', mountPath: '/token', subPath: 'token' }, { name: 'id', mountPath: '/dot', subPath: '.' }, { name: 'id', mountPath: '/tls.crt', subPath: 'tls.crt' }],
  sources: [createToken(), { secret: { name: 'tls' } }],
});

/** The cluster's own images have no link from /var/run to /run. */
function importLinkedImage() {
  const root = mkdtempSync(join(tmpdir(), 'rootfs-'));
  for (const directory of ['bin', 'run', 'var']) mkdirSync(join(root, directory));
  cpSync(join(process.env.K8S_FIXTURE_HOME!, 'debian/bin/busybox'), join(root, 'bin/busybox'));
  for (const applet of ['sh', 'sleep', 'cat']) symlinkSync('busybox', join(root, 'bin', applet));
  symlinkSync('/run', join(root, 'var/run'));
  runClusterScript('image', LINKED_IMAGE, root);
  rmSync(root, { recursive: true });
}

beforeAll(async () => {
  importLinkedImage();
  apply(namespace, [...RELATED, PINNED, ...[...RUNNING, ...STUCK].map(([, object]) => object)]);
  await waitForPods(namespace, 'pinned', ...RUNNING.map(([, object]) => object.metadata.name));
});

test.each([...RUNNING, ...STUCK].map(([rule, object, assertBehavior]) => [rule ?? 'no finding', object.metadata.name, rule, object, assertBehavior] as const))(
  '%s: %s',
  async (_, name, rule, object, assertBehavior) => {
    expect(listRules(object)).toEqual(rule ? expect.arrayContaining([rule]) : []);
    await waitUntil(() => assertBehavior(name), 45);
  },
);

test.each([
  ['token-lifetime', createPod('short', { sources: [createToken({ expirationSeconds: 599 })] }), 'less than 10 minutes'],
  ['mode-invalid', createPod('out-of-range', { projected: { defaultMode: 644 } }), 'between 0 and 0777'],
  ['path-invalid', createPod('escapes', { sources: [{ configMap: { name: 'settings', items: [{ key: 'token', path: '../token' }] } }] }), "must not contain '..'"],
  ['mount-conflict', createPod('same-path', { mounts: [{ name: 'other', mountPath: '/id' }], volumes: [SECRET] }), 'must be unique'],
  ['mount-conflict', createPod('same-name', { volumes: [{ name: 'id', emptyDir: {} }] }), 'Duplicate value'],
  ['token-file-missing', createPod('no-volume', { mount: { name: 'di' }, container: { envFrom: createEnvFrom('right') } }), 'Not found: "di"'],
  ['unknown-field', createPod('misplaced', { container: { securityContext: { fsGroup: 2000 } } }), 'unknown field'],
  ['unknown-field', createPod('two-kinds', { sources: [{ ...createToken(), secret: { name: 'tls' } }] }), 'more than 1 volume type'],
  ['unknown-field', { ...createPod('upper-case', {}), kind: 'POD' }, 'no matches for kind "POD"'],
  ['unknown-field', createPod('account-on-container', { container: { serviceAccountName: 'web' } }), 'unknown field'],
  ['unknown-field', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', automountServiceAccountToken: false } }, 'unknown field'],
  ['identity-not-applied', { ...createPod('boolean-label', {}), metadata: { name: 'boolean-label', labels: { 'azure.workload.identity/use': true } } }, 'cannot unmarshal bool'],
  ['platform-mismatch', createPod('windows', { spec: { os: { name: 'windows' }, securityContext: { fsGroup: 2000 } } }), 'cannot be set for a windows pod'],
])('%s: the API server rejects the pod (%#)', (rule, object, reason) => {
  expect(listRules(object)).toEqual([rule]);
  expect(tryCreate(object).stderr).toContain(reason);
});

test('service-account-missing: admission rejects the pod', () => {
  const serviceAccount = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'elsewhere', namespace: 'default' } };
  const object = { ...createPod('no-account', { spec: { serviceAccountName: 'elsewhere' } }), metadata: { name: 'no-account', namespace } };
  apply('default', [serviceAccount]);
  expect(getFindings([serviceAccount, object])).toMatchObject([{ rule: 'service-account-missing', severity: 'warning' }]);
  expect(tryCreate(object).stderr).toContain('serviceaccount "elsewhere" not found');
});

test('unknown-field: without strict validation the field is silently dropped', () => {
  const object = createPod('dropped', { sources: [createToken({ expirationSecond: 600 })] });
  expect(listRules(object)).toEqual(['unknown-field']);
  const created = JSON.parse(tryCreate(object, '--validate=false', '--dry-run=server', '-o', 'json').stdout);
  expect(created.spec.volumes[0].projected.sources[0].serviceAccountToken.expirationSeconds).toBe(3600);
});

test('token-subpath, stale-subpath: the whole directory is renewed, and a subPath is not', async () => {
  expect(listRules(PINNED)).toEqual(['token-subpath', 'stale-subpath']);
  const read = (path: string) => runShell(namespace, 'pinned', `cat ${path}`);
  const first = read('/token');
  kubectl(['patch', '-n', namespace, 'secret/tls', '-p', '{"stringData": {"tls.crt": "new"}}']);
  runClusterScript('restart-kubelet');
  await waitUntil(() => expect(read('/id/token')).not.toBe(first));
  await waitUntil(() => expect(read('/id/tls.crt')).toBe('new'));
  expect([read('/token'), read('/tls.crt'), read('/dot/token')]).toEqual([first, 'old', read('/id/token')]);
});

// The token falls due after 8 minutes, so this waits that long only when asked to.
(process.env.SLOW_TESTS ? test : test.skip)('token-expires-in-shutdown: a terminating pod keeps a token that has expired', async () => {
  const options = { sources: [createToken({ expirationSeconds: 600 })], container: { command: ['sleep', '3600'] }, spec: { terminationGracePeriodSeconds: 900 } };
  expect(listRules(createPod('stopping', options))).toEqual(['token-expires-in-shutdown']);
  apply(namespace, [createPod('stopping', options), createPod('staying', options)]);
  await waitForPods(namespace, 'stopping', 'staying');
  const { exp } = readClaims('stopping');
  kubectl(['delete', '-n', namespace, 'pod/stopping', '--wait=false']);
  await waitUntil(() => expect(Date.now() / 1000).toBeGreaterThan(exp + 5), 700);
  expect(readClaims('stopping').exp).toBe(exp);
  expect(readClaims('staying').exp).toBeGreaterThan(exp);
}, 800_000);

test('static-token: the token has no expiry, and a dump names its user and last use but not its value', async () => {
  apply(namespace, [
    { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name: 'robot', annotations: { 'kubernetes.io/service-account.name': 'default' } } },
    createPod('legacy', { container: { env: [{ name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'robot', key: 'token' } } }] } }),
  ]);
  await waitForPods(namespace, 'legacy');
  const jwt = runShell(namespace, 'legacy', 'printf %s $TOKEN');
  expect(decodeClaims(jwt).exp).toBeUndefined();
  expect(isAuthenticated(jwt)).toBe(true);

  await waitUntil(() => {
    const found = getFindings(getObject(namespace, 'secrets,pods').items).filter(({ rule }) => rule === 'static-token');
    expect(found).toHaveLength(1);
    expect(found[0].message).toMatch(/container "app" of Pod\/rules\/legacy reads it into "TOKEN"; it was last used on "\d{4}-\d\d-\d\d"/);
    expect(JSON.stringify(found)).not.toContain(Buffer.from(jwt).toString('base64'));
  }, 20);
});

import { createHash } from 'node:crypto';
import { Testing } from 'cdk8s';
import { apply, decodeClaims, runClusterScript, waitUntil, getObject, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace } from './cluster';
import { ocrChart } from '../../examples/ocr-worker/main';

const namespace = useNamespace('ocr');
const TOKEN_FILE = '/var/run/ocr/results-token';

const hashToken = (token: string) => createHash('sha256').update(token).digest('hex');
const readToken = (pod: string, file = TOKEN_FILE) => runShell(namespace, pod, `cat ${file}`);

/** The store's response to the worker's latest request. */
function getLastResponse() {
  const [, status, body] = /^(\d+) (.*)/.exec(kubectl(['logs', '-n', namespace, 'ocr-worker', '--tail=1']))!;
  return { status, ...JSON.parse(body) };
}

async function postWithToken(token: string) {
  const { clusterIP } = getObject(namespace, 'service/results-store').spec;
  return (await fetch(`http://${clusterIP}:8080/results`, { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{}' })).status;
}

beforeAll(async () => {
  const app = Testing.app();
  const manifests = Testing.synth(ocrChart(app, IMAGES.node));
  apply(namespace, app.synthYaml());

  // The constructs cannot express the control: the same pod, with the same volume mounted a second time through subPath.
  const { spec } = manifests.find(({ kind }) => kind === 'Pod');
  spec.containers[0].volumeMounts.push({ name: 'ocr-identity', mountPath: '/pinned-token', subPath: 'results-token' });
  apply(namespace, [{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'with-subpath' }, spec }]);
  await waitForPods(namespace);
});

test('the non-root worker reads all three files, and the store accepts it', async () => {
  expect(runShell(namespace, 'ocr-worker', 'id -u; cd /var/run/ocr; stat -L -c "%n %u:%g %a" *'))
    .toBe('65532\nlabels 0:65532 440\npipeline.yaml 0:65532 440\nresults-token 65532:65532 640\n');
  await waitUntil(() => expect(getLastResponse()).toEqual({
    status: '200',
    from: 'system:serviceaccount:ocr:ocr-worker',
    token: hashToken(readToken('ocr-worker')),
    stored: { pipeline: 'language: eng\n', labels: expect.stringContaining('app="ocr-worker"') },
  }));
  const { aud, exp, iat } = decodeClaims(readToken('ocr-worker'));
  expect([aud, exp - iat]).toEqual([['ocr-results-store'], 3600]);
});

test('the API server rejects that token, and the store rejects an API token', async () => {
  const apiToken = kubectl(['create', 'token', '-n', namespace, 'ocr-worker']).trim();
  const callApiServer = (token: string) => tryKubectl([
    '--kubeconfig=/dev/null', '--server=https://127.0.0.1:6443', `--certificate-authority=${process.env.K8S_FIXTURE_HOME}/state/pki/ca.crt`, `--token=${token}`,
    'get', '--raw', '/api',
  ]);
  expect(callApiServer(apiToken).status).toBe(0);
  expect(callApiServer(readToken('ocr-worker')).stderr).toContain('Unauthorized');
  expect(await postWithToken(apiToken)).toBe(401);
  expect(await postWithToken(kubectl(['create', 'token', '-n', namespace, 'default', '--audience=ocr-results-store']).trim())).toBe(403);
});

test('after a rotation the worker presents the new token, while a subPath mount holds the old one', async () => {
  const [before, pinned] = [readToken('ocr-worker'), readToken('with-subpath', '/pinned-token')];
  expect(readToken('with-subpath')).toBe(pinned);
  runClusterScript('restart-kubelet');

  await waitUntil(() => expect(readToken('ocr-worker')).not.toBe(before));
  await waitUntil(() => expect(getLastResponse()).toMatchObject({ status: '200', token: hashToken(readToken('ocr-worker')) }));
  await waitUntil(() => expect(readToken('with-subpath')).not.toBe(pinned));
  expect(readToken('with-subpath', '/pinned-token')).toBe(pinned);
});

test('once the pod is deleted, the store rejects its token', async () => {
  const token = readToken('ocr-worker');
  await waitUntil(async () => expect(await postWithToken(token)).toBe(200));
  kubectl(['delete', '-n', namespace, 'pod/ocr-worker']);
  await waitUntil(async () => expect(await postWithToken(token)).toBe(401));
  expect(decodeClaims(token).exp).toBeGreaterThan(Date.now() / 1000 + 3000);
});

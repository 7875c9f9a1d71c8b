import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { apply, decodeClaims, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace } from './cluster';
import { RULES } from '../../src/validation/rules';
import { parseObjects, getPodSpecsByName, toYamlStream } from '../blueprint/support';
import { runCommand } from '../cli/program';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const ROOT = join(__dirname, '../..');
const API_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';
const namespace = useNamespace('blueprint', { 'pod-security.kubernetes.io/enforce': 'restricted', 'pod-security.kubernetes.io/warn': 'restricted' });
const plainNamespace = useNamespace('blueprint-control');

const CONTAINER = { name: 'app', image: IMAGES.user, imagePullPolicy: 'Never', securityContext: { runAsNonRoot: true } };
const workload = [
  { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } },
  createDeployment({ serviceAccountName: 'web', terminationGracePeriodSeconds: 1, containers: [CONTAINER] }),
];

function readTokenClaims(inNamespace: string, target: string, path: string, container?: string) {
  const { aud, sub, iat, exp } = decodeClaims(runShell(inNamespace, target, `cat ${path}`, container));
  return { aud, sub, seconds: exp - iat, secondsLeft: exp - Date.now() / 1000 };
}

test('behind kustomize build, a secured workload starts, reads its token, and has an API token of an hour where it had one of a year', async () => {
  const cwd = createTempDirectory({
    'kustomization.yaml': 'resources: [web.yaml]\nlabels: [{pairs: {team: shop}}]\n',
    'web.yaml': toYamlStream(workload),
    'blueprint.yaml': 'identities: [{name: store, audience: store, expiration: 20m, mountPath: /var/run/store, attachTo: [{labels: {team: shop}}]}]\nsecure: [{}]',
  });
  const built = execFileSync(process.env.KUSTOMIZE_BIN!, ['build', '.'], { cwd, encoding: 'utf8' });
  const { stdout, ...result } = runCommand(['synth', 'blueprint.yaml', '-'], { cwd, input: built });
  expect(result).toEqual({ status: 0, stderr: '' });
  expect(tryKubectl(['apply', '-n', namespace, '-f', '-'], stdout)).toMatchObject({ status: 0, stderr: '' });
  apply(plainNamespace, built);
  await Promise.all([waitForPods(namespace), waitForPods(plainNamespace)]);

  expect(readTokenClaims(plainNamespace, 'deployment/web', API_TOKEN).seconds).toBe(365 * 86_400);
  const api = readTokenClaims(namespace, 'deployment/web', API_TOKEN);
  expect(api).toMatchObject({ sub: 'system:serviceaccount:blueprint:web', seconds: 3600 });
  expect(api.secondsLeft).toBeLessThanOrEqual(3600);
  expect(readTokenClaims(namespace, 'deployment/web', '/var/run/store/token')).toMatchObject({ aud: ['store'], seconds: 1200 });
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenReview', spec: { token: runShell(namespace, 'deployment/web', `cat ${API_TOKEN}`) } };
  expect(JSON.parse(kubectl(['create', '-f', '-', '-o', 'json'], JSON.stringify(review))).status.authenticated).toBe(true);
  expect(runShell(namespace, 'deployment/web', `id -u; ls $(dirname ${API_TOKEN})`)).toBe('10001\nca.crt\nnamespace\ntoken\n');
});

test("the pod of a Knative Service has admission's mount of the one-hour token beside its own mount of the namespace file", async () => {
  const template = { spec: { terminationGracePeriodSeconds: 1, containers: [CONTAINER] } };
  const input = toYamlStream([{ apiVersion: 'serving.knative.dev/v1', kind: 'Service', metadata: { name: 'knative' }, spec: { template } }]);
  const { stdout } = runCommand(['synth', 'blueprint.yaml', '-'], { cwd: createTempDirectory({ 'blueprint.yaml': 'secure: [{}]' }), input });
  apply(namespace, [{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'knative' }, spec: parseObjects(stdout)[0].spec.template.spec }]);
  await waitForPods(namespace, 'knative');
  expect(readTokenClaims(namespace, 'knative', API_TOKEN).seconds).toBe(3600);
  expect(runShell(namespace, 'knative', 'cat /var/run/pod-namespace')).toBe(namespace);
});

test('a certificate that a blueprint declares under rotation reaches its pod', async () => {
  const cwd = createTempDirectory({
    'blueprint.yaml': `namespace: ${plainNamespace}
rotation: [{name: mesh, kind: CertificateAuthority, image: ${IMAGES.node}, certificates: [{name: api-tls, dnsNames: [api]}]}]
identities: [{name: tls, mountPath: /var/run/tls, sources: [{certificate: api-tls}], attachTo: [{}]}]`,
  });
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'api' }, spec: { ...workload[1].spec.template.spec, serviceAccountName: undefined } };
  apply(plainNamespace, runCommand(['synth', 'blueprint.yaml', '-'], { cwd, input: toYamlStream([pod]) }).stdout);
  await waitForPods(plainNamespace, 'api');
  expect(runShell(plainNamespace, 'api', 'cd /var/run/tls; head -qn1 ca.crt tls.crt tls.key')).toMatch(/^(-----BEGIN CERTIFICATE-----\n){2}-----BEGIN .*PRIVATE KEY/);
});

describe.each([
  ['3', process.env.HELM3_BIN!, join(ROOT, 'helm-plugin/post-render.js')],
  ['4', process.env.HELM4_BIN!, 'cdk8s-workload-identity'],
])('as the post-renderer of Helm %s', (version, program, renderer) => {
  const home = createTempDirectory({ 'other.yaml': 'secure: [{namespace: blue}]' });
  const env = { ...process.env, HELM_DATA_HOME: home, HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home };
  const helm = (...args: string[]) => spawnSync(program, args, { cwd: join(ROOT, 'examples/team-helm'), env, encoding: 'utf8' });
  const release = `refunds-${version}`;
  const template = (...args: string[]) => helm('template', release, './chart', '--post-renderer', renderer, ...args.map((arg) => `--post-renderer-args=${arg}`));

  beforeAll(() => {
    if (version === '4') expect(helm('plugin', 'install', join(ROOT, 'helm-plugin'))).toMatchObject({ status: 0 });
  });

  test('gives the pods that synth gives the rendered chart', () => {
    const piped = runCommand(['synth', join(ROOT, 'examples/team-helm/blueprint.yaml'), '-'], { input: helm('template', release, './chart').stdout });
    expect(getPodSpecsByName(parseObjects(template().stdout))).toEqual(getPodSpecsByName(parseObjects(piped.stdout)));
    expect(piped.stdout).toContain('ledger.example.com');
  });

  test('takes a blueprint and options, and its error stops Helm', () => {
    const other = join(home, 'other.yaml');
    expect(template(other, '--namespace=blue')).toMatchObject({ status: 0, stdout: expect.stringContaining('runAsNonRoot: true') });
    expect(template(other)).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('matches no workload') });
  });

  test('installs a release whose named container alone mounts the token', async () => {
    expect(helm('install', release, './chart', '-n', namespace, '--set', `image=${IMAGES.user}`, '--post-renderer', renderer)).toMatchObject({ status: 0 });
    await waitForPods(namespace, '-l', `app=${release}`);
    const target = `deployment/${release}`;
    expect(readTokenClaims(namespace, target, '/var/run/ledger/token', 'refunds')).toMatchObject({ aud: ['ledger.example.com'], seconds: 1800 });
    expect(readTokenClaims(namespace, target, API_TOKEN, 'log-shipper').seconds).toBe(3600);
    expect(runShell(namespace, target, 'test -e /var/run/ledger || echo absent', 'log-shipper')).toBe('absent\n');
  });
});

describe('as kubectl reads input and output', () => {
  const parseWithKubectl = (text: string) => kubectl(['patch', '--local', '-f', '-', '--type', 'json', '-p', '[]', '-o', 'json'], text);
  // Some of these files contain deliberate misconfigurations.
  const suppressions = RULES.map(({ id }) => ({ rule: id, reason: 'only copied' }));
  const cwd = createTempDirectory({ 'nothing.yaml': JSON.stringify({ suppressions }) });

  function expectSameObjects(input: string) {
    const { status, stdout } = runCommand(['synth', 'nothing.yaml', '-'], { cwd, input });
    expect(status).toBe(0);
    const expected = parseWithKubectl(input);
    expect(parseWithKubectl(stdout)).toBe(expected);
    // A document that is changed goes through the writer.
    expect(parseWithKubectl(toYamlStream(parseObjects(input)))).toBe(expected);
  }

  const HEAD = 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n';
  test.each([
    ['a block scalar that ends the file', `${HEAD}data:\n  a: |\n    text`],
    ['a block scalar with CRLF that keeps its last lines', `${HEAD}data:\n  a: |+\n    text\n\n---\n${HEAD}`.replaceAll('\n', '\r\n')],
    ['concatenated JSON with tabs and escapes', '{\n\t"apiVersion": "v1", "kind": "A", "metadata": {}, "a": "\\/\\u00e9", "b": 1e3\n}{"apiVersion": "v1", "kind": "B", "metadata": {}, "a": "\\ud83d\\ude00"}'],
  ])('%s comes out the same', (_, input) => expectSameObjects(input));

  const corpus = join(ROOT, '../shared/corpus');
  for (const file of existsSync(corpus) ? readdirSync(corpus).filter((name) => !name.endsWith('.tsv')) : []) {
    test(`${file} comes out the same`, () => expectSameObjects(readFileSync(join(corpus, file), 'utf8')));
  }
});

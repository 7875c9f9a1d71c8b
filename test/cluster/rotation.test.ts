// The mutual-TLS example rotates on its real schedule while the other tests run. Those start the rotator's Jobs by hand.
import { ChildProcess } from 'node:child_process';
import { get as httpsGet } from 'node:https';
import { Duration, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { apply, waitUntil, getObject, IMAGES, kubectl, waitForPods, runShell, tryKubectl, useNamespace } from './cluster';
import { getAnnotation, getFiles, getStatus, install, pollUntil, request, RESTRICTED, runRotator, startPodSync, synthSuspended } from './rotation-support';
import { mutualTlsChart } from '../../examples/mutual-tls/main';
import {
  ProjectedVolume, RotatingCertificateAuthority, RotatingCredential, RotatingSharedSecret, RotatingSigningKey, SecureDaemonSet, SecureDeployment,
  SecurePod, SecureStatefulSet,
} from '../../src';
import { VERIFIERS, parseBundle, Files } from '../rotation/peers';

/** Leaves delivery to the kubelet's own sync, which takes the example about a quarter of an hour. */
const KUBELET_PACE = Boolean(process.env.ROTATION_KUBELET_PACE);

// A rotator requests little CPU, so on a busy machine it is slow.
jest.setTimeout(1_200_000);

const example = useNamespace('mutual-tls', RESTRICTED);
const namespace = useNamespace('rotation', RESTRICTED);

const SHORT_PERIODS = { image: IMAGES.node, interval: Duration.minutes(1), overlap: Duration.minutes(1) };
const IDLE_CONTAINER = { name: 'app', image: IMAGES.root, imagePullPolicy: kplus.ImagePullPolicy.IF_NOT_PRESENT, resources: {} };

const report = (line: string) => process.stdout.write(`${line}\n`);

async function rotate({ name }: RotatingCredential): Promise<string> {
  const result = await runRotator(namespace, name);
  expect(result).toMatchObject({ exitCode: 0 });
  return result.log;
}

const suspendExample = (suspend: boolean) => kubectl(['patch', '-n', example, 'cronjob', 'ca-rotator', '--patch', JSON.stringify({ spec: { suspend } })]);

const getCounts = () => JSON.parse(kubectl(['logs', '-n', example, 'deployment/client']).split('\n').filter((line) => line.startsWith('{')).at(-1)!);

let podSync: ChildProcess | undefined;
let firstClient: Files;
let secondsToStart: number;

beforeAll(async () => {
  // A prepareAt this small starts each rotation at the first run after the last has ended.
  const chart = mutualTlsChart(Testing.app(), IMAGES.node, {
    ...SHORT_PERIODS,
    validity: Duration.hours(2),
    prepareAt: 0.001,
    ...KUBELET_PACE
      ? { propagationDelay: Duration.minutes(2), overlap: Duration.minutes(2) }
      : { propagationDelay: Duration.seconds(20), kubeletSyncPeriod: Duration.seconds(10) },
  });
  const applied = Date.now();
  apply(example, synthSuspended(chart));
  for (const name of ['server', 'client']) kubectl(['rollout', 'status', '-n', example, `deployment/${name}`, '--timeout=120s']);
  secondsToStart = (Date.now() - applied) / 1000;
  firstClient = getFiles(example, 'ca-client');
  await waitUntil(() => expect(getCounts().connected).toBeGreaterThan(0));
  expect(getAnnotation(example, 'ca-trust', 'revision')).toBe('1');
  suspendExample(false);

  if (!KUBELET_PACE) podSync = startPodSync(example);
});
afterAll(() => podSync?.kill());

describe('a CA, a signing key and a shared secret with their defaults', () => {
  const chart = Testing.chart();
  const ca = new RotatingCertificateAuthority(chart, 'ca', { name: 'ca', image: IMAGES.node });
  const key = new RotatingSigningKey(chart, 'key', { image: IMAGES.node });
  const sources = [ca.addCertificate('api', { dnsNames: ['api'] }), key, new RotatingSharedSecret(chart, 'shared', { image: IMAGES.node })];
  const identities = [new ProjectedVolume(chart, 'files', { mountPath: '/files', sources })];
  new SecurePod(chart, 'consumer', { metadata: { name: 'consumer', labels: { app: 'consumer' } }, containers: [IDLE_CONTAINER], identities });

  test('give a pod its files without the schedule, and never the CA key', async () => {
    await install(namespace, synthSuspended(chart));
    await waitForPods(namespace, '-l', 'app=consumer');
    const names = ['accepted', 'ca.crt', 'current', 'jwks.json', 'key-id', 'signing-key.json', 'signing-key.pem', 'tls.crt', 'tls.key'];
    expect(runShell(namespace, 'consumer', 'cd /files; stat -L -c "%n %a %g" *').trim().split('\n')).toEqual(names.map((name) => `${name} 440 65532`));
    const files = Object.fromEntries(names.map((name) => [name, runShell(namespace, 'consumer', `cat /files/${name}`)]));
    for (const accepts of Object.values(VERIFIERS)) expect(accepts(files, files)).toBe(true);
    expect(Object.values(files).join()).not.toContain(JSON.parse(getFiles(namespace, 'ca-state')['state.json']).current.secret);
  });

  test('have rotators with a one-hour token, which reaches only their own objects', () => {
    const { spec } = getObject(namespace, 'cronjob', 'ca-rotator').spec.jobTemplate.spec.template;
    const tokens = spec.volumes.flatMap(({ projected }: any) => projected.sources).flatMap((source: any) => source.serviceAccountToken ?? []);
    expect(tokens).toEqual([{ expirationSeconds: 3600, path: 'token' }]);
    const asRotator = (args: string[], input?: string) => tryKubectl([...args, '-n', namespace, `--as=system:serviceaccount:${namespace}:ca-rotator`], input);
    expect(asRotator(['get', 'secret', 'ca-api']).status).toBe(0);
    for (const args of [['get', 'secret', key.stateSecretName], ['get', 'secrets'], ['delete', 'secret', 'ca-api'], ['create', 'secret', 'generic', 'other']]) {
      expect(asRotator(args).stderr).toMatch(/forbidden/i);
    }
    expect(asRotator(['apply', '--server-side', '-f', '-'], '{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "other"}}').stderr).toMatch(/forbidden/i);
  });

  test('report their status and each step without access to a Secret, and an idle run writes only the status', async () => {
    expect(getStatus(namespace, 'ca')).toMatchObject({ phase: 'Steady', allowedRequest: 'prepare' });
    expect(kubectl(['describe', '-n', namespace, 'configmap', 'ca-status'])).toMatch(/Events:[^]*Normal +Created .* step: create the credential/);
    const secrets = getObject(namespace, 'secrets').items;
    expect(await rotate(ca)).toContain('4 reads, 1 writes');
    expect(getObject(namespace, 'secrets').items).toEqual(secrets);
    expect(getObject(namespace, 'secret', 'ca-api').type).toBe('kubernetes.io/tls');
  });
});

const MINIMAL_PERIODS = { ...SHORT_PERIODS, propagationDelay: Duration.seconds(2), kubeletSyncPeriod: Duration.seconds(1) };

test('a rollout follows each step, and the next step waits for it', async () => {
  const chart = Testing.chart();
  const secret = new RotatingSharedSecret(chart, 'restarted', { ...MINIMAL_PERIODS, name: 'restarted' });
  const props = (name: string) => ({
    metadata: { name },
    podMetadata: { labels: { reads: 'once' } },
    terminationGracePeriod: Duration.seconds(1),
    containers: [{ ...IDLE_CONTAINER, command: ['sh', '-c', 'cat /files/accepted; echo; exec sleep 3600'] }],
    identities: [new ProjectedVolume(chart, `${name}-files`, { mountPath: '/files', sources: [secret] })],
  });
  const service = new kplus.Service(chart, 'service', { ports: [{ port: 80 }] });
  const workloads = [
    new SecureDeployment(chart, 'deployment', { ...props('deployment'), replicas: 1 }),
    new SecureStatefulSet(chart, 'statefulset', { ...props('statefulset'), service }),
    new SecureDaemonSet(chart, 'daemonset', props('daemonset')),
  ];
  for (const workload of workloads) secret.addRollout(workload);
  const waitForRollouts = () => workloads.forEach(({ name }) => kubectl(['rollout', 'status', '-n', namespace, `${name}/${name}`, '--timeout=120s']));
  await install(namespace, synthSuspended(chart));
  await waitUntil(async () => {
    waitForRollouts();
    expect(await rotate(secret)).toContain('phase Steady');
  });

  kubectl(['rollout', 'pause', '-n', namespace, 'deployment/deployment']);
  request(namespace, 'secret/restarted-state', 'prepare');
  await waitUntil(async () => expect((await runRotator(namespace, secret.name)).log).toContain('phase Preparing'));
  const { current, accepted } = getFiles(namespace, 'restarted-trust');
  expect(accepted.split('\n')).toEqual([current, expect.any(String)]);
  await waitUntil(async () => {
    expect(await runRotator(namespace, secret.name)).toEqual({ exitCode: 1, log: expect.stringContaining('is blocked by the rollout of Deployment "deployment"') });
  });

  kubectl(['rollout', 'resume', '-n', namespace, 'deployment/deployment']);
  waitForRollouts();
  await waitUntil(() => {
    const pods = getObject(namespace, 'pods', '-l', 'reads=once').items;
    expect(pods.map(({ metadata }: any) => runShell(namespace, metadata.name, 'cat /files/accepted'))).toEqual([accepted, accepted, accepted]);
    for (const { metadata } of pods) expect(kubectl(['logs', '-n', namespace, metadata.name])).toContain(accepted.split('\n')[1]);
  });
  expect((await runRotator(namespace, secret.name)).log).toContain('step: use the new credential');
  expect(getFiles(namespace, 'restarted-trust').current).toBe(accepted.split('\n')[1]);
});

test('a manual rotation shows in kubectl describe and waits for requests, with two rotators at once', async () => {
  const chart = Testing.chart();
  const ca = new RotatingCertificateAuthority(chart, 'manual', { ...MINIMAL_PERIODS, name: 'manual', manual: true });
  ca.addCertificate('outside');
  await install(namespace, synthSuspended(chart));
  const describeState = (): string => kubectl(['describe', '-n', namespace, 'secret', 'manual-state']);
  expect(describeState()).toMatch(/next-step:\s+annotate cdk8s-workload-identity\/rotate=prepare, by 20/);
  const old = getFiles(namespace, 'manual-outside');

  request(namespace, 'secret/manual-state', 'prepare');
  await waitUntil(async () => expect((await Promise.all([rotate(ca), rotate(ca)])).join()).toContain('phase Prepared'));
  await rotate(ca);
  expect(describeState()).toMatch(/next-step:\s+update outside clients, then annotate [^]*phase: Prepared[^]*prepare-started-at: 20/);
  expect(getAnnotation(namespace, 'manual-trust', 'revision')).toBe('3');
  expect([old, getFiles(namespace, 'manual-outside')].map((client) => VERIFIERS.CertificateAuthority(getFiles(namespace, 'manual-trust'), client))).toEqual([true, true]);

  request(namespace, 'configmap/manual-status', 'complete');
  expect(await rotate(ca)).toContain('step: drop the old credential');
  expect([old, getFiles(namespace, 'manual-outside')].map((client) => VERIFIERS.CertificateAuthority(getFiles(namespace, 'manual-trust'), client))).toEqual([false, true]);
});

describe('the mutual-TLS example', () => {
  /** Whether every pod has the files that its Secret now holds. */
  function expectDelivered(): void {
    for (const { metadata, spec } of getObject(example, 'pods', '-l', '!job-name').items) {
      const files = getFiles(example, `ca-${spec.containers[0].name}`);
      expect(runShell(example, metadata.name, 'cd /var/run/tls; cat ca.crt tls.crt')).toBe(files['ca.crt'] + files['tls.crt']);
    }
  }

  /** Calls the server with this key and certificate, trusting the current CA. */
  function callServer(files: Files): Promise<string> {
    const host = getObject(example, 'service', 'server').spec.clusterIP;
    const options = { host, port: 8443, servername: 'server.mutual-tls.svc', key: files['tls.key'], cert: files['tls.crt'], ca: getFiles(example, 'ca-trust')['ca.crt'] };
    return new Promise((resolve) => httpsGet({ ...options, agent: false }, (response) => resolve(`${response.resume().statusCode}`)).on('error', () => resolve('refused')));
  }

  test('fails no handshake in two full rotations, and then rejects the old certificate', async () => {
    // Revision 6 is the last but one of the second rotation. Suspending here keeps the schedule from starting a third.
    await pollUntil(() => expect(Number(getAnnotation(example, 'ca-trust', 'revision'))).toBeGreaterThanOrEqual(6), 1000);
    suspendExample(true);
    await waitUntil(() => expect(getObject(example, 'cronjob', 'ca-rotator').status.active).toBeUndefined(), 300);
    while (getAnnotation(example, 'ca-state', 'phase') !== 'Steady') await runRotator(example, 'ca');
    await waitUntil(expectDelivered, 120);
    expect(parseBundle(getFiles(example, 'ca-trust'))).toHaveLength(1);
    expect([await callServer(firstClient), await callServer(getFiles(example, 'ca-client'))]).toEqual(['refused', '200']);

    const { connected, failed, serverIssuers, lastError } = getCounts();
    report(`pods ready ${secondsToStart} s after apply; ${serverIssuers.length - 1} rotations: ${connected} connections, ${failed} failed`);
    expect({ failed, lastError }).toEqual({ failed: 0 });
    expect(serverIssuers.length).toBeGreaterThanOrEqual(3);
    expect(connected).toBeGreaterThan(1000);
    expect(getObject(example, 'pods', '-l', '!job-name').items.map(({ status }: any) => status.containerStatuses[0].restartCount)).toEqual([0, 0, 0]);
  });

  test('does fail handshakes when the CA is swapped in one step', async () => {
    const before = getCounts();
    request(example, 'secret/ca-state', 'reset');
    expect(await runRotator(example, 'ca')).toMatchObject({ exitCode: 0 });
    await waitUntil(expectDelivered, 120);
    const after = await waitUntil(() => {
      const now = getCounts();
      expect(now.serverIssuers).toHaveLength(before.serverIssuers.length + 1);
      expect(now.failed).toBeGreaterThan(before.failed);
      return now;
    });
    report(`one-step swap: ${after.connected + after.failed - before.connected - before.failed} connections, ${after.failed - before.failed} failed (${after.lastError})`);
  });
});

test('one run issues 1,000 certificates, and the next writes only its status', async () => {
  const chart = Testing.chart();
  const ca = new RotatingCertificateAuthority(chart, 'many', { name: 'many', image: IMAGES.node });
  for (let index = 0; index < 1000; index++) ca.addCertificate(`service-${index}`, { dnsNames: [`service-${index}.shop.svc`] });
  apply(namespace, synthSuspended(chart).filter(({ kind }) => kind !== 'Job'));
  const first = await rotate(ca);
  const idle = await rotate(ca);
  report(`1,000 certificates, first run: ${first.trim().split('\n').at(-1)}\n1,000 certificates, idle run: ${idle.trim().split('\n').at(-1)}`);
  expect(first).toContain('1004 reads, 1006 writes');
  expect(idle).toContain('1003 reads, 1 writes');
  expect(VERIFIERS.CertificateAuthority(getFiles(namespace, 'many-service-0'), getFiles(namespace, 'many-service-999'))).toBe(true);
});

// What deployment tools and the runbook's commands do to a CA. Each test has its own namespace.
import { Duration, Testing } from 'cdk8s';
import { ImagePullPolicy } from 'cdk8s-plus-28';
import { getObject, IMAGES, kubectl } from './cluster';
import {
  ageState, createHelmChart, createNamespace, getFiles, getFingerprints, getStatus, install, listObjects, pollUntil, request, runHelm, runKubectlOn,
  runProgram, runRotator, synthSuspended, waitForJobs,
} from './rotation-support';
import { ProjectedVolume, RotatingCertificateAuthority, RotatingCertificateAuthorityProps, RotatingSharedSecret, SecureDeployment } from '../../src';
import { JsonObject } from '../../src/common/values';
import { DAY, HOUR } from '../../src/rotation/config';
import { listCodeBlocks, readProjectFile } from '../markdown';
import { parseLeaf } from '../rotation/peers';
import { createTempDirectory } from '../temp-directory';

jest.setTimeout(1_200_000);

function synthCa(dnsName = 'one', props: RotatingCertificateAuthorityProps = {}, hasWorkload = false): JsonObject[] {
  const chart = Testing.chart();
  const ca = new RotatingCertificateAuthority(chart, 'ca', { name: 'ca', image: IMAGES.node, ...props });
  const certificate = ca.addCertificate('api', { dnsNames: [dnsName] });
  if (hasWorkload) {
    new SecureDeployment(chart, 'api', {
      metadata: { name: 'api' },
      replicas: 1,
      terminationGracePeriod: Duration.seconds(1),
      containers: [{ image: IMAGES.root, imagePullPolicy: ImagePullPolicy.IF_NOT_PRESENT, resources: {} }],
      identities: [new ProjectedVolume(chart, 'tls', { sources: [certificate] })],
    });
  }
  return synthSuspended(chart);
}

async function installCa(name: string, objects = synthCa()): Promise<{ namespace: string; fingerprints: string[] }> {
  const namespace = await createNamespace(name);
  await install(namespace, objects);
  return { namespace, fingerprints: getFingerprints(namespace) };
}

const getDnsName = (namespace: string): string => parseLeaf(getFiles(namespace, 'ca-api')).subjectAltName!.replace('DNS:', '');

/** Runs the runbook's block that starts with `comment`. */
function runRunbook(comment: string, namespace: string, directory: string): Promise<string> {
  const block = listCodeBlocks(readProjectFile('docs/rotation-runbook.md'), 'sh').find((text) => text.startsWith(`# ${comment}`))!;
  const script = `kubectl() { command kubectl -n ${namespace} "$@"; }\n${block.replaceAll('NAMESPACE', namespace).replaceAll('NAME', 'ca')}`;
  return runProgram('bash', ['-e', '-o', 'pipefail', '-c', script], directory);
}

test.concurrent.each([3, 4] as const)('the key survives Helm %i: upgrade with and without force, rollback, and uninstall then install', async (version) => {
  const namespace = await createNamespace(`helm-${version}`);
  const [one, two] = ['one', 'two'].map((dnsName) => createHelmChart(synthCa(dnsName, {}, true)));
  const wait = ['--wait', '--wait-for-jobs', '--timeout=500s'];
  const force = version === 3 ? ['--force'] : ['--force-replace', '--server-side=false'];
  await runHelm(version, namespace, 'install', 'shop', one, ...wait);
  const fingerprints = getFingerprints(namespace);
  for (const [args, dnsName] of [
    [['upgrade', 'shop', two], 'two'],
    [['rollback', 'shop'], 'one'],
    [['upgrade', 'shop', one, ...force], 'one'],
    [['upgrade', 'shop', two, ...force], 'two'],
  ] as const) {
    await runHelm(version, namespace, ...args, ...wait);
    await waitForJobs(namespace);
    expect([args, getFingerprints(namespace), getDnsName(namespace), (await listObjects(namespace, 'jobs')).length]).toEqual([args, fingerprints, dnsName, 1]);
  }
  await runHelm(version, namespace, 'uninstall', 'shop');
  await runHelm(version, namespace, 'install', 'shop', createHelmChart(synthCa()));
  await waitForJobs(namespace);
  expect([getFingerprints(namespace), getDnsName(namespace)]).toEqual([fingerprints, 'one']);
});

test.concurrent('the key survives every way to apply, replace, prune and delete with kubectl, and no Job is left', async () => {
  const objects = synthCa();
  const { namespace, fingerprints } = await installCa('kubectl', objects);
  const withoutJob = objects.filter(({ kind }) => kind !== 'Job');
  for (const [manifests, ...args] of [
    [objects, 'apply'],
    [objects, 'apply', '--prune', '--all', '--prune-allowlist=core/v1/Secret', '--prune-allowlist=core/v1/ConfigMap'],
    [objects, 'apply', '--server-side', '--force-conflicts'],
    [objects, 'apply', '--server-side'],
    [withoutJob, 'replace'],
    [objects, 'replace', '--force'],
    [objects, 'delete', '--ignore-not-found'],
    [objects, 'apply'],
  ] as [JsonObject[], ...string[]][]) {
    await runKubectlOn(namespace, manifests, ...args);
    await pollUntil(async () => expect(await listObjects(namespace, 'jobs,pods')).toEqual([]));
    expect([args, getFingerprints(namespace)]).toEqual([args, fingerprints]);
  }
  expect(getStatus(namespace, 'ca')).toMatchObject({ phase: 'Steady', revision: 1 });
});

test.concurrent('a change of settings, and a change back, reach the Secret without the schedule', async () => {
  const { namespace, fingerprints } = await installCa('settings');
  for (const dnsName of ['two', 'one']) {
    await install(namespace, synthCa(dnsName));
    expect([getDnsName(namespace), getFingerprints(namespace)]).toEqual([dnsName, fingerprints]);
  }
});

describe('Kustomize', () => {
  async function applyKustomization(namespace: string, kustomization: object): Promise<void> {
    const directory = createTempDirectory({
      'objects.yaml': synthCa().map((object) => JSON.stringify(object)).join('\n---\n'),
      'kustomization.yaml': JSON.stringify({ resources: ['objects.yaml'], namespace, ...kustomization }),
    });
    await runProgram('bash', ['-o', 'pipefail', '-c', '"$KUSTOMIZE_BIN" build | kubectl apply -f -'], directory);
    await waitForJobs(namespace);
  }

  test.concurrent('changes the image', async () => {
    const namespace = await createNamespace('kustomize-image');
    await applyKustomization(namespace, {});
    const fingerprints = getFingerprints(namespace);
    await applyKustomization(namespace, { images: [{ name: IMAGES.node, newTag: 'latest' }] });
    expect(getObject(namespace, 'cronjob', 'ca-rotator').spec.jobTemplate.spec.template.spec.containers[0].image).toBe(`${IMAGES.node}:latest`);
    expect(getFingerprints(namespace)).toEqual(fingerprints);
  });

  test.concurrent('adds a namePrefix, which renames the rotator and not its Secrets', async () => {
    const { namespace, fingerprints } = await installCa('kustomize-prefix');
    await runKubectlOn(namespace, synthCa(), 'delete', '--ignore-not-found');
    await applyKustomization(namespace, { namePrefix: 'dev-' });
    expect(await runRotator(namespace, 'dev-ca')).toMatchObject({ exitCode: 0 });
    expect(getFingerprints(namespace)).toEqual(fingerprints);
  });
});

test.concurrent("the runbook's commands restore a lost state in place and in a new namespace, and delete a credential", async () => {
  const { namespace, fingerprints } = await installCa('backup');
  const directory = createTempDirectory();
  await runRunbook('Back up', namespace, directory);
  kubectl(['delete', '-n', namespace, 'secrets', '--all']);
  expect(await runRotator(namespace, 'ca')).toEqual({ exitCode: 1, log: expect.stringContaining('so the state has been lost') });
  expect([getStatus(namespace, 'ca').reason, await listObjects(namespace, 'secrets')]).toEqual(['StateLost', []]);
  await runRunbook('Restore', namespace, directory);
  await runRunbook('Run the rotator', namespace, directory);
  await waitForJobs(namespace);
  expect(getFingerprints(namespace)).toEqual(fingerprints);

  const other = await createNamespace('backup-restored');
  await runRunbook('Restore', other, directory);
  await install(other, synthCa());
  expect(getFingerprints(other)).toEqual(fingerprints);

  await runKubectlOn(other, synthCa(), 'delete', '--ignore-not-found');
  await runRunbook('Delete', other, directory);
  await install(other, synthCa());
  expect(getFingerprints(other)).not.toContain(fingerprints[0]);
  expect(getFingerprints(namespace)).toEqual(fingerprints);
});

test.concurrent('a state that was restored from kubectl get -o json survives apply --prune', async () => {
  const { namespace, fingerprints } = await installCa('backup-json');
  const { metadata: { uid, resourceVersion, ...metadata }, ...backup } = getObject(namespace, 'secret', 'ca-state');
  kubectl(['delete', '-n', namespace, 'secret', 'ca-state']);
  await runKubectlOn(namespace, [{ ...backup, metadata }], 'apply');
  await install(namespace, synthCa());
  await runKubectlOn(namespace, synthCa(), 'apply', '--prune', '--all', '--prune-allowlist=core/v1/Secret');
  await waitForJobs(namespace);
  expect(getFingerprints(namespace)).toEqual(fingerprints);
});

test.concurrent('rotate=reset in a manifest acts once, and kubectl annotate acts again', async () => {
  const { namespace, fingerprints } = await installCa('reset');
  const declared = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'ca-state', annotations: { 'cdk8s-workload-identity/rotate': 'reset' } } };
  const history = [...fingerprints];
  for (const args of [[], [], ['--server-side']]) {
    await runKubectlOn(namespace, [declared], 'apply', ...args);
    await runRotator(namespace, 'ca');
    history.push(...getFingerprints(namespace));
  }
  request(namespace, 'secret/ca-state', 'reset');
  await runRotator(namespace, 'ca');
  history.push(...getFingerprints(namespace));
  expect(history.map((fingerprint) => history.indexOf(fingerprint))).toEqual([0, 1, 1, 1, 4]);
});

test.concurrent('a renamed CA is told so, and a manual rotation that nobody requests switches before the expiry', async () => {
  const { namespace, fingerprints } = await installCa('unattended', synthCa('one', { manual: true }));
  const chart = Testing.chart();
  new RotatingCertificateAuthority(chart, 'ca', { name: 'renamed', image: IMAGES.node }).addCertificate('api', { name: 'ca-api' });
  await install(namespace, synthSuspended(chart).filter(({ kind }) => kind !== 'Job'));
  expect(await runRotator(namespace, 'renamed')).toEqual({ exitCode: 1, log: expect.stringContaining('belongs to the credential "unattended/ca"; if that was renamed') });
  expect(getFingerprints(namespace)).toEqual(fingerprints);

  const logs = [];
  for (const generationSeconds of [360 * DAY, 0, 0]) {
    ageState(namespace, 'ca', HOUR, generationSeconds);
    logs.push((await runRotator(namespace, 'ca')).log);
  }
  expect(logs[2]).toContain('has switched to the new credential without a "complete" request');
  expect(parseLeaf(getFiles(namespace, 'ca-api')).issuer).toBe(parseLeaf({ 'tls.crt': JSON.parse(getFiles(namespace, 'ca-state')['state.json']).next.certificate }).subject);
});

test.concurrent('twenty credentials fit in one Helm release, and their pods take the pod options', async () => {
  const namespace = await createNamespace('twenty');
  const chart = Testing.chart();
  const podOptions = {
    podLabels: { 'sidecar.istio.io/inject': 'false' },
    podAnnotations: { 'linkerd.io/inject': 'disabled' },
    nodeSelector: { 'kubernetes.io/hostname': 'fixture' },
    tolerations: [{ key: 'example.com/system', operator: 'Exists' }],
  };
  for (let index = 0; index < 20; index++) new RotatingSharedSecret(chart, `key-${index}`, { image: IMAGES.node, ...podOptions });
  await runHelm(4, namespace, 'install', 'shop', createHelmChart(synthSuspended(chart)));
  await waitForJobs(namespace);
  expect(await listObjects(namespace, 'secrets', '-l', 'cdk8s-workload-identity/credential')).toHaveLength(40);
  expect((await listObjects(namespace, 'pods'))[0]).toMatchObject({
    metadata: { labels: podOptions.podLabels, annotations: podOptions.podAnnotations },
    spec: { nodeSelector: podOptions.nodeSelector, tolerations: expect.arrayContaining(podOptions.tolerations) },
  });
});

// A CA in one namespace, with peers and a webhook in others.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiObject, App, Chart, Duration, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { apply, getObject, IMAGES, kubectl, tryKubectl } from './cluster';
import {
  ageState, createNamespace, getFiles, getStatus, install, pollUntil, request, runKubectlOn, runProgram, runRotator, startPodSync, synthSuspended,
} from './rotation-support';
import { ProjectedVolume, RotatingCertificate, RotatingCertificateAuthority, SecureDeployment } from '../../src';
import { JsonObject } from '../../src/common/values';
import { DAY } from '../../src/rotation/config';
import { readProjectFile } from '../markdown';
import { Files, parseBundle } from '../rotation/peers';
import { createTempDirectory } from '../temp-directory';

jest.setTimeout(1_200_000);

/** Closes each connection, so that every write needs a handshake. */
const WEBHOOK_PROGRAM = `
const server = require('node:https').createServer(async (request, response) => {
  const { apiVersion, kind, request: { uid, name } } = await require('node:stream/consumers').json(request);
  response.writeHead(200, { 'content-type': 'application/json', 'connection': 'close' });
  response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: name !== 'denied' } }));
});
require('./tls-files').watchTlsFiles((files) => server.setSecureContext(files));
server.listen(8443);
process.on('SIGTERM', () => process.exit());`;

const createWebhook = (namespace: string, service: string) => ({
  name: 'policy.example.com',
  admissionReviewVersions: ['v1'],
  sideEffects: 'None',
  failurePolicy: 'Fail',
  timeoutSeconds: 30,
  clientConfig: { service: { namespace, name: service, port: 8443 } },
  objectSelector: { matchLabels: { 'validated-by': namespace } },
  rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] }],
});

interface PeerOptions {
  readonly env?: Record<string, string>;
  readonly clusterIP?: string;
}

function addPeer(chart: Chart, authority: RotatingCertificateAuthority, name: string, { env = {}, clusterIP }: PeerOptions = {}): void {
  const isServer = name !== 'client';
  const certificate = new RotatingCertificate(chart, name, { authority, dnsNames: isServer ? [`${name}.${chart.namespace}.svc`] : [] });
  const readExample = (file: string): string => readProjectFile(`examples/mutual-tls/${file}.js`);
  const programs = new kplus.ConfigMap(chart, `${name}-programs`, {
    data: { 'main.js': name === 'webhook' ? WEBHOOK_PROGRAM : readExample(name), 'tls-files.js': readExample('tls-files') },
  });
  const deployment = new SecureDeployment(chart, `${name}-deployment`, {
    metadata: { name },
    replicas: 1,
    containers: [{
      image: IMAGES.node,
      imagePullPolicy: kplus.ImagePullPolicy.IF_NOT_PRESENT,
      command: ['node', '/app/main.js'],
      volumeMounts: [{ path: '/app', volume: kplus.Volume.fromConfigMap(chart, `${name}-volume`, programs) }],
      envVariables: Object.fromEntries(Object.entries(env).map(([key, value]) => [key, kplus.EnvValue.fromValue(value)])),
      resources: { cpu: { request: kplus.Cpu.millis(50) } },
      ...isServer && { portNumber: 8443, readiness: kplus.Probe.fromTcpSocket({ port: 8443, periodSeconds: Duration.seconds(2) }) },
    }],
    identities: [new ProjectedVolume(chart, `${name}-tls`, { mountPath: '/var/run/tls', sources: [certificate] })],
  });
  if (isServer) new kplus.Service(chart, `${name}-service`, { metadata: { name }, selector: deployment, clusterIP, ports: [{ port: 8443 }] });
}

/** A root, or an intermediate under a new root, from OpenSSL. */
function createExternalCa(name: string, keyType: string, isIntermediate: boolean): Files {
  const cwd = createTempDirectory();
  const createCa = (file: string, ...args: string[]) => execFileSync('openssl', [
    'req', '-x509', '-newkey', keyType, ...keyType === 'ec' ? ['-pkeyopt', 'ec_paramgen_curve:P-384'] : [], '-noenc', '-days', '1000', '-subj', `/O=Example/CN=${name} ${file}`,
    '-addext', 'keyUsage=critical,keyCertSign,cRLSign', '-keyout', `${file}.key`, '-out', `${file}.crt`, ...args,
  ], { cwd, stdio: 'pipe' });
  const readFile = (file: string): string => readFileSync(join(cwd, file), 'utf8');
  createCa('root');
  if (!isIntermediate) return { 'tls.crt': readFile('root.crt'), 'tls.key': readFile('root.key') };
  createCa('intermediate', '-CA', 'root.crt', '-CAkey', 'root.key');
  return { 'tls.crt': readFile('intermediate.crt'), 'tls.key': readFile('intermediate.key'), 'ca.crt': readFile('root.crt') };
}

function verifyStrictly(files: Files, purpose: string, root: string): void {
  const args = ['verify', '-x509_strict', '-purpose', purpose, '-no-CApath', '-no-CAstore', '-CAfile', 'root.crt', '-untrusted', 'tls.crt', 'tls.crt'];
  expect(execFileSync('openssl', args, { cwd: createTempDirectory({ ...files, 'root.crt': root }), encoding: 'utf8' })).toBe('tls.crt: OK\n');
}

/** Creates ConfigMaps through the webhook until it is stopped. */
function startWrites(namespace: string): () => Promise<{ count: number; errors: string[] }> {
  const result = { count: 0, errors: [] as string[] };
  const controller = new AbortController();
  const loop = (async () => {
    while (!controller.signal.aborted) {
      const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `write-${result.count++}`, labels: { 'validated-by': namespace } } };
      await runKubectlOn(namespace, [configMap], 'create', '--validate=false').catch((error) => result.errors.push(error.message));
      await sleep(500);
    }
    return result;
  })();
  return () => {
    controller.abort();
    return loop;
  };
}

test.concurrent.each([
  ['generated', '10.96.200.1', () => []],
  ['imported', '10.96.200.2', () => [createExternalCa('first', 'rsa:2048', false), createExternalCa('second', 'ec', true), createExternalCa('third', 'rsa:2048', true)]],
])('a CA that is %s rotates twice with no failed handshake between namespaces and no failed write through a webhook', async (name, serverIp, createSources) => {
  const [pki, east, west] = await Promise.all(['pki', 'east', 'west'].map((suffix) => createNamespace(`${name}-${suffix}`)));
  const sources: Files[] = createSources();
  const applySource = (stringData: Files) => apply(pki, [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'source' }, type: 'kubernetes.io/tls', stringData }]);
  const app = Testing.app();
  const charts = [pki, east, west].map((namespace) => new Chart(app, namespace, { namespace }));
  const authority = new RotatingCertificateAuthority(charts[0], 'ca', {
    name: 'ca',
    image: IMAGES.node,
    importFrom: sources.length > 0 ? 'source' : undefined,
    interval: Duration.minutes(1),
    overlap: Duration.minutes(1),
    propagationDelay: Duration.seconds(20),
    kubeletSyncPeriod: Duration.seconds(10),
  });
  addPeer(charts[1], authority, 'server', { clusterIP: serverIp });
  addPeer(charts[1], authority, 'webhook');
  addPeer(charts[2], authority, 'client', { env: { SERVER_NAME: `server.${east}.svc`, SERVER_SERVICE_HOST: serverIp } });
  authority.addCaBundleTarget(new ApiObject(charts[1], 'policy', {
    apiVersion: 'admissionregistration.k8s.io/v1', kind: 'ValidatingWebhookConfiguration', metadata: { name }, webhooks: [createWebhook(east, 'webhook')],
  }));
  const manifests = charts.map(synthSuspended);

  if (sources.length > 0) applySource(sources[0]);
  charts.forEach(({ namespace }, index) => apply(namespace!, manifests[index]));
  const getCounts = () => JSON.parse(kubectl(['logs', '-n', west, 'deployment/client', '--tail=1']));
  const denied = JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'denied', labels: { 'validated-by': east } } });
  await pollUntil(() => expect(getCounts().connected).toBeGreaterThan(0));
  await pollUntil(() => expect(tryKubectl(['create', '-n', east, '-f', '-'], denied).stderr).toContain('denied the request'));

  const [podSync, stopWrites] = [startPodSync(east, west), startWrites(east)];
  try {
    for (const index of [0, 1, 2]) {
      if (index > 0 && sources.length > 0) applySource(sources[index]);
      else if (index > 0) request(pki, 'configmap/ca-status', 'prepare');
      while (getStatus(pki, 'ca').revision! < 1 + 3 * index) {
        await sleep(Math.max(0, Date.parse(getStatus(pki, 'ca').lastStepAt!) + 21_000 - Date.now()));
        expect(await runRotator(pki, 'ca')).toMatchObject({ exitCode: 0 });
      }
      const root = sources[index]?.['ca.crt'] ?? sources[index]?.['tls.crt'] ?? getFiles(pki, 'ca-trust')['ca.crt'];
      expect(parseBundle(getFiles(west, 'ca-client')).join('')).toBe(root);
      verifyStrictly(getFiles(east, 'ca-server'), 'sslserver', root);
      verifyStrictly(getFiles(west, 'ca-client'), 'sslclient', root);
      // Applying the webhook configuration again must not clear its bundle.
      await runKubectlOn(east, manifests[1], 'apply', ...index === 2 ? ['--server-side', '--force-conflicts'] : []);
    }
    await sleep(20_000);
  } finally {
    podSync.kill();
    await stopWrites();
    kubectl(['delete', 'validatingwebhookconfiguration', name]);
  }

  const [{ connected, failed, lastError, serverIssuers }, writes] = [getCounts(), await stopWrites()];
  for (const namespace of [east, west]) kubectl(['delete', '-n', namespace, 'deployments', '--all', '--wait=false']);
  process.stdout.write(`${name} CA: ${connected} connections, ${failed} failed; ${writes.count} writes through the webhook, ${writes.errors.length} failed\n`);
  expect({ failed, lastError, errors: writes.errors, issuerCount: serverIssuers.length }).toEqual({ failed: 0, errors: [], issuerCount: 3 });
  expect([connected > 1000, writes.count > 30]).toEqual([true, true]);
});

test.concurrent('a namespace that does not exist yet, or is deleted, does not stall the rotation', async () => {
  const pki = await createNamespace('missing-pki');
  const app = Testing.app();
  const [pkiChart, lateChart] = [pki, 'missing-late'].map((namespace) => new Chart(app, namespace, { namespace }));
  new RotatingCertificate(lateChart, 'client', { authority: new RotatingCertificateAuthority(pkiChart, 'ca', { name: 'ca', image: IMAGES.node }) });
  const takeStep = async (): Promise<JsonObject> => {
    ageState(pki, 'ca', 2 * DAY);
    expect(await runRotator(pki, 'ca')).toMatchObject({ exitCode: 0 });
    return getStatus(pki, 'ca');
  };
  await install(pki, synthSuspended(pkiChart));
  request(pki, 'configmap/ca-status', 'prepare');
  expect(await takeStep()).toMatchObject({ phase: 'Preparing', skippedNamespaces: 'missing-late' });

  apply(await createNamespace('missing-late'), synthSuspended(lateChart));
  await runRotator(pki, 'ca');
  expect(getFiles('missing-late', 'ca-client')['ca.crt']).toBe(getFiles(pki, 'ca-trust')['ca.crt']);
  const canRead = (secret: string) => tryKubectl(['auth', 'can-i', 'get', `secret/${secret}`, '-n', 'missing-late', `--as=system:serviceaccount:${pki}:ca-rotator`]).status === 0;
  expect([canRead('ca-client'), canRead('other')]).toEqual([true, false]);

  await runProgram('kubectl', ['delete', 'namespace', 'missing-late']);
  expect(await takeStep()).toMatchObject({ phase: 'Prepared', skippedNamespaces: 'missing-late' });
});

// An unavailable APIService slows down discovery and namespace deletion, so this runs alone.
test('a mutating webhook, an APIService and a conversion webhook follow the bundle, and keep it when applied again', async () => {
  const namespace = await createNamespace('ca-bundles');
  const chart = new Chart(new App(), 'targets', { namespace });
  const authority = new RotatingCertificateAuthority(chart, 'ca', { name: 'ca', image: IMAGES.node });
  const service = { namespace, name: 'absent' };
  const targets = [
    { apiVersion: 'admissionregistration.k8s.io/v1', kind: 'MutatingWebhookConfiguration', metadata: { name: 'targets' }, webhooks: [createWebhook(namespace, 'absent')] },
    {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name: 'v1.metrics.example.com' },
      spec: { group: 'metrics.example.com', version: 'v1', groupPriorityMinimum: 100, versionPriority: 100, service, caBundle: 'Cg==' },
    },
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: 'orders.example.com' },
      spec: {
        group: 'example.com',
        scope: 'Cluster',
        names: { kind: 'Order', plural: 'orders' },
        versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
        conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: { service } } },
      },
    },
  ];
  for (const target of targets) authority.addCaBundleTarget(new ApiObject(chart, target.kind, target));
  const names = targets.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  const expectCurrentBundles = (): void => {
    const [mutating, apiService, { spec }] = getObject(namespace, ...names).items;
    const bundles = [mutating.webhooks[0].clientConfig.caBundle, apiService.spec.caBundle, spec.conversion.webhook.clientConfig.caBundle];
    expect(bundles).toEqual(Array(3).fill(getObject(namespace, 'secret', 'ca-trust').data['ca.crt']));
  };
  const objects = synthSuspended(chart);
  try {
    await install(namespace, objects);
    expectCurrentBundles();
    request(namespace, 'configmap/ca-status', 'prepare');
    ageState(namespace, 'ca', DAY);
    expect((await runRotator(namespace, 'ca')).log).toContain('step: trust the new credential');
    for (const args of [[], ['--server-side', '--force-conflicts']]) {
      await runKubectlOn(namespace, objects.filter(({ kind }) => kind !== 'Job'), 'apply', ...args);
      expectCurrentBundles();
    }
  } finally {
    kubectl(['delete', ...names, '--wait=false']);
  }
});

// `rotation status` over two real clusters. Each has its own network namespace, so a kubectl wrapper enters the one that --context names.
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { DisposableCluster } from './clusters';
import { CLUSTER_SCRIPT } from './install-tool';
import { createCredentialObjects } from '../../src/rotation/objects';
import { runCommand } from '../cli/program';
import { createTenants } from '../cli/rotation-fixtures';
import { createTempDirectory } from '../temp-directory';

const directory = createTempDirectory();
const REQUEST_LOG = join(directory, 'requests');
const clusters: Record<string, DisposableCluster> = {};

function runStatus(...args: string[]) {
  writeFileSync(REQUEST_LOG, '');
  const env = { ...process.env, PATH: [directory, process.env.PATH].join(delimiter) };
  const { status, stdout } = runCommand(['rotation', 'status', '--format=json', '--concurrency=1', ...args], { env });
  const requests = [...readFileSync(REQUEST_LOG, 'utf8').matchAll(/\b(?:GET|PATCH|POST)\W+(?:url=")?https:\/\/[^/]+([^?" ]*)/g)].map((match) => match[1]);
  return { status, requests, ...JSON.parse(stdout) };
}

async function installCredential(cluster: DisposableCluster, kind: 'CertificateAuthority' | 'SigningKey', name: string) {
  await cluster.createObjects(createCredentialObjects({ kind, name, namespace: 'default', image: 'fixture.local/node' }));
  await cluster.runKubectl('wait', '--for=create', `configmap/${name}-status`, '--timeout=500s');
}

beforeAll(async () => {
  for (const name of ['east', 'west']) clusters[name] = await DisposableCluster.create();
  await Promise.all([clusters.east.start(), clusters.west.start()]);
  // -v=6 logs each HTTP request. A context that is not listed here fails without running kubectl.
  writeFileSync(join(directory, 'kubectl'), `#!/bin/sh
case $1 in
  --context=east) export K8S_FIXTURE_HOME='${clusters.east.home}' ;;
  --context=west) export K8S_FIXTURE_HOME='${clusters.west.home}' ;;
  *) exit 1 ;;
esac
shift
exec '${CLUSTER_SCRIPT}' run kubectl -v=6 "$@" 2>>'${REQUEST_LOG}'
`);
  chmodSync(join(directory, 'kubectl'), 0o755);
  await Promise.all([installCredential(clusters.east, 'CertificateAuthority', 'ca'), installCredential(clusters.west, 'SigningKey', 'key')]);
});
afterAll(() => Promise.all(Object.values(clusters).map((cluster) => cluster[Symbol.asyncDispose]())));

test('lists what the rotator of each cluster reports, and exits 1 once one is suspended', async () => {
  expect(runStatus('--context=east', '--context=west')).toMatchObject({
    status: 0,
    errors: [],
    credentials: [
      { context: 'east', namespace: 'default', name: 'ca', kind: 'CertificateAuthority', phase: 'Steady', healthy: true },
      { context: 'west', namespace: 'default', name: 'key', kind: 'SigningKey', phase: 'Steady', healthy: true },
    ],
  });
  await clusters.east.runKubectl('patch', 'cronjob/ca-rotator', '--patch={"spec":{"suspend":true}}');
  expect(runStatus('--context=east', '--context=west')).toMatchObject({ status: 1, credentials: [{ problems: [{ type: 'Suspended' }] }, { problems: [] }] });
});

test('makes the same two requests for 1 credential and for 1,000 more in 100 namespaces', async () => {
  const requests = ['/apis/batch/v1/cronjobs', '/api/v1/configmaps'];
  expect(runStatus('--context=west')).toMatchObject({ status: 0, requests, credentials: [{ name: 'key' }] });
  await clusters.west.createObjects(createTenants(100));
  const result = runStatus('--context=west');
  expect([result.status, result.requests, result.credentials.length]).toEqual([0, requests, 1001]);
});

test('reports one cluster after the other has stopped', async () => {
  await clusters.west[Symbol.asyncDispose]();
  delete clusters.west;
  expect(runStatus('--context=west', '--context=east')).toMatchObject({ status: 2, errors: [{ context: 'west' }], credentials: [{ context: 'east', name: 'ca' }] });
});

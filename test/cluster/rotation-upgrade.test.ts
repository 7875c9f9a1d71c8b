// Upgrades from release 0.1.0, whose manifests and rotator are built from the git history.
import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { getObject, IMAGES, kubectl } from './cluster';
import {
  ageState, createHelmChart, createNamespace, getFiles, getFingerprints, install, listObjects, request, runHelm, runKubectlOn, runRotator,
  suspendCronJobs, waitForJobs,
} from './rotation-support';
import { JsonObject } from '../../src/common/values';
import { DAY } from '../../src/rotation/config';
import { CredentialDeclaration } from '../../src/rotation/declaration';
import { createCredentialObjects } from '../../src/rotation/objects';
import { ROOT } from '../markdown';
import { canHandshake, Files } from '../rotation/peers';
import { createTempDirectory } from '../temp-directory';

jest.setTimeout(1_200_000);

const RELEASED_COMMIT = 'b72d092';

/** Each CA is named after the step in which it is upgraded, and needs this many runs to get there. */
const RUN_COUNTS = { steady: 0, trusted: 1, offered: 2, switched: 2 };
const NAMES = Object.keys(RUN_COUNTS);

const DECLARATIONS = NAMES.map((name): CredentialDeclaration => ({
  kind: 'CertificateAuthority',
  name,
  image: IMAGES.node,
  manual: name === 'offered',
  certificates: [{ name: `${name}-server`, dnsNames: ['api.shop.svc'] }, { name: `${name}-client` }],
}));

function synthReleased(): JsonObject[] {
  const directory = createTempDirectory();
  execFileSync('tar', ['-x', '-C', directory], { input: execFileSync('git', ['archive', RELEASED_COMMIT, 'src', 'projenrc', 'tsconfig.json'], { cwd: ROOT, maxBuffer: 2 ** 28 }) });
  symlinkSync(join(ROOT, 'node_modules'), join(directory, 'node_modules'));
  const contents = `
    require('./projenrc/bundle-rotator').bundleRotator();
    console.log(JSON.stringify(${JSON.stringify(DECLARATIONS)}.flatMap((declaration) => require('./src/rotation/objects').credentialObjects(declaration))));`;
  buildSync({ stdin: { contents, resolveDir: directory }, outfile: join(directory, 'lib/bin/synth.js'), bundle: true, platform: 'node', packages: 'external' });
  return JSON.parse(execFileSync(process.execPath, ['lib/bin/synth.js'], { cwd: directory, encoding: 'utf8' }));
}

const releasedObjects = suspendCronJobs(synthReleased());
const currentObjects = suspendCronJobs(DECLARATIONS.flatMap((declaration) => createCredentialObjects(declaration, {}, NAMES[0])));

const getStep = (namespace: string, name: string): string => JSON.parse(getFiles(namespace, `${name}-state`)['state.json']).step;

async function takeStep(namespace: string, name: string): Promise<void> {
  ageState(namespace, name, 2 * DAY);
  expect(await runRotator(namespace, name)).toMatchObject({ exitCode: 0 });
}

/** Installs the released manifests, takes each CA to its step, and upgrades. No Secret's data may change. */
async function upgrade(namespace: string, deploy: (objects: JsonObject[], isUpgrade: boolean) => Promise<unknown>): Promise<void> {
  const listData = async () => (await listObjects(namespace, 'secrets', '--field-selector=type=Opaque')).map(({ metadata, data }) => [metadata.name, metadata.uid, data]);
  await createNamespace(namespace);
  await deploy(releasedObjects, false);
  await waitForJobs(namespace);
  await Promise.all(Object.entries(RUN_COUNTS).map(async ([name, runCount]) => {
    if (runCount > 0) request(namespace, `secret/${name}-state`, 'prepare');
    for (let run = 0; run < runCount; run++) await takeStep(namespace, name);
  }));
  expect(NAMES.map((name) => getStep(namespace, name))).toEqual(NAMES);
  const [data, fingerprints] = [await listData(), NAMES.map((name) => getFingerprints(namespace, name))];

  await deploy(currentObjects, true);
  await waitForJobs(namespace);
  expect(await listData()).toEqual(data);
  expect(NAMES.map((name) => getFingerprints(namespace, name))).toEqual(fingerprints);
  for (const { metadata } of await listObjects(namespace, 'secrets', '--field-selector=type=Opaque')) {
    expect(Object.keys(metadata.labels)).toEqual(['cdk8s-workload-identity/credential', 'cdk8s-workload-identity/credential-namespace']);
    expect(Object.keys(metadata.annotations).join()).not.toMatch(/meta\.helm\.sh|last-applied/);
  }
}

test.concurrent.each([3, 4] as const)('Helm %i keeps each CA in each step, and after the changelog\'s step neither a rollback nor an uninstall reaches it', async (version) => {
  const namespace = `upgrade-helm-${version}`;
  await upgrade(namespace, (objects) => runHelm(version, namespace, 'upgrade', '--install', 'shop', createHelmChart(objects)));
  const fingerprints = NAMES.map((name) => getFingerprints(namespace, name));
  kubectl(['delete', 'secret', '-n', namespace, '-l', 'owner=helm,name=shop,status=superseded']);
  await expect(runHelm(version, namespace, 'rollback', 'shop', '1')).rejects.toThrow('has no 1 version');
  await runHelm(version, namespace, 'uninstall', 'shop');
  expect(NAMES.map((name) => getFingerprints(namespace, name))).toEqual(fingerprints);
});

test.concurrent('kubectl apply --prune keeps each CA after one apply without it, and each rotation finishes with no failed handshake', async () => {
  const namespace = 'upgrade-kubectl';
  await upgrade(namespace, async (objects, isUpgrade) => {
    if (isUpgrade) await install(namespace, objects);
    await runKubectlOn(namespace, objects, 'apply', '--prune', '--all', ...['core/v1/Secret', 'core/v1/ConfigMap'].map((kind) => `--prune-allowlist=${kind}`));
  });

  await Promise.all(NAMES.slice(1).map(async (name) => {
    const getPeers = (): Files[] => ['server', 'client'].map((peer) => getFiles(namespace, `${name}-${peer}`));
    const [, newFingerprint] = getFingerprints(namespace, name);
    if (name === 'offered') request(namespace, `secret/${name}-state`, 'complete');
    while (getStep(namespace, name) !== 'steady') {
      const [oldServer, oldClient] = getPeers();
      await takeStep(namespace, name);
      const [server, client] = getPeers();
      const handshakes = [canHandshake(oldServer, client), canHandshake(server, oldClient), canHandshake(server, client)];
      expect(await Promise.all(handshakes)).toEqual([true, true, true]);
    }
    expect([getFingerprints(namespace, name), getObject(namespace, 'secret', `${name}-server`).type]).toEqual([[newFingerprint], 'Opaque']);
  }));
});

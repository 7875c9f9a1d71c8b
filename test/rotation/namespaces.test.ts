import { FakeCluster } from './fake-cluster';
import { CA, createInitializedFixture, DUE, RotationFixture, SIGNING_KEY, START } from './fixture';
import { parseBundle, VERIFIERS } from './peers';
import { DAY, HOUR } from '../../src/rotation/config';
import { CredentialDeclaration } from '../../src/rotation/declaration';

const SPLIT_CA: CredentialDeclaration = { ...CA, namespace: 'shop', certificates: [CA.certificates![0], { name: 'client', namespace: 'west' }], trustNamespaces: ['east'] };

function createCluster(...namespaces: string[]): FakeCluster {
  const cluster = new FakeCluster();
  for (const namespace of namespaces) cluster.patch('Namespace', namespace, {});
  return cluster;
}

async function rotateFully(fixture: RotationFixture): Promise<string[]> {
  const problems = [];
  for (const time of [DUE, DUE + HOUR, DUE + 2 * DAY]) problems.push(...(await fixture.runAt(time)).problems);
  return problems;
}

test('other namespaces get their certificate or the trust bundle, and no other key', async () => {
  const fixture = await createInitializedFixture(SPLIT_CA, createCluster('east', 'west'));
  expect(await rotateFully(fixture)).toEqual([]);
  expect(fixture.cluster.list('Secret').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).sort()).toEqual([
    'east/shop-trust', 'shop/server', 'shop/shop-state', 'shop/shop-trust', 'west/client',
  ]);
  expect(fixture.getFiles('east/shop-trust')).toEqual(fixture.getFiles('shop-trust'));
  expect(VERIFIERS.CertificateAuthority(fixture.getFiles('server'), fixture.getFiles('west/client'))).toBe(true);
});

test('a signing key delivers only its public keys', async () => {
  const fixture = await createInitializedFixture({ ...SIGNING_KEY, namespace: 'shop', trustNamespaces: ['east'] }, createCluster('east'));
  expect(Object.keys(fixture.getFiles('east/shop-trust'))).toEqual(['jwks.json']);
});

test.each<[string, (cluster: FakeCluster) => unknown]>([
  ['deleted', (cluster) => cluster.delete('Namespace', 'west')],
  ['terminating', (cluster) => cluster.patch('Namespace', 'west', { metadata: { deletionTimestamp: '2030-01-01T00:00:00Z' } })],
  ['created again without the Role', (cluster) => [cluster.delete('Namespace', 'west'), cluster.patch('Namespace', 'west', {})]],
])('a namespace that is %s is skipped', async (_, change) => {
  const fixture = await createInitializedFixture(SPLIT_CA, createCluster('east', 'west'));
  change(fixture.cluster);
  expect(await rotateFully(fixture)).toEqual([]);
  expect(fixture.status).toMatchObject({ phase: 'Steady', revision: 4, skippedNamespaces: 'west' });
});

test('a namespace that appears in mid-rotation gets the current step, and the propagation delay starts again', async () => {
  const fixture = await createInitializedFixture(SPLIT_CA, createCluster('east'));
  fixture.cluster.patch('Namespace', 'west', {});
  expect((await fixture.runAt(DUE)).problems).toEqual([]);
  fixture.apply();
  await fixture.runAfter(HOUR);
  expect([fixture.state.step, parseBundle(fixture.getFiles('west/client')).length, fixture.status.skippedNamespaces]).toEqual(['trusted', 2, undefined]);
});

test('a namespace that has the files and revokes the Role blocks the switch until the deadline', async () => {
  const fixture = await createInitializedFixture(SPLIT_CA, createCluster('east', 'west'));
  fixture.cluster.delete('Role', 'west/shop-rotator.shop.west');
  expect(await rotateFully(fixture)).toContainEqual(expect.stringContaining('is blocked by Secret "west/client"'));
  expect(fixture.status).toMatchObject({ phase: 'Preparing', reason: 'Forbidden' });
  for (const day of [356, 357]) await fixture.runAt(START + day * DAY);
  expect(fixture.state.step).toBe('switched');
});

test("someone else's Secret in another namespace is reported and kept, and blocks nothing", async () => {
  const fixture = new RotationFixture(SPLIT_CA, createCluster('east', 'west'));
  fixture.setFile('west/client', 'tls.key', 'their key');
  await fixture.run();
  expect(new Set(await rotateFully(fixture))).toEqual(new Set([expect.stringContaining('Secret "west/client" holds data that no rotator wrote')]));
  expect([fixture.state.revision, fixture.getFiles('west/client')]).toEqual([4, { 'tls.key': 'their key' }]);
});

test("after the CA's namespace is lost, the Secrets in other namespaces prevent a new CA", async () => {
  const { cluster } = await createInitializedFixture(SPLIT_CA, createCluster('east', 'west'));
  for (const name of ['shop-state', 'shop-trust', 'server']) cluster.delete('Secret', name);
  cluster.delete('ConfigMap', 'shop-status');
  expect(await new RotationFixture(SPLIT_CA, cluster).run()).toMatchObject({ problems: [expect.stringContaining('has been lost')], writes: [] });
});

test('a workload in another namespace is restarted', async () => {
  const fixture = new RotationFixture({ ...SPLIT_CA, rollouts: [{ kind: 'Deployment', name: 'api', namespace: 'west' }] }, createCluster('east', 'west'));
  fixture.cluster.patch('Deployment', 'west/api', { spec: { template: { spec: { volumes: [{ secret: { secretName: 'client' } }] } } } });
  expect((await fixture.run()).writes).toContain('west/api');
});

test('the setup Job waits for a Role that is applied just after it', async () => {
  const fixture = new RotationFixture(SPLIT_CA, createCluster('east'));
  fixture.cluster.patch('Namespace', 'west', {});
  const setupJob = fixture.cluster.list('Job')[0].metadata.name;
  await fixture.run({
    setupJob,
    intercept: (serve) => {
      if (fixture.now === START + 10) fixture.apply();
      return serve();
    },
  });
  expect([fixture.now, Object.keys(fixture.getFiles('west/client'))]).toEqual([START + 10, ['tls.crt', 'tls.key', 'ca.crt']]);
});

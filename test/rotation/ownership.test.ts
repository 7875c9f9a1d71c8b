import { CA, createInitializedFixture, RotationFixture, START } from './fixture';
import { DAY } from '../../src/rotation/config';
import { ApiError } from '../../src/rotation/rotator/api';

const OWNER_LABELS = { 'cdk8s-workload-identity/credential': 'shop', 'cdk8s-workload-identity/credential-namespace': 'shop' };

test('the rotator creates its Secrets with its labels, and certificates with the TLS type', async () => {
  const { cluster } = await createInitializedFixture(CA);
  expect(Object.fromEntries(cluster.list('Secret').map(({ metadata, type }) => [metadata.name, type]))).toEqual({
    'shop-state': 'Opaque', 'shop-trust': 'Opaque', 'server': 'kubernetes.io/tls', 'client': 'kubernetes.io/tls',
  });
  for (const { metadata } of cluster.list('Secret')) expect(metadata.labels).toEqual(OWNER_LABELS);
});

test('a Secret that a tool applied loses what selects it for pruning, and keeps its type and what protects it', async () => {
  const fixture = new RotationFixture(CA);
  const protection = { 'helm.sh/resource-policy': 'keep', 'kustomize.toolkit.fluxcd.io/prune': 'Disabled', 'argocd.argoproj.io/sync-options': 'Prune=false' };
  const claims = { 'kubectl.kubernetes.io/last-applied-configuration': '{}', 'meta.helm.sh/release-name': 'shop', 'argocd.argoproj.io/tracking-id': 'shop' };
  const labels = { 'app.kubernetes.io/managed-by': 'Helm', 'app.kubernetes.io/instance': 'shop', 'kustomize.toolkit.fluxcd.io/name': 'shop', 'team': 'a' };
  for (const name of ['shop-state', 'server']) fixture.cluster.patch('Secret', name, { type: 'Opaque', metadata: { labels, annotations: { ...protection, ...claims } } });
  expect((await fixture.run()).problems).toEqual([]);
  for (const { type, metadata } of [fixture.getSecret('shop-state'), fixture.getSecret('server')]) {
    expect([type, metadata.labels]).toEqual(['Opaque', { team: 'a', ...OWNER_LABELS }]);
    expect(Object.keys(metadata.annotations).filter((key) => !key.startsWith('cdk8s-workload-identity/'))).toEqual(Object.keys(protection));
  }
  expect((await fixture.run()).writes).toEqual([]);
});

describe('the setup Job', () => {
  function createFixture(manager: string): { fixture: RotationFixture; setupJob: string } {
    const fixture = new RotationFixture(CA);
    const setupJob = fixture.cluster.list('Job')[0].metadata.name;
    fixture.cluster.patch('Job', setupJob, { metadata: { managedFields: [{ manager, fieldsV1: { 'f:spec': {} } }] } });
    return { fixture, setupJob };
  }

  test.each([['kubectl-client-side-apply', 0], ['kubectl', 0], ['helm', 1], ['argocd-controller', 1], ['kustomize-controller', 1]])('that %s applied leaves %i Jobs', async (manager, jobCount) => {
    const { fixture, setupJob } = createFixture(manager);
    expect((await fixture.run({ setupJob })).problems).toEqual([]);
    expect([fixture.status.phase, fixture.cluster.list('Job').length]).toEqual(['Steady', jobCount]);
  });

  test('fails and stays if a Secret cannot be written', async () => {
    const { fixture, setupJob } = createFixture('kubectl');
    const { problems } = await fixture.run({ setupJob, intercept: (serve, verb, ref) => verb === 'apply' && ref.name === 'client' ? Promise.reject(new ApiError(verb, ref, 422)) : serve() });
    expect([problems.length, fixture.cluster.list('Job').length]).toEqual([1, 1]);
  });

  test('does not fail a deployment because the rotation is overdue', async () => {
    const { fixture, setupJob } = createFixture('helm');
    await fixture.run();
    expect((await fixture.runAt(START + 340 * DAY, { setupJob })).problems).toEqual([]);
    expect(fixture.status.reason).toBe('Overdue');
  });
});

import { ApiObject, Chart, Cron, Duration, JsonPatch, Lazy, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import fc from 'fast-check';
import * as library from '../../src';
import { APP, getFindings, getPodSpecs } from '../support';

const { ApiAccessVolume, ClusterProfile, Platform, ProjectionSource, SecureDeployment, SecurePod, WorkloadIdentityVolume } = library;
const KINDS = ['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob'];

let chart: Chart;
beforeEach(() => chart = new Chart(Testing.app(), 'shop', { namespace: 'shop' }));

const createSecureWorkload = (kind: string, props: object) => new (library as any)[`Secure${kind}`](chart, 'web', { schedule: Cron.daily(), ...props });
const synthObjectsOfKind = (kind: string) => Testing.synth(chart).filter((object) => object.kind === kind);

test.each(KINDS)('Secure%s', (kind) => {
  const identities = [new WorkloadIdentityVolume(chart, 'store', { audience: 'store' })];
  const workload = createSecureWorkload(kind, { containers: [{ ...APP, portNumber: 80 }], initContainers: [{ image: APP.image }], identities });
  const manifests = Testing.synth(chart);
  const hardened = { securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } } };
  expect(workload).toBeInstanceOf((kplus as any)[kind]);
  expect(manifests[0]).toMatchObject({ kind: 'ServiceAccount', metadata: { namespace: 'shop' }, automountServiceAccountToken: false });
  expect(getPodSpecs(chart)).toMatchObject([{
    serviceAccountName: manifests[0].metadata.name,
    automountServiceAccountToken: false,
    securityContext: { runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532, seccompProfile: { type: 'RuntimeDefault' } },
    initContainers: [hardened],
    containers: [hardened],
  }]);
  expect(getFindings(manifests)).toEqual([]);
  expect(manifests).toMatchSnapshot();
});

test('ids that the user gives are kept', () => {
  createSecureWorkload('Pod', { containers: [APP], securityContext: { user: 1000, group: 3000 }, identities: [new ApiAccessVolume(chart, 'api')] });
  expect(getPodSpecs(chart)[0].securityContext).toMatchObject({ runAsUser: 1000, runAsGroup: 3000, fsGroup: 3000 });
});

test.each([Platform.OPENSHIFT, Platform.WINDOWS])('on %s no UID or GID is set, and one that is given is rejected', (platform) => {
  createSecureWorkload('Pod', { containers: [APP], identities: [new ApiAccessVolume(chart, 'api')] });
  ClusterProfile.set(chart.node.root, { platform });
  expect(JSON.stringify(getPodSpecs(chart))).not.toMatch(/"(runAsUser|runAsGroup|fsGroup)"/);
  expect(Testing.synth(chart)).toMatchSnapshot();
  new SecurePod(chart, 'with-id', { containers: [APP], securityContext: { user: 1000 } });
  expect(() => Testing.synth(chart)).toThrow(/^shop\/with-id: runAsUser is .*\[platform-mismatch\]/);
});

test("a chart's profile overrides the app's, and each is set once", () => {
  ClusterProfile.set(chart.node.root, { platform: Platform.OPENSHIFT });
  ClusterProfile.set(chart, { platform: Platform.WINDOWS });
  createSecureWorkload('Pod', { containers: [APP] });
  expect(getPodSpecs(chart)[0]).toMatchObject({ os: { name: 'windows' }, nodeSelector: { 'kubernetes.io/os': 'windows' } });
  expect(() => ClusterProfile.set(chart, {})).toThrow('shop: the cluster profile is already set');
  expect(() => ClusterProfile.set(Testing.chart(), { kubernetesVersion: 'latest' })).toThrow('"latest" is not a version');
});

test('it stays a cdk8s-plus workload', () => {
  const web = new SecureDeployment(chart, 'web', { containers: [{ ...APP, portNumber: 80 }] });
  web.exposeViaService();
  web.connections.allowFrom(new SecurePod(chart, 'client', { containers: [APP] }));
  web.containers[0].mount('/tmp', kplus.Volume.fromEmptyDir(chart, 'tmp', 'tmp'));
  expect([synthObjectsOfKind('Service').length, synthObjectsOfKind('NetworkPolicy').length]).toEqual([1, 2]);
  expect(getPodSpecs(chart)[0].volumes).toEqual([{ name: 'tmp', emptyDir: {} }]);
});

test('a source among the identities is rejected', () => {
  expect(() => createSecureWorkload('Pod', { identities: [ProjectionSource.fromSecretName('tls')] })).toThrow(/^shop\/web: .*in the sources of a ProjectedVolume/);
});

test('an existing account is used as it is', () => {
  createSecureWorkload('Pod', { containers: [APP], serviceAccount: kplus.ServiceAccount.fromServiceAccountName(chart, 'account', 'existing') });
  expect([synthObjectsOfKind('ServiceAccount'), getPodSpecs(chart)[0].serviceAccountName]).toEqual([[], 'existing']);
});

test("a named workload's ServiceAccount has its name, and two workloads cannot share one implicitly", () => {
  createSecureWorkload('Deployment', { metadata: { name: 'web' }, containers: [APP] });
  expect(synthObjectsOfKind('ServiceAccount')[0].metadata).toEqual({ name: 'web', namespace: 'shop' });
  new SecurePod(chart, 'other', { metadata: { name: 'web' }, containers: [APP] });
  expect(() => Testing.synth(chart)).toThrow('would share one ServiceAccount');
});

test.each(['name', 'namespace'])('accounts with a lazy %s are told apart by its value', (field) => {
  const add = (id: string, value: string) => {
    return new SecurePod(chart, id, { metadata: { name: 'web', [field]: Lazy.any({ produce: () => value }) }, containers: [APP] });
  };
  add('a', 'first');
  add('b', 'second');
  expect(synthObjectsOfKind('ServiceAccount').map(({ metadata }) => metadata[field])).toEqual(['first', 'second']);
  add('c', 'first');
  expect(() => Testing.synth(chart)).toThrow(/shop\/c: .* would share one ServiceAccount/);
});

test('a name is free in another namespace, and again once its chart is removed', () => {
  const app = chart.node.scope!;
  const add = (scope: Chart) => new SecurePod(scope, 'web', { metadata: { name: 'web' }, containers: [APP] });
  add(chart);
  add(new Chart(app, 'other', { namespace: 'other' }));
  app.node.tryRemoveChild('shop');
  add(chart = new Chart(app, 'shop', { namespace: 'shop' }));
  expect(synthObjectsOfKind('ServiceAccount').map(({ metadata }) => metadata.name)).toEqual(['web']);
});

test('with several containers, an identity goes to those named', () => {
  const [store, api] = [new WorkloadIdentityVolume(chart, 'store', { audience: 'store' }), new ApiAccessVolume(chart, 'api')];
  api.attachTo(createSecureWorkload('Pod', { containers: [APP, { ...APP, name: 'logs' }], identities: [store.forContainers('app'), api] }), { containers: ['logs'] });
  expect(getPodSpecs(chart)[0].containers.map(({ volumeMounts }: any) => volumeMounts.map(({ name }: any) => name))).toEqual([['store'], ['api']]);
});

test.each(['the workload', 'its ServiceAccount'])('a grant to %s needs API access, which may come later', (grantee) => {
  const pod = new SecurePod(chart, 'web', { containers: [APP], identities: [new WorkloadIdentityVolume(chart, 'store', { audience: 'store' })] });
  new kplus.ConfigMap(chart, 'settings').permissions.grantRead(grantee === 'the workload' ? pod : pod.serviceAccount!);
  expect(() => Testing.synth(chart)).toThrow(/shop\/web: the workload is granted permissions.*list an ApiAccessVolume/);
  new ApiAccessVolume(chart, 'api').attachTo(pod);
  expect(synthObjectsOfKind('RoleBinding')[0].subjects).toEqual([{ apiGroup: '', kind: 'ServiceAccount', name: pod.serviceAccount!.name, namespace: 'shop' }]);
});

test.each<[object, string]>([
  [{ automountServiceAccountToken: true }, 'valid for a year; remove it, and list an ApiAccessVolume'],
  [{ hostNetwork: true }, 'spec.hostNetwork is true'],
  [{ securityContext: { user: 0 } }, 'spec.securityContext.runAsUser is 0'],
  [{ securityContext: { sysctls: [{ name: 'kernel.msgmax', value: '1' }] } }, 'sysctls[0].name is "kernel.msgmax"'],
  [{ containers: [{ ...APP, securityContext: { privileged: true } }] }, 'containers[0].securityContext.privileged is true'],
  [{ containers: [{ ...APP, securityContext: { ensureNonRoot: false } }] }, 'runAsNonRoot is false'],
  [{ containers: [{ ...APP, securityContext: { capabilities: { add: [kplus.Capability.NET_ADMIN] } } }] }, 'add[0] is "NET_ADMIN"'],
  [{ containers: [{ ...APP, ports: [{ number: 80, hostPort: 80 }] }] }, 'hostPort is 80'],
  [{ volumes: [kplus.Volume.fromHostPath(Testing.chart(), 'host', 'host', { path: '/' })] }, 'volumes[0].hostPath'],
])('what is not secure is rejected (%#)', (props, cause) => {
  createSecureWorkload('Pod', { containers: [APP], ...props });
  expect(() => Testing.synth(chart)).toThrow(cause);
});

test.each<[string, unknown]>([
  ['/spec/fsGroup', 1000],
  ['/spec/securityContext/fsgroup', 1000],
  ['/spec/automountServiceAccountToken', 'false'],
  ['/spec/containers/0/runAsUser', 1000],
  ['/spec/containers/0/automountServiceAccountToken', false],
  ['/spec/containers/0/securityContext/capabilities', { dorp: ['ALL'] }],
  ['/spec/containers/0/volumeMounts', [{ name: 'data', mountPath: '/data', readonly: true }]],
  ['/spec/volumes', [{ name: 'data', emptyDir: {}, projectd: {}, serviceAccountToken: {} }]],
])('an unknown field that a patch puts at %s does not reach the manifest', (path, value) => {
  ApiObject.of(createSecureWorkload('Pod', { containers: [APP] })).addJsonPatch(JsonPatch.add(path, value));
  expect(getFindings(Testing.synth(chart))).toEqual([]);
});

test.each<[object, string]>([
  [{ secret: { name: 'tls' }, configMap: { name: 'roots' } }, 'unknown-field'],
  [{ serviceAccountToken: { path: 'token', audience: ['store'] } }, 'unknown-field'],
  [{ serviceAccountToken: { path: 'token', expirationSeconds: 3607 } }, 'token-extended-lifetime'],
])('a volume that a patch adds beside an identity is checked (%#)', (source, rule) => {
  const pod = createSecureWorkload('Pod', { containers: [APP], identities: [new WorkloadIdentityVolume(chart, 'store', { audience: 'store' })] });
  ApiObject.of(pod).addJsonPatch(JsonPatch.add('/spec/volumes', [{ name: 'extra', projected: { sources: [source] } }]));
  expect(() => Testing.synth(chart)).toThrow(`[${rule}]`);
});

test('every identity with a gated source is named at once', () => {
  const sources = [ProjectionSource.fromClusterTrustBundle({ name: 'roots', path: 'ca' })];
  createSecureWorkload('Pod', { containers: [APP], identities: ['a', 'b'].map((id) => new WorkloadIdentityVolume(chart, id, { audience: id, sources })) });
  expect(() => Testing.synth(chart)).toThrow(/source of volume "a".*\n.*source of volume "b"/);
});

test('any combination of props is either rejected with a path and a fix, or gives a manifest with no error', async () => {
  /** Mostly a good value, so that a fair share of the combinations synthesises. */
  const pick = (good: unknown[], bad: unknown[] = good) => {
    return fc.oneof({ weight: 12, arbitrary: fc.constantFrom(undefined, ...good) }, fc.constantFrom(...bad));
  };
  const identity = fc.record({
    api: fc.boolean(),
    audience: pick(['store', 'sts.amazonaws.com'], ['']).map((audience) => audience ?? 'vault'),
    expiration: pick([600, 86_400], [599, 3607]).map((seconds) => seconds && Duration.seconds(seconds as number)),
    mountPath: pick(['/id', '/id/token', '/run/id', '/var/run/id/', '/data/id'], ['id', '/run/secrets', '/var/run/secrets/kubernetes.io/serviceaccount/']),
    tokenPath: pick(['a', 'a/b', './jwt'], ['../a', '/a']),
    tokenEnv: pick(['TOKEN_FILE'], ['AWS_WEB_IDENTITY_TOKEN_FILE']),
    mode: pick([0o400, 0o440, 0o444], [440, 0o1000]),
    sources: pick([[ProjectionSource.fromSecretName('s')], [ProjectionSource.fromConfigMapName('c', { items: [{ key: 'a', mode: 0o400 }] })]],
      [[ProjectionSource.fromClusterTrustBundle({ name: 'roots', path: 'ca' })]]),
    containers: pick([['app'], ['app', 'init']], [['absent']]),
  });
  const workload = fc.record({
    kind: fc.constantFrom(...KINDS),
    isSecure: fc.boolean(),
    platform: pick([Platform.KUBERNETES], [Platform.OPENSHIFT, Platform.WINDOWS]),
    user: pick([1000], [0]),
    initUser: pick([2000]),
    fsGroup: pick([0, 2000]),
    storage: pick(['claim', 'key', 'scratch']),
    grace: pick([30, 4000]),
  });
  let made = 0;
  await fc.assert(fc.property(workload, fc.array(identity, { minLength: 1, maxLength: 2 }), (shape: any, identities: any[]) => {
    chart = Testing.chart();
    let manifests;
    try {
      ClusterProfile.set(chart, { platform: shape.platform });
      const props = {
        containers: [{ ...APP, portNumber: 80 }],
        initContainers: [{ name: 'init', image: APP.image, securityContext: { user: shape.initUser } }],
        securityContext: { user: shape.user, fsGroup: shape.fsGroup },
        terminationGracePeriod: shape.grace && Duration.seconds(shape.grace),
        schedule: Cron.daily(),
      };
      // The library does not check a stock workload's UID and GID on the platforms that reject them.
      const target = shape.isSecure || shape.platform ? createSecureWorkload(shape.kind, props) : new (kplus as any)[shape.kind](chart, 'web', props);
      const storage = {
        claim: () => kplus.Volume.fromPersistentVolumeClaim(chart, 'v', kplus.PersistentVolumeClaim.fromClaimName(chart, 'claim', 'data')),
        key: () => kplus.Volume.fromSecret(chart, 'v', kplus.Secret.fromSecretName(chart, 'ssh', 'ssh'), { defaultMode: 0o400 }),
        scratch: () => kplus.Volume.fromEmptyDir(chart, 'v', 'scratch'),
      }[shape.storage as 'key'];
      if (storage) target.containers[0].mount('/data', storage(), { readOnly: shape.grace === 30 });
      identities.forEach((options, index) => new (options.api ? ApiAccessVolume : WorkloadIdentityVolume)(chart, `id-${index}`, options).attachTo(target, options));
      manifests = Testing.synth(chart);
    } catch (error) {
      expect((error as Error).message).toMatch(/^test\/[\w-]+: .+; .+/);
      return;
    }
    made++;
    const errors = getFindings(manifests, { platform: shape.platform }).filter(({ severity }) => severity === 'error');
    // A stock workload cannot read its 0400 Secret before the edit either.
    expect(errors.filter(({ rule, fieldPath }) => shape.isSecure || rule !== 'file-unreadable' || !fieldPath.includes('secret'))).toEqual([]);
  }), { seed: 3607, numRuns: 600 });
  expect(made).toBeGreaterThan(150);
});

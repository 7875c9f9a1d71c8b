import { ApiObject, Chart, Cron, JsonPatch, Size, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as kplus34 from 'cdk8s-plus-34';
import { createShopChart } from './relying-parties/support';
import * as library from '../../src';
import { APP, createDeployment, createRawDeployment, getFindings, getPodSpecs } from '../support';

const { ApiAccessVolume, GkeIdentity, SecureStatefulSet, WorkloadIdentityVolume, WorkloadSecurity } = library;

const createIdentity = (chart: Chart) => new WorkloadIdentityVolume(chart, 'store', { audience: 'store' });
const sortByKind = (objects: any[]) => objects.toSorted((a, b) => a.kind.localeCompare(b.kind));

describe.each(['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob'])('%s', (kind) => {
  test.each([undefined, { name: 'web' }])('the mixins give what the Secure class gives, with metadata %j', (metadata) => {
    const props = { metadata, containers: [{ ...APP, portNumber: 80 }], schedule: Cron.daily() };
    const [mixed, secure] = [createShopChart(), createShopChart()];
    new (kplus as any)[kind](mixed, 'web', props).with(new WorkloadSecurity(), createIdentity(mixed));
    new (library as any)[`Secure${kind}`](secure, 'web', { ...props, identities: [createIdentity(secure)] });
    const manifests = Testing.synth(mixed);
    expect(sortByKind(manifests)).toEqual(sortByKind(Testing.synth(secure)));
    expect(manifests.at(-1).kind).toBe(kind);
  });
});

test('a StatefulSet of a current cdk8s-plus keeps its claim templates, autoscaler and grants', () => {
  const chart = createShopChart();
  const claim = kplus34.PersistentVolumeClaim.fromClaimName(chart, 'claim', 'data');
  const statefulSet = new kplus34.StatefulSet(chart, 'db', {
    metadata: { name: 'db' },
    containers: [{ ...APP, portNumber: 80, volumeMounts: [{ path: '/data', volume: kplus34.Volume.fromPersistentVolumeClaim(chart, 'data', claim, { name: 'data' }) }] }],
    volumeClaimTemplates: [{ name: 'data', storage: Size.gibibytes(1) }],
  });
  statefulSet.with(new WorkloadSecurity(), createIdentity(chart), new ApiAccessVolume(chart, 'api'));
  new kplus34.HorizontalPodAutoscaler(chart, 'scale', { target: statefulSet, maxReplicas: 3 });
  new kplus34.ConfigMap(chart, 'settings').permissions.grantRead(statefulSet);

  const manifests = Testing.synth(chart);
  expect(manifests.find(({ kind }) => kind === 'StatefulSet').spec.volumeClaimTemplates).toHaveLength(1);
  expect(manifests.find(({ kind }) => kind === 'RoleBinding').subjects).toMatchObject([{ name: 'db', namespace: 'shop' }]);
  expect(getPodSpecs(chart)).toMatchObject([{
    serviceAccountName: 'db',
    securityContext: { runAsUser: 65532, fsGroup: 65532, fsGroupChangePolicy: 'OnRootMismatch' },
    volumes: [{ name: 'store' }, { name: 'api' }],
  }]);
  expect(getFindings(manifests)).toEqual([]);
});

test.each<[string, (chart: Chart, props: any) => unknown]>([
  ['a prop', (chart, props) => new SecureStatefulSet(chart, 'db', { ...props, securityContext: { fsGroupChangePolicy: kplus.FsGroupChangePolicy.ALWAYS } })],
  ['a patch', (chart, props) => ApiObject.of(new SecureStatefulSet(chart, 'db', props))
    .addJsonPatch(JsonPatch.add('/spec/template/spec/securityContext/fsGroupChangePolicy', 'Always'))],
])('an fsGroupChangePolicy from %s is kept', (_, build) => {
  const chart = createShopChart();
  const volume = kplus.Volume.fromPersistentVolumeClaim(chart, 'data', kplus.PersistentVolumeClaim.fromClaimName(chart, 'claim', 'data'));
  build(chart, { containers: [{ ...APP, portNumber: 80 }], volumes: [volume] });
  expect(getPodSpecs(chart)[0].securityContext.fsGroupChangePolicy).toBe('Always');
});

test('a raw object gets a ServiceAccount unless it names one, and trust documents name it', () => {
  const chart = createShopChart();
  const identity = createIdentity(chart);
  createRawDeployment(chart);
  new ApiObject(chart, 'rollout', { ...createDeployment({ serviceAccountName: 'existing' }), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' });
  new kplus.ConfigMap(chart, 'settings');
  chart.with(new WorkloadSecurity(), identity);

  expect(identity.subjects()).toEqual(['system:serviceaccount:shop:existing', 'system:serviceaccount:shop:web']);
  expect(Testing.synth(chart).map(({ kind }) => kind)).toEqual(['ServiceAccount', 'Deployment', 'Rollout', 'ConfigMap']);
  expect(getPodSpecs(chart)).toMatchObject(['web', 'existing'].map((serviceAccountName) => {
    return { serviceAccountName, automountServiceAccountToken: false, volumes: [{ name: 'store' }] };
  }));
});

test('forContainers() and GkeIdentity are mixins too', () => {
  const chart = createShopChart();
  const serviceAccountEmail = 'web@my-project.iam.gserviceaccount.com';
  new kplus34.Deployment(chart, 'web', { containers: [APP, { ...APP, name: 'logs' }] })
    .with(createIdentity(chart).forContainers('logs'), new GkeIdentity(chart, 'gke', { projectId: 'my-project', serviceAccountEmail }), new WorkloadSecurity());
  expect(getPodSpecs(chart)[0].containers.map(({ volumeMounts }: any) => volumeMounts?.length)).toEqual([undefined, 1]);
  expect(Testing.synth(chart)[0].metadata.annotations).toEqual({ 'iam.gke.io/gcp-service-account': serviceAccountEmail });
});

test.each([[{}, ['ServiceAccount', 'Deployment']], [{ serviceAccountName: 'web' }, ['Deployment']]])('a raw workload gets the pod spec %j from a patch', (podSpec, kinds) => {
  const chart = createShopChart();
  const { spec, ...props } = createDeployment(podSpec);
  const workload = new ApiObject(chart, 'web', props);
  workload.addJsonPatch(JsonPatch.add('/spec', spec));
  const identity = createIdentity(chart);
  workload.with(new WorkloadSecurity(), identity);
  expect(identity.subjects()).toEqual(['system:serviceaccount:shop:web']);
  expect(Testing.synth(chart).map(({ kind }) => kind)).toEqual(kinds);
});

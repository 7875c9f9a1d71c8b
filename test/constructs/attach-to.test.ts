import { ApiObject, Chart, Cron, Include, JsonPatch, Testing, Yaml } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as kplus34 from 'cdk8s-plus-34';
import { ClusterProfile, Platform, ProjectedVolume, ProjectionSource, WorkloadIdentityVolume } from '../../src';
import { APP, createDeployment, getPodSpecs, createRawDeployment } from '../support';

let chart: Chart;
let identity: WorkloadIdentityVolume;
beforeEach(() => {
  chart = Testing.chart();
  identity = new WorkloadIdentityVolume(chart, 'id', { audience: 'store', mountPath: '/id' });
});

const MOUNT = { name: 'id', mountPath: '/id', readOnly: true };
const VOLUME = { name: 'id', projected: { defaultMode: 0o440, sources: [{ serviceAccountToken: { audience: 'store', expirationSeconds: 3600, path: 'token' } }] } };
const WORLD_READABLE_VOLUME = { ...VOLUME, projected: { ...VOLUME.projected, defaultMode: 0o444 } };

function synthAttachedPodSpec(spec: object, containers?: string[]) {
  identity.attachTo(createRawDeployment(chart, spec), { containers });
  return getPodSpecs(chart)[0];
}

describe.each([['cdk8s-plus-28', kplus], ['cdk8s-plus-34', kplus34]])('%s', (_, library: any) => {
  test.each(['Pod', 'Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob'])('%s', (kind) => {
    identity.attachTo(new library[kind](chart, 'web', { containers: [{ ...APP, portNumber: 80 }], schedule: Cron.daily() }));
    expect(getPodSpecs(chart)).toMatchObject([{ containers: [{ volumeMounts: [MOUNT] }], volumes: [VOLUME], securityContext: { fsGroup: 65532 } }]);
  });
});

test('a typed ReplicaSet gains only the volume and the mount', () => {
  const { metadata, spec } = createDeployment({});
  identity.attachTo(new kplus.k8s.KubeReplicaSet(chart, 'web', { metadata, spec }));
  expect(getPodSpecs(chart)).toEqual([{ containers: [{ ...APP, volumeMounts: [MOUNT] }], volumes: [WORLD_READABLE_VOLUME] }]);
  expect(Testing.synth(chart)).toMatchSnapshot();
});

test('an object from Include, or an Include with one workload', () => {
  const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web' } };
  identity.attachTo(new Include(chart, 'one', { url: Yaml.tmp([service, createDeployment({})]) }));
  const two = new Include(chart, 'two', { url: Yaml.tmp([createDeployment({}, { name: 'a' }), createDeployment({}, { name: 'b' })]) });
  expect(() => identity.attachTo(two)).toThrow('test/two: the target contains 2 workloads (Deployment/a, Deployment/b); pick one');
  identity.attachTo(two.apiObjects[1]);
  expect(getPodSpecs(chart).map(({ volumes }) => volumes)).toEqual([[WORLD_READABLE_VOLUME], undefined, [WORLD_READABLE_VOLUME]]);
});

test('one identity serves workloads across charts, with no YAML anchor, the same at each synthesis', () => {
  const shared = new WorkloadIdentityVolume(chart, 'shared', { audience: 'store', sources: [ProjectionSource.fromConfigMapName('c', { items: [{ key: 'k' }] })] });
  const app = chart.node.root as any;
  for (const name of ['a', 'b']) shared.attachTo(createRawDeployment(new Chart(app, name)));
  const yaml = app.synthYaml();
  expect(yaml.match(/audience: store/g)).toHaveLength(2);
  expect(yaml).not.toMatch(/[&*]a\d/);
  expect(app.synthYaml()).toBe(yaml);
});

test('it does not matter whether containers and volumes are added before or after', () => {
  const [early, late] = ['early', 'late'].map((id) => new kplus.Pod(chart, id));
  identity.attachTo(early);
  for (const pod of [early, late]) pod.addContainer(APP).mount('/data', kplus.Volume.fromEmptyDir(pod, 'data', 'data'));
  identity.attachTo(late);
  const [first, second] = getPodSpecs(chart);
  expect(first).toEqual(second);
  expect(first.volumes).toEqual([{ name: 'data', emptyDir: {} }, VOLUME]);
});

test('two copies of the package share one hook', () => {
  const workload = createRawDeployment(chart);
  identity.attachTo(workload);
  const hook = workload.toJson;
  jest.isolateModules(() => new (jest.requireActual('../../src').ApiAccessVolume)(chart, 'api').attachTo(workload));
  expect(workload.toJson).toBe(hook);
  expect(getPodSpecs(chart)[0].volumes.map(({ name }: any) => name)).toEqual(['id', 'api']);
});

describe('containers', () => {
  const spec = { initContainers: [{ ...APP, name: 'init' }, { ...APP, name: 'sidecar', restartPolicy: 'Always' }], containers: [APP, { ...APP, name: 'logs' }] };
  const listMountingContainers = ({ initContainers, containers }: any) => [...initContainers, ...containers]
    .filter(({ volumeMounts }) => volumeMounts).map(({ name }) => name);

  test('the sole app container gets it, and init containers do not', () => expect(listMountingContainers(synthAttachedPodSpec({ ...spec, containers: [APP] }))).toEqual(['app']));
  test('only those named get it', () => expect(listMountingContainers(synthAttachedPodSpec(spec, ['init', 'sidecar', 'app', 'app']))).toEqual(['init', 'sidecar', 'app']));
  test('several must be named', () => expect(() => synthAttachedPodSpec(spec)).toThrow(/^test\/web: .*ambiguous.*"init", "sidecar", "app", "logs"/));
  test('an unknown one is rejected', () => expect(() => synthAttachedPodSpec(spec, ['ap'])).toThrow('test/web: the pod has no container named "ap"'));
  test('an empty list is rejected', () => expect(() => synthAttachedPodSpec(spec, [])).toThrow('is empty'));
});

describe('fsGroup', () => {
  const CLAIM = { name: 'data', persistentVolumeClaim: { claimName: 'data' } };

  test.each([
    [{ fsGroup: 7, runAsGroup: 8 }, 7], [{ fsGroup: 0 }, 0],
    [{ runAsUser: 9, runAsGroup: 8 }, 8], [{ runAsUser: 9, runAsGroup: 0 }, 65532], [{ runAsUser: 0 }, undefined],
  ])('%j gives %s, and no other id changes', (securityContext, fsGroup) => {
    expect(synthAttachedPodSpec({ securityContext }).securityContext).toEqual({ ...securityContext, fsGroup });
  });

  test.each([
    CLAIM,
    { name: 'v', ephemeral: {} },
    { name: 'v', csi: { driver: 'd' } },
    { name: 'v', secret: { secretName: 'ssh', defaultMode: 0o400 } },
    { name: 'v', projected: { sources: [{ secret: { name: 'ssh', items: [{ key: 'k', path: 'k', mode: 0o600 }] } }] } },
  ])('none is added beside %j, and the files are 0444', (volume) => {
    const spec = synthAttachedPodSpec({ volumes: [volume], securityContext: { runAsNonRoot: true } });
    expect([spec.securityContext.fsGroup, spec.volumes[1].projected.defaultMode]).toEqual([undefined, 0o444]);
  });

  test('none is added to a StatefulSet with claim templates', () => {
    const object = createDeployment({ securityContext: { runAsNonRoot: true } });
    identity.attachTo(new ApiObject(chart, 'set', { ...object, kind: 'StatefulSet', spec: { ...object.spec, volumeClaimTemplates: [{}] } }));
    expect(getPodSpecs(chart)[0].securityContext.fsGroup).toBeUndefined();
  });

  test('an existing one is used beside a claim', () => {
    expect(synthAttachedPodSpec({ volumes: [CLAIM], securityContext: { fsGroup: 7 } }).volumes[1].projected.defaultMode).toBe(0o440);
  });

  test.each([[{ runAsNonRoot: true }, 65532], [{}, undefined]])('for %j, an owner-only item of its own gives %s', (securityContext, fsGroup) => {
    const sources = [ProjectionSource.fromSecretName('ssh', { items: [{ key: 'id', mode: 0o400 }] })];
    new ProjectedVolume(chart, 'ssh', { sources }).attachTo(createRawDeployment(chart, { securityContext }));
    expect(getPodSpecs(chart)[0].securityContext.fsGroup).toBe(fsGroup);
  });

  test('an explicit 0440 that cannot be read is rejected', () => {
    new WorkloadIdentityVolume(chart, 'strict', { audience: 'store', mode: 0o440 }).attachTo(createRawDeployment(chart, { volumes: [CLAIM], securityContext: { runAsNonRoot: true } }));
    expect(() => Testing.synth(chart)).toThrow(/^test\/web: .*cannot read.*0440.*an fsGroup would change access to the persistentVolumeClaim volume "data".*make the mode 0444/);
  });

  test.each([Platform.OPENSHIFT, Platform.WINDOWS])('none is added on %s', (platform) => {
    ClusterProfile.set(chart.node.root, { platform });
    expect(synthAttachedPodSpec({})).toEqual({ containers: [{ ...APP, volumeMounts: [MOUNT] }], volumes: [VOLUME] });
  });

  test('none is added to a pod that selects Windows nodes', () => {
    expect(synthAttachedPodSpec({ nodeSelector: { 'kubernetes.io/os': 'windows' } }).securityContext).toBeUndefined();
  });
});

describe('bad targets and patches', () => {
  test('a target with no pod spec', () => {
    identity.attachTo(new kplus.ConfigMap(chart, 'settings'));
    expect(() => Testing.synth(chart)).toThrow(/^test\/settings: this ConfigMap has no pod spec; choose a Pod/);
    expect(() => identity.attachTo(identity)).toThrow('test/id: the target has no pod spec');
  });

  test.each([
    JsonPatch.add('/spec/containers/0/volumeMounts/0/subPath', 'token'),
    JsonPatch.add('/spec/containers/0/volumeMounts', [{ name: 'id', mountPath: '/token', subPath: 'token' }]),
    JsonPatch.add('/spec/containers/0/volumeMounts', [{ name: 'id', mountPath: '/id', subPathExpr: '$(FILE)' }]),
  ])('a subPath from a later patch (%#)', (patch) => {
    const pod = new kplus.Pod(chart, 'pod', { containers: [APP] });
    identity.attachTo(pod);
    ApiObject.of(pod).addJsonPatch(patch);
    expect(() => Testing.synth(chart)).toThrow(/^test\/pod: .*subPath.*never see.*mount the whole volume at a directory of its own/);
  });

  test('a mount of the workload at the same path', () => {
    const spec = { containers: [{ ...APP, volumeMounts: [{ name: 'v', mountPath: '/id' }] }], volumes: [{ name: 'v', emptyDir: {} }] };
    expect(() => synthAttachedPodSpec(spec)).toThrow('[mount-conflict]');
  });

  test('a field of the wrong type', () => expect(() => synthAttachedPodSpec({ volumes: { name: 'v' } })).toThrow('spec.template.spec.volumes is not a list'));

  test("the workload's own errors are left to the checker", () => {
    expect(synthAttachedPodSpec({ volumes: [{ name: 'v', configMap: { name: 'c', defaultMode: 644 } }] }).volumes).toHaveLength(2);
  });
});

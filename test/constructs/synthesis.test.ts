import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch, Lazy, Testing, Yaml, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { createApp, createShopChart, createWorkload, readFiles, synthTrustFiles } from './relying-parties/support';
import {
  ApiAccessVolume, AwsIdentity, Blueprint, FastWriter, IdentityPolicy, ProjectedVolume, RotatingSharedSecret, RotatingSigningKey,
  SecureDeployment, SecureJob, TokenReviewAccess, TrustFiles, TrustFormat, WorkloadIdentityVolume, WorkloadSecurity,
} from '../../src';
import { APP, createDeployment, createRawDeployment, getPodSpecs } from '../support';
import { createTempDirectory } from '../temp-directory';

const OUTPUT_TYPES = ['FILE_PER_APP', 'FILE_PER_CHART', 'FILE_PER_RESOURCE', 'FOLDER_PER_CHART_FILE_PER_RESOURCE'] as const;
const getName = ({ kind, metadata }: any) => `${kind}/${metadata.name}`;
const sortByName = (objects: any[]) => objects.toSorted((a, b) => getName(a).localeCompare(getName(b)));

describe.each(OUTPUT_TYPES)('with %s', (type) => {
  function buildApp() {
    const app = createApp({ yamlOutputType: YamlOutputType[type], recordConstructMetadata: true });
    const chart = createShopChart(app);
    const secrets = ['first', 'second'].map((name) => {
      return new ProjectedVolume(chart, `${name}-files`, { sources: [new RotatingSharedSecret(chart, name, { name })] });
    });
    const workload = createWorkload(chart, 'web', new AwsIdentity(chart, 'aws', { roleArn: 'arn:aws:iam::111122223333:role/web' }), ...secrets);
    new RotatingSigningKey(chart, 'key', { trustNamespaces: ['east', 'west'] });
    new IdentityPolicy(app);
    new TrustFiles(app);
    return { app, chart, workload };
  }

  test.each([['app.synth()', (app: App) => app.synth()], ['FastWriter', FastWriter.synth]])('%s writes every object, rendered once', (_, synth) => {
    const { app, workload } = buildApp();
    const toPodSpec = jest.spyOn(workload as any, '_toPodSpec');
    synth(app);
    const written = readFiles(app.outdir).filter((file) => file.endsWith('.yaml')).flatMap((file) => Yaml.load(join(app.outdir, file)));
    expect(sortByName(written)).toEqual(sortByName(Testing.synth(buildApp().chart)));
    expect(written.filter(({ kind }) => kind === 'Job')).toHaveLength(3);
    expect(Object.keys(synthTrustFiles(app))).toEqual(['shop/aws.aws-trust-policy.json']);
    expect(toPodSpec).toHaveBeenCalledTimes(1);
  });
});

describe('no result outlives its synthesis', () => {
  function buildCharts(hasPolicy: boolean) {
    const app = Testing.app();
    const [first, second] = ['first', 'second'].map((id) => new Chart(app, id));
    new kplus.ConfigMap(first, 'settings');
    const deployment = new kplus.Deployment(second, 'web', { containers: [APP], spread: true });
    if (hasPolicy) new IdentityPolicy(app);
    return { first, second, deployment: ApiObject.of(deployment) };
  }

  test("a policy leaves another chart's spread workload as cdk8s renders it", () => {
    const { first, second } = buildCharts(true);
    Testing.synth(first);
    expect(Testing.synth(second)).toEqual(Testing.synth(buildCharts(false).second));
  });

  test('toJson() sees a new patch at once', () => {
    const { first, deployment } = buildCharts(true);
    Testing.synth(first);
    deployment.addJsonPatch(JsonPatch.add('/spec/replicas', 7));
    expect(deployment.toJson().spec.replicas).toBe(7);
  });
});

test('toJson() of one object has its identity, also through the prototype as the jsii kernel calls it', () => {
  const chart = Testing.chart();
  const workload = ApiObject.of(new kplus.Deployment(chart, 'web', { containers: [APP] }));
  new WorkloadIdentityVolume(chart, 'store', { audience: 'store' }).attachTo(workload);
  expect(workload.constructor.prototype.toJson.call(workload).spec.template.spec.volumes).toMatchObject([{ name: 'store' }]);
});

test('a patch that a validation adds counts, and a failed validation is reported before anything is rendered', () => {
  const chart = Testing.chart();
  const workload = createWorkload(chart, 'web');
  workload.node.addValidation({ validate: () => (ApiObject.of(workload).addJsonPatch(JsonPatch.add('/spec/replicas', 7)), []) });
  expect(Testing.synth(chart)[1].spec.replicas).toBe(7);
  new SecureJob(chart, 'empty').node.addValidation({ validate: () => ['add a container'] });
  expect(() => Testing.synth(chart)).toThrow('[test/empty] add a container');
});

test("one chart is synthesized without another chart's workloads", () => {
  const app = createApp();
  const chart = createShopChart(app);
  createWorkload(chart, 'web');
  new SecureDeployment(new Chart(app, 'broken'), 'empty');
  expect(getPodSpecs(chart)).toHaveLength(1);
  expect(() => app.synth()).toThrow('at least 1 container');
});

test('control and bidirectional characters in an error are escaped', () => {
  const chart = Testing.chart();
  const manifest = createDeployment({
    containers: [{ ...APP, name: 'to\u202eken\u009b', volumeMounts: [{ name: 'id', mountPath: '/id', subPath: 'token' }] }],
    volumes: [{ name: 'id', projected: { sources: [{ serviceAccountToken: { audience: 'store', path: 'token' } }] } }],
  });
  new ApiObject(chart, 'evil\u001b[2J\u200f', manifest);
  new IdentityPolicy(chart);
  expect(() => Testing.synth(chart)).toThrow(/^test\/evil\\u001b\[2J\\u200f: error: [ -~]*to\\u202eken\\u009b[ -~]*$/);
});

test.each([
  [{ 'helm.sh/hook': 'post-upgrade, pre-install' }, /^test\/migrate: this pre-install hook would mount the credential "db".*deadlock; make it a post-install hook/],
  [{ 'argocd.argoproj.io/hook': 'PreSync' }, /make it a PostSync hook/],
])('a hook that would wait for a rotator that is created after it is an error: %j', (annotations, expected) => {
  const build = (hookAnnotations: Record<string, string>) => {
    const chart = Testing.chart();
    const identities = [new ProjectedVolume(chart, 'files', { sources: [new RotatingSharedSecret(chart, 'db', { name: 'db' })] })];
    new SecureJob(chart, 'migrate', { metadata: { annotations: hookAnnotations }, containers: [APP], identities });
    return Testing.synth(chart);
  };
  expect(() => build(annotations)).toThrow(expected);
  expect(() => build({ 'helm.sh/hook': 'post-install' })).not.toThrow();
});

test("an identity is checked against the chart's Secret behind envFrom", () => {
  const chart = Testing.chart();
  new kplus.Secret(chart, 'keys', { metadata: { name: 'keys' }, stringData: { AWS_ACCESS_KEY_ID: 'a', AWS_SECRET_ACCESS_KEY: 'b' } });
  const workload = createRawDeployment(chart, { containers: [{ ...APP, envFrom: [{ secretRef: { name: 'keys' } }] }] });
  new AwsIdentity(chart, 'aws', { roleArn: 'arn:aws:iam::111122223333:role/web' }).attachTo(workload);
  expect(() => Testing.synth(chart)).toThrow('AWS_ACCESS_KEY_ID');
});

describe('a role binding', () => {
  class GroupDeployment extends SecureDeployment {
    public toSubjectConfiguration() {
      return { kind: 'Group', name: 'workers', apiGroup: 'rbac.authorization.k8s.io' };
    }
  }
  const getSubjects = (chart: Chart) => Testing.synth(chart).find(({ kind }) => kind === 'RoleBinding').subjects;

  test("uses a subclass's toSubjectConfiguration", () => {
    const chart = createShopChart();
    new kplus.ConfigMap(chart, 'settings').permissions.grantRead(new GroupDeployment(chart, 'web', { containers: [APP] }));
    expect(getSubjects(chart)).toMatchObject([{ kind: 'Group', name: 'workers' }]);
  });

  test('names the patched namespace, and renders no workload twice under a policy', () => {
    const chart = createShopChart();
    const settings = new kplus.ConfigMap(chart, 'settings');
    const workload = createWorkload(chart, 'web', new ApiAccessVolume(chart, 'api'));
    ApiObject.of(workload).addJsonPatch(JsonPatch.replace('/metadata/namespace', 'moved'));
    settings.permissions.grantRead(workload, workload.serviceAccount!);
    new IdentityPolicy(chart);
    const toPodSpec = jest.spyOn(workload as any, '_toPodSpec');
    expect(getSubjects(chart)).toMatchObject(Array(2).fill({ name: 'web', namespace: 'moved' }));
    expect(toPodSpec).toHaveBeenCalledTimes(1);
  });
});

describe('toJson() inside or outside a synthesis', () => {
  const applyBlueprint = (chart: Chart) => {
    Blueprint.fromFile(join(createTempDirectory({ 'b.yaml': 'identities: [{name: a, audience: a, attachTo: [{}]}]' }), 'b.yaml')).applyTo(chart);
  };

  test.each(['ConfigMap', 'ServiceAccount'] as const)("a workload's lazy value can read a %s", (kind) => {
    const chart = createShopChart();
    const source = ApiObject.of(new kplus[kind](chart, 'source', { metadata: { name: 'source' } }));
    const workload = createWorkload(chart, 'web');
    workload.podMetadata.addAnnotation('checksum', Lazy.any({ produce: () => source.toJson().metadata.name }));
    applyBlueprint(chart);
    const expected = { spec: { template: { metadata: { annotations: { checksum: 'source' } }, spec: { volumes: [{ name: 'a' }] } } } };
    expect([Testing.synth(chart).at(-1), ApiObject.of(workload).toJson()]).toMatchObject([expected, expected]);
  });

  test('a workload with grants renders alone', () => {
    const chart = createShopChart();
    const receiver = createWorkload(chart, 'web', new ApiAccessVolume(chart, 'api'));
    new TokenReviewAccess(chart, 'reviews', { receiver });
    const binding = new kplus.ConfigMap(chart, 'settings').permissions.grantRead(receiver);
    applyBlueprint(chart);
    expect([receiver, receiver.serviceAccount!, binding].map((construct) => ApiObject.of(construct).toJson().kind))
      .toEqual(['Deployment', 'ServiceAccount', 'RoleBinding']);
  });
});

test("mixins that are applied to a chart skip a rotator's CronJob", () => {
  const chart = createShopChart();
  new RotatingSharedSecret(chart, 'db');
  const expected = Testing.synth(chart);
  chart.with(new WorkloadSecurity(), new AwsIdentity(chart, 'aws', { roleArn: 'arn:aws:iam::111122223333:role/web' }));
  expect(Testing.synth(chart)).toEqual(expected);
});

test.each(['before', 'after'])("the user's TrustFiles, created %s a blueprint with trustDocuments is applied, sets the format", (order) => {
  const app = createApp();
  const chart = createShopChart(app);
  createWorkload(chart, 'web', new AwsIdentity(chart, 'aws', { roleArn: 'arn:aws:iam::111122223333:role/web' }));
  const steps = [
    () => new TrustFiles(app, { format: TrustFormat.TERRAFORM }),
    () => Blueprint.fromFile(join(createTempDirectory({ 'b.yaml': 'trustDocuments: true' }), 'b.yaml')).applyTo(chart),
  ];
  for (const step of order === 'before' ? steps : steps.toReversed()) step();
  app.synth();
  expect(existsSync(`${app.outdir}-trust/main.tf.json`)).toBe(true);
});

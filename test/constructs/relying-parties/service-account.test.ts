// An identity that is attached to a ServiceAccount alone, from constructs and from blueprints.
import { readFileSync } from 'node:fs';
import { ApiObject, App, Chart, Duration, JsonPatch, Testing } from 'cdk8s';
import { ServiceAccount } from 'cdk8s-plus-34';
import { createShopChart, createWorkload, synthTrustFiles } from './support';
import { AwsIdentity, AzureIdentity, EksPodIdentity, GcpIdentity, GkeIdentity, IIdentity, ProjectedVolume, ProjectionSource, TrustFiles, VaultIdentity } from '../../../src';
import { getSynthError, synth } from '../../blueprint/support';
import { APP, createDeployment } from '../../support';

const roleArn = 'arn:aws:iam::111122223333:role/metrics';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const serviceAccountEmail = 'metrics@my-project.iam.gserviceaccount.com';
const provider = 'projects/123/locations/global/workloadIdentityPools/clusters/providers/production';
const SERVICE_ACCOUNT = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'prometheus' } };

const createServiceAccount = (chart: Chart) => new ServiceAccount(chart, 'service-account', { metadata: { name: 'prometheus' } });
const readIndexEntry = (app: App): any => Object.values(JSON.parse(readFileSync(`${app.outdir}-trust/index.json`, 'utf8')).roles)[0];

let warn: jest.SpyInstance;
beforeEach(() => void (warn = jest.spyOn(console, 'warn').mockImplementation()));
afterEach(() => warn.mockRestore());

test.each<[string, (chart: Chart) => IIdentity, object | undefined, RegExp, number]>([
  ['AWS', (chart) => new AwsIdentity(chart, 'id', { roleArn }), { 'eks.amazonaws.com/role-arn': roleArn }, /pod identity webhook/, 0],
  ['AWS with options', (chart) => new AwsIdentity(chart, 'id', { roleArn, audience: 'metrics', expiration: Duration.hours(2), region: 'eu-west-1' }), {
    'eks.amazonaws.com/role-arn': roleArn,
    'eks.amazonaws.com/audience': 'metrics',
    'eks.amazonaws.com/token-expiration': '7200',
    'eks.amazonaws.com/sts-regional-endpoints': 'true',
  }, /own settings for region/, 0],
  ['EKS Pod Identity', (chart) => new EksPodIdentity(chart, 'id', { roleArn, clusterName: 'production' }), undefined, /eks-pod-identity-agent/, 0],
  ['Azure', (chart) => new AzureIdentity(chart, 'id', { clientId: GUID, tenantId: 'example.com' }), {
    'azure.workload.identity/client-id': GUID, 'azure.workload.identity/tenant-id': 'example.com',
  }, /the label azure.workload.identity\/use: "true"/, 1],
  ['GKE', (chart) => new GkeIdentity(chart, 'id', { projectId: 'my-project', serviceAccountEmail }), { 'iam.gke.io/gcp-service-account': serviceAccountEmail }, /metadata server/, 0],
  ['Google Cloud', (chart) => new GcpIdentity(chart, 'id', { provider }), undefined, /projected ServiceAccount token.*external_account/, 1],
  ['Vault', (chart) => new VaultIdentity(chart, 'id', { role: 'metrics' }), undefined, /token with the audience "vault"/, 1],
])('%s: the annotations, the documents and what the pod needs', (_, createIdentity, annotations, requirement, warningCount) => {
  const chart = createShopChart();
  const app = App.of(chart);
  const serviceAccount = createServiceAccount(chart);
  createIdentity(chart).attachTo(serviceAccount);
  expect(ApiObject.of(serviceAccount).toJson().metadata.annotations).toEqual(annotations);
  expect(warn).not.toHaveBeenCalled();

  new TrustFiles(app);
  app.synth();
  expect(Testing.synth(chart).map(({ metadata }) => metadata.annotations)).toEqual([annotations]);
  expect(JSON.stringify(synthTrustFiles(app))).toMatch(/shop.*prometheus/);
  expect(readIndexEntry(app)).toMatchObject({ serviceAccounts: [{ namespace: 'shop', name: 'prometheus' }], workloads: [] });
  expect(readIndexEntry(app).podRequirements.join()).toMatch(requirement);
  expect(warn.mock.calls).toEqual(Array(warningCount).fill([expect.stringMatching(requirement)]));
});

test.each([[{}, 1], [{ 'azure.workload.identity/use': 'true' }, 0]])('a Prometheus with the pod labels %j is indexed, with %d warnings', (labels, warningCount) => {
  const chart = createShopChart();
  new AzureIdentity(chart, 'id', { clientId: GUID, tenantId: GUID }).attachTo(createServiceAccount(chart));
  const spec = { serviceAccountName: 'prometheus', podMetadata: { labels } };
  new ApiObject(chart, 'main', { apiVersion: 'monitoring.coreos.com/v1', kind: 'Prometheus', metadata: { name: 'main' }, spec });
  new TrustFiles(chart);
  App.of(chart).synth();
  expect(readIndexEntry(App.of(chart)).workloads).toEqual(['Prometheus/shop/main']);
  expect(warn).toHaveBeenCalledTimes(warningCount);
});

test('a value names the ServiceAccount beside the workloads, and a later rename fails the synthesis', () => {
  const chart = createShopChart();
  const identity = new AwsIdentity(chart, 'id', { roleArn });
  const serviceAccount = createServiceAccount(chart);
  identity.attachTo(serviceAccount);
  createWorkload(chart, 'web', identity);
  expect(Object.values(identity.trustPolicy().Statement[0].Condition.StringEquals)[1]).toEqual(['system:serviceaccount:shop:prometheus', 'system:serviceaccount:shop:web']);
  expect(() => Testing.synth(chart)).not.toThrow();
  ApiObject.of(serviceAccount).addJsonPatch(JsonPatch.replace('/metadata/name', 'other'));
  expect(() => Testing.synth(chart)).toThrow(/is now "shop\/other"/);
});

test('with() never reaches a ServiceAccount', () => {
  const chart = createShopChart();
  createServiceAccount(chart);
  createWorkload(chart, 'web');
  chart.with(new AwsIdentity(chart, 'id', { roleArn }));
  expect(JSON.stringify(Testing.synth(chart))).not.toContain('role-arn');
});

test('what a ServiceAccount cannot carry is an error', () => {
  const chart = createShopChart();
  const serviceAccount = createServiceAccount(chart);
  const identity = new AwsIdentity(chart, 'id', { roleArn });
  expect(() => identity.attachTo(serviceAccount, { containers: ['app'] })).toThrow(/^shop\/service-account: a ServiceAccount has no containers/);
  expect(() => new ProjectedVolume(chart, 'files', { sources: [ProjectionSource.fromSecretName('a')] }).attachTo(serviceAccount)).toThrow(/no relying party/);
  identity.attachTo(serviceAccount);
  new AwsIdentity(chart, 'other', { roleArn: `${roleArn}-2` }).attachTo(serviceAccount);
  expect(() => Testing.synth(chart)).toThrow(/but already has/);
});

describe('in a blueprint', () => {
  const objects = [SERVICE_ACCOUNT, createDeployment({ serviceAccountName: 'web' })];
  const formatBlueprint = (selector: string) => `namespace: shop\nissuer: https://oidc.example.com\nidentities: [{name: a, aws: {roleArn: "${roleArn}"}, attachTo: [${selector}]}]`;

  test('a selector with kind: ServiceAccount annotates it and edits no workload', () => {
    const result = synth(formatBlueprint('{kind: ServiceAccount, name: "prom*"}'), objects);
    expect(result.objects).toEqual([{ ...SERVICE_ACCOUNT, metadata: { name: 'prometheus', annotations: { 'eks.amazonaws.com/role-arn': roleArn } } }, objects[1]]);
    expect(result.createTrustFiles().get('a.aws-trust-policy.json')).toContain('"system:serviceaccount:shop:prometheus"');
  });

  test('no other selector matches it', () => {
    expect(synth(formatBlueprint('{}'), objects).objects[0]).toEqual(SERVICE_ACCOUNT);
    expect(getSynthError(() => synth(formatBlueprint('{name: prometheus}'), objects))).toMatch(/matches no workload/);
    expect(getSynthError(() => synth('secure: [{kind: ServiceAccount}]', objects))).toMatch(/matches no workload/);
  });

  test.each([
    ['{kind: ServiceAccount, name: promethus}', /matches no ServiceAccount; for name, .*prometheus/],
    ['{kind: ServiceAccount, containers: [app]}', /^in\.yaml:\d+:\d+: ServiceAccount\/prometheus: a ServiceAccount has no containers/],
  ])('%s is an error', (selector, expected) => {
    expect(getSynthError(() => synth(formatBlueprint(selector), objects))).toMatch(expected);
  });

  test("GKE's identity is rejected beside a key file that comes from envFrom", () => {
    const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { GOOGLE_APPLICATION_CREDENTIALS: '/key.json' } };
    const deployment = createDeployment({ containers: [{ ...APP, envFrom: [{ configMapRef: { name: 'settings' } }] }] });
    expect(getSynthError(() => synth('identities: [{name: a, gke: {projectId: my-project}, attachTo: [{}]}]', [configMap, deployment]))).toMatch(/GOOGLE_APPLICATION_CREDENTIALS/);
  });
});

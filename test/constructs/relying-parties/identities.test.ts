import { join } from 'node:path';
import { ApiObject, App, Chart, Duration, Include, JsonPatch, Lazy, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import * as kplus34 from 'cdk8s-plus-34';
import { createWorkload, createApp, createShopChart, getVariables } from './support';
import {
  ApiAccessVolume, AwsIdentity, AzureIdentity, ClusterProfile, EksPodIdentity, GcpIdentity, GkeIdentity, IdentityPolicy, Platform,
  SecureCronJob, SecurePod, TokenReviewAccess, VaultIdentity, WorkloadIdentityVolume,
} from '../../../src';
import { findWorkloads } from '../../../src/kubernetes/workload';
import { predictPod } from '../../../src/prediction/predict';
import { APP, createDeployment, getFindings, getPodSpecs, createRawDeployment } from '../../support';
import { createTempDirectory } from '../../temp-directory';

const roleArn = 'arn:aws:iam::111122223333:role/uploader';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const provider = 'projects/123/locations/global/workloadIdentityPools/clusters/providers/production';
const serviceAccountEmail = 'web@my-project.iam.gserviceaccount.com';
const SERVICE_ACCOUNT_FIELD = '/spec/template/spec/serviceAccountName';

const FACTORIES = {
  aws: (chart: Chart, props = {}, id = 'aws') => new AwsIdentity(chart, id, { roleArn, ...props }),
  eks: (chart: Chart, props = {}, id = 'eks') => new EksPodIdentity(chart, id, { roleArn, clusterName: 'production', ...props }),
  azure: (chart: Chart, props = {}, id = 'azure') => new AzureIdentity(chart, id, { clientId: GUID, tenantId: GUID, ...props }),
  gcp: (chart: Chart, props = {}, id = 'gcp') => new GcpIdentity(chart, id, { provider, ...props }),
  vault: (chart: Chart, props = {}, id = 'vault') => new VaultIdentity(chart, id, { role: 'web', ...props }),
};
type Name = keyof typeof FACTORIES;

const createLazy = (produce: () => unknown) => Lazy.any({ produce });
const createSidecar = (name: string) => ({ ...APP, name });
const getFirstVariables = (chart: Chart) => getVariables(getPodSpecs(chart)[0].containers[0]);

describe.each(Object.keys(FACTORIES) as Name[])('%s', (name) => {
  test("the pod's side needs no issuer, namespace or ServiceAccount, and is the same through identities and attachTo", () => {
    const chart = Testing.chart();
    const identity = FACTORIES[name](chart);
    createWorkload(chart, 'secure', identity);
    identity.attachTo(createRawDeployment(chart, { securityContext: { runAsNonRoot: true } }));
    const [secure, raw] = getPodSpecs(chart).map(({ volumes, containers: [{ env, volumeMounts }] }) => ({ volumes, env, volumeMounts }));
    expect(raw).toEqual(secure);
    expect(raw.volumes[0].projected.sources[0].serviceAccountToken.audience).toBe(identity.audience);
    expect(identity.node.children).toEqual([]);
  });

  test('an expiry out of range fails with the path', () => {
    expect(() => FACTORIES[name](createShopChart(), { expiration: Duration.hours(25) })).toThrow(new RegExp(`^shop/${name}: the expiration is 90000 s`));
  });
});

test('every cloud and Vault fit in one container', () => {
  const chart = createShopChart();
  createWorkload(chart, 'web', FACTORIES.aws(chart), FACTORIES.azure(chart), FACTORIES.gcp(chart), FACTORIES.vault(chart));
  expect(getFindings(Testing.synth(chart))).toEqual([]);
});

test.each<[Name, object, string]>([
  ['aws', { roleArn: `${roleArn}-2` }, 'AWS_ROLE_ARN'],
  ['azure', { clientId: GUID.replace('0', '9') }, 'AZURE_CLIENT_ID'],
  ['gcp', {}, 'GOOGLE_APPLICATION_CREDENTIALS'],
])('two %s identities can share a pod but not a container', (name, props, variable) => {
  const build = (second: string) => {
    const chart = createShopChart();
    const identities = [FACTORIES[name](chart).forContainers('app'), FACTORIES[name](chart, props, 'second').forContainers(second)];
    new SecurePod(chart, 'web', { containers: [APP, createSidecar('other')], identities });
    return getPodSpecs(chart)[0].containers.map((container: object) => getVariables(container)[variable]);
  };
  expect(new Set(build('other')).size).toBe(2);
  expect(() => build('app')).toThrow(new RegExp(`^shop/web: .* sets ${variable} in container "app".*different containers`));
});

test('Pod Identity is rejected in a container where web identity would override it', () => {
  const chart = createShopChart();
  createWorkload(chart, 'web', FACTORIES.eks(chart), FACTORIES.aws(chart));
  expect(() => Testing.synth(chart)).toThrow(/AWS_WEB_IDENTITY_TOKEN_FILE, which the SDKs prefer/);
});

test("on Windows, AWS's variable is spelt as its webhook spells it", () => {
  const app = createApp();
  ClusterProfile.set(app, { platform: Platform.WINDOWS });
  const chart = createShopChart(app);
  createWorkload(chart, 'web', FACTORIES.aws(chart));
  expect(getFirstVariables(chart).AWS_WEB_IDENTITY_TOKEN_FILE).toBe('C:\\var\\run\\secrets\\eks.amazonaws.com\\serviceaccount\\token');
  expect(getFindings(Testing.synth(chart))).toEqual([]);
});

describe("with the vendor's webhook acting on the pod", () => {
  const serviceAccount = { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', namespace: 'shop', annotations: { 'eks.amazonaws.com/role-arn': roleArn } } };

  function build(name: Name, props = {}, annotations = {}) {
    const chart = createShopChart();
    const spec = { serviceAccountName: 'web', automountServiceAccountToken: false, containers: [APP, createSidecar('logs')], initContainers: [createSidecar('setup')] };
    const labels = name === 'azure' ? { 'azure.workload.identity/use': 'true' } : {};
    FACTORIES[name](chart, props).attachTo(new ApiObject(chart, 'web', createDeployment(spec, {}, { labels, annotations })), { containers: ['app'] });
    return Testing.synth(chart)[0];
  }

  const layouts = [{}, { volumeName: 'mine' }, { mountPath: '/var/run/mine' }, { volumeName: 'mine', mountPath: '/var/run/mine' }];
  test.each((['aws', 'eks', 'azure'] as const).flatMap((name) => layouts.map((props) => [name, props] as const)))('%s with %j has no conflict, and no other container gets a token', (name, props) => {
    const object = build(name, props);
    const related = name === 'azure' ? [] : [serviceAccount];
    const pod = predictPod(findWorkloads(object)[0], {}, () => related[0]?.metadata);
    expect(pod.webhooks).toHaveLength(1);
    expect(pod.containers.filter(({ mounts, env }) => mounts.length + env.size > 0).map((container) => container.name)).toEqual(['app']);
    expect(getFindings([...related, object])).toEqual([]);
  });

  test.each<[Name, string, string, string]>([
    ['aws', 'eks.amazonaws.com/skip-containers', 'istio-proxy, logs\n', 'istio-proxy, logs,setup,logs'],
    ['azure', 'azure.workload.identity/skip-containers', 'istio-proxy; logs', 'istio-proxy;logs;setup'],
  ])("%s adds to the pod's own skip list", (name, key, before, after) => {
    expect(build(name, {}, { [key]: before }).spec.template.metadata.annotations).toEqual({ [key]: after });
  });
});

describe('trust documents as values', () => {
  test('name the ServiceAccounts of workloads of any origin, and render none', () => {
    const chart = createShopChart();
    const identity = FACTORIES.aws(chart);
    const file = join(createTempDirectory({ 'in.yaml': JSON.stringify(createDeployment({ serviceAccount: 'included' }, { namespace: 'other' })) }), 'in.yaml');
    const secure = createWorkload(chart, 'secure');
    const toKube = jest.spyOn(secure as any, '_toPodSpec');
    const patched = createWorkload(chart, 'unpatched');
    ApiObject.of(patched).addJsonPatch(JsonPatch.add('/spec/template/spec/containers/0/workingDir', '/'), JsonPatch.replace(SERVICE_ACCOUNT_FIELD, 'patched'));
    const moved = createWorkload(chart, 'moved');
    ApiObject.of(moved).addJsonPatch(JsonPatch.replace('/metadata', { name: 'moved', namespace: 'elsewhere' }));
    for (const workload of [
      secure,
      patched,
      moved,
      new SecurePod(chart, 'pod', { metadata: { name: 'pod' }, containers: [APP] }),
      new SecureCronJob(chart, 'cron', { metadata: { name: 'cron' }, containers: [APP], schedule: { expressionString: '0 * * * *' } }),
      new kplus34.Deployment(chart, 'newer', { containers: [APP], serviceAccount: kplus34.ServiceAccount.fromServiceAccountName(chart, 'imported', 'newer') }),
      new kplus.k8s.KubePod(chart, 'typed', { spec: { containers: [APP], serviceAccountName: 'typed' } }),
      new ApiObject(chart, 'custom', { ...createDeployment({ serviceAccountName: 'custom' }), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' }),
      createRawDeployment(chart, { serviceAccountName: createLazy(() => 'lazy') }),
      new Include(chart, 'include', { url: file }),
    ]) identity.attachTo(workload);
    identity.attachTo(createWorkload(chart, 'removed'));
    chart.node.tryRemoveChild('removed');

    const subjects = ['elsewhere:moved', 'other:included', ...['cron', 'custom', 'lazy', 'newer', 'patched', 'pod', 'secure', 'typed'].map((name) => `shop:${name}`)];
    expect(identity.trustPolicy().Statement[0].Condition.StringEquals['oidc.example.com/id/1:sub']).toEqual(subjects.map((subject) => `system:serviceaccount:${subject}`));
    expect(toKube).not.toHaveBeenCalled();
    secure.addContainer({ ...createSidecar('late') });
    identity.attachTo(secure, { containers: ['app'] });
    expect(getPodSpecs(chart)[0].containers).toHaveLength(2);
    expect(toKube).toHaveBeenCalledTimes(1);
  });

  test('each relying party has its own', () => {
    const chart = createShopChart();
    const [eks, azure, gcp, vault] = [FACTORIES.eks(chart), FACTORIES.azure(chart), FACTORIES.gcp(chart), FACTORIES.vault(chart)];
    const own = new WorkloadIdentityVolume(chart, 'own', { audience: 'ledger' });
    const gke = new GkeIdentity(chart, 'gke', { projectId: 'my-project', serviceAccountEmail });
    createWorkload(chart, 'web', eks, azure, gcp, vault, own, gke);
    const subject = 'system:serviceaccount:shop:web';
    expect(eks.associations()).toEqual([{ clusterName: 'production', namespace: 'shop', serviceAccount: 'web', roleArn }]);
    expect(eks.trustPolicy().Statement[0].Principal).toEqual({ Service: 'pods.eks.amazonaws.com' });
    expect(azure.federatedCredentials()).toMatchObject([{ subject }]);
    expect(gcp.members()).toEqual([expect.stringContaining(`/clusters/subject/${subject}`)]);
    expect(gke.members()).toEqual(['serviceAccount:my-project.svc.id.goog[shop/web]']);
    expect([vault.kubernetesRole().audience, vault.jwtRole().bound_subject]).toEqual(['vault', subject]);
    expect(own.oidcChecks()).toEqual({ issuer: 'https://oidc.example.com/id/1', audience: 'ledger', subjects: [subject] });
  });

  test.each<[string, (chart: Chart, identity: AwsIdentity, workload: ApiObject) => unknown, RegExp]>([
    ['attaching', (chart, identity) => createWorkload(chart, 'late', identity), /^shop\/late: the ServiceAccounts of shop\/aws were read before this workload was attached/],
    ['a patch', (_, __, workload) => workload.addJsonPatch(JsonPatch.replace(SERVICE_ACCOUNT_FIELD, 'other')), /^shop\/web: .*"shop\/web".*but it is now "shop\/other"/],
  ])('%s after one was read fails the synthesis', (_, change, expected) => {
    const chart = createShopChart();
    const identity = FACTORIES.aws(chart);
    const workload = ApiObject.of(createWorkload(chart, 'web', identity));
    identity.trustPolicy();
    change(chart, identity, workload);
    expect(() => Testing.synth(chart)).toThrow(expected);
  });

  test('an error names the identity and the workload that causes it', () => {
    const chart = createShopChart();
    const identity = FACTORIES.aws(chart);
    const workload = createRawDeployment(chart);
    identity.attachTo(workload);
    expect(() => identity.trustPolicy()).toThrow(/^shop\/aws: for shop\/web, a trust document would name the "default" ServiceAccount/);
    workload.addJsonPatch(JsonPatch.copy('/metadata/name', SERVICE_ACCOUNT_FIELD));
    expect(() => identity.trustPolicy()).toThrow(/^shop\/web: the JSON patch that would copy .*add or replace/);
  });
});

describe('values that are not known yet', () => {
  const TOKEN = '${Token[TOKEN.42]}';
  const createAppWithResolver = (value: string) => createApp({
    resolvers: [{ resolve: (context) => void (context.value === TOKEN && context.replaceValue(value)) }],
  });

  test("a lazy ARN may wait for the role that is made from the identity's trust policy", () => {
    const chart = createShopChart();
    const roles: { arn: string }[] = [];
    const identity = FACTORIES.aws(chart, { roleArn: createLazy(() => roles[0].arn), oidcProviderArn: TOKEN });
    createWorkload(chart, 'web', identity);
    expect(identity.trustPolicy().Statement[0].Principal).toEqual({ Federated: TOKEN });
    roles.push({ arn: roleArn });
    expect(getFirstVariables(chart).AWS_ROLE_ARN).toBe(roleArn);
  });

  test('no stand-in for a lazy value gets into a document', () => {
    const chart = createShopChart();
    const props = { roleArn: createLazy(() => undefined) };
    const [aws, eks] = [FACTORIES.aws(chart, props), FACTORIES.eks(chart, props)];
    createWorkload(chart, 'web', aws, eks);
    expect(() => aws.trustPolicy()).toThrow(/set oidcProviderArn/);
    expect(() => eks.associations()).toThrow(/lazy value that cannot be produced yet/);
    expect(eks.trustPolicy().Statement).toHaveLength(1);
  });

  test('tokens pass into the pod and the policy', () => {
    const chart = createShopChart(createApp(), `https://${TOKEN}`);
    const home = 'arn:${Token[AWS.Partition.3]}:iam::${Token[AWS.AccountId.4]}';
    const identity = FACTORIES.aws(chart, { roleArn: `${home}:role/uploader`, region: '${Token[AWS.Region.5]}' });
    createWorkload(chart, 'web', identity);
    expect(identity.trustPolicy().Statement[0].Principal).toEqual({ Federated: `${home}:oidc-provider/${TOKEN}` });
    expect(getFirstVariables(chart).AWS_ROLE_ARN).toBe(`${home}:role/uploader`);
  });

  test("what an app's own resolver makes of plain text is checked", () => {
    const chart = createShopChart(createApp({ resolvers: [{ resolve: (context) => void (context.value === '{{audience}}' && context.replaceValue('')) }] }));
    createWorkload(chart, 'web', FACTORIES.vault(chart, { audience: '{{audience}}' }));
    expect(() => getFirstVariables(chart)).toThrow(/^shop\/vault: the audience is empty, so the token would be valid for the API server/);
  });

  test('what a token or lazy value resolves to is checked', () => {
    const synth = (app: App, arn: unknown) => {
      const chart = createShopChart(app);
      createWorkload(chart, 'web', FACTORIES.aws(chart, { roleArn: arn }));
      return getFirstVariables(chart).AWS_ROLE_ARN;
    };
    expect(synth(createAppWithResolver(roleArn), TOKEN)).toBe(roleArn);
    // The first synthesis, before the stack that has the role is deployed.
    expect(synth(createAppWithResolver('Failed fetching value for output Stack/Arn: no stack'), TOKEN)).toMatch(/^Failed/);
    expect(() => synth(createAppWithResolver('uploader'), TOKEN)).toThrow(/^shop\/aws: roleArn is "uploader"/);
    expect(() => synth(createApp(), createLazy(() => 'uploader'))).toThrow(/^shop\/aws: roleArn is "uploader"/);
  });

  test.each([['lazy', createLazy(() => provider)], ['resolved', TOKEN]])('what is made from a %s provider follows it', (_, value) => {
    const [deferred, direct] = [createShopChart(createAppWithResolver(provider)), createShopChart()];
    createWorkload(deferred, 'web', FACTORIES.gcp(deferred, { provider: value }));
    createWorkload(direct, 'web', FACTORIES.gcp(direct));
    expect(Testing.synth(deferred)).toEqual(Testing.synth(direct));
  });

  test('paths that are made from a lazy one are lazy too', () => {
    const chart = createShopChart();
    const identity = new WorkloadIdentityVolume(chart, 'own', { audience: createLazy(() => 'ledger'), mountPath: createLazy(() => '/id'), tokenEnv: 'FILE' });
    identity.attachTo(createRawDeployment(chart, { containers: [{ ...APP, args: [identity.audience, identity.mountPath, identity.tokenFile, identity.pathOf('a')] }] }));
    expect(getPodSpecs(chart)[0].containers[0]).toMatchObject({ args: ['ledger', '/id', '/id/token', '/id/a'], env: [{ name: 'FILE', value: '/id/token' }] });
  });
});

describe('GkeIdentity', () => {
  const createGkeIdentity = (chart: Chart, email = serviceAccountEmail, id = 'gke') => new GkeIdentity(chart, id, { projectId: 'my-project', serviceAccountEmail: email });
  const listAnnotations = (chart: Chart) => Testing.synth(chart).filter(({ kind }) => kind === 'ServiceAccount').map(({ metadata }) => metadata.annotations);
  const createAnnotation = (email: string) => ({ 'iam.gke.io/gcp-service-account': email });

  test('annotates the ServiceAccount that the workload ends up with, wherever and whenever it is defined', () => {
    const app = createApp();
    const [otherChart, chart] = [new Chart(app, 'other', { namespace: 'shop' }), createShopChart(app)];
    new IdentityPolicy(app);
    ApiObject.of(createWorkload(chart, 'web', createGkeIdentity(chart))).addJsonPatch(JsonPatch.replace(SERVICE_ACCOUNT_FIELD, 'late'));
    ApiObject.of(new kplus.ServiceAccount(otherChart, 'late', { metadata: { name: 'late' } })).addJsonPatch(JsonPatch.add('/metadata/annotations', { team: 'shop' }));
    expect([listAnnotations(otherChart), listAnnotations(chart)]).toEqual([[{ team: 'shop', ...createAnnotation(serviceAccountEmail) }], [undefined]]);
  });

  test('charts for different clusters keep their own annotations', () => {
    const app = createApp();
    const charts = ['staging', 'production'].map((stage) => {
      const chart = new Chart(app, stage, { namespace: 'shop' });
      ClusterProfile.set(chart, { issuer: `https://${stage}.example.com` });
      createWorkload(chart, 'web', createGkeIdentity(chart, `${stage}-${serviceAccountEmail}`));
      return chart;
    });
    expect(charts.flatMap(listAnnotations)).toEqual(['staging', 'production'].map((stage) => createAnnotation(`${stage}-${serviceAccountEmail}`)));
  });

  test.each<[string, (chart: Chart) => unknown, RegExp]>([
    ['a ServiceAccount outside the app', (chart) => createGkeIdentity(chart).attachTo(createRawDeployment(chart, { serviceAccountName: 'theirs' })), /^shop\/web: shop\/gke must annotate the ServiceAccount "theirs"/],
    ['two service accounts for one ServiceAccount', (chart) => createWorkload(chart, 'web', createGkeIdentity(chart), createGkeIdentity(chart, `x${serviceAccountEmail}`, 'second')), /but already has/],
    ['a choice of containers', (chart) => createGkeIdentity(chart).attachTo(createWorkload(chart, 'web'), { containers: ['app'] }), /applies to the whole pod/],
    ["the host's network", (chart) => new GkeIdentity(chart, 'gke', { projectId: 'my-project' }).attachTo(createRawDeployment(chart, { hostNetwork: true })), /^shop\/web: .*acts as its node/],
    ['a target with no pod', (chart) => createGkeIdentity(chart).attachTo(new kplus.ConfigMap(chart, 'map')), /^shop\/map: .*no pod spec/],
  ])('rejects %s', (_, build, expected) => {
    const chart = createShopChart();
    expect(() => [build(chart), Testing.synth(chart)]).toThrow(expected);
  });
});

test('TokenReviewAccess rejects a Secure receiver that cannot reach the API server', () => {
  const chart = createShopChart();
  const receiver = createWorkload(chart, 'ledger');
  new TokenReviewAccess(chart, 'reviews', { receiver });
  expect(() => Testing.synth(chart)).toThrow(/^shop\/ledger: .*list an ApiAccessVolume/);
  new ApiAccessVolume(chart, 'api').attachTo(receiver);
  expect(Testing.synth(chart).at(-1).subjects).toEqual([{ kind: 'ServiceAccount', namespace: 'shop', name: 'ledger' }]);
});

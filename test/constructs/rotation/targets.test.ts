// Other namespaces and caBundle targets, through the constructs and through a blueprint.
import { ApiObject, App, Chart, JsonPatch, Lazy, ResolutionContext, Testing } from 'cdk8s';
import { loadAll } from 'js-yaml';
import {
  IProjectable, ProjectedVolume, RotatingCertificate, RotatingCertificateAuthority, RotatingSharedSecret, RotatingSigningKey,
} from '../../../src';
import { JsonObject } from '../../../src/common/values';
import { runCommand } from '../../cli/program';
import { createDeployment, getFindings } from '../../support';
import { createTempDirectory } from '../../temp-directory';

const createWorkload = (namespace: string) => createDeployment({ automountServiceAccountToken: false, serviceAccountName: 'api' }, { name: 'api', namespace });

const createWebhookConfiguration = (caBundle?: string, annotations?: Record<string, string>) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'policy', annotations },
  webhooks: [{ name: 'policy.example.com', clientConfig: { service: { name: 'policy', namespace: 'pki' }, caBundle } }],
});

const listRoles = (objects: JsonObject[]): string[] => objects.filter(({ kind }) => kind === 'Role').map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
const getSettings = (objects: JsonObject[]): JsonObject => JSON.parse(objects.find(({ data }) => data?.['settings.json'])!.data['settings.json']);

function createCharts(): { pki: Chart; west: Chart } {
  const app = Testing.app();
  return { pki: new Chart(app, 'pki', { namespace: 'pki' }), west: new Chart(app, 'west', { namespace: 'west' }) };
}

function mountSource(chart: Chart, source: IProjectable): ApiObject {
  const workload = new ApiObject(chart, 'api', createWorkload(chart.namespace!));
  new ProjectedVolume(chart, 'tls', { sources: [source] }).attachTo(workload);
  return workload;
}

test("a certificate in another chart has its Secret and its Role in that chart's namespace", () => {
  const { pki, west } = createCharts();
  const authority = new RotatingCertificateAuthority(pki, 'ca', { name: 'ca' });
  authority.addRollout(mountSource(west, new RotatingCertificate(west, 'client', { authority })));
  expect(getSettings(Testing.synth(pki))).toMatchObject({
    certificates: [{ name: 'ca-client', namespace: 'west' }],
    rollouts: [{ kind: 'Deployment', name: 'api', namespace: 'west' }],
  });
  expect([listRoles(Testing.synth(pki)), listRoles(Testing.synth(west))]).toEqual([['pki/ca-rotator'], ['west/ca-rotator.pki.west']]);
  expect(getFindings(loadAll(App.of(pki).synthYaml()) as JsonObject[])).toEqual([]);
});

test.each<[string, (chart: Chart) => IProjectable]>([
  ['a CA', (chart) => new RotatingCertificateAuthority(chart, 'c', { name: 'c' })],
  ['public keys', (chart) => new RotatingSigningKey(chart, 'c', { name: 'c' }).publicKeys],
])('projecting %s in another namespace delivers the trust Secret, whether a chart or the app is synthesized', (_, createSource) => {
  const { pki, west } = createCharts();
  mountSource(west, createSource(pki));
  const objects = [...Testing.synth(pki), ...Testing.synth(west)];
  expect([getSettings(objects).trustNamespaces, listRoles(Testing.synth(west))]).toEqual([['west'], ['west/c-rotator.pki.west']]);
  expect(loadAll(App.of(pki).synthYaml())).toEqual(objects);
});

test.each<[string, (chart: Chart) => IProjectable]>([
  ['a signing key', (chart) => new RotatingSigningKey(chart, 'c')],
  ['a shared secret', (chart) => new RotatingSharedSecret(chart, 'c')],
  ["a certificate of the CA's namespace", (chart) => new RotatingCertificateAuthority(chart, 'c').addCertificate('api')],
])('%s cannot be projected in another namespace', (_, createSource) => {
  const { pki, west } = createCharts();
  mountSource(west, createSource(pki));
  expect(() => Testing.synth(west)).toThrow(/^west\/api: .*which is not in its namespace/);
});

test("a caBundle target's manifest loses its pasted bundle", () => {
  const { pki, west } = createCharts();
  const target = new ApiObject(west, 'policy', createWebhookConfiguration('Cg=='));
  new RotatingCertificateAuthority(pki, 'ca').addCaBundleTarget(target);
  for (const manifest of [Testing.synth(west)[0], target.toJson()]) expect(manifest.webhooks).toEqual(createWebhookConfiguration().webhooks);
  expect(getSettings(Testing.synth(pki)).caBundleTargets).toEqual([{ kind: 'ValidatingWebhookConfiguration', name: 'policy' }]);
});

test.each<[any, string]>([
  [createWebhookConfiguration(undefined, { 'cert-manager.io/inject-ca-from': 'pki/policy' }), 'another controller also writes its caBundle'],
  [{ apiVersion: 'apiregistration.k8s.io/v1', kind: 'APIService', spec: { service: {}, insecureSkipTLSVerify: true } }, 'remove insecureSkipTLSVerify'],
  [{ apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', spec: {} }, 'calls no webhook or service'],
])('the caBundle target %j is rejected', (manifest, message) => {
  const { pki } = createCharts();
  new RotatingCertificateAuthority(pki, 'ca').addCaBundleTarget(new ApiObject(pki, 'target', manifest));
  expect(() => Testing.synth(pki)).toThrow(new RegExp(`^pki/target: .*${message}`));
});

describe('a blueprint', () => {
  function synthBlueprint(blueprint: string, resources: object[]) {
    const files = { 'blueprint.yaml': `resources: [resources.yaml]\n${blueprint}`, 'resources.yaml': resources.map((object) => JSON.stringify(object)).join('\n---\n') };
    return runCommand(['synth', 'blueprint.yaml'], { cwd: createTempDirectory(files) });
  }

  test('delivers certificates, the trust bundle and a caBundle', () => {
    const { status, stdout, stderr } = synthBlueprint(`
rotation:
- name: ca
  namespace: pki
  kind: CertificateAuthority
  importFrom: root
  certificates: [{name: tls, namespace: east}, {name: tls, namespace: west}]
  caBundleTargets: [{kind: ValidatingWebhookConfiguration, name: policy}]
identities:
- {name: tls, sources: [{certificate: tls}], attachTo: [{namespace: east}, {namespace: west}]}
- {name: trust, sources: [{credential: ca}], attachTo: [{namespace: north}]}
`, [...['east', 'west', 'north'].map(createWorkload), createWebhookConfiguration('Cg==')]);
    expect({ status, stderr }).toMatchObject({ status: 0 });
    const objects = loadAll(stdout) as JsonObject[];
    expect(getSettings(objects)).toMatchObject({ importFrom: 'root', trustNamespaces: ['north'], certificates: [{ namespace: 'east' }, { namespace: 'west' }] });
    expect(listRoles(objects)).toEqual(['pki/ca-rotator', 'east/ca-rotator.pki.east', 'north/ca-rotator.pki.north', 'west/ca-rotator.pki.west']);
    expect(objects[3].webhooks).toEqual(createWebhookConfiguration().webhooks);
  });

  test('rejects one Secret for two CAs', () => {
    const blueprint = `rotation:\n${['a', 'b'].map((name) => `- {name: ${name}, kind: CertificateAuthority, certificates: [{name: tls}]}\n`).join('')}`;
    expect(synthBlueprint(blueprint, [createWorkload('west')])).toMatchObject({ status: 2, stderr: expect.stringMatching(/blueprint.yaml:4:\d+: .*the credential "a" also has a Secret named "tls"/) });
  });
});

test('lazy values give the same objects as the values that they produce', () => {
  const synthesize = (wrap: (value: string) => string) => {
    const app = Testing.app();
    const [pki, west] = ['pki', 'west'].map((id) => new Chart(app, id, { namespace: wrap(id) }));
    const authority = new RotatingCertificateAuthority(pki, 'ca', { name: 'ca', image: wrap('node:26') });
    mountSource(pki, authority.addCertificate('server', { name: wrap('server'), dnsNames: [wrap('api.pki.svc')] }));
    authority.addCertificate('other', { name: wrap('other') });
    authority.addRollout(mountSource(west, authority));
    return [pki, west].map(Testing.synth);
  };
  expect(synthesize((value) => Lazy.any({ produce: () => value }))).toEqual(synthesize((value) => value));
});

test("a workload can mount a credential whose namespace the app's resolver replaces", () => {
  const resolve = (context: ResolutionContext) => void (context.value === 'placeholder' && context.replaceValue('pki'));
  const chart = new Chart(Testing.app({ resolvers: [{ resolve }] }), 'pki', { namespace: 'placeholder' });
  mountSource(chart, new RotatingSharedSecret(chart, 'db', { name: 'db' }));
  expect(listRoles(Testing.synth(chart))).toEqual(['pki/db-rotator']);
});

test('an invalid lazy value fails the synthesis', () => {
  const { pki } = createCharts();
  new RotatingCertificateAuthority(pki, 'ca').addCertificate('server', { dnsNames: [Lazy.any({ produce: () => 'not a host' })] });
  expect(() => Testing.synth(pki)).toThrow(/^pki\/ca: .*"not a host"/);
});

test('a rollout and a caBundle target follow the JSON patches of their name and namespace', () => {
  const { pki } = createCharts();
  const authority = new RotatingCertificateAuthority(pki, 'ca', { name: 'ca' });
  const [workload, target] = [mountSource(pki, authority), new ApiObject(pki, 'policy', createWebhookConfiguration())];
  authority.addRollout(workload);
  authority.addCaBundleTarget(target);
  for (const object of [workload, target]) object.addJsonPatch(JsonPatch.replace('/metadata/name', 'renamed'));
  workload.addJsonPatch(JsonPatch.replace('/metadata/namespace', 'east'));
  expect(getSettings(Testing.synth(pki))).toMatchObject({ rollouts: [{ name: 'renamed', namespace: 'east' }], caBundleTargets: [{ name: 'renamed' }] });
});

test('a target keeps its caBundle once its CA is removed from the app', () => {
  const { pki } = createCharts();
  new RotatingCertificateAuthority(pki, 'ca').addCaBundleTarget(new ApiObject(pki, 'policy', createWebhookConfiguration('AAAA')));
  pki.node.tryRemoveChild('ca');
  expect(Testing.synth(pki)).toMatchObject([createWebhookConfiguration('AAAA')].map(({ webhooks }) => ({ webhooks })));
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, Duration, JsonPatch, Testing, YamlOutputType } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { mutualTlsChart } from '../../../examples/mutual-tls/main';
import {
  CertificateUsage, ClusterProfile, IProjectable, KeyAlgorithm, Platform, ProjectedVolume, RotatingCertificateAuthority, RotatingSharedSecret,
  RotatingSigningKey, SecurePod,
} from '../../../src';
import { JsonObject } from '../../../src/common/values';
import { CERTIFICATE_USAGES, KEY_ALGORITHMS } from '../../../src/rotation/config';
import { createCredentialObjects } from '../../../src/rotation/objects';
import { APP, getFindings, getPodSpecs, createRawDeployment } from '../../support';
import { createTempDirectory } from '../../temp-directory';

const findObject = (chart: Chart, kind: string): JsonObject => Testing.synth(chart).find((object) => object.kind === kind);

/** The Secrets and files that a pod gets from a source. */
function listMountedFiles(chart: Chart, source: IProjectable): string[] {
  new SecurePod(chart, 'pod', { containers: [APP], identities: [new ProjectedVolume(chart, 'files', { sources: [source] })] });
  const { defaultMode, sources } = getPodSpecs(chart).at(-1)!.volumes[0].projected;
  expect(defaultMode).toBe(0o440);
  return sources.flatMap(({ secret }: JsonObject) => secret.items.map(({ path }: JsonObject) => `${secret.name}/${path}`));
}

test('the mutual-TLS example', () => {
  const objects = Testing.synth(mutualTlsChart(Testing.app()));
  expect(getFindings(objects)).toEqual([]);
  expect(JSON.stringify(objects)).not.toContain('PRIVATE KEY');
  const omitPrograms = (key: string, value: unknown): unknown => /\.js(\.br)?$/.test(key) ? '(program)' : value;
  // The Job's name depends on the program.
  expect(JSON.parse(JSON.stringify(objects, omitPrograms).replaceAll(/ca-rotator-[0-9a-f]{8}/g, 'ca-rotator-DIGEST'))).toMatchSnapshot();
});

test.each([RotatingCertificateAuthority, RotatingSigningKey, RotatingSharedSecret])('%p works with its defaults, the same every time', (Credential) => {
  const synth = (): string => {
    const app = Testing.app();
    new Credential(new Chart(app, 'shop'), 'credential');
    return app.synthYaml();
  };
  expect(synth()).toBe(synth());
  expect(synth()).toMatch(/name: shop-credential-c8\w{6}-rotator/);
  expect(synth()).not.toMatch(/ [&*]a\d+$/m);
});

test('every prop reaches the objects, which are those of the plain declaration', () => {
  const chart = Testing.chart();
  const periods = { validity: 3_000_000, overlap: 7200, propagationDelay: 100, interval: 300, kubeletSyncPeriod: 30 };
  const plain = { name: 'shop', namespace: 'east', prepareAt: 0.5, manual: true, image: 'mirror/node:22', keyAlgorithm: KeyAlgorithm.RSA_2048 };
  const pod = { podLabels: { a: 'b' }, podAnnotations: { c: 'd' }, nodeSelector: { e: 'f' }, tolerations: [{ key: 'g' }], importFrom: 'root' };
  const subject = { name: 'api-tls', usages: [CertificateUsage.CLIENT], commonName: 'API', dnsNames: ['api'], ipAddresses: ['10.0.0.1'], uris: ['spiffe://shop/api'] };
  const ca = new RotatingCertificateAuthority(chart, 'ca', {
    ...plain,
    ...pod,
    ...Object.fromEntries(Object.entries(periods).map(([key, seconds]) => [key, Duration.seconds(seconds)])),
    imagePullSecrets: [kplus.Secret.fromSecretName(chart, 'mirror', 'mirror')],
  });
  ca.addCertificate('api', { ...subject, validity: Duration.days(1) });
  ca.addRollout(createRawDeployment(chart));
  ClusterProfile.set(chart, { platform: Platform.OPENSHIFT });

  expect(new Set(Testing.synth(chart).slice(0, -1))).toEqual(new Set(createCredentialObjects({
    kind: 'CertificateAuthority',
    ...plain,
    ...pod,
    ...periods,
    imagePullSecrets: ['mirror'],
    certificates: [{ ...subject, validity: 86_400 }],
    rollouts: [{ kind: 'Deployment', name: 'web' }],
  }, { platform: 'openshift' })));
  expect([ca.stateSecretName, ca.trustSecretName, ca.statusConfigMapName, ca.cronJobName]).toEqual(['shop-state', 'shop-trust', 'shop-status', 'shop-rotator']);
});

test("the enums are the rotator's lists", () => {
  expect([Object.values(KeyAlgorithm), Object.values(CertificateUsage)]).toEqual([KEY_ALGORITHMS, CERTIFICATE_USAGES]);
});

test.each<[string, (chart: Chart) => IProjectable, string[]]>([
  ['a certificate', (chart) => new RotatingCertificateAuthority(chart, 'c', { name: 'c' }).addCertificate('WebClient'), ['c-web-client/tls.crt', 'c-web-client/tls.key', 'c-web-client/ca.crt']],
  ['a CA', (chart) => new RotatingCertificateAuthority(chart, 'c', { name: 'c' }), ['c-trust/ca.crt']],
  ['a signing key', (chart) => new RotatingSigningKey(chart, 'c', { name: 'c' }), ['c-signer/signing-key.pem', 'c-signer/signing-key.json', 'c-signer/key-id', 'c-signer/jwks.json']],
  ['its public keys', (chart) => new RotatingSigningKey(chart, 'c', { name: 'c' }).publicKeys, ['c-trust/jwks.json']],
  ['a shared secret', (chart) => new RotatingSharedSecret(chart, 'c', { name: 'c' }), ['c-trust/current', 'c-trust/accepted']],
])('%s is a source', (_, source, files) => {
  const chart = Testing.chart();
  expect(listMountedFiles(chart, source(chart))).toEqual(files);
});

test("a long path still gives names that a CronJob and a Job's label can have", () => {
  const chart = new Chart(Testing.app(), 'a-chart-with-a-name-that-goes-on-and-on-and-on');
  new RotatingSharedSecret(chart, 'and-a-credential-with-another');
  expect(findObject(chart, 'CronJob').metadata.name.length).toBeLessThanOrEqual(52);
  expect(findObject(chart, 'Job').metadata.name.length).toBeLessThanOrEqual(63);
});

test("the rotator's objects take the chart's labels and JSON patches", () => {
  const chart = new Chart(Testing.app(), 'shop', { labels: { team: 'shop' } });
  const cronJob = new RotatingSharedSecret(chart, 'key').node.findChild('rotator').node.findChild('cronJob');
  ApiObject.of(cronJob).addJsonPatch(JsonPatch.add('/spec/suspend', true));
  expect(findObject(chart, 'CronJob').spec.suspend).toBe(true);
  expect(new Set(Testing.synth(chart).map(({ metadata }) => metadata.labels.team))).toEqual(new Set(['shop']));
});

test.each(Object.values(YamlOutputType).filter((value) => typeof value === 'number'))('with YamlOutputType %i, two credentials write both Jobs and one program', (yamlOutputType) => {
  const app = new App({ outdir: createTempDirectory(), yamlOutputType });
  const chart = new Chart(app, 'shop');
  for (const name of ['one', 'two']) new RotatingSharedSecret(chart, name, { name });
  app.synth();
  const files = readdirSync(app.outdir, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.yaml'));
  const text = files.map((file) => readFileSync(join(app.outdir, file), 'utf8')).join('\n');
  expect([/^kind: Job$/gm, /^kind: CronJob$/gm, /^binaryData:/gm].map((pattern) => text.match(pattern)!.length)).toEqual([2, 2, 1]);
  expect(files.join()).not.toMatch(/object/i);
});

test('credentials share the program within a chart and a namespace, also after the first is removed', () => {
  const chart = new Chart(Testing.app(), 'shop', { namespace: 'east' });
  for (const [name, namespace] of [['a', 'east'], ['b', 'east'], ['c', 'east'], ['d', 'west']]) new RotatingSharedSecret(chart, name, { name, namespace });
  new RotatingSharedSecret(new Chart(chart.node.root, 'other', { namespace: 'east' }), 'e', { name: 'e' });
  chart.node.tryRemoveChild('a');
  const objects = App.of(chart).charts.flatMap((each) => Testing.synth(each));
  expect(objects.filter(({ binaryData }) => binaryData).map(({ metadata }) => metadata.name)).toEqual(['b', 'd', 'e'].map((name) => `${name}-rotator-program`));
  expect(JSON.stringify(objects.filter(({ kind }) => kind === 'CronJob')).match(/\w(?=-rotator-program)/g)).toEqual(['b', 'b', 'd', 'e']);
});

test('the charts of an app that is synthesized as one Helm chart share the program', () => {
  const app = new App({ outdir: join(createTempDirectory({ 'Chart.yaml': '' }), 'templates') });
  for (const name of ['one', 'two']) new RotatingSharedSecret(new Chart(app, name), 'key');
  expect(app.synthYaml().match(/^binaryData:/gm)).toHaveLength(1);
});

test.each<[string, (chart: Chart, ca: RotatingCertificateAuthority) => unknown, RegExp]>([
  ['periods that cannot be safe', (chart) => new RotatingSigningKey(chart, 'key', { validity: Duration.days(2) }), /^shop\/key: a rotation can take .* only 576 min of validity \(2 d\) is left/],
  ['a bad certificate', (_, ca) => ca.addCertificate('api', { dnsNames: ['a b'] }), /^shop\/ca\/certificates\/api: certificate "ca-api" has "a b" in dnsNames/],
  ['a certificate named like the state', (_, ca) => ca.addCertificate('state'), /^shop\/ca\/certificates\/state: the CA already has a Secret named "ca-state"/],
  ['two certificates of one name', (_, ca) => ['a', 'b'].map((id) => ca.addCertificate(id, { name: 'tls' })), /^shop\/ca\/certificates\/b: the CA already has/],
  ['a rollout of a Pod', (chart, ca) => ca.addRollout(new SecurePod(chart, 'pod', { containers: [APP] })), /^shop\/ca: the kind of .* is "Pod"; use one of Deployment/],
  ['a rollout of a custom StatefulSet', (chart, ca) => ca.addRollout(new ApiObject(chart, 'set', { apiVersion: 'apps.example.com/v1', kind: 'StatefulSet' })), /is "StatefulSet.apps.example.com"/],
  ['a caBundle target of another kind', (chart, ca) => ca.addCaBundleTarget(createRawDeployment(chart)), /^shop\/ca: the kind of the caBundle target "web" is "Deployment"/],
])('%s is rejected', (_, build, message) => {
  const chart = new Chart(Testing.app(), 'shop', { namespace: 'east' });
  const ca = new RotatingCertificateAuthority(chart, 'ca', { name: 'ca' });
  expect(() => build(chart, ca)).toThrow(message);
});

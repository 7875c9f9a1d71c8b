import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, Include, Testing } from 'cdk8s';
import { synthFile, toYamlStream } from './support';
import { Blueprint, ClusterProfile, IdentityPolicy, Platform, RotatingSharedSecret, SecureDeployment } from '../../src';
import { APP, createDeployment, getPodSpecs, createRawDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const loadBlueprint = (text: string) => Blueprint.fromFile(join(createTempDirectory({ 'b.yaml': text }), 'b.yaml'));
const ATTACH = 'identities: [{name: a, audience: a, attachTo: [{}]}]';
const listVolumeNames = (chart: Chart) => getPodSpecs(chart).map((spec) => spec.volumes?.map(({ name }: any) => name));

test('a blueprint with every key gives a chart the objects and trust documents that synth gives the same manifests', () => {
  const file = join(__dirname, 'stored/version-1.yaml');
  const app = new App({ outdir: join(createTempDirectory(), 'dist') });
  const chart = new Chart(app, 'shop', { namespace: 'shop' });
  new Include(chart, 'workloads', { url: join(__dirname, 'stored/workloads.yaml') });
  Blueprint.fromFile(file).applyTo(chart);
  app.synth();

  const { objects, createTrustFiles } = synthFile(file);
  const indexByName = (all: any[]) => Object.fromEntries(all.map((object) => [`${object.kind}/${object.metadata.name}`, { ...object, metadata: { ...object.metadata, namespace: 'shop' } }]));
  expect(indexByName(Testing.synth(chart))).toEqual(indexByName(objects));
  const directory = `${app.outdir}-trust/shop/blueprint`;
  expect(new Map(readdirSync(directory).map((name) => [name, readFileSync(join(directory, name), 'utf8')]))).toEqual(createTrustFiles());
});

test('finds a workload, and its ServiceAccount, that are added after it, ahead of an earlier policy', () => {
  const app = Testing.app();
  new IdentityPolicy(app);
  const chart = new Chart(app, 'chart');
  loadBlueprint(`${ATTACH}\nsecure: [{}]`).applyTo(chart);
  createRawDeployment(chart, { serviceAccountName: 'web' });
  new ApiObject(chart, 'account', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' }, automountServiceAccountToken: false });
  new ApiObject(chart, 'rollout', { ...createDeployment({}), apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout' });
  expect([listVolumeNames(chart), listVolumeNames(chart)]).toEqual(Array(2).fill([['a', 'kube-api-access-short-lived'], ['a', 'kube-api-access-short-lived']]));
});

test('a Secure workload keeps its ids, and two blueprints can share a chart', () => {
  const chart = Testing.chart();
  new SecureDeployment(chart, 'web', { containers: [APP] });
  loadBlueprint(`kubernetesVersion: "1.34"\n${ATTACH}`).applyTo(chart);
  loadBlueprint('kubernetesVersion: "1.34"\nsecure: [{}]').applyTo(chart);
  expect(getPodSpecs(chart)).toMatchObject([{ securityContext: { runAsUser: 65532 }, volumes: [{ name: 'a' }] }]);
});

test('the app\'s profile holds where the blueprint sets none', () => {
  const chart = Testing.chart();
  ClusterProfile.set(chart.node.root, { platform: Platform.OPENSHIFT });
  createRawDeployment(chart, { automountServiceAccountToken: false });
  loadBlueprint(`kubernetesVersion: "1.34"\n${ATTACH}`).applyTo(chart);
  expect(getPodSpecs(chart)[0].securityContext).toBeUndefined();
});

test.each(['before', 'after'])('a profile that is set %s applyTo merges with the blueprint, and reaches the rotator', (order) => {
  const chart = Testing.chart();
  const setProfile = () => ClusterProfile.set(chart, { platform: Platform.OPENSHIFT, featureGates: ['ClusterTrustBundleProjection'] });
  if (order === 'before') setProfile();
  createRawDeployment(chart, { automountServiceAccountToken: false });
  loadBlueprint(`
    kubernetesVersion: "1.34"
    featureGates: [PodCertificateRequest]
    rotation: [{name: a, kind: SharedSecret}]
    identities: [{name: a, sources: [{clusterTrustBundle: {name: a, path: a}}, {podCertificate: {signerName: example.com/a}}], attachTo: [{}]}]
  `).applyTo(chart);
  if (order === 'after') setProfile();
  expect(JSON.stringify(getPodSpecs(chart))).not.toContain('runAsUser');
  expect(getPodSpecs(chart)).toHaveLength(3);
});

test("no selector matches a rotator, a construct's included", () => {
  const chart = Testing.chart();
  new RotatingSharedSecret(chart, 'secret');
  createRawDeployment(chart);
  loadBlueprint(`${ATTACH}\nrotation: [{name: other, kind: SharedSecret}]`).applyTo(chart);
  expect(listVolumeNames(chart).filter((names) => names.includes('a'))).toEqual([['a']]);
});

test('annotates a ServiceAccount in another chart', () => {
  const app = Testing.app();
  const [accounts, chart] = ['accounts', 'workloads'].map((id) => new Chart(app, id, { namespace: 'shop' }));
  new ApiObject(accounts, 'web', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web' } });
  createRawDeployment(chart, { serviceAccountName: 'web', automountServiceAccountToken: false });
  const email = 'web@my-project.iam.gserviceaccount.com';
  loadBlueprint(`identities: [{name: a, gke: {projectId: my-project, serviceAccountEmail: ${email}}, attachTo: [{}]}]`).applyTo(chart, { policy: false });
  expect(Testing.synth(accounts)[0].metadata.annotations).toEqual({ 'iam.gke.io/gcp-service-account': email });
});

test('edits the items of a List, and a custom resource in a k8s.io group', () => {
  const chart = Testing.chart();
  new ApiObject(chart, 'list', { apiVersion: 'v1', kind: 'List', items: [createDeployment({})] });
  new ApiObject(chart, 'custom', { ...createDeployment({}), apiVersion: 'apps.kruise.k8s.io/v1', kind: 'CloneSet' });
  loadBlueprint(ATTACH).applyTo(chart);
  const [{ items: [item] }, custom] = Testing.synth(chart);
  expect([item, custom].map(({ spec }) => spec.template.spec.volumes)).toMatchObject(Array(2).fill([{ name: 'a' }]));
});

test('bad input names the file and the line', () => {
  expect(() => loadBlueprint('\nsecur: []')).toThrow(/b\.yaml:2:1: secur is an unknown key/);
  expect(() => loadBlueprint('extends: b.yaml')).toThrow(/b\.yaml:1:1: extends makes a cycle/);
  const chart = Testing.chart();
  loadBlueprint('secure: [{kind: Job}]').applyTo(chart);
  expect(() => Testing.synth(chart)).toThrow(/b\.yaml:1:10: the selector .* matches no workload/);
});

test('runs the rules with the blueprint\'s suppressions, unless told not to', () => {
  const synth = (text: string, policy?: boolean) => () => {
    const chart = Testing.chart();
    const token = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'a' }, type: 'kubernetes.io/service-account-token' };
    new Include(chart, 'in', { url: join(createTempDirectory({ a: toYamlStream([token]) }), 'a') });
    loadBlueprint(text).applyTo(chart, { policy });
    return Testing.synth(chart);
  };
  expect(synth('{}')).toThrow('[static-token]');
  expect(synth('{}', false)()).toHaveLength(1);
  expect(synth('suppressions: [{rule: static-token, reason: needed outside}]')()).toHaveLength(1);
});

test('importing the package loads neither the parser nor the schema', () => {
  const loaded = execFileSync(process.execPath, ['-p', 'require("./lib"); Object.keys(require.cache).join("\\n")'], { cwd: join(__dirname, '../..'), encoding: 'utf8' });
  expect(loaded.split('\n').filter((file) => /js-yaml|valibot|node_modules.cdk8s.lib.app/.test(file))).toEqual([expect.stringContaining('cdk8s')]);
});

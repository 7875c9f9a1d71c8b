import { ApiObject, App, Chart, JsonPatch, Testing } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { createApp, createShopChart, createWorkload } from './relying-parties/support';
import { ClusterProfile, SecureJob, SecurePod } from '../../src';
import { APP } from '../support';

let app: App;
let chart: Chart;
beforeEach(() => chart = createShopChart(app = createApp(), null));

const listKinds = () => Testing.synth(chart).map(({ kind }) => kind);
const findServiceAccount = () => Testing.synth(chart).find(({ kind }) => kind === 'ServiceAccount');

test('two workloads of one name and namespace in two charts are an error, unless the charts are for different clusters', () => {
  const other = new Chart(app, 'jobs', { namespace: 'shop' });
  createWorkload(chart, 'web');
  new SecureJob(other, 'job', { metadata: { name: 'web' }, containers: [APP] });
  const expected = /jobs\/job.* would share one ServiceAccount.*set the issuer of each/;
  for (const synth of [() => app.synth(), () => Testing.synth(chart), () => Testing.synth(other)]) expect(synth).toThrow(expected);
  ClusterProfile.set(other, { issuer: 'https://other.example.com' });
  expect(() => app.synth()).not.toThrow();
});

test("a user's ServiceAccount of the same name is an error, unless it is passed to the workload", () => {
  const serviceAccount = new kplus.ServiceAccount(chart, 'mine', { metadata: { name: 'web' } });
  createWorkload(chart, 'web');
  expect(listKinds).toThrow('shop/web: this workload gets a ServiceAccount named "web", which shop/mine also defines; rename one, or give the workload a serviceAccount');
  chart.node.tryRemoveChild('web');
  new SecurePod(chart, 'web', { metadata: { name: 'web' }, containers: [APP], serviceAccount });
  expect(listKinds()).toEqual(['ServiceAccount', 'Pod']);
});

test.each([['workload', (workload: any) => workload.node], ['ApiObject', ApiObject.of]])("it follows the %s's dependencies", (_, getDependent) => {
  const workload = createWorkload(chart, 'web');
  getDependent(workload).addDependency(new kplus.Namespace(chart, 'namespace'));
  expect(listKinds()).toEqual(['Namespace', 'ServiceAccount', 'Deployment']);
});

test('it precedes its workload when an earlier object depends on that', () => {
  const settings = new kplus.ConfigMap(chart, 'settings');
  settings.node.addDependency(createWorkload(chart, 'web'));
  expect(listKinds()).toEqual(['ServiceAccount', 'Deployment', 'ConfigMap']);
});

test('it skips a dependency that itself depends on the ServiceAccount', () => {
  const workload = createWorkload(chart, 'web');
  const settings = new kplus.ConfigMap(chart, 'settings');
  settings.node.addDependency(workload.serviceAccount!);
  workload.node.addDependency(settings);
  expect([listKinds(), listKinds()]).toEqual(Array(2).fill(['ServiceAccount', 'ConfigMap', 'Deployment']));
});

test('it is a hook that runs before its workload', () => {
  const annotations = { 'helm.sh/hook': 'pre-install', 'helm.sh/hook-delete-policy': 'hook-succeeded', 'team': 'shop' };
  const job = new SecureJob(chart, 'migrate', { metadata: { annotations }, containers: [APP] });
  job.metadata.addAnnotation('helm.sh/hook-weight', '-5');
  expect(findServiceAccount().metadata.annotations)
    .toEqual({ 'helm.sh/hook': 'pre-install', 'helm.sh/hook-delete-policy': 'hook-succeeded', 'helm.sh/hook-weight': '-6' });
});

test('it follows a patched namespace', () => {
  ApiObject.of(createWorkload(chart, 'web')).addJsonPatch(JsonPatch.replace('/metadata/namespace', 'moved'));
  expect(findServiceAccount().metadata).toEqual({ name: 'web', namespace: 'moved' });
});

test('it is removed with its workload, whose id can be used again', () => {
  createWorkload(chart, 'web');
  chart.node.tryRemoveChild('web');
  createWorkload(chart, 'web');
  expect(listKinds()).toEqual(['ServiceAccount', 'Deployment']);
  chart.node.tryRemoveChild('web');
  expect(listKinds()).toEqual([]);
});

test('it stays while another workload runs as it', () => {
  new SecurePod(chart, 'other', { containers: [APP], serviceAccount: createWorkload(chart, 'web').serviceAccount });
  chart.node.tryRemoveChild('web');
  expect(listKinds()).toEqual(['ServiceAccount', 'Pod']);
});

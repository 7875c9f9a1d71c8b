import { readdirSync } from 'node:fs';
import { ApiObject, App, Chart, Include, Testing, Yaml } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { ClusterProfile, FastWriter, IdentityPolicy, Platform, SecureDeployment, Severity } from '../../src';
import { createServiceAccount, createWorkload } from '../rules/cases';
import { APP } from '../support';

let app: App;
let warn: jest.SpyInstance;
beforeEach(() => {
  app = Testing.app();
  warn = jest.spyOn(console, 'warn').mockImplementation();
});

const SUBPATH = createWorkload({ mount: { subPath: 'token' } });
const add = (chart: string, object: any) => new ApiObject(new Chart(app, chart), 'object', object);

test("it names an included object's path, and nothing is written", () => {
  new IdentityPolicy(app);
  add('first', createServiceAccount());
  new Include(new Chart(app, 'vendor'), 'install', { url: Yaml.tmp([SUBPATH]) });
  expect(() => app.synth()).toThrow(/vendor\/install\/web-deployment: error: container "app" mounts.*; remove subPath.* \[token-subpath\]/);
  expect(() => FastWriter.synth(app)).toThrow('[token-subpath]');
  expect(readdirSync(app.outdir)).toEqual([]);
});

test('it relates objects across charts, and warns once', () => {
  add('accounts', createServiceAccount());
  add('workloads', createWorkload({ spec: { automountServiceAccountToken: undefined } }));
  new IdentityPolicy(app, 'policy');
  app.synth();
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/^workloads\/object: warning: admission will mount/)]]);
});

test('failOn and suppressions', () => {
  const { chart } = add('a', createWorkload({ mount: { subPath: 'token' }, spec: { automountServiceAccountToken: true } }));
  new IdentityPolicy(chart, 'policy', { failOn: Severity.WARNING, suppressions: [{ rule: 'token-subpath', name: 'web', reason: 'read once' }] });
  expect(() => Testing.synth(chart)).toThrow(/^(?![^]*token-subpath)[^]*token-automounted/);
  expect(() => new IdentityPolicy(chart, 'bad', { suppressions: [{ rule: 'token-subpath', reason: '' }] })).toThrow('a/bad: suppression 1 gives no reason');
});

test("a chart's policy covers only that chart, with its profile", () => {
  add('other', SUBPATH);
  const { chart } = add('ours', createWorkload({ spec: { securityContext: { runAsUser: 1000 } } }));
  new IdentityPolicy(chart);
  expect(() => app.synth()).not.toThrow();
  ClusterProfile.set(chart, { platform: Platform.OPENSHIFT });
  expect(() => app.synth()).toThrow('[platform-mismatch]');
});

test('it looks inside a List', () => {
  new IdentityPolicy(add('a', { apiVersion: 'v1', kind: 'List', items: [SUBPATH] }).chart);
  expect(() => app.synth()).toThrow('[token-subpath]');
});

test('it changes no manifest, though rendering a spread workload twice would', () => {
  const synthWithPolicies = (policies: number) => {
    const own = Testing.app();
    const charts = ['a', 'b', 'c'].map((id) => new Chart(own, id));
    for (const chart of charts) {
      new SecureDeployment(chart, 'secure', { containers: [APP], spread: true });
      new kplus.Deployment(chart, 'stock', { containers: [APP], spread: true });
    }
    [own, charts[0]].slice(0, policies).forEach((scope) => new IdentityPolicy(scope));
    return own.synthYaml();
  };
  expect(synthWithPolicies(2)).toBe(synthWithPolicies(0));
});

test('a change between two syntheses is seen', () => {
  const [first, second] = [add('a', createServiceAccount()), add('b', createServiceAccount())];
  new IdentityPolicy(app);
  Testing.synth(first.chart);
  second.metadata.addLabel('late', 'yes');
  expect(Testing.synth(second.chart)[0].metadata.labels).toEqual({ late: 'yes' });
});

import { getSynthError, synth } from './support';
import { createDeployment } from '../support';

const WORKLOADS = [
  createDeployment({}, { name: 'web', namespace: 'team-a' }),
  createDeployment({}, { name: 'web-2', namespace: 'team-b', labels: { tier: 'edge' } }),
  { ...createDeployment({}, { name: 'node-agent', namespace: 'kube-system' }), kind: 'DaemonSet' },
  createDeployment({}, { name: 'local' }),
];

test.each([
  ['{name: "web*"}', ['web', 'web-2']],
  ['{name: "web-?"}', ['web-2']],
  ['{name: "{web,local}"}', ['web', 'local']],
  ['{namespace: "team-[!a]"}', ['web-2']],
  ['{namespace: "*"}', ['web', 'web-2', 'node-agent']],
  ['{exclude: [{kind: DaemonSet}, {labels: {tier: edge}}, {name: absent}]}', ['web', 'local']],
  ['{kind: Deployment, exclude: [{namespace: "team-*", exclude: [{name: web}]}]}', ['web', 'local']],
])('%s selects %j', (selector, names) => {
  const { objects } = synth(`replaceAutomount: [${selector}]`, WORKLOADS);
  expect(objects.filter(({ spec }) => spec.template.spec.volumes).map(({ metadata }) => metadata.name)).toEqual(names);
});

test('an excluded workload is exempt from secure', () => {
  const workloads = [createDeployment({}), createDeployment({ hostNetwork: true }, { name: 'node-agent' })];
  expect(getSynthError(() => synth('secure: [{}]', workloads))).toContain('hostNetwork');
  expect(synth('secure: [{exclude: [{name: "node-*"}]}]', workloads).specs.map(({ securityContext }) => securityContext?.runAsNonRoot)).toEqual([true, undefined]);
});

test.each([
  ['{name: web, exclude: [{}]}', 'its exclude covers all that it matches'],
  ['{exclude: {name: web}}', 'exclude is a map; write a list'],
  ['{exclude: [{nmae: web}]}', 'did you mean "name"'],
])('%s is an error', (selector, message) => {
  expect(getSynthError(() => synth(`secure: [${selector}]`, WORKLOADS))).toContain(message);
});

test('a suppression takes globs and exclude', () => {
  const secrets = ['ci-a', 'ci-b', 'other'].map((name) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name }, type: 'kubernetes.io/service-account-token' }));
  const { errors } = synth('suppressions: [{rule: static-token, reason: for CI, name: "ci-*", exclude: [{name: ci-b}]}]', secrets);
  expect(errors.map(({ object }) => object)).toEqual(['Secret/ci-b', 'Secret/other']);
});

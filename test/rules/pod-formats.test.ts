import { createCustomResource, createPatch, createToken, createWorkload } from './cases';
import { formatFieldPath } from '../../src/common/values';
import { getSkipReason } from '../../src/kubernetes/skip-reason';
import { findTemplatePaths } from '../../src/kubernetes/workload';
import { APP, getFindings } from '../support';

const VOLUMES = { volumes: [{ name: 'id', projected: { sources: [createToken()] } }] };
const MOUNTS = { volumeMounts: [{ name: 'id', mountPath: '/token', subPath: 'token' }] };
const CONTAINER = { ...APP, ...MOUNTS };
const TASK = { ...VOLUMES, steps: [APP, CONTAINER] };
const WORKFLOW = { ...VOLUMES, templates: [{ name: 'a', suspend: {} }, { name: 'b', container: CONTAINER }] };

const listFindings = (object: object) => getFindings([object]).filter(({ severity }) => severity !== 'info').map(({ rule, fieldPath }) => `${rule} ${formatFieldPath(fieldPath)}`);

test.each([
  ['argoproj.io/Workflow', 'templates[1].container', WORKFLOW],
  ['argoproj.io/CronWorkflow', 'workflowSpec.templates[1].container', { workflowSpec: WORKFLOW }],
  ['argoproj.io/WorkflowTemplate', 'templates[0].script', { templates: [{ ...VOLUMES, script: CONTAINER }] }],
  ['argoproj.io/ClusterWorkflowTemplate', 'templates[0].sidecars[0]', { ...VOLUMES, templates: [{ container: APP, sidecars: [CONTAINER] }] }],
  ['argoproj.io/Workflow', 'templates[0].containerSet', { ...VOLUMES, templates: [{ containerSet: { ...MOUNTS, containers: [APP] } }] }],
  ['argoproj.io/Workflow', 'templates[0].steps[0][0].inline.container', { ...VOLUMES, templates: [{ steps: [[{ inline: { container: CONTAINER } }]] }] }],
  ['tekton.dev/Task', 'steps[1]', TASK],
  ['tekton.dev/Task', 'stepTemplate', { ...VOLUMES, stepTemplate: MOUNTS, steps: [APP] }],
  ['tekton.dev/TaskRun', 'taskSpec.steps[0]', { podTemplate: VOLUMES, taskSpec: { steps: [CONTAINER] } }],
  ['tekton.dev/Pipeline', 'finally[0].taskSpec.steps[1]', { finally: [{ taskSpec: TASK }] }],
  ['tekton.dev/PipelineRun', 'pipelineSpec.tasks[0].taskSpec.steps[1]', { pipelineSpec: { tasks: [{ taskSpec: TASK }] } }],
  ['monitoring.coreos.com/Prometheus', '', { ...VOLUMES, ...MOUNTS }],
  ['monitoring.coreos.com/Prometheus', 'thanos', { ...VOLUMES, thanos: MOUNTS }],
  ['monitoring.coreos.com/Alertmanager', 'containers[0]', { ...VOLUMES, containers: [{ name: 'config-reloader', ...MOUNTS }] }],
  ['monitoring.coreos.com/ThanosRuler', '', { ...VOLUMES, ...MOUNTS }],
])('%s: a finding points at spec.%s, and no edit finds a template', (type, path, spec) => {
  const object = createCustomResource(type, spec);
  const original = structuredClone(object);
  expect(listFindings(object)).toEqual([`token-subpath ${['spec', path, 'volumeMounts[0].subPath'].filter(Boolean).join('.')}`]);
  expect([findTemplatePaths(object), getSkipReason(object), object]).toEqual([[], undefined, original]);
});

test("a Workflow's volume is reported once, however many templates mount it", () => {
  const container = { ...APP, volumeMounts: [{ name: 'id', mountPath: '/id' }] };
  const volumes = [{ name: 'unused', emptyDir: {} }, { name: 'id', projected: { sources: [createToken({ expirationSeconds: 60 })] } }];
  expect(listFindings(createCustomResource('argoproj.io/Workflow', { volumes, templates: [{ container }, { container }] })))
    .toEqual(['token-lifetime spec.volumes[1].projected.sources[0].serviceAccountToken.expirationSeconds']);
});

test("a template's labels are merged with the Workflow's podMetadata", () => {
  const podMetadata = { labels: { 'azure.workload.identity/use': true } };
  const templates = [{ container: APP, metadata: { labels: { 'vault.hashicorp.com/role': 1 } } }];
  expect(listFindings(createCustomResource('argoproj.io/Workflow', { podMetadata, templates }))).toEqual([
    'identity-not-applied spec.podMetadata.labels.azure.workload.identity/use',
    'identity-not-applied spec.templates[0].metadata.labels.vault.hashicorp.com/role',
  ]);
});

test("a run's workspace is a volume", () => {
  const workspaces = [{ name: 'id', subPath: 'token', projected: { sources: [createToken()] } }];
  expect(listFindings(createCustomResource('tekton.dev/PipelineRun', { workspaces }))).toEqual(['token-subpath spec.workspaces[0].subPath']);
});

test("a patch of the operator's container replaces the mount at the same path", () => {
  const containers = [{ name: 'prometheus', volumeMounts: [{ name: 'id', mountPath: '/token' }] }];
  expect(listFindings(createCustomResource('monitoring.coreos.com/Prometheus', { ...VOLUMES, ...MOUNTS, containers }))).toEqual([]);
});

test("a Prometheus's securityContext is the pod's", () => {
  const spec = { securityContext: { runAsUser: 1000, fsGroup: 2000 } };
  expect(listFindings(createCustomResource('monitoring.coreos.com/Prometheus', spec))).toEqual([]);
});

test("automounting is a warning only where it is not the controller's default", () => {
  const listFor = (spec: object) => listFindings(createCustomResource('monitoring.coreos.com/Prometheus', spec));
  expect([listFor({}), listFor({ automountServiceAccountToken: true })]).toEqual([[], ['token-automounted spec.automountServiceAccountToken']]);
});

describe('what is not checked', () => {
  const PATTERN = { rules: [{ validate: { pattern: { spec: { containers: [{ name: '*', image: '*', securityContext: { '=(privileged)': false } }] } } } }] };

  test.each([
    [createCustomResource('helm.toolkit.fluxcd.io/HelmRelease', {}), 'helm template'],
    [createCustomResource('argoproj.io/Application', {}), 'Argo CD'],
    [createCustomResource('example.com/Database', { image: 'db' }), 'pod format is unknown'],
    [createCustomResource('kyverno.io/ClusterPolicy', PATTERN), 'not a pod'],
    [createPatch({}), 'is a patch'],
  ])('$kind has a reason and no finding', (object, reason) => {
    expect([getSkipReason(object), getFindings([object])]).toEqual([expect.stringContaining(reason), []]);
  });

  test.each([createWorkload(), createCustomResource('cert-manager.io/Certificate', { secretName: 'tls' })])('$kind has no reason', (object) => {
    expect(getSkipReason(object)).toBeUndefined();
  });
});

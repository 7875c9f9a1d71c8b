// Ten times the input, through each interface and in shapes that the other benchmarks do not have.
import { createTokenWorkload } from './check-workloads';
import { writeFleet, writeYamlFile } from './fleet';
import { createCliCommand, Command, measure, createNodeCommand, printTable, toTableRows, createTempDirectory } from './measure';

const createArray = <T>(count: number, createItem: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => createItem(index));

/** One pod with this many token volumes, each named by a variable, and one in ten with a finding. */
function writeWidePod(count: number): string {
  const container = {
    name: 'app',
    image: 'app',
    env: createArray(count, (i) => ({ name: `S${i}_TOKEN_FILE`, value: `/tokens/${i}/${i % 10 ? 'token' : 'absent'}` })),
    volumeMounts: createArray(count, (i) => ({ name: `v${i}`, mountPath: `/tokens/${i}` })),
  };
  const volumes = createArray(count, (i) => ({ name: `v${i}`, projected: { sources: [{ serviceAccountToken: { audience: `s${i}`, path: 'token' } }] } }));
  return writeYamlFile('pod.yaml', { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'wide' }, spec: { containers: [container], volumes } });
}

/** A live pod of about 10 kB, as `kubectl get -o yaml` prints it, with a finding. */
function createLivePod(index: number): object[] {
  const { metadata, spec: { template } } = createTokenWorkload(index, true)[1];
  const fieldsV1 = Object.fromEntries(createArray(60, (i) => [`f:field-${i}`, { '.': {}, 'f:name': {}, 'f:value': {} }]));
  const status = { phase: 'Running', conditions: createArray(33, (i) => ({ type: `Condition${i}`, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z' })) };
  return [{ apiVersion: 'v1', kind: 'Pod', metadata: { ...metadata, uid: `${index}`, managedFields: [{ manager: 'kubelet', fieldsV1 }] }, spec: template.spec, status }];
}

/** `count` pods that mount one ConfigMap of `count` keys. */
function writeSharedConfigMap(count: number): string {
  const data = Object.fromEntries(createArray(count, (i) => [`key-${i}`, 'value']));
  const spec = {
    containers: [{ name: 'app', image: 'app', volumeMounts: [{ name: 'settings', mountPath: '/settings' }] }],
    volumes: [{ name: 'settings', configMap: { name: 'settings' } }],
  };
  return writeFleet(count, 'file', (i) => [
    ...i === 0 ? [{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data }] : [],
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: `pod-${i}` }, spec },
  ]);
}

/** `count` token Secrets of one name, and `count` pods that read it. */
function writeSameNameSecrets(count: number): string {
  const spec = { containers: [{ name: 'app', image: 'app', envFrom: [{ secretRef: { name: 'robot' } }] }] };
  return writeFleet(count, 'file', (i) => [
    { apiVersion: 'v1', kind: 'Secret', type: 'kubernetes.io/service-account-token', metadata: { name: 'robot' } },
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: `pod-${i}` }, spec },
  ]);
}

/** A Workflow with `count` templates that share ten labels and a token volume with a finding. */
function writeWorkflow(count: number): string {
  const podMetadata = { labels: Object.fromEntries(createArray(10, (i) => [`label-${i}`, 'value'])) };
  const volumes = [{ name: 'token', projected: { sources: [{ serviceAccountToken: { audience: 'store', expirationSeconds: 60, path: 'token' } }] } }];
  const templates = createArray(count, (i) => ({ name: `step-${i}`, container: { image: 'app', volumeMounts: [{ name: 'token', mountPath: '/token' }] } }));
  return writeYamlFile('workflow.yaml', { apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', metadata: { name: 'wide' }, spec: { podMetadata, volumes, templates } });
}

/** `count` pods that run as one ServiceAccount with `count` annotations. */
function writeSharedServiceAccount(count: number): string {
  const annotations = Object.fromEntries(createArray(count, (i) => [`key-${i}`, 'value']));
  return writeFleet(count, 'file', (i) => [
    ...i === 0 ? [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'shared', annotations } }] : [],
    { apiVersion: 'v1', kind: 'Pod', metadata: { name: `pod-${i}` }, spec: { serviceAccountName: 'shared', containers: [{ name: 'app', image: 'app' }] } },
  ]);
}

const createCheckCommand = (path: string): Command => ({ ...createCliCommand('check', 'check', path), exitCodes: [1] });
const createSynthCommand = (resources: string, identities: object[]): Command => createCliCommand('synth', 'synth', writeYamlFile('blueprint.yaml', { resources: [resources], identities }));
const createAppCommand = (shape: string, count: number): Command => createNodeCommand('app', 'bench/programs/constructs-app.js', 'policy', shape, `${count}`, '1', createTempDirectory());

const dumpFiles = new Map<number, string>();
const getDumpFile = (count: number): string => dumpFiles.getOrInsertComputed(count, () => writeFleet(count, 'yaml-list', createLivePod));

const CASES: [title: string, small: number, command: (size: number) => Command][] = [
  ['Constructs and policy: workloads with one identity', 1000, (n) => createAppCommand('shared', n)],
  ['Constructs and policy: identities in one pod', 500, (n) => createNodeCommand('app', 'bench/programs/wide-pod-app.js', `${n}`, createTempDirectory())],
  ['Plugin: workloads', 1000, (n) => createNodeCommand('plugin', 'bench/programs/plugin.js', writeFleet(n, 'file', createTokenWorkload))],
  ['`check`: files', 1000, (n) => createCheckCommand(writeFleet(n, 'files', createTokenWorkload))],
  ['`check`: volumes in one pod', 500, (n) => createCheckCommand(writeWidePod(n))],
  ['`check`: pods of 10 kB in one List', 2000, (n) => createCheckCommand(getDumpFile(n))],
  ['`check`: pods, and keys of their ConfigMap', 2000, (n) => createCliCommand('check', 'check', writeSharedConfigMap(n))],
  ['`check`: token Secrets of one name, and their pods', 3000, (n) => createCheckCommand(writeSameNameSecrets(n))],
  ['`check`: pods, and annotations of their ServiceAccount', 2000, (n) => createCliCommand('check', 'check', writeSharedServiceAccount(n))],
  ['`check`: templates of one Workflow', 1000, (n) => createCheckCommand(writeWorkflow(n))],
  ['`fix`: files with a repair', 1000, (n) => createCliCommand('fix', 'fix', writeFleet(n, 'files'))],
  ['`inventory`: pods, and keys of their ConfigMap', 2000, (n) => createCliCommand('inventory', 'inventory', writeSharedConfigMap(n))],
  ['`inventory`: token Secrets of one name, and their pods', 3000, (n) => createCliCommand('inventory', 'inventory', writeSameNameSecrets(n))],
  ['`inventory`: volumes in one pod', 500, (n) => createCliCommand('inventory', 'inventory', writeWidePod(n))],
  ['`inventory`: pods of 10 kB in one List', 2000, (n) => createCliCommand('inventory', 'inventory', getDumpFile(n))],
  ['`synth`: identities in one pod', 500, (n) => createSynthCommand(writeFleet(1), createArray(n, (i) => ({ name: `id-${i}`, audience: `s${i}`, attachTo: [{}] })))],
  ['`synth`: identities, each with a selector and a workload', 1000, (n) => {
    return createSynthCommand(writeFleet(n), createArray(n, (i) => ({ name: `id-${i}`, audience: `s${i}`, attachTo: [{ name: `service-${i}` }] })));
  }],
];

export async function run(): Promise<void> {
  printTable('Ten times the input', ['', 'Sizes', 'Larger', 'Time', 'Memory'], await toTableRows(CASES, async ([title, size, command]) => {
    const [small, large] = await measure([command(size), command(10 * size)], 1);
    return [
      title,
      `${size}, ${10 * size}`,
      `${large.seconds.toFixed(1)} s, ${large.megabytes.toFixed(0)} MB`,
      `${(large.seconds / small.seconds).toFixed(1)}x`,
      `${(large.megabytes / small.megabytes).toFixed(1)}x`,
    ];
  }));
}

// Runs and inspects rotators on the real cluster.
import { ChildProcess, execFile, spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Chart, Testing } from 'cdk8s';
import { apply, getObject, kubectl, toListJson, waitUntil } from './cluster';
import { JsonObject } from '../../src/common/values';
import { parseStatus, RotationStatus } from '../../src/rotation/status';
import { decodeSecret } from '../rotation/fake-cluster';
import { Files, parseBundle } from '../rotation/peers';
import { createTempDirectory } from '../temp-directory';

export const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };
export const HELM_BINARIES = { 3: process.env.HELM3_BIN!, 4: process.env.HELM4_BIN! };

/** A rotator requests little CPU, so on a busy machine it is slow. */
const RUN_TIMEOUT_SECONDS = 500;

export const getFiles = (namespace: string, secret: string): Files => decodeSecret(getObject(namespace, 'secret', secret));

export const getStatus = (namespace: string, credential: string): RotationStatus => parseStatus(getObject(namespace, 'configmap', `${credential}-status`));

export function getAnnotation(namespace: string, secret: string, name: string): string {
  return getObject(namespace, 'secret', secret).metadata.annotations[`cdk8s-workload-identity/${name}`];
}

/** The fingerprints of the CAs in the state, after checking that they are those in the trust bundle. */
export function getFingerprints(namespace: string, credential = 'ca'): string[] {
  const { current, next } = JSON.parse(getFiles(namespace, `${credential}-state`)['state.json']);
  const bundle = getFiles(namespace, `${credential}-trust`);
  expect(bundle['ca.crt']).toBe(current.certificate + (next?.certificate ?? ''));
  return parseBundle(bundle).map(({ fingerprint256 }) => fingerprint256);
}

/** `target` is such as `secret/ca-state`. */
export function request(namespace: string, target: string, value: string): void {
  kubectl(['annotate', '-n', namespace, target, `cdk8s-workload-identity/rotate=${value}`]);
}

/** Moves times in the state into the past, instead of waiting. */
export function ageState(namespace: string, credential: string, seconds: number, generationSeconds = 0): void {
  const state = JSON.parse(getFiles(namespace, `${credential}-state`)['state.json']);
  for (const key of ['steppedAt', 'deliveredAt', 'settledAt', 'unsettledAt'].filter((field) => field in state)) state[key] -= seconds;
  for (const key of ['createdAt', 'expiresAt']) state.current[key] -= generationSeconds;
  kubectl(['patch', '-n', namespace, 'secret', `${credential}-state`, '--patch', JSON.stringify({ stringData: { 'state.json': JSON.stringify(state) } })]);
}

let jobCount = 0;

/** Runs the CronJob now, and returns the exit code and the log of its first pod. */
export async function runRotator(namespace: string, credential: string): Promise<{ exitCode: number; log: string }> {
  const job = `manual-${jobCount++}`;
  const manifest = JSON.parse(kubectl(['create', 'job', '-n', namespace, job, `--from=cronjob/${credential}-rotator`, '--dry-run=client', '-ojson']));
  // As its owner, the CronJob could delete the Job under successfulJobsHistoryLimit before the log is read.
  delete manifest.metadata.ownerReferences;
  kubectl(['create', '-n', namespace, '-f', '-'], JSON.stringify(manifest));
  const result = await pollUntil(async () => {
    const [{ metadata, status }] = await listObjects(namespace, 'pods', '-l', `job-name=${job}`, '--sort-by=.metadata.creationTimestamp');
    return { exitCode: status.containerStatuses[0].state.terminated.exitCode, log: kubectl(['logs', '-n', namespace, metadata.name]) };
  });
  kubectl(['delete', 'job', '-n', namespace, job, '--wait=false']);
  return result;
}

export const suspendCronJobs = (objects: JsonObject[]): JsonObject[] => objects.map((object) => object.kind === 'CronJob' ? { ...object, spec: { ...object.spec, suspend: true } } : object);

export const synthSuspended = (chart: Chart): JsonObject[] => suspendCronJobs(Testing.synth(chart));

/** Waits until every Job in the namespace has succeeded or has deleted itself. */
export function waitForJobs(namespace: string): Promise<void> {
  return pollUntil(async () => {
    expect((await listObjects(namespace, 'jobs')).filter(({ status }) => !status.succeeded).map(({ metadata }) => metadata.name)).toEqual([]);
  });
}

export async function install(namespace: string, objects: JsonObject[]): Promise<void> {
  apply(namespace, objects);
  await waitForJobs(namespace);
}

export async function createNamespace(name: string): Promise<string> {
  apply(name, [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels: RESTRICTED } }]);
  await waitUntil(() => getObject(name, 'configmap/kube-root-ca.crt'));
  return name;
}

/** Does not block the event loop, so that concurrent tests overlap. */
export async function runProgram(file: string, args: string[], cwd?: string): Promise<string> {
  return (await promisify(execFile)(file, args, { cwd, maxBuffer: 2 ** 28 })).stdout;
}

export const runHelm = (version: 3 | 4, namespace: string, ...args: string[]): Promise<string> => runProgram(HELM_BINARIES[version], [...args, '-n', namespace]);

export function createHelmChart(objects: JsonObject[]): string {
  const manifests = objects.map((object) => JSON.stringify(object, undefined, 1)).join('\n---\n');
  return createTempDirectory({ 'Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n', 'templates/objects.yaml': manifests });
}

export function runKubectlOn(namespace: string, objects: JsonObject[], ...args: string[]): Promise<string> {
  return runProgram('kubectl', [...args, '-n', namespace, '-f', createTempDirectory({ 'objects.json': toListJson(objects) })]);
}

/** A kubelet syncs a pod when it changes. This annotates one pod every 2 s, so that each gets new files soon and at its own time. */
export function startPodSync(...namespaces: string[]): ChildProcess {
  const pods = namespaces.flatMap((namespace) => getObject(namespace, 'pods', '-l', '!job-name').items.map(({ metadata }: JsonObject) => `${namespace}/${metadata.name}`));
  const script = 'while :; do for pod; do kubectl annotate -n "${pod%/*}" --overwrite pod "${pod#*/}" synced=$SECONDS; sleep 2; done; done';
  return spawn('bash', ['-c', script, 'pod-sync', ...pods], { stdio: 'ignore' });
}

export async function listObjects(namespace: string, ...args: string[]): Promise<JsonObject[]> {
  return JSON.parse(await runProgram('kubectl', ['get', '-n', namespace, '-o', 'json', ...args])).items;
}

/** Polls about once a second, as many tests wait at the same time. */
export function pollUntil<T>(attempt: () => T | Promise<T>, timeoutSeconds = RUN_TIMEOUT_SECONDS): Promise<T> {
  return waitUntil(async () => {
    await sleep(700);
    return attempt();
  }, timeoutSeconds);
}

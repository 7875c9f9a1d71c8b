import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

// Without this, kubectl would fall back on whatever cluster the user's own kubeconfig names.
const home = process.env.K8S_FIXTURE_HOME;
if (!home || process.env.KUBECONFIG !== join(home, 'state/conf/admin.kubeconfig')) {
  throw new Error('these tests run only in the cluster that `npm run test:cluster` starts');
}

/** Images that the cluster holds. Nothing can be pulled, so containers need `imagePullPolicy: IfNotPresent`. */
export const IMAGES = { root: 'fixture.local/busybox', user: 'fixture.local/busybox:user', node: 'fixture.local/node' };
export const ISSUER = 'https://kubernetes.default.svc.cluster.local';

export function tryKubectl(args: string[], input?: string) {
  return spawnSync('kubectl', args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

export function kubectl(args: string[], input?: string) {
  const run = tryKubectl(args, input);
  if (run.status !== 0) throw new Error(`kubectl ${args.join(' ')} failed: ${run.stderr}`);
  return run.stdout;
}

export const getObject = (namespace: string, ...what: string[]) => JSON.parse(kubectl(['get', '-n', namespace, ...what, '-o', 'json']));

export const toListJson = (items: object[]) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items });

/** Applies YAML text or plain objects. */
export function apply(namespace: string, manifests: string | object[]) {
  return kubectl(['apply', '-n', namespace, '-f', '-'], typeof manifests === 'string' ? manifests : toListJson(manifests));
}

/** Polls until `attempt` stops throwing. */
export async function waitUntil<T>(attempt: () => T | Promise<T>, seconds = 90): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(300);
    }
  }
}

/** Gives the test file a namespace of its own, emptied of pods afterwards. */
export function useNamespace(name: string, labels: Record<string, string> = {}) {
  beforeAll(async () => {
    apply(name, [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } }]);
    await waitUntil(() => getObject(name, 'serviceaccount/default', 'configmap/kube-root-ca.crt'));
  });
  afterAll(() => {
    kubectl(['delete', '-n', name, 'cronjobs,jobs,deployments,statefulsets,daemonsets,replicasets', '--all', '--wait=false']);
    kubectl(['delete', '-n', name, 'pods', '--all', '--grace-period=1', '--wait=false']);
  });
  return name;
}

/** Waits until the namespace has pods and all are ready. */
export function waitForPods(namespace: string, ...selector: string[]) {
  const isReady = ({ status }: any) => status.conditions?.some((condition: any) => condition.type === 'Ready' && condition.status === 'True');
  return waitUntil(() => {
    const found = getObject(namespace, 'pods', ...selector);
    const pods = found.items ?? [found];
    const waiting = pods.filter((pod: any) => !isReady(pod)).map(({ metadata, status }: any) => `${metadata.name}: ${JSON.stringify(status.containerStatuses?.[0].state)}`);
    if (pods.length === 0 || waiting.length > 0) throw new Error(`the pods of ${namespace} are not ready: ${waiting.join(', ') || 'there are none'}`);
  }, 240);
}

/** Runs a shell script in a container; `target` is `pod-name` or `deployment/name`. */
export function runShell(namespace: string, target: string, script: string, container?: string) {
  return kubectl(['exec', '-n', namespace, target, ...container ? ['-c', container] : [], '--', 'sh', '-c', script]);
}

export const decodeClaims = (token: string) => JSON.parse(Buffer.from(token.split('.')[1], 'base64url').toString());

export const runClusterScript = (...args: string[]) => execFileSync(join(__dirname, 'cluster.sh'), args, { encoding: 'utf8' });

/** The cluster's version, such as `1.34`, and the gates that were turned on for it. */
export const VERSION = (process.env.K8S_VERSION ?? '1.34').split('.').slice(0, 2).join('.');
export const GATES = (process.env.K8S_FEATURE_GATES ?? '').split(',').filter((gate) => gate.endsWith('=true')).map((gate) => gate.split('=')[0]);

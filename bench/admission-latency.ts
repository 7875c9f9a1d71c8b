// Runs inside the test cluster. It sends the same dry-run request in turn to namespaces that differ only in their policies.
import { computeMedian, printTable } from './measure';
import { PolicyOptions } from '../src/admission/options';
import { createLargePod, createPod } from '../test/admission/pods';
import { createDryRun, createPolicies, deletePolicies, installPolicies } from '../test/cluster/admission-client';
import { apply, getObject, waitUntil } from '../test/cluster/cluster';

const VARIANTS: [namespace: string, options?: PolicyOptions][] = [
  ['latency-control'],
  ['latency-validating', { action: 'deny' }],
  ['latency-mutating', { rules: [], shortenApiToken: true }],
  ['latency-both', { action: 'deny', shortenApiToken: true }],
];

const TYPICAL_POD = createPod({
  volumes: [{ name: 'settings', configMap: { name: 'settings' } }, { name: 'tls', secret: { secretName: 'tls' } }, { name: 'tmp', emptyDir: {} }],
  mounts: ['settings', 'tls', 'tmp'].map((name) => ({ name, mountPath: `/${name}` })),
  container: { env: Array.from({ length: 10 }, (_, index) => ({ name: `SETTING_${index}`, value: 'value' })) },
  spec: { automountServiceAccountToken: true, initContainers: [{ name: 'migrate', image: 'app' }] },
});

async function measureLatency(title: string, pod: object, roundCount: number): Promise<string[]> {
  const samples = VARIANTS.map((): number[] => []);
  for (let round = 0; round < Number(process.env.BENCH_RUNS ?? roundCount); round++) {
    for (const offset of VARIANTS.keys()) {
      const index = (round + offset) % VARIANTS.length;
      const start = performance.now();
      const { isAdmitted, messages } = await createDryRun(VARIANTS[index][0], pod);
      samples[index].push(performance.now() - start);
      if (!isAdmitted) throw new Error(`${VARIANTS[index][0]} rejected the pod: ${messages}`);
    }
  }
  const [control, ...others] = samples.map(computeMedian);
  return [title, `${control.toFixed(1)} ms`, ...others.map((milliseconds) => `${(milliseconds / control).toFixed(2)}x`)];
}

async function main(): Promise<void> {
  const policies = VARIANTS.map(([namespace, options]) => options ? createPolicies(namespace, options) : []);
  try {
    for (const [index, [namespace, options]] of VARIANTS.entries()) {
      apply(namespace, [{ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } }]);
      await waitUntil(() => getObject(namespace, 'serviceaccount/default'));
      if (options) await installPolicies(namespace, policies[index]);
    }
    printTable('Admission latency', ['Pod', 'No policy', 'Validating', 'Mutating', 'Both'], [
      await measureLatency('Typical', TYPICAL_POD, 500),
      await measureLatency('Large', createLargePod(), 15),
    ]);
  } finally {
    deletePolicies(policies.flat());
  }
}

void main();

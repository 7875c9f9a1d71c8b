// What safety costs a cdk8s app: Secure Deployments with identities, beside the same manifests from cdk8s-plus-28 and JSON patches.
import { deepStrictEqual } from 'node:assert';
import { measureRatios, createNodeCommand, printTable, toTableRows, createTempDirectory } from './measure';
import { Manifest } from '../src/manifests/documents';
import { readManifests } from '../src/manifests/read';

const SHAPES = { own: 'an identity each', parties: 'AWS, Azure, Google and Vault in turn', shared: 'one identity for all' };

const CASES: [workloads: number, charts: number, shape: keyof typeof SHAPES, runs: number][] = [
  [1, 1, 'own', 31], [1000, 1, 'own', 11], [10_000, 1, 'own', 1], [1000, 1000, 'own', 3],
  [1, 1, 'parties', 31], [1000, 1, 'parties', 11], [10_000, 1, 'parties', 1], [1000, 1000, 'parties', 3],
  [10_000, 1, 'shared', 1],
];

function readObjects(directory: string): unknown[] {
  return [...readManifests([directory])].map((manifest) => (manifest as Manifest).object);
}

export async function run(): Promise<void> {
  const rows = await toTableRows(CASES, async ([workloads, charts, shape, runs]) => {
    const directories = [createTempDirectory(), createTempDirectory(), createTempDirectory()];
    const [stock, ...ours] = await measureRatios(['stock', 'library', 'policy'].map((builder, i) => {
      return createNodeCommand(builder, 'bench/programs/constructs-app.js', builder, shape, `${workloads}`, `${charts}`, directories[i]);
    }), runs);
    deepStrictEqual(readObjects(directories[1]), readObjects(directories[0]));
    const ratios = ours.flatMap(({ seconds, megabytes }) => [seconds, megabytes]).map((ratio) => `${ratio.toFixed(2)}x`);
    return [`${workloads}`, `${charts}`, SHAPES[shape], `${stock.seconds.toFixed(2)} s, ${stock.megabytes.toFixed(0)} MB`, ...ratios];
  });
  printTable('Constructs against cdk8s-plus-28 and JSON patches', [
    'Workloads', 'Charts', 'Identities', 'Stock', 'Time', 'Memory', 'Time with IdentityPolicy', 'Memory with IdentityPolicy',
  ], rows);
}

// `rotation status` on a real cluster that the benchmark starts, against the kubectl calls that it makes.
import assert from 'node:assert';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCliCommand, Command, measure, printTable, toTableRows } from './measure';
import { CREDENTIAL_LABEL } from '../src/rotation/names';
import { PHASE_LABEL } from '../src/rotation/status';
import { createTenants } from '../test/cli/rotation-fixtures';
import { DisposableCluster } from '../test/tools/clusters';
import { CLUSTER_SCRIPT } from '../test/tools/install-tool';

/** Writes a kubeconfig with `contextCount` contexts for `cluster`, each with its own copy of the credentials, as kubectl parses them all. */
async function writeKubeconfig(cluster: DisposableCluster, contextCount: number): Promise<string> {
  const config = JSON.parse(await cluster.runKubectl('config', 'view', '--minify', '--flatten', '-o', 'json'));
  const names = Array.from({ length: contextCount }, (_, index) => `cluster-${index}`);
  const file = join(cluster.home, `kubeconfig-${contextCount}`);
  writeFileSync(file, JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: names.map((name) => ({ ...config.clusters[0], name })),
    users: names.map((name) => ({ ...config.users[0], name })),
    contexts: names.map((name) => ({ name, context: { cluster: name, user: name } })),
  }));
  return file;
}

export async function run(): Promise<void> {
  await using cluster = await DisposableCluster.create();
  await cluster.start();
  await cluster.createObjects(createTenants(100));

  // Each case is: credentials in a cluster, contexts to read, contexts in the kubeconfig.
  const rows = await toTableRows([[1000, 1, 1], [10, 20, 20], [10, 4, 1000]], async ([credentialCount, contextCount, kubeconfigSize]) => {
    const prefix = ['env', `K8S_FIXTURE_HOME=${cluster.home}`, CLUSTER_SCRIPT, 'run', 'env', `KUBECONFIG=${await writeKubeconfig(cluster, kubeconfigSize)}`];
    const contexts = Array.from({ length: contextCount }, (_, index) => `--context=cluster-${index}`);
    const scope = credentialCount === 10 ? ['--namespace=tenant-0'] : [];
    const list = `kubectl "$context" get ${scope[0] ?? '--all-namespaces'} --chunk-size=0 --output=json`;
    const commands: Command[] = [
      createCliCommand('rotation status', 'rotation', 'status', '--format=json', ...scope, ...contexts),
      { name: 'kubectl', argv: ['sh', '-ec', `for context; do ${list} cronjobs -l ${CREDENTIAL_LABEL}; ${list} configmaps -l ${PHASE_LABEL}; done`, 'sh', ...contexts] },
    ].map(({ name, argv }) => ({ name, argv: [...prefix, ...argv] }));

    const [commandCost, kubectlCost] = await measure(commands, 3);
    const startTime = performance.now();
    const output = execFileSync(commands[0].argv[0], commands[0].argv.slice(1), { encoding: 'utf8', maxBuffer: 2 ** 28 });
    const elapsedSeconds = (performance.now() - startTime) / 1000;
    assert.equal(JSON.parse(output).credentials.length, credentialCount * contextCount);
    return [
      ...[credentialCount, contextCount, kubeconfigSize].map(String),
      `${commandCost.seconds.toFixed(2)} s`, `${(commandCost.seconds / kubectlCost.seconds).toFixed(2)}x`, `${elapsedSeconds.toFixed(1)} s`,
    ];
  });
  printTable('rotation status', ['Credentials in each', 'Contexts read', 'Contexts in the kubeconfig', 'CPU time', 'Against kubectl alone', 'Elapsed, one run'], rows);
}

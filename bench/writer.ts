// The same cdk8s-plus app, written by app.synth() and by FastWriter.
import { compare, createNodeCommand, createTempDirectory } from './measure';

export async function run(): Promise<void> {
  for (const [workloads, charts, runs] of [[1, 1, 31], [1000, 1, 9], [10_000, 1, 3], [2000, 2000, 3]]) {
    const createCommand = (name: string, writer: string) => createNodeCommand(name, 'bench/programs/writer-app.js', writer, `${workloads}`, `${charts}`, createTempDirectory());
    await compare(`Fast writer: ${workloads} workloads in ${charts} charts`, [createCommand('app.synth()', 'stock'), createCommand('FastWriter.synth(app)', 'fast')], runs);
  }
}

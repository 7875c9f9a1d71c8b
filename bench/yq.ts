// `synth` beside yq, both attaching one identity to every Deployment. yq checks nothing. It is installed with micromamba.
import { deepStrictEqual } from 'node:assert';
import { join } from 'node:path';
import { writeFleet } from './fleet';
import { compare, createTempDirectory } from './measure';
import { createSynthCommand, readObjects } from './synth-command';
import { installTool } from '../test/tools/install-tool';

const MOUNT = { name: 'orders', mountPath: '/var/run/orders', readOnly: true };
const VOLUME = { name: 'orders', projected: { defaultMode: 0o444, sources: [{ serviceAccountToken: { audience: 'orders', expirationSeconds: 3600, path: 'token' } }] } };
const EXPRESSION = `with(select(.kind == "Deployment").spec.template.spec; .containers[0].volumeMounts += [${JSON.stringify(MOUNT)}] | .volumes += [${JSON.stringify(VOLUME)}])`;

export async function run(): Promise<void> {
  const yq = join(installTool('go-yq=4.53.2'), 'yq');
  for (const [count, runs] of [[1000, 9], [10_000, 3]]) {
    const fleet = writeFleet(count);
    const [yqOutput, outputDirectory] = [join(createTempDirectory(), 'output.yaml'), createTempDirectory()];
    await compare(`synth against yq: ${count} workloads`, [
      { name: 'yq', argv: ['bash', '-c', 'exec "$0" "$1" "$2" >"$3"', yq, EXPRESSION, fleet, yqOutput] },
      createSynthCommand('synth', fleet, { outputDirectory }),
    ], runs);
    deepStrictEqual(readObjects(outputDirectory), readObjects(yqOutput));
  }
}

// `synth` beside stock cdk8s on the same job, and then on larger and differently shaped input.
import { deepStrictEqual } from 'node:assert';
import { statSync } from 'node:fs';
import { writeFleet } from './fleet';
import { compare, createNodeCommand, createTempDirectory } from './measure';
import { createSynthCommand, readObjects } from './synth-command';

/** Every Deployment is secured, and gets one identity. */
const SECURE = [{ kind: 'Deployment' }];

export async function run(): Promise<void> {
  for (const [count, runs] of [[1, 21], [1000, 15], [10_000, 5]]) {
    // Include rejects a file over 10 MiB, so both read the same objects from files of 5,000 workloads.
    const fleet = writeFleet(count, 'large-files');
    const [stockDirectory, outputDirectory] = [createTempDirectory(), createTempDirectory()];
    const include = createNodeCommand('Include and JSON patches', 'bench/programs/include-and-patch.js', fleet, stockDirectory);
    await compare(`synth: ${count} workloads`, [include, createSynthCommand('synth', fleet, { secure: SECURE, outputDirectory })], runs);
    deepStrictEqual(readObjects(outputDirectory), readObjects(stockDirectory));
  }

  const fleet = writeFleet(10_000);
  const attachTo = Array.from({ length: 10_000 }, (_, i) => ({ labels: { 'app.kubernetes.io/part-of': 'shop', 'app.kubernetes.io/name': `service-${i}` } }));
  await compare('synth: other shapes', [
    createSynthCommand(`10,000 workloads in one file of ${Math.round(statSync(fleet).size / 1e6)} MB`, fleet, { secure: SECURE }),
    createSynthCommand('in 10,000 files', writeFleet(10_000, 'files'), { secure: SECURE }),
    createSynthCommand('in one List', writeFleet(10_000, 'yaml-list'), { secure: SECURE }),
    createSynthCommand('in one JSON List', writeFleet(10_000, 'json-list'), { secure: SECURE }),
    createSynthCommand('with 10,000 selectors', fleet, { secure: SECURE, attachTo }),
    createSynthCommand('100,000 workloads', writeFleet(100_000), { secure: SECURE }),
  ], 3);
}

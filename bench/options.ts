// The options of the commands and the other constructs, each beside the nearest run without it. Every workload has a finding.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { writeFleet, writeYamlFile } from './fleet';
import { Command, createCliCommand, createNodeCommand, createTempDirectory, measure, printTable } from './measure';
import { installTool } from '../test/tools/install-tool';

/** A reference, and the commands to compare with it. */
type Comparison = [reference: Command, ...others: Command[]];

const SIZES = [[1, 9], [2000, 3]];
const ISSUER = 'https://oidc.example.com/production';

function compareCheckOptions(count: number): Comparison {
  const path = writeFleet(count, 'files');
  const baseline = join(createTempDirectory(), 'baseline.json');
  const writeBaseline = createCliCommand('`--write-baseline`', 'check', path, '--write-baseline', baseline);
  execFileSync(writeBaseline.argv[0], writeBaseline.argv.slice(1), { stdio: 'ignore' });
  return [
    createCliCommand('`check`', 'check', path),
    writeBaseline,
    createCliCommand('`--baseline`', 'check', path, '--baseline', baseline),
    createCliCommand('`--format sarif`', 'check', path, '--format=sarif'),
    createCliCommand('`--exclude`, twice', 'check', path, '--exclude=testdata', '--exclude=docs/**/*.yaml'),
    createCliCommand('`inventory --format mermaid`', 'inventory', path, '--format=mermaid'),
    createCliCommand('`fix --diff`', 'fix', path, '--diff'),
  ];
}

function compareRenderers(count: number): Comparison[] {
  const env = { PATH: [installTool('kubernetes-helm=4.2.0'), installTool('kustomize=5.8.1'), process.env.PATH].join(delimiter) };
  const chart = join(createTempDirectory(), 'chart');
  mkdirSync(chart);
  renameSync(writeFleet(count, 'files'), join(chart, 'templates'));
  writeYamlFile('Chart.yaml', { apiVersion: 'v2', name: 'fleet', version: '1.0.0' }, chart);
  // kustomize takes nearly as long for a tenth of the workloads as helm does for all.
  const overlay = writeFleet(Math.ceil(count / 10), 'files');
  writeYamlFile('kustomization.yaml', { resources: readdirSync(overlay) }, overlay);
  return [
    [{ name: '`helm template`', argv: ['helm', 'template', chart], env }, { ...createCliCommand('`check --render`', 'check', chart, '--render'), env }],
    [
      { name: '`kustomize build`, a tenth of the workloads', argv: ['kustomize', 'build', overlay], env },
      { ...createCliCommand('`check --render`', 'check', overlay, '--render'), env },
    ],
  ];
}

function compareSynthOptions(count: number): Comparison {
  const resources = writeFleet(count);
  const identities = Array.from({ length: count }, (_, index) => {
    return { name: `role-${index}`, aws: { roleArn: `arn:aws:iam::111122223333:role/role-${index}` }, attachTo: [{ name: `service-${index}` }] };
  });
  const blueprint = writeYamlFile('blueprint.yaml', { resources: [resources], identities }, dirname(resources));
  const createSynthCommand = (name: string, ...args: string[]): Command => {
    return createCliCommand(name, 'synth', blueprint, '--issuer', ISSUER, '--output', createTempDirectory(), ...args);
  };
  return [
    createSynthCommand('`synth`, an AWS role each'),
    createSynthCommand('JSON trust documents', '--trust-output', createTempDirectory()),
    createSynthCommand('A Terraform module', '--trust-output', createTempDirectory(), '--trust-format=terraform'),
    createCliCommand('`fix --blueprint --diff`', 'fix', '--blueprint', blueprint, '--diff'),
  ];
}

function compareConstructs(count: number): Comparison {
  const createAppCommand = (name: string, variant: string): Command => {
    return createNodeCommand(name, 'bench/programs/options-app.js', variant, `${count}`, join(createTempDirectory(), 'dist'));
  };
  return [
    createAppCommand('An app of `SecureDeployment`, an AWS role each', 'secure'),
    createAppCommand('`with()` instead', 'mixin'),
    createAppCommand('`TrustFiles` as Terraform', 'terraform'),
    createAppCommand('`IdentityAdmissionPolicy`', 'admission'),
    createAppCommand('A `RotatingCertificate` each', 'certificate'),
  ];
}

export async function run(): Promise<void> {
  const rows: string[][] = [];
  for (const [count, runs] of SIZES) {
    let rowIndex = 0;
    for (const commands of [compareCheckOptions(count), ...compareRenderers(count), compareSynthOptions(count), compareConstructs(count)]) {
      const [reference, ...costs] = await measure(commands, runs);
      costs.forEach(({ seconds }, index) => {
        const row = rows[rowIndex++] ??= [commands[0].name, commands[index + 1].name];
        row.push(`${(seconds / reference.seconds).toFixed(2)}x of ${reference.seconds.toFixed(2)} s`);
      });
    }
  }
  printTable('Options', ['Reference', 'Variant', ...SIZES.map(([count]) => `${count} workloads`)], rows);
}

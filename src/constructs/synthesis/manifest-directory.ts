import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { App, Yaml } from 'cdk8s';

const CLI_CONFIG_FILE = 'cdk8s.yaml';
const CLI_DEFAULT_OUTPUT = 'dist';

/** `cdk8s synth --format helm` passes the app the templates directory of the Helm chart that it has created. */
export function isHelmTemplateDirectory(outdir: string): boolean {
  return basename(outdir) === 'templates' && existsSync(join(dirname(outdir), 'Chart.yaml'));
}

/** The output directory that the user knows. cdk8s-cli gives the app another `outdir` for two of its options. */
export function findManifestDirectory({ outdir }: App): string {
  if (outdir !== process.env.CDK8S_OUTDIR) return outdir;
  const parent = dirname(outdir);
  if (isHelmTemplateDirectory(outdir)) return parent;
  // `cdk8s synth --stdout` passes a temporary directory.
  if (parent !== resolve(tmpdir()) || !/^cdk8s-\w{6}$/.test(basename(outdir))) return outdir;
  return (existsSync(CLI_CONFIG_FILE) && Yaml.load(CLI_CONFIG_FILE)[0]?.output) || CLI_DEFAULT_OUTPUT;
}

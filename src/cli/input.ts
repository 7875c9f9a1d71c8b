// The options that select the input of `check` and `inventory`, and that describe its cluster.
import { statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { parseChoice, validateNamespaceOption } from './command';
import { Coverage } from './coverage';
import { readFiles } from './file-input';
import { printInputError } from './output';
import { throwValidationError } from '../common/errors';
import { validateClusterSettings, ClusterSettings, PLATFORMS } from '../kubernetes/cluster';
import { STDIN, STDIN_NAME } from '../manifests/files';
import { IndexedInput } from '../manifests/index-reader';
import { InputError } from '../manifests/input-error';

export const CLUSTER_OPTIONS = {
  'issuer': { type: 'string' },
  'platform': { type: 'string', default: 'kubernetes' },
  'kubernetes-version': { type: 'string' },
  'feature-gates': { type: 'string', default: '' },
} as const;

export const CLUSTER_OPTIONS_HELP = `  --issuer URL              the issuer of the cluster's tokens
  --platform NAME           ${PLATFORMS.join(', ')} (default: kubernetes)
  --kubernetes-version 1.N  the cluster's version
  --feature-gates A,B       feature gates, each as A, A=true or A=false`;

export const INPUT_OPTIONS = {
  ...CLUSTER_OPTIONS,
  exclude: { type: 'string', multiple: true },
  render: { type: 'boolean' },
  context: { type: 'string', multiple: true },
  namespace: { type: 'string', short: 'n' },
} as const;

export const INPUT_HELP = `PATH is a YAML or JSON file, a directory, or - for standard input, which is also
read when neither a path nor --context is given.`;

export const INPUT_OPTIONS_HELP = `  --exclude GLOB            omit matching files and directories; repeatable
  --render                  run helm and kustomize on charts and overlays, offline
  --context NAME            read this cluster through kubectl; repeatable
  -n, --namespace NAME      the only namespace to read from a cluster, and the
                            namespace of manifests that have none
${CLUSTER_OPTIONS_HELP}`;

interface InputValues {
  readonly 'exclude'?: string[];
  readonly 'render'?: boolean;
  readonly 'context'?: string[];
  readonly 'namespace'?: string;
  readonly 'issuer'?: string;
  readonly 'platform': string;
  readonly 'kubernetes-version'?: string;
  readonly 'feature-gates': string;
}

export function parseClusterOptions(values: Pick<InputValues, keyof typeof CLUSTER_OPTIONS>): ClusterSettings {
  const cluster = {
    platform: parseChoice('platform', values.platform, PLATFORMS),
    kubernetesVersion: values['kubernetes-version'],
    featureGates: values['feature-gates'].split(',').map((gate) => gate.trim()).filter(Boolean),
    issuer: values.issuer,
  };
  validateClusterSettings(cluster);
  return cluster;
}

/** One input for all paths, and one for each context. It prints each input error. */
export async function readInputs(
  positionals: readonly string[], values: InputValues, command: 'check' | 'inventory',
): Promise<{ inputs: IndexedInput[]; coverage: Required<Coverage> }> {
  const { exclude: excludeGlobs = [], render = false, context: contexts = [], namespace } = values;
  const cluster = parseClusterOptions(values);
  validateNamespaceOption(namespace);
  const readsDefaultInput = positionals.length === 0 && contexts.length === 0;
  if (readsDefaultInput && isatty(0)) throwValidationError('there is no input', 'give a file, a directory or --context, or pipe manifests in');
  const paths = readsDefaultInput ? [STDIN] : positionals;

  const inputs: IndexedInput[] = [];
  if (paths.length > 0) inputs.push(assertHasManifests(await readFiles(paths, cluster, { excludeGlobs, render, namespace }), paths, excludeGlobs));
  if (contexts.length > 0) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- node:child_process is loaded only when it is needed
    const { readClusters }: typeof import('./cluster-input') = require('./cluster-input');
    inputs.push(...await readClusters(contexts, cluster, { namespace, command }));
  }

  const coverage = {
    objects: inputs.reduce((sum, input) => sum + input.objectCount, 0),
    workloads: inputs.reduce((sum, input) => sum + input.countWorkloads(), 0),
    // The overlays of one base repeat its skipped objects.
    skipped: [...new Map(inputs.flatMap(({ skipped }) => skipped).map((entry) => [JSON.stringify(entry), entry])).values()],
    errors: inputs.flatMap(({ errors }) => errors),
  };
  coverage.errors.forEach(printInputError);
  return { inputs, coverage };
}

/** A run that read nothing fails, as the command before it in a pipe may have failed. A directory with only skipped input does not. */
export function assertHasManifests(input: IndexedInput, paths: readonly string[], excludeGlobs: readonly string[]): IndexedInput {
  const { objectCount, errors, skipped } = input;
  if (objectCount > 0 || errors.length > 0) return input;
  if (skipped.length > 0 && paths.some((path) => path !== STDIN && statSync(path, { throwIfNoEntry: false })?.isDirectory())) return input;
  for (const { file, line, reason } of skipped) printInputError(new InputError(reason, file, line ? { line, column: 1 } : undefined));
  const names = paths.map((path) => path === STDIN ? STDIN_NAME : path).join(', ');
  return throwValidationError(`found no Kubernetes manifest in ${names}`, `give YAML or JSON objects that have an apiVersion and a kind${excludeGlobs.length > 0 ? ', or narrow --exclude' : ''}`);
}

// Renders a chart with its default values. Helm's messages can quote values, so they are classified and never printed.
import { globSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { addRenderedOutput, RENDER_TIMEOUT_SECONDS } from './render-output';
import { runSubprocess, SubprocessError } from './subprocess';
import { readSource } from '../manifests/files';
import { HelmLocator } from '../manifests/helm-locator';
import { IndexedInput } from '../manifests/index-reader';
import { InputError } from '../manifests/input-error';

export interface HelmOptions {
  readonly namespace?: string;
  readonly kubernetesVersion?: string;
}

/** The first pattern that matches Helm's standard error gives the reason. */
const SKIP_REASONS: [RegExp, string][] = [
  [/missing in charts\/ directory/, 'Helm chart with missing dependencies; run `helm dependency build` first'],
  [/library charts are not installable/, 'Helm library chart, which has no objects of its own'],
  [/unknown flag: --skip-schema-validation/, 'Helm chart that only Helm 3.16 or later can render offline'],
  [/requires kubeVersion/, 'Helm chart for another Kubernetes version; set --kubernetes-version'],
  [/execution error|nil pointer|specifications of the schema/, 'Helm chart that does not render with its default values; pipe in `helm template --values FILE`'],
];
const SYNTAX_ERROR = /parse error (?:at \(|on )[^/\n]+\/([^:\n]+)(?::(\d+))?/;

/** Runs `helm template`. The returned function adds the result to an input, so that the caller decides the order. */
export async function renderChart(chartFile: string, { namespace = 'default', kubernetesVersion }: HelmOptions): Promise<(input: IndexedInput) => void> {
  const directory = dirname(chartFile);
  const args = [
    'template', resolve(directory), `--namespace=${namespace}`,
    ...kubernetesVersion ? [`--kube-version=${kubernetesVersion}`] : [],
    ...mayDownloadSchema(directory) ? ['--skip-schema-validation'] : [],
  ];
  try {
    const output = await runSubprocess('helm', args, { timeoutSeconds: RENDER_TIMEOUT_SECONDS });
    return (input) => {
      const locator = new HelmLocator(chartFile, output);
      const objectCount = addRenderedOutput(input, chartFile, output, (manifest) => locator.createLocation(manifest));
      if (objectCount === 0) input.skipped.push({ file: chartFile, reason: 'Helm chart that renders no objects with its default values' });
    };
  } catch (error) {
    if (!(error instanceof SubprocessError)) throw error;
    return (input) => addFailure(input, chartFile, error);
  }
}

/** Helm downloads a remote `$ref` of a values schema. A packaged subchart may have one too. */
function mayDownloadSchema(directory: string): boolean {
  return globSync(['**/values.schema.json', '**/charts/*.tgz'], { cwd: directory }).some((file) => {
    return file.endsWith('.tgz') || /"\$(?:ref|dynamicRef|id)"\s*:\s*"https?:|"\$schema"\s*:\s*"(?!https?:\/\/json-schema\.org\/)/.test(readSource(join(directory, file)).text);
  });
}

function addFailure(input: IndexedInput, chartFile: string, { message, stderr }: SubprocessError): void {
  const reason = SKIP_REASONS.find(([pattern]) => pattern.test(stderr))?.[1];
  const [, template, line] = SYNTAX_ERROR.exec(stderr) ?? [];
  if (!reason && template) {
    const position = line ? { line: Number(line), column: 1 } : undefined;
    input.errors.push(new InputError('has a syntax error; run `helm template` on the chart for details', join(dirname(chartFile), template), position));
  } else {
    input.skipped.push({ file: chartFile, reason: reason ?? `${message}; run \`helm template\` on the chart for details` });
  }
}

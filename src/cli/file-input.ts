// Reads files, directories and standard input for `check` and `inventory`.
import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { ClusterSettings } from '../kubernetes/cluster';
import { getGroupDirectory } from '../kubernetes/definition-index';
import { DiscoveredFile, discoverFiles, isChartSubdirectory } from '../manifests/discovery';
import { MissingApiVersionError } from '../manifests/documents';
import { IndexedInput } from '../manifests/index-reader';
import { InputError } from '../manifests/input-error';
import { KustomizationTree } from '../manifests/kustomization';
import { readManifestFile, ReadResult } from '../manifests/read';
import { skipUnparsableFile } from '../manifests/skipped';

export interface FileInputOptions {
  readonly excludeGlobs: readonly string[];
  readonly render: boolean;
  /** For objects that have none. */
  readonly namespace?: string;
}

const UNRENDERED_REASONS = {
  chart: 'Helm chart; `check` and `inventory` read it with --render',
  kustomization: 'kustomization, whose files are checked without its patches; `check` and `inventory` apply them with --render',
  patch: 'Kustomize patch without an apiVersion; `check` and `inventory` apply it with --render',
};

export async function readFiles(
  paths: readonly string[], cluster: ClusterSettings, options: FileInputOptions,
  input: IndexedInput = new IndexedInput(cluster, { defaultNamespace: options.namespace }),
): Promise<IndexedInput> {
  const files: DiscoveredFile[] = [];
  for (const result of discoverFiles(paths, options.excludeGlobs)) {
    if (result instanceof InputError) input.addResult((paths.includes(result.file) ? undefined : skipUnparsableFile(result, undefined)) ?? result);
    else files.push(result);
  }
  const charts = omitSubcharts(files.filter(({ type }) => type === 'chart').map(({ path }) => path));
  const kustomizations = files.filter(({ type }) => type === 'kustomization').map(({ path }) => path);

  let renderedFiles = new Set<string>();
  if (options.render) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- node:child_process is loaded only when it is needed
    const { renderAll }: typeof import('./render') = require('./render');
    renderedFiles = await renderAll(input, charts, kustomizations, { namespace: options.namespace, kubernetesVersion: cluster.kubernetesVersion });
  } else {
    for (const file of charts) input.skipped.push({ file, reason: UNRENDERED_REASONS.chart });
    for (const file of kustomizations) input.skipped.push({ file, reason: UNRENDERED_REASONS.kustomization });
  }
  // A chart that was not rendered may use the ServiceAccounts in and next to its directory.
  const skippedFiles = new Set(input.skipped.map(({ file }) => file));
  for (const file of charts.filter((chart) => skippedFiles.has(chart))) {
    input.objectIndex.releaseDirectories.add(getGroupDirectory(file)).add(getGroupDirectory(dirname(file)));
  }

  const skipPatchError = createPatchErrorFilter(kustomizations);
  for (const file of files) {
    if (file.type === 'chart' || (renderedFiles.size > 0 && renderedFiles.has(getRealPath(file.path)))) continue;
    for (const result of readManifestFile(file)) input.addResult(skipPatchError(result));
  }
  input.groupLivePods();
  return input;
}

/** A patch with a `target` needs no `apiVersion`. The returned function lists such a file as skipped, and passes on any other result. */
function createPatchErrorFilter(kustomizations: readonly string[]): (result: ReadResult) => ReadResult {
  let patchFiles: Set<string> | undefined;
  return (result) => {
    if (!(result instanceof MissingApiVersionError)) return result;
    patchFiles ??= new Set(kustomizations.flatMap((path) => new KustomizationTree(path).patchFiles));
    return patchFiles.has(getRealPath(result.file)) ? { file: result.file, line: result.line, reason: UNRENDERED_REASONS.patch } : result;
  };
}

/** A subchart is rendered by its parent. */
function omitSubcharts(chartFiles: readonly string[]): string[] {
  const directories = new Set(chartFiles.map((file) => resolve(file, '..')));
  return chartFiles.filter((file) => {
    const parent = resolve(file, '../..');
    return !(isChartSubdirectory(parent, 'charts') && directories.has(dirname(parent)));
  });
}

/** Standard input and pipes have none. */
function getRealPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

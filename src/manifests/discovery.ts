// Finds the manifests, Helm charts and kustomizations in a repository.
import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { findFiles } from './files';
import { InputError } from './input-error';
import { throwValidationError } from '../common/errors';

export const CHART_FILE = 'Chart.yaml';
export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export interface DiscoveredFile {
  /** A chart is represented by its Chart.yaml. Its templates are not listed. */
  readonly type: 'manifest' | 'chart' | 'kustomization';
  readonly path: string;
  /** Whether the user passed this file itself, and so expects it to be a manifest. */
  readonly isExplicit: boolean;
}

/**
 * The YAML and JSON files at or below `paths`.
 *
 * @param excludeGlobs relative to the working directory or to the element of `paths`. One without a slash matches a name at any depth.
 */
export function* discoverFiles(paths: readonly string[], excludeGlobs: readonly string[] = []): Generator<DiscoveredFile | InputError> {
  const explicitPaths = new Set(paths);
  const matchesGlob = picomatch(excludeGlobs.flatMap(expandGlob), { dot: true, nonegate: true, windows: process.platform === 'win32' });
  const isExcluded = (path: string, root: string): boolean => (path !== root && isChartSubdirectory(path, 'templates'))
    || (excludeGlobs.length > 0 && (matchesGlob(relative('.', path)) || matchesGlob(relative(root, path))));

  for (const path of findFiles(paths, [], isExcluded)) {
    yield path instanceof InputError ? path : { type: getFileType(basename(path)), path, isExplicit: explicitPaths.has(path) };
  }
}

function getFileType(name: string): DiscoveredFile['type'] {
  if (name === CHART_FILE) return 'chart';
  return KUSTOMIZATION_FILES.includes(name) ? 'kustomization' : 'manifest';
}

/** Whether `path` is the directory `name` of a Helm chart. */
export function isChartSubdirectory(path: string, name: 'templates' | 'charts'): boolean {
  return path.includes(name) && basename(path) === name && existsSync(join(dirname(path), CHART_FILE));
}

/** The patterns for what `glob` matches and for everything below that. */
function expandGlob(glob: string): string[] {
  const trimmed = glob.replace(/\/$/, '');
  if (trimmed === '') throwValidationError('--exclude is empty', 'give it a glob, such as "test/**"');
  const anchored = isAbsolute(trimmed) ? relative('.', trimmed) || '**' : trimmed;
  const pattern = trimmed.includes('/') ? anchored : `**/${trimmed}`;
  return [pattern, `${pattern}/**`];
}

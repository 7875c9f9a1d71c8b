import { basename } from 'node:path';
import { CHART_FILE } from '../manifests/discovery';
import { Manifest } from '../manifests/documents';
import { IndexedInput, ObjectLocation } from '../manifests/index-reader';
import { InputError } from '../manifests/input-error';
import { isSkipped, parseManifests } from '../manifests/read';
import { Source } from '../manifests/source';

export const RENDER_TIMEOUT_SECONDS = 120;

/** Adds the output of helm or kustomize to `input`, and returns its object count. `file` is the Chart.yaml or the kustomization file. */
export function addRenderedOutput(input: IndexedInput, file: string, output: string, createLocation: (manifest: Manifest) => ObjectLocation): number {
  const previousCount = input.objectCount;
  for (const result of parseManifests(new Source(file, output))) {
    if (result instanceof InputError) input.errors.push(new InputError(`renders output that, at line ${result.line}, ${result.message}`, file));
    else if (isSkipped(result)) input.skipped.push({ file, reason: `rendered ${result.reason}` });
    else input.addObject(result.object, createLocation(result), file, basename(file) === CHART_FILE ? 'helm' : undefined);
  }
  return input.objectCount - previousCount;
}

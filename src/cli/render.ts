import { mapWithProgress } from './progress';
import { HelmOptions, renderChart } from './render-helm';
import { renderKustomizations } from './render-kustomize';
import { IndexedInput } from '../manifests/index-reader';

/** Adds the objects of the charts and overlays to `input`, and returns the real paths of the files that kustomize loaded. */
export async function renderAll(
  input: IndexedInput, chartFiles: readonly string[], kustomizationFiles: readonly string[], options: HelmOptions,
): Promise<Set<string>> {
  for (const addChart of await mapWithProgress('Rendering charts', chartFiles, (file) => renderChart(file, options))) addChart(input);
  return renderKustomizations(kustomizationFiles, input);
}

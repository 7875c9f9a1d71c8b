// Every blueprint test runs through a file and through a chart. This is the chart's half.
import { ApiObject, App, Chart } from 'cdk8s';
import { Blueprint } from '../../src';
import { compileBlueprint } from '../../src/blueprint/compile';
import { readLayers } from '../../src/blueprint/extends';
import { readResources } from '../../src/blueprint/resources';
import { findWorkloads } from '../../src/kubernetes/workload';
import { ManifestStream } from '../../src/manifests/stream';

/** The parts of the objects that a blueprint may edit, without the null values, which cdk8s drops. */
function getEditableParts(objects: any[]) {
  const parts = objects.flatMap((object): unknown[] => object.kind === 'ServiceAccount'
    ? [object.metadata?.annotations ?? {}]
    : findWorkloads(object).map(({ spec, metadata }) => ({ spec, annotations: metadata.annotations ?? {} })));
  return JSON.parse(JSON.stringify(parts, (_, value) => value ?? undefined));
}

/** Applies the blueprint to a chart of the same resources. Returns nothing if those cannot be read. */
function synthChart(file: string, paths: string[], policy: boolean) {
  const chart = new Chart(new App(), 'chart');
  const blueprint = Blueprint.fromFile(file);
  const compiled = compileBlueprint(readLayers(file));
  let entries;
  try {
    entries = readResources(compiled, new ManifestStream(), { paths });
  } catch {
    return undefined;
  }
  entries.forEach(({ object }, index) => {
    // cdk8s cannot render a bigint.
    new ApiObject(chart, `object-${index}`, JSON.parse(JSON.stringify(object, (_, value) => typeof value === 'bigint' ? Number(value) : value)));
  });
  blueprint.applyTo(chart, { policy });
  const warn = jest.spyOn(console, 'warn').mockImplementation();
  try {
    return chart.toJson();
  } finally {
    warn.mockRestore();
  }
}

/** Asserts that a chart gets the edits that the files got, or fails for the same error-level findings. */
export function expectSameResultInChart(file: string, paths: string[], objects: object[], errors: readonly { rule: string }[]) {
  if (errors.length === 0) expect(getEditableParts(synthChart(file, paths, true)!)).toEqual(getEditableParts(objects));
  else expect(() => synthChart(file, paths, true)).toThrow(new RegExp(errors.map(({ rule }) => `(?=[^]*\\[${rule}\\])`).join('')));
}

/** Asserts that a chart fails with the cause that the files failed with. */
export function expectSameErrorInChart(file: string, paths: string[], message: string) {
  // The location and the object's name differ.
  const cause = message.replace(/^[A-Z]\w+\/\S+: /, '').replace(/ \(selected at .*/, '');
  let manifests;
  try {
    manifests = synthChart(file, paths, true);
  } catch (error) {
    expect((error as Error).message).toContain(cause);
  }
  expect(manifests).toBeUndefined();
}

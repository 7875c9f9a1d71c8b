// How constructs take part in a synthesis. The first request of an app connects cdk8s's entry points to the pipeline.
import { ApiObject, Chart } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getManifest, synthesize } from './chart-synthesis';
import { createRegistry, findRegistry, ObjectGenerator, Registry, WorkloadRequests } from './registry';
import { interceptToJson } from './to-json';
import { listDefiners, wrapMethod } from './wrap-method';
import { JsonObject } from '../../common/values';

export function getRegistry(construct: IConstruct): Registry {
  const existing = findRegistry(construct);
  if (existing) return existing;
  wrapEntryPoints(construct.node.root);
  return createRegistry(construct);
}

/** The class is taken from the app, which may come from another copy of cdk8s. Apps with no registry are not affected. */
function wrapEntryPoints(app: IConstruct): void {
  for (const name of ['synth', 'synthYaml']) {
    wrapMethod(listDefiners(app, name).at(-1)!, name, (original) => function (this: IConstruct) {
      return synthesize(this, () => original.call(this), { writesFiles: name === 'synth' });
    });
  }
  // Chart.toJson() and Testing.synth() call this.
  wrapMethod(listDefiners(app.constructor, '_synthChart').at(-1)!, '_synthChart', (original) => function (this: unknown, chart: Chart) {
    return synthesize(chart, () => original.call(this, chart), { writesFiles: false });
  });
}

/** Makes `toJson()` return the edited manifest also when it is called outside a synthesis. */
export function interceptObject(object: ApiObject): void {
  interceptToJson(object, getManifest);
}

export function getWorkloadRequests(workload: ApiObject): WorkloadRequests {
  interceptObject(workload);
  return getRegistry(workload).workloads.getOrInsert(workload, { attachments: [] });
}

/** @param check throws a ValidationError if the object's final manifest is wrong */
export function addManifestCheck(object: ApiObject, check: (manifest: JsonObject) => void): void {
  interceptObject(object);
  getRegistry(object).manifestChecks.getOrInsert(object, []).push(check);
}

export function addCaBundleTarget(object: ApiObject, authority: IConstruct): void {
  interceptObject(object);
  getRegistry(object).caBundleTargets.getOrInsert(object, []).push(authority);
}

/** `generate` runs once in each synthesis, after identities are bound. Its objects stay in the tree until that synthesis ends. */
export function addObjectGenerator(scope: IConstruct, generate: ObjectGenerator['generate']): void {
  getRegistry(scope).generators.push({ scope, generate });
}

/** Runs a check that calls `toJson()`. While a synthesis is loading its objects, the check waits until their manifests are final. */
export function runAfterMutation(construct: IConstruct, check: () => void): void {
  const activeSynthesis = getRegistry(construct).activeSyntheses.at(-1);
  if (activeSynthesis) activeSynthesis.runAfterMutation(check);
  else check();
}

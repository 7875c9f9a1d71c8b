// Starts and ends a synthesis of an app, a chart or a single object. No manifest outlives it.
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { ChartHost, SynthesisOptions } from './chart-host';
import { updateConstructTree } from './dedicated-service-accounts';
import { findRegistry, Registry } from './registry';
import { renderOriginal } from './to-json';
import { runPipeline } from '../../blueprint/pipeline';
import { JsonObject } from '../../common/values';

/** Runs the pipeline over an app or a chart. Its last phase is `write`, the method of cdk8s that was called. */
export function synthesize<T>(scope: IConstruct, write: () => T, options: Pick<SynthesisOptions, 'writesFiles'>): T {
  const registry = findRegistry(scope);
  if (!registry || registry.activeSyntheses.length > 0) return write();
  // Validations come first, as one may explain why rendering would fail, or may modify constructs. cdk8s reports their errors.
  const constructs = scope.node.root.node.findAll();
  if (constructs.flatMap(({ node }) => node.validate()).length > 0) return write();

  updateConstructTree(registry, constructs);
  return runSynthesis(registry, new ChartHost(registry, scope, write, { ...options, getManifest }));
}

/** The final manifest of an object: from an active synthesis, or else from a synthesis of that object alone. */
export function getManifest(object: ApiObject): JsonObject {
  const registry = findRegistry(object)!;
  for (const { manifests, scope } of registry.activeSyntheses) {
    if (manifests.has(object)) return manifests.get(object)!;
    // Its own synthesis is rendering a lazy value that reads it.
    if (scope === object) return renderOriginal(object);
  }
  const host: ChartHost<JsonObject> = new ChartHost(registry, object, () => host.manifests.get(object)!, { writesFiles: false, getManifest });
  return runSynthesis(registry, host);
}

function runSynthesis<T>({ activeSyntheses }: Registry, host: ChartHost<T>): T {
  activeSyntheses.push(host);
  try {
    return runPipeline(host);
  } finally {
    activeSyntheses.pop();
    host.removeGeneratedObjects();
  }
}

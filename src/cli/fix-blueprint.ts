// `fix --blueprint`, which is loaded only for that option.
import { printEditWarnings } from './edit-warnings';
import { printError } from './output';
import { CompiledBlueprint, compileBlueprint } from '../blueprint/compile';
import { readLayers } from '../blueprint/extends';
import { applyBlueprint } from '../blueprint/file-synthesis';
import { JsonObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { describeObject, findWorkloads, getObjectName } from '../kubernetes/workload';
import { Manifest } from '../manifests/documents';
import { InputError } from '../manifests/input-error';

/** Throws an InputError or InputErrors. */
export function readBlueprint(file: string, cluster: ClusterSettings, namespace?: string): CompiledBlueprint {
  const blueprint = compileBlueprint(readLayers(file), { namespace, cluster });
  return { ...blueprint, cluster: { ...cluster, ...blueprint.cluster } };
}

/** The intended value of each manifest that the blueprint changes. Throws an InputError or InputErrors. */
export function listBlueprintEdits(blueprint: CompiledBlueprint, manifests: readonly Manifest[]): Map<Manifest, JsonObject> {
  const intendedObjects = new Map<Manifest, JsonObject>();
  const { generated, warnings } = applyBlueprint(blueprint, omitPatches(manifests), {
    isInPlace: true,
    onEdited: (edits) => edits.forEach(({ manifest, intended }) => intendedObjects.set(manifest, intended)),
  });
  if (generated.length > 0) {
    throw new InputError(`generates ${describeObject(generated[0])}, and fix adds no object; use synth for a blueprint with rotation`, blueprint.files.at(-1)!);
  }
  printEditWarnings(warnings);
  if (blueprint.trustDocuments) printError('fix writes no trust documents; write them with synth --trust-output');
  return intendedObjects;
}

/** A Kustomize patch would repeat the edit of the workload that it applies to. */
function omitPatches(manifests: readonly Manifest[]): Manifest[] {
  const getKey = ({ object }: Manifest): string => `${object.kind}/${getObjectName(object)}`;
  const patches = new Set(manifests.filter(({ object }) => findWorkloads(object).some(({ isPatch }) => isPatch)));
  const baseKeys = new Set(manifests.filter((manifest) => !patches.has(manifest)).map(getKey));
  return manifests.filter((manifest) => !patches.has(manifest) || !baseKeys.has(getKey(manifest)));
}

// After pkg/pod and pkg/workspace in tektoncd/pipeline.
import { hasObjectAt, listItemPaths, PodBuilder } from './pod-builder';
import { PodSource } from './pod-source';
import { FieldPath, JsonObject, isObject, readString } from '../../common/values';
import { getField, Workload } from '../workload';

const SPEC = ['spec'];
const POD_TEMPLATE_FIELDS = ['automountServiceAccountToken', 'securityContext', 'hostNetwork', 'nodeSelector'];
const WORKSPACE_TYPES = ['projected', 'secret', 'configMap'];
const RUN_IS_UNKNOWN = 'the TaskRun or PipelineRun can add to the pod';

export function readTaskPods(source: PodSource): Workload[] {
  return [readTask(source, SPEC).toWorkload(RUN_IS_UNKNOWN)];
}

/** One pod for each task that is defined inline. */
export function readPipelinePods(source: PodSource, pipelinePath: FieldPath = SPEC): Workload[] {
  return ['tasks', 'finally']
    .flatMap((list) => listItemPaths(source.object, [...pipelinePath, list]))
    .filter((path) => hasObjectAt(source.object, path, 'taskSpec'))
    .map((path) => readTask(source, [...path, 'taskSpec']).toWorkload(RUN_IS_UNKNOWN));
}

export function readTaskRunPods(source: PodSource): Workload[] {
  const isInline = hasObjectAt(source.object, SPEC, 'taskSpec');
  const builder = isInline ? readTask(source, [...SPEC, 'taskSpec']) : createUnknownTask(source);
  applyRun(builder, source.object, SPEC);
  if (!isInline) return [builder.toWorkload('the Task is defined elsewhere')];
  return [builder.toWorkload(builder.spec.serviceAccountName ? undefined : "the controller's defaults can complete the pod")];
}

/** One pod with what the run gives to all its tasks, and one for each inline task. */
export function readPipelineRunPods(source: PodSource): Workload[] {
  const builder = createUnknownTask(source);
  applyRun(builder, source.object, hasObjectAt(source.object, SPEC, 'taskRunTemplate') ? [...SPEC, 'taskRunTemplate'] : SPEC);
  return [builder.toWorkload('the tasks can add to the pod'), ...readPipelinePods(source, [...SPEC, 'pipelineSpec'])];
}

function readTask(source: PodSource, taskPath: FieldPath): PodBuilder {
  const builder = new PodBuilder(source, taskPath);
  builder.mergeMetadata([...taskPath, 'metadata']);
  builder.appendItems(['spec', 'volumes'], [...taskPath, 'volumes']);
  for (const path of listItemPaths(source.object, [...taskPath, 'steps'])) builder.addContainer('containers', 'step', [[...taskPath, 'stepTemplate'], path]);
  for (const path of listItemPaths(source.object, [...taskPath, 'sidecars'])) builder.addContainer('containers', 'sidecar', [path]);
  // Tekton's own container counts when the kubelet looks for a UID that all containers share.
  builder.addContainer('initContainers', 'prepare');
  return builder;
}

function createUnknownTask(source: PodSource): PodBuilder {
  const builder = new PodBuilder(source, SPEC);
  builder.addContainer('containers', 'step');
  return builder;
}

/** @param settingsPath the parent of `serviceAccountName` and `podTemplate` */
function applyRun(builder: PodBuilder, object: JsonObject, settingsPath: FieldPath): void {
  const templatePath = [...settingsPath, 'podTemplate'];
  // A run's labels and annotations propagate to its pods.
  builder.mergeMetadata(['metadata']);
  builder.copyFields(SPEC, settingsPath, ['serviceAccountName']);
  builder.copyFields(SPEC, templatePath, POD_TEMPLATE_FIELDS);
  builder.appendItems(['spec', 'volumes'], [...templatePath, 'volumes']);
  const containerPaths: FieldPath[] = builder.spec.containers.map((_: unknown, index: number) => ['spec', 'containers', index]);
  for (const path of containerPaths) builder.appendItems([...path, 'env'], [...templatePath, 'env']);

  const declarations = new Map(listItemPaths(object, [...SPEC, 'taskSpec', 'workspaces']).map((path) => [getField(object, path).name, getField(object, path)]));
  for (const bindingPath of listItemPaths(object, [...SPEC, 'workspaces'])) {
    const binding = getField(object, bindingPath);
    const workspace = readString(binding.name);
    const type = WORKSPACE_TYPES.find((key) => isObject(binding[key])) ?? 'emptyDir';
    const name = `ws-${workspace}`;
    const mount = { name, mountPath: declarations.get(workspace)?.mountPath ?? `/workspace/${workspace}`, subPath: binding.subPath };
    builder.appendItem(['spec', 'volumes'], { name, [type]: binding[type] }, bindingPath);
    for (const path of containerPaths) builder.appendItem([...path, 'volumeMounts'], mount, bindingPath);
  }
}

// After workflow/controller/workflowpod.go in argoproj/argo-workflows.
import { hasObjectAt, listItemPaths, PodBuilder } from './pod-builder';
import { PodSource } from './pod-source';
import { FieldPath, JsonObject, readObjectArray } from '../../common/values';
import { getField, listDeclaredContainers, Workload } from '../workload';

const POD_FIELDS = ['serviceAccountName', 'automountServiceAccountToken', 'securityContext', 'hostNetwork', 'nodeSelector'];
const POD_TEMPLATE_TYPES = ['container', 'script', 'containerSet'];

/** One pod for each template that runs containers. */
export function readArgoWorkflowPods(source: PodSource, specPath: FieldPath): Workload[] {
  const { object } = source;
  const sharedVolumes = indexVolumes(object, specPath);
  return listItemPaths(object, [...specPath, 'templates'])
    .flatMap((templatePath) => listTemplatePaths(object, templatePath))
    .filter((templatePath) => POD_TEMPLATE_TYPES.some((type) => hasObjectAt(object, templatePath, type)))
    .map((templatePath) => readPod(source, specPath, templatePath, sharedVolumes));
}

/** `templatePath`, and the templates that its steps and tasks define inline. */
function listTemplatePaths(object: JsonObject, templatePath: FieldPath): FieldPath[] {
  const { steps } = getField(object, templatePath);
  const stepPaths = (Array.isArray(steps) ? steps : []).flatMap((group, groupIndex) => {
    return readObjectArray(group).map((_, index) => [...templatePath, 'steps', groupIndex, index]);
  });
  const inlinePaths = [...stepPaths, ...listItemPaths(object, [...templatePath, 'dag', 'tasks'])].filter((path) => hasObjectAt(object, path, 'inline'));
  return [templatePath, ...inlinePaths.map((path) => [...path, 'inline'])];
}

function indexVolumes(object: JsonObject, parentPath: FieldPath): Map<unknown, FieldPath> {
  return new Map(listItemPaths(object, [...parentPath, 'volumes']).map((path) => [getField(object, path).name, path]));
}

function readPod(source: PodSource, specPath: FieldPath, templatePath: FieldPath, sharedVolumes: ReadonlyMap<unknown, FieldPath>): Workload {
  const { object } = source;
  const builder = new PodBuilder(source, templatePath);
  builder.copyFields(['spec'], specPath, POD_FIELDS);
  builder.copyFields(['spec'], templatePath, POD_FIELDS);
  builder.mergeMetadata([...specPath, 'podMetadata']);
  builder.mergeMetadata([...templatePath, 'metadata']);

  for (const type of ['container', 'script']) {
    if (hasObjectAt(object, templatePath, type)) builder.addContainer('containers', 'main', [[...templatePath, type]]);
  }
  const setPath = [...templatePath, 'containerSet'];
  for (const path of listItemPaths(object, [...setPath, 'containers'])) builder.addContainer('containers', 'main', [path], setPath);
  for (const path of listItemPaths(object, [...templatePath, 'sidecars'])) builder.addContainer('containers', '', [path]);
  for (const path of listItemPaths(object, [...templatePath, 'initContainers'])) builder.addContainer('initContainers', '', [path]);
  // The executor counts when the kubelet looks for a UID that all containers share.
  builder.addContainer('containers', 'wait');

  // The controller adds only the volumes that a container mounts.
  const ownVolumes = indexVolumes(object, templatePath);
  const mounts = listDeclaredContainers(builder.spec).flatMap(({ volumeMounts }) => readObjectArray(volumeMounts));
  for (const name of new Set(mounts.map((mount) => mount.name))) {
    const path = ownVolumes.get(name) ?? sharedVolumes.get(name);
    if (path) builder.appendItem(['spec', 'volumes'], getField(object, path), path);
  }
  return builder.toWorkload(getUncertaintyReason(object, getField(object, specPath), getField(object, templatePath), builder.spec));
}

function getUncertaintyReason(object: JsonObject, workflow: JsonObject, template: JsonObject, podSpec: JsonObject): string | undefined {
  if (object.kind.endsWith('Template')) return 'the Workflow that runs this template can add to the pod';
  const field = ['podSpecPatch', 'templateDefaults', 'workflowTemplateRef'].find((key) => workflow[key] ?? template[key]);
  if (field) return `${field} can change the pod`;
  return podSpec.serviceAccountName ? undefined : "the submitter or the controller's defaults can complete the pod";
}

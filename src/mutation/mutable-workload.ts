import { Container, PodSpec, PodTemplateSpec } from '../../imports/k8s';
import { throwValidationError } from '../common/errors';
import { FieldPath, JsonObject, isObject, readObjectArray, formatFieldPath } from '../common/values';
import { findTemplatePaths, Workload, getWorkload } from '../kubernetes/workload';

/**
 * A pod template in a copy of its object. The template, its spec and its containers are copies. Deeper values are
 * shared with the original, so an edit must replace them, not mutate them.
 */
export interface MutableWorkload {
  /** The `apiVersion` of the object. */
  readonly apiVersion: string;
  readonly template: PodTemplateSpec;
  readonly spec: PodSpec;
  /** The init containers and app containers of `spec`. */
  readonly containers: readonly Container[];
  /** The path of `spec` in the object. */
  readonly specPath: FieldPath;
  /** A read-only view of the same spec, for the prediction. */
  readonly workload: Workload;
}

/** A copy of `original` in which every pod template can be edited. */
export function cloneWorkloads(original: JsonObject): { object: JsonObject; workloads: MutableWorkload[] } {
  const templatePaths = findTemplatePaths(original);
  if (templatePaths.length === 0) {
    throwValidationError(
      `this ${original.kind} has no pod spec`,
      'choose a Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob, or a custom resource with a pod template',
    );
  }
  const object = { ...original };
  const copies = new Set<JsonObject>();
  const cloneChild = (parent: JsonObject, key: string | number): JsonObject => {
    if (!copies.has(parent[key])) copies.add(parent[key] = Array.isArray(parent[key]) ? [...parent[key]] : { ...parent[key] });
    return parent[key];
  };
  const workloads = templatePaths.map((fieldPath): MutableWorkload => {
    const template = fieldPath.reduce(cloneChild, object);
    const specPath = [...fieldPath, 'spec'];
    const spec = template.spec = clonePodSpec(template.spec, specPath);
    assertMap(template, 'metadata', fieldPath);
    return {
      apiVersion: String(object.apiVersion),
      template,
      spec,
      containers: [...spec.initContainers ?? [], ...spec.containers ?? []],
      specPath,
      workload: getWorkload(object, fieldPath),
    };
  });
  return { object, workloads };
}

/** Validates the type of each field that an edit may replace, as replacing one of the wrong type would lose its content. */
function clonePodSpec(original: JsonObject, specPath: FieldPath): PodSpec {
  const spec = { ...original };
  for (const list of ['initContainers', 'containers', 'ephemeralContainers']) {
    assertList(spec, list, specPath);
    readObjectArray(spec[list]).forEach((container, index) => assertContainer(container, [...specPath, list, index]));
    if (spec[list]) spec[list] = spec[list].map((container: JsonObject) => ({ ...container }));
  }
  assertList(spec, 'volumes', specPath);
  assertMap(spec, 'securityContext', specPath);
  return spec as PodSpec;
}

function assertContainer(container: JsonObject, fieldPath: FieldPath): void {
  assertList(container, 'env', fieldPath);
  assertList(container, 'volumeMounts', fieldPath);
  assertMap(container, 'securityContext', fieldPath);
}

function assertList(parent: JsonObject, key: string, parentPath: FieldPath): void {
  assertType(parent[key], Array.isArray(parent[key]) && parent[key].every(isObject), 'a list of maps', [...parentPath, key]);
}

function assertMap(parent: JsonObject, key: string, parentPath: FieldPath): void {
  assertType(parent[key], isObject(parent[key]), 'a map', [...parentPath, key]);
}

function assertType(value: unknown, hasType: boolean, typeName: string, fieldPath: FieldPath): void {
  if (!hasType && value !== undefined && value !== null) {
    throwValidationError(`${formatFieldPath(fieldPath)} is not ${typeName}, so the API server would reject it`, `make it ${typeName}`, fieldPath);
  }
}

export function setPodAnnotation(template: PodTemplateSpec, key: string, value: string): void {
  template.metadata = { ...template.metadata, annotations: { ...template.metadata?.annotations, [key]: value } };
}

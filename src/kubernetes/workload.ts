import { isKustomization, isPatternObject } from './api-group';
import { FieldPath, JsonObject, isObject, readObjectArray, readObject, readString } from '../common/values';

/** A pod template, with what its object says about it. A Pod is its own template. */
export interface Workload {
  readonly kind: string;
  readonly namespace?: string;
  /** The template's path in the object. */
  readonly fieldPath: FieldPath;
  readonly metadata: JsonObject;
  readonly spec: JsonObject;
  /** A Pod read back from a cluster: admission and the webhooks have already acted on it. */
  readonly live: boolean;
  /** The object that has the template at `fieldPath`. Absent for a Pod, and where an adapter assembled the template. */
  readonly owner?: JsonObject;
  /** Of a live pod: whether all its containers have exited. */
  readonly isTerminated?: boolean;
  /** Whether the object is a patch of a built-in workload, such as one in a Kustomize overlay. */
  readonly isPatch?: boolean;
  /** Set where this is only a part of the pod, to which something outside the object adds. */
  readonly uncertaintyReason?: string;
  /** Set where an adapter assembled the template: the object's field for each template field, keyed by its path as JSON. */
  readonly sourcePaths?: ReadonlyMap<string, FieldPath>;
}

/** One container of a pod spec. */
export interface ContainerEntry {
  readonly list: typeof CONTAINER_LISTS[number];
  readonly index: number;
  readonly fields: JsonObject;
}

const CONTAINER_LISTS = ['initContainers', 'containers', 'ephemeralContainers'] as const;

const TEMPLATE = ['spec', 'template'];
export const TEMPLATE_PATHS: ReadonlyMap<string, FieldPath> = new Map<string, FieldPath>([
  ['Pod', []],
  ['PodTemplate', ['template']],
  ['CronJob', ['spec', 'jobTemplate', 'spec', 'template']],
  ...['Deployment', 'StatefulSet', 'DaemonSet', 'ReplicaSet', 'ReplicationController', 'Job'].map((kind) => [kind, TEMPLATE] as const),
]);
const BUILT_IN_API = /^((apps|batch|extensions)\/)?v\d\w*$/;

export function isWorkloadKind(kind: string): boolean {
  return TEMPLATE_PATHS.has(kind);
}

export function isBuiltInObject(object: JsonObject): boolean {
  return BUILT_IN_API.test(readString(object.apiVersion) ?? 'v1');
}

export function findWorkloads(object: JsonObject): Workload[] {
  return findTemplatePaths(object).map((path) => getWorkload(object, path));
}

/** The paths of an object's pod templates: the one of a built-in workload, and any number in a custom resource. */
export function findTemplatePaths(object: JsonObject): FieldPath[] {
  if (!isBuiltInObject(object)) return findCustomTemplatePaths(object);
  const path = TEMPLATE_PATHS.get(object.kind);
  return path && isObject(getField(object, path).spec) ? [path] : [];
}

function findCustomTemplatePaths(object: JsonObject): FieldPath[] {
  const paths: FieldPath[] = [];
  if (object.kind !== 'CustomResourceDefinition' && !isPatternObject(object) && !isKustomization(object)) searchTemplates(object.spec, ['spec'], paths);
  return paths;
}

function searchTemplates(value: unknown, path: (string | number)[], found: FieldPath[]): void {
  if (typeof value !== 'object' || value === null) return;
  if (Array.isArray((value as JsonObject).spec?.containers)) {
    found.push([...path]);
    return;
  }
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    path.push(key);
    searchTemplates((value as JsonObject)[key], path, found);
    path.pop();
  }
}

export function getWorkload(object: JsonObject, fieldPath: FieldPath): Workload {
  const template = getField(object, fieldPath);
  const metadata = readObject(template.metadata);
  const spec = readObject(template.spec);
  const uncertaintyReason = getFragmentReason(object, spec);
  return {
    kind: object.kind,
    namespace: readString(object.metadata?.namespace),
    fieldPath,
    metadata,
    spec,
    live: fieldPath.length === 0 && Boolean(metadata.uid || metadata.creationTimestamp || object.status?.phase),
    owner: fieldPath.length > 0 ? object : undefined,
    isTerminated: object.status?.phase === 'Succeeded' || object.status?.phase === 'Failed',
    isPatch: uncertaintyReason !== undefined && isBuiltInObject(object),
    uncertaintyReason,
  };
}

/** A manifest that lacks a required field is a patch, or a template that a controller completes. */
function getFragmentReason(object: JsonObject, podSpec: JsonObject): string | undefined {
  const containers = listDeclaredContainers(podSpec);
  if (containers.length === 0 || containers.some(({ image }) => !image)) return 'a container has no image, so this is only a part of the pod';
  const requiredField = object.apiVersion === 'apps/v1' ? 'selector' : object.kind === 'CronJob' && isBuiltInObject(object) ? 'schedule' : undefined;
  return requiredField && !object.spec?.[requiredField] ? `the object has no ${requiredField}, so it is a patch` : undefined;
}

/** The fields beside a pod template, or beside one of its ancestors, from which controllers and operators create persistent volumes. */
const VOLUME_CLAIM_FIELD = /volumeClaim(Template|Spec)?s?$|^(storage|persistence)$/i;

/** Whether the controller adds persistent volumes that the template does not list. */
export function claimsVolumes({ owner, fieldPath }: Workload): boolean {
  return owner !== undefined && fieldPath.some((_, depth) => hasVolumeClaims(getField(owner, fieldPath.slice(0, depth))));
}

function hasVolumeClaims(parent: JsonObject): boolean {
  return Object.keys(parent).some((key) => VOLUME_CLAIM_FIELD.test(key) && Object.keys(parent[key] ?? {}).length > 0);
}

/** The mapping at `path`; an empty one if there is none. */
export function getField(object: JsonObject, path: FieldPath): JsonObject {
  return readObject(path.reduce<JsonObject | undefined>((parent, key) => parent?.[key], object));
}

const ancestorPathCache = new WeakMap<FieldPath, readonly FieldPath[]>();

/** The paths from the root of an object down to its pod template, both included. */
export function listAncestorPaths(templatePath: FieldPath): readonly FieldPath[] {
  return ancestorPathCache.getOrInsertComputed(templatePath, () => [...templatePath.map((_, depth) => templatePath.slice(0, depth)), templatePath]);
}

export function listContainers(spec: JsonObject): ContainerEntry[] {
  const entries: ContainerEntry[] = [];
  CONTAINER_LISTS.forEach((list) => readObjectArray(spec[list]).forEach((fields, index) => entries.push({ list, index, fields })));
  return entries;
}

/** All but the ephemeral containers, which only a live pod can be given. */
export function listDeclaredContainers(spec: JsonObject): readonly JsonObject[] {
  const containers = readObjectArray(spec.containers);
  return spec.initContainers ? [...readObjectArray(spec.initContainers), ...containers] : containers;
}

export function getServiceAccountName(spec: JsonObject): string {
  return readString(spec.serviceAccountName) ?? readString(spec.serviceAccount) ?? 'default';
}

export function getObjectName(object: JsonObject): string {
  return readString(object.metadata?.name) ?? readString(object.metadata?.generateName) ?? '(unnamed)';
}

/** `Kind/name`, or `Kind/namespace/name`. */
export function describeObject(object: JsonObject): string {
  const namespace = readString(object.metadata?.namespace);
  return `${readString(object.kind)}/${namespace ? `${namespace}/` : ''}${getObjectName(object)}`;
}

import { closest, distance } from 'fastest-levenshtein';
import { FieldPath, JsonObject, formatFieldPath, isObject, readObjectArray, readObject, quote } from '../../common/values';
import { hasTemplateExpression } from '../../kubernetes/template-expression';
import { getField, isBuiltInObject, listAncestorPaths } from '../../kubernetes/workload';
import { PredictedContainer } from '../../prediction/containers';
import { PredictedSource, PredictedVolume, SOURCE_KINDS } from '../../prediction/volumes';
import { CONTAINER_CONTEXT, MOUNT, POD_CONTEXT, PROJECTED, Shape } from '../known-fields';
import { Repair } from '../repair';
import { ReportProblem, Rule } from '../rule';

function hasField(shape: Shape | true | undefined, key: string): boolean {
  return typeof shape === 'object' && shape.fields.has(key);
}

function listNestedShapes(shape: Shape): Shape[] {
  return [shape, ...[...shape.fields.values()].flatMap((child) => child === true ? [] : listNestedShapes(child))];
}

function getFix(key: string, shape: Shape, siblings: JsonObject): string {
  const child = Object.keys(siblings).find((name) => hasField(shape.fields.get(name), key));
  if (child) return `indent it under ${child}`;
  if (key === 'secretName' && hasField(shape, 'optional')) return 'call it name';
  if (key === 'mode' && hasField(shape, 'path')) return 'set defaultMode on projected';
  const ownerShape = [POD_CONTEXT, CONTAINER_CONTEXT, MOUNT, PROJECTED].flatMap(listNestedShapes).find((other) => hasField(other, key));
  if (ownerShape) return `move it to ${ownerShape.title}`;
  const names = [...shape.fields.keys()];
  const nearestName = closest(key.slice(0, 64), names);
  const isNear = distance(key.slice(0, 64).toLowerCase(), nearestName.toLowerCase()) <= nearestName.length / 2;
  return isNear ? `write ${nearestName}` : `remove it; the fields are ${names.join(', ')}`;
}

function reportField(key: string, title: string, fix: string, fieldPath: FieldPath, report: ReportProblem): void {
  report({ message: `${quote(key)} is not a field of ${title}, so it is rejected or silently dropped`, fix, fieldPath: [...fieldPath, key] });
}

/** Checks the mapping, or list of mappings, that a parent holds under a key. `fieldPath` is the parent's path, which the walk extends and restores. */
function checkShape(parent: JsonObject, key: string, shape: Shape, fieldPath: (string | number)[], report: ReportProblem): void {
  const value = parent[key];
  if (!value) return;
  fieldPath.push(key);
  if (Array.isArray(value)) checkItems(value, shape, fieldPath, report);
  else checkKeys(readObject(value), shape, fieldPath, report);
  fieldPath.pop();
}

function checkItems(items: unknown[], shape: Shape, fieldPath: (string | number)[], report: ReportProblem): void {
  items.forEach((item, index) => {
    fieldPath.push(index);
    checkKeys(readObject(item), shape, fieldPath, report);
    fieldPath.pop();
  });
}

function checkKeys(fields: JsonObject, shape: Shape, fieldPath: (string | number)[], report: ReportProblem): void {
  for (const key in fields) {
    const child = shape.fields.get(key);
    if (child === true) continue;
    if (child) checkShape(fields, key, child, fieldPath, report);
    // Keys such as $patch direct a strategic merge.
    else if (!key.startsWith('$')) reportField(key, shape.title, getFix(key, shape, fields), fieldPath, report);
  }
}

/** Each field of the shapes, with the first shape that has it. Every parent has a `name` of its own. */
function indexShapesByField(...shapes: Shape[]): ReadonlyMap<string, Shape> {
  return new Map(shapes.reverse().flatMap((shape) => [...shape.fields.keys()].filter((key) => key !== 'name').map((key) => [key, shape])));
}

/** Finds the fields that are indented one level too little, in a mapping whose other fields this rule does not check. */
function checkMisplacedFields(
  parent: JsonObject, title: string, ownerShapes: ReadonlyMap<string, Shape>, fieldPath: FieldPath, report: ReportProblem,
): void {
  for (const key in parent) {
    if (ownerShapes.has(key)) reportField(key, title, `move it to ${ownerShapes.get(key)!.title}`, fieldPath, report);
  }
}

/** A list that lost its dashes is a mapping, in which the other rules see nothing. */
function checkList(list: unknown, key: string, fieldPath: FieldPath, report: ReportProblem): void {
  if (isObject(list) && Object.keys(list).length > 0) {
    report({ message: `${key} must be a list, so the pod is rejected`, fix: 'start each entry with a dash', fieldPath: [...fieldPath, key] });
  }
}

function getTypeRepair(value: unknown, type: 'string' | 'boolean'): Repair | undefined {
  if (type === 'string') return typeof value === 'object' ? undefined : { type: 'quoteValue' };
  return value === 'true' || value === 'false' ? { type: 'setValue', value: value === 'true' } : undefined;
}

function checkType(parent: JsonObject, key: string, type: 'string' | 'boolean', fieldPath: FieldPath, report: ReportProblem): void {
  const value = parent[key];
  if (value === undefined || value === null || typeof value === type || hasTemplateExpression(value)) return;
  report({
    message: `${key} is not a ${type}, so the API server rejects it`,
    fix: type === 'string' ? 'write one string' : 'write true or false, without quotes',
    fieldPath: [...fieldPath, key],
    repair: getTypeRepair(value, type),
  });
}

function checkVolume(volume: PredictedVolume, report: ReportProblem): void {
  const { fields, fieldPath } = volume;
  for (const key in fields) {
    if (key === 'name' || key === 'projected') continue;
    if (distance(key.slice(0, 64), 'projected') <= 2) reportField(key, 'a volume', 'write projected', fieldPath, report);
    else if (ONLY_PROJECTED.includes(key)) reportField(key, 'a volume', 'move it to an entry of sources under projected', fieldPath, report);
  }
  if ('projected' in fields && volume.type !== 'projected') checkProjected(volume, report);
}

function checkProjected({ fields, fieldPath, sources }: PredictedVolume, report: ReportProblem): void {
  const projectedPath = [...fieldPath, 'projected'];
  checkMisplacedFields(fields, 'a volume', MISPLACED_IN_VOLUME, fieldPath, report);
  checkList(fields.projected?.sources, 'sources', projectedPath, report);
  checkShape(fields, 'projected', PROJECTED, fieldPath.slice(), report);
  sources.forEach((source) => checkSource(source, report));
  readObjectArray(fields.projected?.sources).forEach((entry, index) => {
    const kinds = Object.keys(entry).length < 2 ? [] : SOURCE_KINDS.filter((kind) => isObject(entry[kind]));
    if (kinds.length < 2) return;
    report({
      message: `${kinds[0]} and ${kinds[1]} share one entry of sources, which the API server rejects`,
      fix: 'start each source with a dash of its own',
      fieldPath: [...projectedPath, 'sources', index],
    });
  });
}

function checkSource({ kind, fields, fieldPath }: PredictedSource, report: ReportProblem): void {
  checkList(fields.items, 'items', fieldPath, report);
  if (kind === 'serviceAccountToken') checkType(fields, 'audience', 'string', fieldPath, report);
}

const ONLY_PROJECTED = ['serviceAccountToken', 'clusterTrustBundle', 'podCertificate'];
const AUTOMOUNT = 'automountServiceAccountToken';
const SERVICE_ACCOUNT_FIELDS = ['serviceAccountName', 'serviceAccount', AUTOMOUNT];
const MISPLACED_IN_POD = indexShapesByField(POD_CONTEXT, CONTAINER_CONTEXT);
const MISPLACED_IN_CONTAINER = indexShapesByField(CONTAINER_CONTEXT, POD_CONTEXT, MOUNT);
const MISPLACED_IN_VOLUME = indexShapesByField(PROJECTED, MOUNT);

/** Whether `key` may be one of `SERVICE_ACCOUNT_FIELDS`, misspelled or not. */
function isServiceAccountKey(key: string): boolean {
  return key.length >= 12 && /^(serv|auto)/i.test(key);
}

function hasServiceAccountKey(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some(isServiceAccountKey);
}

/** Finds the fields that select a ServiceAccount or its token where they are misspelled, or are not among `validFields`. */
function checkServiceAccountFields(
  parent: JsonObject, title: string, validFields: readonly string[], fieldPath: FieldPath, report: ReportProblem, destination: string = 'the pod spec',
): void {
  for (const key in parent) {
    if (validFields.includes(key) || !isServiceAccountKey(key)) continue;
    const field = SERVICE_ACCOUNT_FIELDS.find((name) => distance(key.slice(0, 64).toLowerCase(), name.toLowerCase()) <= 2)
      ?? (/^auto-?mount/i.test(key) ? AUTOMOUNT : undefined);
    if (field) reportField(key, title, validFields.includes(field) ? `write ${field}` : `move it to ${destination}`, fieldPath, report);
  }
}

/** Checks the mappings between a built-in workload's root and its pod spec. */
function checkTemplateAncestors(object: JsonObject, templatePath: FieldPath, report: ReportProblem): void {
  for (const fieldPath of listAncestorPaths(templatePath)) {
    const parent = getField(object, fieldPath);
    if (hasServiceAccountKey(parent)) {
      checkServiceAccountFields(parent, fieldPath.length === 0 ? `a ${object.kind}` : formatFieldPath(fieldPath), [], fieldPath, report);
    }
    if (hasServiceAccountKey(parent.metadata)) checkServiceAccountFields(parent.metadata, 'metadata', [], [...fieldPath, 'metadata'], report);
  }
}

function checkServiceAccount(object: JsonObject, report: ReportProblem): void {
  const destination = 'the top level of the ServiceAccount';
  checkServiceAccountFields(object, 'a ServiceAccount', [AUTOMOUNT], [], report);
  checkServiceAccountFields(readObject(object.metadata), 'metadata', [], ['metadata'], report, destination);
  checkServiceAccountFields(readObject(object.spec), 'spec', [], ['spec'], report, destination);
  checkType(object, AUTOMOUNT, 'boolean', [], report);
}

function checkSpec(spec: JsonObject, fieldPath: FieldPath, report: ReportProblem): void {
  checkMisplacedFields(spec, 'a pod spec', MISPLACED_IN_POD, fieldPath, report);
  checkList(spec.initContainers, 'initContainers', fieldPath, report);
  checkList(spec.containers, 'containers', fieldPath, report);
  checkList(spec.volumes, 'volumes', fieldPath, report);
  checkType(spec, AUTOMOUNT, 'boolean', fieldPath, report);
  checkServiceAccountFields(spec, 'a pod spec', SERVICE_ACCOUNT_FIELDS, fieldPath, report);
  checkShape(spec, 'securityContext', POD_CONTEXT, fieldPath.slice(), report);
}

function checkContainer({ fields, fieldPath }: PredictedContainer, report: ReportProblem): void {
  checkMisplacedFields(fields, 'a container', MISPLACED_IN_CONTAINER, fieldPath, report);
  checkServiceAccountFields(fields, 'a container', [], fieldPath, report);
  checkList(fields.volumeMounts, 'volumeMounts', fieldPath, report);
  checkShape(fields, 'securityContext', CONTAINER_CONTEXT, fieldPath.slice(), report);
  checkShape(fields, 'volumeMounts', MOUNT, fieldPath.slice(), report);
}

export const unknownField: Rule = {
  id: 'unknown-field',
  severity: 'error',
  summary: 'A kind, or a field of a projection, a mount, a security context or a ServiceAccount, is misspelled or misplaced',
  hasRepair: true,
  volume(volume, report) {
    if (volume.type === 'projected') checkProjected(volume, report);
  },
  object({ header, correctKind }, report) {
    if (correctKind) report({ message: `the kind ${quote(header.kind)} does not exist, as kinds are case-sensitive`, fix: `write ${correctKind}`, fieldPath: ['kind'] });
    if (header.kind === 'ServiceAccount') checkServiceAccount(header, report);
  },
  pod({ workload, fieldPath, containers, volumes }, report, { object }) {
    if (!workload.live && isBuiltInObject(object)) checkTemplateAncestors(object, workload.fieldPath, report);
    checkSpec(workload.spec, fieldPath, report);
    containers.forEach((container) => checkContainer(container, report));
    volumes.forEach((volume) => volume.addedBy || checkVolume(volume, report));
  },
};

// The edits with which `fix` resolves a finding. A rule attaches one only where the finding has a single right answer.
import { FieldPath, isObject, JsonObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { getField } from '../kubernetes/workload';
import { shortenApiToken } from '../mutation/api-token';
import { cloneWorkloads } from '../mutation/mutable-workload';

export type Repair =
  /** Replaces the scalar at the finding's field path. */
  | { readonly type: 'setValue'; readonly value: string | number | boolean }
  /** Makes the scalar at the finding's field path a string, as it is written. */
  | { readonly type: 'quoteValue' }
  /** Adds the short-lived API token volume to one pod template. */
  | { readonly type: 'shortenApiToken'; readonly templatePath: FieldPath };

export interface RepairContext {
  /** The finding's field path. */
  readonly fieldPath: FieldPath;
  /** The path of the finding's object, which is not empty in an OpenShift Template. */
  readonly rootPath: FieldPath;
  readonly cluster: ClusterSettings;
  /** The source text of a scalar. `1.10` and `1.1` are one number, and two strings. */
  getScalarText(fieldPath: FieldPath): string | undefined;
}

const LABEL_FIELDS = ['labels', 'matchLabels', 'selector'];

/**
 * A copy of `object` with the repair applied, which shares the unchanged values.
 *
 * @throws ValidationError if a pod spec has a field of the wrong type
 */
export function applyRepair(object: JsonObject, repair: Repair, { fieldPath, rootPath, cluster, getScalarText }: RepairContext): JsonObject {
  if (repair.type === 'shortenApiToken') {
    const { object: edited, workloads } = cloneWorkloads(getField(object, rootPath));
    const template = workloads.find(({ workload }) => workload.fieldPath.join('/') === repair.templatePath.join('/'));
    if (template) shortenApiToken(template, cluster);
    return withField(object, rootPath, edited);
  }
  const actual = readField(object, fieldPath);
  if (actual === undefined || typeof actual === 'object') return object;
  if (repair.type === 'setValue') return withField(object, fieldPath, repair.value);

  // A selector must go on matching the label, and the API server rejects every copy that is not a string.
  const paths = fieldPath.at(-2) === 'labels' ? findLabelCopies(getField(object, rootPath), rootPath, fieldPath.at(-1)!, actual) : [fieldPath];
  const text = getScalarText(fieldPath) ?? String(actual);
  return paths.reduce((edited, path) => withField(edited, path, text), object);
}

function findLabelCopies(value: unknown, path: FieldPath, key: string | number, labelValue: unknown): FieldPath[] {
  if (typeof value !== 'object' || value === null) return [];
  if (isObject(value) && LABEL_FIELDS.includes(String(path.at(-1))) && value[key] === labelValue) return [[...path, key]];
  return Object.entries(value).flatMap(([childKey, child]) => findLabelCopies(child, [...path, childKey], key, labelValue));
}

function readField(object: JsonObject, path: FieldPath): unknown {
  return getField(object, path.slice(0, -1))[path.at(-1)!];
}

function withField(parent: any, [key, ...rest]: FieldPath, value: unknown): any {
  if (key === undefined) return value;
  const child = withField(parent[key], rest, value);
  return Array.isArray(parent) ? parent.with(Number(key), child) : { ...parent, [key]: child };
}

// Decides which unusable input is skipped and listed, and which is an error.
import { lstatSync, statSync } from 'node:fs';
import { BINARY_FILE } from './files';
import { InputError } from './input-error';
import { hasOtherTemplateTag, UNRENDERED } from './template';
import { FieldPath, isObject, JsonObject, quote } from '../common/values';

/** Input that may contain a workload and was not checked. */
export interface SkippedInput {
  readonly file: string;
  readonly reason: string;
  /** Such as `HelmRelease/shop/checkout`. */
  readonly object?: string;
  readonly line?: number;
}

export const UNRENDERED_REASON = 'unrendered template; render it and check the output';

const API_VERSION = String.raw`["']?(?:[\w.-]+/)?v\d+(?:(?:alpha|beta)\d+)?(?![\w.])`;
/** Text that marks a file as a manifest even if it does not parse. A nested key, as in a chart's tests or an OpenAPI schema, does not. */
const MANIFEST_MARKERS = [
  /^\uFEFF?(?:apiVersion|kind)\s*:/im,
  // The first key of a document, at any indentation.
  /(?:^|\n---.*\n)(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*["']?(?:apiVersion|kind)["']?\s*:/,
  new RegExp(String.raw`(?:"apiVersion"|[{,] *apiVersion)\s*:\s*${API_VERSION}`),
  /^\s*\{\s*"kind"\s*:\s*"[A-Z]/,
];

/**
 * The entry for a file that was found in a directory and failed with `error`. Undefined if it is a broken manifest, which stays an error.
 *
 * @param text the file's content, if it could be read
 */
export function skipUnparsableFile(error: InputError, text: string | undefined): SkippedInput | undefined {
  const reason = getUnparsableFileReason(error, text);
  return reason === undefined ? undefined : { file: error.file, line: error.line, reason };
}

function getUnparsableFileReason({ message, file, line = 1 }: InputError, text: string | undefined): string | undefined {
  if (message === BINARY_FILE) return 'binary file';
  if (text === undefined) return isDanglingLink(file) ? 'dangling symbolic link' : undefined;
  if (message === UNRENDERED || hasOtherTemplateTag(text, line)) return UNRENDERED_REASON;
  return MANIFEST_MARKERS.some((marker) => marker.test(text)) ? undefined : 'not valid YAML or JSON, and has no top-level apiVersion or kind';
}

function isDanglingLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink() && !statSync(path, { throwIfNoEntry: false });
  } catch {
    return false;
  }
}

function findInvalidTypeKey({ apiVersion, kind }: JsonObject): string | undefined {
  if (!/^(?:[\w.-]+\/)?[a-z][a-z0-9-]*$/.test(apiVersion)) return 'apiVersion';
  return /^[A-Za-z][\w-]*$/.test(kind) ? undefined : 'kind';
}

/** A value that resembles a Kubernetes object, but that kubectl rejects. */
export interface MalformedObject {
  readonly reason: string;
  readonly fieldPath: FieldPath;
}

/** Searches the value of a document, and the items of a List. */
export function findMalformedObjects(value: unknown, fieldPath: FieldPath = []): MalformedObject[] {
  if (Array.isArray(value)) {
    const hasObjects = value.some((item) => isObject(item) && isKubernetesObject(item));
    return hasObjects ? [{ reason: 'array of objects, which kubectl rejects; put them in the items of a List', fieldPath }] : [];
  }
  if (!isObject(value)) return [];
  if (typeof value.kind === 'string' && value.kind.endsWith('List') && Array.isArray(value.items)) {
    return value.items.flatMap((item, index) => findMalformedObjects(item, [...fieldPath, 'items', index]));
  }
  if (isKubernetesObject(value)) {
    const invalidKey = isObject(value.metadata) && findInvalidTypeKey(value);
    return invalidKey ? [{ reason: `document has an invalid ${invalidKey}, so kubectl rejects it`, fieldPath: [...fieldPath, invalidKey] }] : [];
  }

  const keys = new Map(Object.keys(value).map((key) => [key.toLowerCase(), key]));
  if (['apiversion', 'kind', 'metadata'].filter((key) => keys.has(key)).length < 2) return [];
  const expectedKey = typeof value.kind === 'string' ? 'apiVersion' : 'kind';
  const actualKey = keys.get(expectedKey.toLowerCase()) ?? expectedKey;
  return actualKey === expectedKey
    ? [{ reason: `document has no ${expectedKey}, so kubectl rejects it`, fieldPath }]
    : [{ reason: `document has the key ${quote(actualKey)}, so kubectl rejects it; rename it to ${quote(expectedKey)}`, fieldPath: [...fieldPath, actualKey] }];
}

function isKubernetesObject({ apiVersion, kind }: JsonObject): boolean {
  return typeof apiVersion === 'string' && typeof kind === 'string';
}

// Finds the names of Secrets, ConfigMaps and ServiceAccounts in objects whose schema is unknown, by the names of their fields.
import { ReferencedKind } from './referenced-objects';
import { memoizeByKey } from '../common/memoize';
import { FieldPath, JsonObject, isObject, readString } from '../common/values';

export interface ObjectReference {
  readonly kind: ReferencedKind;
  readonly name: string;
  /** Absent for the namespace of the referring object. */
  readonly namespace?: string;
  readonly fieldPath: FieldPath;
}

/** `name` or `namespace/name`. A name can hold a variable such as `${NAME}`, and is then compared as written. */
const OBJECT_NAME = /^(?:([a-z0-9-]{1,63})\/)?((?![.-])(?:[a-z0-9.-]|\$\{\w{1,63}\}){1,253})$/;
/** A ServiceAccount in a flag, an embedded configuration file or a JSON patch, such as `--service-account=runner`. */
const SERVICE_ACCOUNT_SETTING = /service[-_.]?account[\w.-]{0,20}["']?\s{0,20}[:= ]\s{0,80}(?:(?:name|value):\s{0,20})?["']?([a-z0-9][a-z0-9.-]{0,252})/gi;
/** Keys whose parent says what they name. */
const NAME_KEYS = new Set(['name', 'value', 'names', 'resourceNames']);
/** Fields that hold no reference to a Secret's or ConfigMap's name, or that copy the object. */
const IGNORED_KEYS = new Set([
  'labels', 'matchLabels', 'managedFields', 'status', 'namespace', 'key', 'kind', 'type', 'kubectl.kubernetes.io/last-applied-configuration',
]);

const KIND_PATTERNS: readonly [ReferencedKind, RegExp][] = [
  ['Secret', /secret/i],
  ['ConfigMap', /config.?map/i],
  ['ServiceAccount', /service.?account|^k?sa(Name|Ref)?$/i],
  ['Secret', /token|credential|password|kubeconfig|auth|cert|^(ca|tls)$/i],
];

/** The references in `object`. */
export function findReferences(object: JsonObject): ObjectReference[] {
  const references: ObjectReference[] = [];
  const path: (string | number)[] = [];

  /** `key` and `parentKey` are the last two mapping keys of `path`, and `parent` is the nearest enclosing mapping. */
  const visit = (value: unknown, key: string, parentKey: string, parent: JsonObject): void => {
    if (typeof value === 'string') {
      const kind = NAME_KEYS.has(key) ? path[0] !== 'metadata' && inferKind(key, parentKey, parent) : matchKind(key);
      const match = kind && OBJECT_NAME.exec(value);
      if (match) references.push({ kind, name: match[2], namespace: match[1] ?? readString(parent.namespace), fieldPath: [...path] });
      if (value.search(SERVICE_ACCOUNT_SETTING) === -1) return;
      for (const [, name] of value.matchAll(SERVICE_ACCOUNT_SETTING)) references.push({ kind: 'ServiceAccount', name, fieldPath: [...path] });
    } else if (Array.isArray(value)) {
      value.forEach((item, index) => {
        path.push(index);
        visit(item, key, parentKey, parent);
        path.pop();
      });
    } else if (isObject(value)) {
      for (const childKey of Object.keys(value)) {
        if (IGNORED_KEYS.has(childKey)) continue;
        path.push(childKey);
        visit(value[childKey], childKey, key, value);
        path.pop();
      }
    }
  };
  visit(object, '', '', {});
  return references;
}

/** The kind of object that the string at `key`, one of `NAME_KEYS`, names in `parent`. */
function inferKind(key: string, parentKey: string, parent: JsonObject): ReferencedKind | undefined {
  if (key === 'name' && typeof parent.kind === 'string') return KIND_PATTERNS.find(([kind]) => kind === parent.kind)?.[0];
  if (key === 'value') return matchKind(readString(parent.name) ?? '');
  if (key === 'resourceNames') return Array.isArray(parent.resources) ? parent.resources.map((resource) => matchKind(readString(resource) ?? '')).find(Boolean) : undefined;
  // A name beside a key is a SecretKeySelector, whatever its field is called.
  return matchKind(parentKey) ?? (typeof parent.key === 'string' ? 'Secret' : undefined);
}

const matchKind = memoizeByKey((key) => KIND_PATTERNS.find(([, pattern]) => pattern.test(key))?.[0]);

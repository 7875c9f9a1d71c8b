// An API server in memory, with its rules for patches, preconditions and RBAC. A name outside NAMESPACE is written `namespace/name`.
import { JsonObject, isObject } from '../../src/common/values';
import { ObjectRef } from '../../src/rotation/object-ref';
import { ApiError, Verb } from '../../src/rotation/rotator/api';

export const NAMESPACE = 'shop';

/** RFC 7386. */
function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const merged = { ...isObject(target) ? target : {} };
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else if (value !== undefined) merged[key] = mergePatch(merged[key], value);
  }
  return merged;
}

export function decodeSecret(secret: JsonObject): Record<string, string> {
  return Object.fromEntries(Object.entries<string>(secret.data ?? {}).map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

export const toQualifiedName = ({ name, namespace = NAMESPACE }: JsonObject): string => namespace === NAMESPACE ? name : `${namespace}/${name}`;

export class FakeCluster {
  /** Called after every change to an object. */
  public onChange?: (kind: string, name: string, object: JsonObject) => void;
  private readonly objects = new Map<string, JsonObject>();
  private permissions = new Set<string>();
  private version = 1;

  /** Like `kubectl apply`: fields that a manifest lacks stay, and an object in a missing namespace is not created. */
  public apply(manifests: JsonObject[]): void {
    for (const manifest of manifests) {
      const { namespace = NAMESPACE } = manifest.metadata;
      if (namespace === NAMESPACE || this.get('Namespace', namespace)) this.patch(manifest.kind, toQualifiedName(manifest.metadata), manifest);
    }
    this.updatePermissions();
  }

  public get(kind: string, name: string): JsonObject | undefined {
    return this.objects.get(`${kind}/${name}`);
  }

  public list(kind: string): JsonObject[] {
    return [...this.objects.values()].filter((object) => object.kind === kind);
  }

  /** Changes or creates an object. A stored object is never mutated. */
  public patch(kind: string, name: string, patch: JsonObject): JsonObject {
    const existing = this.get(kind, name);
    const resourceVersion = String(++this.version);
    const [shortName, namespace = NAMESPACE] = name.split('/').reverse();
    const generation = (existing?.metadata.generation ?? 0) + (patch.spec ? 1 : 0);
    const metadata = { name: shortName, namespace, uid: existing?.metadata.uid ?? `uid-${resourceVersion}`, resourceVersion, generation };
    const object = mergePatch(mergePatch(existing, patch), { kind, metadata }) as JsonObject;
    this.objects.set(`${kind}/${name}`, object);
    this.onChange?.(kind, name, object);
    return object;
  }

  public delete(kind: string, name: string): void {
    this.objects.delete(`${kind}/${name}`);
    for (const [key, { metadata }] of kind === 'Namespace' ? this.objects : []) {
      if (metadata.namespace === name) this.objects.delete(key);
    }
    this.updatePermissions();
  }

  /** Like `kubectl replace --force`. */
  public replace(object: JsonObject): void {
    const name = toQualifiedName(object.metadata);
    this.delete(object.kind, name);
    this.patch(object.kind, name, object);
  }

  /** Handles a request of the rotator. */
  public serve(verb: Verb, ref: ObjectRef, body?: JsonObject): JsonObject {
    const name = toQualifiedName(ref);
    const existing = this.get(ref.kind, name);
    const rbacVerbs = verb === 'merge' || verb === 'apply' ? ['patch', ...verb === 'apply' && !existing ? ['create'] : []] : [verb];
    if (!rbacVerbs.every((rbacVerb) => this.permissions.has(`${rbacVerb} ${ref.kind.toLowerCase()}s/${name}`))) throw new ApiError(verb, ref, 403, 'rbac');
    if (!existing && verb !== 'apply') throw new ApiError(verb, ref, 404);
    const precondition = body?.metadata?.resourceVersion;
    if (existing && precondition !== undefined && precondition !== existing.metadata.resourceVersion) throw new ApiError(verb, ref, 409);
    if (verb === 'delete') this.delete(ref.kind, name);
    if (!body) return existing!;

    // An apply removes the keys that it omits, and a write of the request annotation takes it from its field manager.
    const removedKeys = verb === 'apply' && existing?.data && { data: Object.fromEntries(Object.keys(existing.data).map((key) => [key, body.data[key] ?? null])) };
    const managers = body.metadata?.annotations?.['cdk8s-workload-identity/rotate'] !== undefined && { metadata: { ...body.metadata, managedFields: null } };
    return this.patch(ref.kind, name, { ...body, ...removedKeys && { data: { ...body.data, ...removedKeys.data } }, ...managers });
  }

  private updatePermissions(): void {
    this.permissions = new Set([...this.list('Role'), ...this.list('ClusterRole')].flatMap(({ metadata: { namespace }, rules }) => {
      return rules.flatMap(({ resources, resourceNames, verbs }: Record<string, string[]>) => {
        return resourceNames.flatMap((name) => verbs.map((verb) => `${verb} ${resources[0]}/${toQualifiedName({ name, namespace })}`));
      });
    }));
  }
}

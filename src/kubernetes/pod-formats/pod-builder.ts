import { PodSource } from './pod-source';
import { FieldPath, JsonObject, isObject, readObject, readObjectArray, readString } from '../../common/values';
import { getField, Workload } from '../workload';

/** Assembles the pod that a controller creates from a custom resource, and records the field that each part comes from. */
export class PodBuilder {
  private readonly template: JsonObject = { metadata: {}, spec: { containers: [] } };
  private readonly sourcePaths = new Map<string, FieldPath>();

  /** @param basePath the field of the source's object that defines the pod */
  constructor(private readonly source: PodSource, private readonly basePath: FieldPath) {}

  private get object(): JsonObject {
    return this.source.object;
  }

  get spec(): JsonObject {
    return this.template.spec;
  }

  /** Sets `targetPath` of the pod template, whose parent must exist. */
  setField(targetPath: FieldPath, value: unknown, sourcePath: FieldPath): void {
    this.source.recordUse(value, sourcePath);
    getField(this.template, targetPath.slice(0, -1))[targetPath.at(-1)!] = value;
    this.sourcePaths.set(JSON.stringify(targetPath), sourcePath);
  }

  /** Copies those `keys` that the object at `sourcePath` sets. A later call overrides an earlier one. */
  copyFields(targetPath: FieldPath, sourcePath: FieldPath, keys: readonly string[]): void {
    const source = getField(this.object, sourcePath);
    for (const key of keys) {
      if (source[key] !== undefined && source[key] !== null) this.setField([...targetPath, key], source[key], [...sourcePath, key]);
    }
  }

  /** Merges the labels and annotations of the object at `sourcePath`. */
  mergeMetadata(sourcePath: FieldPath): void {
    for (const field of ['labels', 'annotations']) {
      if (!hasObjectAt(this.object, sourcePath, field)) continue;
      const entries = getField(this.object, [...sourcePath, field]);
      const inherited = this.template.metadata[field];
      if (!inherited) {
        this.setField(['metadata', field], entries, [...sourcePath, field]);
        continue;
      }
      this.template.metadata[field] = { ...inherited, ...entries };
      for (const key in entries) this.sourcePaths.set(JSON.stringify(['metadata', field, key]), [...sourcePath, field, key]);
    }
  }

  /** Appends `item` to the list at `listPath`, and returns its path. */
  appendItem(listPath: FieldPath, item: JsonObject, sourcePath: FieldPath): FieldPath {
    this.source.recordUse(item, sourcePath);
    const parent = getField(this.template, listPath.slice(0, -1));
    const itemPath = [...listPath, (parent[listPath.at(-1)!] ??= []).push(item) - 1];
    this.sourcePaths.set(JSON.stringify(itemPath), sourcePath);
    return itemPath;
  }

  /** Appends the items of the list at `sourcePath`. */
  appendItems(listPath: FieldPath, sourcePath: FieldPath): void {
    for (const itemPath of listItemPaths(this.object, sourcePath)) this.appendItem(listPath, getField(this.object, itemPath), itemPath);
  }

  /**
   * Adds a container that is the merge of the objects at `sourcePaths`, in order.
   *
   * @param mountsPath an object that is not a container, whose `volumeMounts` the container gets first
   */
  addContainer(list: 'containers' | 'initContainers', defaultName: string, sourcePaths: readonly FieldPath[] = [], mountsPath?: FieldPath): void {
    const containerPath = this.appendItem(['spec', list], { name: defaultName }, sourcePaths.at(-1) ?? this.basePath);
    if (mountsPath) this.mergeMounts(containerPath, [...mountsPath, 'volumeMounts']);
    for (const sourcePath of sourcePaths) {
      if (readString(getField(this.object, sourcePath).name)) this.copyFields(containerPath, sourcePath, ['name']);
      this.copyFields(containerPath, sourcePath, ['image', 'command', 'args', 'securityContext']);
      for (const key of ['env', 'envFrom']) this.appendItems([...containerPath, key], [...sourcePath, key]);
      this.mergeMounts(containerPath, [...sourcePath, 'volumeMounts']);
    }
  }

  /** A strategic merge replaces the mount that has the same `mountPath`. */
  private mergeMounts(containerPath: FieldPath, sourcePath: FieldPath): void {
    const listPath = [...containerPath, 'volumeMounts'];
    const mounts: JsonObject[] = getField(this.template, containerPath).volumeMounts ?? [];
    const indexByMountPath = new Map(mounts.map(({ mountPath }, index) => [mountPath, index]));
    for (const itemPath of listItemPaths(this.object, sourcePath)) {
      const mount = getField(this.object, itemPath);
      const index = indexByMountPath.get(mount.mountPath);
      if (index === undefined) {
        this.appendItem(listPath, mount, itemPath);
      } else {
        this.source.recordUse(mount, itemPath);
        mounts[index] = mount;
        this.sourcePaths.set(JSON.stringify([...listPath, index]), itemPath);
      }
    }
  }

  toWorkload(uncertaintyReason?: string): Workload {
    const { kind, metadata } = this.object;
    return {
      kind,
      namespace: readString(readObject(metadata).namespace),
      fieldPath: this.basePath,
      metadata: this.template.metadata,
      spec: this.spec,
      live: false,
      uncertaintyReason,
      sourcePaths: this.sourcePaths,
    };
  }
}

/** The path of each item of the list at `listPath`. */
export function listItemPaths(object: JsonObject, listPath: FieldPath): FieldPath[] {
  return readObjectArray(getField(object, listPath.slice(0, -1))[listPath.at(-1)!]).map((_, index) => [...listPath, index]);
}

export function hasObjectAt(object: JsonObject, parentPath: FieldPath, key: string): boolean {
  return isObject(getField(object, parentPath)[key]);
}

/** The field of the object that `fieldPath`, a path into the pod of `workload`, comes from. */
export function resolveSourcePath({ sourcePaths, fieldPath: basePath }: Workload, fieldPath: FieldPath): FieldPath {
  if (!sourcePaths) return fieldPath;
  const templatePath = fieldPath.slice(basePath.length);
  for (let length = templatePath.length; length > 0; length--) {
    const sourcePath = sourcePaths.get(JSON.stringify(templatePath.slice(0, length)));
    if (sourcePath) return [...sourcePath, ...templatePath.slice(length)];
  }
  return basePath;
}

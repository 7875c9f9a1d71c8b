import { DownwardAPIVolumeFile } from '../../imports/k8s';

/** A container's resource that a file can hold. */
export enum ResourceField {
  /** The CPU limit, in cores. */
  CPU_LIMIT = 'limits.cpu',
  /** The CPU request, in cores. */
  CPU_REQUEST = 'requests.cpu',
  /** The memory limit, in bytes. */
  MEMORY_LIMIT = 'limits.memory',
  /** The memory request, in bytes. */
  MEMORY_REQUEST = 'requests.memory',
  /** The ephemeral storage limit, in bytes. */
  EPHEMERAL_STORAGE_LIMIT = 'limits.ephemeral-storage',
  /** The ephemeral storage request, in bytes. */
  EPHEMERAL_STORAGE_REQUEST = 'requests.ephemeral-storage',
}

/** Whose resource a file holds, and in what unit. */
export interface ResourceFieldOptions {
  /** The name of the container that has the resource. */
  readonly container: string;

  /**
   * The unit, such as `'1m'` or `'1Mi'`. The value is rounded up.
   *
   * @default '1'
   */
  readonly divisor?: string;
}

/** A fact about the pod that a volume can hold. The node's name, the ServiceAccount and the IP addresses are not among them. */
export class DownwardApiField {
  /** The pod's name. */
  public static readonly NAME: DownwardApiField = DownwardApiField.fromPodField('metadata.name');
  /** The pod's namespace. */
  public static readonly NAMESPACE: DownwardApiField = DownwardApiField.fromPodField('metadata.namespace');
  /** The pod's uid. */
  public static readonly UID: DownwardApiField = DownwardApiField.fromPodField('metadata.uid');
  /** All the pod's labels, as `key="value"` lines. */
  public static readonly LABELS: DownwardApiField = DownwardApiField.fromPodField('metadata.labels');
  /** All the pod's annotations, as `key="value"` lines. */
  public static readonly ANNOTATIONS: DownwardApiField = DownwardApiField.fromPodField('metadata.annotations');

  /** The value of one label. */
  public static label(key: string): DownwardApiField {
    return DownwardApiField.fromPodField(`metadata.labels['${key}']`);
  }

  /** The value of one annotation. */
  public static annotation(key: string): DownwardApiField {
    return DownwardApiField.fromPodField(`metadata.annotations['${key}']`);
  }

  /** A container's limit or request. */
  public static resource(resource: ResourceField, options: ResourceFieldOptions): DownwardApiField {
    return DownwardApiField.fromContainerResource(resource, options);
  }

  /** A container's huge pages of one size, such as `'2Mi'`. Their request always equals their limit. */
  public static hugePages(pageSize: string, options: ResourceFieldOptions): DownwardApiField {
    return DownwardApiField.fromContainerResource(`limits.hugepages-${pageSize}`, options);
  }

  private static fromPodField(fieldPath: string): DownwardApiField {
    return new DownwardApiField({ fieldRef: { fieldPath } });
  }

  private static fromContainerResource(resource: string, { container, divisor }: ResourceFieldOptions): DownwardApiField {
    return new DownwardApiField({ resourceFieldRef: { containerName: container, resource, divisor } });
  }

  private constructor(private readonly reference: Partial<DownwardAPIVolumeFile>) {}

  /** @internal */
  public _toKube(path: string, mode?: number): DownwardAPIVolumeFile {
    return { path, ...this.reference, mode };
  }
}

/** One file that holds a fact about the pod. */
export interface DownwardApiItem {
  /** The file's path in the volume. */
  readonly path: string;

  /** What the file holds. */
  readonly field: DownwardApiField;

  /**
   * The file's mode, such as `0o444`.
   *
   * @default - the volume's
   */
  readonly mode?: number;
}

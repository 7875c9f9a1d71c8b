import { Construct, IConstruct, IMixin } from 'constructs';
import { isWorkloadConstruct } from './api-objects';
import { replaceLazyValues } from './deferred';
import { declareIdentity, IdentityDeclaration } from './identity-declaration';
import { IProjectable } from './projection-source';
import { joinPath } from '../common/paths';
import { defineProjectedVolume } from '../relying-parties/volumes';

/** Which containers of a workload get an identity. */
export interface AttachOptions {
  /**
   * The names of containers, init containers or native sidecars.
   *
   * @default - the pod's only app container; with several, they must be named
   */
  readonly containers?: string[];
}

/** Anything that can be given to a workload, or listed among a Secure workload's `identities`. */
export interface IIdentity {
  /** Mounts it in a workload. */
  attachTo(workload: IConstruct, options?: AttachOptions): void;
}

/** An identity that is also a mixin: `workload.with(identity)` attaches it to every workload in that scope. */
export interface IIdentityMixin extends IIdentity, IMixin {}

/** What every projected volume can be given. */
export interface CommonVolumeOptions {
  /**
   * The volume's name in the pod.
   *
   * @default - the construct's id as a DNS label, or the name that the relying party's webhook uses
   */
  readonly volumeName?: string;

  /**
   * What the directory holds, beside an identity's own files.
   *
   * @default - nothing more
   */
  readonly sources?: IProjectable[];

  /**
   * The mode of the files, such as `0o440`. One that a container cannot read fails the synthesis.
   *
   * @default - 0440 in a pod with an fsGroup, else 0444
   */
  readonly mode?: number;
}

/** Properties for a directory of projected files. */
export interface ProjectedVolumeProps extends CommonVolumeOptions {
  /**
   * The directory in the container.
   *
   * @default - /var/run/secrets/identities/VOLUME_NAME
   */
  readonly mountPath?: string;

  /**
   * Set by a subclass that defines the identity itself.
   * @internal
   */
  readonly _declaration?: IdentityDeclaration;
}

/** Secrets, ConfigMaps, facts about the pod, tokens, trust bundles and certificates, in one read-only directory. */
export class ProjectedVolume extends Construct implements IIdentityMixin {
  /** @internal */
  protected readonly _declaration: IdentityDeclaration;

  constructor(scope: Construct, id: string, props: ProjectedVolumeProps) {
    super(scope, id);
    this._declaration = props._declaration ?? declareIdentity(scope, id, defineProjectedVolume, props);
    this._declaration.construct = this;
  }

  /** The volume's name in each pod. */
  public get volumeName(): string {
    return this._declaration.getString(({ volumeName }) => volumeName);
  }

  /** The directory in each container. */
  public get mountPath(): string {
    return this._declaration.getString(({ mountPath }) => mountPath);
  }

  /**
   * Mounts the volume in a workload: one from any version of cdk8s-plus, a raw `ApiObject`, or an object of `Include` or `Helm`.
   *
   * The pod spec is edited at synthesis, so containers and volumes that are added later count.
   */
  public attachTo(workload: IConstruct, options: AttachOptions = {}): void {
    this._declaration.attachTo(workload, options.containers);
  }

  /** Whether the construct is a workload. `with()` calls this. */
  public supports(construct: IConstruct): boolean {
    return isWorkloadConstruct(construct);
  }

  /** Attaches the volume to the workload's only app container. `with()` calls this. */
  public applyTo(construct: IConstruct): void {
    this.attachTo(construct);
  }

  /** The same volume for the named containers, to pass to `with()` or to list among a Secure workload's `identities`. */
  public forContainers(...containers: string[]): IIdentityMixin {
    const attachTo = (workload: IConstruct): void => this.attachTo(workload, { containers });
    return { attachTo, supports: isWorkloadConstruct, applyTo: attachTo };
  }

  /** The absolute path in a container of one of the volume's files. */
  public pathOf(file: string): string {
    return this._declaration.getString(({ mountPath }) => joinPath(replaceLazyValues(mountPath), file));
  }
}

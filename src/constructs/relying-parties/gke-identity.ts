import { Construct, IConstruct } from 'constructs';
import { ImpersonationOptions } from './gcp-identity';
import { defineGkeIdentity } from '../../relying-parties/gke';
import { isWorkloadConstruct } from '../api-objects';
import { declareIdentity, IdentityDeclaration } from '../identity-declaration';
import { AttachOptions, IIdentityMixin } from '../projected-volume';

/** Properties for GKE's own workload identity. */
export interface GkeIdentityProps extends ImpersonationOptions {
  /** The cluster's project. */
  readonly projectId: string;

  /**
   * That project's number.
   *
   * @default - unknown, which is enough unless the members are asked for without `serviceAccountEmail`
   */
  readonly projectNumber?: string;

  /**
   * The cluster's workload pool. A project whose id has a domain, or one in a sovereign cloud, must give it.
   *
   * @default - PROJECT_ID.svc.id.goog
   */
  readonly workloadPool?: string;
}

/** A Google Cloud identity for a pod on GKE. The node's metadata server supplies it, to every container, so there is no token to mount. */
export class GkeIdentity extends Construct implements IIdentityMixin {
  private readonly declaration: IdentityDeclaration;

  constructor(scope: Construct, id: string, props: GkeIdentityProps) {
    super(scope, id);
    this.declaration = declareIdentity(scope, id, defineGkeIdentity, props);
    this.declaration.construct = this;
  }

  /** Gives a workload or a ServiceAccount the identity. With `serviceAccountEmail` the ServiceAccount is annotated, so that must be defined in the app. */
  public attachTo(workload: IConstruct, options: AttachOptions = {}): void {
    this.declaration.attachTo(workload, options.containers);
  }

  /** Whether the construct is a workload. `with()` calls this. */
  public supports(construct: IConstruct): boolean {
    return isWorkloadConstruct(construct);
  }

  /** Gives the workload the identity. `with()` calls this. */
  public applyTo(construct: IConstruct): void {
    this.attachTo(construct);
  }

  /** The members to bind: on a resource, or as `roles/iam.workloadIdentityUser` on the impersonated service account. */
  public members(): string[] {
    return this.declaration.getTrustDocument('gke-binding').members;
  }
}

import { Construct } from 'constructs';
import { PartyIdentityOptions } from './identity-options';
import { defineGcpIdentity } from '../../relying-parties/gcp';
import { declareTokenIdentity } from '../identity-declaration';
import { WorkloadIdentityVolume } from '../workload-identity-volume';

/** The options that workload identity federation and GKE share. */
export interface ImpersonationOptions {
  /**
   * The Google service account to impersonate.
   *
   * @default - none: the pod acts as its own principal
   */
  readonly serviceAccountEmail?: string;
}

/** Properties for Google's workload identity federation. */
export interface GcpIdentityProps extends PartyIdentityOptions, ImpersonationOptions {
  /** The provider, as `projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/ID`. */
  readonly provider: string;

  /**
   * The project for the client libraries.
   *
   * @default - they look it up, which needs the permission `resourcemanager.projects.get`
   */
  readonly projectId?: string;
}

/** A Google Cloud identity for a pod in any cluster: a token, and the `external_account` file that leads Google's libraries to it. */
export class GcpIdentity extends WorkloadIdentityVolume {
  constructor(scope: Construct, id: string, props: GcpIdentityProps) {
    super(scope, id, declareTokenIdentity(scope, id, defineGcpIdentity, props));
  }

  /** The principals to bind: on a resource, or as `roles/iam.workloadIdentityUser` on the impersonated service account. */
  public members(): string[] {
    return this._declaration.getTrustDocument('gcp-binding').members;
  }
}

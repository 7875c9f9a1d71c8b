import { IConstruct } from 'constructs';
import { withConstructPath } from './errors';
import { setClusterProfile } from './settings';

/** What runs the pods, which decides whether the library may set UIDs and GIDs. */
export enum Platform {
  /** Linux nodes. Secure workloads run as 65532:65532, and identities get an fsGroup. */
  KUBERNETES = 'kubernetes',
  /** OpenShift assigns the UID and GID, so none are set. */
  OPENSHIFT = 'openshift',
  /** Windows nodes have no UID or GID, so none are set. */
  WINDOWS = 'windows',
}

/** What is known about the cluster that an app or chart is for. */
export interface ClusterProfileProps {
  /**
   * What runs the pods. A pod that selects Windows or Linux nodes itself is treated accordingly.
   *
   * @default Platform.KUBERNETES
   */
  readonly platform?: Platform;

  /**
   * The cluster's version, such as `'1.34'`.
   *
   * @default - unknown, so that trust bundle and pod certificate sources need their gate in `featureGates`
   */
  readonly kubernetesVersion?: string;

  /**
   * The feature gates that are turned on, such as `ClusterTrustBundleProjection`, or off, such as `PodCertificateRequest=false`.
   *
   * @default - only those that the version turns on by default
   */
  readonly featureGates?: string[];

  /**
   * The issuer of the cluster's tokens, exactly as `kubectl get --raw /.well-known/openid-configuration` prints it.
   *
   * @default - unknown, which is enough for the pods but not for the trust documents of AWS, Azure or an OIDC receiver
   */
  readonly issuer?: string;
}

/** Describes the cluster once, for everything in an app or chart. */
export class ClusterProfile {
  /** Sets the profile of a scope, before or after its workloads are made. A chart's values override the app's one by one. */
  public static set(scope: IConstruct, props: ClusterProfileProps): void {
    withConstructPath(scope, () => setClusterProfile(scope, props));
  }

  private constructor() {}
}

import { Construct } from 'constructs';
import { AwsRoleOptions } from './aws-identity';
import { defineEksPodIdentity } from '../../relying-parties/eks-pod-identity';
import { declareTokenIdentity } from '../identity-declaration';
import { ProjectedVolumeProps } from '../projected-volume';
import { TokenVolumeOptions, WorkloadIdentityVolume } from '../workload-identity-volume';

/** Properties for an IAM role that the EKS Pod Identity agent fetches. */
export interface EksPodIdentityProps extends ProjectedVolumeProps, TokenVolumeOptions, AwsRoleOptions {
  /**
   * The EKS cluster's name.
   *
   * @default - unknown, which is enough for the pod but not for the trust documents
   */
  readonly clusterName?: string;

  /**
   * Whether the pods reach the agent over IPv6.
   *
   * @default false
   */
  readonly ipv6?: boolean;
}

/** The input of EKS's `CreatePodIdentityAssociation`. */
export interface PodIdentityAssociation {
  /** The cluster's name. */
  readonly clusterName: string;

  /** The ServiceAccount's namespace. */
  readonly namespace: string;

  /** The ServiceAccount's name. */
  readonly serviceAccount: string;

  /** The role that its pods get. */
  readonly roleArn: string;
}

/** An IAM role for a pod on EKS, through the Pod Identity agent on its node. */
export class EksPodIdentity extends WorkloadIdentityVolume {
  constructor(scope: Construct, id: string, props: EksPodIdentityProps) {
    super(scope, id, declareTokenIdentity(scope, id, defineEksPodIdentity, props));
  }

  /** The role's trust policy, for exactly this cluster and the ServiceAccounts that are bound to this identity. */
  public trustPolicy(): Record<string, any> {
    return this._declaration.getTrustDocument('eks-trust-policy');
  }

  /** An association for each ServiceAccount that is bound to this identity. */
  public associations(): PodIdentityAssociation[] {
    return this._declaration.getTrustDocuments('eks-association');
  }
}

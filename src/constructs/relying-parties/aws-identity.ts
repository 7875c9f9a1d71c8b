import { Construct } from 'constructs';
import { PartyIdentityOptions } from './identity-options';
import { defineAwsIdentity } from '../../relying-parties/aws';
import { declareTokenIdentity } from '../identity-declaration';
import { WorkloadIdentityVolume } from '../workload-identity-volume';

/** The options that IRSA and EKS Pod Identity share. */
export interface AwsRoleOptions {
  /** The role's ARN, in any partition. It may be a `Lazy`, or contain tokens of the AWS CDK or CDKTF. */
  readonly roleArn: string;

  /**
   * The region for the SDKs. Outside the `aws` partition, a program that has none calls an STS that does not know the role.
   *
   * @default - left to the program
   */
  readonly region?: string;

  /**
   * The AWS account's quota "Role trust policy length", in characters. A longer trust policy is an error.
   *
   * @default 2048
   */
  readonly trustPolicyQuota?: number;
}

/** Properties for an IAM role that is assumed with the pod's token. */
export interface AwsIdentityProps extends PartyIdentityOptions, AwsRoleOptions {
  /**
   * The session's name in CloudTrail.
   *
   * @default - chosen by the SDK
   */
  readonly sessionName?: string;

  /**
   * The IAM OIDC provider that the trust policy names. It is needed only when `roleArn` is not known yet.
   *
   * @default - the provider for the cluster's issuer in the role's account
   */
  readonly oidcProviderArn?: string;
}

/** An IAM role for a pod in any cluster, by web identity (IRSA). It needs no webhook and no annotation on the ServiceAccount. */
export class AwsIdentity extends WorkloadIdentityVolume {
  constructor(scope: Construct, id: string, props: AwsIdentityProps) {
    super(scope, id, declareTokenIdentity(scope, id, defineAwsIdentity, props));
  }

  /** The role's trust policy, for exactly the ServiceAccounts that are bound to this identity. It needs the cluster's issuer. */
  public trustPolicy(): Record<string, any> {
    return this._declaration.getTrustDocument('aws-trust-policy');
  }
}

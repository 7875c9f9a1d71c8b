import { Duration } from 'cdk8s';
import { Construct } from 'constructs';
import { declareIdentity } from './identity-declaration';
import { CommonVolumeOptions, ProjectedVolume, ProjectedVolumeProps } from './projected-volume';
import { getTokenFile } from '../kubernetes/identity';
import { createOidcChecks, defineServiceIdentity, listSubjects } from '../relying-parties/service';

/** What every volume with a token can be given. */
export interface TokenVolumeOptions extends CommonVolumeOptions {
  /**
   * How long each token is valid, from 10 minutes to 24 hours.
   *
   * The kubelet replaces the file before expiry, so read it again for each use.
   *
   * @default - an hour, or five times the pod's grace period if that is longer, as a terminating pod's token is not renewed
   */
  readonly expiration?: Duration;

  /**
   * The name of an environment variable to set to the token file's path.
   *
   * @default - none
   */
  readonly tokenEnv?: string;
}

/** Properties for a token that one service accepts. */
export interface WorkloadIdentityVolumeProps extends ProjectedVolumeProps, TokenVolumeOptions {
  /** The service that may accept the token, spelt as that service expects it. */
  readonly audience: string;

  /**
   * The token's path in the volume.
   *
   * @default 'token'
   */
  readonly tokenPath?: string;

  /**
   * Whether the service verifies tokens with the cluster's keys, so that `TrustFiles` writes what it must check.
   *
   * @default false
   */
  readonly oidcReceiver?: boolean;

  /**
   * The ServiceAccount of a service outside this app that checks tokens with a TokenReview, so that `TrustFiles` writes its RBAC
   * and what it must check. For one in this app, use `TokenReviewAccess`.
   *
   * @default - none
   */
  readonly tokenReviewer?: AccountReference;
}

/** Names a ServiceAccount. */
export interface AccountReference {
  /** Its namespace. */
  readonly namespace: string;

  /** Its name. */
  readonly name: string;
}

/** What a service must check in a token, beside its signature and its times. */
export interface OidcChecks {
  /** `iss` must be exactly this. */
  readonly issuer: string;

  /** `aud` must hold this. */
  readonly audience: string;

  /** `sub` must be one of these. */
  readonly subjects: string[];
}

/** A short-lived token for one audience, bound to the pod that holds it. One instance can serve many workloads, in any chart. */
export class WorkloadIdentityVolume extends ProjectedVolume {
  constructor(scope: Construct, id: string, props: WorkloadIdentityVolumeProps) {
    super(scope, id, { _declaration: props._declaration ?? declareIdentity(scope, id, defineServiceIdentity, props) });
  }

  /** The service that may accept the token. */
  public get audience(): string {
    return this._declaration.getString(({ token }) => token!.audience!);
  }

  /** The token's absolute path in each container. */
  public get tokenFile(): string {
    return this._declaration.getString(getTokenFile);
  }

  /** The `sub` claim, which a TokenReview calls the username, of each ServiceAccount that is bound to this identity. */
  public subjects(): string[] {
    return this._declaration.computeFromServiceAccounts(listSubjects);
  }

  /** What a service that verifies these tokens itself must check. It needs the cluster's issuer. */
  public oidcChecks(): OidcChecks {
    return this._declaration.computeFromServiceAccounts(
      (serviceAccounts, { identity }) => createOidcChecks(identity!.token!.audience!, serviceAccounts),
    );
  }
}

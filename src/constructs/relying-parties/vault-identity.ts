import { Construct } from 'constructs';
import { PartyIdentityOptions } from './identity-options';
import { defineVaultIdentity } from '../../relying-parties/vault';
import { declareTokenIdentity } from '../identity-declaration';
import { WorkloadIdentityVolume } from '../workload-identity-volume';

/** How Vault checks a token. */
export enum VaultAuthMethod {
  /** It asks the API server, so deleting a pod revokes its token. */
  KUBERNETES = 'kubernetes',
  /** It verifies the signature, so a token is valid until it expires. */
  JWT = 'jwt',
}

/** Properties for a Vault or OpenBao role. The audience is `vault` by default. */
export interface VaultIdentityProps extends PartyIdentityOptions {
  /** The role that the pod logs in to. */
  readonly role: string;

  /**
   * The policies that a login gets.
   *
   * @default - only Vault's `default` policy
   */
  readonly policies?: string[];

  /**
   * The method for which `TrustFiles` writes the role.
   *
   * @default - both
   */
  readonly authMethod?: VaultAuthMethod;

  /**
   * Where `authMethod` is mounted, below `auth/`. Only the Terraform module needs it.
   *
   * @default - a variable of the module, which defaults to the method's name
   */
  readonly authPath?: string;

  /**
   * The token's path in the volume.
   *
   * @default 'token'
   */
  readonly tokenPath?: string;
}

/** A token with which a pod logs in to Vault or OpenBao. */
export class VaultIdentity extends WorkloadIdentityVolume {
  /** The role that the pod logs in to. */
  public readonly role: string;

  constructor(scope: Construct, id: string, props: VaultIdentityProps) {
    super(scope, id, declareTokenIdentity(scope, id, defineVaultIdentity, props));
    this.role = props.role;
  }

  /** What to write to `auth/kubernetes/role/ROLE`. */
  public kubernetesRole(): Record<string, any> {
    return this._declaration.getTrustDocument('vault-kubernetes-role', { authMethod: VaultAuthMethod.KUBERNETES });
  }

  /** What to write to `auth/jwt/role/ROLE`. */
  public jwtRole(): Record<string, any> {
    return this._declaration.getTrustDocument('vault-jwt-role', { authMethod: VaultAuthMethod.JWT });
  }
}

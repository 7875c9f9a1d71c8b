import { Construct } from 'constructs';
import { PartyIdentityOptions } from './identity-options';
import { defineAzureIdentity } from '../../relying-parties/azure';
import { declareTokenIdentity } from '../identity-declaration';
import { WorkloadIdentityVolume } from '../workload-identity-volume';

/** Decides the authority host and the token's audience. */
export enum AzureCloud {
  /** The global cloud. */
  PUBLIC = 'public',
  /** Azure Government. */
  US_GOVERNMENT = 'us-government',
  /** Azure operated by 21Vianet. */
  CHINA = 'china',
}

/** Properties for an Entra ID application or managed identity. An `expiration` must be at least an hour. */
export interface AzureIdentityProps extends PartyIdentityOptions {
  /** The client id of the application or managed identity, a GUID. */
  readonly clientId: string;

  /** Its tenant, as a GUID or a domain name. */
  readonly tenantId: string;

  /**
   * The cloud that the tenant is in.
   *
   * @default AzureCloud.PUBLIC
   */
  readonly cloud?: AzureCloud;

  /**
   * Where the SDKs exchange the token, for a cloud that `AzureCloud` does not list.
   *
   * @default - the cloud's
   */
  readonly authorityHost?: string;

  /**
   * The resource ID of the user-assigned managed identity that has `clientId`. Only the Terraform module needs it.
   *
   * @default - the client is an application
   */
  readonly managedIdentityId?: string;
}

/** A federated identity credential, as Microsoft Graph takes it. */
export interface FederatedCredential {
  /** A name that is unique to the ServiceAccount and its cluster. */
  readonly name: string;

  /** The cluster's issuer. */
  readonly issuer: string;

  /** The `sub` of the ServiceAccount's tokens. */
  readonly subject: string;

  /** The token's audience, alone. */
  readonly audiences: string[];
}

/** An Entra ID application or managed identity for a pod in any cluster. It needs no webhook, label or annotation. */
export class AzureIdentity extends WorkloadIdentityVolume {
  constructor(scope: Construct, id: string, props: AzureIdentityProps) {
    super(scope, id, declareTokenIdentity(scope, id, defineAzureIdentity, props));
  }

  /** A credential for each ServiceAccount that is bound to this identity. They need the cluster's issuer. */
  public federatedCredentials(): FederatedCredential[] {
    return this._declaration.getTrustDocuments('azure-federated-credential');
  }
}

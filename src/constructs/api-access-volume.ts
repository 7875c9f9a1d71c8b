import { Construct } from 'constructs';
import { declareIdentity } from './identity-declaration';
import { ProjectedVolume } from './projected-volume';
import { TokenVolumeOptions } from './workload-identity-volume';
import { getTokenFile } from '../kubernetes/identity';
import { defineApiAccess } from '../relying-parties/volumes';

/** Properties for access to the API server. */
export interface ApiAccessVolumeProps extends TokenVolumeOptions {}

/** The `token`, `ca.crt` and `namespace` that Kubernetes' client libraries read, with a token that lasts an hour instead of a year. */
export class ApiAccessVolume extends ProjectedVolume {
  /** The token's absolute path in each container. */
  public readonly tokenFile: string;

  constructor(scope: Construct, id: string, props: ApiAccessVolumeProps = {}) {
    super(scope, id, { _declaration: declareIdentity(scope, id, defineApiAccess, props) });
    this.tokenFile = this._declaration.getString(getTokenFile);
  }
}

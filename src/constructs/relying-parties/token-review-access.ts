import { ApiObject, ApiObjectProps } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { throwValidationError } from '../../common/errors';
import { createTokenReviewRbac } from '../../relying-parties/service';
import { assertApiAccess } from '../api-access';
import { getWorkloadObject } from '../api-objects';
import { withConstructPath } from '../errors';
import { ServiceAccountBindings } from '../service-account-bindings';
import { addManifestCheck, getRegistry } from '../synthesis/hooks';

/** Properties for a `TokenReviewAccess`. */
export interface TokenReviewAccessProps {
  /** The workload that receives the tokens. A Secure one must have an `ApiAccessVolume`. */
  readonly receiver: IConstruct;
}

/** Lets a workload ask the API server whose token it received, and nothing more: a ClusterRole and its binding. */
export class TokenReviewAccess extends Construct {
  constructor(scope: Construct, id: string, props: TokenReviewAccessProps) {
    super(scope, id);
    const receiver = withConstructPath(this, () => getWorkloadObject(props.receiver ?? throwValidationError('receiver is missing', 'set it to the workload that reviews tokens')));
    const bindings = new ServiceAccountBindings(this.node.path);
    bindings.add(receiver);
    const manifests = withConstructPath(this, () => bindings.read(([serviceAccount]) => createTokenReviewRbac(serviceAccount)));
    for (const manifest of manifests) new ApiObject(this, manifest.kind!, manifest as ApiObjectProps);
    addManifestCheck(receiver, () => {
      if (getRegistry(receiver).workloads.get(receiver)?.isSecure) assertApiAccess([receiver]);
    });
  }
}

import { ApiObject } from 'cdk8s';
import {
  AbstractPodProps, CronJob, CronJobProps, DaemonSet, DaemonSetProps, Deployment, DeploymentProps, Job, JobProps, Pod, PodProps,
  StatefulSet, StatefulSetProps,
} from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { DedicatedServiceAccount } from './dedicated-service-account';
import { withConstructPath } from './errors';
import { IIdentity } from './projected-volume';
import { getWorkloadRequests } from './synthesis/hooks';
import { WorkloadSecurity } from './workload-security';
import { throwValidationError } from '../common/errors';

/** What a Secure workload takes beside the props of cdk8s-plus. */
export interface SecureWorkloadOptions {
  /**
   * The identities and projected volumes of the pod. It can reach the API server only if one is an `ApiAccessVolume`.
   *
   * Each goes to the only app container. With several, use `identity.forContainers(...)`.
   *
   * @default - none
   */
  readonly identities?: IIdentity[];
}

/** Created before the workload, the ServiceAccount is applied first without a dependency, which cdk8s would resolve again for each chart. */
function addDedicatedServiceAccount<Props extends AbstractPodProps>(scope: Construct, id: string, props: Props): Props {
  return props.serviceAccount ? props : { ...props, serviceAccount: DedicatedServiceAccount.create(scope, id, props.metadata) };
}

function applySecurity(workload: Construct, { identities = [], securityContext }: AbstractPodProps & SecureWorkloadOptions): void {
  new WorkloadSecurity().applyTo(workload);
  getWorkloadRequests(ApiObject.of(workload)).hasFsGroupChangePolicy = securityContext?.fsGroupChangePolicy !== undefined;
  for (const identity of identities) {
    if (typeof identity?.attachTo !== 'function') {
      withConstructPath(workload, () => throwValidationError('an item of identities is not an identity', 'list a source, such as a certificate, in the sources of a ProjectedVolume'));
    }
    identity.attachTo(workload);
  }
}

/** Properties for a `SecurePod`. */
export interface SecurePodProps extends PodProps, SecureWorkloadOptions {}

/** A Pod with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecurePod extends Pod {
  constructor(scope: Construct, id: string, props: SecurePodProps = {}) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

/** Properties for a `SecureDeployment`. */
export interface SecureDeploymentProps extends DeploymentProps, SecureWorkloadOptions {}

/** A Deployment with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecureDeployment extends Deployment {
  constructor(scope: Construct, id: string, props: SecureDeploymentProps = {}) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

/** Properties for a `SecureStatefulSet`. */
export interface SecureStatefulSetProps extends StatefulSetProps, SecureWorkloadOptions {}

/** A StatefulSet with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecureStatefulSet extends StatefulSet {
  constructor(scope: Construct, id: string, props: SecureStatefulSetProps) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

/** Properties for a `SecureDaemonSet`. */
export interface SecureDaemonSetProps extends DaemonSetProps, SecureWorkloadOptions {}

/** A DaemonSet with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecureDaemonSet extends DaemonSet {
  constructor(scope: Construct, id: string, props: SecureDaemonSetProps = {}) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

/** Properties for a `SecureJob`. */
export interface SecureJobProps extends JobProps, SecureWorkloadOptions {}

/** A Job with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecureJob extends Job {
  constructor(scope: Construct, id: string, props: SecureJobProps = {}) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

/** Properties for a `SecureCronJob`. */
export interface SecureCronJobProps extends CronJobProps, SecureWorkloadOptions {}

/** A CronJob with its own ServiceAccount and no automounted token, that meets Pod Security `restricted`. */
export class SecureCronJob extends CronJob {
  constructor(scope: Construct, id: string, props: SecureCronJobProps) {
    super(scope, id, addDedicatedServiceAccount(scope, id, props));
    applySecurity(this, props);
  }
}

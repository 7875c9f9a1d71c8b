import { ApiObject } from 'cdk8s';
import { IConstruct, IMixin } from 'constructs';
import { assertApiAccess } from './api-access';
import { getWorkloadObject, isWorkloadConstruct } from './api-objects';
import { DedicatedServiceAccount } from './dedicated-service-account';
import { withConstructPath } from './errors';
import { getRegistry, getWorkloadRequests, interceptObject, runAfterMutation } from './synthesis/hooks';
import { namesServiceAccount, predictNamespace } from './synthesis/predict-service-account';
import { findPlusWorkload, getOwner, getProps, setServiceAccount, wrapSubjectConfiguration } from './synthesis/private-members';

/**
 * Gives a workload of any cdk8s-plus version, or a raw `ApiObject`, what the Secure classes give: its own ServiceAccount
 * unless it names one, no automounted token, UID and GID 65532 by default, and Pod Security `restricted`.
 */
export class WorkloadSecurity implements IMixin {
  /** Whether the construct is a workload. `with()` calls this. */
  public supports(construct: IConstruct): boolean {
    return isWorkloadConstruct(construct);
  }

  /** Secures the workload. `with()` calls this. */
  public applyTo(construct: IConstruct): void {
    const workload = withConstructPath(construct, () => getWorkloadObject(construct));
    const requests = getWorkloadRequests(workload);
    if (requests.isSecure) return;
    requests.isSecure = true;

    const { workloadsByServiceAccount } = getRegistry(workload);
    const serviceAccount = namesServiceAccount(workload) ? findPlusWorkload(workload)?.serviceAccount : addServiceAccount(workload);
    if (serviceAccount instanceof DedicatedServiceAccount && !workloadsByServiceAccount.has(serviceAccount)) {
      requests.dedicatedServiceAccount = serviceAccount;
      workloadsByServiceAccount.set(serviceAccount, workload);
      interceptObject(serviceAccount);
    }

    // A role binding asks for the subject as it renders. cdk8s-plus leaves out the namespace, which a ClusterRoleBinding needs.
    wrapSubjectConfiguration(workload, (subject) => {
      runAfterMutation(workload, () => withConstructPath(getOwner(workload), () => assertApiAccess([workload])));
      return { ...subject, namespace: subject.namespace ?? predictNamespace(workload) };
    });
  }
}

function addServiceAccount(workload: ApiObject): DedicatedServiceAccount {
  const { scope, id } = getOwner(workload).node;
  const serviceAccount = DedicatedServiceAccount.create(scope!, id, getProps(workload).metadata);
  setServiceAccount(workload, serviceAccount);
  workload.addDependency(serviceAccount);
  return serviceAccount;
}

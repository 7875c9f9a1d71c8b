import { ApiObject, ApiObjectMetadata } from 'cdk8s';
import { IApiResource, IServiceAccount, SubjectConfiguration } from 'cdk8s-plus-28';
import { Construct } from 'constructs';
import { assertApiAccess } from './api-access';
import { withConstructPath } from './errors';
import { listUsers } from './synthesis/dedicated-service-accounts';
import { getRegistry, runAfterMutation } from './synthesis/hooks';
import { predictNamespace } from './synthesis/predict-service-account';
import { getOwner } from './synthesis/private-members';

/** The ServiceAccount that a secured workload gets when it names none. It is the workload's sibling, and follows it at synthesis. */
export class DedicatedServiceAccount extends ApiObject implements IServiceAccount {
  /** @param metadata the workload's */
  public static create(scope: Construct, workloadId: string, { name, namespace }: ApiObjectMetadata = {}): DedicatedServiceAccount {
    const id = `${workloadId}-account`;
    // The user has removed an earlier workload of this id.
    if (scope.node.tryFindChild(id) instanceof DedicatedServiceAccount) scope.node.tryRemoveChild(id);
    const metadata = name ? { name, namespace } : { namespace };
    return new DedicatedServiceAccount(scope, id, { apiVersion: 'v1', kind: 'ServiceAccount', metadata, automountServiceAccountToken: false });
  }

  public readonly resourceType = 'serviceaccounts';

  public get resourceName(): string {
    return this.name;
  }

  public asApiResource(): IApiResource {
    return this;
  }

  public asNonApiResource(): undefined {
    return undefined;
  }

  public toSubjectConfiguration(): SubjectConfiguration {
    const workload = getRegistry(this).workloadsByServiceAccount.get(this)!;
    runAfterMutation(this, () => withConstructPath(getOwner(workload), () => assertApiAccess(listUsers(this, workload))));
    return { kind: 'ServiceAccount', name: this.name, apiGroup: '', namespace: predictNamespace(workload) };
  }
}

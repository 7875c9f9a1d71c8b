import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getProps } from './synthesis/private-members';
import { throwValidationError } from '../common/errors';
import { findTemplatePaths, isWorkloadKind } from '../kubernetes/workload';
import { isRotatorObject } from '../rotation/names';

export function isApiObject(construct: IConstruct): construct is ApiObject {
  return ApiObject.isApiObject(construct);
}

export function isServiceAccount({ apiVersion, kind }: ApiObject): boolean {
  return apiVersion === 'v1' && kind === 'ServiceAccount';
}

/** The ApiObject of a construct: itself, or the one inside a cdk8s-plus resource. An imported resource has none. */
export function findApiObject(construct: IConstruct | undefined): ApiObject | undefined {
  if (!construct?.node) return undefined;
  return isApiObject(construct) ? construct : findApiObject(construct.node.defaultChild);
}

export function listApiObjects(scope: IConstruct): ApiObject[] {
  return scope.node.findAll().filter(isApiObject);
}

/** The object that a user means by a target, which may also be an `Include` or `Helm` with one workload. */
export function getWorkloadObject(target: IConstruct): ApiObject {
  const own = findApiObject(target);
  if (own) return own;
  const workloads = listApiObjects(target).filter(({ kind }) => isWorkloadKind(kind));
  if (workloads.length === 0) throwValidationError('the target has no pod spec', 'attach the identity to a Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, Job or CronJob');
  if (workloads.length > 1) {
    throwValidationError(`the target contains ${workloads.length} workloads (${workloads.map(({ kind, name }) => `${kind}/${name}`).join(', ')})`, 'pick one from its apiObjects');
  }
  return workloads[0];
}

/** Whether a construct is a workload or the cdk8s-plus resource around one. Custom resources with a pod template count, and a rotator does not. */
export function isWorkloadConstruct(construct: IConstruct): boolean {
  const object = findApiObject(construct);
  if (!object || isRotatorObject(getProps(object))) return false;
  return isWorkloadKind(object.kind) || findTemplatePaths(getProps(object)).length > 0;
}

export function isInScope(construct: IConstruct | undefined, scope: IConstruct): boolean {
  return construct !== undefined && (construct === scope || isInScope(construct.node.scope, scope));
}

/** False once the construct, or a scope above it, has been removed from its app. */
export function isInTree(construct: IConstruct): boolean {
  const { scope, id } = construct.node;
  return !scope || (scope.node.tryFindChild(id) === construct && isInTree(scope));
}

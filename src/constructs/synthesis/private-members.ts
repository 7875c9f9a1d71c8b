// Every access to a member that cdk8s or cdk8s-plus keeps private or read-only.
import { ApiObject, JsonPatch } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Subject } from '../../../imports/k8s';
import { JsonObject } from '../../common/values';

/** The members of a workload of any cdk8s-plus version. */
export interface PlusWorkload extends IConstruct {
  serviceAccount?: IConstruct & { readonly name: string };
  toSubjectConfiguration(): Subject;
}

export interface PatchOperation {
  readonly op: string;
  readonly path: string;
  readonly from?: string;
}

/** The construct that the user created: a cdk8s-plus resource, rather than the ApiObject inside it. */
export function getOwner(object: ApiObject): IConstruct {
  const { scope } = object.node;
  return scope && 'apiObject' in scope && scope.apiObject === object ? scope : object;
}

export function findPlusWorkload(object: ApiObject): PlusWorkload | undefined {
  const owner = getOwner(object);
  return '_toPodSpec' in owner ? owner as IConstruct as PlusWorkload : undefined;
}

/** The props as they were given: lazy values are not resolved, and patches are not applied. */
export function getProps(object: ApiObject): JsonObject {
  return (object as unknown as { props: JsonObject }).props;
}

export function listPatches(object: ApiObject): JsonPatch[] {
  return (object as unknown as { patches: JsonPatch[] }).patches;
}

export function toPatchOperation(patch: JsonPatch): PatchOperation {
  return (patch as unknown as { _toJson(): PatchOperation })._toJson();
}

/** cdk8s-plus adds the terms for `spread: true` to a workload's `scheduling` each time that it renders. This takes them out again. */
export function preserveScheduling<T>(object: ApiObject, render: () => T): T {
  const { spread, scheduling } = getOwner(object) as { spread?: boolean; scheduling?: object };
  if (!spread || !scheduling) return render();
  const lengths = new Map(Object.values(scheduling).filter(Array.isArray).map((terms) => [terms, terms.length]));
  try {
    return render();
  } finally {
    for (const [terms, length] of lengths) terms.length = length;
  }
}

export function setServiceAccount(workload: ApiObject, serviceAccount: ApiObject): void {
  const plusWorkload = findPlusWorkload(workload);
  if (plusWorkload) plusWorkload.serviceAccount = serviceAccount;
}

/** Passes the subject that a cdk8s-plus workload gives to a role binding through `transform`, unless a subclass returns another subject. */
export function wrapSubjectConfiguration(workload: ApiObject, transform: (subject: Subject) => Subject): void {
  const plusWorkload = findPlusWorkload(workload);
  if (!plusWorkload) return;
  const original = plusWorkload.toSubjectConfiguration;
  plusWorkload.toSubjectConfiguration = () => {
    const subject = original.call(plusWorkload);
    return subject.kind === 'ServiceAccount' && subject.name === plusWorkload.serviceAccount?.name ? transform(subject) : subject;
  };
}

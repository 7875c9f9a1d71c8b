import { getAppliedManifest, LoadedObject, Plan, PlannedIdentity } from './plan';
import { collectProblems, Problem, throwValidationError, ValidationError } from '../common/errors';
import { JsonObject, quote } from '../common/values';
import { getObjectKey } from '../kubernetes/object-index';
import { findCheckedWorkloads } from '../kubernetes/pod-formats';
import { ExpansionBudget } from '../kubernetes/pod-formats/pod-source';
import { ObjectLookup } from '../kubernetes/referenced-objects';
import { describeObject, findTemplatePaths, getObjectName, getWorkload, listDeclaredContainers, Workload } from '../kubernetes/workload';
import { ServiceAccountRef, ServiceAccountSetup } from '../relying-parties/definition';
import { sanitizeFileName } from '../relying-parties/documents';
import { annotateServiceAccount, getServiceAccountRef, toServiceAccountRef, toTrustedServiceAccount, toTrustedServiceAccounts } from '../relying-parties/service-accounts';
import { sortDistinct } from '../relying-parties/trust-index';
import { omitPlaceholders, TrustRecord } from '../relying-parties/trust-record';

export interface BoundServiceAccount extends ServiceAccountRef {
  /** What the identity is attached to: a workload that runs as this ServiceAccount, or the ServiceAccount itself. */
  readonly object: Pick<LoadedObject, 'description' | 'source'>;
}

/** An identity with the ServiceAccounts of the workloads that it is attached to. */
export interface IdentityBinding {
  readonly identity: PlannedIdentity;
  readonly serviceAccounts: BoundServiceAccount[];
  /** Those that it is attached to, and those that run as a ServiceAccount that it is attached to. */
  readonly workloads: LoadedObject[];
  /** What the pods of such a ServiceAccount need besides. */
  readonly podRequirements: Set<string>;
}

interface ServiceAccountUser {
  readonly object: LoadedObject;
  readonly workload: Workload;
}

/** Binds identities to the ServiceAccounts of a synthesis, and annotates those that need it. */
export class ServiceAccountBinder {
  private readonly serviceAccountsByKey: Map<string, LoadedObject[]>;
  private readonly bindingsByOwner = new Map<object, IdentityBinding>();
  private usersByKey?: Map<string, ServiceAccountUser[]>;

  /** @param objects every loaded object, of which any may run as one of `serviceAccounts` */
  constructor(serviceAccounts: readonly LoadedObject[], private readonly objects: readonly LoadedObject[]) {
    this.serviceAccountsByKey = Map.groupBy(serviceAccounts, (object) => {
      const manifest = getAppliedManifest(object);
      return getObjectKey('ServiceAccount', manifest.metadata?.namespace, getObjectName(manifest));
    });
  }

  public get bindings(): IdentityBinding[] {
    return [...this.bindingsByOwner.values()];
  }

  /** @throws ValidationError */
  public bindWorkload(object: LoadedObject, { attachments }: Plan, createLookup: () => ObjectLookup): void {
    const manifest = getAppliedManifest(object);
    for (const { identity, containers } of attachments) {
      for (const workload of listAttachedWorkloads(manifest, containers)) {
        const serviceAccount = { ...getServiceAccountRef(workload, object.cluster.issuer), object };
        identity.definition.validateWorkload?.(workload, createLookup());
        const binding = this.getBinding(identity);
        binding.serviceAccounts.push(serviceAccount);
        binding.workloads.push(object);
        this.annotate(identity, serviceAccount, object.group, workload);
      }
    }
  }

  /**
   * Binds the identities that are attached to a ServiceAccount alone.
   *
   * @returns a warning for each pod requirement that the input does not show to be met
   * @throws ValidationError
   */
  public bindServiceAccount(object: LoadedObject, { attachments }: Plan): Problem[] {
    const serviceAccount = { ...toServiceAccountRef(getAppliedManifest(object), object.cluster.issuer), object };
    const users = this.listUsers(serviceAccount);
    return attachments.flatMap(({ identity, containers }) => {
      const { annotations, podRequirements } = getServiceAccountSetup(identity, containers);
      if (annotations) object.manifest = annotateServiceAccount(object.manifest, annotations);
      const binding = this.getBinding(identity);
      binding.serviceAccounts.push(serviceAccount);
      for (const user of users) binding.workloads.push(user.object);
      return podRequirements.flatMap(({ description, isMetBy }): Problem[] => {
        binding.podRequirements.add(description);
        if (!isMetBy || users.some(({ workload }) => isMetBy(workload))) return [];
        return [{
          message: `${identity.description} takes effect only in pods that have ${description}, and no pod of this ServiceAccount in the input does`,
          fix: 'add it where the pods are defined, such as in the operator\'s custom resource',
          fieldPath: ['metadata', 'name'],
        }];
      });
    });
  }

  private getBinding(identity: PlannedIdentity): IdentityBinding {
    return this.bindingsByOwner.getOrInsertComputed(
      identity.owner, () => ({ identity, serviceAccounts: [], workloads: [], podRequirements: new Set() }),
    );
  }

  private listUsers(serviceAccount: ServiceAccountRef): ServiceAccountUser[] {
    const getKey = ({ namespace, name, issuer }: ServiceAccountRef): string => `${issuer} ${getObjectKey('ServiceAccount', namespace, name)}`;
    this.usersByKey ??= Map.groupBy(this.listAllUsers(), ({ object, workload }) => getKey(getServiceAccountRef(workload, object.cluster.issuer)));
    return this.usersByKey.get(getKey(serviceAccount)) ?? [];
  }

  /** It omits an object that exceeds the budget, which the index reports at that object. */
  private listAllUsers(): ServiceAccountUser[] {
    const budget = new ExpansionBudget();
    const users: ServiceAccountUser[] = [];
    for (const object of this.objects) {
      collectProblems(() => findCheckedWorkloads(getAppliedManifest(object), budget).forEach((workload) => users.push({ object, workload })));
    }
    return users;
  }

  private annotate({ definition, description }: PlannedIdentity, { namespace, name }: ServiceAccountRef, group: string, workload: Workload): void {
    if (!definition.serviceAccountAnnotations) return;
    const candidates = this.serviceAccountsByKey.get(getObjectKey('ServiceAccount', namespace, name)) ?? throwValidationError(
      `${description} must annotate the ServiceAccount ${quote(name)}, which is not defined in the workload's namespace`,
      'add that ServiceAccount to the resources or the app',
      [...workload.fieldPath, 'spec', 'serviceAccountName'],
    );
    const inGroup = candidates.filter((candidate) => candidate.group === group);
    for (const serviceAccount of inGroup.length > 0 ? inGroup : candidates) {
      serviceAccount.manifest = annotateServiceAccount(serviceAccount.manifest, definition.serviceAccountAnnotations);
    }
  }
}

/** Throws a ValidationError if the attachment cannot apply to a ServiceAccount alone. */
export function getServiceAccountSetup(
  { definition, description }: Pick<PlannedIdentity, 'definition' | 'description'>, containers: readonly string[] | undefined,
): ServiceAccountSetup {
  if (containers) throwValidationError(`a ServiceAccount has no containers, so ${description} cannot be limited to some`, 'remove containers, or attach it to a workload');
  return definition.getServiceAccountSetup?.()
    ?? throwValidationError(`${description} is a volume with no relying party, which a ServiceAccount cannot carry`, 'attach it to a workload');
}

/** The pod templates that get an identity: all, or of several only those with one of the named `containers`. */
export function listAttachedWorkloads(manifest: JsonObject, containers: readonly string[] | undefined): Workload[] {
  const workloads = findTemplatePaths(manifest).map((templatePath) => getWorkload(manifest, templatePath));
  if (!containers || workloads.length === 1) return workloads;
  return workloads.filter(({ spec }) => listDeclaredContainers(spec).some(({ name }) => containers.includes(name)));
}

/**
 * Undefined for an identity that has no trust document.
 *
 * @param directories the subdirectory for its documents
 * @throws ValidationError
 */
export function createTrustRecord(binding: IdentityBinding, directories: readonly string[] = []): TrustRecord | undefined {
  const { identity: { definition }, serviceAccounts, workloads, podRequirements } = binding;
  const documents = includeWorkloadInErrors(serviceAccounts, () => definition.createTrustDocuments?.(serviceAccounts) ?? []);
  if (documents.length === 0) return undefined;
  const { identityName, role, oidcProviders = [] } = definition.describeTrust!(serviceAccounts);
  return omitPlaceholders({
    path: [...directories, sanitizeFileName(identityName)].join('/'),
    role,
    documents: documents.map((document) => ({ ...document, file: [...directories, document.file].join('/') })),
    oidcProviders,
    serviceAccounts: toTrustedServiceAccounts(serviceAccounts).map(({ namespace, name, issuer }) => ({ namespace, name, issuer })),
    workloads: sortDistinct(workloads.map((object) => describeObject(getAppliedManifest(object)))),
    podRequirements: [...podRequirements],
  });
}

/** Runs `action`. If it fails and one of the ServiceAccounts cannot be trusted, the error names the workload that uses it. */
export function includeWorkloadInErrors<T>(serviceAccounts: readonly BoundServiceAccount[], action: () => T): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof ValidationError) serviceAccounts.forEach(assertTrustable);
    throw error;
  }
}

function assertTrustable(serviceAccount: BoundServiceAccount): void {
  try {
    toTrustedServiceAccount(serviceAccount);
  } catch (error) {
    const [{ message, fix }] = (error as ValidationError).problems;
    throwValidationError(`for ${serviceAccount.object.description}, ${message}`, fix);
  }
}

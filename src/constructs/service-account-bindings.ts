import { isDeepStrictEqual } from 'node:util';
import { ApiObject } from 'cdk8s';
import { isInTree, isServiceAccount } from './api-objects';
import { isDeferred, resolveLazyValues } from './deferred';
import { withConstructPath } from './errors';
import { getClusterSettings } from './settings';
import { addManifestCheck } from './synthesis/hooks';
import { predictNamespace, predictServiceAccounts } from './synthesis/predict-service-account';
import { getOwner } from './synthesis/private-members';
import { BoundServiceAccount, listAttachedWorkloads } from '../blueprint/bindings';
import { throwValidationError } from '../common/errors';
import { JsonObject, quote } from '../common/values';
import { ServiceAccountRef } from '../relying-parties/definition';
import { getServiceAccountRef, toServiceAccountRef } from '../relying-parties/service-accounts';

/** The workloads of an identity, for values that are read before synthesis. After a read, a change of their ServiceAccounts fails the synthesis. */
export class ServiceAccountBindings {
  /** The `containers` of each attachment to each workload. */
  private readonly workloads = new Map<ApiObject, (readonly string[] | undefined)[]>();
  private lastRead?: ReadonlyMap<ApiObject, readonly ServiceAccountRef[]>;

  constructor(private readonly identityPath: string) {}

  public add(workload: ApiObject, containers?: readonly string[]): void {
    if (this.lastRead && !this.workloads.has(workload)) this.verifyAtSynthesis(workload);
    this.workloads.getOrInsert(workload, []).push(containers);
  }

  /** Runs `compute` on the ServiceAccounts as they are declared now, without rendering any workload. */
  public read<T>(compute: (serviceAccounts: BoundServiceAccount[]) => T): T {
    const predicted = new Map(this.workloads.keys().filter(isInTree).map((workload) => {
      return [workload, this.listServiceAccounts(workload, withConstructPath(getOwner(workload), () => predictManifest(workload)))];
    }));
    const result = compute([...predicted].flatMap(([workload, serviceAccounts]) => {
      return serviceAccounts.map((serviceAccount) => ({ ...serviceAccount, object: { description: getOwner(workload).node.path } }));
    }));
    if (!this.lastRead) for (const workload of this.workloads.keys()) this.verifyAtSynthesis(workload);
    this.lastRead = predicted;
    return result;
  }

  private listServiceAccounts(workload: ApiObject, manifest: JsonObject): ServiceAccountRef[] {
    const { issuer } = getClusterSettings(workload);
    if (isServiceAccount(workload)) return [toServiceAccountRef(manifest, issuer)];
    const templates = this.workloads.get(workload)!.flatMap((containers) => listAttachedWorkloads(manifest, containers));
    return [...new Map(templates.map((template) => [template.fieldPath.join('/'), getServiceAccountRef(template, issuer)])).values()];
  }

  private verifyAtSynthesis(workload: ApiObject): void {
    addManifestCheck(workload, (manifest) => {
      const expected = this.lastRead!.get(workload);
      const actual = this.listServiceAccounts(workload, manifest);
      if (expected && (isDeepStrictEqual(expected, actual) || expected.some(({ namespace, name }) => isDeferred([namespace, name])))) return;
      const when = expected ? `while this workload's was ${formatRefs(expected)}, but it is now ${formatRefs(actual)}` : 'before this workload was attached';
      throwValidationError(
        `the ServiceAccounts of ${this.identityPath} were read ${when}, so what was made from them is wrong`,
        'ask for trust documents after the last attachTo, JSON patch and ClusterProfile.set',
      );
    });
  }
}

/** The part of a workload's or a ServiceAccount's manifest that trust documents depend on. */
function predictManifest(object: ApiObject): JsonObject {
  if (!isServiceAccount(object)) return predictServiceAccounts(object);
  return resolveLazyValues({ metadata: { name: object.name, namespace: predictNamespace(object) } });
}

function formatRefs(serviceAccounts: readonly ServiceAccountRef[]): string {
  return serviceAccounts.map(({ namespace, name, issuer }) => `${quote(`${namespace ?? ''}/${name}`)}${issuer ? ` of ${issuer}` : ''}`).join(', ');
}

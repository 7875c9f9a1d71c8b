// Collects what is added to a credential, and generates its objects in each synthesis.
import { ApiObject, App, Chart, Lazy } from 'cdk8s';
import { Construct, IConstruct } from 'constructs';
import { loadRotation } from './load-rotation';
import { VolumeProjection } from '../../../imports/k8s';
import { IdentityBinding } from '../../blueprint/bindings';
import { listTrustConsumers } from '../../blueprint/projected-credentials';
import { throwValidationError } from '../../common/errors';
import { CaBundleTarget, RolloutTarget } from '../../rotation/config';
import { CertificateDeclaration, CredentialDeclaration } from '../../rotation/declaration';
import { CREDENTIAL_LABEL, getRotatorName } from '../../rotation/names';
import { findApiObject, getWorkloadObject, isInTree } from '../api-objects';
import { hasLazyValue, produceLazyValues } from '../deferred';
import { withConstructPath } from '../errors';
import { ProjectionSource } from '../projection-source';
import { getClusterSettings } from '../settings';
import { addCaBundleTarget, addObjectGenerator } from '../synthesis/hooks';
import { isHelmTemplateDirectory } from '../synthesis/manifest-directory';
import { predictName, predictNamespace } from '../synthesis/predict-service-account';
import { GeneratedObject } from '../synthesis/registry';

/** By the chart or app that is deployed as a whole. */
const rotatorsByUnit = new WeakMap<IConstruct, Rotator[]>();

interface AddedCertificate {
  /** It may be removed from the tree again. */
  readonly construct: IConstruct;
  readonly value: CertificateDeclaration;
}

export class Rotator extends Construct {
  /** By `namespace/name`, or by construct where either is a lazy value. */
  private readonly certificates = new Map<string | IConstruct, AddedCertificate>();
  private readonly rollouts: ApiObject[] = [];
  private readonly caBundleTargets: ApiObject[] = [];
  /** The rotators that are deployed with this one, including itself. */
  private readonly siblings: Rotator[];

  constructor(private readonly credential: Construct, id: string, private readonly declaration: CredentialDeclaration) {
    super(credential, id);
    this.validate(credential, {});
    const app = App.of(this);
    this.siblings = rotatorsByUnit.getOrInsert(isHelmTemplateDirectory(app.outdir) ? app : Chart.of(this), []);
    this.siblings.push(this);
    // The CronJob stays in the tree, so that it can be given a JSON patch. No other object has a fixed name and number.
    new ApiObject(this, 'cronJob', {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: getRotatorName(declaration.name), namespace: declaration.namespace, labels: { [CREDENTIAL_LABEL]: declaration.name } },
      spec: Lazy.any({
        produce: () => withConstructPath(credential, () => {
          return loadRotation().createCronJobSpec(produceLazyValues(declaration), getClusterSettings(this), this.getProgramOwner());
        }),
      }),
    });
    addObjectGenerator(credential, (bindings) => this.generateObjects(bindings));
  }

  public createTrustSource(): ProjectionSource {
    const { kind, name } = this.declaration;
    return this.createSource(loadRotation().createTrustSource(kind, name), { isPublic: kind !== 'SharedSecret' });
  }

  public createSignerSource(): ProjectionSource {
    return this.createSource(loadRotation().createSignerSource(this.declaration.name));
  }

  public addCertificate(construct: IConstruct, certificate: CertificateDeclaration): ProjectionSource {
    const namespace = certificate.namespace ?? this.declaration.namespace;
    const key = hasLazyValue([namespace, certificate.name]) ? construct : `${namespace}/${certificate.name}`;
    const duplicate = this.certificates.get(key);
    this.validate(construct, { certificates: duplicate && isInTree(duplicate.construct) ? [duplicate.value, certificate] : [certificate] });
    this.certificates.set(key, { construct, value: certificate });
    return this.createSource(loadRotation().createCertificateSource(certificate.name), { namespace });
  }

  public addRollout(workload: IConstruct): void {
    const object = withConstructPath(this.credential, () => getWorkloadObject(workload));
    this.validate(this.credential, { rollouts: [withConstructPath(this.credential, () => this.toRolloutTarget(object))] });
    this.rollouts.push(object);
  }

  public addCaBundleTarget(target: IConstruct): void {
    const object = withConstructPath(this.credential, () => findApiObject(target) ?? throwValidationError(
      'the caBundle target is not a Kubernetes object',
      'pass an ApiObject; for an Include or a Helm chart, pick one from its apiObjects',
    ));
    this.validate(this.credential, { caBundleTargets: [withConstructPath(this.credential, () => toCaBundleTarget(object))] });
    this.caBundleTargets.push(object);
    addCaBundleTarget(object, this);
  }

  private toRolloutTarget(workload: ApiObject): RolloutTarget {
    // A credential without a namespace is deployed beside its workloads.
    const namespace = this.declaration.namespace && predictNamespace(workload);
    return { kind: getQualifiedKind(workload), name: predictName(workload), namespace } as RolloutTarget;
  }

  /** A declaration with a lazy value is validated at synthesis, except for its name, which cannot be lazy. */
  private validate(construct: IConstruct, additions: Partial<CredentialDeclaration>): void {
    const declaration = { ...this.declaration, ...additions };
    const { kind, name } = declaration;
    withConstructPath(construct, () => loadRotation().createValidatedConfig(hasLazyValue(declaration) ? { kind, name } : declaration));
  }

  private createSource(projection: VolumeProjection, options: { namespace?: string; isPublic?: boolean } = {}): ProjectionSource {
    const { name, namespace } = this.declaration;
    return ProjectionSource._fromCredential(projection, { owner: this, name, namespace, secretName: projection.secret!.name!, ...options });
  }

  /** A pod mounts the program, so it is shared only within a namespace. */
  private getProgramOwner(): string {
    const namespace = produceLazyValues(this.declaration.namespace);
    const owner = this.siblings.find((other) => produceLazyValues(other.declaration.namespace) === namespace && isInTree(other));
    return (owner ?? this).declaration.name;
  }

  private generateObjects(bindings: readonly IdentityBinding[]): GeneratedObject[] {
    const consumers = listTrustConsumers(bindings, ({ owner }) => owner === this);
    const certificates = [...this.certificates.values()].filter(({ construct }) => isInTree(construct));
    const rollouts = this.rollouts.filter(isInTree).map((construct) => ({ construct, value: this.toRolloutTarget(construct) }));
    const declaration = produceLazyValues({
      ...this.declaration,
      certificates: certificates.map(({ value }) => value),
      rollouts: rollouts.map(({ value }) => value),
      caBundleTargets: this.caBundleTargets.filter(isInTree).map(toCaBundleTarget),
      trustNamespaces: [...this.declaration.trustNamespaces ?? [], ...consumers.map(({ namespace }) => namespace)],
    });

    // The Role for another namespace goes into the first chart that uses the credential there, so that the credential's
    // own chart can be applied before that namespace exists.
    const users = [...certificates, ...rollouts].map(({ construct, value }) => ({ namespace: produceLazyValues(value.namespace), construct }));
    const consumerObjects = consumers.map(({ namespace, object }) => ({ namespace, construct: object.source as IConstruct }));
    const usersByNamespace = Map.groupBy([...users, ...consumerObjects], ({ namespace }) => namespace);
    usersByNamespace.delete(undefined);
    usersByNamespace.delete(declaration.namespace);

    const manifests = loadRotation().createCredentialObjects(declaration, getClusterSettings(this), this.getProgramOwner());
    return manifests.filter(({ kind }) => kind !== 'CronJob').map((manifest) => {
      const user = usersByNamespace.get(manifest.metadata!.namespace)?.[0];
      const chart = user && Chart.of(user.construct);
      return { manifest, scope: chart && chart !== Chart.of(this) ? chart : this };
    });
  }
}

function toCaBundleTarget(object: ApiObject): CaBundleTarget {
  return { kind: getQualifiedKind(object), name: predictName(object) } as CaBundleTarget;
}

/** A custom resource can have the same kind as a built-in one. */
function getQualifiedKind({ kind, apiGroup }: ApiObject): string {
  return /^(apps|batch|core|[a-z]+\.k8s\.io)$/.test(apiGroup) ? kind : `${kind}.${apiGroup}`;
}

// What every identity construct is made of: its kind's factory and its props as plain data.
import { ApiObject, App, Duration, ImplicitTokenResolver, LazyResolver, NumberStringUnionResolver, resolve } from 'cdk8s';
import { IConstruct } from 'constructs';
import { getWorkloadObject, isServiceAccount } from './api-objects';
import { cloneProps, deferIfUnresolved, isDeferred, LAZY_PLACEHOLDER, replaceLazyValues, resolveLazyValues } from './deferred';
import { toSeconds } from './durations';
import { withConstructPath } from './errors';
import { IProjectable } from './projection-source';
import { ServiceAccountBindings } from './service-account-bindings';
import { getWorkloadRequests } from './synthesis/hooks';
import { AttachableIdentity } from './synthesis/registry';
import { VolumeProjection } from '../../imports/k8s';
import { getServiceAccountSetup, includeWorkloadInErrors } from '../blueprint/bindings';
import { PlannedIdentity, ProjectedCredential } from '../blueprint/plan';
import { assertNoProblems, throwValidationError } from '../common/errors';
import { Identity } from '../kubernetes/identity';
import { IdentityDefinition, IdentityFactory, ServiceAccountRef, VolumeIdentityDefinition } from '../relying-parties/definition';
import { selectValues, TrustDocumentType, TrustDocumentValues } from '../relying-parties/documents';
import { validateIdentity } from '../validation/identity';

/** The props that are not plain data. */
interface ConstructProps {
  readonly sources?: readonly IProjectable[];
  readonly expiration?: Duration;
}

type PlainProps<Props> = Omit<Props, keyof ConstructProps> & { sources?: VolumeProjection[]; expiration?: number };

/** cdk8s's own resolvers change only lazy values. Any other may change any string. */
const BUILT_IN_RESOLVERS = [LazyResolver, ImplicitTokenResolver, NumberStringUnionResolver];

/** Validates the props of the construct `id` in `scope`, which need not exist yet. */
export function declareIdentity<Props extends object>(
  scope: IConstruct, id: string, factory: IdentityFactory<PlainProps<NoInfer<Props>>>, props: Props & ConstructProps,
): IdentityDeclaration {
  const path = scope.node.path ? `${scope.node.path}/${id}` : id;
  return withConstructPath(path, () => {
    const sources = props.sources?.map((projectable) => projectable.asSource());
    const options = cloneProps({ ...props, sources: sources?.flatMap(({ _projections }) => _projections), expiration: toSeconds(props.expiration) });
    const projectedObjects = sources?.flatMap(({ _object }) => _object ?? []);
    const credentials = sources?.flatMap(({ _credential }) => _credential ?? []);
    return new IdentityDeclaration(path, (resolved) => factory(id, resolved as PlainProps<Props>), options, projectedObjects, credentials);
  });
}

/** The props with which a relying party's identity calls the constructor of `WorkloadIdentityVolume`. */
export function declareTokenIdentity<Props extends object>(
  scope: IConstruct, id: string, factory: IdentityFactory<PlainProps<NoInfer<Props>>, VolumeIdentityDefinition>, props: Props & ConstructProps,
): { audience: string; _declaration: IdentityDeclaration } {
  const declaration = declareIdentity<Props>(scope, id, factory, props);
  return { audience: declaration.getString(({ token }) => token!.audience!), _declaration: declaration };
}

export class IdentityDeclaration implements AttachableIdentity {
  /** The construct sets this, as it exists only after its declaration. */
  public construct!: IConstruct;
  public readonly annotatesServiceAccounts: boolean;

  /** Whether the options contain lazy values or tokens, so that `definition` is provisional. */
  private readonly isDeferred: boolean;
  private readonly definition: IdentityDefinition;
  private readonly bindings: ServiceAccountBindings;

  /** @throws ValidationError */
  constructor(
    private readonly path: string,
    private readonly define: (options: object) => IdentityDefinition,
    private readonly options: object,
    public readonly projectedObjects: readonly ApiObject[] = [],
    private readonly credentials: readonly ProjectedCredential[] = [],
  ) {
    this.isDeferred = isDeferred(options);
    this.definition = this.isDeferred ? define(replaceLazyValues(options)) : this.defineAndValidate(options);
    this.annotatesServiceAccounts = this.definition.serviceAccountAnnotations !== undefined;
    this.bindings = new ServiceAccountBindings(path);
  }

  public get projectsTrust(): boolean {
    return this.credentials.some(({ isPublic }) => isPublic);
  }

  public attachTo(target: IConstruct, containers?: readonly string[]): void {
    const workload = withConstructPath(target, () => {
      if (containers && !this.definition.identity) {
        throwValidationError(`${this.path} applies to the whole pod, so it cannot be limited to some containers`, 'remove containers, or use an identity with a token');
      }
      const object = getWorkloadObject(target);
      if (isServiceAccount(object)) getServiceAccountSetup({ definition: this.definition, description: this.path }, containers);
      return object;
    });
    this.bindings.add(workload, containers);
    getWorkloadRequests(workload).attachments.push({ identity: this, containers: containers && [...containers] });
  }

  public resolveFor(workload: ApiObject): PlannedIdentity {
    const definition = this.isDeferred || App.of(workload).resolvers.length > BUILT_IN_RESOLVERS.length
      ? withConstructPath(this.path, () => this.defineAndValidate(resolve([], this.options, workload)))
      : this.definition;
    const credentials = this.credentials.map((credential) => ({ ...credential, namespace: resolve([], credential.namespace, workload) }));
    return { owner: this.construct, description: this.path, definition, credentials };
  }

  /** A string from the identity, or a lazy value where that is not known yet. */
  public getString(select: (identity: Identity) => string): string {
    return deferIfUnresolved(select(this.definition.identity!), () => select(this.define(resolveLazyValues(this.options)).identity!));
  }

  /** The trust documents of one type, for the workloads and ServiceAccounts attached so far. Tokens stay in them, for the tool that they are passed to. */
  public getTrustDocuments<Type extends TrustDocumentType>(type: Type, overrides?: object): TrustDocumentValues[Type][] {
    return this.computeFromServiceAccounts(
      (serviceAccounts, definition) => selectValues(definition.createTrustDocuments!(serviceAccounts), type), overrides,
    );
  }

  /** For a type of which an identity has exactly one document. */
  public getTrustDocument<Type extends TrustDocumentType>(type: Type, overrides?: object): TrustDocumentValues[Type] {
    const [document] = this.getTrustDocuments(type, overrides);
    return document;
  }

  /** @param overrides options that replace the declared ones */
  public computeFromServiceAccounts<T>(compute: (serviceAccounts: ServiceAccountRef[], definition: IdentityDefinition) => T, overrides?: object): T {
    return this.bindings.read((serviceAccounts) => withConstructPath(this.path, () => includeWorkloadInErrors(serviceAccounts, () => {
      const value = compute(serviceAccounts, this.define({ ...resolveLazyValues(this.options), ...overrides }));
      if (JSON.stringify(value).includes(LAZY_PLACEHOLDER)) {
        throwValidationError('the trust document needs a lazy value that cannot be produced yet', 'ask for it later, or give that value directly');
      }
      return value;
    })));
  }

  private defineAndValidate(options: object): IdentityDefinition {
    const definition = this.define(options);
    if (definition.identity) assertNoProblems(validateIdentity(definition.identity));
    return definition;
  }
}

// What an app's constructs have requested. It holds no manifest: each synthesis starts from these requests alone.
import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { IdentityBinding } from '../../blueprint/bindings';
import { LoadedObject, PlannedIdentity } from '../../blueprint/plan';
import { Target } from '../../blueprint/selection';
import { JsonObject } from '../../common/values';
import { TrustFormatName } from '../../relying-parties/trust-record';
import { ObjectFinding } from '../../validation/engine';

/** An identity construct, before its lazy values are resolved. */
export interface AttachableIdentity {
  /** The Secrets and ConfigMaps of the app that it projects. */
  readonly projectedObjects: readonly ApiObject[];
  readonly annotatesServiceAccounts: boolean;
  /** Whether it projects the trust Secret of a credential, whose objects then depend on the workload's namespace. */
  readonly projectsTrust: boolean;
  /** Resolves and validates its props for one workload. */
  resolveFor(workload: ApiObject): PlannedIdentity;
}

/** What has been requested for one workload, or for a ServiceAccount that an identity is attached to. */
export interface WorkloadRequests {
  readonly attachments: { readonly identity: AttachableIdentity; readonly containers?: readonly string[] }[];
  isSecure?: boolean;
  /** Whether the user set it. cdk8s-plus emits `Always` by default, so the manifest cannot tell. */
  hasFsGroupChangePolicy?: boolean;
  dedicatedServiceAccount?: ApiObject;
}

export interface GeneratedObject {
  readonly manifest: JsonObject;
  /** The construct that has it as a child until the synthesis ends. */
  readonly scope: IConstruct;
}

/** Adds objects for the duration of each synthesis, while `scope` is in the tree. */
export interface ObjectGenerator {
  readonly scope: IConstruct;
  generate(bindings: readonly IdentityBinding[], loaded: readonly LoadedObject[]): readonly GeneratedObject[];
}

/** A blueprint, compiled for one synthesis. */
export interface ChartBlueprint extends ObjectGenerator {
  readonly namespace?: string;
  readonly identities: readonly PlannedIdentity[];
  readonly targets: readonly Target[];
  isCaBundleTarget(manifest: JsonObject): boolean;
}

export interface RegisteredBlueprint {
  readonly construct: IConstruct;
  /** Whether a policy reports the errors of its edits. */
  readonly hasPolicy: boolean;
  readonly trustFormat?: TrustFormatName;
  compile(): ChartBlueprint;
}

/** Checks the objects in its construct's scope. */
export interface Policy {
  readonly construct: IConstruct;
  /** Returns a line for each finding that fails the synthesis, and passes the lines of the others to `warn`. */
  evaluate(findings: readonly ObjectFinding<LoadedObject>[], warn: (line: string) => void): string[];
}

/** A binding, with the construct of its identity or of its blueprint. */
export interface ConstructBinding extends IdentityBinding {
  readonly construct: IConstruct;
  /** The scope whose path is the directory of its trust documents. */
  readonly directoryScope: IConstruct;
}

/** Writes files beside the manifests. */
export interface FileOutput {
  readonly construct: IConstruct;
  readonly directory: string;
  /** Throws if the files cannot be made. Returns the function that writes them. */
  prepare(bindings: readonly ConstructBinding[]): () => void;
}

/** A synthesis in progress. */
export interface ActiveSynthesis {
  /** The app, the chart or the single object. */
  readonly scope: IConstruct;
  /** The final manifests. It is empty until the objects are mutated. */
  readonly manifests: ReadonlyMap<ApiObject, JsonObject>;
  runAfterMutation(check: () => void): void;
}

export class Registry {
  public readonly workloads = new Map<ApiObject, WorkloadRequests>();
  /** The workload of each dedicated ServiceAccount. */
  public readonly workloadsByServiceAccount = new Map<ApiObject, ApiObject>();
  /** Each throws a ValidationError if its object's final manifest is wrong. */
  public readonly manifestChecks = new Map<ApiObject, ((manifest: JsonObject) => void)[]>();
  /** The CAs that write each target's `caBundle`. */
  public readonly caBundleTargets = new Map<ApiObject, IConstruct[]>();
  public readonly generators: ObjectGenerator[] = [];
  public readonly blueprints: RegisteredBlueprint[] = [];
  public readonly policies: Policy[] = [];
  public readonly outputs: FileOutput[] = [];
  /** The `TrustFiles` that a blueprint created. The user's own, of the same id, replaces it. */
  public implicitTrustFiles?: IConstruct;
  public readonly printedWarnings = new Set<string>();
  /** The outermost first. A lazy value or a check that calls `toJson()` may start one inside another. */
  public readonly activeSyntheses: ActiveSynthesis[] = [];
}

/** A registered symbol, so that two copies of the package share one registry. */
const REGISTRY = Symbol.for('cdk8s-workload-identity.registry');

type Root = IConstruct & { [REGISTRY]?: Registry };

export function findRegistry(construct: IConstruct): Registry | undefined {
  return (getRoot(construct) as Root)[REGISTRY];
}

export function createRegistry(construct: IConstruct): Registry {
  return (getRoot(construct) as Root)[REGISTRY] = new Registry();
}

function getRoot(construct: IConstruct): IConstruct {
  return construct.node.scope ? getRoot(construct.node.scope) : construct;
}

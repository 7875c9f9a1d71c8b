// The pipeline's host for cdk8s: it loads rendered constructs, and hands the final manifests back to cdk8s.
import { ApiObject, ApiObjectProps } from 'cdk8s';
import { IConstruct } from 'constructs';
import { assertUniqueServiceAccounts } from './dedicated-service-accounts';
import { ObjectLoader } from './object-loader';
import { findPlusWorkload, getOwner, listPatches, toPatchOperation } from './private-members';
import { ActiveSynthesis, ChartBlueprint, ConstructBinding, Registry, WorkloadRequests } from './registry';
import { interceptToJson, renderOriginal } from './to-json';
import { IdentityBinding } from '../../blueprint/bindings';
import { PipelineHost, PipelineObject, PipelineResult } from '../../blueprint/pipeline';
import { Plan } from '../../blueprint/plan';
import { Selection } from '../../blueprint/selection';
import { throwValidationError } from '../../common/errors';
import { escapeControlCharacters } from '../../common/escape';
import { JsonObject, quote } from '../../common/values';
import { isList } from '../../kubernetes/list';
import { formatLocation } from '../../manifests/input-error';
import { isApiObject, isInTree, isServiceAccount } from '../api-objects';
import { formatConstructProblem, withConstructPath } from '../errors';
import { getClusterSettings } from '../settings';

export interface SynthesisOptions {
  readonly writesFiles: boolean;
  /** What `toJson()` of a loaded object is to call. */
  readonly getManifest: (object: ApiObject) => JsonObject;
}

interface ChartObject extends PipelineObject {
  readonly apiObject: ApiObject;
  /** Puts the final manifest into the rendering of `apiObject`. */
  readonly store: (manifest: JsonObject) => void;
}

interface SelectingBlueprint extends ChartBlueprint {
  readonly selection: Selection;
  readonly hasPolicy: boolean;
}

export class ChartHost<Output> implements PipelineHost<ChartObject, Output>, ActiveSynthesis {
  public readonly manifests = new Map<ApiObject, JsonObject>();
  public readonly checks?: { readonly inputKind: 'construct' };

  /** Policies, generators and unmatched selectors concern a whole app or chart, not a single object. */
  private readonly isSingleObject: boolean;
  private readonly blueprintsByChart: Map<IConstruct, SelectingBlueprint[]>;
  private readonly renderings = new Map<ApiObject, JsonObject>();
  private readonly generatedObjects: ApiObject[] = [];
  private pendingChecks?: (() => void)[] = [];

  constructor(
    private readonly registry: Registry,
    public readonly scope: IConstruct,
    private readonly writeManifests: () => Output,
    private readonly options: SynthesisOptions,
  ) {
    this.isSingleObject = isApiObject(scope);
    if (!this.isSingleObject && registry.policies.some(({ construct }) => isInTree(construct))) this.checks = { inputKind: 'construct' };
    const blueprints = registry.blueprints.filter(({ construct }) => isInTree(construct)).map(({ compile, hasPolicy }) => {
      const blueprint = compile();
      return { ...blueprint, hasPolicy, selection: new Selection(blueprint.targets) };
    });
    this.blueprintsByChart = Map.groupBy(blueprints, (blueprint) => blueprint.scope.node.scope!);
  }

  public loadObjects(): ChartObject[] {
    const loader = new ObjectLoader(this.registry, this.scope);
    loader.load(new Set(this.blueprintsByChart.keys()), this.checks !== undefined);
    assertUniqueServiceAccounts(this.registry, loader.manifests);
    return [...loader.manifests].flatMap(([apiObject, manifest]) => this.toChartObjects(apiObject, manifest, loader.manifests));
  }

  public generateObjects(bindings: readonly IdentityBinding[], loaded: readonly ChartObject[]): ChartObject[] {
    if (this.isSingleObject) return [];
    const generators = [...this.registry.generators.filter(({ scope }) => isInTree(scope)), ...this.listBlueprints()];
    const generated = generators.flatMap(({ scope, generate }) => withConstructPath(scope, () => generate(bindings, loaded)));
    return generated.flatMap(({ manifest, scope }) => {
      const id = [manifest.kind, manifest.metadata.namespace, manifest.metadata.name].filter(Boolean).join('.');
      const apiObject = new ApiObject(scope, id, manifest as ApiObjectProps);
      this.generatedObjects.push(apiObject);
      return this.toChartObjects(apiObject, renderOriginal(apiObject));
    });
  }

  public write(result: PipelineResult<ChartObject>): Output {
    const unmatched = this.isSingleObject ? [] : this.listBlueprints().flatMap(({ selection }) => selection.listUnmatchedErrors());
    assertNoErrors([
      ...unmatched.map((error) => escapeControlCharacters(`${formatLocation(error)}: ${error.message}`)),
      ...result.errors.map(({ object, problem }) => formatConstructProblem(object.description, problem)),
    ]);
    this.publishManifests(result.objects);
    // A ServiceAccount's warnings depend on its pods, which a synthesis of one object does not load.
    const warnings = result.warnings.filter(({ object }) => !(this.isSingleObject && isServiceAccount(object.apiObject)));
    for (const { object, problem } of warnings) this.warn(formatConstructProblem(`${object.description}: warning`, problem));
    assertNoErrors(this.evaluatePolicies(result));

    const fileWriters = this.scope.node.scope ? [] : this.prepareOutputs(result.bindings);
    const output = this.writeManifests();
    if (this.options.writesFiles) fileWriters.forEach((writeFiles) => writeFiles());
    return output;
  }

  public runAfterMutation(check: () => void): void {
    if (this.pendingChecks) this.pendingChecks.push(check);
    else check();
  }

  public removeGeneratedObjects(): void {
    for (const { node } of this.generatedObjects) node.scope!.node.tryRemoveChild(node.id);
  }

  private listBlueprints(): SelectingBlueprint[] {
    return [...this.blueprintsByChart.values()].flat();
  }

  /** One for the object, or one for each item if it is a List. */
  private toChartObjects(apiObject: ApiObject, rendering: JsonObject, renderings?: ReadonlyMap<ApiObject, JsonObject>): ChartObject[] {
    const { registry } = this;
    const requests = registry.workloads.get(apiObject);
    const blueprints = this.blueprintsByChart.size === 0 ? [] : apiObject.node.scopes.flatMap((scope) => this.blueprintsByChart.get(scope) ?? []);
    const common = {
      apiObject,
      source: apiObject,
      description: getOwner(apiObject).node.path,
      group: apiObject.chart.node.path,
      cluster: getClusterSettings(apiObject),
      defaultNamespace: blueprints.findLast(({ namespace }) => namespace)?.namespace,
      selections: blueprints.map(({ selection }) => selection),
      declaredPlan: requests && withConstructPath(getOwner(apiObject), () => createPlan(apiObject, requests, renderings!)),
      rejectsIntroducedErrors: requests !== undefined || !blueprints.some(({ hasPolicy }) => hasPolicy),
    };
    const flatten = (manifest: JsonObject, store: ChartObject['store']): ChartObject[] => {
      const isCaBundleTarget = registry.caBundleTargets.get(apiObject)?.some(isInTree)
        || blueprints.some((blueprint) => blueprint.isCaBundleTarget(manifest));
      if (requests || !isList(manifest)) return [{ ...common, original: manifest, manifest, isCaBundleTarget, store }];
      return (manifest.items ?? []).flatMap((item: JsonObject, index: number) => flatten(item, (edited) => void (manifest.items[index] = edited)));
    };
    this.renderings.set(apiObject, rendering);
    return flatten(rendering, (edited) => void this.renderings.set(apiObject, edited));
  }

  /** From here on, `toJson()` of a loaded object returns its final manifest. */
  private publishManifests(objects: readonly ChartObject[]): void {
    for (const { manifest, original, store } of objects) if (manifest !== original) store(manifest);
    for (const [apiObject, manifest] of this.renderings) {
      this.manifests.set(apiObject, manifest);
      interceptToJson(apiObject, this.options.getManifest);
    }
    for (const [apiObject, manifest] of this.manifests) {
      for (const check of this.registry.manifestChecks.get(apiObject) ?? []) withConstructPath(getOwner(apiObject), () => check(manifest));
    }
    const checks = this.pendingChecks!;
    this.pendingChecks = undefined;
    checks.forEach((check) => check());
  }

  private evaluatePolicies({ findings }: PipelineResult<ChartObject>): string[] {
    const findingsByScope = new Map<IConstruct, typeof findings[number][]>();
    for (const finding of findings) {
      for (const scope of finding.ref.apiObject.node.scopes) findingsByScope.getOrInsert(scope, []).push(finding);
    }
    return this.registry.policies.filter(({ construct }) => this.checks && isInTree(construct)).flatMap(({ construct, evaluate }) => {
      return evaluate(findingsByScope.get(construct.node.scope!) ?? [], (line) => this.warn(line));
    });
  }

  private prepareOutputs(bindings: readonly IdentityBinding[]): (() => void)[] {
    const outputs = this.registry.outputs.filter(({ construct }) => isInTree(construct));
    if (outputs.length === 0) return [];
    const blueprintScopes = new Map(this.listBlueprints().flatMap(({ scope, identities }) => identities.map(({ owner }) => [owner, scope])));
    const constructBindings = bindings.map((binding): ConstructBinding => {
      const blueprintScope = blueprintScopes.get(binding.identity.owner);
      const construct = blueprintScope ?? binding.identity.owner as IConstruct;
      return { ...binding, construct, directoryScope: blueprintScope ?? construct.node.scope! };
    });
    return outputs.map(({ prepare }) => prepare(constructBindings));
  }

  private warn(line: string): void {
    if (!this.registry.printedWarnings.has(line)) console.warn(line);
    this.registry.printedWarnings.add(line);
  }
}

/** @throws ValidationError */
function createPlan(workload: ApiObject, requests: WorkloadRequests, renderings: ReadonlyMap<ApiObject, JsonObject>): Plan {
  const { attachments, isSecure } = requests;
  const namespace = renderings.get(workload)!.metadata?.namespace;
  const identities = new Map(attachments.map(({ identity }) => [identity, identity.resolveFor(workload)]));
  for (const [{ projectedObjects }, { description }] of identities) {
    for (const { kind, metadata } of projectedObjects.map((object) => renderings.get(object)!)) {
      if (!namespace || !metadata.namespace || metadata.namespace === namespace) continue;
      throwValidationError(
        `${description} projects the ${kind} ${quote(metadata.name)} of the namespace ${quote(metadata.namespace)}, which a pod in ${quote(namespace)} cannot mount`,
        `define the ${kind} in the pod's namespace too, and project it by name with ProjectionSource.from${kind}Name()`,
      );
    }
  }
  return {
    attachments: attachments.map(({ identity, containers }) => ({ identity: identities.get(identity)!, containers })),
    secure: isSecure ? 'new' : undefined,
    keepFsGroupChangePolicy: requests.hasFsGroupChangePolicy || !findPlusWorkload(workload)
      || listPatches(workload).some((patch) => toPatchOperation(patch).path.endsWith('/fsGroupChangePolicy')),
  };
}

function assertNoErrors(lines: readonly string[]): void {
  if (lines.length > 0) throw new Error(lines.join('\n'));
}

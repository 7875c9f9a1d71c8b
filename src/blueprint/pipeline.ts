// The phases of a synthesis, for manifest files and cdk8s charts alike. A host supplies the first and the last.
import { IdentityBinding, ServiceAccountBinder } from './bindings';
import { applyDefaultNamespace, getAppliedManifest, LoadedObject, Plan, toEdit } from './plan';
import { validateProjectedCredentials } from './projected-credentials';
import { mergePlan, Selection, Target } from './selection';
import { collectProblems, Problem } from '../common/errors';
import { JsonObject } from '../common/values';
import { InputKind, ObjectIndex } from '../kubernetes/object-index';
import { ObjectLookup } from '../kubernetes/referenced-objects';
import { findTemplatePaths } from '../kubernetes/workload';
import { editWorkload } from '../mutation/edit';
import { listEditWarnings } from '../mutation/warnings';
import { removeCaBundles } from '../rotation/ca-bundle';
import { isRotatorObject } from '../rotation/names';
import { checkObjects, ObjectFinding } from '../validation/engine';
import { Suppressions } from '../validation/suppression';
import { findIntroducedErrors } from '../validation/validated-edit';

export interface PipelineObject extends LoadedObject {
  /** The selectors of each blueprint that applies to it. */
  readonly selections: readonly Selection[];
  /** What constructs have requested for it. */
  readonly declaredPlan?: Plan;
  /** Whether an error-level finding that the edit introduces fails the synthesis, even if no policy reports it. */
  readonly rejectsIntroducedErrors?: boolean;
  /** Whether a rotator writes its `caBundle`. */
  readonly isCaBundleTarget?: boolean;
}

export interface SelectedObject<T> {
  readonly object: T;
  readonly plan: Plan;
  /** The selectors that matched it. */
  readonly targets: readonly Target[];
}

export interface ObjectProblem<T> extends SelectedObject<T> {
  readonly problem: Problem;
}

export interface PipelineResult<T> {
  /** The loaded objects, each with its final `manifest`. */
  readonly objects: readonly T[];
  readonly selected: readonly SelectedObject<T>[];
  readonly bindings: readonly IdentityBinding[];
  /** Why an edit cannot be made. If there is any, nothing may be written. */
  readonly errors: readonly ObjectProblem<T>[];
  readonly warnings: readonly ObjectProblem<T>[];
  readonly findings: readonly ObjectFinding<T>[];
}

export interface PipelineHost<T extends PipelineObject, Output> {
  /** Present if every rule is to run on every object. */
  readonly checks?: { readonly suppressions?: Suppressions; readonly inputKind?: InputKind };
  loadObjects(): T[];
  /** The objects that the synthesis adds, such as a rotator's. No selector matches them. */
  generateObjects(bindings: readonly IdentityBinding[], loaded: readonly T[]): T[];
  write(result: PipelineResult<T>): Output;
}

export function runPipeline<T extends PipelineObject, Output>(host: PipelineHost<T, Output>): Output {
  const objects = host.loadObjects();
  const pipeline = new Pipeline(objects, host.checks?.inputKind);
  pipeline.mutateCaBundleTargets();
  pipeline.indexReferencedObjects();
  const selected = pipeline.selectWorkloads();
  const selectedServiceAccounts = pipeline.selectServiceAccounts();
  const bindings = pipeline.bindServiceAccounts(selected, selectedServiceAccounts);
  const generated = host.generateObjects(bindings, objects);
  const edited = pipeline.mutateWorkloads(selected);
  pipeline.validateEdits(edited);
  const findings = host.checks ? pipeline.checkAllObjects(generated, host.checks.suppressions) : [];
  return host.write({ objects, selected, bindings, errors: pipeline.errors, warnings: pipeline.warnings, findings });
}

function selectObjects<T extends PipelineObject>(
  objects: readonly T[], match: (selection: Selection, manifest: JsonObject) => Target[],
): SelectedObject<T>[] {
  return objects.flatMap((object) => {
    const manifest = getAppliedManifest(object);
    const targets = isRotatorObject(manifest) ? [] : object.selections.flatMap((selection) => match(selection, manifest));
    const plan = targets.length > 0 ? mergePlan(targets, object.declaredPlan) : object.declaredPlan;
    return plan ? { object, plan, targets } : [];
  });
}

function toUnselected<T>(object: T): SelectedObject<T> {
  return { object, plan: { attachments: [] }, targets: [] };
}

/** The state that the phases share. An object enters the index once no later phase can change it. */
class Pipeline<T extends PipelineObject> {
  public readonly errors: ObjectProblem<T>[] = [];
  public readonly warnings: ObjectProblem<T>[] = [];

  private readonly index: ObjectIndex<T>;
  private readonly workloads: T[];
  private readonly serviceAccounts: T[];
  private readonly otherObjects: T[];

  constructor(private readonly objects: readonly T[], inputKind?: InputKind) {
    this.index = new ObjectIndex(inputKind);
    const { workload = [], serviceAccount = [], other = [] } = Object.groupBy(objects, ({ manifest, declaredPlan }) => {
      if (manifest.apiVersion === 'v1' && manifest.kind === 'ServiceAccount') return 'serviceAccount';
      return declaredPlan || findTemplatePaths(manifest).length > 0 ? 'workload' : 'other';
    });
    [this.workloads, this.serviceAccounts, this.otherObjects] = [workload, serviceAccount, other];
  }

  public mutateCaBundleTargets(): void {
    for (const object of this.otherObjects.filter(({ isCaBundleTarget }) => isCaBundleTarget)) {
      this.recordErrors(toUnselected(object), () => void (object.manifest = removeCaBundles(object.manifest)));
    }
  }

  public indexReferencedObjects(): void {
    this.addToIndex(this.otherObjects);
  }

  public selectWorkloads(): SelectedObject<T>[] {
    return selectObjects(this.workloads, (selection, manifest) => selection.match(manifest));
  }

  /** Those that an identity is attached to directly. */
  public selectServiceAccounts(): SelectedObject<T>[] {
    const candidates = this.serviceAccounts.filter(({ declaredPlan, selections }) => {
      return declaredPlan || selections.some(({ hasServiceAccountTargets }) => hasServiceAccountTargets);
    });
    return selectObjects(candidates, (selection, manifest) => selection.matchServiceAccount(manifest));
  }

  public bindServiceAccounts(workloads: readonly SelectedObject<T>[], serviceAccounts: readonly SelectedObject<T>[]): IdentityBinding[] {
    const binder = new ServiceAccountBinder(this.serviceAccounts, this.objects);
    for (const item of workloads) this.recordErrors(item, () => binder.bindWorkload(item.object, item.plan, () => this.createLookup(item.object)));
    for (const item of serviceAccounts) {
      this.recordErrors(item, () => {
        for (const problem of binder.bindServiceAccount(item.object, item.plan)) this.warnings.push({ ...item, problem });
      });
    }
    this.addToIndex(this.serviceAccounts);
    return binder.bindings;
  }

  /** Returns those that could be edited. */
  public mutateWorkloads(selected: readonly SelectedObject<T>[]): SelectedObject<T>[] {
    return selected.filter((item) => this.recordErrors(item, () => {
      const { object, plan } = item;
      validateProjectedCredentials(getAppliedManifest(object), plan);
      const edit = toEdit(plan);
      object.manifest = editWorkload(object.manifest, edit, object.cluster, this.createLookup(object));
      for (const problem of listEditWarnings(object.original, edit, object.cluster)) this.warnings.push({ ...item, problem });
    }));
  }

  /** Predicts each edited pod, and records the error-level findings that its edit introduced. */
  public validateEdits(edited: readonly SelectedObject<T>[]): void {
    for (const item of edited.filter(({ object }) => object.rejectsIntroducedErrors)) {
      const { object, plan } = item;
      const original = applyDefaultNamespace(object.original, object.defaultNamespace);
      const problems = findIntroducedErrors(original, getAppliedManifest(object), toEdit(plan), object.cluster, this.createLookup(object));
      for (const problem of problems) this.errors.push({ ...item, problem });
    }
  }

  /** Predicts every pod, and runs every rule. */
  public checkAllObjects(generated: readonly T[], suppressions?: Suppressions): ObjectFinding<T>[] {
    this.addToIndex([...generated, ...this.workloads]);
    return checkObjects(this.index, suppressions);
  }

  private addToIndex(objects: readonly T[]): void {
    for (const object of objects) {
      this.recordErrors(toUnselected(object), () => this.index.add(getAppliedManifest(object), object, object.cluster, object.group));
    }
  }

  private createLookup(object: T): ObjectLookup {
    return this.index.lookup(getAppliedManifest(object).metadata?.namespace, object.group);
  }

  /** Returns whether `action` succeeded. */
  private recordErrors(item: SelectedObject<T>, action: () => void): boolean {
    const problems = collectProblems(action);
    for (const problem of problems) this.errors.push({ ...item, problem });
    return problems.length === 0;
  }
}

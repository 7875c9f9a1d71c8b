// The pipeline's host for manifest files, which `synth` and `fix --blueprint` share.
import { createTrustRecord, IdentityBinding } from './bindings';
import { CompiledBlueprint } from './compile';
import { omitLoadedObjects } from './generated-objects';
import { getOrigin } from './merge';
import { assertNoInputErrors, Origin } from './origin';
import { ObjectProblem, PipelineHost, PipelineObject, PipelineResult, runPipeline, SelectedObject } from './pipeline';
import { getAppliedManifest } from './plan';
import { readResources, ResourceOptions } from './resources';
import { Selection } from './selection';
import { collectProblems, formatProblem, Problem } from '../common/errors';
import { JsonObject } from '../common/values';
import { describeObject } from '../kubernetes/workload';
import { Manifest } from '../manifests/documents';
import { SourceLocation } from '../manifests/index-reader';
import { InputError, Position } from '../manifests/input-error';
import { isEqualValue } from '../manifests/mapping';
import { ManifestEdit } from '../manifests/patch-fragment';
import { ManifestStream } from '../manifests/stream';
import { TrustRecord } from '../relying-parties/trust-record';
import { ObjectFinding } from '../validation/engine';
import { Suppressions } from '../validation/suppression';

const MAX_SELECTORS_IN_MESSAGE = 3;

/** An edit that was made, and that may stop a workload. */
export interface EditWarning extends Problem, Position {
  readonly file: string;
  readonly object: string;
}

/** A blueprint applied to manifests. */
export interface BlueprintResult {
  /** The objects that the blueprint adds. */
  readonly generated: readonly JsonObject[];
  /** What the rules find in the output, at the locations in the input that it came from. */
  readonly findings: readonly ObjectFinding<SourceLocation>[];
  readonly warnings: readonly EditWarning[];
  /** Throws InputErrors. */
  createTrustRecords(): TrustRecord[];
}

export interface FileSynthesis extends BlueprintResult {
  readonly stream: ManifestStream;
  readonly objectCount: number;
}

export interface ApplyOptions<M extends Manifest> {
  /**
   * Whether each manifest stays in its own file. An edit then fails if it introduces an error-level finding, instead of
   * every finding being reported, and several files may define one workload.
   */
  readonly isInPlace: boolean;
  /** Called once for each fragment that has an edited manifest, if no edit has failed. */
  onEdited(edits: readonly ManifestEdit<M>[]): void;
}

interface FileObject<M extends Manifest = Manifest> extends PipelineObject, SourceLocation {
  /** Absent for an object that the blueprint generates. */
  readonly input?: M;
}

/** Applies the blueprint to its resources. Throws an InputError or InputErrors. */
export function synthesizeFiles(blueprint: CompiledBlueprint, options: ResourceOptions = {}): FileSynthesis {
  const stream = new ManifestStream();
  const entries = readResources(blueprint, stream, options);
  const result = applyBlueprint(blueprint, entries, { isInPlace: false, onEdited: (edits) => edits[0].manifest.part.applyEdits(edits) });
  for (const object of result.generated) stream.append(object);
  return { ...result, stream, objectCount: entries.length + result.generated.length };
}

/** Throws an InputError or InputErrors. */
export function applyBlueprint<M extends Manifest>(blueprint: CompiledBlueprint, manifests: readonly M[], options: ApplyOptions<M>): BlueprintResult {
  return runPipeline(new FileHost(blueprint, manifests, options));
}

class FileHost<M extends Manifest> implements PipelineHost<FileObject<M>, BlueprintResult> {
  public readonly checks?: { suppressions: Suppressions };

  private readonly selections: [Selection];
  private generated: FileObject<M>[] = [];

  constructor(private readonly blueprint: CompiledBlueprint, private readonly manifests: readonly M[], private readonly options: ApplyOptions<M>) {
    this.checks = options.isInPlace ? undefined : { suppressions: new Suppressions(blueprint.suppressions) };
    this.selections = [new Selection(blueprint.targets)];
  }

  public loadObjects(): FileObject<M>[] {
    return this.manifests.map((input) => this.createObject(input.object, input, input));
  }

  public generateObjects(bindings: readonly IdentityBinding[], loaded: readonly FileObject<M>[]): FileObject<M>[] {
    const { rotation, namespace } = this.blueprint;
    const objects = rotation.createObjects(bindings);
    const missing = omitLoadedObjects(objects, loaded, namespace, ({ file, locate }, message) => new InputError(message, file, locate([])));
    return this.generated = missing.map(({ value, origin }) => this.createObject(value, origin.location));
  }

  public write({ objects, selected, bindings, errors, warnings, findings }: PipelineResult<FileObject<M>>): BlueprintResult {
    const duplicates = this.options.isInPlace ? [] : findDuplicates(selected);
    assertNoInputErrors([...this.selections[0].listUnmatchedErrors(), ...[...duplicates, ...errors].map(toInputError)]);
    const warningsByObject = Map.groupBy(warnings, ({ object }) => object);
    const editWarnings: EditWarning[] = [];
    // One fragment at a time, so that its warnings and its patch share an outline.
    for (const fragmentObjects of Map.groupBy(objects, ({ input }) => input!.span).values()) {
      const edits: ManifestEdit<M>[] = [];
      for (const object of fragmentObjects) {
        const { input, manifest, original, file, locate, description } = object;
        for (const { problem } of warningsByObject.get(object) ?? []) {
          editWarnings.push({ message: problem.message, fix: problem.fix, file, object: description, ...locate(problem.fieldPath ?? []) });
        }
        if (!isEqualValue(manifest, original)) edits.push({ manifest: input!, intended: manifest });
      }
      if (edits.length > 0) this.options.onEdited(edits);
    }
    const generated = this.generated.map(({ manifest }) => manifest);
    return { generated, findings, warnings: editWarnings, createTrustRecords: () => this.createTrustRecords(bindings) };
  }

  private createObject(manifest: JsonObject, { file, locate }: SourceLocation, input?: M): FileObject<M> {
    const { selections, blueprint: { cluster, rotation, namespace: defaultNamespace } } = this;
    const description = describeObject(manifest);
    const rejectsIntroducedErrors = this.options.isInPlace;
    const flags = { rejectsIntroducedErrors, isCaBundleTarget: rotation.isCaBundleTarget(manifest) };
    return { original: manifest, manifest, description, group: file, cluster, defaultNamespace, selections, ...flags, file, locate, input };
  }

  private createTrustRecords(bindings: readonly IdentityBinding[]): TrustRecord[] {
    const origins = new Map(this.blueprint.identities.map(({ owner }): [object, Origin] => [owner, getOrigin(owner)]));
    const records: (TrustRecord | undefined)[] = [];
    assertNoInputErrors(bindings.flatMap((binding) => {
      const { owner, description } = binding.identity;
      const problems = collectProblems(() => records.push(createTrustRecord(binding)));
      return problems.map((problem) => origins.get(owner)!.createError(`${description}: ${formatProblem(problem)}`));
    }));
    return records.filter((record) => record !== undefined);
  }
}

/** Of two copies of a workload, the one that is applied last wins. The second is usually an earlier output, read beside its source. */
function findDuplicates(selected: readonly SelectedObject<FileObject>[]): ObjectProblem<FileObject>[] {
  const firstFiles = new Map<string, string>();
  return selected.filter(({ object }) => object.manifest.metadata?.name).flatMap((item) => {
    const { object } = item;
    const firstFile = firstFiles.getOrInsert(`${object.manifest.apiVersion} ${describeObject(getAppliedManifest(object))}`, object.file);
    if (firstFile === object.file) return [];
    const message = `it is also in ${firstFile}, so the output would contain it twice`;
    return { ...item, problem: { message, fix: 'leave one of the two files out of the resources', fieldPath: ['metadata', 'name'] } };
  });
}

function toInputError({ object, targets, problem }: ObjectProblem<FileObject>): InputError {
  const selectors = targets.slice(0, MAX_SELECTORS_IN_MESSAGE).map(({ origin }) => origin).join(', ');
  const message = `${object.description}: ${formatProblem(problem)}${selectors && ` (selected at ${selectors})`}`;
  return new InputError(message, object.file, object.locate(problem.fieldPath ?? []));
}

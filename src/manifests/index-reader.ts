import { Manifest } from './documents';
import { InputError, Position } from './input-error';
import { Path } from './locate';
import { isSkipped, readManifests, ReadResult } from './read';
import { SkippedInput } from './skipped';
import { collectProblems, formatProblem } from '../common/errors';
import { addIfAbsent } from '../common/sets';
import { isObject, JsonObject } from '../common/values';
import { ClusterSettings } from '../kubernetes/cluster';
import { IndexedObject, InputKind, ObjectIndex } from '../kubernetes/object-index';
import { groupPodsByOwner, OwnedPods, summarizeStatus } from '../kubernetes/pod-owners';
import { getSkipReason } from '../kubernetes/skip-reason';
import { describeObject } from '../kubernetes/workload';

/** Maps the fields of an object to positions in its file. */
export type SourceLocation = Pick<Manifest, 'file' | 'locate'>;

/** Where an object was read: from a file, from a renderer's output or from a cluster. */
export interface ObjectLocation {
  readonly file: string;
  /** The kubectl context, for an object of a cluster. */
  readonly context?: string;
  /** An object of a cluster has no position. A field of a rendered object may come from another file, such as a patch. */
  readonly locate: (path: Path) => Partial<Position> & { readonly file?: string };
}

export interface InputOptions {
  /** The kubectl context, if the objects are those of a cluster. */
  readonly context?: string;
  /** Assigned to objects that have no namespace, as by `kubectl apply --namespace`. */
  readonly defaultNamespace?: string;
}

/** Of the kinds that the rules read, those without a namespace. */
const CLUSTER_SCOPED_KIND = /^(?:Cluster[A-Z]|Namespace$)/;

/** The index of a set of objects that can refer to each other, and what could not be added to it. */
export class IndexedInput {
  public readonly objectIndex = new ObjectIndex<ObjectLocation>();
  public readonly errors: InputError[] = [];
  public readonly skipped: SkippedInput[] = [];
  public objectCount = 0;
  /** Keyed by the object with its status, which the index does not keep. */
  private readonly liveWorkloads = new Map<JsonObject, IndexedObject<ObjectLocation>>();

  constructor(private readonly cluster: ClusterSettings, public readonly options: InputOptions = {}) {}

  public addResult(result: ReadResult): void {
    if (result instanceof InputError) this.errors.push(result);
    else if (isSkipped(result)) this.skipped.push(result);
    else this.addObject(result.object, { file: result.file, locate: result.locate });
  }

  /** @param group the file, chart or overlay, within which references are resolved first */
  public addObject(object: JsonObject, location: ObjectLocation, group: string = location.file, inputKind?: InputKind): void {
    this.objectCount++;
    const { context, defaultNamespace } = this.options;
    if (defaultNamespace && isObject(object.metadata) && !CLUSTER_SCOPED_KIND.test(object.kind)) object.metadata.namespace ||= defaultNamespace;
    const { indexedObjects } = this.objectIndex;
    const nextIndex = indexedObjects.length;
    const effectiveInputKind = context === undefined ? inputKind : 'cluster';
    for (const problem of collectProblems(() => this.objectIndex.add(object, location, this.cluster, group, effectiveInputKind))) {
      const { file = location.file, line, column } = location.locate(problem.fieldPath ?? []);
      this.errors.push(new InputError(`${describeObject(object)}: ${formatProblem(problem)}`, file, line && column ? { line, column } : undefined));
    }

    const added = indexedObjects.at(nextIndex);
    if (added?.workloads.length && added.rootPath.length === 0 && object.metadata?.uid) {
      this.liveWorkloads.set({ ...added.header, status: summarizeStatus(object) }, added);
    }
    // In a cluster, the pods of a release or of a custom resource are read directly.
    const reason = context === undefined ? getSkipReason(object, added?.rootPath.length === 0 ? added.workloads : []) : undefined;
    if (reason) this.skipped.push({ file: location.file, line: location.locate([]).line, object: describeObject(object), reason });
  }

  /**
   * Replaces each live owner and its replicas with its representatives, which take the owner's name, labels and annotations.
   *
   * @param customOwners the custom resources that own pods in a cluster
   */
  public groupLivePods(customOwners: readonly JsonObject[] = []): OwnedPods[] {
    if (this.liveWorkloads.size === 0 && customOwners.length === 0) return [];
    const indexedUids = new Set(this.liveWorkloads.keys().map(({ metadata }) => metadata.uid));
    const objects = [...this.liveWorkloads.keys(), ...customOwners.filter(({ metadata }) => !indexedUids.has(metadata.uid))];
    const groups = groupPodsByOwner(objects, this.options.context !== undefined);

    const replacements = new Map(this.liveWorkloads.values().map((indexedObject) => [indexedObject, [] as IndexedObject<ObjectLocation>[]]));
    for (const { owner, representatives } of groups) {
      for (const object of representatives) {
        const indexedObject = this.liveWorkloads.get(object);
        if (indexedObject) replacements.set(indexedObject, [{ ...indexedObject, header: owner }]);
      }
    }
    const { indexedObjects } = this.objectIndex;
    for (const indexedObject of indexedObjects.splice(0)) indexedObjects.push(...replacements.get(indexedObject) ?? [indexedObject]);
    this.liveWorkloads.clear();
    return groups;
  }

  /** The pods of one owner count as one. */
  public countWorkloads(): number {
    const countedOwners = new Set<JsonObject>();
    return this.objectIndex.indexedObjects.reduce((sum, { header, workloads }) => {
      if (workloads.length === 0 || (header.metadata.uid && !addIfAbsent(countedOwners, header))) return sum;
      return sum + workloads.filter(({ isPatch }) => !isPatch).length;
    }, 0);
  }
}

/** Indexes the files at or below `paths`. Every file that does not parse is an error. */
export function readObjectIndex(paths: readonly string[], cluster: ClusterSettings): IndexedInput {
  const input = new IndexedInput(cluster);
  for (const result of readManifests(paths)) input.addResult(result);
  return input;
}

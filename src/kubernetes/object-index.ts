import { getApiGroup } from './api-group';
import { findMisspelledKind, RBAC_GROUP } from './checked-kinds';
import { ClusterSettings } from './cluster';
import { DefinitionIndex, getGroupDirectory } from './definition-index';
import { findReferences, ObjectReference } from './object-references';
import { findCheckedWorkloads } from './pod-formats';
import { ExpansionBudget } from './pod-formats/pod-source';
import { RbacIndex } from './rbac-index';
import { ObjectLookup, STATIC_TOKEN_TYPE, summarizeObject } from './referenced-objects';
import { isRelease } from './skip-reason';
import { getObjectName, Workload } from './workload';
import { FieldPath, JsonObject, quote, readObject, readObjectArray, readString } from '../common/values';

/** Where an object comes from, which decides the fix that a finding suggests. */
export type InputKind = 'manifest' | 'helm' | 'construct' | 'cluster';

interface ObjectOrigin<Ref> {
  /** The caller's reference to the object: a source location, or a construct. */
  readonly ref: Ref;
  /** The path from the object at `ref` to this one; empty except in an OpenShift Template. */
  readonly rootPath: FieldPath;
  readonly cluster: ClusterSettings;
  readonly group: string;
}

/** A workload, ServiceAccount or token Secret of the input. Findings are reported on these. */
export interface IndexedObject<Ref> extends ObjectOrigin<Ref> {
  /** The object without its status and without a Secret's values. */
  readonly header: JsonObject;
  readonly workloads: readonly Workload[];
  readonly isStaticToken: boolean;
  /** The built-in kind from which the object's differs only in case. */
  readonly correctKind?: string;
  readonly inputKind: InputKind;
}

export interface IndexedReference extends ObjectReference {
  /** The apiVersion, kind, name and namespace of the referring object. */
  readonly referrer: JsonObject;
}

const ROOT_PATH: FieldPath = [];
const NO_WORKLOADS: readonly Workload[] = [];

/** kubectl keeps a copy of the whole object here, a Secret's values included. */
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The fields of a Kustomization, Kustomize's or Flux's, that change the objects that it lists. */
const OVERLAY_FIELDS = ['namespace', 'targetNamespace', 'patches', 'patchesStrategicMerge', 'patchesJson6902', 'replacements', 'labels', 'commonLabels', 'commonAnnotations'];

/** The key under which an object is found. One with no namespace goes to `default`, unless kubectl is told otherwise. */
export function getObjectKey(kind: string, namespace: unknown, name: string): string {
  return `${kind}/${readString(namespace) ?? 'default'}/${name}`;
}

/** A set of objects that refer to each other. It keeps only what the rules need, so that a large input can stream through it. */
export class ObjectIndex<Ref> {
  readonly indexedObjects: IndexedObject<Ref>[] = [];
  readonly definitions = new DefinitionIndex();
  readonly rbac = new RbacIndex();
  /** The references in the objects that are not among `indexedObjects`. */
  readonly references: IndexedReference[] = [];
  /** The entries of `OVERLAY_FIELDS` in the input, each as `field: JSON`. */
  readonly overlays: string[] = [];
  /** The directories that hold a HelmRelease or a similar object, whose workloads are not in the input. */
  readonly releaseDirectories = new Set<string>();
  /** The custom resources, such as an ExternalSecret, that write the Secret of their own name or of their `target`. */
  readonly generatorsByName = new Map<string, JsonObject>();
  private readonly expansionBudget = new ExpansionBudget();

  constructor(private readonly defaultInputKind?: InputKind) {}

  /** @param group the file or chart. Where several define one object, as overlays do, a pod gets the nearest definition. */
  add(object: JsonObject, ref: Ref, cluster: ClusterSettings = {}, group: string = '', inputKind: InputKind | undefined = this.defaultInputKind): void {
    if (!isOpenShiftTemplate(object)) return this.addObject(object, { ref, cluster, group, rootPath: ROOT_PATH }, inputKind);
    readObjectArray(object.objects).forEach((item, index) => {
      if (readString(item.kind)) this.addObject(item, { ref, cluster, group, rootPath: ['objects', index] }, inputKind);
    });
  }

  lookup(namespace: string | undefined, group: string = ''): ObjectLookup {
    return (kind, name) => this.definitions.get(kind, namespace, name)?.findNearest(group);
  }

  private addObject(object: JsonObject, { ref, cluster, group, rootPath }: ObjectOrigin<Ref>, inputKind: InputKind | undefined): void {
    const summary = summarizeObject(object);
    if (summary) this.definitions.add(object.kind, readString(object.metadata?.namespace), getObjectName(object), { summary, group });
    const correctKind = findMisspelledKind(object);
    const workloads = summary ? NO_WORKLOADS : findCheckedWorkloads(correctKind ? { ...object, kind: correctKind } : object, this.expansionBudget);

    const isStaticToken = summary?.type === STATIC_TOKEN_TYPE;
    if (isStaticToken || correctKind || workloads.length > 0 || (summary && object.kind === 'ServiceAccount')) {
      inputKind ??= detectInputKind(object);
      const header = trimObject(object);
      const trimmedWorkloads = header === object ? workloads : workloads.map((workload) => trimWorkload(workload, header));
      this.indexedObjects.push({ ref, cluster, group, rootPath, header, workloads: trimmedWorkloads, isStaticToken, correctKind, inputKind });
    } else {
      this.addRelations(object, group);
    }
  }

  private addRelations(object: JsonObject, group: string): void {
    if (object.kind === 'CustomResourceDefinition') return;
    if (getApiGroup(object) === RBAC_GROUP) this.rbac.add(object);
    if (/.Secret$/.test(object.kind)) this.generatorsByName.set(readString(object.spec?.target?.name) ?? getObjectName(object), toReferrer(object));
    if (isRelease(object)) this.releaseDirectories.add(getGroupDirectory(group));
    if (object.kind === 'Kustomization' || object.kind === 'Component') {
      const fields = readObject(object.spec ?? object);
      for (const field of OVERLAY_FIELDS) if (fields[field]) this.overlays.push(`${field}: ${quote(fields[field])}`);
    }
    for (const reference of listIndexedReferences(object.kind === 'Secret' ? trimObject(object) : object)) this.references.push(reference);
  }
}

export function listIndexedReferences(object: JsonObject): IndexedReference[] {
  const references = findReferences(object);
  if (references.length === 0) return [];
  const referrer = toReferrer(object);
  return references.map((reference) => ({ ...reference, referrer }));
}

function isOpenShiftTemplate(object: JsonObject): boolean {
  return object.kind === 'Template' && ['', 'template.openshift.io'].includes(getApiGroup(object));
}

function toReferrer({ apiVersion, kind, metadata }: JsonObject): JsonObject {
  const { name, generateName, namespace } = readObject(metadata);
  return { apiVersion, kind, metadata: { name, generateName, namespace } };
}

function detectInputKind(object: JsonObject): InputKind {
  const labels = readObject(object.metadata?.labels);
  return labels['helm.sh/chart'] || labels['app.kubernetes.io/managed-by'] === 'Helm' || labels.heritage === 'Helm' ? 'helm' : 'manifest';
}

/** `object` itself if it has nothing to trim. */
function trimObject(object: JsonObject): JsonObject {
  const metadata = trimMetadata(object.metadata);
  if (metadata === object.metadata && !(object.status || object.data || object.stringData || object.binaryData)) return object;
  const { status: _status, data: _data, stringData: _stringData, binaryData: _binaryData, ...fields } = object;
  return { ...fields, metadata };
}

function trimWorkload(workload: Workload, header: JsonObject): Workload {
  return workload.fieldPath.length === 0 ? { ...workload, metadata: header.metadata } : { ...workload, owner: workload.owner && header };
}

function trimMetadata(value: unknown): JsonObject {
  const metadata = readObject(value);
  const { annotations } = metadata;
  if (annotations?.[LAST_APPLIED]) return { ...metadata, managedFields: undefined, annotations: { ...annotations, [LAST_APPLIED]: undefined } };
  return metadata.managedFields ? { ...metadata, managedFields: undefined } : metadata;
}

// Reads the snapshot from the cluster, and updates it with the run's own writes.
import { Api, ApiError, getIfExists, isConflict, isTransient } from './api';
import { parseImportSource } from './import';
import { Renderer } from './material';
import { createAdoptionPatch, createOwnerLabels, getOwner, isRequestDeclared } from './ownership';
import { toWorkloadSnapshot, Workload } from './workloads';
import { ConfigMap, ObjectMeta, Secret } from '../../../imports/k8s';
import { listClientConfigs } from '../ca-bundle';
import { CaBundleTarget, listOtherNamespaces, RolloutTarget, RotatorConfig } from '../config';
import { getMarkerName, getStateSecretName, getStatusName, qualifyKey, REQUEST_ANNOTATION } from '../names';
import { ObjectRef } from '../object-ref';
import { listOutputs, Output } from '../outputs';
import { Annotations, SecretSnapshot, Snapshot } from '../state-machine/snapshot';
import { serializeState, State, STATE_FILE } from '../state-machine/state';

const MAX_CONCURRENT_REQUESTS = 8;

/** After this many transient failures the API server is assumed to be unavailable. */
const MAX_TRANSIENT_FAILURES = 20;

/** An apply with this precondition creates a missing object, and conflicts with any existing one. */
const CREATE_ONLY_VERSION = '1';

interface KubeObject {
  metadata?: ObjectMeta;
}

const encodeBase64 = (text: string): string => Buffer.from(text).toString('base64');
const decodeBase64 = (text = ''): string => Buffer.from(text, 'base64').toString();

function mapValues<A, B>(record: Record<string, A>, transform: (value: A) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, transform(value)]));
}

function toSecretSnapshot({ metadata = {}, data = {} }: Secret = {}): SecretSnapshot {
  const { annotations = {} } = metadata;
  return { annotations, data: mapValues(data, decodeBase64), owner: getOwner(metadata), isRequestDeclared: isRequestDeclared(metadata) };
}

export class Store {
  public readonly snapshot: Snapshot;
  /** The requests that failed for one object. The other objects are still processed. */
  public readonly failures: ApiError[] = [];
  /** The latest version of each object that exists. */
  private readonly objects = new Map<ObjectRef, KubeObject>();
  private readonly stateRef: ObjectRef;
  private readonly statusRef: ObjectRef;
  private readonly ownerLabels: Record<string, string>;
  private readonly checksumKey: string;

  constructor(private readonly config: RotatorConfig, private readonly api: Api) {
    this.stateRef = { kind: 'Secret', name: getStateSecretName(config.name) };
    this.statusRef = { kind: 'ConfigMap', name: getStatusName(config.name) };
    this.ownerLabels = createOwnerLabels(config.name, api.namespace);
    this.checksumKey = qualifyKey(`files.${config.name}`);
    this.snapshot = {
      namespace: api.namespace,
      state: toSecretSnapshot(),
      hasMarker: false,
      outputs: listOutputs(config),
      secrets: new Map(),
      workloads: new Map(),
      caBundles: new Map(),
      missingTargets: new Set(),
      namespaceUids: new Map(),
      missingNamespaces: new Set(),
      deniedNamespaces: new Set(),
    };
  }

  /**
   * The state is read after every object that is derived from it, so it is at least as new as they are. With the
   * precondition on each write, a rotator with a stale snapshot can therefore never overwrite newer files.
   */
  public async load(): Promise<void> {
    const { api, config, snapshot } = this;
    await this.forEach([this.statusRef], async (ref) => {
      const status = await this.read<ConfigMap>(ref);
      snapshot.status = { data: status?.data ?? {}, request: status?.metadata?.annotations?.[REQUEST_ANNOTATION] };
    });
    await this.forEach(listOtherNamespaces(config), async (name) => {
      const metadata = (await this.read({ kind: 'Namespace', name }))?.metadata;
      if (!metadata || metadata.deletionTimestamp) snapshot.missingNamespaces.add(name);
      else snapshot.namespaceUids.set(name, metadata.uid!);
    });
    const hasNamespace = ({ namespace }: ObjectRef): boolean => namespace === undefined || !snapshot.missingNamespaces.has(namespace);
    await this.forEach(snapshot.outputs.filter(hasNamespace), async (output) => {
      snapshot.secrets.set(output, toSecretSnapshot(await this.read(output)));
    });
    await this.forEach(config.rollouts.filter(hasNamespace), async (target) => this.recordWorkload(target, await this.read(target)));
    await this.forEach(config.caBundleTargets ?? [], async (target) => this.recordCaBundles(target, await this.read(target)));
    await this.forEach(config.importFrom === undefined ? [] : [config.importFrom], async (name) => {
      const secret = await this.read<Secret>({ kind: 'Secret', name });
      snapshot.importSource = secret ? parseImportSource(toSecretSnapshot(secret).data) : { type: 'missing' };
    });
    snapshot.state = toSecretSnapshot(await this.read(this.stateRef));
    if (Object.keys(snapshot.state.data).length === 0) {
      snapshot.hasMarker = await getIfExists(api, { kind: 'ConfigMap', name: getMarkerName(config.name) }) !== undefined;
    }
  }

  /** Detaches the state Secret and `outputs` from any deployment tool. A failure here does not block delivery. */
  public adoptSecrets(outputs: readonly Output[]): Promise<void> {
    return this.forEach([this.stateRef, ...outputs], async (ref) => {
      const metadata = this.objects.get(ref)?.metadata;
      const patch = metadata && createAdoptionPatch(metadata, this.ownerLabels);
      if (patch) await this.write('merge', ref, { metadata: { ...patch, resourceVersion: metadata.resourceVersion } });
    });
  }

  public async writeState(state: State, annotations: Annotations): Promise<void> {
    this.snapshot.state = await this.writeSecret(this.stateRef, 'Opaque', { [STATE_FILE]: serializeState(state) }, annotations);
  }

  public removeStatusRequest(): Promise<void> {
    this.snapshot.status = { data: this.snapshot.status!.data };
    return this.forEach([this.statusRef], async (ref) => {
      await this.write('merge', ref, { metadata: { resourceVersion: this.getVersion(ref), annotations: { [REQUEST_ANNOTATION]: null } } });
    });
  }

  public writeOutputs(outputs: readonly Output[], render: Renderer): Promise<void> {
    const { secrets } = this.snapshot;
    return this.forEach(outputs, async (output) => {
      const { data, annotations } = await render(output, secrets.get(output)!);
      secrets.delete(output);
      secrets.set(output, await this.writeSecret(output, output.certificate ? 'kubernetes.io/tls' : 'Opaque', data, annotations));
    });
  }

  public writeCaBundles(targets: readonly CaBundleTarget[], trustBundle: string): Promise<void> {
    return this.forEach(targets, async (target) => {
      this.snapshot.caBundles.delete(target);
      // A merge patch replaces a list whole. The rotator becomes the manager of only the fields that change.
      const { spec, webhooks } = structuredClone(this.objects.get(target)) as { spec?: object; webhooks?: object[] };
      const patch = { metadata: { resourceVersion: this.getVersion(target) }, spec, webhooks };
      for (const clientConfig of listClientConfigs(target.kind, patch)) clientConfig.caBundle = encodeBase64(trustBundle);
      this.recordCaBundles(target, await this.write('merge', target, patch));
    });
  }

  public restartWorkloads(workloads: readonly { target: RolloutTarget; checksum: string }[]): Promise<void> {
    return this.forEach(workloads, async ({ target, checksum }) => {
      this.snapshot.workloads.delete(target);
      this.recordWorkload(target, await this.write('merge', target, { spec: { template: { metadata: { annotations: { [this.checksumKey]: checksum } } } } }));
    });
  }

  private recordWorkload(target: RolloutTarget, workload?: Workload): void {
    if (workload) this.snapshot.workloads.set(target, toWorkloadSnapshot(target, workload, this.checksumKey, this.snapshot.outputs));
    else this.snapshot.missingTargets.add(target);
  }

  private recordCaBundles(target: CaBundleTarget, object?: KubeObject): void {
    if (object) this.snapshot.caBundles.set(target, listClientConfigs(target.kind, object).map(({ caBundle }) => decodeBase64(caBundle)));
    else this.snapshot.missingTargets.add(target);
  }

  /** `type` applies only to a new Secret, as it is immutable. */
  private async writeSecret(ref: ObjectRef, type: string, files: Record<string, string>, annotations: Annotations): Promise<SecretSnapshot> {
    const data = mapValues(files, encodeBase64);
    const resourceVersion = this.getVersion(ref);
    if (resourceVersion !== undefined) {
      const metadata = { resourceVersion, labels: this.ownerLabels, annotations: mapValues(annotations, (value) => value ?? null) };
      return toSecretSnapshot(await this.write('merge', ref, { metadata, data }));
    }
    // Serialization omits the undefined values.
    const initialAnnotations = annotations as Record<string, string>;
    const metadata = { name: ref.name, resourceVersion: CREATE_ONLY_VERSION, labels: this.ownerLabels, annotations: initialAnnotations };
    return toSecretSnapshot(await this.write('apply', ref, { apiVersion: 'v1', kind: 'Secret', metadata, type, data } satisfies Secret));
  }

  private getVersion(ref: ObjectRef): string | undefined {
    return this.objects.get(ref)?.metadata?.resourceVersion;
  }

  private async read<T extends KubeObject>(ref: ObjectRef): Promise<T | undefined> {
    const object = await getIfExists<T>(this.api, ref);
    if (object) this.objects.set(ref, object);
    return object;
  }

  private async write<T extends KubeObject>(verb: 'merge' | 'apply', ref: ObjectRef, body: object): Promise<T> {
    const object = await this.api.request<T>(verb, ref, body);
    this.objects.set(ref, object);
    return object;
  }

  /** Returns false if `error` must end the pass: it is a conflict, or is not specific to one object. */
  private recordFailure(error: unknown): boolean {
    if (!(error instanceof ApiError) || isConflict(error)) return false;
    if (this.failures.filter(({ cause }) => isTransient(cause)).length >= MAX_TRANSIENT_FAILURES) return false;
    if (error.denial === 'rbac' && error.ref.namespace !== undefined) this.snapshot.deniedNamespaces.add(error.ref.namespace);
    this.failures.push(error);
    return true;
  }

  /** Runs `task` for each item with bounded concurrency. */
  private async forEach<T>(items: readonly T[], task: (item: T) => Promise<void>): Promise<void> {
    const queue = items.values();
    const fatalErrors: unknown[] = [];
    await Promise.all(Array.from({ length: Math.min(items.length, MAX_CONCURRENT_REQUESTS) }, async () => {
      for (const item of queue) {
        await task(item).catch((error: unknown) => this.recordFailure(error) || fatalErrors.push(error));
        if (fatalErrors.length > 0) return;
      }
    }));
    if (fatalErrors.length > 0) throw fatalErrors[0];
  }
}

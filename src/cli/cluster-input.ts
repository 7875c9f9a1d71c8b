// Reads the objects of clusters for `check` and `inventory`.
import pLimit from 'p-limit';
import { listRequiredSecrets, redactSecret } from './cluster-secrets';
import { formatContextName } from './coverage';
import { catchKubectlError, KubectlError, KubectlTarget, ListOptions, listObjects, parseJsonOutput, runKubectl, validateKubectlTarget } from './kubectl';
import { TrackStep, withProgress } from './progress';
import { JsonObject, readString } from '../common/values';
import { getApiGroup } from '../kubernetes/api-group';
import { CHECKED_KINDS, RBAC_GROUP } from '../kubernetes/checked-kinds';
import { ClusterSettings } from '../kubernetes/cluster';
import { getControllerReference, OwnedPods } from '../kubernetes/pod-owners';
import { STATIC_TOKEN_TYPE } from '../kubernetes/referenced-objects';
import { isWorkloadKind } from '../kubernetes/workload';
import { IndexedInput } from '../manifests/index-reader';
import { InputError } from '../manifests/input-error';

export interface ClusterInputOptions {
  /** Default: all. */
  readonly namespace?: string;
  /** `inventory` needs no RBAC objects, and no Secrets but static tokens. */
  readonly command: 'check' | 'inventory';
}

/** A context's objects stay in memory until all of them are read. */
const MAX_CONCURRENT_CONTEXTS = 4;
/** For the first request. kubectl itself retries an unresponsive server for minutes. */
const CONNECT_TIMEOUT_SECONDS = 30;
/** Custom resources that commonly use a static token. */
const TOKEN_USER_RESOURCES = ['servicemonitors.monitoring.coreos.com', 'podmonitors.monitoring.coreos.com'];

/** One input for each context. An unreachable cluster or an unreadable resource is among its errors. */
export function readClusters(contexts: readonly string[], cluster: ClusterSettings, options: ClusterInputOptions): Promise<IndexedInput[]> {
  contexts.forEach((context) => validateKubectlTarget({ context }));
  return withProgress('Running kubectl', (trackStep) => {
    return pLimit(MAX_CONCURRENT_CONTEXTS).map(new Set(contexts), (context) => readCluster(context, cluster, options, trackStep));
  });
}

async function readCluster(context: string, cluster: ClusterSettings, options: ClusterInputOptions, trackStep: TrackStep): Promise<IndexedInput> {
  const request = runKubectl({ context }, ['get', '--raw=/.well-known/openid-configuration'], { timeoutSeconds: CONNECT_TIMEOUT_SECONDS });
  const discovery = await trackStep(catchKubectlError(request));
  const document = await catchKubectlError(request.then(parseJsonOutput));
  const issuer = cluster.issuer ?? (document instanceof KubectlError ? undefined : readString(document.issuer));
  const input = new IndexedInput({ ...cluster, issuer }, { context });
  // The discovery document is optional, so any response from the API server will do.
  if (discovery instanceof KubectlError && !discovery.isServerResponse) {
    input.errors.push(new InputError(`cannot be reached (${discovery.message}); check the context's name, server and credentials`, formatContextName(context)));
  } else {
    await new ClusterReader({ context, namespace: options.namespace }, input, trackStep).readObjects(options.command);
  }
  return input;
}

class ClusterReader {
  private readonly file: string;
  /** By resource. */
  private readonly failures = new Map<string, { error: KubectlError; isOptional: boolean }>();

  constructor(
    private readonly target: KubectlTarget & { context: string }, private readonly input: IndexedInput, private readonly trackStep: TrackStep,
  ) {
    this.file = formatContextName(target.context);
  }

  public async readObjects(command: ClusterInputOptions['command']): Promise<void> {
    const kinds = CHECKED_KINDS.filter(({ kind, group }) => kind !== 'Secret' && (command === 'check' || group !== RBAC_GROUP));
    const [tokenSecrets, ...lists] = await Promise.all([
      this.listSecrets({ fieldSelector: `type=${STATIC_TOKEN_TYPE}` }),
      // A user who is limited to one namespace cannot list cluster-scoped objects.
      ...kinds.map(({ kind, group, resource }) => {
        return this.listResource(group ? `${resource}.${group}` : resource, this.target.namespace !== undefined && kind.startsWith('Cluster'));
      }),
    ]);
    const objects = lists.flat();
    const customOwners = await this.listCustomOwners(objects.filter(({ kind }) => isWorkloadKind(kind)));
    this.addObjects([...objects, ...tokenSecrets, ...customOwners]);
    const groups = this.input.groupLivePods(customOwners);

    const related = await Promise.all([
      ...tokenSecrets.length > 0 ? TOKEN_USER_RESOURCES.map((resource) => this.listResource(resource, true)) : [],
      command === 'check' ? this.listRequiredSecrets(groups, tokenSecrets) : [],
    ]);
    this.addObjects(related.flat());
    this.reportFailures();
  }

  private addObjects(objects: readonly JsonObject[]): void {
    for (const object of objects) this.input.addObject(object, { file: this.file, context: this.target.context, locate: locateNothing });
  }

  /** The custom resources that control a pod, a ReplicaSet or a Job. Their annotations and labels can suppress findings. */
  private async listCustomOwners(workloads: readonly JsonObject[]): Promise<JsonObject[]> {
    const references = workloads.flatMap((object) => getControllerReference(object) ?? [])
      .filter((reference) => !CHECKED_KINDS.some(({ kind, group }) => kind === reference.kind && group === getApiGroup(reference)));
    const resources = new Set(references.map((reference) => `${reference.kind.toLowerCase()}.${getApiGroup(reference)}`));
    const uids = new Set(references.map(({ uid }) => uid));
    const lists = await Promise.all(resources.values().map((resource) => this.listResource(resource, true)));
    return lists.flat().filter(({ metadata }) => uids.has(metadata.uid));
  }

  private async listRequiredSecrets(groups: readonly OwnedPods[], tokenSecrets: readonly JsonObject[]): Promise<JsonObject[]> {
    const namesByNamespace = new Map<string, Set<string>>();
    for (const object of groups.flatMap(({ representatives }) => representatives)) {
      for (const name of listRequiredSecrets(object)) namesByNamespace.getOrInsert(object.metadata.namespace, new Set()).add(name);
    }
    for (const { metadata } of tokenSecrets) namesByNamespace.get(metadata.namespace)?.delete(metadata.name);
    return (await Promise.all(Array.from(namesByNamespace, ([namespace, names]) => this.listSecrets({ names: [...names] }, namespace)))).flat();
  }

  private async listSecrets(options: ListOptions, namespace?: string): Promise<JsonObject[]> {
    return (await this.listResource('secrets', false, options, namespace)).map(redactSecret);
  }

  /** @param isOptional whether a failure is listed as skipped instead of being an error */
  private async listResource(resource: string, isOptional: boolean, options?: ListOptions, namespace?: string): Promise<readonly JsonObject[]> {
    const target = { ...this.target, namespace: namespace ?? this.target.namespace };
    const result = await this.trackStep(catchKubectlError(listObjects(target, resource, options)));
    if (!(result instanceof KubectlError)) return result;
    if (!(isOptional && result.isUnknownResource)) this.failures.getOrInsert(resource, { error: result, isOptional });
    return [];
  }

  /** Sorted, so that the report does not depend on the order of the responses. */
  private reportFailures(): void {
    for (const resource of [...this.failures.keys()].sort()) {
      const { error, isOptional } = this.failures.get(resource)!;
      const cause = `cannot read ${resource} (${error.message})`;
      const fix = error.isForbidden ? 'grant get and list on it' : 'retry';
      if (isOptional) this.input.skipped.push({ file: this.file, reason: cause });
      else this.input.errors.push(new InputError(`${cause}; ${fix}${this.target.namespace ? '' : ', or set --namespace'}`, this.file));
    }
  }
}

function locateNothing(): object {
  return {};
}

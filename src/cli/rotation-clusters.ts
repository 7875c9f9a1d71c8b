// Lists the rotating credentials of clusters. It makes two requests for each cluster, and none for a Secret.
import pLimit from 'p-limit';
import { catchKubectlError, KubectlError, listObjects, runKubectl } from './kubectl';
import { mapWithProgress } from './progress';
import { CronJobSummary, findHealthProblems, HealthProblem } from './rotation-health';
import { ConfigMap, CronJob, ObjectMeta } from '../../imports/k8s';
import { throwValidationError, ValidationError } from '../common/errors';
import { CREDENTIAL_LABEL, CREDENTIAL_NAMESPACE_LABEL } from '../rotation/names';
import { parseStatus, PHASE_LABEL, REASON_LABEL, RotationStatus } from '../rotation/status';

export interface CredentialId {
  readonly context: string;
  readonly namespace: string;
  readonly name: string;
}

export interface Credential extends CredentialId {
  /** Absent if the rotator has never run, or the status is unreadable. */
  readonly status?: RotationStatus;
  readonly problems: readonly HealthProblem[];
}

export interface ClusterError {
  /** Absent if the error concerns all contexts. */
  readonly context?: string;
  readonly message: string;
}

export interface CredentialList {
  /** In the order of the contexts, then by namespace and name. */
  readonly credentials: readonly Credential[];
  readonly errors: readonly ClusterError[];
}

export interface ClusterOptions {
  /** Default: all. */
  readonly namespace?: string;
  /** A Kubernetes label selector. */
  readonly selector?: string;
  /** The number of clusters that are read at once. */
  readonly concurrency: number;
  /** Limits each kubectl process. */
  readonly requestTimeoutSeconds: number;
}

/** The labels that the status ConfigMap has and the CronJob lacks. */
const STATUS_LABELS = [PHASE_LABEL, REASON_LABEL, CREDENTIAL_NAMESPACE_LABEL];

/** Resolved once, so that a `kubectl config use-context` during the command cannot redirect its requests. */
export async function getCurrentContext(): Promise<string> {
  const output = await catchKubectlError(runKubectl({}, ['config', 'current-context']));
  return output instanceof KubectlError ? throwValidationError(`cannot get the current context (${output.message})`, 'set --context') : output.trim();
}

/** A cluster that cannot be read is among the errors, and does not affect the others. */
export async function listCredentials(contexts: readonly string[], options: ClusterOptions): Promise<CredentialList> {
  const limitConcurrency = pLimit(options.concurrency);
  const lists = await mapWithProgress('Reading clusters', contexts, (context) => limitConcurrency(async (): Promise<CredentialList> => {
    const result = await catchKubectlError(readCluster(context, options));
    if (result instanceof KubectlError) return { credentials: [], errors: [{ context, message: describeListError(result, options) }] };
    return { credentials: result, errors: [] };
  }));
  return { credentials: lists.flatMap(({ credentials }) => credentials), errors: lists.flatMap(({ errors }) => errors) };
}

function describeListError(error: KubectlError, { namespace }: ClusterOptions): string {
  if (!error.isServerResponse) return `cannot be reached (${error.message}); check the context's name, server and credentials, and --request-timeout`;
  const fix = error.isForbidden ? `grant list on cronjobs and configmaps${namespace ? '' : ', or set --namespace'}` : 'check the options and retry';
  return `cannot list the credentials (${error.message}); ${fix}`;
}

/** Assigns each requirement of `selector` to the object that has its label. The API server parses and evaluates them. */
function splitSelector(selector: string | undefined): { cronJob?: string[]; status?: string[] } {
  // A comma inside parentheses separates the values of `in` or `notin`.
  const requirements = selector?.split(/,(?![^()]*\))/) ?? [];
  return Object.groupBy(requirements, (requirement) => STATUS_LABELS.includes(requirement.match(/[\w./-]+/)?.[0] ?? '') ? 'status' : 'cronJob');
}

async function readCluster(context: string, { namespace, selector, requestTimeoutSeconds }: ClusterOptions): Promise<Credential[]> {
  const listByCredential = async <T extends { metadata?: ObjectMeta }>(resource: string, requirements: string[]): Promise<Map<string, T[]>> => {
    // `get --raw` would be faster, but older kubectl releases drop the path of a server URL such as Rancher's, and so read another cluster.
    const options = { labelSelector: requirements.join(','), chunkSize: 0, timeoutSeconds: requestTimeoutSeconds };
    const objects = await listObjects({ context, namespace }, resource, options) as readonly T[];
    // Not by the object's name, which Kustomize's namePrefix changes.
    return Map.groupBy(objects, ({ metadata }) => `${metadata!.namespace} ${metadata!.labels?.[CREDENTIAL_LABEL] ?? metadata!.name}`);
  };
  const requirements = splitSelector(selector);
  // In sequence, so that an unreachable cluster costs one timeout and a credential plugin logs in once.
  const cronJobs = await listByCredential<CronJob>('cronjobs.batch', [CREDENTIAL_LABEL, ...requirements.cronJob ?? []]);
  const configMaps = await listByCredential<ConfigMap>('configmaps', [PHASE_LABEL, ...requirements.status ?? []]);

  const isSelected = (key: string): boolean => (!requirements.cronJob || cronJobs.has(key)) && (!requirements.status || configMaps.has(key));
  return [...new Set([...cronJobs.keys(), ...configMaps.keys()])].filter(isSelected).sort().map((key) => {
    const [credentialNamespace, name] = key.split(' ');
    const status = configMaps.has(key) ? tryParseStatus(configMaps.get(key)![0]) : undefined;
    const problems = [...findHealthProblems(status, cronJobs.has(key) ? summarizeCronJobs(cronJobs.get(key)!) : undefined, Date.now())];
    return { context, namespace: credentialNamespace, name, status: status instanceof Error ? undefined : status, problems };
  });
}

/** A rename without pruning leaves several CronJobs. One that is not suspended is enough. */
function summarizeCronJobs(cronJobs: readonly CronJob[]): CronJobSummary {
  const active = cronJobs.find(({ spec }) => !spec?.suspend);
  return { name: (active ?? cronJobs[0]).metadata!.name!, isSuspended: !active };
}

function tryParseStatus(configMap: ConfigMap): RotationStatus | ValidationError {
  try {
    return parseStatus(configMap);
  } catch (error) {
    if (error instanceof ValidationError) return error;
    throw error;
  }
}

export function formatCredentialId({ context, namespace, name }: CredentialId): string {
  return `${context}: ${namespace}/${name}`;
}

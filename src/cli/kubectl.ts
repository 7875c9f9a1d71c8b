// The only access to a cluster. kubectl handles the kubeconfig, authentication, proxies and pagination.
import { validateNamespaceOption } from './command';
import { runSubprocess, SubprocessError } from './subprocess';
import { throwValidationError } from '../common/errors';
import { JsonObject, readObject, readObjectArray } from '../common/values';

/** For one HTTP request. kubectl lists 500 objects in each. */
const REQUEST_TIMEOUT_SECONDS = 60;
/** For one kubectl process, including a credential plugin that waits for a login. */
const PROCESS_TIMEOUT_SECONDS = 300;

export interface KubectlTarget {
  /** Default: the current context. */
  readonly context?: string;
  /** Default: all namespaces for `listObjects`, and the context's namespace for `runKubectl`. */
  readonly namespace?: string;
}

export interface KubectlOptions {
  /** Written to standard input. */
  readonly input?: string;
  /** Limits the whole process. */
  readonly timeoutSeconds?: number;
}

export interface ListOptions extends Pick<KubectlOptions, 'timeoutSeconds'> {
  /** The number of objects in one request, or 0 for all. Default: 500. */
  readonly chunkSize?: number;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** Requests only these objects, in the target's namespace. One that does not exist is omitted from the result. */
  readonly names?: readonly string[];
}

/** A failed kubectl call. The message is kubectl's own, on one line. */
export class KubectlError extends Error {
  public get isForbidden(): boolean {
    return this.message.includes('(Forbidden)');
  }

  /** False for a failure to connect or to authenticate. */
  public get isServerResponse(): boolean {
    return this.message.startsWith('Error from server');
  }

  public get isUnknownResource(): boolean {
    return this.message.includes("doesn't have a resource type");
  }
}

/** Rejects the option values that kubectl would silently replace with its defaults. */
export function validateKubectlTarget({ context, namespace }: KubectlTarget): void {
  if (context === '') throwValidationError('--context is empty', 'use a name that `kubectl config get-contexts` lists');
  validateNamespaceOption(namespace);
}

/**
 * Returns kubectl's standard output. Pass a user's value as `--option=value` or after `--`, so that it cannot be parsed as an option.
 *
 * @throws KubectlError
 * @throws ValidationError if kubectl is not installed or `target` is invalid
 */
export async function runKubectl(target: KubectlTarget, args: readonly string[], options: KubectlOptions = {}): Promise<string> {
  validateKubectlTarget(target);
  const flags = formatFlags({ 'context': target.context, 'namespace': target.namespace, 'request-timeout': `${REQUEST_TIMEOUT_SECONDS}s` });
  try {
    return await runSubprocess('kubectl', [...flags, ...args], { timeoutSeconds: options.timeoutSeconds ?? PROCESS_TIMEOUT_SECONDS, input: options.input });
  } catch (error) {
    if (!(error instanceof SubprocessError)) throw error;
    // Lines before the last are log records of retries.
    throw new KubectlError(error.stderr.trim().split('\n').at(-1)!.replace(/^error: /, '') || error.message);
  }
}

/**
 * The objects of one resource, such as `deployments.apps`.
 *
 * @throws KubectlError
 */
export async function listObjects(
  target: KubectlTarget, resource: string, { labelSelector, fieldSelector, names, chunkSize, timeoutSeconds }: ListOptions = {},
): Promise<readonly JsonObject[]> {
  if (names?.length === 0) return [];
  const flags = formatFlags({ 'selector': labelSelector, 'field-selector': fieldSelector, 'chunk-size': chunkSize?.toString(), 'output': 'json' });
  if (names) flags.push('--ignore-not-found');
  else if (target.namespace === undefined) flags.push('--all-namespaces');
  const output = await runKubectl(target, ['get', ...flags, '--', resource, ...names ?? []], { timeoutSeconds });
  const result = output.trim() ? parseJsonOutput(output) : { items: [] };
  return result.items ? readObjectArray(result.items) : [result];
}

/** @throws KubectlError that does not quote `output`, which may contain Secret values */
export function parseJsonOutput(output: string): JsonObject {
  try {
    return readObject(JSON.parse(output));
  } catch {
    throw new KubectlError('the output of kubectl is not JSON');
  }
}

export async function catchKubectlError<T>(request: Promise<T>): Promise<T | KubectlError> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof KubectlError) return error;
    throw error;
  }
}

function formatFlags(values: Record<string, string | undefined>): string[] {
  return Object.entries(values).filter(([, value]) => value !== undefined).map(([name, value]) => `--${name}=${value}`);
}

// The subset of the Kubernetes API that the rotator uses.
import { STATUS_CODES } from 'node:http';
import { describeRef, ObjectRef } from '../object-ref';
import { Stall } from '../status';

/** The field manager of every write. Flux removes the fields of any manager whose name starts with "kubectl", and keeps others. */
export const FIELD_MANAGER = 'cdk8s-workload-identity-rotator';

/** `merge` is a JSON merge patch. `apply` is a server-side apply, the only way to create that RBAC can limit by name. */
export type Verb = 'get' | 'merge' | 'apply' | 'delete';

export interface Api {
  /** The rotator's namespace. */
  readonly namespace: string;
  /** Rejects with an `ApiError`. */
  request<T extends object>(verb: Verb, ref: ObjectRef, body?: object): Promise<T>;
  /** The API server's time at its latest response, in whole seconds since 1970. */
  getServerTime(): number;
}

/** What rejected a request with status 403. */
export type Denial = 'rbac' | 'quota' | 'admission';

const DENIAL_FIXES: Record<Denial, string> = {
  rbac: "RBAC does not grant it to the rotator's ServiceAccount; check that its roles and bindings are applied, and that no tool has changed the names or the namespace in them",
  quota: "raise the namespace's ResourceQuota",
  admission: 'exempt the rotator from the admission policy or webhook that denies the request',
};

const STATUS_FIXES: Record<number, string> = {
  400: DENIAL_FIXES.admission,
  401: "check the rotator's token",
  422: 'check that it is not immutable and that no admission policy rejects the change',
};

/** Omits the server's own message, which can quote the request and so a key. */
export class ApiError extends Error implements Stall {
  public readonly reason: Stall['reason'];

  /** @param cause the HTTP status, or the code of a network error */
  constructor(verb: Verb, readonly ref: ObjectRef, readonly cause: number | string, readonly denial?: Denial) {
    const status = typeof cause === 'number' ? `${cause} ${STATUS_CODES[cause]}` : cause;
    const fix = denial ? DENIAL_FIXES[denial] : STATUS_FIXES[Number(cause)] ?? 'the next run tries again';
    super(`cannot ${verb === 'get' ? 'read' : 'write'} ${describeRef(ref)}: ${status}; ${fix}`);
    this.reason = cause === 403 ? 'Forbidden' : 'ApiError';
  }
}

/** Whether a request that failed with `cause`, an HTTP status or the code of a network error, may succeed if it is repeated. */
export const isTransient = (cause: number | string): boolean => typeof cause === 'string' || cause === 429 || cause >= 500;

export const isConflict = (error: unknown): boolean => error instanceof ApiError && error.cause === 409;

/** Resolves to `undefined` if the object does not exist. */
export function getIfExists<T extends object>(api: Api, ref: ObjectRef): Promise<T | undefined> {
  return api.request<T>('get', ref).catch((error: unknown) => {
    if (error instanceof ApiError && error.cause === 404) return undefined;
    throw error;
  });
}

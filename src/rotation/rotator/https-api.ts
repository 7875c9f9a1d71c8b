import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Api, ApiError, Denial, FIELD_MANAGER, isTransient, Verb } from './api';
import { getKindGroup, getApiVersion, getResourceName, isClusterScoped, ObjectRef } from '../object-ref';

const VERBS: Record<Verb, { method: string; query: string; contentType?: string }> = {
  get: { method: 'GET', query: '' },
  merge: { method: 'PATCH', query: `?fieldManager=${FIELD_MANAGER}`, contentType: 'application/merge-patch+json' },
  apply: { method: 'PATCH', query: `?fieldManager=${FIELD_MANAGER}&force=true`, contentType: 'application/apply-patch+yaml' },
  delete: { method: 'DELETE', query: '?propagationPolicy=Background' },
};

const TIMEOUT_MS = 30_000;
const RETRY_DELAYS_MS = [200, 600, 1800];

interface Response<T> {
  /** The HTTP status, or the code of a network error. */
  readonly status: number | string;
  readonly object?: T;
  readonly denial?: Denial;
  readonly retryAfterMs?: number;
}

/** The API server distinguishes the causes of a 403 only in its message. */
function classifyDenial(body: string): Denial {
  if (/ cannot \w+ resource /.test(body)) return 'rbac';
  return body.includes('exceeded quota') ? 'quota' : 'admission';
}

/** A client that authenticates with the `token`, `ca.crt` and `namespace` files of a directory. */
export class HttpsApi implements Api {
  public readonly counts = { reads: 0, writes: 0 };
  public readonly namespace: string;
  private readonly agent: Agent;
  private readonly token: string;
  private serverTime = NaN;

  constructor(private readonly host: string, private readonly port: string, directory: string) {
    const readFile = (file: string): string => readFileSync(join(directory, file), 'utf8').trim();
    this.agent = new Agent({ ca: readFile('ca.crt'), keepAlive: true });
    this.namespace = readFile('namespace');
    // A run is shorter than the token's lifetime.
    this.token = readFile('token');
  }

  public getServerTime(): number {
    return this.serverTime;
  }

  /** Retrying a write is safe: it either has a precondition or is idempotent. */
  public async request<T extends object>(verb: Verb, ref: ObjectRef, body?: object): Promise<T> {
    for (let attempt = 0; ; attempt++) {
      const { status, object, denial, retryAfterMs } = await this.send<T>(verb, ref, body);
      if (object) return object;
      if (!isTransient(status) || attempt === RETRY_DELAYS_MS.length) throw new ApiError(verb, ref, status, denial);
      await sleep(Math.min(retryAfterMs || RETRY_DELAYS_MS[attempt], TIMEOUT_MS));
    }
  }

  private getPath({ kind, name, namespace = this.namespace }: ObjectRef): string {
    const scope = isClusterScoped(kind) ? '' : `/namespaces/${namespace}`;
    return `/${getKindGroup(kind) ? 'apis' : 'api'}/${getApiVersion(kind)}${scope}/${getResourceName(kind)}/${name}`;
  }

  private async send<T>(verb: Verb, ref: ObjectRef, body?: object): Promise<Response<T>> {
    const { method, query, contentType } = VERBS[verb];
    this.counts[verb === 'get' ? 'reads' : 'writes']++;
    try {
      const outgoing = request({
        host: this.host,
        port: this.port,
        method,
        path: `${this.getPath(ref)}${query}`,
        headers: { 'authorization': `Bearer ${this.token}`, 'accept': 'application/json', 'user-agent': FIELD_MANAGER, ...contentType && { 'content-type': contentType } },
        agent: this.agent,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const [response] = await once(outgoing.end(body && JSON.stringify(body)), 'response') as [IncomingMessage];
      // An error after the headers also ends the response stream, where it is handled.
      outgoing.on('error', () => undefined);
      const content = await text(response);
      const status = response.statusCode!;
      if (response.headers.date) this.serverTime = Date.parse(response.headers.date) / 1000;
      if (status < 300) return { status, object: JSON.parse(content) };
      return { status, denial: status === 403 ? classifyDenial(content) : undefined, retryAfterMs: Number(response.headers['retry-after']) * 1000 };
    } catch (error) {
      return { status: (error as NodeJS.ErrnoException).code ?? 'a response that is not JSON' };
    }
  }
}

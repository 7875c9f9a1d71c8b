// Serves a fake cluster over HTTPS on the loopback address, and runs the bundled rotator against it as its Job would.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { RotationFixture } from './fixture';
import { ObjectKind } from '../../src/rotation/object-ref';
import { PROGRAM_FILE, getRotatorCommand } from '../../src/rotation/program';
import { ApiError, Verb } from '../../src/rotation/rotator/api';

const KINDS: Record<string, ObjectKind> = {
  'api/v1/secrets': 'Secret',
  'api/v1/configmaps': 'ConfigMap',
  'api/v1/events': 'Event',
  'apis/apps/v1/deployments': 'Deployment',
};
const VERBS: Record<string, Verb> = { 'application/merge-patch+json': 'merge', 'application/apply-patch+yaml': 'apply' };

export interface ProgramResult {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface ProgramOptions {
  /** Returns true if it has responded instead of the cluster. */
  readonly intercept?: (request: IncomingMessage, body: string, response: ServerResponse) => boolean;
  /** The rotator's `ca.crt`, instead of the server's CA. */
  readonly ca?: string;
}

/** The files of a certificate for 127.0.0.1 from a new CA. */
export async function createLoopbackCertificate(): Promise<Record<string, string>> {
  const issuer = new RotationFixture({ kind: 'CertificateAuthority', name: 'cluster', certificates: [{ name: 'api', ipAddresses: ['127.0.0.1'] }] });
  await issuer.runAt(Math.floor(Date.now() / 1000));
  return issuer.getFiles('api');
}

export async function runProgram({ cluster, config }: RotationFixture, { intercept, ca }: ProgramOptions = {}): Promise<ProgramResult> {
  const files = await createLoopbackCertificate();
  const respond = (request: IncomingMessage, body: string, response: ServerResponse): unknown => {
    if (intercept?.(request, body, response)) return undefined;
    if (request.headers.authorization !== 'Bearer the-token') return response.writeHead(401).end();
    const [, group, resource, name] = /^\/(.+)\/namespaces\/shop\/(\w+)\/([^?]+)/.exec(request.url!)!;
    try {
      const verb = request.method === 'GET' ? 'get' : VERBS[request.headers['content-type']!];
      return response.end(JSON.stringify(cluster.serve(verb, { kind: KINDS[`${group}/${resource}`], name }, body ? JSON.parse(body) : undefined)));
    } catch (error) {
      return response.writeHead(Number((error as ApiError).cause)).end();
    }
  };
  const server = createServer({ key: files['tls.key'], cert: files['tls.crt'] }, (request, response) => {
    void text(request).then((body) => respond(request, body, response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const directory = mkdtempSync(join(tmpdir(), 'rotator-'));
  const mounted = {
    [PROGRAM_FILE]: Buffer.from(cluster.get('ConfigMap', `${config.name}-rotator-program`)!.binaryData[PROGRAM_FILE], 'base64'),
    ...cluster.get('ConfigMap', `${config.name}-rotator`)!.data,
    'token': 'the-token',
    'ca.crt': ca ?? files['ca.crt'],
    'namespace': 'shop',
  };
  for (const [name, content] of Object.entries<string | Buffer>(mounted)) writeFileSync(join(directory, name), content);
  const env = {
    KUBERNETES_SERVICE_HOST: '127.0.0.1',
    KUBERNETES_SERVICE_PORT: String((server.address() as AddressInfo).port),
    ROTATOR_SETTINGS: join(directory, 'settings.json'),
    ROTATOR_API_ACCESS: directory,
  };
  const result = await new Promise<ProgramResult>((resolve) => {
    execFile(process.execPath, getRotatorCommand(directory).slice(1), { env }, (error, stdout, stderr) => {
      resolve({ status: error ? Number(error.code) : 0, stdout, stderr });
    });
  });
  server.close();
  rmSync(directory, { recursive: true });
  return result;
}

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { apply, kubectl } from './cluster';
import { createTempDirectory } from '../temp-directory';

export const INJECTION_LABELS = { 'example.com/inject': 'true' };

/**
 * Registers a mutating webhook that appends `sidecar` to each pod in `namespace` that has `INJECTION_LABELS`.
 * It runs in this process, so create those pods asynchronously. Returns the function that removes it.
 */
export async function startSidecarInjector(namespace: string, sidecar: object) {
  const cwd = createTempDirectory();
  execFileSync('openssl', 'req -x509 -newkey ed25519 -nodes -subj /CN=injector -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert'.split(' '), { cwd, stdio: 'pipe' });
  const [key, cert] = ['key', 'cert'].map((file) => readFileSync(join(cwd, file)));
  const patch = btoa(JSON.stringify([{ op: 'add', path: '/spec/containers/-', value: sidecar }]));
  const server = createServer({ key, cert }, async (request, response) => {
    const { apiVersion, kind, request: { uid } } = await json(request) as any;
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: true, patchType: 'JSONPatch', patch } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const name = `${namespace}.injector.example.com`;
  apply(namespace, [{
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name },
    webhooks: [{
      name,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      timeoutSeconds: 30,
      clientConfig: { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/`, caBundle: cert.toString('base64') },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }],
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      objectSelector: { matchLabels: INJECTION_LABELS },
    }],
  }]);
  return () => {
    kubectl(['delete', 'mutatingwebhookconfiguration', name]);
    server.close();
    server.closeAllConnections();
  };
}

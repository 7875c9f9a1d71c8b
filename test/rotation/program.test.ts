// The bundled program, over HTTPS.
import { createLoopbackCertificate, runProgram } from './api-server';
import { CA, RotationFixture } from './fixture';
import { VERIFIERS } from './peers';

test('fills the Secrets and restarts a workload, and then writes only its status', async () => {
  const fixture = new RotationFixture({ ...CA, rollouts: [{ kind: 'Deployment', name: 'api' }] });
  fixture.cluster.patch('Deployment', 'api', { spec: { template: {} } });
  expect(await runProgram(fixture)).toEqual({ status: 0, stdout: expect.stringContaining('shop: restarting Deployment "api"'), stderr: '' });
  expect(VERIFIERS.CertificateAuthority(fixture.getFiles('server'), fixture.getFiles('client'))).toBe(true);
  expect(await runProgram(fixture)).toMatchObject({ status: 0, stdout: expect.stringContaining('shop: 6 reads, 1 writes') });
});

test('tries again after a busy server, a broken connection and a truncated response', async () => {
  const fixture = new RotationFixture(CA);
  let count = 0;
  const result = await runProgram(fixture, {
    intercept: (request, _, response) => {
      const failures: Record<number, () => unknown> = {
        0: () => response.writeHead(503).end(),
        2: () => response.writeHead(429, { 'retry-after': '1' }).end(),
        3: () => request.socket.destroy(),
        4: () => response.writeHead(200, { 'content-length': 100 }).write('{"cut', () => request.socket.destroy()),
      };
      return failures[count++]?.() !== undefined;
    },
  });
  expect(result).toMatchObject({ status: 0, stderr: '' });
  expect(fixture.getAnnotation('phase')).toBe('Steady');
});

test('fails without printing an error message that quotes a key', async () => {
  const { status, stdout, stderr } = await runProgram(new RotationFixture(CA), {
    intercept: (request, body, response) => request.url!.includes('secrets/client?') && Boolean(response.writeHead(422).end(JSON.stringify({ message: body }))),
  });
  expect(status).toBe(1);
  expect(stderr).toBe('error: shop: cannot write Secret "client": 422 Unprocessable Entity; check that it is not immutable and that no admission policy rejects the change\n');
  expect(stdout).not.toMatch(/[\w+/]{30}/);
});

test('sends nothing to a server that it cannot verify', async () => {
  const intercept = jest.fn(() => false);
  const result = await runProgram(new RotationFixture(CA), { intercept, ca: (await createLoopbackCertificate())['ca.crt'] });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('UNABLE_TO_VERIFY_LEAF_SIGNATURE') });
  expect(intercept).not.toHaveBeenCalled();
});

test.each([
  ['secrets "client" is forbidden: User "rotator" cannot patch resource "secrets" in API group ""', 'no tool has changed the names or the namespace'],
  ['secrets "client" is forbidden: exceeded quota: objects', "raise the namespace's ResourceQuota"],
  ['admission webhook "policy.example.com" denied the request', 'exempt the rotator from the admission policy'],
])('gives the fix for the 403 %j', async (message, fix) => {
  const { stderr } = await runProgram(new RotationFixture(CA), {
    intercept: (request, _, response) => request.url!.includes('secrets/client?') && Boolean(response.writeHead(403).end(JSON.stringify({ message }))),
  });
  expect(stderr).toContain(fix);
});

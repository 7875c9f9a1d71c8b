import { createLocalJWKSet, jwtVerify } from 'jose';
import { ISSUER, runShell, tryKubectl, useNamespace } from './cluster';
import { getClusterKeys, deploy, RESTRICTED, runInPod, toOtherServiceAccountPod, toOtherAudiencePod } from './relying-parties/deploy';
import { ownServiceChart } from '../../examples/own-service/main';

const namespace = useNamespace('payments', RESTRICTED);
const tokenOf = (pod: string) => runShell(namespace, pod, 'cat $LEDGER_TOKEN_FILE');
let checks: { issuer: string; audience: string; subjects: string[] };

beforeAll(async () => {
  const { trust, ready } = deploy(namespace, (app) => ownServiceChart(app, ISSUER));
  checks = trust['payments/ledger-access.oidc-receiver.json'];
  await ready();
});

/** The API server's result to a TokenReview that a pod makes with its own API token. */
function review(reviewer: string, token: string) {
  return runInPod(namespace, reviewer, `
    const read = (file) => require('fs').readFileSync('/var/run/secrets/kubernetes.io/serviceaccount/' + file, 'utf8');
    require('https').request({
      host: process.env.KUBERNETES_SERVICE_HOST, port: process.env.KUBERNETES_SERVICE_PORT, ca: read('ca.crt'),
      method: 'POST', path: '/apis/authentication.k8s.io/v1/tokenreviews',
      headers: { authorization: 'Bearer ' + read('token'), 'content-type': 'application/json' },
    }, (response) => response.pipe(process.stdout)).end(JSON.stringify(${JSON.stringify({ spec: { token, audiences: [checks.audience] } })}));
  `);
}

test('a TokenReview receiver learns who is calling', () => {
  const { status } = review('ledger', tokenOf('teller'));
  expect(status).toMatchObject({ authenticated: true, audiences: ['ledger'] });
  expect(checks.subjects).toEqual([status.user.username]);
  expect(review('ledger', tokenOf(toOtherAudiencePod('teller'))).status.error).toMatch(/audience/);
});

test('only the receiver may review tokens, and it may do no more', () => {
  expect(review(toOtherServiceAccountPod('ledger'), tokenOf('teller'))).toMatchObject({ code: 403 });
  const probe = tryKubectl(['auth', 'can-i', 'create', 'subjectaccessreviews', '--as', `system:serviceaccount:${namespace}:ledger`]);
  expect(probe.stdout).toBe('no\n');
});

test('an OIDC receiver that makes the listed checks accepts only the bound ServiceAccount', async () => {
  const accepts = async (pod: string) => {
    const { payload } = await jwtVerify(tokenOf(pod), createLocalJWKSet(getClusterKeys()), { issuer: checks.issuer, audience: checks.audience });
    return checks.subjects.includes(payload.sub!);
  };
  expect(await accepts('teller')).toBe(true);
  expect(await accepts(toOtherServiceAccountPod('teller'))).toBe(false);
  await expect(accepts(toOtherAudiencePod('teller'))).rejects.toThrow('"aud"');
});

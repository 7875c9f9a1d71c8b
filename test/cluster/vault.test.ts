import { ChildProcess, execFileSync, spawn } from 'node:child_process';
import { createPublicKey, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import { apply, waitUntil, getObject, ISSUER, kubectl, useNamespace } from './cluster';
import { getClusterKeys, deploy, RESTRICTED, runInPod, toOtherServiceAccountPod, toOtherAudiencePod } from './relying-parties/deploy';
import { vaultChart } from '../../examples/vault/main';
import { TrustFiles, TrustFormat, VaultIdentity } from '../../src';
import { createTokenReviewRbac } from '../../src/relying-parties/service';
import { createWorkload, createApp } from '../constructs/relying-parties/support';
import { createTempDirectory } from '../temp-directory';
import { formatModuleCall, initRootModule } from '../tools/opentofu';

/** The node's address, which exists only in the cluster's own network and which its pods can reach. */
const ADDRESS = '10.244.0.1:8200';

const namespace = useNamespace('shop', RESTRICTED);
const env = { HOME: createTempDirectory(), PATH: process.env.PATH, VAULT_ADDR: `http://${ADDRESS}`, VAULT_TOKEN: randomUUID() };
const runVault = (args: string[], input?: string) => execFileSync(process.env.VAULT_BIN!, args, { env, input, encoding: 'utf8', stdio: 'pipe' });
const write = (path: string, value: object) => runVault(['write', path, '-'], JSON.stringify(value));
let server: ChildProcess;
let trustDirectory: string;

beforeAll(async () => {
  const flags = ['-dev', '-dev-no-store-token', `-dev-listen-address=${ADDRESS}`, `-dev-root-token-id=${env.VAULT_TOKEN}`];
  server = spawn(process.env.VAULT_BIN!, ['server', ...flags], { env, stdio: 'ignore' });
  const deployed = deploy(namespace, vaultChart);
  trustDirectory = deployed.trustDirectory;
  apply(namespace, [{ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'vault' } }, ...createTokenReviewRbac({ namespace, name: 'vault' })]);

  await waitUntil(() => runVault(['kv', 'put', 'secret/checkout', 'greeting=hello']));
  runVault(['policy', 'write', 'checkout-read', '-'], 'path "secret/data/checkout" { capabilities = ["read"] }');
  runVault(['auth', 'enable', 'kubernetes']);
  write('auth/kubernetes/config', {
    kubernetes_host: 'https://127.0.0.1:6443',
    kubernetes_ca_cert: getObject(namespace, 'configmap/kube-root-ca.crt').data['ca.crt'],
    token_reviewer_jwt: kubectl(['create', 'token', 'vault', '-n', namespace]).trim(),
    disable_local_ca_jwt: true,
  });
  runVault(['auth', 'enable', 'jwt']);
  write('auth/jwt/config', {
    bound_issuer: ISSUER,
    jwt_validation_pubkeys: getClusterKeys().keys.map((key: any) => createPublicKey({ key, format: 'jwk' }).export({ type: 'spki', format: 'pem' })),
  });
  await deployed.ready();
});

afterAll(async () => {
  if (server.kill()) await once(server, 'exit');
});

/** What a pod reads from Vault after logging in with its token, or Vault's reason to reject it. */
function readSecret(pod: string, method: string) {
  return runInPod(namespace, pod, `(async () => {
    const call = async (path, init) => (await fetch('http://${ADDRESS}/v1/' + path, init)).json();
    const jwt = require('fs').readFileSync(process.env.VAULT_JWT_FILE, 'utf8');
    const { auth, errors } = await call('auth/${method}/login', { method: 'POST', body: JSON.stringify({ role: 'checkout', jwt }) });
    const result = auth ? (await call('secret/data/checkout', { headers: { 'x-vault-token': auth.client_token } })).data.data.greeting : 'rejected: ' + errors;
    console.log(JSON.stringify(result));
  })()`);
}

describe.each(['kubernetes', 'jwt'] as const)('the %s auth method', (method) => {
  const role = `auth/${method}/role/checkout`;
  const install = () => runVault(['write', role, `@${join(trustDirectory, `shop/secrets.vault-${method}-role.checkout.json`)}`]);
  beforeEach(() => void install());

  test('the pod logs in and reads what its policy allows', () => {
    expect(readSecret('checkout', method)).toBe('hello');
  });

  test('a token of another audience is rejected', () => {
    expect(readSecret(toOtherAudiencePod('checkout'), method)).toMatch(/^rejected: .*aud/);
  });

  test('a token of another ServiceAccount is rejected', () => {
    expect(readSecret(toOtherServiceAccountPod('checkout'), method)).toMatch(/^rejected: .*(service account name|sub)/);
  });

  test('writing the role again follows ServiceAccounts that were added or removed', () => {
    const chart = new Chart(createApp(), 'shop', { namespace });
    const identity = new VaultIdentity(chart, 'secrets', { role: 'checkout', policies: ['checkout-read'] });
    const pods = ['checkout', toOtherServiceAccountPod('checkout')];
    for (const name of pods) createWorkload(chart, name, identity);

    write(role, identity[`${method}Role`]());
    expect(pods.map((pod) => readSecret(pod, method))).toEqual(['hello', 'hello']);
    install();
    expect(pods.map((pod) => readSecret(pod, method))).toEqual(['hello', expect.stringMatching(/^rejected/)]);
  });
});

test('with OpenTofu, an apply grants the login, a second plan is empty, and removing a workload revokes its login', () => {
  const methods = ['kubernetes', 'jwt'];
  const pods = ['checkout', toOtherServiceAccountPod('checkout')];
  const { outdir } = createApp();
  const synthModule = (workloadNames: string[]) => {
    const app = new App({ outdir });
    const chart = new Chart(app, 'shop', { namespace });
    // Vault lower-cases both names.
    const identity = new VaultIdentity(chart, 'secrets', { role: 'Checkout', policies: ['Checkout-Read'] });
    for (const name of workloadNames) createWorkload(chart, name, identity);
    new TrustFiles(app, { format: TrustFormat.TERRAFORM });
    app.synth();
  };
  const listLogins = () => pods.map((pod) => methods.filter((method) => readSecret(pod, method) === 'hello'));

  for (const method of methods) runVault(['delete', `auth/${method}/role/checkout`]);
  synthModule(pods);
  const { VAULT_ADDR, VAULT_TOKEN } = env;
  const runTofu = initRootModule({ 'main.tf': `${formatModuleCall(`${outdir}-trust`)}provider "vault" {}` }, ['vault'], { VAULT_ADDR, VAULT_TOKEN });
  expect(listLogins()).toEqual([[], []]);
  expect(runTofu('apply', '-auto-approve')).toContain('2 added, 0 changed, 0 destroyed');
  expect(listLogins()).toEqual([methods, methods]);
  expect(runTofu('plan', '-detailed-exitcode')).toContain('No changes.');

  synthModule(['checkout']);
  expect(runTofu('apply', '-auto-approve')).toContain('0 added, 2 changed, 0 destroyed');
  expect(listLogins()).toEqual([methods, []]);
  expect(runTofu('plan', '-detailed-exitcode')).toContain('No changes.');

  synthModule([]);
  expect(runTofu('apply', '-auto-approve')).toContain('0 added, 0 changed, 2 destroyed');
  expect(listLogins()).toEqual([[], []]);
});

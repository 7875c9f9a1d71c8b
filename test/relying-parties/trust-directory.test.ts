// The index and the Terraform module, through the command. test/tools/terraform.test.ts runs the module.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ApiObject } from 'cdk8s';
import { Blueprint } from '../../src';
import { toYamlStream } from '../blueprint/support';
import { CLI, runCommand } from '../cli/program';
import { createShopChart, readFiles } from '../constructs/relying-parties/support';
import { ROOT } from '../markdown';
import { createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const ISSUER = 'https://oidc.example.com';
const ROLE_ARN = 'arn:aws:iam::111122223333:role/uploader';
const GUID = '00001111-aaaa-2222-bbbb-3333cccc4444';
const PROVIDER = 'projects/123/locations/global/workloadIdentityPools/clusters/providers/production';
const AWS = { aws: { roleArn: ROLE_ARN } };
const EKS = { eksPodIdentity: { roleArn: ROLE_ARN, clusterName: 'production' } };
const AZURE = { azure: { clientId: GUID, tenantId: GUID } };
const GCP = { gcp: { provider: PROVIDER, serviceAccountEmail: 'web@my-project.iam.gserviceaccount.com' } };
const VAULT = { vault: { role: 'web' } };

const createWorkloadObject = (name: string) => createDeployment({ serviceAccountName: name, automountServiceAccountToken: false }, { name, namespace: 'shop' });
const attach = (name: string, identity: object, workloadName = '*') => ({ name, ...identity, attachTo: [{ name: workloadName }] });

function createProject() {
  const cwd = createTempDirectory();
  const getPath = (file: string) => join(cwd, 'trust', file);
  const readJson = (file: string) => JSON.parse(readFileSync(getPath(file), 'utf8'));
  return {
    getPath,
    readJson,
    listAddresses: () => Object.entries<object>(readJson('main.tf.json').resource ?? {})
      .flatMap(([type, blocks]) => Object.keys(blocks).map((label) => `${type}.${label}`)),
    synth(blueprintName: string, identities: object[], workloadNames = ['web'], args = ['--trust-format', 'terraform']) {
      writeFileSync(join(cwd, `${blueprintName}.yaml`), JSON.stringify({ issuer: ISSUER, resources: ['in.yaml'], identities }));
      writeFileSync(join(cwd, 'in.yaml'), toYamlStream(workloadNames.map(createWorkloadObject)));
      return runCommand(['synth', `${blueprintName}.yaml`, '--output', 'dist', '--trust-output', 'trust', ...args], { cwd });
    },
  };
}

test("the index maps each role to its documents, ServiceAccounts and workloads, and each provider to all its identities' audiences", () => {
  const { synth, readJson, getPath } = createProject();
  const identities = [
    attach('uploads', { ...AWS, audience: 'uploads' }), attach('reports', GCP, 'web'), attach('custom', { ...GCP, audience: 'custom' }, 'api'), attach('secrets', VAULT, 'web'),
  ];
  expect(synth('a', identities, ['web', 'api'], []).status).toBe(0);
  const { roles, oidcProviders } = readJson('index.json');
  expect(Object.keys(roles)).toEqual([ROLE_ARN, 'vault:web', GCP.gcp.serviceAccountEmail]);
  expect(roles[ROLE_ARN]).toEqual({
    relyingParty: 'aws',
    identities: ['uploads'],
    documents: ['uploads.aws-trust-policy.json'],
    serviceAccounts: ['api', 'web'].map((name) => ({ namespace: 'shop', name, issuer: ISSUER })),
    workloads: ['Deployment/shop/api', 'Deployment/shop/web'],
  });
  expect(roles[GCP.gcp.serviceAccountEmail].documents).toEqual(['custom.gcp-binding.json', 'reports.gcp-binding.json']);
  expect(oidcProviders).toEqual({
    'arn:aws:iam::111122223333:oidc-provider/oidc.example.com': { relyingParty: 'aws', issuer: ISSUER, audiences: ['uploads'] },
    [PROVIDER]: { relyingParty: 'google', issuer: ISSUER, audiences: ['custom', `https://iam.googleapis.com/${PROVIDER}`] },
  });
  expect(existsSync(getPath('main.tf.json'))).toBe(false);
});

test('addresses are the same in every release, and depend on no name in the blueprint and on no other workload', () => {
  const { synth, listAddresses } = createProject();
  const createIdentities = (prefix: string) => [EKS, AZURE, GCP, VAULT].map((identity, index) => attach(`${prefix}${index}`, identity));
  synth('a', createIdentities('a'));
  const addresses = listAddresses();
  expect(addresses).toMatchInlineSnapshot(`
[
  "aws_eks_pod_identity_association.production_shop_web_38389c1b",
  "azuread_application_federated_identity_credential.shop_web_1f9af417",
  "google_service_account_iam_member.shop_web_3904f9fd",
  "vault_jwt_auth_backend_role.web_5161b77d",
  "vault_kubernetes_auth_backend_role.web_0708de34",
]
`);

  synth('a', createIdentities('b').reverse(), ['api', 'web']);
  expect(listAddresses().filter((address) => !address.includes('shop_api'))).toEqual(addresses);
  expect(listAddresses()).toHaveLength(addresses.length + 3);
  synth('a', createIdentities('b'));
  expect(listAddresses()).toEqual(addresses);
  synth('a', []);
  expect(listAddresses()).toEqual([]);
});

describe('two blueprints in one directory', () => {
  test('share one module and one index, in any order, and each removes only its own grants', () => {
    const { synth, readJson, listAddresses, getPath } = createProject();
    const synthFirst = (...args: string[]) => synth('a', [attach('a', AZURE)], ['web'], ['--trust-format=terraform', ...args]);
    synthFirst();
    // The credential of `web` is in both.
    synth('b', [attach('b', AZURE), attach('uploads', AWS)], ['web', 'api']);
    expect(synthFirst('--verify').status).toBe(0);
    expect(listAddresses()).toHaveLength(2);
    expect(readJson('index.json').roles[GUID].identities).toEqual(['a', 'b']);

    rmSync(getPath('main.tf.json'));
    writeFileSync(getPath('.written-b'), `\ufeff${readFileSync(getPath('.written-b'), 'utf8').replaceAll('\n', '\r\n')}`);
    expect(synthFirst('--verify')).toMatchObject({ status: 1, stderr: expect.stringContaining('main.tf.json: is out of date') });
    synthFirst();
    expect(Object.keys(readJson('main.tf.json').output.aws_trust_policies.value)).toEqual([ROLE_ARN]);

    synth('b', []);
    expect(listAddresses()).toEqual([expect.stringContaining('.shop_web_')]);
    synth('a', [], ['web'], []);
    synth('b', [], ['web'], []);
    expect(readFiles(getPath(''))).toEqual(['.written-a', '.written-b']);
  });

  const createNames = (prefix: string) => Array.from({ length: 11 }, (_, index) => `${prefix}-${index}`);

  test.each<[string, object, string[], RegExp]>([
    ['two policies for one role', AWS, [], /would undo the other/],
    ['more credentials than a client can have', AZURE, [], /22 ServiceAccounts need a federated credential/],
    ['two issuers for one Google provider', GCP, ['--issuer=https://other.example.com'], /can have only one/],
    ['one Vault role for two clusters', VAULT, ['--issuer=https://other.example.com'], /its own authPath/],
  ])('cannot have %s', (_, identity, args, expected) => {
    const { synth, getPath } = createProject();
    synth('a', [attach('a', identity)], createNames('a'));
    const files = readFiles(getPath(''));
    expect(synth('b', [attach('b', identity)], createNames('b'), ['--trust-format=terraform', ...args])).toMatchObject({ status: 2, stderr: expect.stringMatching(expected) });
    expect(readFiles(getPath(''))).toEqual(files);
  });

  test("a damaged checksum file does not remove the other blueprint's grants", () => {
    const { synth, getPath, listAddresses } = createProject();
    synth('a', [attach('a', EKS)]);
    writeFileSync(getPath('.written-a'), readFileSync(getPath('.written-a'), 'utf8').slice(0, -10));
    expect(synth('b', [])).toMatchObject({ status: 2, stderr: expect.stringMatching(/\.written-a" is damaged/) });
    expect(listAddresses()).toHaveLength(1);
  });
});

test("a run with another --issuer does not replace a cluster's grants", () => {
  const { synth, readJson } = createProject();
  const synthFor = (host: string) => synth('a', [attach('uploads', AWS)], ['web'], ['--issuer', `https://${host}`]);
  expect([synthFor('a.example.com').status, synthFor('a.example.com').status]).toEqual([0, 0]);
  expect(synthFor('b.example.com')).toMatchObject({ status: 2, stderr: expect.stringMatching(/another job.*issuer "https:..a\.example\.com"/) });
  expect(readJson('index.json').roles[ROLE_ARN].serviceAccounts[0].issuer).toBe('https://a.example.com');
});

test('a directory of 0.1.0 is upgraded, and its stale documents are deleted', () => {
  const { synth, getPath } = createProject();
  const hash = createHash('sha256').update('{}\n').digest('hex');
  const files = ['uploads.aws-trust-policy.json', 'old.gcp-binding.json'];
  const checksums = { '.written-a': files.map((file) => `${hash}  ${file}\n`).join(''), '.written-b': `${hash}  b.gcp-binding.json\n` };
  cpSync(createTempDirectory({ ...checksums, ...Object.fromEntries([...files, 'b.gcp-binding.json'].map((file) => [file, '{}\n'])) }), getPath(''), { recursive: true });
  expect(synth('a', [attach('uploads', AWS)]).status).toBe(0);
  expect(readFiles(getPath(''))).toEqual(['.written-a', '.written-b', 'b.gcp-binding.json', 'index.json', 'main.tf.json', files[0]]);
});

test("a user's own index.json is not replaced, and Terraform loads no document", () => {
  const { synth, getPath } = createProject();
  synth('a', [attach('a', { vault: { role: 'tf', authMethod: 'jwt' } })]);
  expect(readFiles(getPath('')).filter((file) => file.endsWith('.tf.json'))).toEqual(['main.tf.json']);
  writeFileSync(getPath('index.json'), '{}');
  expect(synth('a', [])).toMatchObject({ status: 2, stderr: expect.stringMatching(/index\.json" was not generated/) });
});

test.each([
  [['--issuer', 'http://oidc.example.com'], /is not an https URL/],
  [['--trust-format', 'hcl'], /use json, terraform/],
])('synth rejects %j', (args, expected) => {
  expect(createProject().synth('a', [], ['web'], args)).toMatchObject({ status: 2, stderr: expect.stringMatching(expected) });
});

test("a blueprint's trustFormat gives a chart the module that the command writes", () => {
  const identities = [attach('queue', EKS)];
  const { synth, readJson } = createProject();
  synth('a', identities);
  const chart = createShopChart(undefined, ISSUER);
  new ApiObject(chart, 'web', createWorkloadObject('web'));
  Blueprint.fromFile(join(createTempDirectory({ 'a.yaml': JSON.stringify({ trustFormat: 'terraform', identities }) }), 'a.yaml')).applyTo(chart);
  const app: any = chart.node.root;
  app.synth();
  expect(JSON.parse(readFileSync(`${app.outdir}-trust/main.tf.json`, 'utf8'))).toEqual(readJson('main.tf.json'));
});

test('examples/environments gives each cluster its own role and issuer', () => {
  const directory = createTempDirectory();
  cpSync(join(ROOT, 'examples/environments'), directory, { recursive: true });
  symlinkSync(CLI, join(directory, 'cdk8s-workload-identity'));
  expect(spawnSync('sh', [join(directory, 'synth.sh')], { env: { PATH: directory + delimiter + process.env.PATH } }).status).toBe(0);

  ['development', 'staging', 'production'].forEach((name, index) => {
    const roleArn = `arn:aws:iam::${String(index + 1).repeat(12)}:role/uploader`;
    expect(readFileSync(join(directory, `dist/${name}/${name}.k8s.yaml`), 'utf8')).toContain(roleArn);
    expect(JSON.parse(readFileSync(join(directory, `dist/${name}-trust/main.tf.json`), 'utf8')).output.aws_trust_policies.value)
      .toEqual({ [roleArn]: expect.stringContaining(`/id/${name.toUpperCase()}:sub":"system:serviceaccount:media:uploader"`) });
  });
});

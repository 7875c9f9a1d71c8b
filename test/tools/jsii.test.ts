// The packed library as Python and Go use it: their generated code, and the kernel that they drive.
import { execFileSync } from 'node:child_process';
import { globSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as cdk8s from 'cdk8s';
import { extractPackage, Kernel, packPackage, startKernel } from './jsii-runtime';
import { createApp, readFiles } from '../constructs/relying-parties/support';
import { ROOT } from '../markdown';
import { APP, createDeployment } from '../support';
import { createTempDirectory } from '../temp-directory';

const LIBRARY = 'cdk8s-workload-identity';
const PEERS = ['constructs', 'cdk8s', 'cdk8s-plus-28'];
const BLUEPRINT = 'identities: [{name: store, audience: store, oidcReceiver: true, attachTo: [{name: web}]}]';

let tarball: string;
beforeAll(() => void (tarball = packPackage(ROOT)));

test('jsii-pacmak generates the Python and Go packages', () => {
  const directory = extractPackage(tarball);
  const outputDirectory = createTempDirectory();
  symlinkSync(join(ROOT, 'node_modules'), join(directory, '../node_modules'));
  // An installed copy has no sources for its prepare script, which jsii-pacmak runs when it packs the library.
  execFileSync('npm', ['pkg', 'delete', 'scripts.prepare'], { cwd: directory });
  execFileSync(join(ROOT, 'node_modules/.bin/jsii-pacmak'), ['--code-only', '--targets=python,go', '--outdir', outputDirectory], { cwd: directory });

  const readGenerated = (pattern: string) => globSync(join(outputDirectory, pattern)).map((file) => readFileSync(file, 'utf8')).join('');
  expect(readGenerated('python/src/cdk8s_workload_identity/__init__.py')).toMatch(/class TrustFormat\([^]*class AwsIdentity\([^]*def trust_policy\(/);
  expect(readGenerated('go/*/{AwsIdentity,TrustFormat}.go')).toMatch(/(?=[^]*func NewAwsIdentity\()[^]*TrustFormat_TERRAFORM/);
});

/** The kernel's operations, as plain calls in this process. */
function createDirectCaller(): Omit<Kernel, 'load' | 'stop'> {
  const modules: any = { cdk8s, [LIBRARY]: jest.requireActual('../../src') };
  const resolve = (fqn: string) => fqn.split(/[./]/).reduce((scope, name) => scope[name], modules);
  const decode = (value: any): any => value?.format ? { ...value, format: resolve(value.format['$jsii.enum']) } : value;
  return {
    create: async (fqn, ...args) => new (resolve(fqn))(...args.map(decode)),
    invoke: async (target: any, method, ...args) => target[method](...args),
    invokeStatic: async (fqn, method, ...args) => resolve(fqn)[method](...args),
  };
}

/** One app, which uses each hook into cdk8s. */
async function runApp({ create, invoke, invokeStatic }: ReturnType<typeof createDirectCaller>, writer: 'app' | 'fast') {
  const { outdir } = createApp();
  const app = await create('cdk8s.App', { outdir });
  await invokeStatic(`${LIBRARY}.ClusterProfile`, 'set', app, { issuer: 'https://oidc.example.com' });
  const chart = await create('cdk8s.Chart', app, 'shop', { namespace: 'shop' });
  const uploads = await create(`${LIBRARY}.AwsIdentity`, chart, 'uploads', { roleArn: 'arn:aws:iam::111122223333:role/uploader' });
  const secrets = await create(`${LIBRARY}.VaultIdentity`, chart, 'secrets', { role: 'web' });

  await create(`${LIBRARY}.SecureDeployment`, chart, 'uploader', { containers: [APP], identities: [uploads] });
  const { spec, ...props } = createDeployment({});
  const raw = await create('cdk8s.ApiObject', chart, 'web', props);
  await invoke(raw, 'addJsonPatch', await invokeStatic('cdk8s.JsonPatch', 'add', '/spec', spec));
  await invoke(await create(`${LIBRARY}.WorkloadSecurity`), 'applyTo', raw);
  const mixed = await create(`${LIBRARY}.SecureDeployment`, chart, 'mixed', { containers: [APP] });
  await invoke(mixed, 'with', await create(`${LIBRARY}.WorkloadSecurity`), secrets, await invoke(uploads, 'forContainers', 'app'));
  const serviceAccount = await create('cdk8s.ApiObject', chart, 'operator', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'operator' } });
  await invoke(uploads, 'attachTo', serviceAccount);
  await create(`${LIBRARY}.RotatingSharedSecret`, chart, 'webhook');
  const blueprint = await invokeStatic(`${LIBRARY}.Blueprint`, 'fromFile', join(createTempDirectory({ 'blueprint.yaml': BLUEPRINT }), 'blueprint.yaml'));
  await invoke(blueprint, 'applyTo', chart);
  await create(`${LIBRARY}.TrustFiles`, app, 'trust', { format: { '$jsii.enum': `${LIBRARY}.TrustFormat/TERRAFORM` } });

  const mixedObject = await invokeStatic('cdk8s.ApiObject', 'of', mixed);
  const values = [await invoke(mixedObject, 'toJson'), await invoke(serviceAccount, 'toJson'), await invoke(app, 'synthYaml')];
  await (writer === 'app' ? invoke(app, 'synth') : invokeStatic(`${LIBRARY}.FastWriter`, 'synth', app));
  const readDirectory = (directory: string) => Object.fromEntries(readFiles(directory).map((file) => [file, readFileSync(join(directory, file), 'utf8')]));
  return { values, manifests: readDirectory(outdir), trust: readDirectory(`${outdir}-trust`) };
}

describe('through the jsii kernel', () => {
  let kernel: Kernel;

  beforeAll(async () => {
    kernel = await startKernel();
    for (const name of PEERS) await kernel.load(join(ROOT, 'node_modules', name));
    await kernel.load(ROOT, tarball);
  });
  afterAll(() => kernel.stop());

  test.each(['app', 'fast'] as const)('an app with the %s writer gives the manifests and trust documents that it gives in TypeScript', async (writer) => {
    const actual = await runApp(kernel, writer);
    expect(actual).toEqual(await runApp(createDirectCaller(), writer));
    expect(JSON.stringify(actual.values[0])).toMatch(/"audience":"vault".*"audience":"sts.amazonaws.com"/);
    expect(Object.keys(actual.trust)).toEqual(expect.arrayContaining(['index.json', 'main.tf.json', 'shop/uploads.aws-trust-policy.json']));
  });
});

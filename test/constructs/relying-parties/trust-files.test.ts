import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiObject, App, Chart, JsonPatch, YamlOutputType } from 'cdk8s';
import { readFiles, createWorkload, createApp, createShopChart, synthTrustFiles } from './support';
import { AwsIdentity, FastWriter, IdentityPolicy, TrustFiles, TrustFormat, VaultIdentity, WorkloadIdentityVolume } from '../../../src';
import { createRawDeployment } from '../../support';

const createAwsIdentity = (chart: Chart, id = 'uploads', role = id) => new AwsIdentity(chart, id, { roleArn: `arn:aws:iam::111122223333:role/${role}` });
const POLICY = 'shop/uploads.aws-trust-policy.json';

test.each<[string, (app: App) => void, YamlOutputType]>([
  ['app.synth()', (app) => app.synth(), YamlOutputType.FILE_PER_CHART],
  ['a directory for each chart', (app) => app.synth(), YamlOutputType.FOLDER_PER_CHART_FILE_PER_RESOURCE],
  ['FastWriter', FastWriter.synth, YamlOutputType.FILE_PER_APP],
])('with %s, the files name the rendered ServiceAccounts, and each workload is rendered once', (_, synth, yamlOutputType) => {
  const app = createApp({ yamlOutputType });
  new TrustFiles(app);
  const chart = createShopChart(app);
  new IdentityPolicy(app);
  const identity = createAwsIdentity(chart);
  const workload = createWorkload(createShopChart(app, undefined, 'bank'), 'web', identity);
  ApiObject.of(workload).addJsonPatch(JsonPatch.copy('/spec/template/spec/containers/0/name', '/spec/template/spec/serviceAccountName'));
  const toKube = jest.spyOn(workload as any, '_toPodSpec');
  synth(app);

  expect(Object.keys(synthTrustFiles(app))).toEqual([POLICY]);
  expect(JSON.stringify(synthTrustFiles(app))).toContain('"system:serviceaccount:bank:app"');
  expect(readFiles(app.outdir).filter((file) => !file.endsWith('.k8s.yaml'))).toEqual([]);
  expect(toKube).toHaveBeenCalledTimes(1);
});

test('nothing is written unless it is asked for, or by synthYaml()', () => {
  const app = createApp();
  const chart = createShopChart(app);
  createWorkload(chart, 'web', createAwsIdentity(chart));
  app.synth();
  const { outdir } = new TrustFiles(app);
  app.synthYaml();
  expect(existsSync(outdir)).toBe(false);
});

test('the document of an identity that is no longer attached is removed', () => {
  const { outdir } = createApp();
  const synth = (attached: boolean) => {
    const app = new App({ outdir });
    const chart = createShopChart(app);
    const identity = createAwsIdentity(chart);
    createWorkload(chart, 'web', new WorkloadIdentityVolume(chart, 'plain', { audience: 'ledger' }), ...attached ? [identity] : []);
    new TrustFiles(app);
    app.synth();
    return Object.keys(synthTrustFiles(app));
  };
  expect([synth(true), synth(false)]).toEqual([[POLICY], []]);
});

test.each<[string, (app: App) => unknown, RegExp]>([
  ['no issuer', (app) => createWorkload(createShopChart(app, null), 'web', createAwsIdentity(app.charts[0])), /^shop\/uploads: the IAM trust policy needs the cluster's issuer/],
  ['no namespace', (app) => createWorkload(new Chart(app, 'shop'), 'web', createAwsIdentity(app.charts[0])), /^shop\/uploads: for shop\/web, .*namespace .* is unknown/],
  ['the default ServiceAccount', (app) => createAwsIdentity(createShopChart(app)).attachTo(createRawDeployment(app.charts[0])), /^shop\/uploads: for shop\/web, .*"default"/],
  ['two policies for one role', (app) => [createShopChart(app)].map((chart) => ['a', 'b'].map((id) => createWorkload(chart, `web-${id}`, createAwsIdentity(chart, id, 'shared')))), /^TrustFiles: .* would undo the other/],
])('%s fails the synthesis before anything is written', (_, build, expected) => {
  const app = createApp();
  build(app);
  const { outdir } = new TrustFiles(app);
  expect(() => app.synth()).toThrow(expected);
  expect([existsSync(app.outdir), existsSync(outdir)]).toEqual([false, false]);
});

test('the identities and the directory can be chosen', () => {
  const app = createApp();
  const chart = createShopChart(app, null);
  const vault = new VaultIdentity(chart, 'secrets', { role: 'web' });
  createWorkload(chart, 'web', createAwsIdentity(chart), vault);
  const outdir = join(app.outdir, '../vault');
  new TrustFiles(app, 'vault', { outdir, identities: [vault] });
  app.synth();
  expect(readFiles(outdir)).toEqual(['.written', 'index.json', 'shop/secrets.vault-jwt-role.web.json', 'shop/secrets.vault-kubernetes-role.web.json']);

  expect(() => new TrustFiles(chart, 'again', { outdir })).toThrow(/^shop\/again: another TrustFiles writes to/);
  expect(() => new TrustFiles(app, 'inside', { outdir: join(app.outdir, 'trust') })).toThrow(/^inside: .*among the manifests/);
  expect(() => new TrustFiles(app, 'wrong', { identities: [chart] })).toThrow(/^wrong: "shop" has no relying party/);
});

test('each identity keeps the reviewer that it was given, though the object is reused', () => {
  const app = createApp();
  new TrustFiles(app);
  const chart = createShopChart(app);
  const tokenReviewer = { namespace: 'stores', name: '' };
  for (const name of ['first', 'second']) {
    tokenReviewer.name = name;
    createWorkload(chart, `${name}-web`, new WorkloadIdentityVolume(chart, name, { audience: name, tokenReviewer }));
  }
  app.synth();

  for (const name of ['first', 'second']) {
    expect(synthTrustFiles(app)[`shop/${name}.token-review-rbac.json`].items[1].subjects).toEqual([{ kind: 'ServiceAccount', namespace: 'stores', name }]);
  }
});

test.each([
  ['another outdir', 'shop', () => createApp().outdir],
  ['other charts', 'bank', (outdir: string) => outdir],
])('an app with %s does not replace or delete the documents of the first', (_, chartId, getOutdir) => {
  const firstOutdir = createApp().outdir;
  const trustDirectory = `${firstOutdir}-trust`;
  const synth = (outdir: string, id: string, workloadId: string) => {
    const app = new App({ outdir });
    const chart = createShopChart(app, undefined, id);
    createWorkload(chart, workloadId, createAwsIdentity(chart));
    new TrustFiles(app, 'trust', { outdir: trustDirectory });
    app.synth();
  };
  synth(firstOutdir, 'shop', 'web');
  expect(() => synth(getOutdir(firstOutdir), chartId, 'api')).toThrow(/holds the trust documents of another job/);
  expect(readFiles(trustDirectory)).toEqual(['.written', 'index.json', POLICY]);
});

test('a role that is still a token is indexed as unresolved, and cannot be in a Terraform module', () => {
  const synth = (format: TrustFormat) => {
    const app = createApp();
    const chart = createShopChart(app);
    const oidcProviderArn = 'arn:aws:iam::111122223333:oidc-provider/oidc.example.com/id/1';
    createWorkload(chart, 'web', new AwsIdentity(chart, 'uploads', { roleArn: '${Token[TOKEN.1]}', oidcProviderArn }));
    const { outdir } = new TrustFiles(app, { format });
    app.synth();
    return JSON.parse(readFileSync(join(outdir, 'index.json'), 'utf8')).roles;
  };
  expect(synth(TrustFormat.JSON)).toEqual({ 'unresolved:shop/uploads': expect.objectContaining({ documents: [POLICY] }) });
  expect(() => synth(TrustFormat.TERRAFORM)).toThrow(/for shop\/uploads, the Terraform module would contain a token/);
});

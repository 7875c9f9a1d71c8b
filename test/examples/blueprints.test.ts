import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { ApiObject, App, Chart, Duration, Include, Testing } from 'cdk8s';
import { awsChart } from '../../examples/aws/main';
import { azureChart } from '../../examples/azure/main';
import { eksPodIdentityChart } from '../../examples/eks-pod-identity/main';
import { gcpChart } from '../../examples/gcp/main';
import { gkeChart } from '../../examples/gke/main';
import { mutualTlsChart } from '../../examples/mutual-tls/main';
import { ocrChart } from '../../examples/ocr-worker/main';
import { ownServiceChart } from '../../examples/own-service/main';
import { prometheusChart } from '../../examples/prometheus/main';
import { checkoutChart } from '../../examples/team-typescript/main';
import { vaultChart } from '../../examples/vault/main';
import { AwsIdentity, Blueprint, SecureDeployment, WorkloadIdentityVolume, WorkloadSecurity } from '../../src';
import { listApiObjects } from '../../src/constructs/api-objects';
import { getRegistry } from '../../src/constructs/synthesis/hooks';
import { renderOriginal } from '../../src/constructs/synthesis/to-json';
import { findWorkloads } from '../../src/kubernetes/workload';
import { getPodSpecsByName, synthFile, toYamlStream } from '../blueprint/support';
import { CLI } from '../cli/program';
import { isTrustDocument } from '../constructs/relying-parties/support';
import { getPodSpecs } from '../support';
import { createTempDirectory } from '../temp-directory';

const EXAMPLES = join(__dirname, '../../examples');
const getBlueprintPath = (example: string) => join(EXAMPLES, example, 'blueprint.yaml');
const applyTo = (example: string, manifests: string) => synthFile(getBlueprintPath(example), [join(createTempDirectory({ 'in.yaml': manifests }), 'in.yaml')]);
const createTempApp = () => new App({ outdir: join(createTempDirectory(), 'dist') });

/** What a team without this library would have: the chart as cdk8s-plus alone renders it, with the ids of Secure workloads written out. */
function synthPlainManifests(chart: Chart): string {
  return toYamlStream(listApiObjects(chart).filter(({ node }) => node.scopes[2].node.id !== 'ca').map((object: ApiObject) => {
    const manifest = renderOriginal(object);
    if (getRegistry(object).workloads.get(object)?.isSecure) {
      Object.assign(
        findWorkloads(manifest)[0].spec.securityContext, { runAsUser: 65532, runAsGroup: 65532, fsGroup: 65532 },
      );
    }
    return manifest;
  }));
}

function readTrustDocuments(app: App) {
  const directory = `${app.outdir}-trust`;
  mkdirSync(directory, { recursive: true });
  const files = (readdirSync(directory, { recursive: true }) as string[]).filter(isTrustDocument);
  return new Map(files.map((file) => [basename(file), readFileSync(join(directory, file), 'utf8')]));
}

const indexPodsByName = (objects: any[]) => Object.fromEntries(objects.flatMap((object) => findWorkloads(object).map(({ spec, metadata }) => {
  return [`${object.kind}/${object.metadata.name}`, { spec, annotations: metadata.annotations }];
})));
const listServiceAccountAnnotations = (objects: any[]) => objects.filter(({ kind }) => kind === 'ServiceAccount').flatMap(({ metadata }) => metadata.annotations ?? []);

test.each<[string, (app: App) => Chart]>([
  ['ocr-worker', ocrChart],
  ['mutual-tls', mutualTlsChart],
  ['aws', awsChart],
  ['azure', azureChart],
  ['eks-pod-identity', eksPodIdentityChart],
  ['gcp', gcpChart],
  ['gke', gkeChart],
  ['own-service', ownServiceChart],
  ['prometheus', prometheusChart],
  ['vault', vaultChart],
  ['team-typescript', checkoutChart],
])('%s: the blueprint and the constructs give the same pods and trust documents', (example, build) => {
  const app = createTempApp();
  const expected = Testing.synth(build(app));
  app.synth();
  const { objects, errors, createTrustFiles } = applyTo(example, synthPlainManifests(build(createTempApp())));
  expect(errors).toEqual([]);
  expect(indexPodsByName(objects)).toEqual(indexPodsByName(expected));
  expect(listServiceAccountAnnotations(objects)).toEqual(listServiceAccountAnnotations(expected));
  expect(createTrustFiles()).toEqual(readTrustDocuments(app));
});

const createTelemetryIdentity = (chart: Chart) => new WorkloadIdentityVolume(chart, 'telemetry', { audience: 'telemetry.example.com', tokenEnv: 'TELEMETRY_TOKEN_FILE' });
const createLedgerIdentity = (chart: Chart) => new WorkloadIdentityVolume(chart, 'ledger', { audience: 'ledger.example.com', expiration: Duration.minutes(30), mountPath: '/var/run/ledger' });

test('team-typescript gives the pod of a SecureDeployment', () => {
  const chart = Testing.chart();
  new SecureDeployment(chart, 'checkout', {
    metadata: { name: 'checkout' },
    securityContext: { user: 10001, group: 10001 },
    containers: [{ name: 'checkout', image: 'registry.example.com/shop/checkout:1.0.0' }],
    identities: [createTelemetryIdentity(chart), createLedgerIdentity(chart)],
  });
  const manifests = Testing.synth(checkoutChart(createTempApp()));
  expect(getPodSpecsByName(manifests)).toEqual(getPodSpecs(chart));
  expect(manifests).toMatchSnapshot();
});

function includeManifests(manifests: string) {
  const chart = new Chart(createTempApp(), 'chart');
  return { chart, include: new Include(chart, 'in', { url: join(createTempDirectory({ 'in.yaml': manifests }), 'in.yaml') }) };
}

test('team-helm gives the same pod as a post-renderer and in a chart', () => {
  // The chart has no more than these two actions. test/cluster/blueprint.test.ts renders it with Helm.
  const rendered = ['account', 'deployment'].map((name) => readFileSync(join(EXAMPLES, `team-helm/chart/templates/${name}.yaml`), 'utf8')).join('---\n')
    .replaceAll('{{ .Release.Name }}', 'refunds').replaceAll('{{ .Values.image }}', 'refunds:1.0.0');
  const { chart } = includeManifests(rendered);
  Blueprint.fromFile(getBlueprintPath('team-helm')).applyTo(chart);
  const { text, specs } = applyTo('team-helm', rendered);
  expect(specs).toEqual(getPodSpecs(chart));
  expect(text).toMatchSnapshot();
});

describe('pipeline', () => {
  test('gives the pod that the constructs give', () => {
    const { chart, include } = includeManifests(readFileSync(join(EXAMPLES, 'pipeline/manifests/nightly-report.yaml'), 'utf8'));
    include.with(new WorkloadSecurity());
    createTelemetryIdentity(chart).attachTo(include);
    new AwsIdentity(chart, 'archive', { roleArn: 'arn:aws:iam::111122223333:role/report-archive' }).attachTo(include);
    expect(synthFile(getBlueprintPath('pipeline')).specs).toEqual(getPodSpecs(chart));
  });

  test('passes with the committed manifests, and fails once they are stale', () => {
    const copy = createTempDirectory();
    for (const example of ['platform', 'pipeline']) cpSync(join(EXAMPLES, example), join(copy, example), { recursive: true });
    symlinkSync(CLI, join(copy, 'cdk8s-workload-identity'));
    const runCiScript = () => spawnSync('sh', [join(copy, 'pipeline/ci.sh')], { encoding: 'utf8', env: { ...process.env, PATH: copy + delimiter + process.env.PATH } });
    expect(runCiScript()).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('0 errors, 0 warnings') });

    const platform = join(copy, 'platform/blueprint.yaml');
    writeFileSync(platform, readFileSync(platform, 'utf8').replace('telemetry.example.com', 'metrics.example.com'));
    expect(runCiScript()).toMatchObject({ status: 1, stderr: expect.stringContaining('deploy/blueprint.k8s.yaml: is out of date') });
  });
});

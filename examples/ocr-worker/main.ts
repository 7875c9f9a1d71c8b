import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { App, Chart, Duration } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import {
  ApiAccessVolume, DownwardApiField, IdentityPolicy, ProjectionSource, SecureDeployment, SecurePod, WorkloadIdentityVolume,
} from 'cdk8s-workload-identity';

const NAMESPACE = 'ocr';
const AUDIENCE = 'ocr-results-store';

/** An OCR worker that proves who it is to a results store. Both are small Node.js programs, so any Node.js image runs them. */
export function ocrChart(app: App, image: string = 'node:26-alpine'): Chart {
  const chart = new Chart(app, 'ocr', { namespace: NAMESPACE, disableResourceNameHashes: true });
  const namespace = new kplus.k8s.KubeNamespace(chart, 'namespace', {
    metadata: { name: NAMESPACE, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  });

  const program = (file: string): kplus.ContainerProps => ({
    image,
    imagePullPolicy: kplus.ImagePullPolicy.IF_NOT_PRESENT,
    command: ['node', '-e', readFileSync(join(__dirname, file), 'utf8')],
    resources: { cpu: { request: kplus.Cpu.millis(50) } },
  });

  // The store asks the API server whose token it was shown, so it needs API access and one permission.
  const store = new SecureDeployment(chart, 'results-store', {
    metadata: { name: 'results-store' },
    replicas: 1,
    containers: [{
      ...program('store.js'),
      name: 'store',
      portNumber: 8080,
      envVariables: {
        AUDIENCE: kplus.EnvValue.fromValue(AUDIENCE),
        ALLOWED_SUBJECT: kplus.EnvValue.fromValue(`system:serviceaccount:${namespace.name}:ocr-worker`),
      },
    }],
    identities: [new ApiAccessVolume(chart, 'api-access')],
  });
  const reviewer = new kplus.ClusterRole(chart, 'token-reviewer');
  reviewer.allowCreate(kplus.ApiResource.TOKEN_REVIEWS);
  reviewer.bind(store);
  store.exposeViaService({ name: 'results-store' });

  const settings = new kplus.ConfigMap(chart, 'ocr-settings', {
    metadata: { name: 'ocr-settings' },
    data: { 'pipeline.yaml': 'language: eng\n' },
  });

  const identity = new WorkloadIdentityVolume(chart, 'ocr-identity', {
    audience: AUDIENCE,
    expiration: Duration.hours(1),
    mountPath: '/var/run/ocr',
    tokenPath: 'results-token',
    tokenEnv: 'RESULTS_TOKEN_FILE',
    sources: [
      ProjectionSource.fromConfigMap(settings, { items: [{ key: 'pipeline.yaml' }] }),
      ProjectionSource.fromDownwardApi([{ path: 'labels', field: DownwardApiField.LABELS }]),
    ],
  });

  new SecurePod(chart, 'ocr-worker', {
    metadata: { name: 'ocr-worker', labels: { app: 'ocr-worker' } },
    containers: [{ ...program('worker.js'), name: 'ocr' }],
    identities: [identity],
  });

  new IdentityPolicy(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  ocrChart(app);
  app.synth();
  console.log(`wrote ${join(app.outdir, 'ocr.k8s.yaml')}`);
}

import { Testing } from 'cdk8s';
import { ocrChart } from '../../examples/ocr-worker/main';

test('the OCR worker', () => {
  const app = Testing.app();
  const { spec } = Testing.synth(ocrChart(app)).find(({ kind }) => kind === 'Pod');
  expect(spec).toMatchObject({
    serviceAccountName: 'ocr-worker',
    containers: [{ name: 'ocr', volumeMounts: [{ name: 'ocr-identity', mountPath: '/var/run/ocr', readOnly: true }] }],
    volumes: [{
      name: 'ocr-identity',
      projected: {
        defaultMode: 0o440,
        sources: [
          { serviceAccountToken: { audience: 'ocr-results-store', expirationSeconds: 3600, path: 'results-token' } },
          { configMap: { name: 'ocr-settings', items: [{ key: 'pipeline.yaml', path: 'pipeline.yaml' }] } },
          { downwardAPI: { items: [{ path: 'labels', fieldRef: { fieldPath: 'metadata.labels' } }] } },
        ],
      },
    }],
  });
  expect(app.synthYaml()).toMatchSnapshot();
});

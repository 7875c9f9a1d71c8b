import { join } from 'node:path';
import { App, Chart } from 'cdk8s';
import * as kplus from 'cdk8s-plus-28';
import { Blueprint, FastWriter } from 'cdk8s-workload-identity';

/** An ordinary cdk8s-plus workload that gets its identities and its security settings from the platform's blueprint. */
export function checkoutChart(app: App): Chart {
  const chart = new Chart(app, 'checkout', { namespace: 'shop', disableResourceNameHashes: true });
  new kplus.Deployment(chart, 'checkout', {
    metadata: { name: 'checkout', labels: { 'example.com/telemetry': 'enabled' } },
    serviceAccount: new kplus.ServiceAccount(chart, 'account', { metadata: { name: 'checkout' } }),
    securityContext: { user: 10001, group: 10001 },
    containers: [{ name: 'checkout', image: 'registry.example.com/shop/checkout:1.0.0' }],
  });
  Blueprint.fromFile(join(__dirname, 'blueprint.yaml')).applyTo(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  checkoutChart(app);
  FastWriter.synth(app);
}

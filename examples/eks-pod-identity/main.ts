import { App, Chart } from 'cdk8s';
import { EksPodIdentity, SecureDeployment, TrustFiles } from 'cdk8s-workload-identity';

/** A queue worker that gets an IAM role from its node's Pod Identity agent. */
export function eksPodIdentityChart(app: App): Chart {
  const chart = new Chart(app, 'orders', { namespace: 'orders', disableResourceNameHashes: true });

  const identity = new EksPodIdentity(chart, 'queue', {
    roleArn: 'arn:aws:iam::111122223333:role/queue-worker',
    clusterName: 'production',
  });
  new SecureDeployment(chart, 'worker', {
    metadata: { name: 'worker' },
    containers: [{ name: 'worker', image: 'registry.example.com/orders/worker:1.0.0' }],
    identities: [identity],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  eksPodIdentityChart(app);
  app.synth();
}

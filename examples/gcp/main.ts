import { App, Chart } from 'cdk8s';
import { GcpIdentity, SecureDeployment, TrustFiles } from 'cdk8s-workload-identity';

/** Two workloads outside GKE: one acts as its own principal, the other impersonates a Google service account. */
export function gcpChart(app: App): Chart {
  const chart = new Chart(app, 'analytics', { namespace: 'analytics', disableResourceNameHashes: true });

  const google = { provider: 'projects/123456789012/locations/global/workloadIdentityPools/clusters/providers/production', projectId: 'my-project' };
  new SecureDeployment(chart, 'reader', {
    metadata: { name: 'reader' },
    containers: [{ name: 'reader', image: 'registry.example.com/analytics/reader:1.0.0' }],
    identities: [new GcpIdentity(chart, 'reports', google)],
  });
  new SecureDeployment(chart, 'loader', {
    metadata: { name: 'loader' },
    containers: [{ name: 'loader', image: 'registry.example.com/analytics/loader:1.0.0' }],
    identities: [new GcpIdentity(chart, 'warehouse', { ...google, serviceAccountEmail: 'loader@my-project.iam.gserviceaccount.com' })],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  gcpChart(app);
  app.synth();
}

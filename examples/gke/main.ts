import { App, Chart } from 'cdk8s';
import { GkeIdentity, SecureDeployment, TrustFiles } from 'cdk8s-workload-identity';

/** A workload on GKE that acts as a Google service account. */
export function gkeChart(app: App): Chart {
  const chart = new Chart(app, 'search', { namespace: 'search', disableResourceNameHashes: true });

  const identity = new GkeIdentity(chart, 'index', {
    projectId: 'my-project',
    serviceAccountEmail: 'indexer@my-project.iam.gserviceaccount.com',
  });
  new SecureDeployment(chart, 'indexer', {
    metadata: { name: 'indexer' },
    containers: [{ name: 'indexer', image: 'registry.example.com/search/indexer:1.0.0' }],
    identities: [identity],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  gkeChart(app);
  app.synth();
}

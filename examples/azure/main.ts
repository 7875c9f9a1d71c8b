import { App, Chart } from 'cdk8s';
import { AzureIdentity, ClusterProfile, SecureDeployment, TrustFiles } from 'cdk8s-workload-identity';

/** An invoicing service that signs in as a managed identity. */
export function azureChart(app: App, issuer: string = 'https://westeurope.oic.prod-aks.azure.com/TENANT/CLUSTER/'): Chart {
  const chart = new Chart(app, 'billing', { namespace: 'billing', disableResourceNameHashes: true });
  ClusterProfile.set(chart, { issuer });

  const identity = new AzureIdentity(chart, 'storage', {
    clientId: '00001111-aaaa-2222-bbbb-3333cccc4444',
    tenantId: 'aaaabbbb-0000-cccc-1111-dddd2222eeee',
  });
  new SecureDeployment(chart, 'invoicer', {
    metadata: { name: 'invoicer' },
    containers: [{ name: 'invoicer', image: 'registry.example.com/billing/invoicer:1.0.0' }],
    identities: [identity],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  azureChart(app);
  app.synth();
}

import { ApiObject, App, Chart } from 'cdk8s';
import { AzureIdentity, ClusterProfile, TrustFiles, TrustFormat } from 'cdk8s-workload-identity';

/** A Prometheus that writes to Azure Monitor. Its operator creates the pods, so the identity is attached to their ServiceAccount. */
export function prometheusChart(app: App): Chart {
  const chart = new Chart(app, 'monitoring', { namespace: 'monitoring', disableResourceNameHashes: true });
  ClusterProfile.set(chart, { issuer: 'https://oidc.example.com/production/' });

  const serviceAccount = new ApiObject(chart, 'service-account', { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'prometheus' } });
  new AzureIdentity(chart, 'metrics', {
    clientId: '00001111-aaaa-2222-bbbb-3333cccc4444',
    tenantId: 'aaaabbbb-0000-cccc-1111-dddd2222eeee',
    managedIdentityId: '/subscriptions/aaaa0a0a-bb1b-cc2c-dd3d-eeeeee4e4e4e/resourceGroups/monitoring/providers/Microsoft.ManagedIdentity/userAssignedIdentities/prometheus',
  }).attachTo(serviceAccount);

  new ApiObject(chart, 'prometheus', {
    apiVersion: 'monitoring.coreos.com/v1',
    kind: 'Prometheus',
    metadata: { name: 'main' },
    // Azure's webhook mutates only pods with this label.
    spec: { serviceAccountName: serviceAccount.name, podMetadata: { labels: { 'azure.workload.identity/use': 'true' } } },
  });

  new TrustFiles(chart, { format: TrustFormat.TERRAFORM });
  return chart;
}

if (require.main === module) {
  const app = new App();
  prometheusChart(app);
  app.synth();
}

import { App, Chart } from 'cdk8s';
import { SecureDeployment, TrustFiles, VaultIdentity } from 'cdk8s-workload-identity';

/** A checkout service that logs in to Vault, by either auth method, with the token in VAULT_JWT_FILE. */
export function vaultChart(app: App): Chart {
  const chart = new Chart(app, 'shop', { namespace: 'shop', disableResourceNameHashes: true });

  const identity = new VaultIdentity(chart, 'secrets', { role: 'checkout', policies: ['checkout-read'], tokenEnv: 'VAULT_JWT_FILE' });
  new SecureDeployment(chart, 'checkout', {
    metadata: { name: 'checkout' },
    containers: [{ name: 'checkout', image: 'registry.example.com/shop/checkout:1.0.0' }],
    identities: [identity],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  vaultChart(app);
  app.synth();
}

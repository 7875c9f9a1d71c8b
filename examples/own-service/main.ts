import { App, Chart } from 'cdk8s';
import { ApiAccessVolume, ClusterProfile, SecureDeployment, TokenReviewAccess, TrustFiles, WorkloadIdentityVolume } from 'cdk8s-workload-identity';

/** A client of a ledger. The ledger in this cluster checks tokens with a TokenReview; one elsewhere can use the cluster's keys. */
export function ownServiceChart(app: App, issuer: string = 'https://oidc.example.com'): Chart {
  const chart = new Chart(app, 'payments', { namespace: 'payments', disableResourceNameHashes: true });
  ClusterProfile.set(chart, { issuer });

  const identity = new WorkloadIdentityVolume(chart, 'ledger-access', { audience: 'ledger', tokenEnv: 'LEDGER_TOKEN_FILE', oidcReceiver: true });
  new SecureDeployment(chart, 'teller', {
    metadata: { name: 'teller' },
    containers: [{ name: 'teller', image: 'registry.example.com/payments/teller:1.0.0' }],
    identities: [identity],
  });

  const ledger = new SecureDeployment(chart, 'ledger', {
    metadata: { name: 'ledger' },
    containers: [{
      name: 'ledger',
      image: 'registry.example.com/payments/ledger:1.0.0',
      args: [`--audience=${identity.audience}`, ...identity.subjects().map((subject) => `--allow=${subject}`)],
    }],
    identities: [new ApiAccessVolume(chart, 'api-access')],
  });
  new TokenReviewAccess(chart, 'ledger-reviews', { receiver: ledger });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  ownServiceChart(app);
  app.synth();
}

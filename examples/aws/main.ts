import { App, Chart } from 'cdk8s';
import { AwsIdentity, ClusterProfile, SecureDeployment, TrustFiles } from 'cdk8s-workload-identity';

/** An uploader that assumes an IAM role. The log shipper beside it gets no token. */
export function awsChart(app: App, issuer: string = 'https://oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE'): Chart {
  const chart = new Chart(app, 'media', { namespace: 'media', disableResourceNameHashes: true });
  ClusterProfile.set(chart, { issuer });

  const identity = new AwsIdentity(chart, 'uploads', { roleArn: 'arn:aws:iam::111122223333:role/uploader', region: 'eu-west-1' });
  new SecureDeployment(chart, 'uploader', {
    metadata: { name: 'uploader' },
    containers: [
      { name: 'uploader', image: 'registry.example.com/media/uploader:1.0.0' },
      { name: 'log-shipper', image: 'registry.example.com/log-shipper:1.0.0' },
    ],
    identities: [identity.forContainers('uploader')],
  });

  new TrustFiles(chart);
  return chart;
}

if (require.main === module) {
  const app = new App();
  awsChart(app);
  app.synth();
}

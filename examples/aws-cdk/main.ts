import { App as CdkApp, Stack } from 'aws-cdk-lib';
import { CfnRole } from 'aws-cdk-lib/aws-iam';
import { App, Chart } from 'cdk8s';
import { AwsIdentity, ClusterProfile, SecureDeployment } from 'cdk8s-workload-identity';

const ACCOUNT = '111122223333';
const ROLE_NAME = 'uploader';

/** An uploader, and the CloudFormation stack with its role. The role has a fixed name, so either can be deployed first. */
export function defineUploader(app: App, cdkApp: CdkApp): { chart: Chart; stack: Stack } {
  const chart = new Chart(app, 'media', { namespace: 'media', disableResourceNameHashes: true });
  ClusterProfile.set(chart, { issuer: 'https://oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE' });

  const identity = new AwsIdentity(chart, 'uploads', { roleArn: `arn:aws:iam::${ACCOUNT}:role/${ROLE_NAME}` });
  new SecureDeployment(chart, 'uploader', {
    metadata: { name: 'uploader' },
    containers: [{ image: 'registry.example.com/media/uploader:1.0.0' }],
    identities: [identity],
  });

  const stack = new Stack(cdkApp, 'MediaRoles', { env: { account: ACCOUNT, region: 'eu-west-1' } });
  // Call trustPolicy() after the last workload is attached.
  new CfnRole(stack, 'Uploader', { roleName: ROLE_NAME, assumeRolePolicyDocument: identity.trustPolicy() });
  return { chart, stack };
}

if (require.main === module) {
  const [app, cdkApp] = [new App(), new CdkApp({ outdir: process.env.CDK_OUTDIR ?? 'cdk.out' })];
  defineUploader(app, cdkApp);
  app.synth();
  cdkApp.synth();
}

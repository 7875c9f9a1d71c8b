import { App as CdkApp } from 'aws-cdk-lib';
import { defineUploader } from '../../examples/aws-cdk/main';
import { createApp, getVariables } from '../constructs/relying-parties/support';
import { getPodSpecs } from '../support';
import { createTempDirectory } from '../temp-directory';

test("the AWS CDK makes the role that the pod assumes, and it trusts only that pod's ServiceAccount", () => {
  const cdkApp = new CdkApp({ outdir: createTempDirectory() });
  const { chart, stack } = defineUploader(createApp(), cdkApp);
  const [{ serviceAccountName, containers }] = getPodSpecs(chart);
  const { Type, Properties } = cdkApp.synth().getStackByName(stack.stackName).template.Resources.Uploader;
  const provider = 'oidc.eks.eu-west-1.amazonaws.com/id/EXAMPLE';

  expect(Type).toBe('AWS::IAM::Role');
  expect(getVariables(containers[0]).AWS_ROLE_ARN).toBe(`arn:aws:iam::${stack.account}:role/${Properties.RoleName}`);
  expect(Properties.AssumeRolePolicyDocument.Statement).toEqual([{
    Effect: 'Allow',
    Principal: { Federated: `arn:aws:iam::${stack.account}:oidc-provider/${provider}` },
    Action: 'sts:AssumeRoleWithWebIdentity',
    Condition: { StringEquals: { [`${provider}:aud`]: 'sts.amazonaws.com', [`${provider}:sub`]: `system:serviceaccount:media:${serviceAccountName}` } },
  }]);
});

// Usage: options-app.js secure|mixin|terraform|admission|certificate WORKLOADS OUTDIR
const { App, Chart } = require('cdk8s');
const kplus = require('cdk8s-plus-28');
const library = require('cdk8s-workload-identity');

const [variant, workloads, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const chart = new Chart(app, 'chart', { namespace: 'shop' });
library.ClusterProfile.set(app, { issuer: 'https://oidc.example.com/production' });
const authority = variant === 'certificate' && new library.RotatingCertificateAuthority(chart, 'ca');
for (let i = 0; i < Number(workloads); i++) {
  const id = `service-${i}`;
  const props = { containers: [{ image: `registry.example.com/shop/${id}:1.0.0` }] };
  const identity = new library.AwsIdentity(chart, `role-${i}`, { roleArn: `arn:aws:iam::111122223333:role/${id}` });
  if (variant === 'mixin') new kplus.Deployment(chart, id, props).with(new library.WorkloadSecurity(), identity);
  else new library.SecureDeployment(chart, id, { ...props, identities: [identity] });
  if (authority) new library.RotatingCertificate(chart, `certificate-${i}`, { authority, dnsNames: [`${id}.shop.svc`] });
}
if (variant === 'terraform') new library.TrustFiles(app, { format: library.TrustFormat.TERRAFORM });
if (variant === 'admission') new library.IdentityAdmissionPolicy(chart, 'policy');
app.synth();

// Usage: wide-pod-app.js IDENTITIES OUTDIR
const { App, Chart } = require('cdk8s');
const { IdentityPolicy, SecurePod, WorkloadIdentityVolume } = require('cdk8s-workload-identity');

const [count, outdir] = process.argv.slice(2);
const app = new App({ outdir });
const chart = new Chart(app, 'wide');
const identities = Array.from({ length: Number(count) }, (_, i) => {
  return new WorkloadIdentityVolume(chart, `id-${i}`, { audience: `service-${i}`, tokenEnv: `SERVICE_${i}_TOKEN_FILE` });
});
new SecurePod(chart, 'pod', { containers: [{ image: 'app' }], identities });
new IdentityPolicy(app);
app.synth();
